// Says what is being pointed at.
import { byId, fillFor, h, hint } from "./dom.js";
import { affineFormula, counted, digitsFor, grouped, shortened, shown } from "./format.js";
/** @import { Pick } from "./plot.js" */
/** @import { RegionsView, View } from "./types.js" */

const MOST_DIGITS = 96;

/** @param {RegionsView} regions @param {number} region */
export function patternOf({ digits, changes, ends }, region) {
  const pattern = new Uint8Array(digits);
  for (let i = 0; i < ends[region]; i++) pattern[changes[i] >> 2] = changes[i] & 3;
  return pattern;
}

/** A pattern with a space before each layer. @param {View} view @param {Uint8Array} pattern */
function spelled({ diagram }, pattern) {
  const starts = new Set(diagram.map(({ digits }) => digits.find((digit) => digit >= 0)));
  const text = Array.from(pattern.subarray(0, MOST_DIGITS), (digit, i) => (i > 0 && starts.has(i) ? ` ${digit}` : digit)).join("");
  return pattern.length > MOST_DIGITS ? `${text}…` : text;
}

/** The mean of a sampled cell's corners: x, y and the value. @param {View} view @param {number} cell */
function centreOf({ plane }, cell) {
  const corners = plane?.surface.corners.subarray(12 * cell, 12 * cell + 12) ?? [];
  return [0, 1, 2].map((k) => (corners[k] + corners[k + 3] + corners[k + 6] + corners[k + 9]) / 4);
}

/** Leaves the card alone if it says the same, as it does all through a pan. @param {(HTMLElement | null)[]} lines */
const say = (lines) => fillFor(byId("readout"), lines.map((line) => line?.textContent), () => lines);

/** @param {View} view @param {Pick | null} pick @param {Uint8Array | null} pattern */
export function showReadout(view, pick, pattern) {
  const { regions } = view;
  const names = view.axes.map(({ name }) => shortened(name, 24)), output = shortened(view.model.outputs[view.slice.output], 32);
  const digits = view.axes.map(({ min, max }) => digitsFor(min, max));
  const at = (/** @type {number[]} */ point) => `At ${names.map((name, k) => `${name} = ${shown(point[k], digits[k])}`).join(", ")}`;
  const advice = regions ? "Point at a region to see its formula, and to light the units that are active there."
    : view.smooth ? "A smooth activation has no linear regions, so this plot is sampled. Point at it to read a value."
    : "Point at the plot to read a value.";
  if (!pick) {
    say([h("h2", {}, regions ? "Region" : "Value"), hint(advice), hint("Drag to pan or turn. Click, then scroll to zoom.")]);
    return;
  }
  if (!regions || !pattern) {
    const centre = view.plane ? centreOf(view, pick.piece) : [...(pick.point ?? []), pick.value ?? NaN];
    say([h("h2", {}, "Value"), h("p", { className: "formula" }, `${output} ≈ ${shown(centre[names.length], 3)}`), hint(at(centre))]);
    return;
  }
  const map = regions.maps.subarray((names.length + 1) * pick.piece, (names.length + 1) * (pick.piece + 1));
  const value = pick.point?.reduce((sum, x, k) => sum + map[k] * x, map[names.length]);
  const size = `${view.plane ? "Area" : "Length"} ${shown(regions.sizes[pick.piece], 3)}`;
  say([
    h("h2", {}, `Region ${grouped(pick.piece + 1)} of ${grouped(regions.count)}`),
    h("p", { className: "formula" }, `${output} = ${affineFormula(map, names, Math.max(...digits))}`),
    pick.point && hint(`${at(pick.point)} it is ${shown(value ?? null)}.`),
    hint(pattern.length > 0 ? `${size}. Active: ${pattern.filter(Boolean).length} of ${counted(pattern.length, "unit")}.` : `${size}.`),
    h("code", { id: "pattern", title: "The pattern: a digit for each unit" }, spelled(view, pattern))]);
}
