// The show's variables, which the page calls the words on the screen.

import { call, url } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../words.js";
import { button, card, lines } from "./blocks.js";
import { choiceField, choicesOf, textArea, textField } from "./fields.js";
import { icon } from "./icon.js";
import { openSheet } from "./sheet.js";
import { toast } from "./toast.js";

/** @typedef {import("../lib/types.js").Variable} Variable */

/** @type {Record<string, object>} */
const ENDINGS = { always: {}, hour: { seconds: 3600 }, today: { until: "00:00" } };

/** @type {(name: string) => string} */
const labelOf = (name) => (name === "ticker" ? words.variables.ticker : name);

/**
 * @param {Variable | null} variable
 * @param {Variable[]} known
 * @param {() => Promise<unknown>} refresh
 */
function openVariableSheet(variable, known, refresh) {
  const name = textField(words.variables.name, variable?.name ?? "", { required: true, maxlength: 64, autocapitalize: "none", autofocus: true, hint: words.variables.nameHint });
  const value = textArea(words.variables.value, variable?.value ?? "", { rows: 2, autofocus: Boolean(variable) });
  const length = choiceField(words.variables.length, choicesOf(words.variables.lengths), "always");
  // The screen tells Soup from soup, which nobody means it to.
  const path = () => {
    const typed = name.input.value.trim();
    const twin = known.find((each) => each.name === typed) ?? known.find((each) => each.name.toLowerCase() === typed.toLowerCase());
    return url`/variables/${twin?.name ?? typed}`;
  };
  const reset = async () => {
    sheet.close();
    await call("DELETE", path());
    toast(words.variables.wasReset);
    await refresh();
  };
  const sheet = openSheet(variable ? labelOf(variable.name) : words.variables.add, [
    !variable && name.element, value.element, length.element,
    variable?.is_set && button(words.variables.reset, reset, { icon: "retry" }),
  ], {
    label: words.save,
    job: async () => {
      await call("PUT", path(), { value: value.input.value, ...ENDINGS[length.value()] });
      toast(words.saved);
      await refresh();
    },
  });
}

/**
 * @param {Variable[]} variables
 * @param {() => Promise<unknown>} refresh
 */
export function variablesCard(variables, refresh) {
  // Sold-out marks are variables too, and have their place under Menu.
  const rows = variables.filter(({ name }) => !/\.sold[ _-]?out$/i.test(name)).map((variable) =>
    h("li", {}, h("button", { type: "button", class: "row variable", "data-key": variable.name, onclick: () => openVariableSheet(variable, variables, refresh) },
      lines(variable.value || words.variables.blank,
        variable.ends ? words.variables.ending(labelOf(variable.name), variable.ends) : labelOf(variable.name)),
      icon("edit"))));
  return card(words.variables.title,
    rows.length ? h("ul", { class: "rows" }, rows) : h("p", { class: "soft" }, words.variables.none),
    button(words.variables.add, () => openVariableSheet(null, variables, refresh), { icon: "add", key: "+" }));
}
