// A whole game, with its variations, to and from a record. The engine reads the text; docs/formats.md defines it.

/** @import { Line } from "./tree.js" */
/** @import { Info, Notes, Replay, State } from "./types.js" */
import { seatIn } from "./players.js";
import { shared, treeOf } from "./tree.js";

/** @type {(moves: Line) => string} A comment's key is the moves that lead to it. */
export const placeOf = (moves) => moves.join("");

/** @param {State} state */
export function recordOf({ rules, from, lines, comments, tags }) {
  /** @type {(moves: Line) => string} */
  const comment = (moves) => (comments[placeOf(moves)] ? ` {${comments[placeOf(moves)]}}` : "");
  /** @type {(group: Line[], first: number) => string} */
  const write = ([own, ...others], first) => {
    // A line that only goes on from the end takes the place of the last move, and repeats it.
    const forks = others.map((other) => Math.min(shared(own, other), own.length - 1));
    const words = own.slice(first).map((move, index) => {
      const at = first + index;
      const leaving = others.filter((_, place) => forks[place] === at);
      const groups = [...new Set(leaving.map((line) => line[at]))].map((m) => leaving.filter((line) => line[at] === m));
      return move + comment(own.slice(0, at + 1)) + groups.map((group) => ` (${write(group, at)})`).join("");
    });
    return words.join(" ");
  };
  const header = Object.entries({ Version: "2", Rules: rules, From: from, ...tags }).filter(([, value]) => value);
  // With no move of its own, the main line has nothing that a variation could replace.
  const written = lines[0].length > 0 || lines.length === 1 ? lines : lines.slice(1);
  return `${header.map(([name, value]) => `[${name} "${value}"]\n`).join("")}\n${comment([])} ${write(written, 0)}\n`;
}

/**
 * What a record says of the game and of who played it.
 * @param {Replay} replay
 * @param {Info} info
 * @returns {Partial<State>}
 */
export function readRecord({ moves, notes, tags, positions }, info) {
  /** @type {[Line[], Record<string, string>]} */
  const [lines, comments] = [[], {}];
  /** @type {(line: Line, notes: Notes) => void} */
  const gather = (line, own) => {
    lines.push(line);
    for (const [after, text] of Object.entries(own.comments)) comments[placeOf(line.slice(0, Number(after)))] = text;
    for (const inner of own.variations) gather([...line.slice(0, inner.after), ...inner.moves], inner);
  };
  gather(moves, notes);
  const seat = seatIn(tags, info);
  const mode = seat && !positions[moves.length].final_score ? seat.mode : "analyse";
  return { ...treeOf(lines, moves), ...seat, comments, tags, mode, isPlayed: Boolean(seat), waits: true };
}
