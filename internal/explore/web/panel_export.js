import { call, saveDownload } from "./api.js";
import { box, button, check, commandLine, fill, fillFor, h, hint, noteList, saveFile } from "./dom.js";
import { picture } from "./plot.js";
import { clearComplaint, complain, on, session, subjectOf } from "./session.js";
import { isShown } from "./tabs.js";
import { colors } from "./theme.js";
/** @import { Download, View } from "./types.js" */

const contents = box("stack"), notes = h("div", { id: "export-notes", className: "stack", ariaLive: "polite" });
const rows = h("input", { id: "report-rows", type: "checkbox" });
let notedOf = "";

/** @param {string} file @param {string} label */
function fileButton(file, label, { className = "", fixed = 0 } = {}) {
  const control = button(`save-${file.replace(".", "-")}`, label, async () => {
    clearComplaint();
    control.textContent = "Writing…";
    try {
      const download = /** @type {Download} */ (await call("export", { ...subjectOf(), file, fixed, rows: rows.checked }));
      saveDownload(download);
      notedOf = JSON.stringify(subjectOf());
      fill(notes, download.notes.length > 0 && box("result", h("b", {}, download.name), noteList(download.notes)));
    } catch (error) {
      complain(error);
    }
    control.textContent = label;
  }, className);
  return control;
}

function savePicture() {
  const copy = h("canvas", { width: picture.width, height: picture.height }), pen = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
  pen.fillStyle = colors.card;
  pen.fillRect(0, 0, copy.width, copy.height);
  pen.drawImage(picture, 0, 0);
  copy.toBlob((png) => png && saveFile("plot.png", png));
}

/** @param {string} name @param {string} label */
const figureRow = (name, label) => box("row even", h("span", {}, label), ...["svg", "png", "pdf"].map((format) => fileButton(`${name}.${format}`, format.toUpperCase())));

/** @param {View} view */
function build({ model, regions, commands }) {
  const { table } = session.setting, isMade = commands[0]?.purpose === "Make this model";
  return [
    h("h3", {}, "The model"),
    box("pairs", fileButton("model.onnx", "ONNX", { className: "primary" }), fileButton("model.json", "plica JSON"), fileButton("model.c", "C source"),
      fileButton("model.h", "C header"), fileButton("model_fixed.c", "Integer C", { fixed: 16 }), fileButton("model_fixed.h", "Its header", { fixed: 16 }),
      fileButton("model.go", "Go"), fileButton("model.safetensors", "safetensors")),
    h("h3", {}, "Certificates"),
    box("pairs", fileButton("range.cert", "The range"), model.requirements.length > 0 && fileButton("requirements.cert", "Requirements")),
    notes,
    h("h3", {}, "Figures"), regions && figureRow("regions", "Regions"), figureRow("network", "Network"),
    box("pairs", button("save-plot", "Plot as shown", savePicture), fileButton("report.html", "Report to send")),
    table && check("Put rows of the table in the report", rows),
    h("h3", {}, "On the command line"),
    !model.fromFile && !isMade && hint(`Save plica JSON first: these read it as ${model.savedAs}.`),
    table?.synthetic && fileButton("table.csv", `Save ${table.file}`),
    ...commands.map(({ purpose, command }) => box("field", h("span", {}, purpose), commandLine(command))),
  ];
}

export function showExports() {
  const { view, setting } = session;
  if (view && isShown("export")) fillFor(contents, [view.commands, view.regions !== null, view.model.requirements.length, setting.table?.id], () => build(view));
  if (notedOf && notedOf !== JSON.stringify(subjectOf())) fill(notes);
}

export function exportPanel() {
  on("view", showExports);
  return contents;
}
