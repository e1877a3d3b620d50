import { explain, wasCancelled } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { notice } from "./blocks.js";

/**
 * A form that keeps what was typed when its job fails, and says why beside the button.
 * @param {import("../lib/dom.js").Child[]} fields
 * @param {{label: string, job: () => unknown, look?: string, beside?: import("../lib/dom.js").Child}} submit
 */
export function form(fields, { label, job, look = "primary", beside }) {
  const problem = h("div", { role: "alert" });
  const send = h("button", { type: "submit", class: `button ${look}` }, label);
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (send.hasAttribute("aria-busy")) return;
    send.setAttribute("aria-busy", "true");
    fill(problem);
    try {
      await job();
    } catch (error) {
      if (!wasCancelled(error)) fill(problem, notice("error", "", explain(error)));
    }
    send.removeAttribute("aria-busy");
  };
  return h("form", { class: "form", onsubmit },
    h("div", { class: "fields" }, fields),
    h("div", { class: "form-end" }, problem, h("div", { class: "actions" }, beside, send)));
}
