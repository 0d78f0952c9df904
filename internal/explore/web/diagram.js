// The network's units and weights, lit by a region's pattern.
import { key } from "./axes.js";
import { byId, fillFor, svg } from "./dom.js";
import { clamp, extent, shortened } from "./format.js";
import { colors, seriesColor } from "./theme.js";
/** @import { DiagramColumn, View } from "./types.js" */

const WIDTH = 282, MOST_LETTERS = 9, SHADES = 16;

/** Each drawn thing, with the digits of the pattern that must all be active for it to be.
 * @type {{element: SVGElement, digits: number[]}[]} */
let gated = [];
let litFor = "";
/** Each drawn weight: its column, its place there, and how it is drawn now.
 * @type {{element: SVGElement, k: number, i: number, strength: number}[]} */
let edges = [];

/** @param {DiagramColumn} column */
const roomForNames = ({ names }) => 14 + 7 * Math.min(MOST_LETTERS, Math.max(0, ...(names ?? []).map((name) => name.length)));

/** The levels of a category differ only after its name. @param {string} name */
function shortName(name) {
  const at = name.indexOf("=");
  if (at < 0 || [...name].length <= MOST_LETTERS) return shortened(name, MOST_LETTERS);
  const level = shortened(name.slice(at), MOST_LETTERS - 3);
  return shortened(name.slice(0, at), MOST_LETTERS - [...level].length) + level;
}

/** Keeps the elements while only the weights change, since hundreds of new ones would slow a slider. @param {View} view */
export function drawDiagram({ diagram, regions }) {
  const shape = diagram.map((column) => ({ ...column, weights: Array.from(column.weights, (weight) => Number(weight !== 0)).join("") }));
  fillFor(byId("diagram"), [shape, colors.series], () => layOut(diagram));
  const largest = diagram.map(({ weights }) => Math.max(...extent(weights).map(Math.abs)));
  for (const edge of edges) {
    const { weights } = diagram[edge.k], weight = weights[edge.i], faint = weights.length > 100 ? 0.55 : 1;
    const size = Math.ceil((SHADES * Math.abs(weight)) / largest[edge.k]) / SHADES;
    if (edge.strength === size * Math.sign(weight)) continue;
    edge.strength = size * Math.sign(weight);
    edge.element.setAttribute("stroke", seriesColor(weight < 0 ? 1 : 0));
    edge.element.setAttribute("stroke-width", String((0.5 + 1.9 * size) * faint));
    edge.element.setAttribute("stroke-opacity", String((0.3 + 0.65 * size) * faint ** 0.5));
    edge.element.classList.toggle("negative", weight < 0 && faint === 1);
  }
  const cut = diagram.find(({ width, digits }) => width > digits.length)?.digits.length;
  fillFor(byId("diagram-legend"), [colors.series, Boolean(regions), cut], () => [
    key("line", seriesColor(0), "positive"), key("dashed", seriesColor(1), "negative"), regions && key("dot", colors.lit, "active"),
    cut !== undefined && `Only the first ${cut} units of a layer are drawn.`,
  ]);
}

/** @param {string} activation */
const activationsIn = (activation) => (activation === "identity" ? [] : activation.split("+"));

/** @param {DiagramColumn[]} diagram */
function layOut(diagram) {
  const tallest = Math.max(...diagram.map(({ digits }) => digits.length)), last = diagram.length - 1;
  const gap = clamp(220 / tallest, 14, 40), radius = clamp(Math.min(gap * 0.36, 60 / last), 3, 9), height = Math.max(tallest * gap, 70);
  const left = roomForNames(diagram[0]) + radius, right = WIDTH - roomForNames(diagram[last]) - radius;
  const x = (/** @type {number} */ k) => left + ((right - left) * k) / last;
  const y = (/** @type {number} */ k, /** @type {number} */ unit) => height / 2 + 2 + Math.min(44, height / diagram[k].digits.length) * (unit - (diagram[k].digits.length - 1) / 2);
  /** @type {SVGElement[]} */
  const nodes = [];
  [gated, edges, litFor] = [[], [], ""];
  diagram.forEach(({ layer, width, activation, names, digits, weights }, k) => {
    const before = diagram[k - 1]?.digits ?? [];
    weights.forEach((weight, i) => {
      if (weight === 0) return;
      const unit = Math.floor(i / before.length), input = i % before.length;
      const element = svg("line", { x1: x(k - 1), y1: y(k - 1, input), x2: x(k), y2: y(k, unit) });
      edges.push({ element, k, i, strength: NaN });
      gated.push({ element, digits: [before[input], digits[unit]].filter((digit) => digit >= 0) });
    });
    digits.forEach((digit, unit) => {
      const element = svg("circle", { cx: x(k), cy: y(k, unit), r: radius }), name = names?.[unit];
      nodes.push(element);
      if (digit >= 0) gated.push({ element, digits: [digit] });
      if (name === undefined) return;
      const place = { x: x(k) + (k === 0 ? -1 : 1) * (radius + 5), y: y(k, unit) + 4, "text-anchor": k === 0 ? "end" : "start", class: "name" };
      nodes.push(svg("text", place, shortName(name), svg("title", {}, name)));
    });
    const caption = (/** @type {number} */ line, /** @type {string} */ text) => svg("text", { x: x(k), y: height + 4 + 12 * line, "text-anchor": "middle" }, text);
    nodes.push(caption(1, String(width)));
    const letters = Math.floor((right - left) / last / 5.6);
    if (letters > 3) nodes.push(...activationsIn(activation).map((name, line) => caption(2 + line, shortened(name, letters))));
    if (k > 0 && diagram[k - 1].layer !== layer - 1) nodes.push(svg("text", { x: (x(k - 1) + x(k)) / 2, y: height / 2, "text-anchor": "middle" }, "⋯"));
  });
  byId("diagram").setAttribute("viewBox", `0 0 ${WIDTH} ${height + 22 + 12 * Math.max(1, ...diagram.map(({ activation }) => activationsIn(activation).length))}`);
  return [...edges.map(({ element }) => element), ...nodes];
}

/** @param {Uint8Array | null} pattern */
export function lightUnits(pattern) {
  const text = pattern?.join("") ?? "";
  if (text === litFor) return;
  litFor = text;
  for (const { element, digits } of gated) {
    const active = digits.every((digit) => pattern?.[digit]);
    element.classList.toggle("on", pattern !== null && active);
    element.classList.toggle("off", pattern !== null && !active);
  }
}
