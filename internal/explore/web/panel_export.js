import { call, saveDownload } from "./api.js";
import { box, button, commandLine, fill, fillFor, h, hint, noteList, saveFile } from "./dom.js";
import { picture } from "./plot.js";
import { clearComplaint, complain, on, session, subjectOf } from "./session.js";
import { isShown } from "./tabs.js";
import { colors } from "./theme.js";
/** @import { Download, View } from "./types.js" */

const contents = box("stack"), warnings = box("stack");

/** @param {string} file @param {string} label */
function fileButton(file, label, className = "") {
  const control = button(`save-${file.replace(".", "-")}`, label, async () => {
    clearComplaint();
    control.textContent = "Writing…";
    try {
      const download = /** @type {Download} */ (await call("export", { ...subjectOf(), file }));
      saveDownload(download);
      fill(warnings, download.warnings.length > 0 && noteList(download.warnings));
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
    box("pairs", fileButton("model.onnx", "ONNX", "primary"), fileButton("model.json", "plica JSON"), fileButton("model.c", "C source"),
      fileButton("model.h", "C header"), fileButton("model.go", "Go"), fileButton("model.safetensors", "safetensors")),
    warnings,
    h("h3", {}, "Figures"), regions && figureRow("regions", "Regions"), figureRow("network", "Network"),
    box("pairs", button("save-plot", "Plot as shown", savePicture), fileButton("report.html", "Report to send")),
    h("h3", {}, "On the command line"),
    !model.fromFile && !isMade && hint("Save plica JSON first: these read it as model.json."),
    table?.synthetic && fileButton("table.csv", `Save ${table.file}`),
    ...commands.map(({ purpose, command }) => box("field", h("span", {}, purpose), commandLine(command))),
  ];
}

export function showExports() {
  const { view, setting } = session;
  if (view && isShown("export")) fillFor(contents, [view.commands, view.regions !== null, setting.table?.id], () => build(view));
}

export function exportPanel() {
  on("view", showExports);
  return contents;
}
