// Tokens, with which a till or a script uses the API.

import { call, get, url } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { button, card, iconButton, lines } from "../parts/blocks.js";
import { roleField, textArea, textField } from "../parts/fields.js";
import { confirmSheet, openSheet } from "../parts/sheet.js";
import { words } from "../words.js";

/** @param {string} token */
function openTokenSheet(token) {
  const field = textArea(words.tokens.token, token, { readonly: true, rows: 2, class: "secret", hint: words.tokens.use });
  const copied = h("p", { class: "hint", role: "status" });
  // The newer clipboard interface is missing from pages without TLS.
  const copy = () => {
    field.input.select();
    if (document.execCommand("copy")) copied.textContent = words.tokens.copied;
  };
  openSheet(words.tokens.made, [h("p", {}, words.tokens.once), field.element, h("div", { class: "actions" }, button(words.tokens.copy, copy), copied)],
    { label: words.done, job: () => undefined });
}

/** @param {() => Promise<void>} reload */
function openNewTokenSheet(reload) {
  const name = textField(words.tokens.name, "", { required: true, maxlength: 64, autofocus: true });
  const role = roleField("staff");
  const job = async () => {
    const { token } = await call("POST", "/tokens", { name: name.input.value.trim(), role: role.value() });
    sheet.close();
    openTokenSheet(token);
    await reload();
  };
  const sheet = openSheet(words.tokens.add, [name.element, role.element], { label: words.tokens.make, job });
}

/** @param {AbortSignal} signal */
export async function tokensSection(signal) {
  const list = h("div", { class: "stack" });
  /** @param {import("../lib/types.js").Token} token */
  const row = ({ id, name, role, created, used }) => h("li", { class: "row" },
    lines(name, words.tokens.facts(words.roles[role].label, created, used)),
    iconButton("trash", words.tokens.revoke(name), () =>
      confirmSheet(words.tokens.removal(name), () => call("DELETE", url`/tokens/${id}`).then(reload))));
  const reload = async () => {
    const { tokens } = await get("/tokens", signal);
    redraw(list, tokens, () => tokens.length > 0 && card("", h("ul", { class: "rows" }, tokens.map(row))));
  };
  await reload();
  return [h("p", { class: "soft" }, words.tokens.advice), list,
    button(words.tokens.add, () => openNewTokenSheet(reload), { icon: "add", look: "primary" })];
}
