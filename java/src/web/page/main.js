// Starts the page, and keeps up with the application.

import { earlierRun, get, isReport, unpackAnswers } from "./api.js";
import { noteParts, noteRestart, noteStatus, watchConnection } from "./connection.js";
import { byId, messageOf, redraw } from "./dom.js";
import { showAlertedHolders, showEvents, showUnloaded } from "./events.js";
import { listenToExplorer, showExplorer } from "./explorer.js";
import { paintFlame } from "./flame.js";
import { paintTreemap, showHolders } from "./holders.js";
import { listenToLoaderSearch } from "./loaders.js";
import { repaintChart, showChart, showGrowth, showHolderChart } from "./over-time.js";
import { expectPauses, pausingButton } from "./pausing.js";
import { forgetProfiles, listenToProfilePickers, offerProfiles } from "./profiles.js";
import { withProgress } from "./progress.js";
import { showRuns } from "./runs.js";
import { offerSaving, showSavedNote } from "./saving.js";
import { forgetSnapshots, listenToPickers, offerSnapshots } from "./snapshots.js";
import { startTheme } from "./theme.js";
import { showVerdict } from "./verdict.js";

const POLL_MILLIS = 3000;

/** By a part's name, what it was last drawn from. One that has failed is asked for again. @type {Map<string, string>} */
const partKeys = new Map();

/** @param {Answers["status"]} status */
function showActions({ expectedPauseMillis }) {
  expectPauses(expectedPauseMillis);
  redraw("actions", expectedPauseMillis === null, () => [
    ...pausingButton("Take a snapshot", "snapshot", "snapshot", (taken) => refresh(taken.id)),
    ...pausingButton("Take a profile", "profile", "profile", async (taken) => {
      await refresh(undefined, taken.id);
      byId("profile").scrollIntoView();
    }),
    ...pausingButton("Find the holders", "graph", "suspects", () => refresh()),
  ]);
  redraw("explorer-actions", expectedPauseMillis === null, () =>
    pausingButton("Take a graph to explore", "graph", "graph", () => refresh()),
  );
}

/** Nothing of the JVM before may stay, as the ids of its classes mean others now. */
function forgetRestarted() {
  const earlier = earlierRun();
  if (earlier) {
    noteRestart(earlier);
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    partKeys.clear();
    showHolders(null);
    forgetProfiles();
    forgetSnapshots();
  }
}

/**
 * Each part is drawn by itself, as a crowded heap has room for only some. It tells whether all were.
 * @param {Answers["status"]} status @param {number} [wanted] the id of a snapshot to show @param {number} [wantedProfile] likewise
 */
async function refreshParts(status, wanted, wantedProfile) {
  /** @type {Map<string, string[]>} */
  const failures = new Map();
  /** @param {string} name @param {unknown} data it is drawn if that has changed or is undefined @param {() => Promise<unknown>} draw */
  const part = async (name, data, draw) => {
    try {
      if (data === undefined || partKeys.get(name) !== JSON.stringify(data)) {
        await draw();
        partKeys.set(name, JSON.stringify(data));
      }
    } catch (failure) {
      partKeys.delete(name);
      failures.set(messageOf(failure), [...(failures.get(messageOf(failure)) ?? []), name]);
    }
  };
  /** @type {(string | null)[]} */
  let growing = [];
  await part("the growth", undefined, async () => {
    const growth = await get("growth");
    growing = growth.growing.map((it) => (it.isHolder ? it.name : it.field));
    showGrowth(growth);
  });
  await part("the alerts", undefined, async () => {
    const events = await get("alerts");
    showEvents(events);
    showAlertedHolders(events.alerts);
  });
  await part("the profiles", wantedProfile ? undefined : [status.latestProfile, growing], async () => {
    const series = await get("profiles");
    showHolderChart(series);
    await offerProfiles(series, wantedProfile);
  });
  await part("the graph", status.graphTakenAt, async () => showHolders(status.hasGraph ? await get("suspects") : null));
  await part("the objects", [status.runId, status.explorer?.id], () => showExplorer(status));
  await part("the unloads", status.latest, async () => showUnloaded(await get("unloaded"), status.live));
  await part("the snapshots", wanted ? undefined : status.latest, async () => {
    const history = await get("history");
    showChart(history);
    await offerSnapshots(history.snapshots, wanted);
  });
  noteParts(failures);
  return failures.size === 0;
}

/** It never fails, and tells whether there is more to come. @param {number} [wanted] @param {number} [wantedProfile] */
async function refresh(wanted, wantedProfile) {
  try {
    const status = await get("status");
    forgetRestarted();
    noteStatus("");
    showRuns(status);
    showVerdict(status);
    showActions(status);
    return !(await refreshParts(status, wanted, wantedProfile)) || status.live;
  } catch (failure) {
    noteStatus(messageOf(failure));
    return true;
  }
}

async function poll() {
  if (document.hidden || (await refresh())) {
    setTimeout(poll, POLL_MILLIS);
  }
}

async function start() {
  if (isReport) {
    await unpackAnswers();
    await showSavedNote();
  } else {
    watchConnection();
  }
  const scrolled = new AbortController();
  ["wheel", "touchmove", "keydown", "pointerdown"].forEach((type) => addEventListener(type, () => scrolled.abort()));
  if ((await (isReport ? refresh() : withProgress("Loading", refresh))) && !isReport) {
    setTimeout(poll, POLL_MILLIS);
  }
  // The browser has gone to that section while those above it were still empty.
  if (!scrolled.signal.aborted) {
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
}

startTheme();
addEventListener("resize", () => [repaintChart, paintFlame, paintTreemap].forEach((paint) => paint()));
offerSaving();
listenToPickers();
listenToProfilePickers();
listenToLoaderSearch();
listenToExplorer();
start().catch((failure) => noteStatus(messageOf(failure)));
