// Everything that shows the model: its heading, figures, plot, charts and diagram.
import { drawCharts } from "./charts.js";
import { drawDiagram } from "./diagram.js";
import { byId, fill, h } from "./dom.js";
import { counted, grouped, shown } from "./format.js";
import { startPlot, updatePlot } from "./plot.js";
import { on, session } from "./session.js";
import { HELD_OUT } from "./types.js";
/** @import { View } from "./types.js" */

/** @param {string} id @param {string} name @param {string} value */
const figure = (id, name, value, aside = "") => h("div", {}, h("dt", {}, name), h("dd", {}, h("span", { id }, value), aside && h("small", {}, aside)));

/** @param {View} view */
function figuresOf({ regions, mostRegions, parts, model }) {
  const figures = regions ? [figure("region-count", "Regions", grouped(regions.count), `of at most ${mostRegions}`)] : [];
  const recorded = parts.some(({ name }) => name === HELD_OUT) ? null : model.heldOut;
  if (recorded) figures.push(figure("held-score", `Held-out ${recorded[0]}`, recorded[1], `on ${recorded[2]}`));
  for (const { name, score } of parts) {
    if (!score) continue;
    const id = name === HELD_OUT ? "held-score" : "score", prefix = { all: recorded ? "This table's " : "", training: "Training " }[name] ?? "Held-out ";
    const caveats = [score.sampled && `of ${grouped(score.rows)} rows`, name === "all" && recorded && "too good if it trained on these rows"];
    const sample = caveats.filter(Boolean).join("; ");
    if (score.accuracy !== null) figures.push(figure(id, `${prefix}accuracy`, `${(100 * score.accuracy).toFixed(1)}%`, sample));
    else figures.push(figure(id, `${prefix}RMSE`, shown(score.loss, 3), sample));
    if (name === "all" && score.sumOfSquares !== null && !recorded) figures.push(figure("squares", "Sum of squares", shown(score.sumOfSquares, 3), sample));
  }
  return figures;
}

/** @param {View} view */
function notesOf({ notes, parts, model, axes }) {
  const all = [...notes], rows = parts.reduce((sum, part) => sum + part.rows, 0);
  const dots = parts.reduce((sum, part) => sum + part.targets.length, 0), scored = parts.reduce((sum, part) => sum + (part.score?.rows ?? 0), 0);
  const remarks = [
    dots > 0 && axes.length > 0 && model.inputs.length > axes.length && "Each row is drawn whatever its other inputs are.",
    dots > 0 && dots < rows && `${grouped(dots)} of ${grouped(rows)} rows are drawn.`,
    scored > 0 && scored < rows && `${grouped(scored)} are scored.`,
  ].filter(Boolean);
  return remarks.length > 0 ? [...all, remarks.join(" ")] : all;
}

function drawStage() {
  const { view } = session;
  if (!view) return;
  const { title, architecture, activations, parameters } = view.model;
  const widths = architecture.length > 9 ? [...architecture.slice(0, 4), "…", ...architecture.slice(-3)] : architecture;
  const rows = view.parts.reduce((sum, part) => sum + part.rows, 0), kind = session.setting.table?.synthetic ? "synthetic row" : "row";
  byId("stage").hidden = false;
  byId("title").textContent = title;
  byId("subtitle").textContent = [widths.join("-"), activations.join(", "), counted(parameters, "parameter"), rows > 0 && counted(rows, kind)].filter(Boolean).join(" · ");
  fill(byId("figures"), ...figuresOf(view));
  fill(byId("notes"), ...notesOf(view).map((note) => h("li", {}, note)));
  drawDiagram(view);
  drawCharts();
  updatePlot();
}

/** @param {boolean} hasServer */
export function startStage(hasServer) {
  startPlot(hasServer);
  on("view", drawStage);
  on("redraw", drawStage);
  on("history", drawCharts);
  addEventListener("resize", drawCharts);
}
