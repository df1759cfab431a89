// Lists of moves, grouped into turns.

/** @import { Session } from "./session.js" */
/** @import { Replay, Step } from "./types.js" */
import { element, make, markCurrent } from "./dom.js";
import { SIDE_NAMES } from "./words.js";

/**
 * One list item for each turn, with a button for each of its moves.
 * @param {Session} session
 * @param {Step[]} steps
 * @param {(count: number) => void} choose Told how many of the moves lead up to and include the chosen one.
 */
export function listTurns(session, steps, choose) {
  /** @type {HTMLElement[]} */
  const turns = [];
  for (const [index, { round, move, mover }] of steps.entries()) {
    if (steps[index - 1]?.mover !== mover) turns.push(make("li", mover));
    const pit = session.pit(move, mover);
    const button = make("button", "", pit);
    button.value = String(index + 1);
    button.setAttribute("aria-label", `Move ${round}: ${SIDE_NAMES[mover]} sows pit ${pit}`);
    button.addEventListener("click", () => choose(index + 1));
    turns.at(-1)?.append(button);
  }
  return turns;
}

/** @param {Session} session */
export function setUpMoves(session) {
  const list = element("moves");
  /** @type {Replay | null} */
  let listed = null;
  session.watch(() => {
    const { game, state } = session;
    if (game !== listed) list.replaceChildren(...listTurns(session, game.steps, (count) => session.goTo(count)));
    listed = game;
    element("no-moves").hidden = game.steps.length > 0;
    markCurrent(list.querySelectorAll("button"), (button) => Number(button.getAttribute("value")) === state.at);
  });
}
