// The engine with no server: `call` answers as the routes of `mancala serve` do. docs/site.md documents it.

/** @import { Reply } from "./instance.mjs" */
import { download } from "./download.mjs";
import { instantiate } from "./instance.mjs";
import { Thread } from "./thread.mjs";

/** @typedef {{rules: string, network: boolean, table: boolean, waits: boolean}} Plan */

/** The bytes of each rule set's network. scripts/build-site fills them in. */
const SIZES = new URLSearchParams("@SIZES@");

/** @type {Map<string, Promise<unknown>>} */
const begun = new Map();
/** @type {Map<string, Uint8Array<ArrayBuffer>>} The endgame tables that are built. */
const tables = new Map();
/** @type {Set<(rules: string, share: number) => void>} */
const watchers = new Set();
/** @type {{thread: Thread, rules?: string, hasTable: boolean} | undefined} */
let searcher;
/** @type {Record<"searches" | "builds", Promise<unknown>>} Each runs one at a time. */
const queues = { searches: Promise.resolve(), builds: Promise.resolve() };

/**
 * @param {string} name info, replay, move, analyse or review.
 * @param {object} [body]
 * @param {{signal?: AbortSignal, onProgress?: (share: number) => void}} [options] Progress is that of a download.
 * @returns {Promise<any>} It rejects with an error that has the `status` of the server's refusal.
 */
export async function call(name, body = {}, { signal, onProgress } = {}) {
  const { module, run } = await once("engine", start);
  const request = () => new TextEncoder().encode(JSON.stringify(body));
  if (name === "info" || name === "replay") return parse(run({ do: name }, request()));
  /** @type {Plan} */
  const plan = parse(run({ do: "plan", name }, request()));

  const work = async () => {
    const [network] = await Promise.all([plan.network && fetchNetwork(plan.rules, onProgress), build(module, plan)]);
    return enqueue("searches", async () => {
      signal?.throwIfAborted();
      const thread = await equip(module, plan.rules, network || undefined);
      parse(await thread.ask({ do: "begin", name, seed: Math.floor(Math.random() * 2 ** 32) }, request()));
      for (;;) {
        const answer = parse(await thread.ask({ do: "advance" }));
        signal?.throwIfAborted();
        if (answer !== null) return answer;
      }
    });
  };
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal?.reason);
    signal?.addEventListener("abort", stop);
    work()
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", stop));
  });
}

/** The rules alone are quick enough for the calling thread, so that they never wait for a search. */
async function start() {
  const bytes = await download("engine.wasm").catch((cause) => {
    throw new Error("The engine could not be fetched. Check the connection.", { cause });
  });
  const module = await WebAssembly.compile(bytes).catch((cause) => {
    throw new Error("This browser cannot run the engine, which needs WebAssembly with SIMD.", { cause });
  });
  return { module, run: await instantiate(module) };
}

/**
 * The network, and the opening book that goes with it.
 * @param {string} rules
 * @param {(share: number) => void} [onProgress]
 */
async function fetchNetwork(rules, onProgress) {
  /** @type {(of: string, share: number) => unknown} */
  const watcher = (of, share) => of === rules && onProgress?.(share);
  const tell = (/** @type {number} */ share) => watchers.forEach((each) => each(rules, share));
  watchers.add(watcher);
  try {
    return await once(`network ${rules}`, async () => {
      const [weights, book] = await Promise.all([
        download(`networks/${rules}.safetensors`, Number(SIZES.get(rules)), tell),
        download(`networks/${rules}.txt`),
      ]);
      return { weights, book: new TextDecoder().decode(book) };
    });
  } catch (cause) {
    throw new Error("The network for these rules could not be fetched. Levels 1 to 4 play without it.", { cause });
  } finally {
    watchers.delete(watcher);
  }
}

/**
 * Has a thread of its own build the table, and waits for it only if the answer must be repeatable.
 * @param {WebAssembly.Module} module
 * @param {Plan} plan
 */
async function build(module, { rules, table, waits }) {
  if (!table) return;
  const work = async () => {
    const builder = new Thread(module, true);
    try {
      tables.set(rules, checked(await builder.ask({ do: "build_table", rules })));
    } finally {
      builder.end();
    }
  };
  const built = once(`table ${rules}`, () => enqueue("builds", work));
  // Node would exit while only a background thread is at work.
  const keepAlive = waits ? setInterval(() => {}, 1000) : undefined;
  if (waits) await built.finally(() => clearInterval(keepAlive));
}

/**
 * The searching thread, with what there is for these rules. WebAssembly never gives memory back, so other rules
 * get a new thread.
 * @param {WebAssembly.Module} module
 * @param {string} rules
 * @param {{weights: Uint8Array<ArrayBuffer>, book: string}} [network]
 */
async function equip(module, rules, network) {
  if (!searcher || searcher.thread.hasEnded || (network && searcher.rules !== rules)) {
    searcher?.thread.end();
    const thread = new Thread(module, false);
    searcher = { thread, hasTable: false };
    if (network) checked(await thread.ask({ do: "use_network", book: network.book }, network.weights));
    searcher.rules = network && rules;
  }
  const table = tables.get(rules);
  if (table && network && !searcher.hasTable) {
    checked(await searcher.thread.ask({ do: "use_table", rules }, table));
    searcher.hasTable = true;
  }
  return searcher.thread;
}

/**
 * Does some work the first time, and again only if it failed.
 * @template T
 * @param {string} key
 * @param {() => Promise<T>} work
 */
function once(key, work) {
  if (!begun.has(key)) {
    const done = work();
    begun.set(key, done);
    done.catch(() => begun.delete(key));
  }
  return /** @type {Promise<T>} */ (begun.get(key));
}

/**
 * @template T
 * @param {keyof typeof queues} queue
 * @param {() => Promise<T>} work
 */
function enqueue(queue, work) {
  const done = queues[queue].then(work);
  queues[queue] = done.catch(() => {});
  return done;
}

/** @param {Reply} reply */
function checked({ status, bytes }) {
  if (status === 200) return bytes;
  throw Object.assign(new Error(new TextDecoder().decode(bytes)), { status });
}

/** @param {Reply} reply */
const parse = (reply) => JSON.parse(new TextDecoder().decode(checked(reply)));
