// Form controls, each with its label.

import { h, newId } from "../lib/dom.js";
import { words } from "../words.js";

/** @typedef {import("../lib/dom.js").Attributes} Attributes */

/**
 * @template {HTMLElement} E
 * @param {string} label
 * @param {E} input
 * @param {string} [hint]
 */
function labelled(label, input, hint) {
  input.id = newId();
  if (hint) input.setAttribute("aria-describedby", `${input.id}-hint`);
  const element = h("div", { class: "field" },
    h("label", { for: input.id }, label), input, hint && h("p", { class: "hint", id: `${input.id}-hint` }, hint));
  return { element, input };
}

/**
 * @param {string} label
 * @param {string} value
 * @param {Attributes & {hint?: string}} attributes
 */
export function textField(label, value, { hint, ...attributes } = {}) {
  return labelled(label, h("input", { type: "text", dir: "auto", autocomplete: "off", value, ...attributes }), hint);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {Attributes & {hint?: string}} attributes
 */
export function textArea(label, value, { hint, ...attributes } = {}) {
  return labelled(label, h("textarea", { rows: 3, dir: "auto", ...attributes }, value), hint);
}

/**
 * It can be shown, so that it need not be typed twice.
 * @param {string} label
 * @param {"new" | "current"} which
 */
export function passwordField(label, which) {
  const rules = which === "new" ? { minlength: 8, hint: words.access.passwordHint } : {};
  const field = textField(label, "", { type: "password", required: true, autocomplete: `${which}-password`, autocapitalize: "none", dir: null, ...rules });
  const reveal = h("button", { type: "button", class: "reveal" }, words.access.show);
  reveal.addEventListener("click", () => {
    const isHidden = field.input.type === "password";
    field.input.type = isHidden ? "text" : "password";
    reveal.textContent = isHidden ? words.access.hide : words.access.show;
  });
  const box = h("div", { class: "password" });
  field.input.replaceWith(box);
  box.append(field.input, reveal);
  return field;
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {string} [hint]
 */
export function switchField(label, checked, hint) {
  const id = newId();
  const input = h("input", { type: "checkbox", role: "switch", class: "switch", checked, "aria-labelledby": id, "aria-describedby": hint && `${id}-hint` });
  const element = h("label", { class: "switch-field" },
    h("span", { class: "lines" }, h("strong", { id }, label), hint && h("span", { class: "soft", id: `${id}-hint` }, hint)), input);
  return { element, input };
}

/** @typedef {{value: string, label: string, picture?: Element, about?: string, name?: string}} Choice */

/**
 * Radio buttons, or check boxes if several can be chosen, dressed as chips, tiles or rows.
 * @param {string} legend
 * @param {Choice[]} choices
 * @param {string | string[]} chosen
 * @param {string} [look]
 */
export function choiceField(legend, choices, chosen, look = "chips") {
  const type = Array.isArray(chosen) ? "checkbox" : "radio";
  const group = newId();
  const inputs = choices.map(({ value, name }) =>
    h("input", { type, name: group, value, checked: [chosen].flat().includes(value), "aria-label": name }));
  const element = h("fieldset", { class: "field" },
    h("legend", {}, legend),
    h("div", { class: `choices ${look}` }, choices.map(({ label, picture, about }, index) =>
      h("label", {}, inputs[index],
        h("span", { class: "choice" }, picture, h("span", { class: "label" }, label), about && h("span", { class: "hint" }, about))))));
  const values = () => inputs.filter((input) => input.checked).map((input) => input.value);
  return { element, inputs, values, value: () => values()[0] };
}

/** @type {(labels: Record<string, string>) => Choice[]} */
export const choicesOf = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }));

/** @param {string} role */
export function roleField(role) {
  return choiceField(words.people.role, Object.entries(words.roles).map(([value, text]) => ({ value, ...text })), role, "list");
}
