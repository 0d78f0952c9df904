// A plane's output as a surface in three dimensions, seen without perspective.
import { dotRadius, flag, label, ticks } from "./axes.js";
import { extent, padded, shortened } from "./format.js";
import { rasterOf } from "./raster.js";
import { drawRow, drawWalls, outline, rowKeys } from "./shading.js";
import { colors, pixelOf } from "./theme.js";
/** @import { Sheet } from "./axes.js" */
/** @import { Drawn, Look } from "./plot.js" */
/** @import { Shading } from "./shading.js" */
/** @import { PartView, PlaneView, View } from "./types.js" */

/** The box is 2 wide and deep, and this is half of its height. */
const RISE = 0.6;

/** @typedef {(x: number, y: number, z: number) => [x: number, y: number, nearness: number]} Projection */

/** @param {Sheet} sheet @param {Look["camera"]} camera @param {[number, number][]} ranges @returns {Projection} */
function projection({ width, height }, { turn, tilt, zoom }, [[x0, x1], [y0, y1], [z0, z1]]) {
  const sinTurn = Math.sin(turn), cosTurn = Math.cos(turn), sinTilt = Math.sin(tilt), cosTilt = Math.cos(tilt);
  const scale = zoom * Math.min((width - 130) / (2 * Math.SQRT2), (height - 44) / (2 * (Math.SQRT2 * sinTilt + RISE * cosTilt)));
  return (x, y, z) => {
    const u = (2 * (x - x0)) / (x1 - x0) - 1, v = (2 * (y - y0)) / (y1 - y0) - 1, w = RISE * ((2 * (z - z0)) / (z1 - z0) - 1);
    const away = u * sinTurn + v * cosTurn;
    return [width / 2 + 16 + scale * (u * cosTurn - v * sinTurn), height / 2 - 14 - scale * (away * sinTilt + w * cosTilt), w * sinTilt - away * cosTilt];
  };
}

/** The corners as a raster takes them.
 * @param {Float64Array} points @param {Float64Array} levels @param {Projection} place @param {number} density */
function placeAll(points, levels, place, density) {
  const corners = new Float64Array(4 * levels.length);
  for (let i = 0; i < levels.length; i++) {
    const placed = place(points[3 * i], points[3 * i + 1], points[3 * i + 2]);
    corners[4 * i] = placed[0] * density;
    corners[4 * i + 1] = placed[1] * density;
    corners[4 * i + 2] = levels[i];
    corners[4 * i + 3] = placed[2];
  }
  return corners;
}

/** How brightly a polygon is lit from the upper left, from 0 to 256.
 * @param {Float64Array} corners @param {number} from @param {number} to @param {number} depthScale pixels for a unit of nearness */
function lightOn(corners, from, to, depthScale) {
  let x = 0, y = 0, z = 0;
  for (let i = from, before = to - 1; i < to; before = i++) {
    const a = 4 * before, b = 4 * i;
    x += (corners[a + 1] - corners[b + 1]) * (corners[a + 3] + corners[b + 3]) * depthScale;
    y += (corners[a + 3] - corners[b + 3]) * (corners[a] + corners[b]) * depthScale;
    z += (corners[a] - corners[b]) * (corners[a + 1] + corners[b + 1]);
  }
  const facing = Math.abs(-0.45 * x - 0.7 * y + 0.55 * z) / Math.sqrt(x * x + y * y + z * z) || 0;
  return Math.min(256, Math.round(176 + 84 * facing));
}

/** A row outside the box has no place in it, and gets NaN. @param {View} view @param {PartView} part */
function targetsInside({ axes }, { points, targets }) {
  return targets.map((target, i) => (axes.every(({ min, max }, k) => points[2 * i + k] >= min && points[2 * i + k] <= max) ? target : NaN));
}

