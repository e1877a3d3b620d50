// The uploads that are under way, and those that failed.

import { fill, h, redraw } from "../lib/dom.js";
import { addUploads, dropUploads, isPending, uploadEvents, uploads } from "../lib/uploads.js";
import { formatBytes, words } from "../words.js";
import { button, iconButton, lines } from "./blocks.js";
import { icon } from "./icon.js";

/** @typedef {import("../lib/uploads.js").Upload} Upload */

/**
 * @param {Upload} upload
 * @param {HTMLElement} bar
 */
function row(upload, bar) {
  const { file, state } = upload;
  const retry = () => {
    dropUploads([upload]);
    addUploads(upload.playlist, [file]);
  };
  if (state === "failed") {
    return h("li", { class: "row failed" }, icon("warning"), lines(file.name, upload.error),
      upload.mayRetry && iconButton("retry", words.uploads.retry(file.name), retry),
      iconButton("close", words.uploads.dismiss(file.name), () => dropUploads([upload])));
  }
  return h("li", { class: "row" }, icon(state === "sending" ? "upload" : "clock"),
    lines(file.name, state === "sending" ? bar : words.uploads.waiting(formatBytes(file.size))),
    iconButton("close", words.uploads.cancel(file.name), () => dropUploads([upload])));
}

/** @param {AbortSignal} signal */
export function uploadPanel(signal) {
  const title = h("h2", { class: "grow", "aria-live": "polite" });
  const action = h("span");
  const list = h("ul", { class: "rows" });
  const bar = h("progress", { "aria-label": words.uploads.progress });
  const element = h("section", { class: "card uploads" }, h("header", {}, title, action), list);

  const update = () => {
    const pending = uploads.filter(isPending);
    const failed = uploads.filter((upload) => upload.state === "failed");
    const done = uploads.length - pending.length - failed.length;
    const share = pending[0]?.share ?? 0;
    element.hidden = !uploads.length;
    // Once all is sent, the box checks or converts the file, for a time that nobody knows.
    if (share < 1) bar.value = share;
    else bar.removeAttribute("value");
    redraw(title, [uploads.length, pending.length, done], () =>
      (pending.length ? words.uploads.sending(uploads.length - pending.length + 1, uploads.length) : words.uploads.finished(done, failed.length)));
    redraw(action, pending.length > 0, () =>
      button(pending.length ? words.uploads.cancelAll : words.done, () => {
        dropUploads(uploads.some(isPending) ? uploads.filter(isPending) : uploads);
        document.querySelector("h1")?.focus();
      }, { look: "small", key: "all" }));
    redraw(list, uploads.map(({ file, state }) => [file.name, state]), () => [...pending, ...failed].map((upload) => row(upload, bar)));
  };
  uploadEvents.addEventListener("change", update, { signal });
  signal.addEventListener("abort", () => {
    fill(list);
    if (uploads.every((upload) => upload.state === "done")) dropUploads(uploads);
  });
  update();
  return element;
}

/**
 * Takes files that are dropped anywhere on the window.
 * @param {(files: File[]) => void} take
 * @param {AbortSignal} signal
 */
export function dropZone(take, signal) {
  const element = h("div", { class: "drop-zone", hidden: true }, icon("upload"), words.uploads.drop);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    element.hidden = false;
  }, { signal });
  element.addEventListener("dragleave", () => (element.hidden = true));
  addEventListener("drop", (event) => {
    element.hidden = true;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    take(Array.from(event.dataTransfer.files));
  }, { signal });
  return element;
}
