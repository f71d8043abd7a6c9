// The section that explores one graph: its dominator tree, its totals and its waste.

import { get } from "./api.js";
import { attempt, byId, element, note, say } from "./dom.js";
import { bytes, count, printable, signed, when } from "./format.js";
import { exploreGraph, graphQuery, instancesLink, listenToObjectDialog, objectList } from "./objects.js";
import { picker } from "./picker.js";
import { table } from "./table.js";

/** So that an answer that comes late does not replace a newer one. */
let explorerQuestions = 0;

/** @param {string} id */
const explorerInput = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} by */
async function totalsView(by) {
  const changes = explorerInput("explorer-changes").checked;
  const search = explorerInput("explorer-search").value.trim();
  const { totals, omitted } = await get("totals", graphQuery({ by, changes, ...(search ? { search } : {}) }));
  /** @param {(value: number) => string} format @param {number} value */
  const figure = (format, value) => (changes ? signed(value, format) : format(value));
  /** @type {Column<Total>[]} */
  const columns = [
    {
      title: "Name",
      value: (it) => it.name,
      show: (it) => (by === "class" ? instancesLink(it.name) : printable(it.name)),
    },
    { title: "Objects", value: (it) => it.instances, show: (it) => figure(count, it.instances) },
    { title: "Own bytes", value: (it) => it.bytes, show: (it) => figure(bytes, it.bytes) },
    { title: "Retained", value: (it) => it.retainedBytes, show: (it) => figure(bytes, it.retainedBytes) },
  ];
  const meaning =
    by === "thread"
      ? "A thread has the objects that only its own object and its stack keep alive."
      : "Retained are the objects themselves, and all that any one of them keeps alive alone.";
  const rest = omitted > 0 ? ` ${count(omitted)} more are left out, which a search finds.` : "";
  return [table(columns, totals).node, note(meaning + rest)];
}

async function wasteView() {
  const { waste, gap } = await get("waste", graphQuery({}));
  const entry = (/** @type {Answers["waste"]["waste"][0]} */ it) =>
    element(
      "details",
      {},
      element("summary", {}, it.headline),
      element("p", {}, it.advice),
      element("pre", { tabIndex: 0 }, it.trace.text),
    );
  const none = waste.length === 0 ? [note("No field wastes a kilobyte.")] : [];
  return [...(gap === null ? [] : [note(gap)]), ...none, ...waste.map(entry)];
}

async function treeView() {
  const meaning = "Each object keeps alive alone those that unfold below it. Its size includes them.";
  return [await objectList({ list: "retained", object: 0 }, ""), note(meaning)];
}

async function drawExplorer() {
  const [view, question] = [picker("explorer-view").value, ++explorerQuestions];
  byId("explorer-filters").hidden = view === "tree" || view === "waste";
  const nodes = await (view === "tree" ? treeView() : view === "waste" ? wasteView() : totalsView(view));
  if (question === explorerQuestions) {
    byId("explored").replaceChildren(...nodes);
  }
}

/** @param {Answers["status"]} status */
export async function showExplorer({ explorer: graph, live }) {
  exploreGraph(graph?.id ?? 0);
  byId("explorer").hidden = byId("explorer-link").hidden = graph === null && !live;
  byId("explorer-controls").hidden = graph === null;
  if (graph === null) {
    say("explorer-note", "One pause copies who refers to whom. After it, any object can be looked at with no pause.");
    return byId("explored").replaceChildren();
  }
  const size = `As of ${when(graph.id)}: ${count(graph.totalInstances)} objects with ${bytes(graph.totalBytes)}.`;
  const idle =
    graph.idleMillis === null
      ? []
      : [`It is freed after ${count(Math.ceil(graph.idleMillis / 1000))} seconds with no question.`];
  say("explorer-note", [size, ...idle, ...graph.warnings].join(" "));
  byId("explorer-changes-label").hidden = graph.earlier === null;
  explorerInput("explorer-changes").checked &&= graph.earlier !== null;
  say("explorer-earlier", `Changes since ${when(graph.earlier ?? 0)}`);
  await drawExplorer();
}

export function listenToExplorer() {
  for (const id of ["explorer-view", "explorer-search", "explorer-changes"]) {
    byId(id).addEventListener("input", () => attempt(drawExplorer));
  }
  listenToObjectDialog();
}
