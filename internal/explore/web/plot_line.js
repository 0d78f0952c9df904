// A model along one input: its curves, joints, patterns and rows.
import { Axes, dot, dotRadius, flag, key, label, rowDot, rule } from "./axes.js";
import { extent, padded } from "./format.js";
import { patternOf } from "./readout.js";
import { colors, mix, seriesColor } from "./theme.js";
import { HELD_OUT } from "./types.js";
/** @import { Sheet } from "./axes.js" */
/** @import { Drawn, Look } from "./plot.js" */
/** @import { LineView, View } from "./types.js" */

const MOST_MARKED_JOINTS = 120, MOST_PATTERN_DIGITS = 16;

/** The last i for which xs[i] ≤ x, kept within the curve's stretches. @param {Float64Array} xs @param {number} x */
function stretchAt(xs, x) {
  let lo = 0, hi = xs.length - 1;
  while (hi - lo > 1) {
    const middle = (lo + hi) >> 1;
    if (xs[middle] <= x) lo = middle;
    else hi = middle;
  }
  return lo;
}

/** Where a curve is drawn at x. @param {Float64Array} xs @param {Float64Array} ys @param {number} x */
export function heightAt(xs, ys, x) {
  const i = stretchAt(xs, x);
  return ys[i] + (ys[i + 1] - ys[i]) * ((x - xs[i]) / (xs[i + 1] - xs[i]) || 0);
}

/** @param {View} view @param {LineView} line @param {Look} look @returns {[number, number]} */
function heightsFor(view, { xs, curves, formulaXs, formula }, look) {
  const [from, to] = look.window[0], inside = (/** @type {number} */ x) => x >= from && x <= to;
  const ends = [from, to].filter((x) => x >= xs[0] && x <= xs[xs.length - 1]);
  const [lo, hi] = padded(extent(
    ...curves.flatMap(({ ys }) => [ys.filter((_, i) => inside(xs[i])), ends.map((x) => heightAt(xs, ys, x))]),
    ...[-look.band, look.band].map((shift) => formula.filter((_, i) => inside(formulaXs[i])).map((y) => y + shift)),
    ...(view.model.classes ? [] : view.parts.map(({ points, targets }) => targets.filter((_, i) => inside(points[i])))),
  ), 0.04);
  // The axis holds still while the curve fits it, so that a slider is seen to move the curve.
  const held = look.heights;
  if (held && held[0] <= lo && hi <= held[1] && hi - lo > 0.5 * (held[1] - held[0])) return held;
  return padded([lo, hi], 0.08);
}

/** Shades every other region. @param {Axes} axes @param {View} view @param {LineView} line */
export function drawStripes(axes, { regions }, { xs }) {
  if (!regions || regions.count > 4 * MOST_MARKED_JOINTS) return;
  axes.pen.fillStyle = mix(colors.card, colors.well, 0.55);
  for (let i = 2; i < xs.length; i += 4) {
    const left = Math.max(axes.left, axes.x(xs[i])), right = Math.min(axes.right, axes.x(xs[i + 1]));
    if (left < right) axes.pen.fillRect(left, axes.top, right - left, axes.bottom - axes.top);
  }
}

/** @param {Axes} axes @param {View} view @param {LineView} line */
function drawPatterns(axes, { regions }, { xs }) {
  const { pen } = axes;
  if (!regions) return;
  for (let i = 0; i < regions.count; i++) {
    const left = Math.max(axes.left, axes.x(xs[2 * i])), right = Math.min(axes.right, axes.x(xs[2 * i + 1]));
    if (right - left > 6.6 * regions.digits + 4) label(pen, patternOf(regions, i).join(""), (left + right) / 2, axes.top - 9, colors.muted);
  }
}

/** @param {Axes} axes @param {LineView} line @param {number} band */
function drawFormula(axes, { formulaXs, formula }, band) {
  const { pen } = axes;
  pen.beginPath();
  formulaXs.forEach((x, i) => pen.lineTo(axes.x(x), axes.y(formula[i] + band)));
  for (let i = formula.length - 1; i >= 0; i--) pen.lineTo(axes.x(formulaXs[i]), axes.y(formula[i] - band));
  pen.fillStyle = `${seriesColor(1)}33`;
  pen.fill();
  axes.curve(formulaXs, formula, seriesColor(1), 1.4, [5, 3]);
}

