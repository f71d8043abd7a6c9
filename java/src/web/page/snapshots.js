// The classes and loaders of one snapshot, and the changes between two.

import { canGet, get, isReport, urlOf } from "./api.js";
import { classLink } from "./class-dialog.js";
import { attempt, byId, say } from "./dom.js";
import { bytes, count, loaderName, loaderWords, millis, signed, when } from "./format.js";
import { loaderLink, showLoaders } from "./loaders.js";
import { fillPicker, picker } from "./picker.js";
import { withProgress } from "./progress.js";
import { table } from "./table.js";

/** @type {ReturnType<typeof table<Row>> | undefined} */
let histogram;

/** What each table shows. To draw that again would undo the reader's sorting. */
const shownIds = { snapshot: "", diff: "" };

export function listenToPickers() {
  picker("snapshot").onchange = () => attempt(() => withProgress("Reading the snapshot", showSnapshot));
  picker("from").onchange = picker("to").onchange = () =>
    attempt(() => withProgress("Comparing the snapshots", showDiff));
  byId("search").oninput = search;
}

export function forgetSnapshots() {
  Object.assign(shownIds, { snapshot: "", diff: "" });
  histogram = undefined;
  ["snapshot", "from", "to", "histogram", "diff", "changes-note"].forEach((id) => byId(id).replaceChildren());
  showLoaders(null);
}

/**
 * Offers these snapshots. What is shown stays, as each fetch costs the application.
 * @param {Point[]} all @param {number} [wanted] the id of one to show
 */
export async function offerSnapshots(all, wanted) {
  const points = all.filter((point) => canGet(`snapshot?id=${point.id}`));
  const hadNoDiff = picker("from").value === picker("to").value || shownIds.diff !== chosenDiff().join();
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
  if (wanted || shownIds.snapshot !== picker("snapshot").value) {
    // A choice that is still on its way must outlast the polls that come meanwhile.
    const isChosen = shownIds.snapshot !== "" && points.some((it) => String(it.id) === picker("snapshot").value);
    picker("snapshot").value = isChosen && !wanted ? picker("snapshot").value : shown;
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
    { title: "Loader", value: (row) => loaderName(row.loader), show: (row) => loaderLink(row.loader) },
  ];
}

function search() {
  const text = /** @type {HTMLInputElement} */ (byId("search")).value.trim().toLowerCase();
  histogram?.filter((row) => `${row.displayName} ${loaderWords(row.loader)}`.toLowerCase().includes(text));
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
  await showLoaders(loaders);
}

function chosenDiff() {
  return [picker("from").value, picker("to").value].map(Number).sort((a, b) => a - b);
}

async function showDiff() {
  const [from, to] = chosenDiff();
  const query = `?from=${from}&to=${to}`;
  const diff = from !== to && canGet(`diff${query}`) ? await get("diff", query) : null;
  const ids = [from, to].join();
  if (ids !== chosenDiff().join() || ids === shownIds.diff) {
    return;
  }
  shownIds.diff = ids;
  byId("diff").replaceChildren(...(diff ? [table(classColumns(signed), diff.classes, 10).node] : []));
  const rest = diff?.omitted ? [`${count(diff.omitted)} smaller changes are left out.`] : [];
  const total =
    diff &&
    `${signed(diff.totalBytes, bytes)} and ${signed(diff.totalInstances, count)} objects, from ${when(from)} to ${when(to)}.`;
  const lacking = from === to ? "Choose two different snapshots." : "This saved page cannot compare those two.";
  say("changes-note", diff ? [total, ...diff.warnings, ...rest].join(" ") : lacking);
}
