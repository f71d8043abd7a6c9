// Starts the page, shows the verdict, and keeps up with the application.

import { get, isReport, unpackAnswers, urlOf } from "./api.js";
import { classLink } from "./class-dialog.js";
import { attempt, byId, element, redraw, say } from "./dom.js";
import { showEvents, showUnloaded } from "./events.js";
import { paintFlame } from "./flame.js";
import { printable, simpleName } from "./format.js";
import { paintTreemap, showHolders } from "./holders.js";
import { repaintChart, showChart, showGrowth, showHolderChart } from "./over-time.js";
import { expectPauses, pausingButton } from "./pausing.js";
import { listenToProfilePickers, offerProfiles } from "./profiles.js";
import { listenToPickers, offerSnapshots } from "./snapshots.js";

const POLL_MILLIS = 3000;
const STALE = " This is what it said last.";

/** @type {number | null | undefined} */
let shownLatest;

/** What the profiles were last drawn from. */
let shownProfilesKey = "";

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
    ...pausingButton("Take a profile", "profile", "profile", async (taken) => {
      await refresh(undefined, taken.id);
      byId("profile").scrollIntoView();
    }),
    ...pausingButton("Find the holders", "graph", "suspects", () => refresh().then(refreshHolders)),
    ...(type ? [classLink(type, `More on ${simpleName(type.displayName)}`)] : []),
  ]);
}

/** @param {Answers["status"]} status */
async function refreshHolders(status) {
  showHolders(status.hasGraph ? await get("suspects") : null);
}

/** @param {Answers["status"]} status @param {Answers["growth"]} growth @param {number} [wanted] */
async function refreshProfiles(status, { growing }, wanted) {
  const key = JSON.stringify([status.latestProfile, growing.map((it) => (it.isHolder ? it.name : it.field))]);
  if (key !== shownProfilesKey || wanted) {
    try {
      const series = await get("profiles");
      showHolderChart(series);
      await offerProfiles(series, wanted);
      shownProfilesKey = key;
      say("profile-problem", "");
    } catch (failure) {
      // A crowded heap has no room for them, and the rest of the page must go on.
      say("profile-problem", failure instanceof Error ? failure.message : String(failure));
    }
  }
}

/** @param {number} [wanted] the id of a snapshot to show @param {number} [wantedProfile] likewise */
async function refresh(wanted, wantedProfile) {
  const status = await get("status");
  showVerdict(status);
  const growth = await get("growth");
  showGrowth(growth);
  showEvents(await get("alerts"));
  await refreshProfiles(status, growth, wantedProfile);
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
addEventListener("resize", () => [repaintChart, paintFlame, paintTreemap].forEach((paint) => paint()));
Object.assign(byId("report"), { hidden: isReport, href: urlOf("report") });
listenToPickers();
listenToProfilePickers();

attempt(async () => {
  await unpackAnswers();
  // On a crowded heap the server refuses a whole snapshot, and the verdict must stay current.
  if (!isReport && (await get("status")).live) {
    setTimeout(poll, POLL_MILLIS);
  }
  await refreshHolders(await refresh());
});
