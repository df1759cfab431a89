// The server's JSON API, which alone knows the rules.

/** @import { Analysis, GameRequest, Info, Replay, Review } from "./types.js" */
import { pause } from "./dom.js";

/** Milliseconds before each new try. Together they outlast the longest search that could be in the way. */
const WAITS_WHEN_BUSY = [200, 400, 800, 1600, 3000, 3000, 3000];

/** The request itself was at fault, so sending it again will not help. */
export class Refusal extends Error {}

/** The server is gone or in trouble, so the same request may work later. */
export class Outage extends Error {}

/**
 * @param {string} name
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
async function send(name, body, signal) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(`api/${name}`, { ...post, signal });
    return { status: response.status, answer: await response.json() };
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Outage("The server is not answering. Your game is safe: start “mancala serve” again.", { cause });
  }
}

/**
 * @param {string} name
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
async function call(name, body, signal) {
  for (let tries = 0; ; tries++) {
    const { status, answer } = await send(name, body, signal);
    signal?.throwIfAborted();
    if (status === 200) return answer;
    if (status < 500) throw new Refusal(answer.error);
    if (status !== 503 || tries === WAITS_WHEN_BUSY.length) throw new Outage(`The server says: ${answer.error}`);
    await pause(WAITS_WHEN_BUSY[tries], signal);
  }
}

/** @type {() => Promise<Info>} */
export const info = () => call("info");

/** @type {(game: GameRequest, signal?: AbortSignal) => Promise<Replay>} */
export const replay = (game, signal) => call("replay", game, signal);

/** @type {(game: GameRequest, level: number, signal: AbortSignal) => Promise<{move: number | null}>} */
export const move = (game, level, signal) => call("move", { ...game, level }, signal);

/** @type {(game: GameRequest, seconds: number, signal: AbortSignal) => Promise<Analysis>} */
export const analyse = (game, seconds, signal) => call("analyse", { ...game, seconds }, signal);

/** @type {(game: GameRequest, seconds: number, signal: AbortSignal) => Promise<Review>} */
export const review = (game, seconds, signal) => call("review", { ...game, seconds }, signal);
