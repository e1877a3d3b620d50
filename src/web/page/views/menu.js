// The menus: what is sold out today, and their items and prices.

import { get, url } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { columnOf } from "../lib/menu-draft.js";
import { button, emptyState, header, notice, tabs } from "../parts/blocks.js";
import { hasDraft, menuGrid } from "../parts/menu-grid.js";
import { openNewMenuSheet, uploadMenuButton } from "../parts/new-menu.js";
import { soldOutList } from "../parts/sold-out-list.js";
import { words } from "../words.js";

/** @param {import("../lib/types.js").Visit} visit */
export async function menuView({ path: [id, mode], signal }) {
  /** @type {{tables: import("../lib/types.js").TableSummary[]}} */
  const { tables } = await get("/tables", signal);
  const chosen = tables.find((each) => each.id === id) ?? tables[0];
  if (!chosen) {
    return h("div", { class: "view" }, header(words.menu.title),
      emptyState("menu", words.menu.empty, words.menu.emptyAdvice,
        button(words.newMenu.fromTemplate, () => openNewMenuSheet(), { icon: "add", look: "primary" }), uploadMenuButton()));
  }
  /** @type {import("../lib/types.js").Table} */
  const table = await get(url`/tables/${chosen.id}`, signal);
  const address = url`#/menu/${table.id}`;
  const hasItems = columnOf(table, "name") >= 0 && table.rows.length > 0;
  const isEditing = mode === "edit" || !hasItems;

  const editor = () => {
    if (table.error && !table.columns.length) return null;
    return table.writable ? menuGrid(table) : notice("info", words.menu.readOnly, words.whyReadOnly(chosen.why_not, null));
  };
  return h("div", { class: "view wide" },
    header(words.menu.title),
    tables.length > 1 && tabs(words.menu.menus, tables.map((each) => ({ label: each.name, href: url`#/menu/${each.id}`, isCurrent: each === chosen }))),
    hasItems && tabs(words.menu.modes, [
      { label: words.menu.soldOut, href: address, isCurrent: !isEditing },
      { label: words.menu.edit, href: `${address}/edit`, isCurrent: isEditing },
    ], "segments"),
    table.error && notice("error", words.menu.broken, words.menu.brokenAdvice, table.error),
    !isEditing && hasDraft(table.id) && notice("warning", "", words.menu.unsaved),
    isEditing ? editor() : soldOutList(table, signal),
    h("details", {}, h("summary", {}, words.newMenu.another),
      h("div", { class: "actions" }, button(words.newMenu.fromTemplate, () => openNewMenuSheet(), { icon: "add" }), uploadMenuButton())));
}
