// The verdict, the findings after it, and the buttons that ask for more.

import { classLink } from "./class-dialog.js";
import { byId, element, note, redraw, redrawList, say } from "./dom.js";
import { printable, simpleName, when } from "./format.js";

/** @param {Finding} finding */
function findingView({ level, time, headline, detail, field, evidence }) {
  const mark = element("b", {}, level);
  mark.dataset.level = level;
  const holder = field === null ? [] : [" Held by ", element("code", {}, printable(field)), "."];
  return element(
    "details",
    {},
    element(
      "summary",
      {},
      mark,
      ` ${headline}`,
      ...holder,
      element("span", { className: "quiet" }, ` As of ${when(time ?? 0)}. ${detail}`),
    ),
    evidence === "" ? note("There is no more on it.") : element("pre", { tabIndex: 0 }, evidence),
  );
}

/** @param {Answers["status"]} status */
export function showVerdict({ verdict, limitations }) {
  byId("verdict").dataset.level = verdict.level;
  say("level", verdict.level);
  say("verdict-time", verdict.time === null ? "" : when(verdict.time));
  say("headline", verdict.headline);
  say("detail", verdict.detail);
  say("field", printable(verdict.field ?? ""));
  byId("holder").hidden = verdict.field === null;
  say("evidence", verdict.evidence);
  redrawList("findings", verdict.others, (it) => [it.kind, it.field ?? it.class?.id ?? it.time].join(), findingView);
  redraw("limitations", limitations, () => limitations.map((text) => element("li", {}, text)));
  const type = verdict.class;
  redraw("more", type?.id, () => (type ? [classLink(type, `More on ${simpleName(type.displayName)}`)] : []));
}
