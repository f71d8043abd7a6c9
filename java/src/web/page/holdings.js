// Holders as the rows of a table, and one holder with its trace.

import { classLink, siteViews } from "./class-dialog.js";
import { byId, element, say } from "./dom.js";
import { bytes, count, holderName, printable, signed, simpleName } from "./format.js";
import { table } from "./table.js";

/** @param {boolean} isChange @returns {(value: number, format: (value: number) => string) => string} */
const writer = (isChange) => (isChange ? signed : (value, format) => format(value));

/**
 * Opens its trace, its classes and where they were allocated.
 * @param {Pick<Holding, "name" | "trace" | "classes" | "allocationSites">} holding @param {boolean} isChange
 */
export function holderLink(holding, isChange) {
  const open = () => {
    const write = writer(isChange);
    /** @type {Column<Row>[]} */
    const columns = [
      { title: "Class", value: (row) => row.displayName, show: (row) => classLink(row) },
      { title: "Instances", value: (row) => row.instances, show: (row) => write(row.instances, count) },
      { title: "Bytes", value: (row) => row.bytes, show: (row) => write(row.bytes, bytes) },
    ];
    say("holding-name", printable(holding.name));
    say("holding-trace", holding.trace.text);
    byId("holding-classes").replaceChildren(
      table(columns, holding.classes).node,
      ...siteViews(holding.allocationSites),
    );
    /** @type {HTMLDialogElement} */ (byId("holding")).showModal();
  };
  const label = holderName(holding.name, holding.trace.field !== null);
  return element("button", { type: "button", className: "link", title: printable(holding.name), onclick: open }, label);
}

/** @param {Class[]} classes */
export function classLinks(classes) {
  const links = classes.map((type) => classLink(type, simpleName(type.displayName)));
  return element("span", {}, ...links.flatMap((link, i) => (i === 0 ? [link] : [", ", link])));
}

/** @param {Holding[]} holdings @param {boolean} isChange @param {Column<Holding>[]} more */
export function holdingsTable(holdings, isChange, more = []) {
  const write = writer(isChange);
  /** @type {Column<Holding>[]} */
  const columns = [
    { title: "Holder", value: (it) => it.name, show: (it) => holderLink(it, isChange) },
    { title: isChange ? "Gained" : "Bytes", value: (it) => it.bytes, show: (it) => write(it.bytes, bytes) },
    { title: "Objects", value: (it) => it.instances, show: (it) => write(it.instances, count) },
    {
      title: "Mostly",
      value: (it) => it.classes[0]?.displayName ?? "",
      show: (it) => classLinks(it.classes.slice(0, 2)),
    },
    ...more,
  ];
  return table(columns, holdings, 10).node;
}
