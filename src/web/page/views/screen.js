// How the screen is laid out and turned, when it is on, and how its slides change.

import { call, get, hasCode } from "../lib/api.js";
import { h, same, svg } from "../lib/dom.js";
import { guard } from "../lib/unsaved.js";
import { button, card, notice } from "../parts/blocks.js";
import { choiceField } from "../parts/fields.js";
import { form } from "../parts/form.js";
import { scheduleField } from "../parts/schedule.js";
import { toast } from "../parts/toast.js";
import { words } from "../words.js";

/** @typedef {import("../lib/types.js").Settings} Settings */

/**
 * What has not been saved yet, for a person who looks elsewhere and comes back.
 * @type {Partial<Settings>}
 */
let draft = {};

const hasDraft = () => Object.keys(draft).length > 0;

guard(hasDraft);

// Each diagram is a strong shape and a weak one, on a screen of 64 by 40.
/** @type {Record<string, [string, string]>} */
const LAYOUTS = {
  full: ["M3 3h58v34H3z", ""],
  side: ["M3 3h38v34H3z", "M43 3h18v34H43z"],
  ticker: ["M3 3h58v26H3z", "M3 31h58v6H3z"],
  side_ticker: ["M3 3h38v26H3z", "M43 3h18v26H43zM3 31h58v6H3z"],
};

const WHOLE = "M3 3h58v34H3z";

/** @type {Record<string, [string, string]>} */
const TRANSITIONS = {
  "": ["", WHOLE],
  melt: ["M3 3h58v14h-3v3h-3v4h-3v-2h-3v4h-3v3h-3v-4h-3v-3h-3v2h-3v-5h-3v-3h-3v3h-3v-2h-3v5h-3v3h-3v-2h-3v-4h-3v-3h-3v2H3z", WHOLE],
  doom: ["M3 3h58v20h-7v-8h-7v14h-8V19h-7v6h-7V12h-8v10h-7v-5H3z", WHOLE],
  drip: ["M3 3h58v10a4 4 0 0 0-4 4v7a4.5 4.5 0 0 1-9 0v-8a4.5 4.5 0 0 0-9 0v13a4.5 4.5 0 0 1-9 0V17a4.5 4.5 0 0 0-9 0v4a4.5 4.5 0 0 1-9 0v-6a4.5 4.5 0 0 0-9 0z", WHOLE],
  fade: ["M3 3h16v34H3zM21 3h8v34h-8zM32 3h5v34h-5zM41 3h3v34h-3zM49 3h1.5v34H49z", WHOLE],
  cut: ["M3 3h29v34H3z", WHOLE],
};

/**
 * @param {[string, string]} shapes
 * @param {string} [transform] of the strong one
 */
function diagram([strong, weak], transform) {
  return svg("svg", { class: "diagram", viewBox: "0 0 64 40", "aria-hidden": true },
    svg("rect", { width: 64, height: 40, rx: 5 }), svg("path", { class: "weak", d: weak }), svg("path", { class: "strong", d: strong, transform }));
}

/** @param {Settings} settings */
function editorsFor(settings) {
  const { screen } = words;
  /** @type {(shapes: Record<string, [string, string]>, labels: Record<string, string>) => import("../parts/fields.js").Choice[]} */
  const tiles = (shapes, labels) => Object.keys(shapes).map((value) => ({ value, label: labels[value], picture: diagram(shapes[value]) }));
  const turns = Object.entries(screen.rotations).map(([value, label]) =>
    ({ value, label, picture: diagram(["M32 8l10 12h-6v12h-8V20h-6z", WHOLE], `rotate(${value} 32 20)`) }));
  const rotate = choiceField(screen.names.rotate, turns, String(settings.rotate), "tiles");
  const transition = choiceField(screen.names.transition, tiles(TRANSITIONS, screen.transitions), settings.transition ?? "", "tiles thirds");
  return {
    layout: choiceField(screen.names.layout, tiles(LAYOUTS, screen.layouts), settings.layout, "tiles halves"),
    rotate: { element: rotate.element, value: () => Number(rotate.value()) },
    hours: scheduleField(settings.hours, { label: screen.names.hours, hint: screen.hoursHint, isForScreen: true }),
    transition: { element: transition.element, value: () => transition.value() || null },
  };
}

/** @param {AbortSignal} signal */
export async function screenSection(signal) {
  /** @type {Settings} */
  let settings = await get("/settings", signal);
  if (!settings.included) {
    return [notice("info", words.screen.notIncluded, words.screen.notIncludedAdvice(settings.config), h("code", {}, settings.include_line))];
  }
  if (!settings.writable) return [notice("info", words.screen.readOnly, words.whyReadOnly(null, null))];
  const editors = Object.entries(editorsFor({ ...settings, ...draft }));
  const values = (from = editors) => Object.fromEntries(from.map(([key, editor]) => [key, editor.value()]));
  let before = values(Object.entries(editorsFor(settings)));
  const noteChanges = () => {
    draft = Object.fromEntries(Object.entries(values()).filter(([key, value]) => !same(value, before[key])));
    element.classList.toggle("unchanged", !hasDraft());
    if (!hasDraft()) reminder.remove();
  };
  const discard = () => {
    draft = {};
    dispatchEvent(new Event("hashchange"));
  };
  const reminder = notice("warning", "", words.screen.unsaved, button(words.grid.discard, discard, { look: "small" }));
  const goBack = { label: words.screen.goBack, run: () => (location.hash = "#/settings/screen") };
  signal.addEventListener("abort", () => hasDraft() && toast(words.screen.left, { action: goBack }));

  // Only what was changed here is sent, so that saving after a conflict keeps the other's changes too.
  const job = async () => {
    const now = values();
    try {
      settings = await call("PUT", "/settings", { version: settings.version, ...draft });
    } catch (error) {
      if (hasCode(error, "conflict")) settings = await get("/settings");
      throw error;
    }
    before = now;
    noteChanges();
    toast(words.screen.saved);
  };
  if (settings.outranked.includes("layout")) editors[0][1].element.setAttribute("disabled", "");
  const element = form(editors.map(([key, editor]) => card("", editor.element,
    key === "layout" && h("p", { class: "hint" }, words.screen.layoutHint),
    settings.outranked.includes(key) && notice("warning", "", words.screen.outranked(settings.config)))), { label: words.save, job });
  noteChanges();
  element.addEventListener("input", noteChanges);
  return [hasDraft() && reminder, element];
}
