// One playlist, kept in step with the box. Changes go one at a time, each with the latest version.

import { ApiError, call, get, hasCode, url } from "./api.js";
import { same } from "./dom.js";

/** @typedef {import("./types.js").Playlist} Playlist */
/** @typedef {import("./types.js").Slide} Slide */

export class PlaylistStore {
  /** @param {Playlist} data */
  constructor(data) {
    this.data = data;
    this.path = url`/playlists/${data.id}`;
    /** @type {() => void} */
    this.onChange = () => undefined;
    /** @type {Promise<unknown>} */
    this.queue = Promise.resolve();
  }

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  static async open(id, signal) {
    return new PlaylistStore(await get(url`/playlists/${id}`, signal));
  }

  /** @param {string} id */
  slide(id) {
    return this.data.slides.find((slide) => slide.id === id);
  }

  /** @param {Slide} slide */
  pathOf(slide) {
    return this.path + url`/slides/${slide.id}`;
  }

  /**
   * @param {Slide} slide
   * @param {"small" | "large"} size
   */
  thumbnail(slide, size) {
    return `/api${this.pathOf(slide)}${url`/thumbnail?size=${size}&stamp=${slide.stamp}`}`;
  }

  /**
   * @param {() => Promise<Playlist>} job
   * @returns {Promise<Playlist>}
   */
  enqueue(job) {
    const result = this.queue.then(job).then((data) => (this.data = data));
    // The caller hears of a failure through the result.
    /** @type {Promise<unknown>} */
    const queue = result.catch(() => undefined).then(() => this.queue === queue && this.onChange());
    this.queue = queue;
    return result;
  }

  reload() {
    return this.enqueue(() => get(this.path));
  }

  /**
   * A conflict is passed on only if it touches this change. An upload, or an edit of another slide,
   * merely makes the version old.
   * @param {(version: string) => Promise<Playlist>} write
   * @param {() => boolean} isUntouched asked once the playlist has been read again
   */
  change(write, isUntouched) {
    return this.enqueue(async () => {
      try {
        return await write(this.data.version);
      } catch (error) {
        if (!hasCode(error, "conflict")) throw error;
        this.data = await get(this.path);
        if (!isUntouched()) throw error;
        return write(this.data.version);
      }
    });
  }

  /**
   * For a change to what a person has been looking at, while the playlist may have been read again.
   * @param {(version: string) => Promise<Playlist>} write
   * @param {() => boolean} isUntouched
   */
  changeSeen(write, isUntouched) {
    return this.change((version) => (isUntouched() ? write(version) : Promise.reject(new ApiError("conflict"))), isUntouched);
  }

  /**
   * @param {Slide} slide as the person saw it
   * @param {Partial<Slide>} fields
   */
  edit(slide, fields) {
    const keys = /** @type {(keyof Slide)[]} */ (["name", ...Object.keys(fields)]);
    return this.changeSeen(
      (version) => call("PATCH", this.pathOf(slide), { version, ...fields }),
      () => keys.every((key) => same(this.slide(slide.id)?.[key], slide[key])),
    );
  }

  /** @param {{text: string, background?: string}} fields */
  addText(fields) {
    return this.change((version) => call("POST", `${this.path}/slides`, { version, ...fields }), () => true);
  }

  /** @param {string[]} order the ids; slides that have come since then go last */
  reorder(order) {
    const known = new Set(order);
    const ids = () => this.data.slides.map((slide) => slide.id);
    /** @type {string[]} */
    let before = [];
    return this.change(
      (version) => {
        before = ids().filter((id) => known.has(id));
        return call("PUT", `${this.path}/order`, { version, order: [...order, ...ids().filter((id) => !known.has(id))] });
      },
      () => same(before, ids().filter((id) => known.has(id))),
    );
  }

  /** @param {Slide} slide */
  remove(slide) {
    return this.changeSeen(
      (version) => call("DELETE", this.pathOf(slide) + url`?version=${version}`),
      () => same(this.slide(slide.id), slide),
    );
  }

  /** @param {string | undefined} undo */
  undo(undo) {
    return this.enqueue(() => call("POST", `${this.path}/undo`, { undo }));
  }
}
