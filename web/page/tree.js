// A game's tree of variations, held as its lines. Each line runs from the start, and the first is the main line.
// Only `without` ever drops a move.

/** @typedef {number[]} Line */
/** @typedef {{lines: Line[], line: number}} Tree With the place of the line that is shown. */

/**
 * How many moves two lines have in common.
 * @param {Line} one
 * @param {Line} other
 */
export function shared(one, other) {
  const fork = one.findIndex((move, index) => move !== other[index]);
  return fork < 0 ? one.length : fork;
}

/** @type {(line: Line, start: Line) => boolean} */
export const startsWith = (line, start) => shared(start, line) === start.length;

/**
 * Drops the variations that lie within another line, and shows the first line that has these moves.
 * @param {Line[]} all
 * @param {Line} shown
 * @returns {Tree}
 */
export function treeOf(all, shown) {
  /** @type {(line: Line, place: number) => boolean} */
  const isWithin = (line, place) =>
    all.some((other, index) => startsWith(other, line) && (index < place || other.length > line.length));
  const lines = all.filter((line, place) => place === 0 || !isWithin(line, place));
  return { lines, line: lines.findIndex((line) => startsWith(line, shown)) };
}

/**
 * @param {Tree} tree
 * @param {Line} moves From the start.
 * @param {boolean} isMain Whether they are the game, rather than something tried.
 */
export function withMoves({ lines, line }, moves, isMain) {
  if (startsWith(lines[line], moves)) return { lines, line };
  return treeOf(isMain ? [moves, ...lines] : [...lines, moves], moves);
}

/** @param {Tree} tree The line that is shown becomes the main line. */
export const promoted = ({ lines, line }) => treeOf([lines[line], ...lines], lines[line]);

/**
 * Deletes the last of these moves, and all that follows it.
 * @param {Tree} tree
 * @param {Line} moves
 */
export function without({ lines }, moves) {
  const before = moves.slice(0, -1);
  return treeOf(
    lines.map((line) => (startsWith(line, moves) ? before : line)),
    before,
  );
}
