// One class: its paths from the roots, and who refers to it.

import { canGet, get } from "./api.js";
import { attempt, byId, element, folded, note, say } from "./dom.js";
import { bytes, count, loaderName, printable, when } from "./format.js";
import { pausingButton } from "./pausing.js";
import { table } from "./table.js";

let openClassId = 0;

/** @param {Class} type */
export function classLink(type, label = printable(type.displayName)) {
  return element("button", { type: "button", className: "link", onclick: () => openClass(type) }, label);
}

/** @param {Trace} trace @param {boolean} open @param {...Node} more */
export function traceView(trace, open, ...more) {
  return folded(`${bytes(trace.retainedBytes)} in ${printable(trace.field ?? trace.root)}`, trace.text, open, ...more);
}

/** @param {Site[]} sites */
export function siteViews(sites) {
  return sites.map((site) =>
    folded(`About ${bytes(site.bytes)} allocated here`, site.frames.map(printable).join("\n"), false),
  );
}

/** @param {Class} type */
function openClass(type) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("class"));
  openClassId = type.id;
  say("class-name", printable(type.displayName));
  say("class-loader", `Loader: ${loaderName(type.loader)}`);
  byId("paths").replaceChildren();
  byId("references").replaceChildren();
  if (!dialog.open) {
    dialog.showModal();
  }
  dialog.querySelector("button")?.focus();
  attempt(() => fillClass(type));
}

/** @param {Class} type */
async function fillClass(type) {
  const query = `?class=${type.id}`;
  const [status, { growing }] = await Promise.all([get("status"), get("growth")]);
  const growth = growing.find((it) => [it.class, ...it.classes].some((row) => row.id === type.id));
  const isTraced = status.tracedClasses.includes(type.id) && canGet(`paths${query}`);
  const traces = isTraced ? (await get("paths", query)).traces : (growth?.traces ?? []);
  const references = status.hasReferences && canGet(`references${query}`) ? await get("references", query) : null;
  if (openClassId !== type.id) {
    return;
  }
  const again = () => fillClass(type);
  byId("paths").replaceChildren(
    ...traces.map((trace, i) => traceView(trace, i === 0)),
    ...(traces.length > 0 ? [] : [note(isTraced ? "No instance is reachable." : "They have not been traced.")]),
    ...siteViews(growth?.allocationSites ?? []),
    ...pausingButton("Trace the paths", "graph", `paths${query}`, again),
  );
  byId("references").replaceChildren(
    note(references ? `As of ${when(references.id)}.` : "The references have not been counted."),
    ...(references ? [referenceTable(references.from)] : []),
    ...pausingButton("Count the references", "references", "snapshot?references=true", again),
  );
}

/** @param {Reference[]} references */
function referenceTable(references) {
  /** @type {Column<Reference>[]} */
  const columns = [
    { title: "From class", value: (it) => it.class.displayName, show: (it) => classLink(it.class) },
    { title: "References", value: (it) => it.count, show: (it) => count(it.count) },
    { title: "Bytes", value: (it) => it.bytes, show: (it) => bytes(it.bytes) },
  ];
  return table(columns, references, 10).node;
}
