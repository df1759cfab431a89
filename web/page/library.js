// The games that this browser keeps. Each has an entry of its own in local storage.

/** @import { State } from "./types.js" */
import { treeOf } from "./tree.js";

/** The number is the version of `State`. */
const PREFIX = "mancala-2 ";
/** Version 1 kept one game, with one spare line. */
const OLD_KEY = "mancala-1";

/** @type {Map<string, State>} Stands in where the browser forbids storage, or has no room. */
const unstored = new Map();

/**
 * A game that is not yet begun, with the user's settings from another.
 * @param {Partial<State>} [earlier]
 * @returns {State}
 */
export function blankGame({
  side = "south",
  twoPeople = false,
  level = 2,
  seeds = 4,
  beat = 240,
  upright = null,
} = {}) {
  return {
    id: Math.random().toString(36).slice(2),
    changed: 0,
    mode: "play",
    rules: undefined,
    from: undefined,
    lines: [[]],
    line: 0,
    at: 0,
    comments: {},
    tags: {},
    isPlayed: false,
    waits: false,
    resume: null,
    draft: null,
    flipped: false,
    ...{ side, twoPeople, level, seeds, beat, upright },
  };
}

/**
 * @param {any} old A state of version 1.
 * @returns {State}
 */
export function upgraded({ moves, kept, draft, ...rest }) {
  const game = { ...blankGame(), ...rest, ...treeOf([kept?.moves ?? moves, moves], moves), isPlayed: true };
  const { rules, side, twoPeople, level } = game;
  return { ...game, draft: draft && { ...draft, text: null, rules, side, twoPeople, level } };
}

/**
 * @param {string} key
 * @returns {any} Undefined if it is missing or damaged.
 */
function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

/** @type {(id: string) => State | undefined} */
export const findGame = (id) => unstored.get(id) ?? read(PREFIX + id);

/** The last one to be used comes first. */
export function allGames() {
  const ids = new Set(unstored.keys());
  try {
    const old = read(OLD_KEY);
    if (Array.isArray(old?.moves) && keep(upgraded(old)).isStored) localStorage.removeItem(OLD_KEY);
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) ids.add(key.slice(PREFIX.length));
  } catch {
    // Storage is forbidden, which `keep` reports.
  }
  const games = [...ids].flatMap((id) => findGame(id) ?? []);
  return games.filter(({ lines }) => Array.isArray(lines?.[0])).sort((a, b) => b.changed - a.changed);
}

/**
 * Stores a game. If another tab has changed its moves meanwhile, both versions stay, and this one gets a new id.
 * @param {State} state
 * @param {number[][]} [linesBefore] As this tab last had them.
 */
export function keep(state, linesBefore = state.lines) {
  const stored = findGame(state.id);
  const isContested = stored && JSON.stringify(stored.lines) !== JSON.stringify(linesBefore);
  const game = { ...state, id: isContested ? blankGame().id : state.id, changed: Date.now() };
  try {
    localStorage.setItem(PREFIX + game.id, JSON.stringify(game));
    unstored.delete(game.id);
  } catch {
    unstored.set(game.id, game);
  }
  return { game, isStored: !unstored.has(game.id) };
}

/** @param {string} id */
export function discard(id) {
  if (!unstored.delete(id)) localStorage.removeItem(PREFIX + id);
}
