// Lists of the objects of a graph, and the dialog for one of them.

import { canGet, get } from "./api.js";
import { attempt, byId, element, note, say } from "./dom.js";
import { bytes, count, printable } from "./format.js";

const OBJECTS_AT_ONCE = 25;
const MORE_OBJECTS = 200;

/** The id of the graph that is shown. */
let exploredGraph = 0;

/** What the dialog has shown, the latest last. @type {(() => Promise<void>)[]} */
let objectTrail = [];

/** The numbers of the objects in the dialog mean others in a new graph. @param {number} id */
export function exploreGraph(id) {
  exploredGraph = id;
  /** @type {HTMLDialogElement} */ (byId("object")).close();
}

/** A query about the graph that is shown. @param {Record<string, string | number | boolean>} parameters */
export function graphQuery(parameters) {
  const pairs = Object.entries({ graph: exploredGraph, ...parameters });
  return `?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&")}`;
}

/** @param {string} label @param {() => Promise<void>} show */
function dialogLink(label, show) {
  const onclick = () => {
    const dialog = /** @type {HTMLDialogElement} */ (byId("object"));
    objectTrail = [...(dialog.open ? objectTrail : []), show];
    if (!dialog.open) {
      byId("object-parts").replaceChildren();
      dialog.showModal();
    }
    return attempt(show);
  };
  return element("button", { type: "button", className: "link", onclick }, label);
}

export function listenToObjectDialog() {
  byId("object-back").onclick = () => {
    objectTrail.pop();
    return attempt(objectTrail[objectTrail.length - 1]);
  };
}

/** @param {string} name @param {string} facts @param {[string, ...Node[]][]} parts each under its title */
function fillObjectDialog(name, facts, parts) {
  say("object-name", name);
  say("object-facts", facts);
  byId("object-back").hidden = objectTrail.length < 2;
  byId("object-parts").replaceChildren(...parts.flatMap(([title, ...nodes]) => [element("h3", {}, title), ...nodes]));
  byId("object-name").focus();
}

/** Text alone where the page has no way to them. @param {string} className as in source code */
export function instancesLink(className, label = printable(className)) {
  if (!canGet(`instance-paths${graphQuery({ class: className })}`)) {
    return label;
  }
  return dialogLink(label, async () => {
    const { traces } = await get("instance-paths", graphQuery({ class: className }));
    const instances = await objectList({ class: className }, "It has no instance.");
    const paths = traces.map((it, i) =>
      element(
        "details",
        { open: i === 0 },
        element("summary", {}, `${count(it.count)} in ${printable(it.field ?? it.root)}`),
        element("pre", { tabIndex: 0 }, it.text),
      ),
    );
    fillObjectDialog(printable(className), "", [
      ["Its instances, most retained first", instances],
      ["Paths from the roots", ...paths],
    ]);
  });
}

/** @param {number} id */
async function showObject(id) {
  const { object, trace } = await get("object", graphQuery({ object: id }));
  const [retained, references, referrers] = await Promise.all([
    objectList({ list: "retained", object: id }, "It keeps nothing alive alone."),
    objectList({ list: "references", object: id }, "It refers to nothing."),
    objectList({ list: "referrers", object: id }, "No object refers to it."),
  ]);
  const facts = `Object ${id} has ${bytes(object.bytes)} itself, and retains ${bytes(object.retainedBytes)}.`;
  const all = instancesLink(object.className, `All instances of ${printable(object.className)}`);
  fillObjectDialog(object.words, facts, [
    ["Path from a root", element("pre", { tabIndex: 0 }, trace.text), element("p", {}, all)],
    ["What it alone keeps alive", retained],
    ["What it refers to", references],
    ["Who refers to it", referrers],
  ]);
}

/** A row that unfolds into what its object dominates. @param {GraphObject} object */
function objectRow(object) {
  const below = { list: "retained", object: object.id };
  const canOpen = canGet(`object${graphQuery({ object: object.id })}`);
  const toggle = element("button", { type: "button", className: "link unfold", ariaExpanded: "false" });
  toggle.ariaLabel = `What ${object.words} keeps alive`;
  toggle.disabled = object.dominated === 0 || !canOpen;
  const row = element(
    "li",
    {},
    element(
      "div",
      {},
      toggle,
      element("span", { className: "size" }, bytes(object.retainedBytes)),
      element(
        "span",
        {},
        object.via === null ? "" : `${object.via}: `,
        canOpen ? dialogLink(object.words, () => showObject(object.id)) : object.words,
      ),
    ),
  );
  toggle.onclick = () =>
    attempt(async () => {
      const opens = toggle.ariaExpanded === "false";
      const list = opens ? [await objectList(below, "")] : [];
      row.replaceChildren(row.children[0], ...list);
      toggle.ariaExpanded = String(opens);
      toggle.focus();
    });
  return row;
}

/**
 * The first objects of a list, and a button for more.
 * @param {Record<string, string | number>} which @param {string} ifEmpty
 */
export async function objectList(which, ifEmpty) {
  const list = element("ul", { className: "objects" });
  const more = element("button", { type: "button" });
  /** @param {number} limit */
  const extend = async (limit) => {
    const start = list.children.length;
    const page = await get("objects", graphQuery({ ...which, start, limit }));
    // A second press may have overtaken this one.
    list.append(...page.objects.slice(list.children.length - start).map(objectRow));
    more.hidden = list.children.length >= page.length;
    more.textContent = `Show more (${count(page.length - list.children.length)} left)`;
  };
  more.onclick = () => attempt(() => extend(MORE_OBJECTS));
  await extend(OBJECTS_AT_ONCE);
  return list.children.length === 0 ? note(ifEmpty) : element("div", {}, list, more);
}
