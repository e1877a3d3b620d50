// A menu's items, each of which is sold out, or back, with one tap.

import { call, get, url } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { columnOf, rowsWithSections } from "../lib/menu-draft.js";
import { poll } from "../lib/poll.js";
import { words } from "../words.js";
import { card, lines } from "./blocks.js";
import { announce, attempt } from "./toast.js";

/** @typedef {import("../lib/types.js").Table} Table */
/** @typedef {{name: string, index: number, price: string, state: "available" | "today" | "always"}} Item */

const ITEMS_WITHOUT_SEARCH = 12;

/**
 * As the screen reads a cell.
 * @param {string} [cell]
 */
export const isMarked = (cell = "") => !/^(|[-–—]|no?|off|false|f|0+([.,]0+)?)$/i.test(cell.trim());

/**
 * @param {Table} table
 * @param {string} sought
 */
function sectionsOf(table, sought) {
  const [name, section, soldOut] = ["name", "section", "sold_out"].map((role) => columnOf(table, role));
  /** @type {Map<string, Item[]>} */
  const sections = new Map();
  rowsWithSections(table).forEach((row, index) => {
    if (!row[name].trim() || !row[name].toLocaleLowerCase().includes(sought.trim().toLocaleLowerCase())) return;
    const price = row.filter((cell, column) => cell && table.columns[column].role === "price").join(" / ");
    const state = !table.sold_out_today.includes(index) ? "available" : isMarked(row[soldOut]) ? "always" : "today";
    const items = sections.get(row[section] ?? "") ?? [];
    items.push({ name: row[name], index, price, state });
    sections.set(row[section] ?? "", items);
  });
  return [...sections];
}

/**
 * @param {Table} table
 * @param {AbortSignal} signal
 */
export function soldOutList(table, signal) {
  const search = h("input", { type: "search", "aria-label": words.menu.search, placeholder: words.menu.search, oninput: () => draw() });
  const list = h("div", { class: "sections" });
  let latest = table;

  /** @param {Item} item */
  const toggle = async ({ name, index, state }) => {
    const isSoldOut = state === "available";
    latest = await call("PUT", url`/tables/${table.id}/sold-out`, { name, row: index, sold_out: isSoldOut });
    announce(isSoldOut ? words.menu.nowSoldOut(name) : words.menu.nowBack(name));
    draw();
  };
  /** @param {Item} item */
  const row = (item) => h("li", {},
    h("button", { type: "button", class: `row item ${item.state}`, "data-key": `${item.index} ${item.name}`, onclick: () => attempt(() => toggle(item)) },
      lines(item.name, item.state === "always" ? words.menu.lasting : item.price), h("span", { class: "tag" }, words.menu.states[item.state])));
  const draw = () => {
    const sections = sectionsOf(latest, search.value);
    redraw(list, sections, () => (sections.length
      ? sections.map(([name, items]) => card(name, h("ul", { class: "rows" }, items.map(row))))
      : h("p", { class: "soft centred", role: "status" }, words.menu.nothingFound)));
  };
  // Others behind the counter mark things too.
  poll(async () => {
    const before = latest;
    const fresh = await get(url`/tables/${table.id}`, signal);
    if (latest === before && columnOf(fresh, "name") >= 0) latest = fresh;
    draw();
  }, 10, signal);
  draw();
  return h("div", { class: "stack" }, h("p", { class: "soft" }, words.menu.soldOutAdvice), table.rows.length > ITEMS_WITHOUT_SEARCH && search, list);
}
