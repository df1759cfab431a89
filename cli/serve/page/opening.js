// Decides which game the page opens with.

/** @import { Info, Replay, State } from "./types.js" */
import * as api from "./api.js";
import { FIRST_VISIT, readLink, stateOfLastVisit, stateOfThisTab } from "./memory.js";

/** @typedef {{state: State, game: Replay, complaint?: string}} Opening */

/**
 * Takes the first sound one of this tab's own state, the link, the last visit's game and a new game.
 * @param {Info} info
 * @returns {Promise<Opening>}
 */
export async function findOpening(info) {
  const [ofTab, last] = [stateOfThisTab(), stateOfLastVisit()];
  const levels = info.levels.map(({ level }) => level);
  /** @type {[string, () => State][]} */
  const sources = [["Your last game could not be restored", () => ofTab ?? last]];
  if (!ofTab && location.hash) sources.unshift(["This link is damaged", () => readLink(location.hash, last, levels)]);
  let complaint;
  for (const [failure, read] of sources) {
    try {
      return { ...(await withGame(read())), complaint };
    } catch (error) {
      if (!(error instanceof api.Refusal)) throw error;
      complaint ??= `${failure} (${error.message}).`;
    }
  }
  return { ...(await withGame(FIRST_VISIT)), complaint };
}

/** @param {State} state */
async function withGame(state) {
  const game = await api.replay({ rules: state.rules, from: state.from, moves: state.moves });
  return { state: { ...state, rules: game.rules, from: game.from }, game };
}
