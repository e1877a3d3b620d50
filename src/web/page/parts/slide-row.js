// A slide in its playlist.

import { h } from "../lib/dom.js";
import { formatSeconds, words } from "../words.js";
import { icon } from "./icon.js";

/** @typedef {import("../lib/types.js").Slide} Slide */
/** @typedef {import("../lib/playlist.js").PlaylistStore} PlaylistStore */

/** @type {(slide: Slide) => string} */
export const titleOf = (slide) => (slide.kind === "text" && slide.text?.slice(0, 200)) || slide.name;

/** @type {(slide: Slide) => boolean} */
export const isAlive = ({ alive }) => alive.depth || alive.effect !== "none" || Boolean(alive.title);

/**
 * @param {PlaylistStore} store
 * @param {Slide} slide
 * @param {"small" | "large"} size
 */
export function thumbnail(store, slide, size) {
  /** @type {HTMLImageElement} */
  const image = h("img", { alt: "", loading: "lazy", decoding: "async", draggable: "false", onerror: () => image.remove() });
  if (!slide.problem) image.src = store.thumbnail(slide, size);
  image.addEventListener("load", () => image.classList.add("loaded"));
  return h("span", { class: `thumbnail ${size}` }, icon(slide.problem ? "warning" : slide.kind), !slide.problem && image);
}

/**
 * @param {PlaylistStore} store
 * @param {Slide} slide
 */
function facts(store, slide) {
  if (slide.problem) return h("span", { class: "facts bad" }, words.slides.cannotPlay);
  if (!slide.enabled) return h("span", { class: "facts" }, words.slides.off);
  const length = slide.kind === "clip" && !slide.duration ? words.slides.wholeClip : formatSeconds(slide.duration ?? store.data.default_duration, "short");
  const isScheduled = slide.when || slide.custom.includes("when");
  return h("span", { class: "facts" },
    h("span", {}, length),
    isAlive(slide) && h("span", { class: "lively" }, icon("life"), h("span", { class: "spare" }, words.slides.alive)),
    slide.caption && h("span", {}, icon("text"), h("span", { class: "spare" }, slide.caption)),
    isScheduled && h("span", {}, icon("clock"), h("span", { class: "spare" }, words.schedule.summary(slide.when))));
}

/**
 * @param {PlaylistStore} store
 * @param {Slide} slide
 * @param {{open: () => void, move: () => void, toggle: (input: HTMLInputElement) => void}} actions
 */
export function slideRow(store, slide, actions) {
  const title = titleOf(slide);
  const disabled = !store.data.writable;
  /** @type {HTMLInputElement} */
  const input = h("input", {
    type: "checkbox", role: "switch", class: "switch", checked: slide.enabled, disabled, "data-key": "switch",
    "aria-label": words.slides.plays(title), onchange: () => actions.toggle(input),
  });
  return h("li", { class: slide.enabled ? "slide" : "slide off" },
    !disabled && h("button", { type: "button", class: "grip", "data-key": "grip", "aria-label": words.slides.move(title), onclick: actions.move }, icon("grip")),
    h("button", { type: "button", class: "opener", "data-key": "open", disabled, onclick: actions.open },
      thumbnail(store, slide, "small"),
      h("span", { class: "lines" }, h("strong", { dir: "auto" }, title), facts(store, slide))),
    h("label", { class: "switch-target" }, input));
}
