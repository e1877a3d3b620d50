// Has the browser ask before a tab with unsaved work is closed.

/** @type {(() => boolean)[]} */
const checks = [];

/** @param {() => boolean} check */
export function guard(check) {
  checks.push(check);
}

export const hasUnsavedWork = () => checks.some((check) => check());

addEventListener("beforeunload", (event) => {
  if (!hasUnsavedWork()) return;
  event.preventDefault();
  event.returnValue = "unsaved";
});
