// Asks the server, or the answers that a report brings.

const packedAnswers = document.documentElement.dataset.answers ?? "";

/** @type {Map<string, string>} */
const broughtAnswers = new Map();

export const isReport = packedAnswers !== "";

/** The run of a recording that the reader has chosen; null for the one that the page opens with. */
const chosenRun = new URLSearchParams(location.search).get("run");

/** @param {string} id */
const runPrefix = (id) => `run/${encodeURIComponent(id)}/`;

/** The runs that a report has. @type {Set<string>} */
const broughtRuns = new Set();

export async function unpackAnswers() {
  const packed = new Blob([Uint8Array.from(atob(packedAnswers), (it) => it.charCodeAt(0))]);
  const text = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const all = new Map(text.split("\n").map((it) => [it.slice(0, it.indexOf(" ")), it.slice(it.indexOf(" "))]));
  const prefix = chosenRun !== null && all.has(`${runPrefix(chosenRun)}status`) ? runPrefix(chosenRun) : "";
  for (const [route, answer] of all) {
    if (route.startsWith(prefix)) {
      broughtAnswers.set(route.slice(prefix.length), answer);
    }
    if (/(^|\/)status$/.test(route)) {
      broughtRuns.add(JSON.parse(answer).runId);
    }
  }
}

/** The page's own address may lack its last slash. @param {string} route */
export function urlOf(route) {
  const run = chosenRun === null ? "" : runPrefix(chosenRun);
  return `${location.origin}${location.pathname.replace(/\/?$/, "/")}${run}api/${route}`;
}

/** A report lacks some. @param {string} route */
export function canGet(route) {
  return !isReport || broughtAnswers.has(route);
}

/** Likewise. @param {string} id */
export function canOpenRun(id) {
  return !isReport || broughtRuns.has(id);
}

/** So many answers of each route are kept. */
const KEPT_ANSWERS = 8;

/** The latest answers, from which the page can be saved when the JVM has gone. @type {Received} */
let received = { runId: undefined, at: 0, answers: new Map() };

/** @type {Received | null} */
let receivedBeforeRestart = null;

export const receivedAnswers = () => received;

/** What the page had of a JVM whose place another has taken. It gives that once. */
export function earlierRun() {
  const earlier = receivedBeforeRestart;
  receivedBeforeRestart = null;
  return earlier;
}

/** @param {string} route @param {string} query @param {{ runId?: string | null }} answer */
function keepAnswer(route, query, answer) {
  if (route === "status") {
    if (received.runId !== undefined && received.runId !== answer.runId) {
      receivedBeforeRestart = received;
      received = { ...received, answers: new Map() };
    }
    Object.assign(received, { runId: answer.runId, at: Date.now() });
  }
  if (!query.includes("search=")) {
    received.answers.delete(route + query);
    received.answers.set(route + query, JSON.stringify(answer));
    const alike = [...received.answers.keys()].filter((it) => it.startsWith(`${route}?`));
    alike.slice(0, -KEPT_ANSWERS).forEach((it) => received.answers.delete(it));
  }
}

/** A GET is given up after so long, as its connection may be dead. */
const DEADLINE_MILLIS = 60_000;

let unanswered = 0;
let silentSince = 0;

/** For how long the page has waited with no answer at all. */
export const silenceMillis = () => (unanswered === 0 ? 0 : Date.now() - silentSince);

/** A request that gets no answer holds up the next for only so long. */
const TURN_MILLIS = 5000;

/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

/**
 * A host may replace its CSRF token with each request, so none may come between a token and its POST.
 * @template T
 * @param {() => Promise<T>} work
 */
function inTurn(work) {
  const turn = Promise.race([lastTurn, new Promise((go) => setTimeout(go, TURN_MILLIS))]).then(work);
  lastTurn = turn.catch(() => null);
  return turn;
}

/** @param {string} route @param {RequestInit} options */
async function sendTo(route, options) {
  const signal = options.method === "POST" ? null : AbortSignal.timeout(DEADLINE_MILLIS);
  silentSince = unanswered++ === 0 ? Date.now() : silentSince;
  try {
    return await fetch(urlOf(route), { ...options, signal });
  } catch {
    throw new Error("The server does not answer. Its JVM may have ended, or have no memory left.");
  } finally {
    unanswered--;
    silentSince = Date.now();
  }
}

/** Then the request has not reached the endpoint. @param {Response} response */
function isRefusedByHost(response) {
  return !response.headers.has("X-HeapStats") && (response.redirected || [401, 403].includes(response.status));
}

/** @param {Response} response */
async function answerIn(response) {
  if (isRefusedByHost(response)) {
    throw new Error("The application's security refuses this. Reload the page, and log in if it asks you to.");
  }
  const answer = await response.json().catch(() => null);
  if (!response.ok || answer === null) {
    const isOwn = response.headers.has("X-HeapStats") && typeof answer?.error === "string";
    const what = response.ok ? "with something other than JSON" : `with the error ${response.status}`;
    throw new Error(isOwn ? answer.error : `The server, or a proxy before it, answers ${what}.`);
  }
  return answer;
}

/**
 * @template {keyof Answers} R
 * @param {R} route
 * @returns {Promise<Answers[R]>}
 */
export async function get(route, query = "") {
  if (isReport) {
    if (!broughtAnswers.has(route + query)) {
      throw new Error("This saved page does not have that.");
    }
    return JSON.parse(broughtAnswers.get(route + query) ?? "");
  }
  const answer = await answerIn(await inTurn(() => sendTo(route + query, {})));
  keepAnswer(route, query, answer);
  return answer;
}

/** The page as one file, with all that the server has. */
export async function fetchReport() {
  const response = await inTurn(() => sendTo("report", {}));
  if (!response.ok || !response.headers.has("X-HeapStats")) {
    throw new Error("The server has made no report.");
  }
  return response.blob();
}

/**
 * Each POST gets a new token, as a login replaces it.
 * @param {string} route @param {"form" | "cookie"} style how the token goes back
 */
async function postWithToken(route, style) {
  const { pending, hasToken } = await inTurn(async () => {
    const offer = await sendTo("status", { headers: { "X-HeapStats-CSRF": "fetch" } });
    await offer.blob().catch(() => null);
    const field = new URLSearchParams(offer.headers.get("X-HeapStats-CSRF-Field") ?? "");
    const [token] = field.values();
    // The second header keeps a refusal from making the browser ask for a password.
    const headers = new Headers({ "X-HeapStats": "1", "X-Requested-With": "XMLHttpRequest" });
    if (token !== undefined && style === "cookie") {
      const cookie = /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
      headers.set(offer.headers.get("X-HeapStats-CSRF-Header") ?? "", cookie?.[1] ?? token);
    }
    const body = token !== undefined && style === "form" ? field : null;
    // The turn ends as the POST leaves, so that the page goes on while the JVM works on it.
    return { pending: sendTo(route, { method: "POST", headers, body }), hasToken: token !== undefined };
  });
  return { response: await pending, hasToken };
}

/** It pauses the application. @param {string} route @returns {Promise<{ id?: number }>} */
export async function post(route) {
  const { response, hasToken } = await postWithToken(route, "form");
  // Some applications with a page of their own take only the cookie's token, in a header. No request suits them and
  // the others alike, and nothing but the refusal tells them apart.
  return answerIn(hasToken && isRefusedByHost(response) ? (await postWithToken(route, "cookie")).response : response);
}
