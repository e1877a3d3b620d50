// Has the browser ask before a tab with unsaved work is closed.

/** @type {(() => boolean)[]} */
const checks = [];

/** @param {() => boolean} hasUnsavedWork */
export function guard(hasUnsavedWork) {
  checks.push(hasUnsavedWork);
}

addEventListener("beforeunload", (event) => {
  if (!checks.some((check) => check())) return;
  event.preventDefault();
  event.returnValue = "unsaved";
});
