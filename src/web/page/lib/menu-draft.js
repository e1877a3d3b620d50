// A menu while it is being edited. In a file, an empty section cell continues the section above;
// here every row names its own, so that moving or removing a row leaves the others where they are.

import { same } from "./dom.js";

/** @typedef {import("./types.js").Table} Table */

/** @type {(table: {columns: import("./types.js").Column[]}, role: string) => number} */
export const columnOf = (table, role) => table.columns.findIndex((column) => column.role === role);

/** @param {Table} table */
export function rowsWithSections(table) {
  const section = columnOf(table, "section");
  let current = "";
  return table.rows.map((row) =>
    table.columns.map((_, index) => {
      const cell = row[index] ?? "";
      if (index !== section) return cell;
      if (cell.trim()) current = cell;
      return current;
    }),
  );
}

export class MenuDraft {
  /** @param {Table} table */
  constructor(table) {
    this.base = table;
    this.columns = table.columns.map((column) => ({ ...column }));
    this.rows = rowsWithSections(table);
  }

  get section() {
    return columnOf(this, "section");
  }

  get isChanged() {
    return !same(this.columns, this.base.columns) || !same(this.rows, rowsWithSections(this.base));
  }

  /** What to save. Sections are written as the file had them: on every row, or only on the first. */
  content() {
    const { section, base } = this;
    const isSparse = base.rows.some((row) => !row[columnOf(base, "section")]?.trim());
    const rows = this.rows.filter((row) => row.some((cell, index) => index !== section && cell.trim()) || this.isHeading(row));
    return {
      columns: this.columns.map((column) => column.name),
      rows: rows.map((row, at) =>
        row.map((cell, index) => (index === section && isSparse && cell === rows[at - 1]?.[index] ? "" : cell)),
      ),
    };
  }

  /**
   * Whether a row is the first of its section.
   * @param {string[]} row
   */
  isHeading(row) {
    const name = row[this.section];
    return Boolean(name) && name !== this.rows[this.rows.indexOf(row) - 1]?.[this.section];
  }

  /** @param {number} at */
  insertRow(at) {
    const row = this.columns.map((_, index) => (index === this.section ? this.rows[at - 1]?.[index] ?? "" : ""));
    this.rows.splice(at, 0, row);
    return row;
  }

  /**
   * At the edge of its section, a row first steps into the next one.
   * @param {string[]} row
   * @param {-1 | 1} step
   */
  moveRow(row, step) {
    const at = this.rows.indexOf(row);
    const neighbour = this.rows[at + step];
    if (!neighbour) return;
    if (row[this.section] !== neighbour[this.section]) row[this.section] = neighbour[this.section];
    else [this.rows[at], this.rows[at + step]] = [neighbour, row];
  }

  /** @param {{name: string, role: string, from: number}[]} columns each with its old place, or -1 */
  setColumns(columns) {
    this.columns = columns.map(({ name, role }) => ({ name, role }));
    this.rows = this.rows.map((row) => columns.map(({ from }) => row[from] ?? ""));
  }
}