/** @param {Sheet} sheet @param {View} view @param {PlaneView} plane @param {Shading} shading @param {Look} look @returns {Drawn} */
export function drawSurface(sheet, view, plane, shading, { camera, marks, rough }) {
  const { pen, density } = sheet, { mesh, levels, palette } = shading, isOutput = mesh === plane.surface;
  const showsRows = isOutput && !view.model.classes;
  const parts = showsRows ? view.parts.map((part) => ({ ...part, targets: targetsInside(view, part) })) : [];
  const heights = padded(extent(shading.heights, ...parts.map((part) => part.targets)), 0.02);
  /** @type {[number, number][]} */
  const ranges = [[view.axes[0].min, view.axes[0].max], [view.axes[1].min, view.axes[1].max], heights];
  const place = projection(sheet, camera, ranges);

  const corners = placeAll(mesh.corners, levels, place, density);
  const raster = rasterOf(sheet.width * density, sheet.height * density, pixelOf(colors.card));
  /** @param {number[]} a @param {number[]} b @param {string} color */
  function drawEdge(a, b, color) {
    const ends = [a, b].map(([x, y, z]) => place(x, y, z)).flatMap(([x, y]) => [x * density, y * density, 0, 0]);
    raster.line(Float64Array.from(ends), 0, 1, pixelOf(color), density, 1);
  }
  const labelAxes = drawBox(place, ranges, drawEdge);
  const depthScale = (camera.zoom * raster.height) / 2.6;
  mesh.ends.forEach((to, i) => {
    const from = i > 0 ? mesh.ends[i - 1] : 0;
    raster.polygon(corners, from, to, palette, isOutput ? i : -1, lightOn(corners, from, to, depthScale));
  });
  if (isOutput && !rough) drawWalls(raster, corners, plane.walls, density, 2 * mesh.ends.length);
  pen.putImageData(raster.image, 0, 0);
  labelAxes(pen, [view.axes[0].name, view.axes[1].name, isOutput ? view.model.outputs[view.slice.output] : "error"]);

  const radius = 0.8 * dotRadius(view.parts.reduce((sum, part) => sum + part.targets.length, 0));
  for (const { name, points, targets } of parts) {
    targets.forEach((target, i) => {
      if (Number.isNaN(target)) return;
      const [x, y, nearness] = place(points[2 * i], points[2 * i + 1], target);
      pen.globalAlpha = nearness + 0.02 < raster.nearness[Math.floor(y * density) * raster.width + Math.floor(x * density)] ? 0.2 : 1;
      drawRow(pen, view, name, x, y, radius, shading.colorOfRow(target));
    });
  }
  pen.globalAlpha = 1;
  marks.forEach(({ point: [x, y], text }, i) => {
    const foot = place(x, y, heights[0]), head = place(x, y, heights[1]);
    pen.fillStyle = colors.ink;
    pen.fillRect(head[0] - 0.5, head[1], 1, foot[1] - head[1]);
    flag(sheet, head[0], head[1], text, i);
  });

  return {
    axes: null,
    legend: showsRows ? [...shading.legend, ...rowKeys(view)] : shading.legend.slice(0, 1),
    pick(x, y) {
      const piece = raster.ownerAt(x * density, y * density);
      return piece >= 0 ? { piece, point: null } : null;
    },
    highlight: (over, { piece }) => outline(over, mesh, piece, place),
  };
}

/**
 * Draws the floor and the two far walls, and returns what labels their edges once the surface is in.
 * @param {Projection} place @param {[number, number][]} ranges @param {(a: number[], b: number[], color: string) => void} drawEdge
 */
function drawBox(place, ranges, drawEdge) {
  const [xs, ys, [floor, ceiling]] = ranges;
  const feet = xs.flatMap((x) => ys.map((y) => [x, y, floor])), at = (/** @type {number[]} */ [x, y, z]) => place(x, y, z);
  const byNearness = feet.toSorted((a, b) => at(a)[2] - at(b)[2]), far = byNearness[0], near = byNearness[3];
  const leftmost = feet.toSorted((a, b) => at(a)[0] - at(b)[0])[0];
  const marks = ranges.map((range) => ticks({ label: "", range }, 4));
  for (const k of [0, 1]) {
    for (const { value } of marks[k]) drawEdge(far.with(k, value), near.with(k, value), colors.rule);
    for (const { value } of marks[2]) drawEdge(far.with(2, value), far.with(k, near[k]).with(2, value), colors.rule);
    drawEdge(near, near.with(k, far[k]), colors.muted);
  }
  drawEdge(leftmost, leftmost.with(2, ceiling), colors.muted);

  /** @param {CanvasRenderingContext2D} pen @param {string[]} names */
  return (pen, names) => {
    for (const k of [0, 1]) {
      const from = at(far.with(k, near[k])), to = at(near), length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
      const outX = (to[0] - from[0]) / length, outY = (to[1] - from[1]) / length;
      for (const { value, text } of marks[k]) {
        const [x, y] = at(near.with(k, value));
        label(pen, text, x + outX * (9 + pen.measureText(text).width / 2), y + outY * 12 + 3, colors.muted);
      }
      const [x, y] = at(near.with(k, ranges[k][0] / 2 + ranges[k][1] / 2));
      label(pen, shortened(names[k], 24), x + outX * 44, y + outY * 26 + 14, colors.ink, outX > 0 ? "left" : "right");
    }
    for (const { value, text } of marks[2]) {
      const [x, y] = at(leftmost.with(2, value));
      label(pen, text, x - 7, y, colors.muted, "right");
    }
    const [x, y] = at(leftmost.with(2, ceiling));
    label(pen, shortened(names[2], 20), x - 7, y - 16, colors.ink);
  };
}
