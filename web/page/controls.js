// The modes, the buttons under the board, and the rules.

/** @import { Board } from "./board.js" */
/** @import { Session } from "./session.js" */
/** @import { Mode } from "./types.js" */
import { TARGETS, goTo } from "./actions.js";
import { element, enable, find, make, markCurrent, onClick, write } from "./dom.js";
import { leaveFor } from "./editor.js";

/** @type {Mode[]} */
const MODES = ["play", "follow", "analyse", "review", "setup"];

/**
 * @param {Session} session
 * @param {Board} board
 */
export function setUpControls(session, board) {
  for (const mode of MODES) onClick(`mode-${mode}`, () => leaveFor(session, mode));
  for (const [id, target] of Object.entries(TARGETS)) onClick(id, () => goTo(session, target));
  onClick("skip", () => session.skip());
  onClick("flip", () => session.set({ flipped: !session.state.flipped }));
  onClick("turn", () => session.set({ upright: !board.upright }));
  onClick("rules", () => showRules(session));
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  }

  session.watch(() => {
    const { mode } = session.state;
    document.body.dataset.mode = mode;
    markCurrent(element("modes").children, ({ id }) => id === `mode-${mode}`);
    for (const panel of document.querySelectorAll("[data-modes]")) {
      panel.toggleAttribute("hidden", !panel.getAttribute("data-modes")?.split(" ").includes(mode));
    }
    for (const [id, target] of Object.entries(TARGETS)) {
      enable(element(id), mode !== "setup" && target(session) !== undefined);
    }
    enable(element("skip"), session.sowing !== null);
    write(
      element("rules-name"),
      session.rules.title + (session.state.line > 0 && mode !== "setup" ? " · a variation" : ""),
    );
    element("flip").setAttribute("aria-pressed", String(session.state.flipped));
    element("turn").setAttribute("aria-pressed", String(board.upright));
  });
}

/** @param {Session} session */
function showRules({ info, rules }) {
  write(element("rules-title"), rules.title);
  element("rules-text").replaceChildren(...rules.text.map((paragraph) => make("p", "", paragraph)));
  write(element("version"), `mancala ${info.version}`);
  find("rules-dialog", HTMLDialogElement).showModal();
}
