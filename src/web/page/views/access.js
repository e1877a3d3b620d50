// Pairing, signing in, and signing in again over whatever was being done.

import { call, get, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { passwordField, textField } from "../parts/fields.js";
import { form } from "../parts/form.js";
import { openSheet } from "../parts/sheet.js";
import { words } from "../words.js";

/** @param {string} name */
const nameField = (name) => textField(words.access.name, name, { required: true, maxlength: 64, autocomplete: "username" });

/**
 * @param {string} title
 * @param {string} about
 * @param {...import("../lib/dom.js").Child} children
 */
function door(title, about, ...children) {
  return h("main", { class: "door" },
    h("div", { class: "sunset" }, h("img", { src: "favicon.svg", alt: "" }), words.product),
    h("div", { class: "view" }, h("h1", { tabindex: -1 }, title), h("p", { class: "soft" }, about), children));
}

/**
 * @param {string} scanned the PIN from the QR code, if any
 * @param {() => void} enter
 */
export function pairView(scanned, enter) {
  const pin = textField(words.access.pin, scanned, { required: true, inputmode: "numeric", autocomplete: "one-time-code", class: "pin", hint: words.access.pinHint });
  const name = nameField("");
  const password = passwordField(words.access.newPassword, "new");
  const job = async () => {
    const body = { pin: pin.input.value.replace(/\s/g, ""), name: name.input.value.trim(), password: password.input.value };
    Object.assign(session, await call("POST", "/pair", body));
    enter();
  };
  return door(words.access.pairTitle, words.access.pairAbout,
    form([pin.element, name.element, password.element], { label: words.access.pair, job }));
}

/**
 * @param {string} knownName
 * @param {() => void} enter
 */
function signInForm(knownName, enter) {
  const name = nameField(knownName);
  const password = passwordField(words.access.password, "current");
  password.input.autofocus = Boolean(knownName);
  const job = async () => {
    Object.assign(session, await call("POST", "/session", { name: name.input.value.trim(), password: password.input.value }));
    enter();
  };
  return { fields: [name.element, password.element], submit: { label: words.access.signIn, job } };
}

/** @param {() => void} enter */
export function signInView(enter) {
  const { fields, submit } = signInForm("", enter);
  return door(words.access.signInTitle, words.access.signInAbout, form(fields, submit),
    h("details", {}, h("summary", {}, words.access.forgotten), h("p", { class: "soft" }, words.access.forgottenAdvice)));
}

/**
 * Asks over the open view, so that nothing typed there is lost.
 * @returns {Promise<boolean>} false if the person declined, or if the box has been reset
 */
export async function signInAgain() {
  session.paired = (await get("/session")).paired;
  if (!session.paired) return false;
  return new Promise((resolve) => {
    const { fields, submit } = signInForm(session.user?.name ?? "", () => resolve(true));
    const sheet = openSheet(words.access.expiredTitle, [h("p", {}, words.access.expiredAbout), ...fields], submit);
    sheet.addEventListener("close", () => resolve(false));
  });
}
