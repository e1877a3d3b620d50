// The sheets of the menu's grid: one row in full, the columns, and a conflict.

import { fill, h } from "../lib/dom.js";
import { words } from "../words.js";
import { button, iconButton } from "./blocks.js";
import { switchField, textArea, textField } from "./fields.js";
import { openSheet } from "./sheet.js";
import { isMarked } from "./sold-out-list.js";
import { announce, toast } from "./toast.js";

/** @typedef {import("../lib/menu-draft.js").MenuDraft} MenuDraft */

const MOST_COLUMNS = 23;
const MOST_CLASHES = 8;

/** @type {(role: string) => boolean} */
export const isFlag = (role) => role === "sold_out" || role === "hidden";

/**
 * Typing goes straight into the draft, so closing the sheet loses nothing.
 * @param {MenuDraft} draft
 * @param {string[]} row
 * @param {string} title
 * @param {(focused?: string[]) => void} redraw
 */
export function openRowSheet(draft, row, title, redraw) {
  const fields = draft.columns.map(({ name, role }, index) => {
    const label = name || words.grid.unnamed(index + 1);
    if (isFlag(role)) {
      const flag = switchField(label, isMarked(row[index]));
      flag.input.addEventListener("change", () => (row[index] = flag.input.checked ? "yes" : ""));
      return flag.element;
    }
    const isLong = role === "description" || row[index].includes("\n");
    const field = isLong ? textArea(label, row[index], { rows: 2 }) : textField(label, row[index]);
    field.input.addEventListener("input", () => (row[index] = field.input.value));
    return field.element;
  });
  const at = draft.rows.indexOf(row);
  let focused = row;
  /** @type {(change: () => unknown) => () => void} */
  const closeAfter = (change) => () => {
    change();
    sheet.close();
  };
  /** @param {-1 | 1} step */
  const move = (step) => closeAfter(() => {
    draft.moveRow(row, step);
    announce(words.slides.moved(title, draft.rows.indexOf(row) + 1, draft.rows.length));
  });
  const remove = () => {
    draft.rows.splice(at, 1);
    focused = draft.rows[Math.max(at - 1, 0)];
    const { columns } = draft;
    const run = () => {
      draft.rows.splice(at, 0, draft.columns.map(({ name }) => row[columns.findIndex((old) => old.name === name)] ?? ""));
      redraw(draft.rows[at]);
    };
    toast(words.slide.deleted(title), { action: { label: words.undo, run } });
  };
  const sheet = openSheet(title, [
    h("div", { class: "remote" },
      button(words.moves.up, move(-1), { icon: "up", look: "key", disabled: at === 0 }),
      button(words.moves.down, move(1), { icon: "down", look: "key", disabled: at === draft.rows.length - 1 }),
      button(words.grid.addBelow, closeAfter(() => (focused = draft.insertRow(at + 1))), { icon: "add", look: "key" }),
      button(words.delete, closeAfter(remove), { icon: "trash", look: "key risky" })),
    ...fields,
  ], { label: words.done, job: () => undefined });
  sheet.addEventListener("close", () => redraw(focused));
}

/**
 * @param {MenuDraft} draft
 * @param {() => void} redraw
 */
export function openColumnsSheet(draft, redraw) {
  const columns = draft.columns.map((column, from) => ({ ...column, from }));
  const list = h("div", { class: "stack" });
  const ideas = h("div", { class: "actions" });

  /** @type {(name: string, role: string) => void} */
  const add = (name, role) => {
    columns.push({ name, role, from: -1 });
    draw();
    list.lastElementChild?.querySelector("input")?.focus();
  };
  const draw = () => {
    fill(list, columns.map((column, index) => h("div", { class: "column" },
      h("input", {
        type: "text", dir: "auto", value: column.name, required: column.from < 0, "aria-label": words.grid.unnamed(index + 1),
        oninput: (event) => (column.name = event.target.value),
      }),
      columns.length > 1 && iconButton("trash", words.grid.removeColumn(column.name), () => {
        columns.splice(index, 1);
        draw();
        list.querySelector("input")?.focus();
      }))));
    const missing = words.grid.columnIdeas.filter((idea) =>
      !columns.some(({ name, role }) => name.toLowerCase() === idea.name.toLowerCase() || (role === idea.role && role !== "price")));
    fill(ideas, columns.length < MOST_COLUMNS && [
      ...missing.map(({ name, role }) => button(name, () => add(name, role), { icon: "add", look: "small" })),
      button(words.grid.otherColumn, () => add("", "plain"), { icon: "add", look: "small" }),
    ]);
  };
  draw();
  openSheet(words.grid.columns, [h("p", { class: "soft" }, words.grid.columnsAdvice), list, ideas], {
    label: words.done,
    job: () => {
      draft.setColumns(columns);
      redraw();
    },
  });
}

/**
 * Neither answer is highlighted, since only the person knows which is right.
 * @param {import("../lib/menu-merge.js").Clash[]} clashes
 * @param {(winner: import("../lib/menu-merge.js").Side) => unknown} settle
 */
export function openConflictSheet(clashes, settle) {
  const lines = clashes.map(words.grid.clash);
  const rest = lines.splice(MOST_CLASHES);
  if (rest.length) lines.push(words.grid.moreClashes(rest.length));
  const giveWay = () => {
    sheet.close();
    return settle("theirs");
  };
  const sheet = openSheet(words.grid.conflict, [
    h("ul", { class: "inset" }, lines.map((line) => h("li", { dir: "auto" }, line))),
    h("p", {}, words.grid.conflictAdvice),
  ], { label: words.grid.keepMine, job: () => settle("mine"), look: "", beside: button(words.grid.takeTheirs, giveWay) });
}
