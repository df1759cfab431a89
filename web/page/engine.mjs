// The engine behind `mancala serve`. The static site has a file of this name that needs no server.

import { pause } from "./dom.js";

/** Milliseconds before each new try. Together they outlast the longest search that could be in the way. */
const WAITS_WHEN_BUSY = [200, 400, 800, 1600, 3000, 3000, 3000];

/**
 * @param {string} name
 * @param {object} [body]
 * @param {{signal?: AbortSignal, onProgress?: (share: number) => void}} [options]
 * @returns {Promise<any>} It rejects with an error that has the `status` of the server's refusal.
 */
export async function call(name, body, { signal } = {}) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  for (let tries = 0; ; tries++) {
    const [status, answer] = await fetch(`api/${name}`, { ...post, signal })
      .then(async (response) => [response.status, await response.json()])
      .catch((cause) => {
        throw new Error("The server is not answering. Your game is safe: start “mancala serve” again.", { cause });
      });
    if (status === 200) return answer;
    if (status !== 503 || tries === WAITS_WHEN_BUSY.length) throw Object.assign(new Error(answer.error), { status });
    await pause(WAITS_WHEN_BUSY[tries], signal);
  }
}
