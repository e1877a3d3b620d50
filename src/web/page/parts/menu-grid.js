// A menu as a grid. A phone shows the names and prices, and a row's sheet has the rest.

import { ApiError, call, get, hasCode, url } from "../lib/api.js";
import { fill, focus, h } from "../lib/dom.js";
import { columnOf, MenuDraft } from "../lib/menu-draft.js";
import { mergeMenus } from "../lib/menu-merge.js";
import { guard } from "../lib/unsaved.js";
import { words } from "../words.js";
import { button, iconButton } from "./blocks.js";
import { form } from "./form.js";
import { isFlag, openColumnsSheet, openConflictSheet, openRowSheet } from "./menu-sheets.js";
import { isMarked } from "./sold-out-list.js";
import { toast } from "./toast.js";

/** @typedef {import("../lib/types.js").Table} Table */

const ROWS_AT_ONCE = 150;
// A letter for a digit, or a doubled point. "Market price", "99p" and "2.50/kg" are meant.
const MISTYPED_PRICE = /^\P{L}*(\d[.,]?[oil]|[oil][.,]?\d)[\d.,oil]*\s*\p{Sc}?$|\d[.,]\d?\p{L}\d?$|\d[.,]{2}\d/iu;

/**
 * By table, for a person who looks elsewhere and comes back.
 * @type {Map<string, MenuDraft>}
 */
const drafts = new Map();

/** @type {(id: string) => boolean} */
export const hasDraft = (id) => Boolean(drafts.get(id)?.isChanged);

guard(() => [...drafts.keys()].some(hasDraft));

/**
 * The class of each column. Those that are `minor` are left out on a phone.
 * @param {MenuDraft} draft
 */
function looksOf({ columns }) {
  const prices = columns.filter(({ role }) => role === "price").slice(0, 2);
  const name = columns.find(({ role }) => role === "name");
  const major = name && prices.length ? [name, ...prices] : columns.filter(({ role }) => role !== "section").slice(0, 2);
  return columns.map((column) => `is-${column.role}${major.includes(column) ? "" : " minor"}`);
}

/** @type {(draft: MenuDraft, row: string[]) => string | undefined} */
const mistypedPrice = ({ columns }, row) => row.find((cell, index) => columns[index].role === "price" && MISTYPED_PRICE.test(cell));

/**
 * A heading, which renames the section of all the rows under it.
 * @param {MenuDraft} draft
 * @param {number} at
 */
function sectionRow(draft, at) {
  const { rows, section } = draft;
  const value = rows[at][section];
  const end = rows.findIndex((row, index) => index > at && row[section] !== value);
  const members = rows.slice(at, end < 0 ? rows.length : end);
  const input = h("input", { type: "text", dir: "auto", value, autocomplete: "off", "aria-label": words.grid.section(value) });
  input.addEventListener("input", () => members.forEach((row) => (row[section] = input.value)));
  return h("tr", { class: "section-row" }, h("td", { colspan: 2 }, input));
}

/**
 * @param {MenuDraft} draft
 * @param {string[]} row
 * @param {number} at
 * @param {(focused?: string[]) => void} redraw
 */
function gridRow(draft, row, at, redraw) {
  const looks = looksOf(draft);
  const title = () => row[Math.max(columnOf(draft, "name"), 0)] || words.grid.row(at + 1);
  const cells = draft.columns.map(({ name, role }, index) => {
    const common = { "aria-label": words.grid.cell(name || words.grid.unnamed(index + 1), title()), "data-column": index };
    const input = isFlag(role)
      ? h("input", { ...common, type: "checkbox", checked: isMarked(row[index]) })
      : h("input", { ...common, type: "text", dir: "auto", value: row[index], autocomplete: "off", enterkeyhint: "next" });
    input.addEventListener("input", () => (row[index] = !isFlag(role) ? input.value : input.checked ? "yes" : ""));
    return h("td", { class: looks[index] }, input);
  });
  const unseen = row.filter((cell, index) => cell.trim() && ["is-description minor", "is-tags minor"].includes(looks[index]));
  const doubt = h("p", { class: "hint doubt", role: "status" });
  const checkPrices = () => {
    const price = mistypedPrice(draft, row);
    fill(doubt, price && words.grid.oddPrice(price));
  };
  checkPrices();
  cells[looks.findIndex((look) => !look.endsWith("minor"))]?.append(h("p", { class: "hint small-print", dir: "auto" }, unseen.join(" · ")), doubt);
  return [draft.isHeading(row) && sectionRow(draft, at), h("tr", { "data-row": at, oninput: checkPrices }, cells,
    h("td", { class: "is-more" }, iconButton("more", words.grid.more(title()), () => openRowSheet(draft, row, title(), redraw))))];
}

