// What a report tells a reviewer beside its proofs: the model's origin, its scores and each column's effect.
import { box, byId, fill, h, hint, svg } from "./dom.js";
import { extent, padded, shortened, shown } from "./format.js";
/** @import { Effect, Report, Sheet } from "./types.js" */

const WIDTH = 200, HEIGHT = 64;

/** @param {Sheet} sheet */
function sheetCard({ title, remark, rows }) {
  const hasHeader = (rows?.[0].length ?? 0) > 2;
  const lines = (rows ?? []).map((cells, i) => h("tr", {}, ...cells.map((cell, k) => h((hasHeader ? i : k) === 0 ? "th" : "td", {}, cell))));
  return box("card", h("h2", {}, title), rows && h("table", {}, ...lines), hint(remark));
}

/** @param {Effect} effect @param {[number, number]} range that of all the effects, so that they can be compared */
function effectFigure({ column, labels, values, levels, share }, [lo, hi]) {
  const x = (/** @type {number} */ i) => WIDTH * (levels ? (i + 0.5) / values.length : i / (values.length - 1));
  const points = [...values].map((value, i) => [x(i), (HEIGHT * (hi - value)) / (hi - lo)]).filter(([, y]) => Number.isFinite(y));
  const marks = levels ? points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })) : [svg("polyline", { points: points.join(" ") })];
  const [least, most] = extent(values), words = `${shown(least)} to ${shown(most)}`;
  return h("figure", {},
    h("figcaption", {}, h("b", {}, shortened(column, 40)), share !== null && ` ${Math.round(100 * share)}%`),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `The effect of ${column}: ${words}` }, ...marks),
    hint(`Over ${levels ? labels.map((label) => shortened(label, 16)).join(", ") : labels.join(" to ")}, it takes ${words}.`));
}

/** @param {Report} report */
export function showReview({ sheets, effects, affected, views }) {
  const range = padded(extent(...effects.map(({ values }) => values))), left = views[0].view.model.inputs.length - effects.length;
  fill(byId("review"), box("sheets", ...sheets.map(sheetCard)), box("card",
    h("h2", {}, `Each column's effect on ${affected}`), box("effects", ...effects.map((effect) => effectFigure(effect, range))),
    hint("One column moves, and the others are held as in the plot. These curves are sampled, share one scale, and prove nothing."
      + (effects.some(({ share }) => share !== null) ? " A percentage is the column's share of the importance on the table." : "")
      + (left > 0 ? ` ${left} more columns are left out.` : ""))));
  byId("review").hidden = false;
}
