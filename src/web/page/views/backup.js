// A copy of everything to keep, and the way to put one back.

import { call, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, card, fileButton } from "../parts/blocks.js";
import { openSheet } from "../parts/sheet.js";
import { toast } from "../parts/toast.js";
import { words } from "../words.js";

// The browser saves it as it comes, since it may be larger than a phone's memory. The request
// before it brings up any need to sign in again, which a download could not.
async function download() {
  await get("/storage");
  h("a", { href: "/api/backup", download: "" }).click();
}

/** @param {File[]} files */
function restore([file]) {
  const bar = h("progress", { hidden: true, "aria-label": words.uploads.progress });
  const controller = new AbortController();
  const job = async () => {
    bar.hidden = false;
    const { restored } = await call("PUT", "/backup", file, { signal: controller.signal, onProgress: (share) => (bar.value = share) })
      .finally(() => (bar.hidden = true));
    toast(words.backup.restored(restored));
  };
  openSheet(words.backup.question, [h("p", {}, words.backup.warning(file.name)), bar], { label: words.backup.confirm, look: "danger", job })
    .addEventListener("close", () => controller.abort());
}

export async function backupSection() {
  return [
    card(words.backup.keep, h("p", { class: "soft" }, words.backup.keepAbout),
      button(words.backup.download, download, { icon: "download", look: "primary" })),
    card(words.backup.restore, h("p", { class: "soft" }, words.backup.restoreAbout),
      fileButton(words.backup.choose, restore, { icon: "upload", accept: ".zip,application/zip" })),
  ];
}
