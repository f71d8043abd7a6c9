// Saves the page as one file, and says of such a file that it is one.

import { fetchReport, get, isReport, receivedAnswers } from "./api.js";
import { attempt, byId, say } from "./dom.js";
import { when } from "./format.js";
import { withProgress } from "./progress.js";

/** A server that is silent for so long is not asked for a report. */
const SAVING_PATIENCE_MILLIS = 5000;

/** As it was before any part had been drawn. */
const blankPage = `<!doctype html>\n${document.documentElement.outerHTML}`;

/** @param {Blob} file */
function download(file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: "heapstats.html" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Makes the file as the server would, from the answers that the page has had. @param {Received} received */
export async function saveReceived({ answers, at }) {
  const leftOut = ["all that the page had not shown, because the JVM could no longer be asked"];
  const lines = [...answers, ["saved", JSON.stringify({ at: new Date(at), leftOut })]].map((it) => `${it.join(" ")}\n`);
  const packed = await new Response(new Blob(lines).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (it) => String.fromCharCode(it)).join(""));
  download(new Blob([blankPage.replace(/(data-answers=")[^"]*/, `$1${base64}`)], { type: "text/html" }));
}

async function save() {
  const received = receivedAnswers();
  const silence = new Promise((_, fail) => setTimeout(fail, SAVING_PATIENCE_MILLIS));
  silence.catch(() => null);
  try {
    const status = /** @type {Answers["status"]} */ (await Promise.race([get("status"), silence]));
    // A JVM that has just taken the place of the one on the page is not what the reader means to save.
    if (status.runId === received.runId) {
      return download(await fetchReport());
    }
  } catch (failure) {
    if (!received.answers.has("status")) {
      throw failure ?? new Error("The server does not answer, and the page has nothing to save.");
    }
  }
  await saveReceived(received);
}

export function offerSaving() {
  byId("report").hidden = isReport;
  byId("report").onclick = () => attempt(() => withProgress("Saving", save));
}

export async function showSavedNote() {
  const { at, leftOut } = await get("saved");
  const lacks = leftOut.length === 0 ? "Nothing is left out" : `It leaves out ${leftOut.join("; ")}`;
  say("saved", `This is a saved page, as of ${when(at)}. It asks no JVM and does not change. ${lacks}.`);
}
