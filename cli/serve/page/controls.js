// The modes, the buttons under the board, the rules and the keyboard.

/** @import { Board } from "./board.js" */
/** @import { Session } from "./session.js" */
/** @import { Mode } from "./types.js" */
import { element, enable, find, make, markCurrent, onClick, write } from "./dom.js";

/** @type {Mode[]} */
const MODES = ["play", "follow", "analyse", "review", "setup"];

/**
 * @param {Session} session
 * @param {Board} board
 */
export function setUpControls(session, board) {
  for (const mode of MODES) onClick(`mode-${mode}`, () => session.enter(mode));
  onClick("undo", () => session.goTo(session.undoTarget));
  onClick("redo", () => session.goTo(session.redoTarget));
  onClick("turn", () => session.set({ upright: !board.upright }));
  onClick("rules", () => showRules(session));
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  }
  addEventListener("keydown", (event) => press(session, event));

  session.watch(() => {
    const { mode } = session.state;
    document.body.dataset.mode = mode;
    markCurrent(element("modes").children, ({ id }) => id === `mode-${mode}`);
    for (const panel of document.querySelectorAll("[data-modes]")) {
      panel.toggleAttribute("hidden", !panel.getAttribute("data-modes")?.split(" ").includes(mode));
    }
    enable(element("undo"), mode !== "setup" && session.undoTarget !== null);
    enable(element("redo"), mode !== "setup" && session.redoTarget !== null);
    element("turn").setAttribute("aria-pressed", String(board.upright));
  });
}

/** @param {Session} session */
function showRules({ info, game }) {
  const rules = info.rules.find(({ name }) => name === game.rules);
  write(element("rules-title"), rules?.title ?? game.rules);
  element("rules-text").replaceChildren(...(rules?.text ?? []).map((paragraph) => make("p", "", paragraph)));
  write(element("version"), `mancala ${info.version}`);
  find("rules-dialog", HTMLDialogElement).showModal();
}

/**
 * Buttons name their own keys in `aria-keyshortcuts`, which screen readers also read.
 * @param {Session} session
 * @param {KeyboardEvent} event
 */
function press(session, event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target instanceof Element && target.matches("input, select, textarea")) return;
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}" i]`);
  if (button instanceof HTMLElement) button.click();
  else if (key === "Home") session.goTo(0);
  else if (key === "End") session.goTo(session.state.moves.length);
  else if (/^[1-6]$/.test(key) && !event.repeat) session.choose(Number(key));
  else return;
  event.preventDefault();
}
