// The small charts under the plot.
import { Axes, blank, dotRadius, key, rowDot } from "./axes.js";
import { box, byId, fill, fillFor, h } from "./dom.js";
import { column, extent, padded } from "./format.js";
import { drawStripes } from "./plot_line.js";
import { session } from "./session.js";
import { along, colors, seriesColor } from "./theme.js";
import { HELD_OUT } from "./types.js";
/** @import { Scale, Sheet } from "./axes.js" */
/** @import { LineView, View } from "./types.js" */

/** @typedef {{id: string, title: string, legend?: HTMLElement[], draw: (sheet: Sheet) => void}} Chart */

/** Unit i has this colour in the panels and beside its sliders. The first is the output's. @param {number} i */
export const unitColor = (i) => seriesColor(1 + (i % 7));

/** @param {Sheet} sheet @param {Scale} across @param {Scale} up @param {(axes: Axes) => void} [underlay] */
function gridded(sheet, across, up, underlay) {
  const axes = new Axes(sheet, across, up);
  underlay?.(axes);
  axes.drawGrid();
  axes.drawAndClip();
  return axes;
}

/** @param {View} view @returns {Chart[]} */
function historyCharts(view) {
  const history = session.setting.training?.history ?? [], epochs = history.map(({ epoch }) => epoch);
  if (history.length === 0) return [];
  /** @type {Scale} */
  const across = { label: "epoch", range: [0, Math.max(10, ...epochs)], whole: true };
  /** A frame whose regions came too late has no count, and is bridged. @param {Axes} axes @param {number[]} values @param {number} k */
  function trace(axes, values, k) {
    const isKnown = (/** @type {number} */ _, /** @type {number} */ i) => !Number.isNaN(values[i]);
    axes.curve(epochs.filter(isKnown), values.filter(isKnown), seriesColor(k), 1.8, k === 1 ? [5, 3] : []);
    if (values.length < 4) values.forEach((value, i) => rowDot(axes.pen, axes.x(epochs[i]), axes.y(value), 3, seriesColor(k), k === 1));
  }
  const losses = view.parts.map((_, k) => history.map((moment) => moment.losses[k] ?? NaN));
  const regions = history.map((moment) => moment.regions ?? NaN);
  /** @type {Chart[]} */
  const charts = [{
    id: "loss", title: "Loss", legend: view.parts.map(({ name }, k) => key(k === 1 ? "dashed" : "line", seriesColor(k), name)),
    draw(sheet) {
      const [lo, hi] = extent(losses.flat().filter((loss) => loss > 0));
      const axes = gridded(sheet, across, { label: view.model.classes ? "log loss" : "RMSE", range: [(lo || 1) / 1.15, (hi || 1) * 1.15], log: true });
      losses.forEach((values, k) => trace(axes, values, k));
    },
  }];
  if (extent(regions)[1] > 1) {
    const range = /** @type {[number, number]} */ ([0, 1.15 * extent(regions)[1]]);
    charts.push({ id: "count", title: "Regions in the plot", draw: (sheet) => trace(gridded(sheet, across, { label: "regions", range, whole: true }), regions, 2) });
  }
  return charts;
}

