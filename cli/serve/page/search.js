// A question to the engine that lasts only while a view still wants its answer.

/** @import { Session } from "./session.js" */
import { isNoticeShown, showError } from "./notice.js";

/** @template T */
export class Search {
  /** @type {T | null} The latest answer to the current question. */
  answer = null;
  running = false;
  #question = "";
  #failed = false;
  #task = new AbortController();
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * Starts the search unless this question is already asked. A failed one starts again once its notice is gone.
   * @param {string} question
   * @param {(signal: AbortSignal) => AsyncIterable<T>} search Gives better and better answers.
   */
  ask(question, search) {
    if (question === this.#question && !(this.#failed && !isNoticeShown())) return;
    if (question !== this.#question) this.answer = null;
    this.#question = question;
    this.restart(search);
  }

  /** @param {(signal: AbortSignal) => AsyncIterable<T>} search Another way to answer the current question. */
  async restart(search) {
    this.#task.abort();
    const { signal } = (this.#task = new AbortController());
    [this.running, this.#failed] = [true, false];
    try {
      for await (const answer of search(signal)) {
        if (signal.aborted) return;
        this.answer = answer;
        this.#session.redraw();
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#failed = true;
      showError(error, () => this.#session.change());
    }
    if (signal.aborted) return;
    this.running = false;
    this.#session.redraw();
  }

  /** Frees the server. A finished answer stays, in case the same question comes again. */
  stop() {
    if (!this.running) return;
    this.#task.abort();
    [this.running, this.answer, this.#question] = [false, null, ""];
  }
}
