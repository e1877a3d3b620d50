// Starts a menu, from a template or a file. Either is uploaded, and so becomes a slide.

import { ApiError, call, get, url } from "../lib/api.js";
import { words } from "../words.js";
import { fileButton } from "./blocks.js";
import { choiceField, textField } from "./fields.js";
import { icon } from "./icon.js";
import { openSheet } from "./sheet.js";
import { toast } from "./toast.js";

/** @typedef {import("../lib/types.js").TableSummary} TableSummary */

/** @type {(rows: string[][]) => string} */
const toCsv = (rows) => rows.map((row) => `${row.map((cell) => `"${cell.replace(/"/g, '""')}"`).join(",")}\n`).join("");

/** @type {() => Promise<TableSummary[]>} */
const listTables = async () => (await get("/tables")).tables;

/**
 * @param {string} playlist
 * @param {File} file
 */
async function create(playlist, file) {
  const known = (await listTables()).map(({ id }) => id);
  await call("PUT", url`/playlists/${playlist}/files/${file.name}`, file);
  const added = (await listTables()).find(({ id }) => !known.includes(id));
  toast(words.newMenu.added);
  location.hash = url`#/menu/${added?.id ?? ""}/edit`;
}

/** @param {File} [file] without one, the templates are offered */
export async function openNewMenuSheet(file) {
  /** @type {import("../lib/types.js").PlaylistSummary[]} */
  const all = (await get("/playlists")).playlists;
  const playlists = all.filter((each) => each.writable).map((each) => ({ value: each.id, label: words.slides.playlistName(each) }));
  if (!playlists.length) throw new ApiError("", words.slides.noPlaylistAdvice);
  const where = choiceField(words.newMenu.where, playlists, playlists[0].value);
  if (file) {
    if (playlists.length === 1) await create(where.value(), file);
    else openSheet(file.name, [where.element], { label: words.newMenu.create, job: () => create(where.value(), file) });
    return;
  }
  const { templates } = words.newMenu;
  const choices = templates.map(({ label, about }, index) => ({ value: String(index), label, about, picture: icon(index ? "table" : "menu") }));
  const template = choiceField(words.newMenu.template, choices, "0", "list");
  const name = textField(words.newMenu.name, words.newMenu.usualName, { required: true, maxlength: 60 });
  const job = () => create(where.value(), new File([toCsv(templates[Number(template.value())].rows)], `${name.input.value.trim()}.csv`));
  openSheet(words.newMenu.title, [template.element, name.element, playlists.length > 1 && where.element], { label: words.newMenu.create, job });
}

export const uploadMenuButton = () => fileButton(words.newMenu.upload, ([file]) => openNewMenuSheet(file), { icon: "upload", accept: ".csv,text/csv" });
