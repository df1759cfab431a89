// The game on the board and everything that changes it. The views only read it and call its methods.

/** @import { GameRequest, Info, Mode, Replay, Side, State, Step } from "./types.js" */
import * as api from "./api.js";
import { remember } from "./memory.js";
import { hideNotice, showError, showNotice } from "./notice.js";

export class Session {
  /** Whether a move is being fetched, chosen or sown. */
  busy = false;
  /** @type {Step | null} The move that is being sown. The state is already past it. */
  sowing = null;
  /** @type {(step: Step, cellsBefore: number[], signal: AbortSignal) => Promise<void>} */
  animate = async () => {};
  #task = new AbortController();
  /** @type {Promise<unknown> | null} Settles when the server has answered the move just entered. */
  #entering = null;
  /** @type {(() => void)[]} */
  #views = [];

  /**
   * @param {Info} info
   * @param {State} state
   * @param {Replay} game
   */
  constructor(info, state, game) {
    this.info = info;
    /** @type {State} */
    this.state = state;
    this.game = game;
  }

  get position() {
    return this.game.positions[this.state.at];
  }

  /** The game as far as the position on the board. */
  get request() {
    const { rules, from, moves, at } = this.state;
    return { rules, from, moves: moves.slice(0, at) };
  }

  /**
   * What players of these rules call a pit.
   * @param {number} move
   * @param {Side} side
   */
  pit(move, side = this.position.mover) {
    return this.game.pit_names[side][move - 1];
  }

  isEnginesTurn(at = this.state.at) {
    const { mode, twoPeople, side } = this.state;
    const { mover, final_score } = this.game.positions[at];
    return mode === "play" && !twoPeople && mover !== side && !final_score;
  }

  /** The moves that the user may make now. */
  get playable() {
    return this.state.mode === "setup" || this.isEnginesTurn() ? [] : this.position.legal;
  }

  /** Where undo leads, if anywhere. It passes over the engine's moves, which would only be made again. */
  get undoTarget() {
    for (let at = this.state.at - 1; at >= 0; at--) if (!this.isEnginesTurn(at)) return at;
    return null;
  }

  get redoTarget() {
    const end = this.state.moves.length;
    for (let at = this.state.at + 1; at <= end; at++) if (at === end || !this.isEnginesTurn(at)) return at;
    return null;
  }

  /** @param {() => void} view Called after every change. */
  watch(view) {
    this.#views.push(view);
  }

  redraw() {
    for (const view of this.#views) view();
  }

  /** @param {Partial<State>} changes Ones that need not interrupt a move. */
  set(changes, isNewGame = false) {
    this.state = { ...this.state, ...changes };
    remember(this.state, isNewGame);
    this.redraw();
  }

  /** @param {Partial<State>} changes Ones after which it may be someone else's turn. */
  change(changes = {}) {
    this.#run(async () => this.set(changes));
  }

  /** @param {number | null} at */
  goTo(at) {
    if (at !== null && this.state.mode !== "setup") this.change({ at });
  }

  /** @param {Mode} mode */
  enter(mode) {
    if (mode === this.state.mode) return;
    const { cells, mover } = this.position;
    this.change({ mode, draft: mode === "setup" ? { cells, mover } : null });
  }

  /**
   * @param {State} state
   * @param {Replay} game
   */
  restore(state, game) {
    this.#run(async () => {
      this.game = game;
      this.set(state);
    });
  }

  /**
   * Puts another game on the board. It rejects if the server does, so that a form can say why.
   * @param {GameRequest} request
   * @param {Partial<State>} settings
   */
  async start(request, settings) {
    const game = await api.replay(request);
    const { rules, from, moves } = game;
    this.#run(async () => {
      this.game = game;
      this.set({ rules, from, moves, at: moves.length, kept: null, draft: null, ...settings }, true);
      if (game.notices.length > 0) showNotice(`Note: ${game.notices.join("; ")}.`);
    });
  }

  /**
   * A move by the user. One made before the last is answered waits for it, so that fast typing loses nothing.
   * @param {number} move
   * @param {Side} [side] Whose pit was chosen, where that is known.
   */
  async choose(move, side) {
    while (this.#entering) await this.#entering;
    if (this.playable.includes(move) && (!side || side === this.position.mover)) this.play([move]);
  }

  /** @param {number[]} moves */
  play(moves, animated = true) {
    this.#run(async (signal) => {
      const extended = this.#extend(moves, signal);
      this.#entering = Promise.allSettled([extended]).then(() => (this.#entering = null));
      await extended;
      await this.#show(animated ? moves.length : 0, signal);
    });
  }

  /** Has the engine move in the middle of a game, where it otherwise waits so as to spare the later moves. */
  playOn() {
    this.#run((signal) => this.#playEngineMove(signal));
  }

  returnToGame() {
    const { kept, rules, from } = this.state;
    if (!kept) return;
    this.#run(async (signal) => {
      this.game = await api.replay({ rules, from, moves: kept.moves }, signal);
      this.set({ ...kept, kept: null });
    });
  }

  /**
   * Drops whatever is under way, does the work, and lets the engine reply.
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(work) {
    this.#task.abort();
    const { signal } = (this.#task = new AbortController());
    /** @type {() => unknown} */
    let retry = () => this.#run(work);
    [this.busy, this.sowing] = [true, null];
    hideNotice();
    try {
      await work(signal);
      retry = () => this.change();
      while (!signal.aborted && this.isEnginesTurn() && this.redoTarget === null) await this.#playEngineMove(signal);
    } catch (error) {
      if (!signal.aborted) showError(error, retry);
    }
    if (signal.aborted) return;
    [this.busy, this.sowing] = [false, null];
    this.redraw();
  }

  /** @param {AbortSignal} signal */
  async #playEngineMove(signal) {
    this.redraw();
    const { move } = await api.move(this.request, this.state.level, signal);
    if (move === null) throw new Error("The engine found no move.");
    await this.#extend([move], signal);
    await this.#show(1, signal);
  }

  /**
   * Adds moves to the position on the board. The views are not told, since the seeds have yet to be sown.
   * @param {number[]} added
   * @param {AbortSignal} signal
   */
  async #extend(added, signal) {
    this.redraw();
    const { mode, moves, at, kept } = this.state;
    // Trying a move while studying a game starts a side line, and the game is kept to come back to.
    const left = moves.length > 0 ? { moves, at, mode } : null;
    const isStudy = mode === "analyse" || mode === "review";
    if (!isStudy || added.some((move, index) => move !== moves[at + index])) {
      this.game = await api.replay({ ...this.request, moves: [...moves.slice(0, at), ...added] }, signal);
      this.state = { ...this.state, moves: this.game.moves, kept: null };
      if (isStudy) this.state = { ...this.state, mode: "analyse", kept: kept ?? left };
    }
    this.state = { ...this.state, at: at + added.length };
    remember(this.state, false);
  }

  /**
   * @param {number} count How many of the last moves to sow.
   * @param {AbortSignal} signal
   */
  async #show(count, signal) {
    const { at } = this.state;
    for (let index = at - count; index < at; index++) {
      signal.throwIfAborted();
      this.sowing = this.game.steps[index];
      this.redraw();
      await this.animate(this.sowing, this.game.positions[index].cells, signal);
    }
    signal.throwIfAborted();
    this.sowing = null;
  }
}
