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

/** @param {string} route @param {RequestInit} options */
async function request(route, options) {
  const response = await fetch(urlOf(route), options).catch(() => {
    throw new Error("The server does not answer.");
  });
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
  return brought === undefined ? request(route + query, {}) : JSON.parse(brought);
}

/** It pauses the application. @param {string} route @returns {Promise<{ id?: number }>} */
export async function post(route) {
  return request(route, { method: "POST", headers: { "X-HeapStats": "1" } });
}
