// What is on the screen now, and the remote control.

import { call, get } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { poll } from "../lib/poll.js";
import { alertBanner, alertCard } from "../parts/alert.js";
import { button, card, header, lines, notice } from "../parts/blocks.js";
import { icon } from "../parts/icon.js";
import { livePicture } from "../parts/live-picture.js";
import { openSheet } from "../parts/sheet.js";
import { attempt, toast } from "../parts/toast.js";
import { variablesCard } from "../parts/variables.js";
import { words } from "../words.js";

/** @typedef {import("../lib/types.js").Screen} Screen */

const MOST_PROBLEMS = 5;
// The screen gives this in place of a file when it has no depth model.
const MODEL_PROBLEM = "maps: auto";

/** @type {(screen: Screen) => boolean} */
const isPaused = (screen) => screen.paused || screen.zones.some((zone) => zone.paused);

/** @param {Screen} screen */
function stateOf(screen) {
  if (!screen.running) return "stopped";
  if (screen.alert) return "alert";
  if (!screen.power) return "off";
  return isPaused(screen) ? "paused" : "playing";
}

/** @param {() => Promise<unknown>} refresh */
function openPowerSheet(refresh) {
  const rows = Object.entries(words.now.powers).map(([state, { label, about, done }]) => {
    const choose = async () => {
      sheet.close();
      await call("POST", "/screen/command", { command: "power", state });
      toast(done);
      await refresh();
    };
    return h("li", {}, h("button", { type: "button", class: "row", onclick: () => attempt(choose) },
      h("span", { class: "medal" }, icon(state === "auto" ? "clock" : state === "on" ? "screen" : "power")), lines(label, about)));
  });
  const sheet = openSheet(words.now.power, [h("ul", { class: "rows" }, rows)]);
}

/**
 * @param {Screen} screen
 * @param {(command: string) => Promise<unknown>} order
 * @param {() => Promise<unknown>} refresh
 */
function remote(screen, order, refresh) {
  const disabled = !screen.running;
  const look = "key";
  return [
    button(words.now.previous, () => order("previous"), { icon: "previous", key: "previous", look, disabled }),
    isPaused(screen)
      ? button(words.now.resume, () => order("resume"), { icon: "play", key: "pause", look: "key primary", disabled })
      : button(words.now.pause, () => order("pause"), { icon: "pause", key: "pause", look, disabled }),
    button(words.now.next, () => order("next"), { icon: "next", key: "next", look, disabled }),
    button(screen.power ? words.now.turnOff : words.now.turnOn, () => openPowerSheet(refresh),
      { icon: "power", key: "power", look: screen.power || disabled ? look : "key primary", disabled }),
  ];
}

/** @param {Screen["problems"][number]} problem */
function problemNotice({ file, error }) {
  const details = h("details", {}, h("summary", {}, words.details), h("p", {}, file), h("p", {}, error));
  return file === MODEL_PROBLEM
    ? notice("warning", words.now.noDepth, words.now.noDepthAdvice, details)
    : notice("warning", words.now.problem(file?.split("/").pop() ?? ""), words.plainProblem(error), details);
}

/** @param {Screen} screen */
function health({ running, problems, notes, maps }) {
  if (!running) return notice("error", words.now.stopped, words.now.stoppedAdvice);
  const working = maps?.working && notice("info", "", words.now.depthProgress(maps.ready, maps.total));
  if (!problems.length && !notes.length) return [h("p", { class: "all-well" }, icon("check"), words.now.allWell), working];
  const items = problems.map(problemNotice);
  const rest = items.splice(MOST_PROBLEMS);
  return [
    card(words.now.problems, items,
      rest.length > 0 && h("details", {}, h("summary", {}, words.now.moreProblems(rest.length)), h("div", { class: "stack" }, rest)),
      notes.map((note) => notice("info", "", note))),
    working,
  ];
}

/** @param {Screen} screen */
function caption(screen) {
  const state = stateOf(screen);
  const playing = [screen.slide, ...screen.zones.map((zone) => zone.slide !== zone.name && zone.slide)].filter(Boolean);
  return [h("span", { class: `badge ${state}` }, words.now.states[state]), h("span", { class: "soft one-line", dir: "auto" }, playing.join(" · "))];
}

/** @param {import("../lib/types.js").Visit} visit */
export async function nowView({ signal }) {
  const picture = livePicture(signal);
  const [banner, problems, alert, variables] = [0, 1, 2, 3].map(() => h("div", { class: "stack" }));
  const playing = h("p", { class: "playing" });
  const keys = h("div", { class: "remote", role: "group", "aria-label": words.now.remote });
  /** @type {Screen} */
  let screen;

  /** @param {string} command for the main playlist and every zone */
  const order = async (command) => {
    const zones = screen.zones.map((zone) => zone.name);
    for (const zone of screen.slide || !zones.length ? [undefined, ...zones] : zones) {
      await call("POST", "/screen/command", { command, zone });
    }
    await refresh();
  };

  const refresh = async () => {
    screen = await get("/screen", signal);
    const { running } = screen;
    const minutes = Math.ceil((screen.alert?.seconds ?? 0) / 60);
    picture.update(screen);
    redraw(playing, [stateOf(screen), screen.slide, screen.zones], () => caption(screen));
    redraw(keys, [running, isPaused(screen), screen.power], () => remote(screen, order, refresh));
    redraw(problems, [running, screen.problems, screen.notes, screen.maps], () => health(screen));
    redraw(banner, screen.alert && [screen.alert.text, minutes], () => screen.alert && alertBanner(screen.alert.text, minutes, refresh));
    redraw(alert, running && !screen.alert, () => running && !screen.alert && alertCard(refresh));
    /** @type {import("../lib/types.js").Variable[]} */
    const list = running ? (await get("/variables", signal)).variables : [];
    // A layout's scrolling line has no variable until it is first given words.
    if (screen.zones.some(({ name }) => name === "ticker") && !list.some(({ name }) => name === "ticker")) {
      list.unshift({ name: "ticker", value: "", is_set: false, ends: null });
    }
    for (const variable of list) variable.ends = variable.ends && Math.ceil(variable.ends / 60) * 60;
    redraw(variables, [running, list], () => running && variablesCard(list, refresh));
    return screen;
  };

  const { name } = await refresh();
  poll(refresh, 2, signal);
  problems.setAttribute("aria-live", "polite");
  return h("div", { class: "view wide" },
    header(words.now.title, { about: words.now.box(name) }), banner,
    h("div", { class: "columns" },
      h("div", { class: "stack" }, picture.element, playing, keys),
      h("div", { class: "stack" }, problems, alert, variables)));
}
