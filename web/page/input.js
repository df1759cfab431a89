// Makes keys and double clicks do what was meant, anywhere on the page.

/** @import { Session } from "./session.js" */
import { choose, goTo } from "./actions.js";

/** Two taps within these milliseconds and pixels are one gesture. */
const [DOUBLE_TAP, SAME_SPOT] = [350, 16];
/** Where a second click means a second step, or selects a word. */
const REPEATING = "[data-repeats], [data-mode=setup] .hollow, input, textarea, select, option";

/** @param {Session} session */
export function setUpInput(session) {
  /** @type {MouseEvent | undefined} */
  let last;
  // The first click may have put another button, or another position, under the pointer.
  const guard = (/** @type {MouseEvent} */ event) => {
    if (!event.isTrusted || event.detail === 0) return;
    const first = last;
    last = event;
    if (!first || !(event.detail > 1 || isSecondTap(first, event))) return;
    if (event.target === first.target && event.target instanceof Element && event.target.closest(REPEATING)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", guard, { capture: true });
  addEventListener("keydown", (event) => press(session, event));
}

/**
 * Not every phone counts taps.
 * @param {MouseEvent} first
 * @param {MouseEvent} next
 */
function isSecondTap(first, next) {
  const isNear = Math.hypot(next.clientX - first.clientX, next.clientY - first.clientY) < SAME_SPOT;
  return matchMedia("(pointer: coarse)").matches && isNear && next.timeStamp - first.timeStamp < DOUBLE_TAP;
}

/**
 * Buttons name their own keys in `aria-keyshortcuts`, which screen readers also read. A menu keeps only the
 * keys that are not ours, such as up and down.
 * @param {Session} session
 * @param {KeyboardEvent} event
 */
function press(session, event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target instanceof Element && target.matches("input, textarea")) return;
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}" i]`);
  if (button instanceof HTMLElement) button.click();
  else if (key === "Home") goTo(session, () => 0);
  else if (key === "End") goTo(session, () => Infinity);
  else if (!/^\d$/.test(key)) return;
  else if (!event.repeat) choose(session, Number(key));
  event.preventDefault();
}
