// A profile as a flame graph: the roots are at the top, and each field is below the one that leads to it.

import { byId, element } from "./dom.js";
import { bytes, holderName, printable, signed } from "./format.js";

const BAR_PIXELS = 21;
const NARROWEST_BAR_PIXELS = 3;

/** From the whole heap to the bar that has the full width. @type {Bar[]} */
let flameTrail = [];

/** @type {{ isComparison: boolean, isByChange: boolean, growing: string[] }} */
let flameStyle = { isComparison: false, isByChange: false, growing: [] };

/** It stays zoomed in as far as the new heap has the same fields. @param {Bar | null} heap @param {typeof flameStyle} style */
export function showFlame(heap, style) {
  const names = flameTrail.slice(1).map((bar) => bar.name);
  flameStyle = style;
  flameTrail = heap ? [heap] : [];
  for (const name of heap ? names : []) {
    const next = flameTrail[flameTrail.length - 1].children.find((bar) => bar.name === name);
    if (!next) {
      break;
    }
    flameTrail.push(next);
  }
  paintFlame();
}

/** The way to the widest bar of that name, if one is drawn. @param {string} name */
export function flameTrailTo(name) {
  const bars = flameTrail.length === 0 ? [] : d3.hierarchy(flameTrail[0]).sum(ownWidth).descendants();
  const [widest] = bars.filter((it) => it.data.name === name).sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  return widest ? trailOf(widest) : null;
}

/** @param {import("d3-hierarchy").HierarchyNode<Bar>} node */
function trailOf(node) {
  return node
    .ancestors()
    .reverse()
    .map((it) => it.data);
}

/** @param {Bar[]} trail */
export function zoomFlame(trail) {
  flameTrail = trail;
  paintFlame();
  byId("flame").scrollTop = Math.max(0, trail.length - 4) * BAR_PIXELS;
  /** @type {HTMLElement | undefined} */ (byId("flame").children[trail.length - 1])?.focus();
}

/** Without the bars below it. What has gone keeps its width, so that a loss can be seen. @param {Bar} bar */
function ownWidth(bar) {
  const now = bar.children.reduce((left, it) => left - it.bytes, bar.bytes);
  const gain = bar.children.reduce((left, it) => left - it.bytesGained, bar.bytesGained);
  return flameStyle.isByChange ? Math.abs(gain) : Math.max(now, now - gain);
}

export function paintFlame() {
  const flame = byId("flame");
  flame.hidden = flameTrail.length === 0;
  if (flame.hidden) {
    return;
  }
  const above = flameTrail.slice(0, -1);
  const root = d3.hierarchy(flameTrail[above.length]).sum(ownWidth);
  /** @type {import("d3-hierarchy").PartitionLayout<Bar>} */
  const layout = d3.partition();
  const below = layout(root.sort((a, b) => (b.value ?? 0) - (a.value ?? 0)))
    .descendants()
    .filter((it) => it.depth > 0 && (it.x1 - it.x0) * flame.clientWidth >= NARROWEST_BAR_PIXELS);
  flame.replaceChildren(
    ...flameTrail.map((_, i) => flameBar(flameTrail.slice(0, i + 1), 0, 1)),
    ...below.map((it) => flameBar([...above, ...trailOf(it)], it.x0, it.x1)),
  );
  const rows = flameTrail.length + Math.max(0, ...below.map((it) => it.depth));
  flame.style.height = `${rows * BAR_PIXELS + 2}px`;
}

/** @param {Bar[]} trail from the whole heap to this bar @param {number} from @param {number} to parts of the width */
function flameBar(trail, from, to) {
  const bar = trail[trail.length - 1];
  const change = flameStyle.isComparison ? ` (${signed(bar.bytesGained, bytes)})` : "";
  const share = ((100 * bar.bytes) / Math.max(1, trail[0].bytes)).toFixed(1);
  const made = element(
    "button",
    {
      type: "button",
      title: `${printable(bar.name)}\n${bytes(bar.bytes)}${change}, ${share} % of the live heap`,
      onclick: () => zoomFlame(trail),
    },
    `${holderName(bar.name, bar.isField)}: ${bytes(bar.bytes)}${change}`,
  );
  Object.assign(made.style, {
    left: `${100 * from}%`,
    width: `${100 * (to - from)}%`,
    top: `${(trail.length - 1) * BAR_PIXELS}px`,
  });
  made.dataset.kind = kindOf(bar);
  if (flameStyle.isComparison) {
    const part = Math.abs(bar.bytesGained) / Math.max(1, bar.bytes, bar.bytes - bar.bytesGained);
    made.style.setProperty("--strength", `${Math.round(12 + 48 * Math.sqrt(part))}%`);
  }
  return made;
}

/** What decides its colour. @param {Bar} bar */
function kindOf(bar) {
  if (flameStyle.isComparison) {
    // Each profile differs a little from the last, and that is no change worth a colour.
    const isSame = Math.abs(bar.bytesGained) <= (flameStyle.isByChange ? 0 : bar.bytes / 200);
    return isSame ? "same" : bar.bytesGained > 0 ? "gain" : "loss";
  }
  if (flameStyle.growing.includes(bar.name)) {
    return "gain";
  }
  return bar.isField && !/^(java|javax|jdk|sun|com\.sun)\./.test(bar.name) ? "application" : "same";
}
