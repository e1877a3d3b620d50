// A playlist: its slides in order, and the ways to add more.

import { call, get, url } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { PlaylistStore } from "../lib/playlist.js";
import { addUploads, uploadEvents } from "../lib/uploads.js";
import { button, emptyState, fileButton, header, notice, tabs } from "../parts/blocks.js";
import { LongList } from "../parts/long-list.js";
import { slideRow, titleOf } from "../parts/slide-row.js";
import { openMoveSheet, openSlideSheet, openTextSheet } from "../parts/slide-sheet.js";
import { announce, attempt } from "../parts/toast.js";
import { dropZone, uploadPanel } from "../parts/upload-panel.js";
import { words } from "../words.js";

/** @typedef {import("../lib/types.js").Slide} Slide */

/**
 * The screen would let a slide that is switched off finish its turn, which may be a long one.
 * @param {PlaylistStore} store
 * @param {Slide} slide
 * @param {boolean} enabled
 */
async function setEnabled(store, slide, enabled) {
  const { zone } = await store.edit(slide, { enabled });
  if (enabled) return;
  /** @type {import("../lib/types.js").Screen} */
  const screen = await get("/screen");
  const playing = zone ? screen.zones.find(({ name }) => name === zone) : screen;
  if (playing?.slide === slide.name) await call("POST", "/screen/command", { command: "next", zone });
}

/**
 * @param {PlaylistStore} store
 * @param {AbortSignal} signal
 */
function slideList(store, signal) {
  /** @type {(slide: Slide, to: number) => void} */
  const move = (slide, to) => {
    const slides = list.items.filter((each) => each.id !== slide.id);
    slides.splice(to, 0, slide);
    list.show(slides);
    list.reveal(slide.id);
    announce(words.slides.moved(titleOf(slide), to + 1, slides.length));
    attempt(() => store.reorder(slides.map((each) => each.id)));
  };
  /** @type {(slide: Slide) => HTMLElement} */
  const draw = (slide) => slideRow(store, slide, {
    open: () => openSlideSheet(store, slide),
    move: () => openMoveSheet(slide, list.indexOf(slide.id), list.items.length, (to) => move(slide, to)),
    toggle: (input) => attempt(() => setEnabled(store, slide, input.checked)
      .finally(() => (input.checked = store.slide(slide.id)?.enabled ?? slide.enabled))),
  });
  /** @type {LongList<Slide>} */
  const list = new LongList({ name: words.slides.title, draw, onMove: move, signal });
  return list;
}

/**
 * Reads the playlist again when files arrive, but not once for each of a burst.
 * @param {PlaylistStore} store
 * @param {AbortSignal} signal
 */
function followChanges(store, signal) {
  let timer = 0;
  const soon = () => {
    timer = timer || setTimeout(() => {
      timer = 0;
      if (!signal.aborted && !document.hidden) attempt(() => store.reload());
    }, 300);
  };
  uploadEvents.addEventListener("arrived", soon, { signal });
  document.addEventListener("visibilitychange", soon, { signal });
}

/** @param {import("../lib/types.js").Visit} visit */
export async function slidesView({ path: [id], signal }) {
  /** @type {{playlists: import("../lib/types.js").PlaylistSummary[]}} */
  const { playlists } = await get("/playlists", signal);
  const chosen = playlists.find((each) => each.id === id) ?? playlists.find((each) => each.writable) ?? playlists[0];
  if (!chosen) {
    return h("div", { class: "view" }, header(words.slides.title), emptyState("slides", words.slides.noPlaylist, words.slides.noPlaylistAdvice));
  }
  const store = await PlaylistStore.open(chosen.id, signal);
  const { writable } = store.data;
  const list = slideList(store, signal);
  const [summary, problem, rest] = [h("span"), h("div", { class: "stack" }), h("div", { class: "stack" })];

  /** @param {File[]} files */
  const take = (files) => {
    addUploads(chosen.id, files);
    scrollTo(0, 0);
  };
  const addText = () => openTextSheet(store, () => scrollTo(0, document.body.scrollHeight));
  store.onChange = () => {
    const { slides, error } = store.data;
    list.show(slides);
    summary.textContent = slides.length ? words.slides.count(slides.length, slides.filter((slide) => !slide.enabled).length) : "";
    redraw(problem, error, () => error && notice("error", words.slides.broken, words.slides.brokenAdvice, error));
    redraw(rest, Math.min(slides.length, 2), () => writable && (slides.length
      ? slides.length > 1 && h("p", { class: "hint centred" }, words.slides.orderHint)
      : emptyState("picture", words.slides.empty, words.slides.emptyAdvice)));
  };
  store.onChange();
  followChanges(store, signal);

  const links = playlists.map((each) => ({ label: words.slides.playlistName(each), href: url`#/slides/${each.id}`, isCurrent: each === chosen }));
  const actions = writable ? [
    fileButton(words.slides.addFiles, take, { icon: "upload", look: "primary", multiple: true }),
    button(words.slides.addText, addText, { icon: "text" }),
  ] : undefined;
  return h("div", { class: "view" },
    header(words.slides.title, { about: summary, actions }),
    links.length > 1 && tabs(words.slides.playlists, links),
    !writable && notice("info", words.slides.readOnly, words.whyReadOnly(chosen.why_not, chosen.path)),
    problem, uploadPanel(signal), list.element, rest, writable && dropZone(take, signal));
}
