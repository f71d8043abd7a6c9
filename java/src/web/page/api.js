// Asks the server, or the answers that a report brings.

const packedAnswers = document.documentElement.dataset.answers ?? "";

/** @type {Map<string, string>} */
const broughtAnswers = new Map();

export const isReport = packedAnswers !== "";

export async function unpackAnswers() {
  if (isReport) {
    const packed = new Blob([Uint8Array.from(atob(packedAnswers), (it) => it.charCodeAt(0))]);
    const text = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
    for (const line of text.split("\n")) {
      broughtAnswers.set(line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ")));
    }
  }
}

/** The page's own address may lack its last slash. @param {string} route */
export function urlOf(route) {
  return `${location.origin}${location.pathname.replace(/\/?$/, "/")}api/${route}`;
}

/** A report lacks some. @param {string} route */
export function canGet(route) {
  return !isReport || broughtAnswers.has(route);
}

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
function sendTo(route, options) {
  return fetch(urlOf(route), options).catch(() => {
    throw new Error("The server does not answer.");
  });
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
    throw new Error(answer?.error ?? `The server answers ${response.status}, with no JSON. Reload the page.`);
  }
  return answer;
}

/**
 * @template {keyof Answers} R
 * @param {R} route
 * @returns {Promise<Answers[R]>}
 */
export async function get(route, query = "") {
  const brought = broughtAnswers.get(route + query);
  if (isReport && brought === undefined) {
    throw new Error("This report does not have that.");
  }
  return brought === undefined ? answerIn(await inTurn(() => sendTo(route + query, {}))) : JSON.parse(brought);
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
