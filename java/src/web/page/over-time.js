// Live bytes over time, stacked by class; what keeps growing; and the holders over time.

import { classLink } from "./class-dialog.js";
import { byId, element, note, redraw, say } from "./dom.js";
import { bytes, holderName, printable, simpleName, when } from "./format.js";
import { classLinks, holderLink } from "./holdings.js";
import { table } from "./table.js";

const SERIES_COLORS = ["#e4572e", "#4c8be0", "#f0b429", "#3bab7a", "#a274d6", "#38b6c9", "#e07bb0", "#9aa83a"];
const REST_COLOR = "#8a93a3";

/** By the id of the element that has it. @type {Map<string, InstanceType<typeof uPlot>>} */
const plots = new Map();

const chartSize = () => ({ width: byId("chart").clientWidth, height: 220 });
const themeColor = (/** @type {string} */ name) => () => getComputedStyle(document.body).getPropertyValue(name);

/** For another width or theme. */
export function repaintChart() {
  for (const plot of plots.values()) {
    plot.setSize(chartSize());
    plot.redraw(false, true);
  }
}

/**
 * A chart with the same lines is kept, and with it what the reader has hidden.
 * @param {string} id @param {import("uplot").Series[]} series @param {import("uplot").AlignedData} data
 * @param {string} tooFew stands in for a chart of fewer than two times
 */
function drawChart(id, series, data, tooFew) {
  const plot = plots.get(id);
  const legend = (/** @type {import("uplot").Series[]} */ all) => all.map((it) => it.label).join();
  const hasLine = data[0].length > 1;
  if (plot && hasLine && legend(plot.series.slice(1)) === legend(series)) {
    plot.setData(data);
    return;
  }
  plot?.destroy();
  plots.delete(id);
  byId(id).replaceChildren(...(hasLine || tooFew === "" ? [] : [note(tooFew)]));
  if (hasLine) {
    plots.set(id, new uPlot(chartOptions(series), data, byId(id)));
  }
}

/** @param {Answers["history"]} history */
export function showChart({ classes, snapshots }) {
  // A snapshot of all objects has garbage.
  const points = snapshots.filter((point) => point.scope !== "ALL");
  const labels = ["other classes", ...classes.map((type) => simpleName(type.displayName)).reverse()];
  const colors = [REST_COLOR, ...SERIES_COLORS.slice(0, classes.length).reverse()];
  // Each series is a running sum, and the highest is painted first.
  const sums = classes.map((_, i) => points.map((point) => point.bytes.slice(0, i + 1).reduce((a, b) => a + b)));
  /** @type {import("uplot").AlignedData} */
  const data = [points.map((point) => point.id / 1000), points.map((point) => point.totalBytes), ...sums.reverse()];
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
  drawChart("chart", series, data, "A chart takes two snapshots.");
}

/** Beside holders that grow the others are left out, as a large cache would flatten their lines. @param {Answers["profiles"]} answer */
export function showHolderChart({ holders, profiles }) {
  const anyGrows = holders.some((it) => it.isGrowing);
  const charted = holders.filter((it) => it.isGrowing || !anyGrows);
  /** @type {import("uplot").Series[]} */
  const series = charted.map((it, i) => ({
    label: holderName(it.name, it.field !== null),
    stroke: SERIES_COLORS[i],
    width: 2,
    points: { show: true, fill: SERIES_COLORS[i] },
    value: (chart, _, line, at) => bytes(chart.data[line][at ?? chart.data[0].length - 1] ?? 0),
  }));
  const lines = charted.map((holder) => profiles.map((point) => point.bytes[holders.indexOf(holder)]));
  const title = anyGrows ? "The growing holders, in each profile" : "The largest holders, in each profile";
  say("holder-chart-title", profiles.length < 2 ? "" : title);
  drawChart("holder-chart", series, [profiles.map((point) => point.id / 1000), ...lines], "");
}

/** @param {import("uplot").Series[]} series @returns {import("uplot").Options} */
function chartOptions(series) {
  const axis = { stroke: themeColor("--quiet"), grid: { stroke: themeColor("--line"), width: 1 } };
  const steps = Array.from({ length: 45 }, (_, power) => 2 ** power);
  return {
    ...chartSize(),
    series: [{ value: (_, seconds) => (seconds === null ? "--" : when(1000 * seconds)) }, ...series],
    tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"),
    scales: { y: { range: (_, __, most) => [0, most * 1.05] } },
    axes: [
      { ...axis, space: 70, values: (chart, ticks) => timeLabels(chart.data[0], ticks) },
      { ...axis, size: 76, incrs: steps, values: (_, ticks) => ticks.map(bytes) },
    ],
  };
}

/** As fine as the chart's length calls for. @param {ArrayLike<number>} times @param {number[]} ticks in seconds */
function timeLabels(times, ticks) {
  const seconds = times[times.length - 1] - times[0];
  const [from, to] = seconds > 86_400 ? [5, 16] : seconds > 900 ? [11, 16] : [11, 19];
  return ticks.map((it) =>
    when(1000 * it)
      .slice(from, to)
      .replace(" ", "\n"),
  );
}

/** The application's own is first. @param {Answers["growth"]["growing"][0]} holder */
function tellingClasses(holder) {
  return [holder.class, ...holder.classes.filter((row) => row.id !== holder.class.id)].slice(0, 3);
}

/** @param {Answers["growth"]} growth */
export function showGrowth({ growing }) {
  /** @type {Column<typeof growing[0]>[]} */
  const figures = [
    { title: "Gained", value: (it) => it.bytesGained, show: (it) => bytes(it.bytesGained) },
    { title: "A minute", value: (it) => it.bytesPerMinute, show: (it) => bytes(it.bytesPerMinute) },
  ];
  /** @type {typeof figures} */
  const columns = growing.some((it) => it.isHolder)
    ? [
        { title: "Holder", value: (it) => it.name, show: (it) => holderLink({ ...it, trace: it.traces[0] }, true) },
        ...figures,
        { title: "Mostly", value: (it) => it.class.displayName, show: (it) => classLinks(tellingClasses(it)) },
      ]
    : [
        { title: "Class", value: (it) => it.name, show: (it) => classLink(it.class) },
        ...figures,
        { title: "Held by", value: (it) => printable(it.field ?? it.traces[0]?.root ?? "not known") },
      ];
  redraw("growth", growing, () =>
    growing.length === 0 ? [] : [element("h3", {}, "What keeps growing"), table(columns, growing, 5).node],
  );
}
