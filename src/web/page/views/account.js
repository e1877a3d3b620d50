// One's own password, the devices that are signed in, and signing out.

import { call, get, session, url } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { button, card, header, lines } from "../parts/blocks.js";
import { passwordField } from "../parts/fields.js";
import { openSheet } from "../parts/sheet.js";
import { toast } from "../parts/toast.js";
import { words } from "../words.js";

// Browsers name their rivals too, so the order matters.
const SYSTEMS = { iPhone: "iPhone", iPad: "iPad", Android: "Android", Windows: "Windows", Macintosh: "Mac", CrOS: "Chromebook", Linux: "Linux" };
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", FxiOS: "Firefox", CriOS: "Chrome", Chrome: "Chrome", Safari: "Safari" };

/** @param {string} agent */
function deviceOf(agent) {
  const [system, browser] = [SYSTEMS, BROWSERS].map((names) => Object.entries(names).find(([sign]) => agent.includes(sign))?.[1]);
  return system && browser ? words.account.device(browser, system) : words.account.otherDevice;
}

/** @param {() => Promise<void>} reload */
function openPasswordSheet(reload) {
  const old = passwordField(words.account.oldPassword, "current");
  const fresh = passwordField(words.account.newPassword, "new");
  const name = h("input", { hidden: true, autocomplete: "username", value: session.user?.name });
  openSheet(words.account.changePassword, [name, old.element, fresh.element], {
    label: words.save,
    job: async () => {
      await call("PUT", "/password", { old: old.input.value, new: fresh.input.value });
      toast(words.account.passwordChanged);
      await reload();
    },
  });
}

async function signOut() {
  await call("DELETE", "/session");
  history.replaceState(null, "", location.pathname);
  dispatchEvent(new Event("signedout"));
}

/** @param {import("../lib/types.js").Visit} visit */
export async function accountView({ signal }) {
  const list = h("ul", { class: "rows" });
  /** @param {import("../lib/types.js").Login} login */
  const row = ({ id, name, agent, used, current }) => h("li", { class: "row" },
    lines(deviceOf(agent), words.account.lastUsed(name, used)),
    current ? h("span", { class: "tag" }, words.account.thisDevice)
      : button(words.account.signOut, () => call("DELETE", url`/sessions/${id}`).then(reload),
        { look: "small", name: words.account.signOutOf(name, deviceOf(agent)) }));
  const reload = async () => {
    const { sessions } = await get("/sessions", signal);
    redraw(list, sessions, () => sessions.map(row));
  };
  await reload();
  const { name = "", role = "staff" } = session.user ?? {};
  return h("div", { class: "view" },
    header(words.account.title, { back: role === "owner" ? "#/settings" : undefined }),
    card(name, h("p", { class: "soft" }, words.roles[role].you),
      h("div", { class: "actions" },
        button(words.account.changePassword, () => openPasswordSheet(reload), { icon: "key" }),
        button(words.account.signOut, signOut, { icon: "signOut" }))),
    card(words.account.devices, list));
}
