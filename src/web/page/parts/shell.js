// The frame around every view: a tab bar on a phone, and a sidebar on a desktop.

import { session } from "../lib/api.js";
import { h, set } from "../lib/dom.js";
import { isPending, uploadEvents, uploads } from "../lib/uploads.js";
import { words } from "../words.js";
import { icon } from "./icon.js";

const pending = h("span", { class: "count", hidden: true, "aria-hidden": true });

uploadEvents.addEventListener("change", () => {
  const count = uploads.filter((upload) => isPending(upload) || upload.state === "failed").length;
  pending.hidden = !count;
  pending.textContent = String(count);
});

export function shell() {
  /** @type {[string, import("./icon.js").IconName, string][]} */
  const places = [
    ["now", "screen", words.now.tab],
    ["slides", "slides", words.slides.title],
    ["menu", "menu", words.menu.title],
    session.user?.role === "owner" ? ["settings", "settings", words.settings.title] : ["account", "person", words.account.tab],
  ];
  const links = places.map(([place, picture, label]) =>
    h("a", { href: `#/${place}` }, h("span", { class: "tab-icon" }, icon(picture), place === "slides" && pending), label));
  const main = h("main");
  const element = h("div", { class: "shell" },
    h("nav", { class: "tab-bar", "aria-label": words.navigation },
      h("div", { class: "brand" }, h("img", { src: "favicon.svg", alt: "" }), words.product),
      links,
      h("p", { class: "who" }, words.account.signedInAs(session.user?.name ?? ""))),
    main);

  /** @param {string} place */
  const mark = (place) => {
    const current = place === "account" ? places.length - 1 : places.findIndex(([name]) => name === place);
    links.forEach((link, index) => set(link, { "aria-current": index === current ? "page" : null }));
  };
  return { element, main, mark };
}
