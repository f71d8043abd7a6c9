// The runs of a recording, among which the reader chooses.

import { canOpenRun } from "./api.js";
import { byId, element, redraw } from "./dom.js";
import { printable } from "./format.js";

/** @param {Run} run @param {boolean} isShown */
function runView({ id, fate, hasDied }, isShown) {
  const name = `Run ${printable(id)}`;
  const canOpen = !isShown && canOpenRun(id);
  const remark = isShown ? " It is shown here." : canOpen ? "" : " This file does not have it; give report its --run.";
  return element(
    "li",
    { className: hasDied ? "died" : "", ariaCurrent: String(isShown) },
    canOpen ? element("a", { href: `?run=${encodeURIComponent(id)}` }, name) : name,
    ` ${fate}.${remark}`,
  );
}

/** Those that have died are first, and then the latest. @param {Answers["status"]} status */
export function showRuns({ runs, runId }) {
  const sorted = [...runs].reverse().sort((a, b) => Number(b.hasDied) - Number(a.hasDied));
  byId("runs").hidden = runs.length < 2;
  redraw("run-list", sorted, () => sorted.map((it) => runView(it, it.id === runId)));
}
