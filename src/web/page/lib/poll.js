import { ApiError } from "./api.js";

/**
 * Runs a job again and again, one at a time, while the page can be seen. A failed request is the
 * job's or the connection banner's to report.
 * @param {() => Promise<unknown>} job
 * @param {number} seconds between one run and the next
 * @param {AbortSignal} signal
 */
export function poll(job, seconds, signal) {
  let timer = 0;
  let isBusy = false;
  const run = async () => {
    clearTimeout(timer);
    if (isBusy || signal.aborted || document.hidden) return;
    isBusy = true;
    try {
      await job();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
    } finally {
      isBusy = false;
      timer = setTimeout(run, seconds * 1000);
    }
  };
  document.addEventListener("visibilitychange", run, { signal });
  timer = setTimeout(run, seconds * 1000);
  return run;
}
