// Native dialogs, which rise from the bottom on a phone.

import { h, newId } from "../lib/dom.js";
import { guard } from "../lib/unsaved.js";
import { words } from "../words.js";
import { iconButton } from "./blocks.js";
import { form } from "./form.js";

/** @typedef {import("../lib/dom.js").Child} Child */

guard(() => Boolean(document.querySelector("dialog[data-typed]")));

/**
 * @param {string} title
 * @param {Child[]} fields
 * @param {{label: string, job: () => unknown, look?: string, beside?: Child}} [submit] the sheet closes once it has succeeded
 */
export function openSheet(title, fields, submit) {
  const id = newId();
  const job = async () => {
    await submit?.job();
    dialog.close();
  };
  const heading = h("h2", { id, class: "grow", dir: "auto", tabindex: -1 }, title);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "sheet", "aria-labelledby": id },
    h("header", {}, heading, iconButton("close", words.close, () => dialog.close())),
    submit ? form(fields, { ...submit, job }) : h("div", { class: "fields" }, fields));
  dialog.addEventListener("input", () => dialog.toggleAttribute("data-typed", true));
  // A stray tap beside the sheet must not throw typing away.
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog && !dialog.hasAttribute("data-typed")) dialog.close();
  });
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (document.activeElement === document.body) document.querySelector("h1")?.focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  if (!dialog.querySelector("[autofocus]")) heading.focus();
  return dialog;
}

/**
 * Asks before something that removes much, or cannot be undone.
 * @param {{title: string, text: string, label: string}} question
 * @param {() => unknown} job
 */
export function confirmSheet({ title, text, label }, job) {
  openSheet(title, [h("p", {}, text)], { label, job, look: "danger" });
}

export function closeSheets() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}
