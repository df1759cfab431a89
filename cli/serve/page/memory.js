// Where the state outlives the page: the address holds the game for sharing, the history entry holds
// everything for a reload of this tab, and local storage holds it for the next visit.

/** @import { Mode, State } from "./types.js" */
import { Refusal } from "./api.js";

/** The number changes with the shape of `State`, so that an older page's state is passed over. */
const KEY = "mancala-1";
/** @type {Mode[]} */
const LINKED_MODES = ["play", "follow", "analyse", "review"];

/** @type {State} */
export const FIRST_VISIT = {
  mode: "play",
  rules: undefined,
  from: undefined,
  moves: [],
  at: 0,
  kept: null,
  draft: null,
  side: "south",
  twoPeople: false,
  level: 2,
  seeds: 4,
  beat: 240,
  upright: null,
};

/** @param {State} state */
function hashOf({ rules, from = "", moves, at, side, twoPeople, level, mode }) {
  // The moves come before their count, so that a link which was cut short is noticed.
  const game = `rules=${rules}&from=${from.replace(" ", "_")}&moves=${moves.join("")}&at=${at}`;
  return `#${game}&side=${twoPeople ? "both" : side}&level=${level}&mode=${mode === "setup" ? "analyse" : mode}`;
}

/** @param {State} state */
export const linkTo = (state) => new URL(hashOf(state), location.href).href;

/**
 * Checks the form of a link. Whether its game is legal is for the server to say.
 * @param {string} hash
 * @param {State} settings Fills in what the link leaves out.
 * @param {number[]} levels
 * @returns {State}
 */
export function readLink(hash, settings, levels) {
  const fields = new URLSearchParams(hash.slice(1));
  const digits = fields.get("moves");
  if (digits === null) throw new Refusal("it holds no game");
  if (!/^[1-6]*$/.test(digits)) throw new Refusal("its moves must be digits from 1 to 6");
  const moves = Array.from(digits, Number);
  const at = Number(fields.get("at") ?? moves.length);
  if (!Number.isInteger(at) || at < 0 || at > moves.length) throw new Refusal("some of its moves are missing");
  /** @type {<T>(name: string, choices: T[], otherwise: T) => T} */
  const choice = (name, choices, otherwise) => {
    const chosen = fields.has(name) ? choices.find((known) => String(known) === fields.get(name)) : otherwise;
    if (chosen === undefined) throw new Refusal(`its ${name} must be one of ${choices.join(", ")}`);
    return chosen;
  };
  const side = choice("side", ["south", "north", "both"], "south");
  return {
    ...settings,
    rules: fields.get("rules") ?? undefined,
    from: fields.get("from")?.replace("_", " "),
    moves,
    at,
    kept: null,
    draft: null,
    side: side === "north" ? "north" : "south",
    twoPeople: side === "both",
    level: choice("level", levels, settings.level),
    mode: choice("mode", LINKED_MODES, "analyse"),
  };
}

/**
 * @param {State} state
 * @param {boolean} isNewGame A new game gets its own history entry, so that Back returns to the old one.
 */
export function remember(state, isNewGame) {
  try {
    history[isNewGame ? "pushState" : "replaceState"]({ [KEY]: state }, "", hashOf(state));
    localStorage.setItem(KEY, JSON.stringify(state));
  } catch {
    // Browsers may forbid storage or ration history updates, and neither should stop the game.
  }
}

/** @returns {State | undefined} */
export const stateOfThisTab = () => history.state?.[KEY];

/** @returns {State} */
export function stateOfLastVisit() {
  try {
    return { ...FIRST_VISIT, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return FIRST_VISIT;
  }
}
