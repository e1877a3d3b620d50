// Who may sign in, and as what.

import { call, get, session, url } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { button, card, lines } from "../parts/blocks.js";
import { passwordField, roleField, textField } from "../parts/fields.js";
import { icon } from "../parts/icon.js";
import { confirmSheet, openSheet } from "../parts/sheet.js";
import { toast } from "../parts/toast.js";
import { words } from "../words.js";

/** @typedef {import("../lib/types.js").Person} Person */

/** @param {() => Promise<void>} reload */
function openNewPersonSheet(reload) {
  const name = textField(words.people.name, "", { required: true, maxlength: 64, autofocus: true });
  const password = passwordField(words.people.password, "new");
  const role = roleField("staff");
  openSheet(words.people.add, [name.element, password.element, role.element], {
    label: words.people.confirmAdd,
    job: async () => {
      await call("POST", "/people", { name: name.input.value.trim(), password: password.input.value, role: role.value() });
      toast(words.people.added(name.input.value.trim()));
      await reload();
    },
  });
}

/**
 * @param {Person} person
 * @param {() => Promise<void>} reload
 */
function openPersonSheet(person, reload) {
  const path = url`/people/${person.name}`;
  const role = roleField(person.role);
  const password = passwordField(words.people.newPassword, "new");
  password.input.required = false;
  const remove = () => confirmSheet(words.people.removal(person.name), async () => {
    await call("DELETE", path);
    sheet.close();
    await reload();
  });
  const sheet = openSheet(person.name, [role.element, password.element, button(words.people.remove, remove, { icon: "trash", look: "risky" })], {
    label: words.save,
    job: async () => {
      await call("PUT", path, { role: role.value(), password: password.input.value || undefined });
      toast(words.saved);
      await reload();
    },
  });
}

/** @param {AbortSignal} signal */
export async function peopleSection(signal) {
  const list = h("ul", { class: "rows" });
  /** @param {Person} person */
  const row = (person) => {
    const isMe = person.name === session.user?.name;
    const content = [
      h("span", { class: "medal", "aria-hidden": true }, [...person.name][0].toLocaleUpperCase()),
      lines(isMe ? words.people.you(person.name) : person.name, words.roles[person.role].label), icon("forward"),
    ];
    return h("li", {}, isMe
      ? h("a", { class: "row", href: "#/account" }, content)
      : h("button", { type: "button", class: "row", "data-key": person.name, onclick: () => openPersonSheet(person, reload) }, content));
  };
  const reload = async () => {
    const { people } = await get("/people", signal);
    redraw(list, people, () => people.map(row));
  };
  await reload();
  return [h("p", { class: "soft" }, words.people.advice), card("", list),
    button(words.people.add, () => openNewPersonSheet(reload), { icon: "add", look: "primary" })];
}
