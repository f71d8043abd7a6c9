// Says when the page is not current: the JVM is silent or gone, has been restarted, or refuses a part.

import { receivedAnswers, silenceMillis } from "./api.js";
import { attempt, byId, say } from "./dom.js";
import { when } from "./format.js";
import { isWorking } from "./progress.js";
import { saveReceived } from "./saving.js";

/** A JVM that is silent for so long is said to be frozen. While it works for this page, it has more time. */
const FROZEN_MILLIS = 5000;
const FROZEN_AT_WORK_MILLIS = 45_000;

/** Why the last status did not come; empty if it did. */
let statusFailure = "";

/** @type {string[]} */
let partFailures = [];

function showConnection() {
  const { at } = receivedAnswers();
  const isFrozen = silenceMillis() > (isWorking() ? FROZEN_AT_WORK_MILLIS : FROZEN_MILLIS);
  const cause = isFrozen ? "The JVM does not answer. It may be frozen, or in a long pause." : statusFailure;
  const stale = at === 0 ? "" : ` This is what it said last, at ${when(at)}.`;
  const lacks = cause === "" ? partFailures.join(" ") : cause + stale;
  document.body.classList.toggle("stale", cause !== "");
  say("notice", lacks);
}

/** @param {string} failure empty if the status has come */
export function noteStatus(failure) {
  statusFailure = failure;
  showConnection();
}

/** @param {Map<string, string[]>} parts those that could not be had, by the reason */
export function noteParts(parts) {
  partFailures = [...parts].map(([why, names]) => `Not up to date: ${names.join(", ")}. ${why}`);
  showConnection();
}

export function watchConnection() {
  setInterval(showConnection, 1000);
}

/** @param {Received} earlier what the page had of the JVM before */
export function noteRestart(earlier) {
  say(
    "restart-text",
    `The JVM has been restarted, and the page now shows the new one. The earlier one last answered at ${when(earlier.at)}.`,
  );
  byId("restart").hidden = false;
  byId("save-earlier").onclick = () => attempt(() => saveReceived(earlier));
}
