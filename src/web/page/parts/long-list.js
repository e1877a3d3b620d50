// A list of equally tall rows that can be put in order. Only the rows near the window exist.

import { clamp, focus, h, set, styled } from "../lib/dom.js";

const SPARE_ROWS = 8;
const DRAG_PIXELS = 6;
// The tab bar covers the foot of the window, so scrolling starts well before it.
const EDGE_PIXELS = 130;

/** @template {{id: string}} Item */
export class LongList {
  /**
   * @param {object} options
   * @param {string} options.name
   * @param {(item: Item) => HTMLElement} options.draw a row, in which a `.grip` moves it
   * @param {(item: Item, to: number) => void} options.onMove
   * @param {AbortSignal} options.signal
   */
  constructor({ name, draw, onMove, signal }) {
    this.draw = draw;
    this.onMove = onMove;
    this.element = h("ol", { class: "long-list", "aria-label": name });
    /** @type {Item[]} */
    this.items = [];
    /** @type {Map<string, {element: HTMLElement, json: string}>} */
    this.rows = new Map();
    /** @type {{item: Item, startY: number, y: number, offset: number, isMoving: boolean} | null} */
    this.drag = null;

    const observer = new ResizeObserver(() => this.layOut());
    observer.observe(this.element);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.drag = null;
    });
    addEventListener("scroll", () => this.layOut(), { signal, passive: true });
    addEventListener("pointermove", (event) => this.follow(event), { signal });
    addEventListener("pointerup", () => this.release(true), { signal });
    addEventListener("pointercancel", () => this.release(false), { signal });
    addEventListener("keydown", (event) => event.key === "Escape" && this.release(false), { signal });
    this.element.addEventListener("pointerdown", (event) => this.grab(event));
    this.element.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {Item[]} items */
  show(items) {
    this.items = items;
    styled(this.element, { count: items.length });
    this.layOut();
  }

  /** @param {string} id */
  indexOf(id) {
    return this.items.findIndex((item) => item.id === id);
  }

  get geometry() {
    const { top, height } = this.element.getBoundingClientRect();
    return { top, row: height / this.items.length || 1 };
  }

  /** Where the dragged row is, in rows. */
  get dragPlace() {
    const { top, row } = this.geometry;
    return this.drag ? clamp((this.drag.y - this.drag.offset - top) / row, 0, this.items.length - 1) : 0;
  }

  layOut() {
    if (!this.element.isConnected) return;
    const { top, row } = this.geometry;
    const first = -top / row - SPARE_ROWS;
    const last = (innerHeight - top) / row + SPARE_ROWS;
    const held = this.drag?.isMoving ? this.drag.item.id : null;
    const focused = document.activeElement?.closest("li")?.dataset.id;
    const from = held === null ? -1 : this.indexOf(held);
    const place = this.dragPlace;
    const to = held === null ? -1 : Math.round(place);

    const old = this.rows;
    this.rows = new Map();
    this.items.forEach((item, index) => {
      if ((index < first || index > last) && item.id !== held && item.id !== focused) return;
      const json = JSON.stringify(item);
      const kept = old.get(item.id);
      const element = kept?.json === json ? kept.element : this.draw(item);
      const shift = Number(index >= to && index < from) - Number(index > from && index <= to);
      set(element, { "data-id": item.id, "data-held": item.id === held, "aria-posinset": index + 1, "aria-setsize": this.items.length });
      this.rows.set(item.id, { element: styled(element, { place: item.id === held ? place : index + shift }), json });
    });
    this.arrange();
  }

  /** Puts the rows in reading order, touching no more of them than it must. */
  arrange() {
    const active = this.element.contains(document.activeElement) ? document.activeElement : null;
    const id = active?.closest("li")?.dataset.id ?? "";
    const wanted = Array.from(this.rows.values(), (row) => row.element);
    for (const child of Array.from(this.element.children)) {
      if (!wanted.includes(/** @type {HTMLElement} */ (child))) child.remove();
    }
    wanted.forEach((element, index) => {
      const there = this.element.children[index];
      if (there !== element) this.element.insertBefore(element, there ?? null);
    });
    const row = this.rows.get(id)?.element;
    if (row && active !== document.activeElement) focus(row, `[data-key="${active?.getAttribute("data-key")}"]`);
  }

  /** @param {string} id */
  reveal(id) {
    const { top, row } = this.geometry;
    const y = top + this.indexOf(id) * row;
    scrollBy(0, y - clamp(y, EDGE_PIXELS, innerHeight - EDGE_PIXELS - row));
  }

  /** @param {Event} event */
  indexGripped(event) {
    const id = /** @type {Element} */ (event.target).closest(".grip")?.closest("li")?.dataset.id;
    return id === undefined ? -1 : this.indexOf(id);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const index = this.indexGripped(event);
    const to = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: this.items.length - 1 }[event.key];
    if (index < 0 || to === undefined) return;
    event.preventDefault();
    if (this.items[to] && to !== index) this.onMove(this.items[index], to);
  }

  /** @param {PointerEvent} event */
  grab(event) {
    const index = this.indexGripped(event);
    if (index < 0 || event.button !== 0 || !event.isPrimary) return;
    const { top, row } = this.geometry;
    const y = event.clientY;
    this.drag = { item: this.items[index], startY: y, y, offset: y - top - index * row, isMoving: false };
  }

  /** @param {PointerEvent} event */
  follow(event) {
    if (!this.drag || !event.isPrimary) return;
    this.drag.y = event.clientY;
    if (!this.drag.isMoving && Math.abs(this.drag.y - this.drag.startY) > DRAG_PIXELS) {
      this.drag.isMoving = true;
      // The click that ends the drag then goes to the list, and not to the grip.
      this.element.setPointerCapture(event.pointerId);
      this.scrollAtEdges(0);
    }
    this.layOut();
  }

  /** @param {number} frames spent at an edge; a long list goes ever faster */
  scrollAtEdges(frames) {
    if (!this.drag) return;
    const { y } = this.drag;
    const depth = (y - clamp(y, EDGE_PIXELS, innerHeight - EDGE_PIXELS)) / EDGE_PIXELS;
    scrollBy(0, depth * Math.min(14 + frames / 4, 200));
    requestAnimationFrame(() => this.scrollAtEdges(depth ? frames + 1 : 0));
  }

  /** @param {boolean} isDropped */
  release(isDropped) {
    const { drag } = this;
    if (!drag) return;
    const to = Math.round(this.dragPlace);
    this.drag = null;
    if (isDropped && drag.isMoving && to !== this.indexOf(drag.item.id)) this.onMove(drag.item, to);
    this.layOut();
  }
}
