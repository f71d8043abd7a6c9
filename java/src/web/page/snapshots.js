// The classes and loaders of one snapshot, and the changes between two.

import { canGet, get, isReport, urlOf } from "./api.js";
import { classLink } from "./class-dialog.js";
import { attempt, byId, note, say } from "./dom.js";
import { bytes, count, loaderName, millis, signed, when } from "./format.js";
import { fillPicker, picker } from "./picker.js";
import { table } from "./table.js";

/** @type {ReturnType<typeof table<Row>> | undefined} */
let histogram;

/** What each table shows. To draw that again would undo the reader's sorting. */
const shownIds = { snapshot: "", diff: "" };

export function listenToPickers() {
  picker("snapshot").onchange = () => attempt(showSnapshot);
  picker("from").onchange = picker("to").onchange = () => attempt(showDiff);
  byId("search").oninput = search;
}

/**
 * Offers these snapshots. What is shown stays, as each fetch costs the application.
 * @param {Point[]} all @param {number} [wanted] the id of one to show
 */
export async function offerSnapshots(all, wanted) {
  const points = all.filter((point) => canGet(`snapshot?id=${point.id}`));
  const wasEmpty = picker("snapshot").length === 0;
  const hadNoDiff = picker("from").value === picker("to").value;
  for (const select of ["snapshot", "from", "to"].map(picker)) {
    const options = points.map(
      (it) => new Option(`${when(it.id)}, ${bytes(it.totalBytes)} ${it.scope.toLowerCase()}`, String(it.id)),
    );
    fillPicker(select, options);
  }
  if (points.length === 0) {
    say("classes-note", "There is no snapshot yet.");
    return;
  }
  const shown = String((points.find((it) => it.id === wanted) ?? points[points.length - 1]).id);
  if (wanted || wasEmpty) {
    picker("snapshot").value = shown;
    await showSnapshot();
  }
  if (wanted || hadNoDiff) {
    picker("to").value = shown;
    await showDiff();
  }
}

/** @param {(value: number, format: (value: number) => string) => string} write @returns {Column<Row>[]} */
function classColumns(write) {
  return [
    { title: "Class", value: (row) => row.displayName, show: (row) => classLink(row) },
    { title: "Instances", value: (row) => row.instances, show: (row) => write(row.instances, count) },
    { title: "Bytes", value: (row) => row.bytes, show: (row) => write(row.bytes, count) },
    { title: "Loader", value: (row) => loaderName(row.loader) },
  ];
}

function search() {
  const text = /** @type {HTMLInputElement} */ (byId("search")).value.trim().toLowerCase();
  histogram?.filter((row) =>
    `${row.displayName} ${row.loader.name} ${row.loader.className}`.toLowerCase().includes(text),
  );
}

async function showSnapshot() {
  const id = picker("snapshot").value;
  const [snapshot, loaders] = await Promise.all([get("snapshot", `?id=${id}`), get("loaders", `?id=${id}`)]);
  if (id !== picker("snapshot").value || id === shownIds.snapshot) {
    return;
  }
  shownIds.snapshot = id;
  const { totalBytes, totalInstances, classes, jvm, engine, pauseMillis } = snapshot;
  const pause = pauseMillis === 0 ? "no pause" : `a pause of ${millis(pauseMillis)}`;
  say(
    "classes-note",
    `${bytes(totalBytes)} in ${count(totalInstances)} objects of ${count(classes.length)} classes. Java ${jvm.version} with ${jvm.collector}; counted on ${engine}, with ${pause}.`,
  );
  Object.assign(byId("download"), { hidden: isReport, href: urlOf(`download?id=${id}`) });
  histogram = table(
    classColumns((value, format) => format(value)),
    classes,
  );
  search();
  byId("histogram").replaceChildren(histogram.node);
  showLoaders(loaders);
}

/** @param {Answers["loaders"]} answer */
function showLoaders({ loaders, omitted }) {
  /** @type {Column<typeof loaders[0]>[]} */
  const columns = [
    { title: "Loader", value: (it) => loaderName(it.loader) },
    { title: "Parent", value: (it) => (it.parent ? loaderName(it.parent) : "") },
    { title: "First seen", value: (it) => it.firstSeen, show: (it) => when(it.firstSeen) },
    { title: "Classes", value: (it) => it.classCount, show: (it) => count(it.classCount) },
    { title: "Unloaded", value: (it) => it.unloadedClassCount, show: (it) => count(it.unloadedClassCount) },
    { title: "Bytes of their instances", value: (it) => it.bytes, show: (it) => bytes(it.bytes) },
  ];
  const rest = omitted > 0 ? [note(`${count(omitted)} smaller ones are left out.`)] : [];
  byId("loader-table").replaceChildren(table(columns, loaders, 10).node, ...rest);
}

async function showDiff() {
  const chosen = () => [picker("from").value, picker("to").value].map(Number).sort((a, b) => a - b);
  const [from, to] = chosen();
  const diff = from === to ? null : await get("diff", `?from=${from}&to=${to}`);
  const ids = [from, to].join();
  if (ids !== chosen().join() || ids === shownIds.diff) {
    return;
  }
  shownIds.diff = ids;
  byId("diff").replaceChildren(...(diff ? [table(classColumns(signed), diff.classes, 10).node] : []));
  const rest = diff?.omitted ? [`${count(diff.omitted)} smaller changes are left out.`] : [];
  const total =
    diff &&
    `${signed(diff.totalBytes, bytes)} and ${signed(diff.totalInstances, count)} objects, from ${when(from)} to ${when(to)}.`;
  say("changes-note", diff ? [total, ...diff.warnings, ...rest].join(" ") : "Choose two different snapshots.");
}
