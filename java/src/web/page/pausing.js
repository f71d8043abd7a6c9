// The buttons that stop the application. Each says for how long.

import { isReport, post } from "./api.js";
import { attempt, element } from "./dom.js";
import { millis } from "./format.js";
import { withProgress } from "./progress.js";

/** @type {Pauses | null} */
let expectedPauses = null;

/** @param {Pauses | null} pauses null where nothing can be asked */
export function expectPauses(pauses) {
  expectedPauses = isReport ? null : pauses;
  document.querySelectorAll("button.pausing").forEach((button) => button.dispatchEvent(new Event("expect")));
}

/**
 * None where nothing can be asked.
 * @param {string} label @param {keyof Pauses} kind @param {string} route @param {(answer: { id?: number }) => Promise<unknown>} then
 */
export function pausingButton(label, kind, route, then) {
  const button = element("button", { type: "button", className: "pausing" });
  const relabel = () => {
    const pause = expectedPauses?.[kind] ?? 0;
    button.textContent = `${label} (${pause === 0 ? "asks for a collection" : `pauses about ${millis(pause)}`})`;
  };
  button.addEventListener("expect", relabel);
  button.addEventListener("click", async () => {
    // A disabled button would lose the focus.
    if (button.ariaDisabled !== "true") {
      button.ariaDisabled = "true";
      await attempt(() => withProgress(label, () => post(route).then(then)));
      button.ariaDisabled = "false";
    }
  });
  relabel();
  return expectedPauses ? [button] : [];
}
