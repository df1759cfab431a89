// What the engine thinks of the position on the board: hints, advice in a followed game, and analysis.

/** @import { Session } from "./session.js" */
/** @import { Analysis, GameRequest, MoveAnalysis, Note, Step } from "./types.js" */
import * as api from "./api.js";
import { element, enable, onClick, write } from "./dom.js";
import { listTurns } from "./moves.js";
import { Search } from "./search.js";
import { announce } from "./status.js";
import { forecast, inTurn, percent, signed } from "./words.js";

/** @typedef {{analysis: Analysis, line: Step[]}} Answer */

const GLANCE_SECONDS = 0.2;
const ADVICE_SECONDS = 1;
const ANALYSIS_SECONDS = 2;

/**
 * @param {Required<Pick<GameRequest, "moves">> & GameRequest} game
 * @param {number} seconds
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
async function think(game, seconds, signal) {
  const analysis = await api.analyse(game, seconds, signal);
  const { steps } = await api.replay({ ...game, moves: [...game.moves, ...analysis.pv] }, signal);
  return { analysis, line: steps.slice(game.moves.length) };
}

/**
 * @param {MoveAnalysis} judged
 * @param {boolean} isBest
 * @returns {Note[]}
 */
function noteOn({ move, margin, win, proven }, isBest) {
  if (margin === null || win === null) return [];
  const title = signed(margin, proven);
  const spoken = `${proven ? "proven" : "expected"} margin ${title}, ${percent(win)} chance of winning`;
  return [
    {
      move,
      title: proven ? `${title} ✓` : title,
      detail: percent(win),
      spoken: isBest ? `best move, ${spoken}` : spoken,
      tone: isBest ? "best" : "plain",
    },
  ];
}

export class Advice {
  /** The position for which the user asked for a hint. */
  #hinted = "";
  /** @type {Answer | null} */
  #drawn = null;
  /** @type {Search<Answer>} */
  #search;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#search = new Search(session);
    onClick("hint", () => {
      this.#hinted = this.#question;
      session.redraw();
    });
    onClick("play-turn", () => this.#answer && session.play(this.#answer.analysis.turn));
    onClick("think-longer", () => {
      this.#search.restart((signal) => this.#think([session.info.limits.seconds], signal));
      session.redraw();
    });
    session.watch(() => this.#draw());
  }

  /** @returns {Note[]} */
  get notes() {
    if (!this.#answer) return [];
    const { analysis } = this.#answer;
    const { turn } = analysis;
    if (this.#session.state.mode === "analyse") {
      return analysis.moves.flatMap((judged) => noteOn(judged, judged.move === analysis.best));
    }
    const detail = turn.length > 1 ? `then ${turn[1]}${turn.length > 2 ? "…" : ""}` : "";
    return [{ move: turn[0], title: "Play", detail, spoken: "advised", tone: "best" }];
  }

  get #question() {
    return `${this.#session.state.mode} ${JSON.stringify(this.#session.request)}`;
  }

  get #isWanted() {
    const { state, position, playable } = this.#session;
    const isOwnTurnElsewhere = state.mode === "follow" && position.mover === state.side;
    return playable.length > 0 && (state.mode === "analyse" || isOwnTurnElsewhere || this.#hinted === this.#question);
  }

  get #answer() {
    return this.#isWanted && !this.#session.sowing ? this.#search.answer : null;
  }

  /**
   * @param {number[]} budgets Seconds for each try, so that a first answer comes at once.
   * @param {AbortSignal} signal
   */
  async *#think(budgets, signal) {
    const { request, info } = this.#session;
    for (const seconds of budgets) {
      const answer = await think(request, Math.min(seconds, info.limits.seconds), signal);
      yield answer;
      if (answer.analysis.moves.every(({ proven }) => proven)) return;
    }
  }

  #draw() {
    const session = this.#session;
    const { mode } = session.state;
    const budgets = mode === "analyse" ? [GLANCE_SECONDS, ANALYSIS_SECONDS] : [ADVICE_SECONDS];
    if (this.#isWanted) this.#search.ask(this.#question, (signal) => this.#think(budgets, signal));
    else this.#search.stop();

    const [answer, { running }] = [this.#answer, this.#search];
    const best = answer?.analysis.moves.find(({ move }) => move === answer.analysis.best);
    const isExact = Boolean(best?.proven && answer?.analysis.best_proven);
    const outlook = best && best.margin !== null ? forecast(session.position.mover, best.margin, isExact) : "";
    const advice = answer ? `Play ${inTurn(session, answer.analysis.turn)}.` : "";
    element("advice").hidden = !this.#isWanted;
    element("advice").setAttribute("aria-busy", String(running));
    write(element("advice-turn"), advice || (running || session.sowing ? "Thinking…" : "No answer."));
    write(element("advice-outlook"), outlook);
    write(element("play-turn"), mode === "follow" ? "I played that" : "Play it");
    enable(element("play-turn"), answer !== null);
    enable(element("hint"), session.playable.length > 0 && !this.#isWanted);
    enable(
      element("think-longer"),
      this.#isWanted && !running && !answer?.analysis.moves.every(({ proven }) => proven),
    );
    if (answer === this.#drawn) return;
    if (answer && String(answer.analysis.turn) !== String(this.#drawn?.analysis.turn)) announce(`${advice} ${outlook}`);
    this.#drawn = answer;
    const line = answer?.line ?? [];
    const moves = line.map(({ move }) => move);
    const turns = listTurns(session, line, (count) => session.play(moves.slice(0, count), count < 2));
    element("main-line").replaceChildren(...turns);
  }
}
