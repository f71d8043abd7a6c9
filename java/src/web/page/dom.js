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

/** @param {unknown} failure */
export function messageOf(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}

/** Shows its failure on the page, or in the dialog that is on top of that. @param {() => Promise<unknown>} work */
export async function attempt(work) {
  const place = () => [...document.querySelectorAll("dialog[open] [role=alert]")].pop()?.id ?? "problem";
  try {
    say(place(), "");
    await work();
  } catch (failure) {
    say(place(), messageOf(failure));
  }
}

/** @type {Map<string, string>} */
const drawnFrom = new Map();

/** The focus goes to the button of the same words. @param {Element} part @param {() => void} replace */
function keepingFocus(part, replace) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  replace();
  if (focused && !focused.isConnected) {
    const alike = [...part.querySelectorAll(focused.tagName)];
    const next = alike.find((it) => it.textContent === focused.textContent) ?? alike[0];
    /** @type {HTMLElement | undefined} */ (next)?.focus({ preventScroll: true });
  }
}

/**
 * Draws a part only if its data has changed, as that loses its sorting and what is selected.
 * @param {string} id @param {unknown} data @param {() => Node[]} draw
 */
export function redraw(id, data, draw) {
  const key = JSON.stringify(data) ?? "";
  if (drawnFrom.get(id) !== key) {
    drawnFrom.set(id, key);
    keepingFocus(byId(id), () => byId(id).replaceChildren(...draw()));
  }
}

/** What each entry of a list was drawn from. @type {WeakMap<Element, { key: string, data: string }>} */
const entryOrigins = new WeakMap();

/**
 * Draws a list of folded entries. One that has not changed is left alone, and one that has stays open.
 * @template T
 * @param {string} id @param {T[]} items @param {(item: T) => string} keyOf @param {(item: T) => HTMLDetailsElement} draw
 */
export function redrawList(id, items, keyOf, draw) {
  const list = byId(id);
  const drawn = new Map([...list.children].map((it) => [entryOrigins.get(it)?.key, it]));
  const entries = items.map((item) => {
    const origin = { key: keyOf(item), data: JSON.stringify(item) };
    const old = drawn.get(origin.key);
    drawn.delete(origin.key);
    if (old && entryOrigins.get(old)?.data === origin.data) {
      return old;
    }
    const entry = Object.assign(draw(item), { open: old?.hasAttribute("open") ?? false });
    entryOrigins.set(entry, origin);
    return entry;
  });
  keepingFocus(list, () => {
    [...list.children].filter((it) => !entries.includes(it)).forEach((it) => it.remove());
    entries.forEach((entry, i) => list.children[i] === entry || list.insertBefore(entry, list.children[i] ?? null));
  });
}
