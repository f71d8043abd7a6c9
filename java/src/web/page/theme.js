// Light or dark: as the reader has chosen, or else as the system is.

import { byId } from "./dom.js";
import { repaintChart } from "./over-time.js";

const THEME_KEY = "heapstats.theme";

/** A browser may refuse its storage. @param {string} [choice] to keep from now on */
function storedTheme(choice) {
  try {
    if (choice) {
      localStorage.setItem(THEME_KEY, choice);
    }
    return localStorage.getItem(THEME_KEY);
  } catch {
    return choice ?? null;
  }
}

/** @param {string | null} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme === "dark" ? "dark" : "light";
  byId("theme").ariaPressed = String(theme === "dark");
  repaintChart();
}

export function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => setTheme(storedTheme() ?? (system.matches ? "dark" : "light"));
  follow();
  system.onchange = follow;
  byId("theme").onclick = () => setTheme(storedTheme(byId("theme").ariaPressed === "true" ? "light" : "dark"));
}
