// Unloads, alerts and incidents.

import { byId, element, folded, redraw, redrawList } from "./dom.js";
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

/** An incident leads with what has grown before it. @param {Happening & { what: string }} event */
function eventView({ time, kind, what, text, endedAt, grown = [] }) {
  const ended = endedAt ? `, which ended at ${when(endedAt)}` : "";
  const cause = grown
    .slice(0, 1)
    .map((it) => `, after ${holderName(it.name, it.field !== null)} gained ${bytes(it.bytes)}`);
  const view = folded(`${when(time)}: ${kind} ${what}${cause.join("")}${ended}`, text, false);
  view.firstElementChild?.after(...(grown.length > 0 ? [holdingsTable(grown, true)] : []));
  return view;
}

/** @param {Answers["alerts"]} answer */
export function showEvents({ alerts, incidents }) {
  const all = [
    ...alerts.map((it) => ({ ...it, what: "alert" })),
    ...incidents.map((it) => ({ ...it, what: it.isProvisional ? "provisional incident" : "incident" })),
  ];
  all.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  byId("no-events").hidden = all.length > 0;
  redrawList("events", all, (it) => [it.time, it.kind, it.what, it.text].join(), eventView);
}

/** Each has the time of its look, as the holder may have let go since. @param {Alert} alert */
export function alertedHolderView({ time, kind, holder, text, endedAt }) {
  const ended = endedAt ? `, which ended at ${when(endedAt)}` : "";
  return folded(
    `${holder === null ? "See" : `${printable(holder)}, by`} the ${kind} alert of ${when(time)}${ended}`,
    text,
    false,
  );
}

/** The latest alert for each holder, with the latest first. @param {Alert[]} alerts */
export function showAlertedHolders(alerts) {
  const latest = new Map(alerts.filter((it) => it.holder !== null).map((it) => [it.holder, it]));
  const sorted = [...latest.values()].sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  byId("alerted-title").hidden = sorted.length === 0;
  redrawList("alerted", sorted, (it) => it.holder ?? "", alertedHolderView);
}
