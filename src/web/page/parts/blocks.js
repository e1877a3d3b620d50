// Buttons, and the pieces that views are laid out with.

import { h } from "../lib/dom.js";
import { words } from "../words.js";
import { icon } from "./icon.js";
import { attempt } from "./toast.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("./icon.js").IconName} IconName */

/**
 * It ignores taps until its job is done, and keeps the focus meanwhile.
 * @param {string} label
 * @param {() => unknown} job
 * @param {{icon?: IconName, look?: string, key?: string, name?: string, disabled?: boolean}} [options]
 */
export function button(label, job, options = {}) {
  const onclick = async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    await attempt(job);
    element.removeAttribute("aria-busy");
  };
  const { look = "", key, name, disabled } = options;
  const element = h("button", { type: "button", class: `button ${look}`, "data-key": key, "aria-label": name, disabled, onclick },
    options.icon && icon(options.icon), label && h("span", {}, label));
  return element;
}

/**
 * @param {IconName} picture
 * @param {string} name
 * @param {() => unknown} job
 */
export function iconButton(picture, name, job) {
  const element = button("", job, { icon: picture, look: "bare", name });
  element.title = name;
  return element;
}

/**
 * @param {string} label
 * @param {(files: File[]) => unknown} take
 * @param {{icon?: IconName, look?: string, accept?: string, multiple?: boolean}} options
 */
export function fileButton(label, take, { accept, multiple, ...options }) {
  const input = h("input", { type: "file", hidden: true, accept, multiple });
  input.addEventListener("change", () => {
    const files = Array.from(input.files ?? []);
    input.value = "";
    if (files.length) attempt(() => take(files));
  });
  return h("span", { class: "contents" }, button(label, () => input.click(), options), input);
}

/**
 * @param {string} title
 * @param {{back?: string, about?: Child, actions?: Child[]}} options
 */
export function header(title, { back, about, actions } = {}) {
  return h("header", { class: "header" },
    back && h("a", { class: "button bare back", href: back, "aria-label": words.back }, icon("back")),
    h("div", { class: "grow" }, h("h1", { tabindex: -1 }, title), about && h("p", { class: "soft" }, about)),
    actions && h("div", { class: "actions" }, actions));
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function card(title, ...children) {
  return h("section", { class: "card" }, title && h("h2", {}, title), ...children);
}

/**
 * @param {"info" | "warning" | "error"} kind
 * @param {string} title
 * @param {...Child} children
 */
export function notice(kind, title, ...children) {
  return h("div", { class: `notice ${kind}` },
    icon(kind === "info" ? "info" : "warning"),
    h("div", { class: "grow" },
      title && h("strong", {}, title),
      children.map((child) => (child && typeof child === "string" ? h("p", {}, child) : child))));
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {string} advice
 * @param {...Child} actions
 */
export function emptyState(picture, title, advice, ...actions) {
  return h("div", { class: "empty" },
    h("span", { class: "medal" }, icon(picture)), h("h2", {}, title), h("p", { class: "soft" }, advice),
    h("div", { class: "actions" }, actions));
}

/**
 * Two lines of a list: a name, and a word about it.
 * @param {string} title
 * @param {Child} [about]
 */
export function lines(title, about) {
  return h("span", { class: "lines" }, h("strong", { dir: "auto" }, title), about && h("span", { class: "soft" }, about));
}

/**
 * @param {string} name
 * @param {{label: string, href: string, isCurrent: boolean}[]} links
 * @param {string} [look]
 */
export function tabs(name, links, look = "pills") {
  return h("nav", { class: look, "aria-label": name },
    links.map(({ label, href, isCurrent }) => h("a", { href, "aria-current": isCurrent ? "page" : null }, label)));
}
