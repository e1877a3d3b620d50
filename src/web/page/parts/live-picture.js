// What the screen shows, fetched only while someone can see it.

import { send } from "../lib/api.js";
import { fill, h, styled } from "../lib/dom.js";
import { poll } from "../lib/poll.js";
import { words } from "../words.js";
import { icon } from "./icon.js";

/** @param {AbortSignal} signal */
export function livePicture(signal) {
  const image = h("img", { alt: words.now.picture, hidden: true });
  const cover = h("div", { class: "cover" });
  const element = h("div", { class: "television" }, image, cover);
  let isInView = true;
  let hasPicture = false;

  const observer = new IntersectionObserver((entries) => (isInView = entries[entries.length - 1].isIntersecting));
  observer.observe(element);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    URL.revokeObjectURL(image.src);
  });

  const refresh = poll(async () => {
    if (!isInView || !hasPicture) return;
    const width = element.clientWidth > 480 ? 960 : 640;
    const reply = await send("GET", `/screen/picture?width=${width}`, undefined, { signal });
    const old = image.src;
    image.src = URL.createObjectURL(reply.response);
    image.hidden = false;
    URL.revokeObjectURL(old);
  }, 1, signal);

  /** @param {import("../lib/types.js").Screen} screen */
  const update = (screen) => {
    const hadPicture = hasPicture;
    hasPicture = screen.running && screen.width > 0 && (screen.power || Boolean(screen.alert));
    if (screen.width > 0) styled(element, { aspect: screen.width / screen.height });
    cover.hidden = hasPicture;
    const why = !screen.running ? words.now.stopped : screen.width > 0 ? words.now.off : words.now.noDisplay;
    fill(cover, icon(screen.running ? "power" : "warning"), why, why === words.now.off && h("small", {}, words.now.offAdvice));
    if (hasPicture && !hadPicture) refresh();
  };
  return { element, update, refresh };
}
