// Ovals on a picture, drawn, moved and sized with a finger, a mouse or the keyboard.

import { clamp, fill, h, styled } from "../lib/dom.js";
import { words } from "../words.js";
import { announce } from "./toast.js";

/** @typedef {import("../lib/types.js").Area} Area */

export const MOST_AREAS = 8;
const LEAST_SIZE = 0.06;
const STEP = 0.02;

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(share: number, least: number) => number} */
const tidy = (share, least) => Math.round(clamp(share, least, 1) * 1000) / 1000;

export class AreaMarker {
  /**
   * @param {Area[]} areas which it changes in place
   * @param {() => void} onChange
   */
  constructor(areas, onChange) {
    this.areas = areas;
    this.onChange = onChange;
    this.element = h("div", { class: "areas", role: "application", "aria-label": words.alive.areas });
    /** @type {Area | undefined} */
    this.selected = areas[0];
    /** @type {((x: number, y: number) => void) | null} */
    this.gesture = null;
    this.element.addEventListener("pointerdown", (event) => this.begin(event));
    this.element.addEventListener("pointermove", (event) => event.isPrimary && this.gesture?.(...this.pointOf(event)));
    this.element.addEventListener("lostpointercapture", () => (this.gesture = null));
    this.rebuild();
  }

  rebuild() {
    fill(this.element, this.areas.map((area, index) => h("div", {
      class: "area", role: "button", tabindex: 0, "aria-label": words.alive.area(index + 1), "aria-description": words.alive.keys,
      onfocus: () => this.select(area),
      onkeydown: (event) => this.press(event, area),
    }, h("span", { class: "knob" }))));
    this.select(this.selected);
  }

  /** @param {Area | undefined} selected */
  select(selected) {
    this.selected = selected;
    this.areas.forEach((area, index) => styled(this.oval(index), area).classList.toggle("selected", area === selected));
  }

  /** @param {number} index */
  oval(index) {
    return /** @type {HTMLElement} */ (this.element.children[index]);
  }

  /**
   * @param {Area} area
   * @param {Partial<Area>} change
   */
  update(area, change) {
    const { x, y, width, height } = { ...area, ...change };
    Object.assign(area, { x: tidy(x, 0), y: tidy(y, 0), width: tidy(width, LEAST_SIZE), height: tidy(height, LEAST_SIZE) });
    this.select(area);
    this.onChange();
  }

  add(x = 0.5, y = 0.45) {
    const area = { x, y, width: 0.3, height: 0.4 };
    this.areas.push(area);
    this.rebuild();
    this.update(area, {});
    this.oval(this.areas.length - 1).focus({ preventScroll: true });
    return area;
  }

  removeSelected() {
    if (this.selected) this.areas.splice(this.areas.indexOf(this.selected), 1);
    this.selected = this.areas[this.areas.length - 1];
    this.rebuild();
    this.onChange();
    announce(words.alive.areaRemoved);
    if (this.selected) this.oval(this.areas.length - 1).focus({ preventScroll: true });
  }

  /**
   * @param {PointerEvent} event
   * @returns {[number, number]}
   */
  pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
  }

  /** @param {PointerEvent} event */
  begin(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const target = /** @type {Element} */ (event.target);
    const [startX, startY] = this.pointOf(event);
    const hit = this.areas.find((_, index) => this.oval(index).contains(target));
    if (!hit && this.areas.length >= MOST_AREAS) return;
    const area = hit ?? this.add(startX, startY);
    const was = { ...area };
    let isDrawing = false;
    this.select(area);
    this.element.setPointerCapture(event.pointerId);
    this.gesture = (x, y) => {
      const [right, down] = [x - startX, y - startY];
      // A tap, however shaky, leaves a new oval at its usual size.
      isDrawing = isDrawing || Math.hypot(right, down) > LEAST_SIZE;
      if (target.matches(".knob")) this.update(area, { width: was.width + right * 2, height: was.height + down * 2 });
      else if (hit) this.update(area, { x: was.x + right, y: was.y + down });
      else if (isDrawing) this.update(area, { x: startX + right / 2, y: startY + down / 2, width: Math.abs(right), height: Math.abs(down) });
    };
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Area} area
   */
  press(event, area) {
    const arrow = ARROWS[event.key];
    if (event.key === "Delete" || event.key === "Backspace") this.removeSelected();
    if (!arrow) return;
    event.preventDefault();
    const [right, down] = arrow.map((sign) => sign * STEP);
    this.update(area, event.shiftKey ? { width: area.width + right, height: area.height + down } : { x: area.x + right, y: area.y + down });
    announce(words.alive.areaPlace(area));
  }
}
