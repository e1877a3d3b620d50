// Starts the page, and shows the view that the address names.

import { ApiError, explain, get, hooks, session } from "./lib/api.js";
import { fill, focus, h, redraw } from "./lib/dom.js";
import { poll } from "./lib/poll.js";
import { hasUnsavedWork } from "./lib/unsaved.js";
import { button, emptyState, header } from "./parts/blocks.js";
import { closeSheets } from "./parts/sheet.js";
import { shell } from "./parts/shell.js";
import { announcer, toasts } from "./parts/toast.js";
import { pairView, signInAgain, signInView } from "./views/access.js";
import { accountView } from "./views/account.js";
import { aliveView } from "./views/alive.js";
import { menuView } from "./views/menu.js";
import { nowView } from "./views/now.js";
import { settingsView } from "./views/settings.js";
import { slidesView } from "./views/slides.js";
import { locale, words } from "./words.js";

const root = h("div");
const connection = h("div", { class: "connection", role: "alert" });

/** @type {ReturnType<typeof shell> | null} */
let frame = null;
let visit = new AbortController();
let isReachable = true;
let hasFailed = false;

/** @param {string[]} path */
function viewFor([place, , slide]) {
  if (place === "slides") return slide ? aliveView : slidesView;
  if (place === "menu") return menuView;
  if (place === "settings" && session.user?.role === "owner") return settingsView;
  return place === "account" || place === "settings" ? accountView : nowView;
}

/** @param {HTMLElement} parent */
function arrive(parent) {
  scrollTo(0, 0);
  document.title = words.pageTitle(parent.querySelector("h1")?.textContent ?? "");
  focus(parent, "h1");
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
function failure(error, retry) {
  hasFailed = true;
  return h("div", { class: "view" }, header(words.product),
    emptyState("warning", words.cannotOpen, explain(error), button(words.retry, retry, { icon: "retry", look: "primary" })));
}

function pathOfAddress() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch (error) {
    return [];
  }
}

async function route() {
  if (!frame) return start();
  const { main, mark } = frame;
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const path = pathOfAddress();
  hasFailed = false;
  closeSheets();
  mark(viewFor(path) === nowView ? "now" : path[0]);
  main.setAttribute("aria-busy", "true");
  const view = await viewFor(path)({ path: path.slice(1), signal }).catch((error) => !signal.aborted && failure(error, route));
  if (signal.aborted) return undefined;
  main.removeAttribute("aria-busy");
  fill(main, view);
  return arrive(main);
}

function enter() {
  frame = shell();
  fill(root, frame.element);
  route();
}

async function start() {
  const pin = new URLSearchParams(location.hash.slice(1)).get("pin") ?? "";
  visit.abort();
  frame = null;
  hasFailed = false;
  closeSheets();
  try {
    Object.assign(session, await get("/session"));
    // The PIN is a secret, so it leaves the address and the history.
    if (pin) history.replaceState(null, "", location.pathname);
    if (session.user) return enter();
    fill(root, session.paired ? signInView(enter) : pairView(pin, enter));
  } catch (error) {
    fill(root, h("main", {}, failure(error, start)));
  }
  return arrive(root);
}

/** @type {Promise<void> | null} */
let signingIn = null;

// Every request that is refused meanwhile waits for the one sheet.
hooks.signInAgain = () => {
  const before = session.user;
  signingIn = signingIn ?? signInAgain().then((isSignedIn) => {
    if (isSignedIn && session.user?.name === before?.name) return;
    if (!isSignedIn && hasUnsavedWork()) throw new ApiError(session.paired ? "not_logged_in" : "not_paired");
    start();
    throw new ApiError("cancelled");
  }).finally(() => (signingIn = null));
  return signingIn;
};

hooks.onReach = (reachable) => {
  const isBack = reachable && !isReachable;
  isReachable = reachable;
  redraw(connection, reachable, () => !reachable && h("p", {}, words.unreachable));
  if (isBack && hasFailed) route();
};

poll(async () => isReachable || get("/session"), 2, new AbortController().signal);
addEventListener("hashchange", route);
addEventListener("signedout", start);
document.documentElement.lang = locale;
document.body.append(connection, root, toasts, announcer);
start();
