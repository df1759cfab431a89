// Who plays each side. A game's tags South and North keep that, so that later settings rename nobody.

/** @import { Session } from "./session.js" */
/** @import { Info, Mode, Settings, Side, State } from "./types.js" */
import { SIDE_NAMES, opposite } from "./words.js";

/** As `mancala play` names its engine. */
const ENGINE = /^mancala, level (\d) \((.*)\)$/;
const [USER, OPPONENT] = ["You", "Opponent"];

/** @type {(mode: Mode) => boolean} Whether its moves are a game between two players, and not study. */
export const isLive = (mode) => mode === "play" || mode === "follow";

/** @type {(tags: State["tags"], side: Side) => string[]} A side's name, and its opponent's. */
const namesIn = (tags, side) => [side, opposite(side)].map((each) => tags[SIDE_NAMES[each]] ?? "");

/**
 * Who played a side, if the game was played or followed here or in the terminal.
 * @param {State} state
 * @param {Side} side
 */
export function signatureOf({ tags }, side) {
  const [own, other] = namesIn(tags, side);
  if (ENGINE.test(own) || own === OPPONENT) return own.match(ENGINE)?.[2] ?? own;
  return ENGINE.test(other) || other === OPPONENT ? USER : null;
}

/**
 * The tags, with the players as they are now. Other people's names stay.
 * @param {State} state
 * @param {Info} info
 */
export function signedTags(state, { levels }) {
  const { tags, mode, side, level, twoPeople } = state;
  if ((tags.South || tags.North) && !signatureOf(state, side)) return tags;
  const engine = `mancala, level ${level} (${levels[level - 1].name})`;
  const other = mode === "follow" ? OPPONENT : twoPeople ? "" : engine;
  return { ...tags, [SIDE_NAMES[side]]: "", [SIDE_NAMES[opposite(side)]]: other };
}

/**
 * The settings under which a game with these tags was played, if it was played here or in the terminal.
 * @param {State["tags"]} tags
 * @param {Info} info
 * @returns {Partial<Settings> & {mode: "play" | "follow"} | undefined}
 */
export function seatIn(tags, { levels }) {
  for (const side of /** @type {Side[]} */ (["south", "north"])) {
    const [own, other] = namesIn(tags, side);
    const level = levels[Number(other.match(ENGINE)?.[1]) - 1]?.level;
    if (other === OPPONENT) return { side, twoPeople: false, mode: "follow" };
    if (level && !ENGINE.test(own)) return { side, twoPeople: false, mode: "play", level };
  }
  return undefined;
}

/**
 * What to call whoever plays a side, or null where it goes by its own name.
 * @param {Session} session
 * @param {Side} side
 */
export function playerOf({ state, game, info }, side) {
  const { mode, line, twoPeople, level } = state;
  if (mode === "analyse" || mode === "setup") return null;
  if (mode === "review" || (line === 0 && game.positions[game.moves.length].final_score))
    return signatureOf(state, side);
  if (mode === "follow") return side === state.side ? USER : OPPONENT;
  if (twoPeople) return null;
  return side === state.side ? USER : info.levels[level - 1].name;
}

/** @type {(session: Session, side: Side) => string} */
export const nameOf = (session, side) => playerOf(session, side) ?? SIDE_NAMES[side];
