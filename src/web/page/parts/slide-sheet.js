// The sheets that edit a slide, add one of text, and move one.

import { call, url } from "../lib/api.js";
import { h, same, styled } from "../lib/dom.js";
import { words } from "../words.js";
import { button, notice } from "./blocks.js";
import { choiceField, choicesOf, textArea, textField } from "./fields.js";
import { scheduleField } from "./schedule.js";
import { confirmSheet, openSheet } from "./sheet.js";
import { thumbnail, titleOf } from "./slide-row.js";
import { toast } from "./toast.js";

/** @typedef {import("../lib/types.js").Slide} Slide */
/** @typedef {import("../lib/playlist.js").PlaylistStore} PlaylistStore */
/** @typedef {{element: HTMLElement, value: () => unknown}} Editor */

const BACKGROUNDS = { espresso: "#2b1a13", ember: "#b5360f", forest: "#1d5240", sea: "#17476e", plum: "#5e2453", black: "#000000" };

/** @type {(field: {element: HTMLElement, input: {value: string}}) => Editor} */
const editorOf = ({ element, input }) => ({ element, value: () => input.value.trim() || null });

/**
 * @param {string} value
 * @param {string | null | undefined} colour
 */
function textEditors(value, colour) {
  const text = textArea(words.slide.text, value, { required: true, maxlength: 1000, autofocus: !value, class: "poster" });
  const swatches = Object.entries(BACKGROUNDS).map(([name, hex]) =>
    ({ value: hex, label: words.slide.colours[name], picture: styled(h("span", { class: "swatch" }), { colour: hex }) }));
  const background = choiceField(words.slide.background, swatches, colour ?? "", "swatches");
  const paint = () => styled(text.input, { colour: background.value() ?? BACKGROUNDS.espresso });
  background.element.addEventListener("change", paint);
  paint();
  return { text: editorOf(text), background };
}

/**
 * @param {PlaylistStore} store
 * @param {Slide} slide
 * @returns {Record<string, Editor>}
 */
function editorsFor(store, slide) {
  const hint = slide.kind === "clip" ? words.slide.clipDurationHint : words.slide.durationHint(store.data.default_duration);
  const duration = textField(words.slide.duration, String(slide.duration ?? ""),
    { type: "number", inputmode: "decimal", min: 0.1, max: 86400, step: "any", hint, placeholder: slide.kind === "clip" ? null : store.data.default_duration });
  const timing = {
    duration: { element: duration.element, value: () => Number(duration.input.value) || null },
    when: scheduleField(slide.when, { label: words.slide.schedule, hint: words.slide.scheduleHint }),
  };
  if (slide.kind === "text") return { ...textEditors(slide.text ?? "", slide.background), ...timing };
  if (slide.kind !== "table") {
    return { caption: editorOf(textField(words.slide.caption, slide.caption ?? "", { maxlength: 500, hint: words.slide.captionHint })), ...timing };
  }
  return {
    title: editorOf(textField(words.slide.heading, slide.title ?? "", { maxlength: 100 })),
    theme: choiceField(words.slide.theme, choicesOf(words.slide.themes), slide.theme ?? "paper"),
    ...timing,
  };
}

/**
 * @param {PlaylistStore} store
 * @param {Slide} slide
 */
async function remove(store, slide) {
  const { undo } = await store.remove(slide);
  const run = () => store.undo(undo).then(() => toast(words.slide.restored));
  toast(words.slide.deleted(titleOf(slide)), { action: { label: words.undo, run } });
}

/**
 * @param {PlaylistStore} store
 * @param {Slide} slide
 */
export function openSlideSheet(store, slide) {
  const editors = Object.entries(editorsFor(store, slide)).filter(([key]) => !slide.custom.includes(key));
  const before = editors.map(([, editor]) => editor.value());
  let seen = slide;
  const save = async () => {
    const changes = editors.filter(([, editor], index) => !same(editor.value(), before[index]));
    if (!changes.length) return;
    // After a conflict has been told, saving again is a decision to replace the other's change.
    await store.edit(seen, Object.fromEntries(changes.map(([key, editor]) => [key, editor.value()])))
      .finally(() => (seen = { ...(store.slide(slide.id) ?? slide), name: slide.name }));
    toast(words.saved);
  };
  /** @type {(job: () => unknown) => () => Promise<unknown>} */
  const leave = (job) => async () => {
    sheet.close();
    await job();
  };
  /** @type {(job: () => unknown) => () => void} */
  const saveAnd = (job) => () => {
    const form = sheet.querySelector("form");
    if (!form?.reportValidity()) return;
    afterwards = job;
    form.requestSubmit();
  };
  /** @type {() => unknown} */
  let afterwards = () => undefined;
  const showNow = async () => {
    await call("POST", "/screen/command", { command: "goto", slide: slide.name, zone: store.data.zone ?? undefined });
    toast(words.slide.showing);
  };
  const discard = () =>
    (slide.kind === "table" ? confirmSheet(words.slide.menuRemoval(titleOf(slide)), () => remove(store, slide)) : remove(store, slide));
  const enliven = () => (location.hash = url`#/slides/${store.data.id}/${slide.id}`);

  const sheet = openSheet(titleOf(slide), [
    slide.problem ? notice("warning", words.slides.cannotPlay, slide.problem) : slide.kind !== "text" && thumbnail(store, slide, "large"),
    h("div", { class: "remote" },
      slide.kind === "picture" && !slide.problem && button(words.alive.title, saveAnd(enliven), { icon: "life", look: "key warm" }),
      !slide.problem && button(words.slide.showNow, saveAnd(showNow), { icon: "screen", look: "key" }),
      button(words.delete, leave(discard), { icon: "trash", look: "key risky" })),
    ...editors.map(([, editor]) => editor.element),
    slide.custom.length > 0 && notice("info", "", words.slide.custom),
  ], {
    label: words.save,
    job: async () => {
      const next = afterwards;
      afterwards = () => undefined;
      await save();
      await next();
    },
  });
}

/**
 * @param {PlaylistStore} store
 * @param {() => void} onAdded
 */
export function openTextSheet(store, onAdded) {
  const { text, background } = textEditors("", BACKGROUNDS.ember);
  openSheet(words.slide.newText, [text.element, background.element], {
    label: words.slide.add,
    job: async () => {
      await store.addText({ text: String(text.value() ?? ""), background: background.value() });
      toast(words.slide.added);
      onAdded();
    },
  });
}

/**
 * The way to reorder without dragging.
 * @param {Slide} slide
 * @param {number} index
 * @param {number} count
 * @param {(to: number) => void} move
 */
export function openMoveSheet(slide, index, count, move) {
  /** @type {["first" | "up" | "down" | "last", number][]} */
  const steps = [["first", 0], ["up", index - 1], ["down", index + 1], ["last", count - 1]];
  const keys = steps.map(([name, to]) => button(words.moves[name], () => {
    sheet.close();
    move(to);
  }, { icon: name, look: "key", disabled: to === index || to < 0 || to >= count }));
  const place = textField(words.slide.place(count), String(index + 1), { type: "number", inputmode: "numeric", required: true, min: 1, max: count });
  const sheet = openSheet(words.slides.move(titleOf(slide)), [h("div", { class: "remote" }, keys), place.element],
    { label: words.slide.move, job: () => move(Number(place.input.value) - 1) });
}
