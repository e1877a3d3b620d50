// The queue of uploads. It belongs to no view, so that it goes on while the person looks elsewhere.

import { words } from "../words.js";
import { call, explain, get, hasCode, url, wasCancelled } from "./api.js";
import { guard } from "./unsaved.js";

/**
 * @typedef {object} Upload
 * @property {File} file
 * @property {string} playlist
 * @property {"waiting" | "sending" | "done" | "failed"} state
 * @property {number} share
 * @property {string} error
 * @property {boolean} mayRetry
 * @property {AbortController} controller
 */

/** @type {Upload[]} */
export const uploads = [];

/** Sends "change" at each step, and "arrived" when a file has become slides. */
export const uploadEvents = new EventTarget();

/** @type {(upload: Upload) => boolean} */
export const isPending = (upload) => upload.state === "waiting" || upload.state === "sending";

const changed = () => uploadEvents.dispatchEvent(new Event("change"));

guard(() => uploads.some(isPending));

/** @param {Upload} upload */
async function transfer(upload) {
  const { file, playlist, controller } = upload;
  // A browser that is refused in mid-upload may report only a broken connection, so ask first.
  const limits = await get("/limits", controller.signal);
  if (file.size > limits.upload_bytes) {
    Object.assign(upload, { state: "failed", error: words.uploads.tooLarge(file.size, limits.upload_bytes) });
    return;
  }
  await call("PUT", url`/playlists/${playlist}/files/${file.name}`, file, {
    signal: controller.signal,
    onProgress: (share) => {
      upload.share = share;
      changed();
    },
  });
  upload.state = "done";
  uploadEvents.dispatchEvent(new Event("arrived"));
}

// One at a time: the first picture is up sooner, and a small box is not swamped.
async function advance() {
  const upload = uploads.find((each) => each.state === "waiting");
  if (upload && !uploads.some((each) => each.state === "sending")) {
    upload.state = "sending";
    changed();
    try {
      await transfer(upload);
    } catch (error) {
      const mayRetry = hasCode(error, "unreachable") || hasCode(error, "screen_not_running");
      Object.assign(upload, { state: "failed", error: wasCancelled(error) ? "" : explain(error), mayRetry });
    }
    advance();
  }
  changed();
}

/**
 * @param {string} playlist
 * @param {File[]} files
 */
export function addUploads(playlist, files) {
  for (const file of files) {
    const controller = new AbortController();
    uploads.push({ file, playlist, state: "waiting", share: 0, error: "", mayRetry: false, controller });
  }
  advance();
}

/**
 * Cancels those that are under way.
 * @param {Upload[]} unwanted
 */
export function dropUploads(unwanted) {
  for (const upload of [...unwanted]) {
    upload.controller.abort();
    uploads.splice(uploads.indexOf(upload), 1);
  }
  changed();
}
