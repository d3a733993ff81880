/** Making elements. Text always goes in as text. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} content
 */
export function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

/**
 * A double click on it counts once.
 * @param {string} label
 * @param {() => unknown} action
 */
export function button(label, action, className = "") {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", (click) => click.detail < 2 && action());
  return made;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export const one = (parent, selector) =>
  /** @type {HTMLElement} */ (parent.querySelector(selector));

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export const all = (parent, selector) =>
  /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/**
 * For something that is not a control. Tab goes on from there.
 * @param {HTMLElement} target
 */
export function focusOn(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}
