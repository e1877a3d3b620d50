// Joins two people's edits of one menu, by row and cell. A file gives its rows and columns no
// ids, so they are recognised by what they hold.

import { same } from "./dom.js";
import { columnOf, MenuDraft } from "./menu-draft.js";

/** @typedef {"mine" | "theirs"} Side */
/** @typedef {{base?: number, mine?: number, theirs?: number}} Places where each version has a row or a column */
/** @typedef {{keys: string[], cells: string[]}} Line a row or a column, with the surest key first */
/** @typedef {Record<"base" | Side, MenuDraft>} Versions */
/**
 * @typedef {{kind: "cell", name: string, column: string, mine: string, theirs: string}
 *   | {kind: "removal", name: string, by: Side} | {kind: "order"}} Clash
 */

/** @type {Side[]} */
const SIDES = ["mine", "theirs"];

/**
 * For each of the new lines, the place of the old one that it was.
 * @param {Line[]} old
 * @param {Line[]} lines
 */
function match(old, lines) {
  /** @type {(number | undefined)[]} */
  const found = lines.map(() => undefined);
  const free = new Set(old.keys());
  /** @type {(at: number, place: number | undefined) => void} */
  const take = (at, place) => {
    if (place !== undefined && free.delete(place)) found[at] = place;
  };
  for (const step of lines[0]?.keys.keys() ?? []) {
    /** @type {Map<string, number[]>} */
    const byKey = new Map();
    for (const place of free) byKey.set(old[place].keys[step], [...(byKey.get(old[place].keys[step]) ?? []), place]);
    lines.forEach(({ keys }, at) => found[at] === undefined && keys[step] && take(at, byKey.get(keys[step])?.shift()));
  }
  // One that was renamed is where it was, and still has something else that it had.
  let next = 0;
  lines.forEach(({ cells }, at) => {
    if (found[at] === undefined && free.has(next) && cells.some((cell) => cell && old[next].cells.includes(cell))) take(at, next);
    next = (found[at] ?? next - 1) + 1;
  });
  return found;
}

/**
 * Each side's lines in its own order. A line that both have is one object in both lists.
 * @param {Versions} versions
 * @param {(menu: MenuDraft) => Line[]} linesOf
 */
function align(versions, linesOf) {
  const base = linesOf(versions.base);
  /** @type {Places[]} */
  const old = base.map((_, at) => ({ base: at }));
  /** @type {Map<string, Places>} */
  const added = new Map();
  const [mine, theirs] = SIDES.map((side) => {
    const lines = linesOf(versions[side]);
    return match(base, lines).map((place, at) => {
      const key = lines[at].keys[1];
      const places = place === undefined ? added.get(key) ?? {} : old[place];
      if (place === undefined && side === "theirs") added.delete(key);
      const own = places[side] === undefined ? places : {};
      if (place === undefined && side === "mine" && key) added.set(key, own);
      return Object.assign(own, { [side]: at });
    });
  });
  return { mine, theirs };
}

/** @type {(menu: MenuDraft, row: string[]) => string} */
const nameOf = (menu, row) => row[columnOf(menu, "name")] ?? row.find((_, index) => index !== menu.section) ?? "";

/** @type {(menu: MenuDraft) => Line[]} */
const rowsOf = (menu) => menu.rows.map((row) => {
  const name = nameOf(menu, row);
  return {
    keys: [JSON.stringify(row), name && JSON.stringify([row[menu.section], name]), name],
    cells: row.filter((_, index) => index !== menu.section),
  };
});

/** @type {(menu: MenuDraft) => Line[]} */
const columnsOf = (menu) => menu.columns.map(({ name }, index) =>
  ({ keys: [JSON.stringify(name), name.toLowerCase()], cells: menu.rows.map((row) => row[index]) }));

/** @type {(menu: MenuDraft) => (string | undefined)[]} */
const headingsOf = ({ rows, section }) => rows.map((row) => row[section]).filter((name, at, all) => name !== all[at - 1]);

class Merge {
  /**
   * @param {Versions} versions
   * @param {Side} winner
   */
  constructor(versions, winner) {
    this.versions = versions;
    this.winner = winner;
    /** @type {Clash[]} */
    this.clashes = [];
    this.rows = align(versions, rowsOf);
    this.columns = align(versions, columnsOf);
  }

  /**
   * @param {keyof Versions} version
   * @param {Places} row
   * @param {Places} column
   * @returns {string | undefined}
   */
  cell(version, row, column) {
    return this.versions[version].rows[row[version] ?? -1]?.[column[version] ?? -1];
  }

