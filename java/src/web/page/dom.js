// Builds the page's parts. Names only ever become text nodes.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<HTMLElementTagNameMap[T]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves equal text alone, with its selection, and hides an empty one. @param {string} id @param {string} text */
export function say(id, text) {
  const target = byId(id);
  target.hidden = text === "";
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/** @param {string} text */
export function note(text) {
  return element("p", { className: "quiet" }, text);
}

/** @param {string} summary @param {string} text @param {boolean} open @param {...Node} more */
export function folded(summary, text, open, ...more) {
  return element("details", { open }, element("summary", {}, summary), element("pre", { tabIndex: 0 }, text), ...more);
}

/** Shows its failure on the page. @param {() => Promise<unknown>} work */
export async function attempt(work) {
  const place = () => (byId("class").hasAttribute("open") ? "class-problem" : "problem");
  try {
    say(place(), "");
    await work();
  } catch (failure) {
    say(place(), failure instanceof Error ? failure.message : String(failure));
  }
}

/** @type {Map<string, string>} */
const drawnFrom = new Map();

/**
 * Draws a part only if its data has changed, as that loses its focus and what is unfolded.
 * @param {string} id @param {unknown} data @param {() => Node[]} draw
 */
export function redraw(id, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(id) !== key && !byId(id).contains(document.activeElement)) {
    drawnFrom.set(id, key);
    byId(id).replaceChildren(...draw());
  }
}