/** Classes have no height, so their rows lie along the foot of the plot. @param {Axes} axes @param {View} view */
function drawRows(axes, { parts, model }) {
  const radius = dotRadius(3 * parts.reduce((sum, part) => sum + part.targets.length, 0));
  for (const { name, points, targets } of parts) {
    targets.forEach((target, i) => {
      const x = axes.x(points[i]), held = name === HELD_OUT;
      if (Number.isNaN(target)) rule(axes.pen, x, axes.bottom - 6, x, axes.bottom, colors.muted);
      else if (model.classes) rowDot(axes.pen, x, axes.bottom - 6 - 6 * (target % 8), radius, seriesColor(target), held);
      else rowDot(axes.pen, x, axes.y(target), radius, held ? seriesColor(1) : colors.muted, held);
    });
  }
}

/** @param {Sheet} sheet @param {View} view @param {LineView} line @param {Look} look @returns {Drawn} */
export function drawLine(sheet, view, line, look) {
  const { pen } = sheet, { xs, curves, joints } = line, { regions, model } = view;
  const chosen = curves.find(({ output }) => output === view.slice.output) ?? curves[0];
  const showsPatterns = regions !== null && regions.digits > 0 && regions.digits <= MOST_PATTERN_DIGITS && line.formula.length === 0;
  look.heights = heightsFor(view, line, look);
  const upLabel = curves.length === 1 ? model.outputs[chosen.output] : model.classes ? "score" : "outputs";
  const axes = new Axes(sheet, { label: view.axes[0].name, range: look.window[0] }, { label: upLabel, range: look.heights }, showsPatterns ? 20 : 8);
  drawStripes(axes, view, line);
  axes.drawGrid();
  if (showsPatterns) {
    drawPatterns(axes, view, line);
    label(pen, "pattern", axes.left - 6, axes.top - 9, colors.muted, "right");
  }
  pen.save();
  axes.drawAndClip();
  if (line.formula.length > 0) drawFormula(axes, line, look.band);
  drawRows(axes, view);
  const marksJoints = joints.length > 0 && joints.length <= MOST_MARKED_JOINTS;
  curves.forEach(({ ys }, k) => {
    axes.curve(xs, ys, seriesColor(k), 2.2);
    for (const x of marksJoints ? joints : []) dot(pen, axes.x(x), axes.y(heightAt(xs, ys, x)), joints.length > 30 ? 2.2 : 3.5, colors.card, seriesColor(k), 1.6);
  });
  pen.restore();
  look.marks.forEach(({ point: [x], text }, i) => {
    if (x >= look.window[0][0] && x <= look.window[0][1]) flag(sheet, axes.x(x), axes.y(heightAt(xs, chosen.ys, x)), text, i);
  });

  const legend = curves.map(({ output }, k) => key("line", seriesColor(k), line.formula.length > 0 ? "network" : model.outputs[output]));
  if (marksJoints) legend.push(key("ring", seriesColor(0), "joint"));
  if (line.formula.length > 0) legend.push(key("dashed", seriesColor(1), "formula"), key("patch", `${seriesColor(1)}44`, "error band"));
  for (const { name } of view.parts) {
    legend.push(name === HELD_OUT ? key("ring", model.classes ? colors.muted : seriesColor(1), "held out rows") : key("dot", colors.muted, name === "all" ? "rows" : "training rows"));
  }
  return {
    axes,
    legend,
    pick(x, y) {
      const point = axes.pointAt(x, y);
      if (!point || point[0] < xs[0] || point[0] > xs[xs.length - 1]) return null;
      return { piece: stretchAt(xs, point[0]) >> 1, point: [point[0]], value: heightAt(xs, chosen.ys, point[0]) };
    },
    highlight(over, { piece, point, value }) {
      axes.clip(over);
      over.fillStyle = `${colors.lit}30`;
      if (regions) over.fillRect(axes.x(xs[2 * piece]), axes.top, axes.x(xs[2 * piece + 1]) - axes.x(xs[2 * piece]), axes.bottom - axes.top);
      if (point && value !== undefined) dot(over, axes.x(point[0]), axes.y(value), 4.5, colors.lit, colors.ink, 1.5);
    },
  };
}