  /**
   * @param {Side} side
   * @param {Places} row
   * @param {Places} column
   */
  isEdited(side, row, column) {
    const value = this.cell(side, row, column);
    return value !== undefined && value !== (this.cell("base", row, column) ?? "");
  }

  /**
   * The order of whoever moved something, with the other's lines after those that they followed.
   * @param {Record<Side, Places[]>} lists
   */
  order(lists) {
    const [mine, theirs] = SIDES.map((side) =>
      lists[side].flatMap((each) => (each.base === undefined || each.mine === undefined || each.theirs === undefined ? [] : [each.base])));
    const [iMoved, theyMoved] = [mine, theirs].map((places) => places.some((place, at) => place < places[at - 1]));
    if (iMoved && theyMoved && !same(mine, theirs)) this.clashes.push({ kind: "order" });
    const [first, second] = iMoved && (!theyMoved || this.winner === "mine") ? SIDES : [...SIDES].reverse();
    const all = [...lists[first]];
    lists[second].forEach((each, at) => each[first] === undefined && all.splice(all.indexOf(lists[second][at - 1]) + 1, 0, each));
    return all;
  }

  /**
   * What one side removed goes, unless the other edited it.
   * @param {Places} places
   * @param {string} name
   * @param {(side: Side) => boolean} isEdited
   */
  stays(places, name, isEdited) {
    const by = SIDES.find((side) => places[side] === undefined);
    if (!by || places.base === undefined) return true;
    if (!isEdited(by === "mine" ? "theirs" : "mine")) return false;
    this.clashes.push({ kind: "removal", name, by });
    return by !== this.winner;
  }

  /** @param {Places} places */
  column(places) {
    const { base, mine, theirs } = this.versions;
    const own = mine.columns[places.mine ?? -1];
    return own && own.name !== base.columns[places.base ?? -1]?.name ? own : theirs.columns[places.theirs ?? -1] ?? own;
  }

  /** @param {Places} row */
  name(row) {
    const side = row.mine === undefined ? "theirs" : "mine";
    return nameOf(this.versions[side], this.versions[side].rows[row[side] ?? -1]);
  }

  /**
   * @param {Places} row
   * @param {Places} column
   */
  value(row, column) {
    const [mine, theirs] = SIDES.map((side) => this.cell(side, row, column));
    if (mine === undefined || theirs === undefined) return mine ?? theirs ?? "";
    if (mine === theirs || !this.isEdited("mine", row, column)) return theirs;
    if (!this.isEdited("theirs", row, column)) return mine;
    this.clashes.push({ kind: "cell", name: this.name(row), column: this.column(column).name, mine, theirs });
    return this.winner === "mine" ? mine : theirs;
  }

  /**
   * A new row follows its section through a renaming, and no section is left in two parts.
   * @param {MenuDraft} draft
   * @param {Places[]} rows
   * @param {Places} column of the sections
   */
  joinSections(draft, rows, column) {
    const { section } = draft;
    const present = new Set(draft.rows.filter((_, at) => rows[at].base !== undefined).map((row) => row[section]));
    const renamed = new Map(rows.map((row, at) => [this.cell("base", row, column), draft.rows[at][section]]));
    for (const row of draft.rows) if (!present.has(row[section])) row[section] = renamed.get(row[section]) ?? row[section];
    if (SIDES.map((side) => headingsOf(this.versions[side])).some((names) => new Set(names).size < names.length)) return;
    const names = headingsOf(draft);
    draft.rows.sort((first, second) => names.indexOf(first[section]) - names.indexOf(second[section]));
  }
}

/**
 * A draft of their table with my edits in it, and the clashes, all settled in favour of the winner.
 * @param {MenuDraft} mine
 * @param {import("./types.js").Table} theirs
 * @param {Side} winner
 */
export function mergeMenus(mine, theirs, winner) {
  const merge = new Merge({ base: new MenuDraft(mine.base), mine, theirs: new MenuDraft(theirs) }, winner);
  const columns = merge.order(merge.columns).filter((column) =>
    merge.stays(column, merge.column(column).name, (side) => merge.rows[side].some((row) => merge.isEdited(side, row, column))));
  // Renaming a section is no edit of each row in it.
  const details = columns.filter((column) => merge.column(column).role !== "section");
  const rows = merge.order(merge.rows).filter((row) =>
    merge.stays(row, merge.name(row), (side) => details.some((column) => merge.isEdited(side, row, column))));
  const draft = new MenuDraft(theirs);
  draft.columns = columns.map((column) => ({ ...merge.column(column) }));
  draft.rows = rows.map((row) => columns.map((column) => merge.value(row, column)));
  if (draft.section >= 0) merge.joinSections(draft, rows, columns[draft.section]);
  return { draft, clashes: merge.clashes };
}
