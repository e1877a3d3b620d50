// The owner's settings: a list, and the view that each line leads to.

import { session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { card, header, lines } from "../parts/blocks.js";
import { icon } from "../parts/icon.js";
import { words } from "../words.js";
import { backupSection } from "./backup.js";
import { peopleSection } from "./people.js";
import { screenSection } from "./screen.js";
import { tokensSection } from "./tokens.js";
import { playsSection, storageSection } from "./usage.js";

/**
 * @typedef {object} Section
 * @property {string} id
 * @property {import("../parts/icon.js").IconName} picture
 * @property {{title: string, about: string}} text
 * @property {(signal: AbortSignal) => Promise<import("../lib/dom.js").Child[]>} draw
 */

/** @type {Section[][]} */
const GROUPS = [
  [
    { id: "screen", picture: "screen", text: words.screen, draw: screenSection },
    { id: "plays", picture: "plays", text: words.plays, draw: playsSection },
    { id: "storage", picture: "storage", text: words.storage, draw: storageSection },
    { id: "backup", picture: "backup", text: words.backup, draw: backupSection },
  ],
  [
    { id: "people", picture: "people", text: words.people, draw: peopleSection },
    { id: "tokens", picture: "key", text: words.tokens, draw: tokensSection },
  ],
];

/** @type {(href: string, picture: Section["picture"], text: Section["text"]) => HTMLElement} */
const link = (href, picture, { title, about }) =>
  h("li", {}, h("a", { class: "row", href }, h("span", { class: "medal" }, icon(picture)), lines(title, about), icon("forward")));

/** @param {import("../lib/types.js").Visit} visit */
export async function settingsView({ path: [id], signal }) {
  const section = GROUPS.flat().find((each) => each.id === id);
  if (section) return h("div", { class: "view" }, header(section.text.title, { back: "#/settings" }), await section.draw(signal));
  const account = { title: words.account.title, about: words.account.signedInAs(session.user?.name ?? "") };
  const lists = [...GROUPS.map((group) => group.map((each) => link(`#/settings/${each.id}`, each.picture, each.text))), [link("#/account", "person", account)]];
  return h("div", { class: "view" }, header(words.settings.title), lists.map((links) => card("", h("ul", { class: "rows" }, links))));
}
