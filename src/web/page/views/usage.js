// How full the box is, and what has played.

import { get, url } from "../lib/api.js";
import { fill, h, styled } from "../lib/dom.js";
import { card, emptyState, notice } from "../parts/blocks.js";
import { choiceField } from "../parts/fields.js";
import { attempt } from "../parts/toast.js";
import { formatBytes, formatDay, formatNumber, words } from "../words.js";

const MOST_SLIDES = 50;

/** @type {(share: number) => HTMLElement} */
const bar = (share) => styled(h("span", { class: "bar" }), { share: share || 0 });

/** @param {{label: string, amount: number, text: string}[]} entries */
function ranking(entries) {
  const most = Math.max(...entries.map((entry) => entry.amount));
  return h("ul", { class: "ranking" }, entries.map(({ label, amount, text }) =>
    h("li", {}, h("span", { class: "one-line", dir: "auto" }, label), h("strong", {}, text), bar(amount / most))));
}

/** @param {AbortSignal} signal */
export async function storageSection(signal) {
  /** @type {{total: number, free: number, playlists: {name: string, bytes: number}[]}} */
  const { total, free, playlists } = await get("/storage", signal);
  /** @type {{upload_bytes: number, office: boolean}} */
  const limits = await get("/limits", signal);
  return [
    card("", h("p", { class: "figure" }, words.storage.free(free)), bar(1 - free / total), h("p", { class: "soft" }, words.storage.used(total - free, total))),
    free < total / 20 && notice("warning", "", words.storage.nearlyFull),
    playlists.length > 0 && card(words.slides.playlists,
      ranking(playlists.map(({ name, bytes }) => ({ label: name, amount: bytes, text: formatBytes(bytes) })))),
    notice("info", "", words.storage.limit(limits.upload_bytes), limits.office ? words.storage.office : words.storage.noOffice),
  ];
}

/**
 * @param {object} report
 * @param {{date: string, plays: number}[]} report.days
 * @param {{name: string, label: string | null, plays: number}[]} report.slides
 */
function playsReport({ days, slides }) {
  const total = days.reduce((sum, day) => sum + day.plays, 0);
  if (!total) return emptyState("plays", words.plays.none, words.plays.noneAdvice);
  const most = Math.max(...days.map((day) => day.plays));
  const columns = days.map(({ date, plays }) => {
    const text = words.plays.onDay(date, plays);
    return styled(h("li", { title: text }, h("span", { class: "unseen" }, text)), { share: plays / most });
  });
  const top = [...slides].sort((first, second) => second.plays - first.plays).slice(0, MOST_SLIDES);
  return [
    card("", h("p", { class: "figure" }, words.plays.total(total)), h("ol", { class: "chart" }, columns),
      h("p", { class: "axis hint", "aria-hidden": true }, [days[0], days[days.length - 1]].map(({ date }) => h("span", {}, formatDay(date))))),
    card(words.plays.most, ranking(top.map(({ name, label, plays }) => ({ label: label || name, amount: plays, text: formatNumber(plays) })))),
  ];
}

/** @param {AbortSignal} signal */
export async function playsSection(signal) {
  const period = choiceField(words.plays.period, [7, 30].map((days) => ({ value: String(days), label: words.plays.days(days) })), "7");
  const report = h("div", { class: "stack" });
  const load = async () => fill(report, playsReport(await get(url`/plays?days=${period.value()}`, signal)));
  period.element.addEventListener("change", () => attempt(load));
  await load();
  return [period.element, report];
}
