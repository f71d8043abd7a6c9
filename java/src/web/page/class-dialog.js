// One class: its paths from the roots, and who refers to it.

import { canGet, get } from "./api.js";
import { attempt, byId, element, folded, note, say } from "./dom.js";
import { alertedHolderView } from "./events.js";
import { bytes, count, loaderName, printable, when } from "./format.js";
import { instancesLink } from "./objects.js";
import { pausingButton } from "./pausing.js";
import { table } from "./table.js";

const SHOWN_ALERTS = 3;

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
  ["class-instances", "class-found", "paths", "references"].forEach((id) => byId(id).replaceChildren());
  if (!dialog.open) {
    dialog.showModal();
  }
  dialog.querySelector("button")?.focus();
  attempt(() => fillClass(type));
}

/** @param {Class} type */
async function fillClass(type) {
  const query = `?class=${type.id}`;
  const [status, { growing }, { alerts }] = await Promise.all([get("status"), get("growth"), get("alerts")]);
  const growths = growing.filter((it) => [it.class, ...it.classes].some((row) => row.id === type.id));
  const paths = status.tracedClasses.includes(type.id) && canGet(`paths${query}`) ? await get("paths", query) : null;
  const references = status.hasReferences && canGet(`references${query}`) ? await get("references", query) : null;
  if (openClassId !== type.id) {
    return;
  }
  const again = () => fillClass(type);
  const instances = status.explorer ? instancesLink(type.displayName, "Explore its instances") : "";
  byId("class-instances").replaceChildren(...(typeof instances === "string" ? [] : [instances]));
  const found = [
    ...growths.flatMap(growthViews),
    ...alerts
      .filter((it) => it.className === type.displayName)
      .reverse()
      .slice(0, SHOWN_ALERTS)
      .map(alertedHolderView),
  ];
  byId("class-found").replaceChildren(...(found.length > 0 ? [element("h3", {}, "Growth and alerts"), ...found] : []));
  const none = paths?.traces.length === 0 ? " No instance was reachable then." : "";
  byId("paths").replaceChildren(
    note(paths ? `As of ${when(paths.takenAt)}.${none}` : "They have not been traced."),
    ...(paths?.traces ?? []).map((trace, i) => traceView(trace, i === 0)),
    ...pausingButton(paths ? "Trace the paths again" : "Trace the paths", "graph", `paths${query}`, again),
  );
  byId("references").replaceChildren(
    ...referenceViews(references),
    ...pausingButton("Count the references", "references", "snapshot?references=true", again),
  );
}

/** @param {Answers["growth"]["growing"][0]} growth */
function growthViews({ name, isHolder, field, heldAt, holders, allocationSites }) {
  const holder = isHolder ? name : field;
  const summary = `It grows${holder === null ? "" : ` in ${printable(holder)}`}${heldAt ? `, as of ${when(heldAt)}` : ""}`;
  return [...holders.map((text) => folded(summary, text, true)), ...siteViews(allocationSites)];
}

/** @param {Answers["references"] | null} answer */
function referenceViews(answer) {
  if (answer === null) {
    return [note("The references have not been counted.")];
  } else if (answer.instances === 0) {
    return [note(`They have not been counted for this class, which had no instance at ${when(answer.id)}.`)];
  }
  const counted = `As of ${when(answer.id)}, for ${count(answer.instances)} ${answer.instances === 1 ? "instance" : "instances"}.`;
  return answer.from.length === 0
    ? [note(`${counted} No object referred to it then, though a root may have.`)]
    : [note(counted), referenceTable(answer.from)];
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
