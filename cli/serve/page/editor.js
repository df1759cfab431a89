// Setting up a position, on the board or from its text.

/** @import { Board } from "./board.js" */
/** @import { Session } from "./session.js" */
/** @import { Draft, Mode } from "./types.js" */
import * as api from "./api.js";
import { nameOfCell } from "./board.js";
import { element, find, make, onClick, pause, write } from "./dom.js";
import { CELLS, PITS } from "./geometry.js";
import { messageOf } from "./notice.js";
import { counted } from "./words.js";

/** All that a field has room for. The server sets the limit for the whole board. */
const MOST_IN_A_CELL = 99;
const TYPING_PAUSE = 300;

/** @param {Draft} draft */
function textOf({ cells, mover }) {
  const half = (/** @type {number} */ first) => `${cells.slice(first, first + PITS)}/${cells[first + PITS]}`;
  return `${half(0)}/${half(PITS + 1)} ${mover[0]}`;
}

export class Editor {
  #text = find("position-text", HTMLInputElement);
  #mover = find("mover", HTMLSelectElement);
  #tap = find("tap", HTMLSelectElement);
  #reading = new AbortController();
  /** @type {Draft | null} */
  #drawn = null;
  #fields;
  #session;

  /**
   * @param {Session} session
   * @param {Board} board
   */
  constructor(session, board) {
    this.#session = session;
    this.#fields = board.cells.map(({ root, hollow }, cell) => this.#equip(cell, root, hollow));
    this.#mover.addEventListener("change", () =>
      this.#edit({ mover: this.#mover.value === "north" ? "north" : "south" }),
    );
    this.#text.addEventListener("input", () => this.#readText());
    onClick("clear", () => this.#edit({ cells: CELLS.map(() => 0) }));
    for (const mode of /** @type {Mode[]} */ (["analyse", "play", "follow"])) {
      onClick(`then-${mode}`, () => this.#finish(mode));
    }
    this.#text.addEventListener("keydown", ({ key }) => key === "Enter" && this.#finish("analyse"));
    session.watch(() => this.#draw());
  }

  /**
   * Lets a cell be tapped, and returns the field for typing its count.
   * @param {number} cell
   * @param {HTMLElement} root
   * @param {HTMLElement} hollow
   */
  #equip(cell, root, hollow) {
    const field = Object.assign(make("input", "count"), { type: "number", min: "0", max: String(MOST_IN_A_CELL) });
    field.inputMode = "numeric";
    field.addEventListener("focus", () => field.select());
    field.addEventListener("input", () => this.#recount(cell, () => Math.trunc(Number(field.value))));
    field.addEventListener("blur", () => (field.value = String(this.#drawn?.cells[cell] ?? 0)));
    hollow.addEventListener("click", () => this.#recount(cell, (count) => count + Number(this.#tap.value)));
    hollow.addEventListener("contextmenu", (event) => {
      if (this.#session.state.draft) event.preventDefault();
      this.#recount(cell, (count) => count - 1);
    });
    root.append(field);
    return field;
  }

  /**
   * @param {number} cell
   * @param {(count: number) => number} change
   */
  #recount(cell, change) {
    const cells = this.#session.state.draft?.cells;
    if (cells) this.#edit({ cells: cells.with(cell, Math.max(0, Math.min(MOST_IN_A_CELL, change(cells[cell])))) });
  }

  /** @param {Partial<Draft>} changes */
  #edit(changes) {
    const { draft } = this.#session.state;
    this.#reading.abort();
    if (draft) this.#session.set({ draft: { ...draft, ...changes } });
  }

  /** The server reads the text, so that it takes all the same spellings as the command line. */
  async #readText() {
    this.#reading.abort();
    const { signal } = (this.#reading = new AbortController());
    try {
      await pause(TYPING_PAUSE, signal);
      const { positions, notices } = await api.replay({ rules: this.#session.state.rules, from: this.#text.value }, signal);
      this.#edit({ cells: positions[0].cells, mover: positions[0].mover });
      write(element("setup-error"), notices.join(" "));
    } catch (error) {
      if (!signal.aborted) write(element("setup-error"), messageOf(error));
    }
  }

  /** @param {Mode} mode */
  async #finish(mode) {
    this.#reading.abort();
    try {
      await this.#session.start({ rules: this.#session.state.rules, from: this.#text.value }, { mode });
    } catch (error) {
      write(element("setup-error"), messageOf(error));
    }
  }

  #draw() {
    const { draft } = this.#session.state;
    if (draft === this.#drawn) return;
    const isOpening = this.#drawn === null;
    this.#drawn = draft;
    if (!draft) return;
    /** @type {(field: HTMLInputElement, value: string) => void} */
    const offer = (field, value) => {
      // Rewriting a field under the user's fingers would move the caret.
      if (isOpening || field !== document.activeElement) field.value = value;
    };
    for (const [cell, field] of this.#fields.entries()) {
      field.setAttribute("aria-label", `Seeds in ${nameOfCell(this.#session, cell)}`);
      offer(field, String(draft.cells[cell]));
    }
    offer(this.#text, textOf(draft));
    this.#mover.value = draft.mover;
    write(element("setup-error"), "");
    write(
      element("total"),
      `${counted(
        draft.cells.reduce((sum, count) => sum + count),
        "seed",
      )} on the board`,
    );
  }
}
