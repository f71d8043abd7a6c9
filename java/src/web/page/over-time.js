// Live bytes over time, stacked by class, and what keeps growing.

import { classLink } from "./class-dialog.js";
import { byId, element, note, redraw } from "./dom.js";
import { bytes, printable, simpleName } from "./format.js";
import { table } from "./table.js";

const SERIES_COLORS = ["#e4572e", "#4c8be0", "#f0b429", "#3bab7a", "#a274d6", "#38b6c9", "#e07bb0", "#9aa83a"];
const REST_COLOR = "#8a93a3";

/** @type {InstanceType<typeof uPlot> | undefined} */
let plot;

const chartSize = () => ({ width: byId("chart").clientWidth, height: 260 });
const themeColor = (/** @type {string} */ name) => () => getComputedStyle(document.body).getPropertyValue(name);

/** For another width or theme. */
export function repaintChart() {
  plot?.setSize(chartSize());
  plot?.redraw(false, true);
}

/** @param {Answers["history"]} history */
export function showChart({ classes, snapshots }) {
  // A snapshot of all objects has garbage.
  const points = snapshots.filter((point) => point.scope !== "ALL");
  const legend = plot?.series
    .slice(1)
    .map((it) => it.label)
    .join();
  const labels = ["other classes", ...classes.map((type) => simpleName(type.displayName)).reverse()];
  const colors = [REST_COLOR, ...SERIES_COLORS.slice(0, classes.length).reverse()];
  // Each series is a running sum, and the highest is painted first.
  const sums = classes.map((_, i) => points.map((point) => point.bytes.slice(0, i + 1).reduce((a, b) => a + b)));
  /** @type {import("uplot").AlignedData} */
  const data = [points.map((point) => point.id / 1000), points.map((point) => point.totalBytes), ...sums.reverse()];
  if (plot && points.length > 1 && legend === labels.join()) {
    plot.setData(data);
    return;
  }
  plot?.destroy();
  plot = undefined;
  byId("chart").replaceChildren(...(points.length < 2 ? [note("A chart takes two snapshots.")] : []));
  if (points.length > 1) {
    plot = new uPlot(chartOptions(labels, colors), data, byId("chart"));
  }
}

/** @param {string[]} labels @param {string[]} colors @returns {import("uplot").Options} */
function chartOptions(labels, colors) {
  const axis = { stroke: themeColor("--quiet"), grid: { stroke: themeColor("--line"), width: 1 } };
  /** @type {import("uplot").Series.Value} */
  const ownBytes = (chart, _, series, at) => {
    const index = at ?? chart.data[0].length - 1;
    return bytes((chart.data[series][index] ?? 0) - (chart.data[series + 1]?.[index] ?? 0));
  };
  const series = labels.map((label, i) => ({
    label,
    fill: colors[i],
    stroke: colors[i],
    points: { show: false },
    value: ownBytes,
  }));
  const steps = Array.from({ length: 45 }, (_, power) => 2 ** power);
  return {
    ...chartSize(),
    series: [{}, ...series],
    scales: { y: { range: (_, __, most) => [0, most * 1.05] } },
    axes: [axis, { ...axis, size: 76, incrs: steps, values: (_, ticks) => ticks.map(bytes) }],
  };
}

/** @param {Answers["growth"]} growth */
export function showGrowth({ growing }) {
  /** @type {Column<typeof growing[0]>[]} */
  const columns = [
    { title: "Class", value: (it) => it.class.displayName, show: (it) => classLink(it.class) },
    { title: "Gained", value: (it) => it.bytesGained, show: (it) => bytes(it.bytesGained) },
    { title: "A minute", value: (it) => it.bytesPerMinute, show: (it) => bytes(it.bytesPerMinute) },
    { title: "Held by", value: (it) => printable(it.traces[0]?.field ?? "") },
  ];
  redraw("growth", growing, () =>
    growing.length === 0 ? [] : [element("h3", {}, "What keeps growing"), table(columns, growing, 5).node],
  );
}
