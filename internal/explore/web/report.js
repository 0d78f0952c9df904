// The page as a report: it has no server, and shows the answers that were built into it.
import { saveDownload } from "./api.js";
import { box, button, byId, field, fill, h, hint, noteList, numbered, select } from "./dom.js";
import { proofCard } from "./proof_card.js";
import { showReview } from "./review.js";
import { announce, session } from "./session.js";
import { addTab, showTab } from "./tabs.js";
/** @import { Report, View } from "./types.js" */

/** @param {View} view */
function showView(view) {
  const { model, slice } = view;
  const sides = model.inputs.map(({ name, levels }, i) => {
    const { lo, hi, pin } = slice.sides[i], range = levels ? "every level" : `${lo} to ${hi}`;
    const held = slice.axes.includes(i) || slice.through ? "" : `, plotted at ${levels ? (levels[pin] ?? "(missing)") : pin}`;
    return h("p", { className: "hint" }, h("b", {}, name), `: ${range}${held}`);
  });
  fill(byId("ranges"), h("h2", {}, "Ranges"), ...sides);
  session.view = view;
  announce("view");
}

/** @param {Report} report */
export function showReport(report) {
  const { hash, views, proofs } = report, files = report.files ?? [], { model } = views[0].view;
  session.witnesses = proofs.flatMap(({ witnesses }) => witnesses);
  addTab("report", "Report", box("stack",
    hint("This page needs no server and no network. Its proofs are about the model in real numbers."),
    h("h3", {}, "Requirements"),
    ...(model.requirements.length > 0 ? model.requirements.map((proof) => proofCard(model, proof)) : [hint("The model records none.")]),
    h("h3", {}, "Outputs, over all the ranges"), ...proofs.map((proof) => proofCard(model, proof)),
    h("h3", {}, "The model"), box("pairs", ...files.map((file) => button(`save-${file.name.replace(".", "-")}`, file.name, () => saveDownload(file)))),
    noteList(files.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`))), hint(`SHA-256 ${hash}`)));
  showTab("report");
  document.body.classList.add("report");
  showReview(report);
  const menu = select("report-view", numbered(views.map(({ title }) => title)), 0, (i) => showView(views[Number(i)].view));
  fill(byId("axes"), field("Show", menu));
  showView(views[0].view);
}
