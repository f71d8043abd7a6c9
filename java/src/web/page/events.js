// Unloads, alerts and incidents.

import { element, folded, note, redraw } from "./dom.js";
import { loaderName, printable, when } from "./format.js";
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

/** @param {Answers["alerts"]} answer */
export function showEvents({ alerts, incidents }) {
  const all = [
    ...alerts.map((it) => ({ ...it, what: "alert" })),
    ...incidents.map((it) => ({ ...it, what: "incident" })),
  ];
  all.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  redraw("events", all, () =>
    all.length === 0
      ? [note("There is none.")]
      : all.map((it) => folded(`${when(it.time)}: ${it.kind} ${it.what}`, it.text, false)),
  );
}
