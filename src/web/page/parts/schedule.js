// Days, hours and dates: when a slide plays, or when the screen is on.

import { h } from "../lib/dom.js";
import { DAYS, dayName, words } from "../words.js";
import { choiceField, switchField, textField } from "./fields.js";

/** @typedef {import("../lib/types.js").When} When */

/**
 * @param {When | null} when
 * @param {{label: string, hint: string, isForScreen?: boolean}} options the screen needs hours, and has no dates
 */
export function scheduleField(when, { label, hint, isForScreen = false }) {
  const limited = switchField(label, Boolean(when), hint);
  const choices = DAYS.map((day) => ({ value: day, label: dayName(day, "short"), name: dayName(day, "long") }));
  const days = choiceField(words.schedule.days, choices, when?.days?.length ? when.days : DAYS, "days");
  const usual = isForScreen && !when ? { start: "07:00", end: "22:00" } : when;
  const start = textField(words.schedule.start, usual?.start ?? "", { type: "time" });
  // A time control has no 24:00.
  const end = textField(words.schedule.end, usual?.end?.replace("24:00", "00:00") ?? "", { type: "time" });
  const from = textField(words.schedule.from, when?.from ?? "", { type: "date" });
  const until = textField(words.schedule.until, when?.until ?? "", { type: "date" });
  const details = h("fieldset", { class: "inset", "aria-label": label },
    days.element,
    h("div", { class: "pair" }, start.element, end.element),
    !isForScreen && h("div", { class: "pair" }, from.element, until.element),
    h("p", { class: "hint" }, isForScreen ? words.schedule.screenHint : words.schedule.hint));

  const update = () => {
    details.hidden = details.disabled = !limited.input.checked;
    start.input.required = end.input.required = isForScreen || Boolean(start.input.value || end.input.value);
    until.input.min = from.input.value;
    days.inputs[0].setCustomValidity(days.values().length ? "" : words.schedule.needsDay);
  };
  update();

  const value = () => {
    /** @type {When} */
    const result = isForScreen || days.values().length < DAYS.length ? { days: days.values() } : {};
    for (const [key, { input }] of Object.entries({ start, end, from, until })) {
      if (input.value) Object.assign(result, { [key]: input.value });
    }
    return limited.input.checked && Object.keys(result).length ? result : null;
  };
  return { element: h("div", { class: "stack", oninput: update }, limited.element, details), value };
}
