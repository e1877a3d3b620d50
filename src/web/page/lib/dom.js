// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * A function is a listener, named as in `onclick`. False leaves an attribute out, except in ARIA.
 * @param {Element} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === null || value === undefined) element.removeAttribute(name);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, String(value));
  }
}

/**
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat().filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  set(element, attributes);
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Element} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  set(element, attributes);
  element.append(...children);
  return element;
}

/**
 * Hands numbers to the style sheets, since the security policy forbids style attributes.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Record<string, string | number>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

let ids = 0;

export const newId = () => `id-${++ids}`;

/** @type {(first: unknown, second: unknown) => boolean} */
export const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Redraws only when the data differs, so that polling disturbs no reader. The focus goes back to
 * the control with the same `data-key`.
 * @param {HTMLElement} element
 * @param {unknown} data
 * @param {() => Child | Child[]} draw
 */
export function redraw(element, data, draw) {
  const json = JSON.stringify(data);
  if (drawn.get(element) === json) return;
  drawn.set(element, json);
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  fill(element, draw());
  if (key) focus(element, `[data-key="${CSS.escape(key)}"]`);
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function focus(parent, selector) {
  /** @type {HTMLElement | null} */ (parent.querySelector(selector))?.focus();
}
