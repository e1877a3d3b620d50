// Short messages above the tab bar, which screen readers speak.

import { explain, wasCancelled } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";

export const toasts = h("div", { class: "toasts", role: "status" });
export const announcer = h("div", { class: "unseen", role: "status" });

let timer = 0;

/**
 * @param {string} text
 * @param {{isError?: boolean, action?: {label: string, run: () => unknown}}} options
 */
export function toast(text, { isError = false, action } = {}) {
  const run = () => {
    fill(toasts);
    if (action) attempt(action.run);
  };
  const element = h("div", { class: isError ? "toast error" : "toast" },
    h("span", {}, text),
    action && h("button", { type: "button", onclick: run }, action.label));
  fill(toasts, element);
  const expire = () => {
    if (element.querySelector("button:hover, button:focus")) timer = setTimeout(expire, 2000);
    else element.remove();
  };
  clearTimeout(timer);
  timer = setTimeout(expire, action || isError ? 12000 : 4000);
}

/**
 * For screen readers only.
 * @param {string} text
 */
export function announce(text) {
  announcer.textContent = text;
}

/**
 * Runs something that was asked for, and says so if it fails.
 * @param {() => unknown} job
 */
export async function attempt(job) {
  try {
    await job();
  } catch (error) {
    if (!wasCancelled(error)) toast(explain(error), { isError: true });
  }
}
