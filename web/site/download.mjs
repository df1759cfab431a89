// Getting the site's own files, from the disk in Node, and otherwise from the network or the offline cache.

const HOME = new URL(".", import.meta.url);
/** The same as in sw.js. scripts/build-site fills in the build. */
const CACHE = `mancala ${HOME} @BUILD@`;

/**
 * @param {string} name
 * @param {number} [size] Its bytes, which a compressed response does not tell.
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(name, size = 1, onProgress = () => {}) {
  const url = new URL(name, HOME);
  if (url.protocol === "file:") return new Uint8Array(await (await import("node:fs/promises")).readFile(url));
  // A browser may have no cache to offer, and another site's is not ours to fill.
  const cache = url.origin === location.origin ? await globalThis.caches?.open(CACHE).catch(() => {}) : undefined;
  const kept = await cache?.match(url);
  if (kept) return new Uint8Array(await kept.arrayBuffer());

  const response = await fetch(url, { cache: "no-cache" });
  if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      onProgress(Math.min(1, (received += chunk.length) / size));
      controller.enqueue(chunk);
    },
  });
  const bytes = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
  await cache?.put(url, new Response(bytes, { headers: response.headers })).catch(() => {});
  return new Uint8Array(bytes);
}
