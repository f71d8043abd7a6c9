// The loaders of one snapshot, and why one of them is alive.

import { canGet, get, isReport } from "./api.js";
import { traceView } from "./class-dialog.js";
import { attempt, byId, element, note, say } from "./dom.js";
import { bytes, count, loaderName, loaderWords, printable, when } from "./format.js";
import { pausingButton } from "./pausing.js";
import { table } from "./table.js";

/** Those of the snapshot that is shown, as far as the server lists them unasked. @type {Answers["loaders"] | null} */
let listedLoaders = null;

let openLoaderId = 0;

const loaderSearch = () => /** @type {HTMLInputElement} */ (byId("loader-search")).value.trim().toLowerCase();

export function listenToLoaderSearch() {
  byId("loader-search").oninput = () => attempt(searchLoaders);
}

/** @param {Answers["loaders"] | null} answer */
export function showLoaders(answer) {
  listedLoaders = answer;
  return searchLoaders();
}

async function searchLoaders() {
  const [listed, text] = [listedLoaders, loaderSearch()];
  if (listed === null) {
    return byId("loader-table").replaceChildren();
  }
  const found =
    text !== "" && listed.omitted > 0 && !isReport
      ? await get("loaders", `?id=${listed.id}&search=${encodeURIComponent(text)}`)
      : { ...listed, loaders: listed.loaders.filter((it) => loaderWords(it.loader).toLowerCase().includes(text)) };
  if (listed === listedLoaders && text === loaderSearch()) {
    drawLoaders(found);
  }
}

/** @param {Answers["loaders"]} answer */
function drawLoaders({ id, loaders, omitted }) {
  /** @type {Column<typeof loaders[0]>[]} */
  const columns = [
    { title: "Loader", value: (it) => loaderName(it.loader), show: (it) => loaderLink(it.loader) },
    { title: "Parent", value: (it) => (it.parent ? loaderName(it.parent) : "") },
    { title: "First seen", value: (it) => it.firstSeen, show: (it) => when(it.firstSeen) },
    { title: "Classes", value: (it) => it.classCount, show: (it) => count(it.classCount) },
    { title: "Unloaded", value: (it) => it.unloadedClassCount, show: (it) => count(it.unloadedClassCount) },
    { title: "Bytes of their instances", value: (it) => it.bytes, show: (it) => bytes(it.bytes) },
  ];
  const rest = omitted > 0 ? ` ${count(omitted)} smaller ones are left out.` : "";
  byId("loader-table").replaceChildren(
    note(`As of ${when(id)}, the snapshot that is chosen under Classes.${rest}`),
    table(columns, loaders, 10).node,
  );
}

/** The bootstrap loader is no object, and nothing holds it. @param {Loader} loader */
export function loaderLink(loader) {
  const open = () => {
    const dialog = /** @type {HTMLDialogElement} */ (byId("loader"));
    openLoaderId = loader.id;
    say("loader-name", loaderName(loader));
    say("loader-class", printable(loader.className));
    byId("loader-paths").replaceChildren();
    dialog.showModal();
    attempt(() => fillLoader(loader));
  };
  const label = loaderName(loader);
  return loader.id === 0 ? label : element("button", { type: "button", className: "link", onclick: open }, label);
}

/** @param {Loader} loader */
async function fillLoader(loader) {
  const query = `?loader=${loader.id}`;
  const isTraced = (await get("status")).tracedLoaders.includes(loader.id) && canGet(`paths${query}`);
  const paths = isTraced ? await get("paths", query) : null;
  const ask = pausingButton("Find what keeps it alive", "graph", `paths${query}`, () => fillLoader(loader));
  const unasked = ask.length > 0 ? "That has not been asked." : "That can be asked only of a running JVM.";
  const none = paths?.traces.length === 0 ? " Nothing holds it, so a collection will unload it." : "";
  if (openLoaderId === loader.id) {
    byId("loader-paths").replaceChildren(
      note(paths ? `As of ${when(paths.takenAt)}.${none}` : unasked),
      ...(paths?.traces ?? []).map((trace, i) => traceView(trace, i === 0)),
      ...ask,
    );
  }
}
