// The graph of a reviewed game: the expected margin after each move, with the user's side upwards.

/** @import { Review, Side, Verdict } from "./types.js" */
import { find } from "./dom.js";
import { SIDE_NAMES, opposite } from "./words.js";

/** The plot's edges within the view box, which leaves room for the scale. */
const [LEFT, RIGHT, MIDDLE, REACH] = [26, 312, 80, 70];
const SCALE_STEP = 4;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

export class Graph {
  #root = find("graph", SVGSVGElement);
  #cursor = shape("line", { class: "cursor", y1: MIDDLE - REACH, y2: MIDDLE + REACH });
  #moves = 1;

  /** @param {(at: number) => void} goTo */
  constructor(goTo) {
    this.#root.addEventListener("click", ({ clientX, clientY }) => {
      const { x } = new DOMPoint(clientX, clientY).matrixTransform(this.#root.getScreenCTM()?.inverse());
      goTo(Math.max(0, Math.min(this.#moves, Math.round(((x - LEFT) / (RIGHT - LEFT)) * this.#moves))));
    });
  }

  /**
   * @param {Review} review
   * @param {Side} side
   * @param {Verdict[]} marked
   */
  draw({ margins, moves }, side, marked) {
    this.#moves = moves.length;
    const most = SCALE_STEP * Math.ceil(Math.max(1, ...margins.map(Math.abs)) / SCALE_STEP);
    const heights = margins.map((margin) => MIDDLE - ((side === "south" ? margin : -margin) / most) * REACH);
    const points = heights.map((y, at) => `${this.#x(at)},${y}`).join(" ");
    const area = `${LEFT},${MIDDLE} ${points} ${RIGHT},${MIDDLE}`;
    const halves = [side, opposite(side)].flatMap((leader, half) => {
      // A nested viewport cuts the one area into the halves above and below the axis.
      const viewBox = `0 ${half * MIDDLE} ${RIGHT} ${MIDDLE}`;
      const clip = shape("svg", { y: half * MIDDLE, width: RIGHT, height: MIDDLE, viewBox });
      clip.append(shape("polygon", { class: leader, points: area }));
      const y = half ? MIDDLE + REACH - 5 : MIDDLE - REACH + 12;
      return [clip, shape("text", { x: LEFT + 4, y }, `${SIDE_NAMES[leader]} ahead`)];
    });
    const scale = [-1, 0, 1].flatMap((level) => {
      const y = MIDDLE + level * REACH;
      return [
        shape("line", { class: "rule", x1: LEFT, x2: RIGHT, y1: y, y2: y }),
        shape("text", { x: LEFT - 5, y: y + 4, "text-anchor": "end" }, String(level ? most : 0)),
      ];
    });
    const mistakes = marked.map(({ number }) =>
      shape("circle", { cx: this.#x(number - 1), cy: heights[number - 1], r: 3.5 }),
    );
    this.#root.replaceChildren(...scale, ...halves, this.#cursor, shape("polyline", { points }), ...mistakes);
  }

  /** @param {number} at */
  point(at) {
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, String(this.#x(at)));
  }

  /** @param {number} at */
  #x(at) {
    return LEFT + ((RIGHT - LEFT) * at) / this.#moves;
  }
}