/**
 * Enter and the arrows go up and down a column, as in a spreadsheet.
 * @param {KeyboardEvent} event
 */
function walk(event) {
  const input = /** @type {HTMLElement} */ (event.target);
  const step = { ArrowUp: -1, ArrowDown: 1, Enter: event.shiftKey ? -1 : 1 }[event.key];
  if (!step || !input.matches("input") || event.isComposing) return;
  event.preventDefault();
  const row = Number(input.closest("tr")?.dataset.row) + step;
  focus(document, `[data-row="${row}"] [data-column="${input.dataset.column}"]`);
}

/** @param {Table} table */
export function menuGrid(table) {
  const path = url`/tables/${table.id}`;
  const kept = drafts.get(table.id);
  let draft = kept?.isChanged ? kept : new MenuDraft(table);
  let shown = ROWS_AT_ONCE;
  const grid = h("table", { class: "grid", "aria-label": table.name, onkeydown: walk });
  const addSection = button(words.grid.addSection, () => {
    draft.insertRow(draft.rows.length)[draft.section] = words.grid.newSection;
    redraw(draft.rows[draft.rows.length - 1]);
    /** @type {HTMLInputElement | null} */ (grid.querySelector(".section-row:nth-last-child(2) input"))?.select();
  }, { icon: "add" });
  const more = button(words.grid.showMore, () => redraw(draft.rows[shown]));

  /** @param {string[]} [focused] */
  const redraw = (focused) => {
    const at = focused ? draft.rows.indexOf(focused) : -1;
    const looks = looksOf(draft);
    if (at >= shown) shown = at + ROWS_AT_ONCE;
    fill(grid,
      h("thead", {}, h("tr", {},
        draft.columns.map(({ name }, index) => h("th", { scope: "col", class: looks[index], dir: "auto" }, name)), h("td", { class: "is-more" }))),
      h("tbody", {}, draft.rows.slice(0, shown).flatMap((row, index) => gridRow(draft, row, index, redraw))));
    addSection.hidden = draft.section < 0;
    more.hidden = draft.rows.length <= shown;
    const isNew = focused?.every((cell, index) => !cell || index === draft.section);
    focus(grid, `[data-row="${at}"] ${isNew ? "td:not(.minor) input" : "button"}`);
    showState();
  };
  /** @param {MenuDraft} next */
  const adopt = (next) => {
    drafts.set(table.id, (draft = next));
    redraw();
  };
  const discard = () => {
    const mine = draft;
    adopt(new MenuDraft(mine.base));
    toast(words.grid.discarded, { action: { label: words.undo, run: () => adopt(mine) } });
  };
  /** @param {string} message */
  const put = async (message) => {
    const sent = draft.content();
    const saved = await call("PUT", path, { version: draft.base.version, ...sent });
    // What was typed while the box answered is still to be saved.
    if (JSON.stringify(draft.content()) === JSON.stringify(sent)) adopt(new MenuDraft(saved));
    else draft.base = saved;
    const price = draft.rows.map((row) => mistypedPrice(draft, row)).find(Boolean);
    toast(price ? `${message} ${words.grid.oddPrice(price)}` : message);
  };
  /** @type {(message: string) => Promise<unknown>} */
  const save = (message) => put(message).catch(async (error) => {
    if (!hasCode(error, "conflict")) throw error;
    /** @type {Table} */
    const theirs = await get(path);
    if (theirs.error && !theirs.columns.length) throw new ApiError("unreadable_table", theirs.error);
    if (theirs.version === draft.base.version) throw error;
    const mine = draft;
    /** @param {import("../lib/menu-merge.js").Side} winner */
    const settle = (winner) => {
      adopt(mergeMenus(mine, theirs, winner).draft);
      return save(words.grid.merged);
    };
    const { clashes } = mergeMenus(mine, theirs, "mine");
    return clashes.length ? openConflictSheet(clashes, settle) : settle("mine");
  });

  const element = form([
    h("div", { class: "card flush" }, grid),
    h("div", { class: "actions" }, more,
      button(words.grid.addRow, () => redraw(draft.insertRow(draft.rows.length)), { icon: "add" }),
      addSection,
      button(words.grid.columns, () => openColumnsSheet(draft, redraw), { icon: "columns" })),
  ], { label: words.grid.save, job: () => save(words.grid.saved), beside: button(words.grid.discard, discard) });
  const showState = () => element.classList.toggle("unchanged", !draft.isChanged);
  element.addEventListener("input", showState);
  adopt(draft);
  return element;
}
