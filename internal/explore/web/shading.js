// What the colours of a plane stand for, on the map and on the surface.
import { dot, key, rowDot } from "./axes.js";
import { h } from "./dom.js";
import { column, extent, padded, shortened, shown } from "./format.js";
import { along, colors, mix, pixelOf, seriesColor } from "./theme.js";
import { HELD_OUT } from "./types.js";
/** @import { Raster } from "./raster.js" */
/** @import { Mesh, PlaneView, View } from "./types.js" */

/**
 * @typedef {object} Shading
 * @property {Mesh} mesh
 * @property {Float64Array} levels for each corner, a place in the palette
 * @property {number[]} heights the mesh's least and greatest value
 * @property {Int32Array} palette
 * @property {(target: number) => string} colorOfRow
 * @property {HTMLElement[]} legend
 */

const LEVELS = 256;

/** @type {WeakMap<string[], Int32Array>} */
const palettes = new WeakMap();

/** @param {string[]} stops */
function paletteOf(stops) {
  const palette = palettes.get(stops) ?? Int32Array.from({ length: LEVELS }, (_, i) => pixelOf(along(stops, i / (LEVELS - 1))));
  palettes.set(stops, palette);
  return palette;
}

/** @param {View} view @returns {[string, string][]} */
export function coloringsOf({ plane, regions }) {
  /** @type {[string, string, unknown][]} */
  const all = [["class", "Class", plane?.areas], ["value", "Value", plane], ["slope", "Slope", plane && regions], ["error", "Error", plane?.error]];
  return all.filter((choice) => choice[2]).map(([value, text]) => [value, text]);
}

/** @param {View} view @param {PlaneView} plane @param {string} coloring @returns {Shading} */
export function shadingOf(view, plane, coloring) {
  const { classes, outputs } = view.model, output = outputs[view.slice.output];
  const classKeys = (classes ?? []).slice(0, 12).map((name, i) => key("dot", seriesColor(i), name));
  const byClass = (/** @type {number} */ target) => (classes && target >= 0 ? seriesColor(target) : colors.muted);
  if (coloring === "class" && plane.areas && classes) {
    const palette = Int32Array.from(classes, (_, i) => pixelOf(mix(colors.card, seriesColor(i), 0.3)));
    return { mesh: plane.areas, levels: column(plane.areas.corners, 3, 2).map((c) => c + 0.5), heights: [], palette, colorOfRow: byClass, legend: classKeys };
  }
  const mesh = (coloring === "error" && plane.error) || plane.surface;
  const amounts = coloring === "slope" ? steepness(view, mesh) : column(mesh.corners, 3, 2);
  const showsTargets = coloring === "value" && !classes;
  let [lo, hi] = extent(amounts, ...(showsTargets ? view.parts.map((part) => part.targets) : []));
  if (coloring === "error") [lo, hi] = [-Math.max(-lo, hi), Math.max(-lo, hi)];
  [lo, hi] = padded([lo, hi], 0);
  const stops = coloring === "error" ? colors.diverging : colors.ramp;
  const bar = h("i", { className: "ramp" });
  bar.style.background = `linear-gradient(90deg, ${stops.join(", ")})`;
  const name = { slope: `slope of ${output}`, error: "network − formula" }[coloring] ?? output;
  return {
    mesh,
    heights: extent(column(mesh.corners, 3, 2)),
    levels: amounts.map((amount) => (LEVELS * (amount - lo)) / (hi - lo)),
    palette: paletteOf(stops),
    colorOfRow: (target) => (showsTargets && !Number.isNaN(target) ? along(stops, (target - lo) / (hi - lo)) : byClass(target)),
    legend: [h("span", {}, `${shortened(name, 32)}: ${shown(lo, 3)}`, bar, shown(hi, 3)), ...(view.parts.length > 0 ? classKeys : [])],
  };
}

/** @param {View} view @param {Mesh} mesh */
function steepness({ regions }, { corners, ends }) {
  const amounts = new Float64Array(corners.length / 3);
  ends.forEach((end, i) => regions && amounts.fill(Math.hypot(regions.maps[3 * i], regions.maps[3 * i + 1]), ends[i - 1] ?? 0, end));
  return amounts;
}

/** The walls of the first layer that has any are the heaviest, and all fade as they multiply.
 * @param {Raster} raster @param {Float64Array} corners @param {Int32Array} walls @param {number} density @param {number} shownRegions */
export function drawWalls(raster, corners, walls, density, shownRegions) {
  const ink = pixelOf(colors.ink), opacity = Math.min(0.8, 0.1 + 9 / Math.sqrt(shownRegions));
  let firstLayer = Infinity;
  for (let i = 2; i < walls.length; i += 3) firstLayer = Math.min(firstLayer, walls[i]);
  for (let i = 0; i < walls.length; i += 3) {
    const first = walls[i + 2] === firstLayer;
    raster.line(corners, walls[i], walls[i + 1], ink, density * (first ? 1.2 : 0.8), opacity * (first ? 1 : 0.7));
  }
}

/** @param {CanvasRenderingContext2D} pen @param {View} view @param {string} part
 * @param {number} x @param {number} y @param {number} radius @param {string} color */
export function drawRow(pen, view, part, x, y, radius, color) {
  // A well-fitted row has the colour of the ground, so each of a few gets a halo.
  if (radius > 5) dot(pen, x, y, radius + 3, colors.card, colors.ink, 1.2);
  if (view.model.classes) rowDot(pen, x, y, radius, color, part === HELD_OUT);
  else if (part === HELD_OUT) dot(pen, x, y, radius, color, colors.ink, 1.5);
  else dot(pen, x, y, radius, color, `${colors.ink}88`, 0.7);
}

/** @param {View} view */
export function rowKeys({ parts, model }) {
  return parts.filter(({ points }) => points.length > 0).map(({ name }) => {
    const entry = key((name === HELD_OUT || !model.classes) ? "ring" : "dot", colors.muted, name === "all" ? "rows" : `${name} rows`);
    if (!model.classes && entry.firstElementChild instanceof HTMLElement) entry.firstElementChild.style.borderWidth = name === HELD_OUT ? "2.5px" : "1px";
    return entry;
  });
}

/** @param {CanvasRenderingContext2D} pen @param {Mesh} mesh @param {number} polygon
 * @param {(x: number, y: number, value: number) => number[]} place */
export function outline(pen, { corners, ends }, polygon, place) {
  const path = new Path2D();
  for (let i = ends[polygon - 1] ?? 0; i < ends[polygon]; i++) {
    const [x, y] = place(corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]);
    path.lineTo(x, y);
  }
  path.closePath();
  // Only a rim is lit, since the colour within means something.
  pen.save();
  pen.clip(path);
  [pen.strokeStyle, pen.lineWidth] = [colors.lit, 9];
  pen.stroke(path);
  pen.restore();
  [pen.strokeStyle, pen.lineWidth] = [colors.ink, 1.6];
  pen.stroke(path);
}
