// The lists from which a snapshot or a profile is chosen.

import { byId } from "./dom.js";

/** @param {string} id */
export function picker(id) {
  return /** @type {HTMLSelectElement} */ (byId(id));
}

/**
 * What is chosen stays, even if the history has dropped it. At the start that is the first.
 * @param {HTMLSelectElement} select @param {HTMLOptionElement[]} options
 */
export function fillPicker(select, options) {
  const chosen = select.selectedOptions[0];
  const isThinnedOut = chosen && !options.some((option) => option.value === chosen.value);
  select.replaceChildren(...options, ...(isThinnedOut ? [chosen] : []));
  select.value = chosen?.value ?? options[0]?.value ?? "";
}
