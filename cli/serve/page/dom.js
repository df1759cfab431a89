// Small typed helpers for finding and making elements.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} called ${id}.`);
  return found;
}

/** @param {string} id */
export const element = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @param {() => unknown} action
 */
export function onClick(id, action) {
  const button = element(id);
  button.addEventListener("click", () => button.getAttribute("aria-disabled") !== "true" && action());
}

/**
 * Unlike `disabled`, this leaves the keyboard's focus on a button that has just used itself up.
 * @param {Element} button
 * @param {boolean} enabled
 */
export function enable(button, enabled) {
  button.setAttribute("aria-disabled", String(!enabled));
}

/**
 * Leaves equal text alone, since a screen reader would read a live region out again.
 * @param {Element} target
 * @param {string} text
 */
export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {Iterable<Element>} buttons
 * @param {(button: Element) => boolean} isCurrent
 */
export function markCurrent(buttons, isCurrent) {
  for (const button of buttons) button.setAttribute("aria-current", String(isCurrent(button)));
}

/**
 * @param {HTMLSelectElement} select
 * @param {[string | number, string][]} options Values and their labels.
 */
export function fill(select, options) {
  select.replaceChildren(...options.map(([value, label]) => new Option(label, String(value))));
}

/**
 * Waits, or rejects as soon as the signal is aborted.
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => reject(signal?.reason);
    signal?.addEventListener("abort", stop, { once: true });
    setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, milliseconds);
  });
}
