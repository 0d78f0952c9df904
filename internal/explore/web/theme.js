// The theme, and its colours for the canvases. The style sheet defines them.
import { byId } from "./dom.js";
import { announce } from "./session.js";

function readColors() {
  const style = getComputedStyle(document.documentElement);
  const one = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  const many = (/** @type {string} */ name) => one(name).split(" ");
  return {
    card: one("card"), well: one("well"), ink: one("ink"), muted: one("muted"), rule: one("rule"), grid: one("grid"),
    lit: one("lit"), font: one("sans"), series: many("series"), ramp: many("ramp"), diverging: many("diverging"),
  };
}

export const colors = readColors();

/** @param {number} i */
export const seriesColor = (i) => colors.series[i % colors.series.length];

/** @param {string} color as #rrggbb */
const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

/** @param {string} from @param {string} to @param {number} share */
export function mix(from, to, share) {
  const ends = channels(to);
  return `#${channels(from).map((start, i) => Math.round(start + share * (ends[i] - start)).toString(16).padStart(2, "0")).join("")}`;
}

/** @param {string[]} stops @param {number} share from 0 to 1 */
export function along(stops, share) {
  const place = Math.min(1, Math.max(0, share || 0)) * (stops.length - 1), i = Math.min(Math.floor(place), stops.length - 2);
  return mix(stops[i], stops[i + 1], place - i);
}

/** A colour as a pixel of an ImageData. @param {string} color */
export function pixelOf(color) {
  const [red, green, blue] = channels(color);
  return 0xff000000 | (blue << 16) | (green << 8) | red;
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light theme" : "Dark theme";
  Object.assign(colors, readColors());
  announce("redraw");
}

/** The theme that the user chose last, and now chooses. A report's file may be allowed no storage. @param {string} [theme] */
function chosenTheme(theme) {
  try {
    if (theme) localStorage.setItem("plica theme", theme);
    return localStorage.getItem("plica theme");
  } catch {
    return theme ?? null;
  }
}

export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = (/** @type {string | null} */ theme) => setTheme(theme ? theme === "dark" : system.matches);
  system.addEventListener("change", () => follow(chosenTheme()));
  byId("theme").addEventListener("click", () => follow(chosenTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark")));
  follow(chosenTheme());
}
