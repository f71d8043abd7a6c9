// Starts the page, shows the verdict, and keeps up with the application.

import { get, isReport, unpackAnswers, urlOf } from "./api.js";
import { classLink } from "./class-dialog.js";
import { attempt, byId, element, redraw, say } from "./dom.js";
import { showEvents, showUnloaded } from "./events.js";
import { printable, simpleName } from "./format.js";
import { paintTreemap, showHolders } from "./holders.js";
import { repaintChart, showChart, showGrowth } from "./over-time.js";
import { expectPauses, pausingButton } from "./pausing.js";
import { listenToPickers, offerSnapshots } from "./snapshots.js";

const POLL_MILLIS = 3000;
const STALE = " This is what it said last.";

/** @type {number | null | undefined} */
let shownLatest;

/** @param {Answers["status"]} status */
function showVerdict({ verdict, limitations, expectedPauseMillis }) {
  byId("verdict").dataset.level = verdict.level;
  say("level", verdict.level);
  say("headline", verdict.headline);
  say("detail", verdict.detail);
  say("field", printable(verdict.field ?? ""));
  byId("holder").hidden = verdict.field === null;
  say("evidence", verdict.evidence);
  redraw("limitations", limitations, () => limitations.map((text) => element("li", {}, text)));
  expectPauses(expectedPauseMillis);
  const type = verdict.class;
  redraw("actions", [type?.id, expectedPauseMillis === null], () => [
    ...pausingButton("Take a snapshot", "snapshot", "snapshot", (taken) => refresh(taken.id)),
    ...pausingButton("Find the holders", "graph", "suspects", () => refresh().then(refreshHolders)),
    ...(type ? [classLink(type, `More on ${simpleName(type.displayName)}`)] : []),
  ]);
}

/** @param {Answers["status"]} status */
async function refreshHolders(status) {
  showHolders(status.hasGraph ? await get("suspects") : null);
}

/** @param {number} [wanted] the id of a snapshot to show */
async function refresh(wanted) {
  const status = await get("status");
  showVerdict(status);
  showGrowth(await get("growth"));
  showEvents(await get("alerts"));
  if (status.latest !== shownLatest || wanted) {
    const history = await get("history");
    shownLatest = status.latest;
    showChart(history);
    showUnloaded(await get("unloaded"), status.live);
    await offerSnapshots(history.snapshots, wanted);
  }
  return status;
}

async function poll() {
  if (!document.hidden) {
    await refresh().then(
      () => byId("problem").textContent?.endsWith(STALE) && say("problem", ""),
      (error) => say("problem", error.message + STALE),
    );
  }
  setTimeout(poll, POLL_MILLIS);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").ariaPressed = String(isDark);
  repaintChart();
}

const darkPreference = matchMedia("(prefers-color-scheme: dark)");
setTheme(darkPreference.matches);
darkPreference.onchange = () => setTheme(darkPreference.matches);
byId("theme").onclick = () => setTheme(byId("theme").ariaPressed !== "true");
addEventListener("resize", () => [repaintChart, paintTreemap].forEach((paint) => paint()));
Object.assign(byId("report"), { hidden: isReport, href: urlOf("report") });
listenToPickers();

attempt(async () => {
  await unpackAnswers();
  // On a crowded heap the server refuses a whole snapshot, and the verdict must stay current.
  if (!isReport && (await get("status")).live) {
    setTimeout(poll, POLL_MILLIS);
  }
  await refreshHolders(await refresh());
});
