// Requests to the box. One that finds its session expired waits for a new sign-in and is sent again.

import { words } from "../words.js";

export class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} [detail] the server's own sentence
   */
  constructor(code, detail = "") {
    super(words.errors[code]?.(detail) ?? (detail || words.unknownError));
    this.code = code;
  }
}

/** @type {(error: unknown, code: string) => boolean} */
export const hasCode = (error, code) => error instanceof ApiError && error.code === code;

/** @type {(error: unknown) => boolean} */
export const wasCancelled = (error) => hasCode(error, "cancelled");

/**
 * Anything but an ApiError is a fault of the page, and so goes to the console too.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof ApiError) return error.message;
  console.error(error);
  return words.unknownError;
}

/** @type {import("./types.js").Session} */
export const session = { paired: true, user: null, csrf: null };

/** Filled in by main.js. */
export const hooks = {
  /** @type {() => Promise<void>} */
  signInAgain: () => Promise.resolve(),
  /** @type {(reachable: boolean) => void} */
  onReach: () => undefined,
};

/**
 * Joins an address, with each value escaped: url`/people/${name}`.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values
 */
export const url = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {(share: number) => void} [onProgress] of the upload
 * @property {number} [patience] seconds; a read gets 20, and a write as long as it takes
 */

/**
 * XMLHttpRequest, because fetch cannot tell how far an upload has come.
 * @param {string} method
 * @param {string} path
 * @param {unknown} body a Blob goes as it is, and anything else as JSON
 * @param {Options} options
 * @returns {Promise<XMLHttpRequest>}
 */
function transmit(method, path, body, { signal, onProgress, patience = method === "GET" ? 20 : 0 }) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw new ApiError("cancelled");
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open(method, `/api${path}`);
    request.responseType = "blob";
    request.timeout = patience * 1000;
    if (session.csrf) request.setRequestHeader("X-CSRF-Token", session.csrf);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    request.onload = () => resolve(request);
    request.onabort = () => reject(new ApiError("cancelled"));
    request.onerror = request.ontimeout = () => {
      hooks.onReach(false);
      reject(new ApiError("unreachable"));
    };
    signal?.addEventListener("abort", abort);
    request.onloadend = () => signal?.removeEventListener("abort", abort);
    if (body !== undefined) {
      request.setRequestHeader("Content-Type", body instanceof Blob ? "application/octet-stream" : "application/json");
    }
    request.send(body === undefined || body instanceof Blob ? body : JSON.stringify(body));
  });
}

/** @param {XMLHttpRequest} reply */
async function jsonOf(reply) {
  const isJson = reply.getResponseHeader("Content-Type")?.includes("json");
  return isJson ? JSON.parse(await reply.response.text()) : {};
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {Options} [options]
 * @returns {Promise<XMLHttpRequest>} whose response is a Blob
 */
export async function send(method, path, body, options = {}) {
  for (;;) {
    const { csrf, user } = session;
    const reply = await transmit(method, path, body, options);
    hooks.onReach(true);
    if (reply.status < 400) return reply;
    const { code = "", error = "" } = await jsonOf(reply);
    const mayHaveExpired = user && path !== "/session" && (reply.status === 401 || reply.status === 403);
    if (!mayHaveExpired) throw new ApiError(code, error);
    // Another tab may have signed in again, which changes the token.
    /** @type {import("./types.js").Session} */
    const now = await call("GET", "/session");
    if (!now.user) await hooks.signInAgain();
    else if (now.csrf !== csrf) Object.assign(session, now);
    else throw new ApiError(code, error);
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, body, options) {
  return jsonOf(await send(method, path, body, options));
}

/** @type {(path: string, signal?: AbortSignal) => Promise<any>} */
export const get = (path, signal) => call("GET", path, undefined, { signal });
