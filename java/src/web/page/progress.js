// Says that long work goes on, and for how long it has.

import { byId, say } from "./dom.js";

/** Work that is quicker would only make it flicker. */
const PROGRESS_AFTER_MILLIS = 400;

/** @type {Set<{ label: string, since: number }>} */
const workUnderWay = new Set();

export const isWorking = () => workUnderWay.size > 0;

function showProgress() {
  const [work] = workUnderWay;
  const millis = work ? Date.now() - work.since : 0;
  byId("progress").hidden = millis < PROGRESS_AFTER_MILLIS;
  say("progress-text", work ? `${work.label}… ${Math.floor(millis / 1000)} s` : "");
}

/**
 * @template T
 * @param {string} label @param {() => Promise<T>} work
 */
export async function withProgress(label, work) {
  const entry = { label, since: Date.now() };
  const timer = setInterval(showProgress, PROGRESS_AFTER_MILLIS / 2);
  workUnderWay.add(entry);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    workUnderWay.delete(entry);
    showProgress();
  }
}