/** @param {View} view @param {LineView} line @returns {Chart[]} */
function lineCharts(view, line) {
  const { name, min, max } = view.axes[0], band = session.setting.approximation?.band ?? 0;
  /** @param {Sheet} sheet @param {string} label @param {[number, number]} range */
  const axesFor = (sheet, label, range) => gridded(sheet, { label: name, range: [min, max] }, { label, range }, (axes) => drawStripes(axes, view, line));
  if (line.error.length > 0) {
    return [{
      id: "error", title: "Error", legend: [key("line", seriesColor(0), "network − formula"), key("dashed", seriesColor(1), "error band")],
      draw(sheet) {
        const axes = axesFor(sheet, "error", padded(extent(line.error, [-band, band]), 0.12));
        for (const edge of [-band, band]) axes.curve([min, max], [edge, edge], seriesColor(1), 1.2, [5, 3]);
        axes.curve(line.formulaXs, line.error, seriesColor(0), 1.3);
      },
    }];
  }
  if (!line.units) return [];
  const { pre, post, weighted } = line.units, width = view.model.architecture.at(-2) ?? 0;
  const which = pre.length < width ? `, ${pre.length} of ${width}` : "";
  /** @type {[string, string, string, Float64Array[]][]} */
  const stages = [["pre", "1 · Pre-activations", "A·x + b", pre], ["post", "2 · Activations", "activation", post], ["weighted", "3 · Weighted units", "share of the sum", weighted]];
  return stages.map(([id, title, label, curves]) => ({
    id, title: title + which,
    draw(sheet) {
      const axes = axesFor(sheet, label, padded(extent(...curves, [0])));
      axes.curve([min, max], [0, 0], colors.muted, 0.7);
      curves.forEach((ys, unit) => axes.curve(line.xs, ys, unitColor(unit), curves.length > 8 ? 1 : 1.8));
    },
  }));
}

/** @param {View} view @returns {Chart[]} */
function rowCharts({ parts, model, axes: plotted }) {
  /** @type {Chart[]} */
  const charts = [], radius = 0.8 * dotRadius(4 * parts.reduce((sum, part) => sum + part.targets.length, 0));
  const scores = parts.flatMap(({ score }) => (score && score.truth.length > 0 ? [score] : []));
  if (scores.length > 0 && model.inputs.length > plotted.length) {
    charts.push({
      id: "fit", title: "Predicted against true",
      draw(sheet) {
        const range = padded(extent(...scores.flatMap(({ truth, predicted }) => [truth, predicted])));
        const axes = gridded(sheet, { label: "true", range }, { label: "predicted", range });
        axes.curve(range, range, colors.muted, 1);
        scores.forEach(({ truth, predicted }, k) => truth.forEach((y, i) => rowDot(axes.pen, axes.x(y), axes.y(predicted[i]), radius, seriesColor(k), k === 1)));
      },
    });
  }
  if (parts.some(({ hidden }) => hidden.length > 0)) {
    charts.push({
      id: "hidden", title: "Rows in the last hidden layer",
      draw(sheet) {
        const [across, up] = [0, 1].map((k) => ({ label: `h${model.architecture.length - 2}_${k}`, range: padded(extent(...parts.map(({ hidden }) => column(hidden, 2, k))), 0.1) }));
        const axes = gridded(sheet, across, up), [lo, hi] = padded(extent(...parts.map(({ targets }) => targets)), 0);
        for (const { name, hidden, targets } of parts) {
          targets.forEach((target, i) => {
            const color = Number.isNaN(target) ? colors.muted : model.classes ? seriesColor(target) : along(colors.series.slice(0, 2), (target - lo) / (hi - lo));
            rowDot(axes.pen, axes.x(hidden[2 * i]), axes.y(hidden[2 * i + 1]), Math.max(radius, 2.5), color, name === HELD_OUT);
          });
        }
      },
    });
  }
  return charts;
}

export function drawCharts() {
  const { view } = session;
  if (!view) return;
  const ofLine = view.line ? lineCharts(view, view.line) : [], ofFit = [...historyCharts(view), ...rowCharts(view)];
  const rows = (session.setting.training?.history.length ? [ofFit, ofLine] : [ofLine, ofFit]).filter((row) => row.length > 0), charts = rows.flat();
  byId("stage").classList.toggle("has-charts", charts.length > 0);
  byId("charts").hidden = charts.length === 0;
  fillFor(byId("charts"), charts.map(({ title }) => title), () => rows.map((row) => box("charts", ...row.map(({ id, title }) => box("card",
    box("caption", h("h2", {}, title), h("div", { id: `legend-${id}`, className: "legend" })),
    h("canvas", { id: `chart-${id}`, role: "img", ariaLabel: title }))))));
  for (const { id, legend } of charts) fill(byId(`legend-${id}`), ...(legend ?? []));
  for (const { id, draw } of charts) draw(blank(/** @type {HTMLCanvasElement} */ (byId(`chart-${id}`))));
}
