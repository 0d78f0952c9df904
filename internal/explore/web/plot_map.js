// A plane from above: its polygons, walls, decision boundary and rows.
import { Axes, dotRadius, flag, key } from "./axes.js";
import { FLAT, rasterOf } from "./raster.js";
import { drawRow, drawWalls, outline, rowKeys } from "./shading.js";
import { colors, pixelOf } from "./theme.js";
/** @import { Sheet } from "./axes.js" */
/** @import { Drawn, Look } from "./plot.js" */
/** @import { Raster } from "./raster.js" */
/** @import { Shading } from "./shading.js" */
/** @import { Mesh, PlaneView, View } from "./types.js" */

/**
 * The polygons in a window. While the plot moves they are only slid and stretched, which takes the
 * same time however many there are.
 * @typedef {{shading: Shading, window: Look["window"], raster: Raster, copy?: OffscreenCanvas}} Sharp
 */

/** @type {Sharp | null} */
let latest = null;
/** The widest that has been slid, which fills what the latest leaves bare. @type {Sharp | null} */
let widest = null;

/** @param {Axes} axes @param {number} density @param {View} view @param {PlaneView} plane @param {Shading} shading @param {Look["window"]} window */
function rasterize(axes, density, view, plane, shading, window) {
  const raster = rasterOf((axes.right - axes.left) * density, (axes.bottom - axes.top) * density, pixelOf(colors.well));
  const [[left, right], [bottom, top]] = window, acrossScale = raster.width / (right - left), downScale = raster.height / (top - bottom);

  /** @param {Float64Array} points @param {number} stride @param {Float64Array} [levels] */
  function onRaster(points, stride, levels) {
    const placed = new Float64Array((4 * points.length) / stride);
    for (let i = 0; i * stride < points.length; i++) {
      placed[4 * i] = (points[stride * i] - left) * acrossScale;
      placed[4 * i + 1] = (top - points[stride * i + 1]) * downScale;
      placed[4 * i + 2] = levels ? levels[i] : 0;
    }
    return placed;
  }
  /** @param {Mesh} mesh @param {Float64Array} placed */
  function fillAll(mesh, placed) {
    const { ends } = mesh, owns = mesh === plane.surface;
    for (let i = 0; i < ends.length; i++) raster.polygon(placed, i > 0 ? ends[i - 1] : 0, ends[i], shading.palette, owns ? i : -1, FLAT);
  }

  // The surface is filled even under another mesh, since it tells which region is pointed at.
  const corners = onRaster(plane.surface.corners, 3, shading.mesh === plane.surface ? shading.levels : undefined);
  fillAll(plane.surface, corners);
  if (shading.mesh !== plane.surface) fillAll(shading.mesh, onRaster(shading.mesh.corners, 3, shading.levels));
  const shownShare = view.axes.reduce((share, { min, max }, k) => (share * (window[k][1] - window[k][0])) / (max - min), 1);
  drawWalls(raster, corners, plane.walls, density, plane.surface.ends.length * shownShare * (plane.areas ? 6 : 1));
  const boundary = onRaster(plane.boundary, 2), ink = pixelOf(colors.ink);
  for (let i = 0; 4 * i < boundary.length; i += 2) raster.line(boundary, i, i + 1, ink, 2.2 * density, 1);
  return raster;
}

/** @param {Sharp} sharp */
const span = ({ window: [[left, right]] }) => right - left;

/** @param {Axes} axes @param {Sharp} sharp */
function slide(axes, sharp) {
  const { pen } = axes;
  if (!sharp.copy) {
    sharp.copy = new OffscreenCanvas(sharp.raster.width, sharp.raster.height);
    sharp.copy.getContext("2d")?.putImageData(sharp.raster.image, 0, 0);
  }
  if (widest?.shading !== sharp.shading || span(sharp) > 1.01 * span(widest)) widest = sharp;
  pen.save();
  axes.clip(pen);
  [pen.fillStyle, pen.imageSmoothingEnabled] = [colors.well, false];
  pen.fill();
  for (const { copy, window: [[left, right], [bottom, top]] } of new Set([widest, sharp])) {
    if (copy) pen.drawImage(copy, axes.x(left), axes.y(top), axes.x(right) - axes.x(left), axes.y(bottom) - axes.y(top));
  }
  pen.restore();
}

/** The polygon that is shown at a point, or −1. @param {Sharp} sharp @param {number[]} point */
const polygonAt = ({ raster, window: [[left, right], [bottom, top]] }, [x, y]) =>
  raster.ownerAt((raster.width * (x - left)) / (right - left), (raster.height * (top - y)) / (top - bottom));

/** @param {Sheet} sheet @param {View} view @param {PlaneView} plane @param {Shading} shading @param {Look} look @returns {Drawn} */
export function drawMap(sheet, view, plane, shading, { window, marks, rough }) {
  const { pen, density } = sheet;
  const axes = new Axes(sheet, { label: view.axes[0].name, range: window[0] }, { label: view.axes[1].name, range: window[1] });
  if (rough && latest?.shading === shading) {
    slide(axes, latest);
  } else {
    latest = { shading, window, raster: rasterize(axes, density, view, plane, shading, window) };
    pen.putImageData(latest.raster.image, Math.round(axes.left * density), Math.round(axes.top * density));
  }
  const sharp = latest;

  pen.save();
  axes.drawAndClip();
  const radius = dotRadius(view.parts.reduce((sum, part) => sum + part.targets.length, 0));
  for (const { name, points, targets } of view.parts) {
    targets.forEach((target, i) => drawRow(pen, view, name, axes.x(points[2 * i]), axes.y(points[2 * i + 1]), radius, shading.colorOfRow(target)));
  }
  pen.restore();
  marks.forEach(({ point, text }, i) => {
    const x = axes.x(point[0]), y = axes.y(point[1]);
    if (x > axes.left - 1 && x < axes.right + 1 && y > axes.top - 1 && y < axes.bottom + 1) flag(sheet, x, y, text, i);
  });

  return {
    axes,
    legend: [...shading.legend, ...(plane.boundary.length > 0 ? [key("line", colors.ink, "boundary")] : []), ...rowKeys(view)],
    pick(x, y) {
      const point = axes.pointAt(x, y), polygon = point ? polygonAt(sharp, point) : -1;
      return point && polygon >= 0 ? { piece: polygon, point } : null;
    },
    highlight(over, { piece }) {
      axes.clip(over);
      if (view.regions) outline(over, plane.surface, piece, (x, y) => [axes.x(x), axes.y(y)]);
    },
  };
}
