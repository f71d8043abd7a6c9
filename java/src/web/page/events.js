// Unloads, alerts and incidents.

import { element, folded, note, redraw } from "./dom.js";
import { bytes, holderName, loaderName, printable, when } from "./format.js";
import { holdingsTable } from "./holdings.js";
import { table } from "./table.js";

/** @param {Answers["unloaded"]} answer @param {boolean} isLive */
export function showUnloaded({ classes }, isLive) {
  /** @type {Column<Class>[]} */
  const columns = [
    { title: "Class", value: (type) => printable(type.displayName) },
    { title: "Loader", value: (type) => loaderName(type.loader) },
  ];
  redraw("unloaded", classes, () =>
    isLive ? [element("h3", {}, "Unloaded lately"), table(columns, classes, 5).node] : [],
  );
}

/** An incident leads with what has grown before it. @param {Happening} event @param {string} what */
function eventView({ time, kind, text, grown = [] }, what) {
  const cause = grown
    .slice(0, 1)
    .map((it) => `, after ${holderName(it.name, it.field !== null)} gained ${bytes(it.bytes)}`);
  const view = folded(`${when(time)}: ${kind} ${what}${cause.join("")}`, text, false);
  view.firstElementChild?.after(...(grown.length > 0 ? [holdingsTable(grown, true)] : []));
  return view;
}

/** @param {Answers["alerts"]} answer */
export function showEvents({ alerts, incidents }) {
  const all = [
    ...alerts.map((it) => ({ ...it, what: "alert" })),
    ...incidents.map((it) => ({ ...it, what: "incident" })),
  ];
  all.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  redraw("events", all, () => (all.length === 0 ? [note("There is none.")] : all.map((it) => eventView(it, it.what))));
}
