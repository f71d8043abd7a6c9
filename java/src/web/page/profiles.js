// Who holds the memory in one profile, or what has changed between two.

import { canGet, get, isReport, urlOf } from "./api.js";
import { attempt, byId, element, say } from "./dom.js";
import { flameTrailTo, showFlame, zoomFlame } from "./flame.js";
import { bytes, count, millis, signed, when } from "./format.js";
import { holdingsTable } from "./holdings.js";
import { fillPicker, picker } from "./picker.js";
import { withProgress } from "./progress.js";

const FLAME_LEGEND =
  "Each bar is a field, as wide as all that was reached through it, below the field that leads to it." +
  " Fields of the application and its libraries are yellow, and those that keep growing red. Click one to zoom in.";
const CHANGE_LEGEND = "Red bars have gained and blue ones have lost, the more the stronger. Click one to zoom in.";

/** @type {Answers["profile"] | null} */
let shownProfile = null;

/** @type {string[]} */
let growingHolders = [];

/** Until the reader touches this part of the page, it shows the latest profile. */
let followsLatest = true;

const byChangeBox = () => /** @type {HTMLInputElement} */ (byId("by-change"));

export function listenToProfilePickers() {
  picker("profile-at").onchange = picker("profile-since").onchange = () =>
    attempt(() => withProgress("Reading the profile", showProfile));
  byChangeBox().onchange = drawProfile;
  byId("profile").addEventListener("focusin", () => (followsLatest = false));
}

export function forgetProfiles() {
  shownProfile = null;
  followsLatest = true;
  ["profile-at", "profile-since", "holdings", "holdings-note"].forEach((id) => byId(id).replaceChildren());
  showFlame(null, { isComparison: false, isByChange: false, growing: [] });
}

/** @param {Answers["profiles"]} series @param {number} [wanted] the id of one to show */
export async function offerProfiles({ holders, profiles }, wanted) {
  const points = profiles.filter((point) => canGet(`profile?id=${point.id}`));
  const options = () => points.map((it) => new Option(`${when(it.id)}, ${bytes(it.totalBytes)}`, String(it.id)));
  const marked = growingHolders.join();
  growingHolders = holders.filter((it) => it.isGrowing).map((it) => it.name);
  fillPicker(picker("profile-at"), options());
  fillPicker(picker("profile-since"), [new Option("nothing", ""), ...options()]);
  byId("profile-controls").hidden = points.length === 0;
  if (points.length === 0) {
    say("profile-note", "There is no profile.");
  } else if (wanted || followsLatest || shownProfile === null) {
    picker("profile-at").value = String((points.find((it) => it.id === wanted) ?? points[points.length - 1]).id);
    await showProfile();
  } else if (marked !== growingHolders.join()) {
    drawFlame(shownProfile);
  }
}

/** A change is always told from the earlier profile to the later. */
function chosenProfiles() {
  const ids = [picker("profile-at").value, picker("profile-since").value].filter((id) => id !== "").map(Number);
  const [later, earlier] = [...new Set(ids)].sort((a, b) => b - a);
  return `?id=${later}${earlier === undefined ? "" : `&since=${earlier}`}`;
}

async function showProfile() {
  const query = chosenProfiles();
  const profile = await get("profile", query);
  if (query === chosenProfiles()) {
    shownProfile = profile;
    drawProfile();
  }
}

/** @param {Answers["profile"]} profile */
function profileSummary({ id, since, flame, totalBytes, totalInstances, unplacedBytes, engine, pauseMillis }) {
  if (since !== null) {
    return `${signed(flame.bytesGained, bytes)} from ${when(since)} to ${when(id)}. ${CHANGE_LEGEND}`;
  }
  const unplaced = unplacedBytes > 0 ? ` For ${bytes(unplacedBytes)} no holder is known.` : "";
  return `${bytes(totalBytes)} in ${count(totalInstances)} objects; profiled on ${engine}, with a pause of ${millis(pauseMillis)}.${unplaced} ${FLAME_LEGEND}`;
}

/** @param {Holding} holding */
function zoomLink({ name }) {
  const trail = flameTrailTo(name);
  return trail
    ? element("button", { type: "button", className: "link", onclick: () => zoomFlame(trail) }, "Zoom in")
    : "";
}

/** @param {Answers["profile"]} profile */
function drawFlame({ flame, since }) {
  const isComparison = since !== null;
  showFlame(flame, { isComparison, isByChange: isComparison && byChangeBox().checked, growing: growingHolders });
}

function drawProfile() {
  if (shownProfile === null) {
    return;
  }
  const { id, since, holdings, omitted, warnings } = shownProfile;
  const isComparison = since !== null;
  say("profile-note", [profileSummary(shownProfile), ...warnings].join(" "));
  byId("by-change-label").hidden = !isComparison;
  Object.assign(byId("profile-file"), { hidden: isReport, href: urlOf(`download-profile?id=${id}`) });
  Object.assign(byId("profile-pprof"), { hidden: isReport, href: urlOf(`download-profile?id=${id}&format=pprof`) });
  drawFlame(shownProfile);
  byId("holdings").replaceChildren(
    holdingsTable(holdings, isComparison, [{ title: "In the graph", value: () => "", show: zoomLink }]),
  );
  say("holdings-note", omitted > 0 ? `${count(omitted)} smaller ones are left out.` : "");
}
