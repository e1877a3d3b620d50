// Brings a photograph to life, with a moving preview from the screen's own renderer.

import { ApiError, send, url } from "../lib/api.js";
import { fill, h, same, styled } from "../lib/dom.js";
import { PlaylistStore } from "../lib/playlist.js";
import { guard } from "../lib/unsaved.js";
import { AreaMarker, MOST_AREAS } from "../parts/area-marker.js";
import { button, header, notice } from "../parts/blocks.js";
import { choiceField, switchField, textField } from "../parts/fields.js";
import { form } from "../parts/form.js";
import { icon } from "../parts/icon.js";
import { announce, toast } from "../parts/toast.js";
import { words } from "../words.js";

/** @typedef {import("../lib/types.js").Alive} Alive */

const EFFECTS = /** @type {const} */ (["none", "steam", "heat", "water"]);

/**
 * What has not been put up yet, by slide, for a person who looks elsewhere and comes back.
 * @type {Map<string, Alive>}
 */
const drafts = new Map();

guard(() => drafts.size > 0);

/**
 * @param {string} path of the slide
 * @param {AbortSignal} signal
 */
function previewer(path, signal) {
  const image = h("img", { alt: words.alive.previewPicture });
  const element = h("div", { class: "preview", hidden: true });
  const note = h("div", { class: "stack", role: "status" });
  let request = new AbortController();
  const stop = () => {
    request.abort();
    element.hidden = true;
    URL.revokeObjectURL(image.src);
  };
  signal.addEventListener("abort", stop);

  /** @param {Alive} alive */
  const play = async (alive) => {
    request = new AbortController();
    fill(note);
    fill(element, h("p", { class: "cover" }, h("span", { class: "spinner" }), words.alive.rendering));
    element.hidden = false;
    announce(words.alive.rendering);
    const reply = await send("POST", `${path}/preview`, { alive }, { signal: request.signal });
    image.src = URL.createObjectURL(reply.response);
    fill(element, image, h("span", { class: "badge playing" }, words.alive.preview));
    announce(words.alive.previewReady);
    const advice = words.alive.notes[reply.getResponseHeader("X-Preview-Note") ?? ""];
    fill(note, advice && notice("info", "", advice));
    // On a phone it may have scrolled under the pinned picture.
    if (advice) note.scrollIntoView({ block: "nearest" });
  };
  return { element, note, play, stop };
}

/** @param {import("../lib/types.js").Visit} visit */
export async function aliveView({ path: [playlist, id], signal }) {
  const store = await PlaylistStore.open(playlist, signal);
  const slide = store.slide(id);
  if (!slide) throw new ApiError("not_found");
  const path = store.pathOf(slide);
  const back = url`#/slides/${playlist}`;
  const start = drafts.get(path) ?? slide.alive;

  const choices = EFFECTS.map((value) => ({ value, label: words.alive.effects[value], picture: icon(value) }));
  const effect = choiceField(words.alive.effect, choices, start.effect, "tiles");
  const depth = switchField(words.alive.depth, start.depth, words.alive.depthHint);
  const title = textField(words.alive.behind, start.title ?? "", { maxlength: 100, hint: words.alive.behindHint });
  const marker = new AreaMarker(start.areas.map((area) => ({ ...area })), () => changed());
  const preview = previewer(path, signal);
  const advice = h("p", { class: "hint grow" });
  const addArea = button(words.alive.addArea, () => marker.add(), { icon: "add", look: "small" });
  const removeArea = button(words.alive.removeArea, () => marker.removeSelected(), { icon: "trash", look: "small" });
  const marking = h("div", { class: "actions" }, advice, addArea, removeArea);

  /** @type {() => Alive} */
  const value = () => ({
    depth: depth.input.checked,
    effect: effect.value(),
    areas: effect.value() === "none" ? [] : marker.areas,
    title: title.input.value.trim() || null,
  });
  const original = drafts.has(path) ? null : JSON.stringify(value());

  /** @param {boolean} isPreviewing */
  const showMode = (isPreviewing) => {
    if (!isPreviewing) preview.stop();
    fill(watch, icon(isPreviewing ? "edit" : "play"), isPreviewing ? words.alive.adjust : words.alive.preview);
    marking.hidden = effect.value() === "none";
    marker.element.hidden = marking.hidden || isPreviewing;
    advice.textContent = words.alive.advice[effect.value()];
    addArea.disabled = marker.areas.length >= MOST_AREAS;
    removeArea.disabled = !marker.areas.length;
  };
  const changed = () => {
    if (JSON.stringify(value()) === original) drafts.delete(path);
    else drafts.set(path, value());
    showMode(false);
  };
  const watch = button("", async () => {
    const isWanted = preview.element.hidden;
    showMode(isWanted);
    if (!isWanted) return;
    await preview.play(value()).catch((error) => {
      showMode(false);
      throw error;
    });
  });
  let seen = slide;
  const save = async () => {
    if (!same(value(), slide.alive)) await store.edit(seen, { alive: value() }).finally(() => (seen = store.slide(id) ?? slide));
    drafts.delete(path);
    toast(words.alive.saved);
    location.hash = back;
  };
  const discard = () => {
    drafts.delete(path);
    location.hash = back;
  };
  showMode(false);

  const photo = h("img", { src: store.thumbnail(slide, "large"), alt: slide.name, draggable: "false" });
  const canvas = h("div", { class: "canvas" }, photo, marker.element);
  photo.addEventListener("load", () => styled(canvas, { aspect: photo.naturalWidth / photo.naturalHeight }));
  const controls = form([
    drafts.has(path) && notice("warning", "", words.alive.unsaved, button(words.grid.discard, discard, { look: "small" })),
    preview.note, slide.custom.includes("alive") && notice("info", "", words.alive.custom),
    effect.element, marking, depth.element, title.element,
  ], { label: words.alive.save, job: save, beside: watch });
  controls.addEventListener("input", changed);
  return h("div", { class: "view wide alive" },
    header(words.alive.title, { back }),
    h("div", { class: "columns" }, h("div", { class: "stage" }, canvas, preview.element), controls));
}
