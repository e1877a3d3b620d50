// An alert: words that take over the whole screen.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { formatSeconds, words } from "../words.js";
import { button, lines } from "./blocks.js";
import { choiceField, textArea } from "./fields.js";
import { icon } from "./icon.js";
import { openSheet } from "./sheet.js";
import { toast } from "./toast.js";

/** @param {() => Promise<unknown>} refresh */
function openAlertSheet(refresh) {
  const text = textArea(words.alert.text, "", { required: true, maxlength: 1000, autofocus: true });
  const ideas = words.alert.ideas.map((idea) => button(idea, () => (text.input.value = idea), { look: "small" }));
  const times = [300, 900, 3600].map((seconds) => ({ value: String(seconds), label: formatSeconds(seconds) }));
  const length = choiceField(words.alert.length, [...times, { value: "", label: words.alert.untilCleared }], "");
  openSheet(words.alert.raise, [text.element, h("div", { class: "actions" }, ideas), length.element], {
    label: words.alert.send,
    job: async () => {
      await call("PUT", "/alert", { text: text.input.value, seconds: Number(length.value()) || undefined });
      toast(words.alert.raised);
      await refresh();
    },
  });
}

/** @param {() => Promise<unknown>} refresh */
export function alertCard(refresh) {
  return h("button", { type: "button", class: "card row", onclick: () => openAlertSheet(refresh) },
    h("span", { class: "medal" }, icon("alert")), lines(words.alert.raise, words.alert.about), icon("forward"));
}

/**
 * @param {string | null} text
 * @param {number} minutes that are left, or 0 if it has no end
 * @param {() => Promise<unknown>} refresh
 */
export function alertBanner(text, minutes, refresh) {
  const clear = async () => {
    await call("DELETE", "/alert");
    toast(words.alert.cleared);
    await refresh();
  };
  return h("section", { class: "alert-banner" },
    h("div", { class: "grow" },
      h("h2", {}, minutes ? words.alert.showingFor(minutes * 60) : words.alert.showing),
      h("p", { dir: "auto" }, text)),
    button(words.alert.clear, clear, { key: "clear" }));
}
