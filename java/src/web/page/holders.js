// The treemap of retained memory, and the places where it piles up.

import { classLink, traceView } from "./class-dialog.js";
import { byId, element, say } from "./dom.js";
import { bytes, count, printable, simpleName, when } from "./format.js";
import { table } from "./table.js";

const TREEMAP_LEVELS = 3;
const TREEMAP_HUES = [14, 214, 42, 152, 270, 186, 328, 72];
const TILE_TITLE_PIXELS = 20;
const BLANK_SPACE =
  "Each tile keeps alive what is in it. The space left over is its own objects, and what is too small to show.";

/** From the whole heap to the group that is shown. @type {Group[]} */
let treemapTrail = [];

/** @param {Answers["suspects"] | null} answer */
export function showHolders(answer) {
  say(
    "holders-note",
    answer
      ? [`As of ${when(answer.takenAt)}.`, BLANK_SPACE, ...answer.gaps].join(" ")
      : "There is no graph of the objects, from which this is drawn.",
  );
  /** @type {Column<Row>[]} */
  const columns = [
    { title: "In it", value: (row) => row.displayName, show: (row) => classLink(row) },
    { title: "Instances", value: (row) => row.instances, show: (row) => count(row.instances) },
    { title: "Bytes", value: (row) => row.bytes, show: (row) => bytes(row.bytes) },
  ];
  const suspects = answer?.suspects ?? [];
  byId("suspects").replaceChildren(
    ...suspects.map((it, i) => traceView(it.trace, i === 0, table(columns, it.contents).node)),
  );
  treemapTrail = answer ? [{ ...answer.tree, children: answer.tree.children.map(joined) }] : [];
  paintTreemap();
}

/** Groups that only lead to the next become one. @param {Group} group @returns {Group} */
function joined(group) {
  const chain = [group];
  for (let next = group.children[0]; next?.retainedBytes >= 0.95 * group.retainedBytes; next = next.children[0]) {
    chain.push(next);
  }
  const isPart = (/** @type {Group} */ it) => /^java\..*(\$|\[\]$)/.test(it.name);
  const named = chain.filter((it, i) => !isPart(it) || i === chain.length - 1);
  const name = named
    .slice(-4)
    .map((it) => simpleName(it.name))
    .join(" › ");
  return { name, retainedBytes: group.retainedBytes, children: chain[chain.length - 1].children.map(joined) };
}

/** @param {Group[]} trail */
function zoomTo(trail) {
  treemapTrail = trail;
  paintTreemap();
  /** @type {HTMLElement} */ (byId("trail").lastElementChild).focus();
}

export function paintTreemap() {
  const map = byId("treemap");
  map.hidden = treemapTrail.length === 0;
  const crumb = (/** @type {Group} */ group, /** @type {number} */ i) =>
    element(
      "button",
      { type: "button", onclick: () => zoomTo(treemapTrail.slice(0, i + 1)) },
      `${group.name}: ${bytes(group.retainedBytes)}`,
    );
  byId("trail").replaceChildren(...treemapTrail.map(crumb));
  if (map.hidden) {
    return;
  }
  const ownBytes = (/** @type {Group} */ group) =>
    group.children.reduce((left, it) => left - it.retainedBytes, group.retainedBytes);
  const root = d3.hierarchy(treemapTrail[treemapTrail.length - 1]).sum((group) => Math.max(0, ownBytes(group)));
  /** @type {import("d3-hierarchy").TreemapLayout<Group>} */
  const layout = d3.treemap();
  layout
    .size([map.clientWidth, map.clientHeight])
    .paddingOuter((node) => (node.depth ? 3 : 0))
    .paddingTop((node) => (node.depth ? TILE_TITLE_PIXELS : 0));
  const isVisible = (/** @type {Tile} */ it) =>
    it.depth > 0 && it.depth <= TREEMAP_LEVELS && it.x1 - it.x0 > 8 && it.y1 - it.y0 > 8;
  map.replaceChildren(...layout(root).descendants().filter(isVisible).map(tile));
}

/** @typedef {import("d3-hierarchy").HierarchyRectangularNode<Group>} Tile */

/** @param {Tile} node */
function tile(node) {
  const [root, ...below] = node.ancestors().reverse();
  const title = `${printable(node.data.name)}: ${bytes(node.data.retainedBytes)}`;
  const trail = [...treemapTrail, ...below.map((it) => it.data).filter((group) => group.children.length > 0)];
  const made = element("button", { type: "button", title, onclick: () => zoomTo(trail) }, title);
  Object.assign(made.style, {
    left: `${node.x0}px`,
    top: `${node.y0}px`,
    width: `${node.x1 - node.x0}px`,
    height: `${node.y1 - node.y0}px`,
  });
  made.style.setProperty("--hue", String(TREEMAP_HUES[(root.children ?? []).indexOf(below[0]) % TREEMAP_HUES.length]));
  made.style.setProperty("--depth", String(node.depth - 1));
  return made;
}
