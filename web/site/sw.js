// Keeps the site for use offline. Networks join the same cache as download.mjs fetches them.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const FAMILY = `mancala ${worker.registration.scope} `;
// scripts/build-site fills in the build and its files.
const CACHE = `${FAMILY}@BUILD@`;
const FILES = "./ @FILES@".split(" ");

async function keep() {
  const cache = await caches.open(CACHE);
  const add = async (/** @type {string} */ file) =>
    (await cache.match(file)) ?? cache.add(new Request(file, { cache: "no-cache" }));
  await Promise.all(FILES.map(add));
}

/** A new build takes over once the last one's tabs are closed, so that no page mixes two. */
async function takeOver() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function answer(request) {
  return (await caches.match(request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(keep()));
worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
