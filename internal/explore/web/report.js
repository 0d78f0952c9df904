// The page as a report: it has no server, and shows the answers that were built into it.
import { saveDownload } from "./api.js";
import { box, button, byId, field, fill, h, hint, numbered, select } from "./dom.js";
import { shown } from "./format.js";
import { proofCard } from "./proof_card.js";
import { announce, session } from "./session.js";
import { addTab, showTab } from "./tabs.js";
/** @import { Report, View } from "./types.js" */

/** @param {View} view */
function showView(view) {
  const { model, slice, ranges } = view;
  const sides = model.inputs.map(({ name, levels }, i) => {
    const range = levels ? "every level" : `${shown(ranges[i][0], 7)} to ${shown(ranges[i][1], 7)}`, { pin } = slice.sides[i];
    const held = slice.axes.includes(i) || slice.through ? "" : `, plotted at ${levels ? (levels[pin] ?? "(missing)") : shown(pin, 7)}`;
    return h("p", { className: "hint" }, h("b", {}, name), `: ${range}${held}`);
  });
  fill(byId("ranges"), h("h2", {}, "Ranges"), ...sides);
  session.view = view;
  announce("view");
}

/** @param {Report} report */
export function showReport({ hash, views, proofs, files }) {
  const { model } = views[0].view;
  session.witnesses = proofs[0].witnesses;
  addTab("report", "Report", box("stack",
    hint("This page needs no server and no network. Each proof covers every input in the ranges, and is about the model in real numbers."),
    h("h3", {}, "The model"), box("pairs", ...(files ?? []).map((file) => button(`save-${file.name.replace(".", "-")}`, file.name, () => saveDownload(file)))),
    hint(`SHA-256 ${hash}`),
    h("h3", {}, "Proofs"), ...proofs.map((proof) => proofCard(model, proof, null))));
  showTab("report");
  const menu = select("report-view", numbered(views.map(({ title }) => title)), 0, (i) => showView(views[Number(i)].view));
  menu.style.maxWidth = "280px";
  fill(byId("axes"), field("Show", menu));
  showView(views[0].view);
}
