import { call, upload } from "./api.js";
import { box, button, byId, check, field, h, hint, named, numberInput, select, textInput } from "./dom.js";
import { formulaFields } from "./formula_fields.js";
import { closeLesson } from "./lessons.js";
import { trainOn, useTable } from "./panel_train.js";
import { complain, session, showModel } from "./session.js";
import { showTab } from "./tabs.js";
/** @import { Preset } from "./panel_train.js" */
/** @import { Beginning, Opened } from "./types.js" */

/** Settings with which an example shows what it is for. @type {Record<string, Preset>} */
const PRESETS = { wave: { optimizer: "lm", epochs: 200, holdout: 0.3 }, ten: { fromShown: true, holdout: 0, optimizer: "lbfgs" } };

/** A table by itself is trained on. @param {Opened} opened @param {Preset} [preset] */
export async function showOpened({ model, table }, preset) {
  if (model) {
    if (await showModel(model, table)) useTable(table, preset);
  } else if (table) {
    showTab("train");
    await trainOn(table, preset);
  }
}

/** @param {string} id @returns {Promise<Opened>} */
export const fetchExample = async (id) => /** @type {Opened} */ (await call("example", { id }));

/** How to read a file, by the names of the flags. @type {Record<string, string>} */
const reading = {};
const set = (/** @type {string} */ flag) => (/** @type {string} */ value) => (reading[flag] = value);

/** @param {File[]} files @param {number} mostBytes */
async function openFiles(files, mostBytes) {
  const large = files.find(({ size }) => size > mostBytes);
  if (large) throw new Error(`${large.name}: it is larger than the limit of ${mostBytes / 2 ** 20} MiB: name it on the command line`);
  const all = await Promise.all(files.slice(0, 3).map((file) => upload(file, reading)));
  const models = all.filter(({ model }) => model), tables = all.filter(({ table }) => table);
  if (models.length > 1 || tables.length > 1) throw new Error("Open at most one model and one table at a time.");
  closeLesson();
  // A file of the user's that is already open may be the other half of a pair.
  const { setting, view } = session, model = models[0]?.model ?? "", table = tables[0]?.table ?? null;
  if (model) return showOpened({ model, table: table ?? (setting.table?.synthetic ? null : setting.table) });
  if (view?.model.fromFile && setting.model) {
    await showOpened({ model: setting.model.id, table });
    if (session.view?.parts.length) return;
  }
  return showOpened({ model: "", table });
}

/** @param {(files: File[]) => void} open */
function acceptDrops(open) {
  const veil = byId("drop");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) veil.hidden = true;
  });
  addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    open([...event.dataTransfer.files]);
  });
}

/** @param {string[]} activations */
function readingOptions(activations) {
  const text = (/** @type {string} */ flag, /** @type {string} */ placeholder) => textInput(flag, "", set(flag), { placeholder });
  const noHeader = h("input", { id: "no-header", type: "checkbox", onchange: () => set("no-header")(noHeader.checked ? "yes" : "") });
  return h("details", {}, h("summary", {}, "How to read it"), box("stack",
    box("pairs",
      field("Separator", select("separator", [["", "worked out"], [",", "comma"], [";", "semicolon"], ["\t", "tab"], [" ", "space"], ["|", "pipe"]], "", set("separator"))),
      field("Decimal mark", select("decimal", [["", "worked out"], [".", "point"], [",", "comma"]], "", set("decimal"))),
      field("Title rows", text("title-rows", "worked out")), field("Encoding", text("encoding", "UTF-8")),
      field("Sheet", text("sheet", "the first")), field("Missing mark", text("missing", "the usual"))),
    check("The first row is data", noHeader),
    field("Activation of a .safetensors file", select("file-activation", [["", "not given"], ...named(activations)], "", set("activation")))));
}

function formulaTable() {
  const sampling = { rows: 300, noise: 0.05 };
  const formula = formulaFields("sample-formula", "sin(3*x)*cos(2*y)", { x: { lo: "-1", hi: "1" }, y: { lo: "-1", hi: "1" } }, () => {});
  async function make() {
    const typed = await formula.read();
    if (!typed) return;
    const opened = /** @type {Opened} */ (await call("sample", { ...typed, ...sampling }));
    closeLesson();
    await showOpened(opened);
  }
  return box("stack", formula.element,
    box("pairs",
      field("Rows", numberInput("sample-rows", sampling.rows, [4, 100_000, 1], (rows) => (sampling.rows = rows))),
      field("Noise", numberInput("sample-noise", sampling.noise, [0, 1e12, "any"], (noise) => (sampling.noise = noise)))),
    button("sample", "Make a table and train on it", () => make().catch(complain)));
}

/** @param {Beginning} beginning */
export function openPanel({ examples, activations, mostUploadBytes }) {
  const open = (/** @type {File[]} */ files) => openFiles(files, mostUploadBytes).catch(complain);
  const chooser = h("input", { id: "file", type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", async () => {
    if (chooser.files?.length) await open([...chooser.files]);
    chooser.value = ""; // The same file can then be chosen again, with other options.
  });
  acceptDrops(open);
  const choices = examples.map(({ id, title, blurb }) => {
    const choice = button(`example-${id}`, title, () => {
      closeLesson();
      return fetchExample(id).then((opened) => showOpened(opened, PRESETS[id])).catch(complain);
    });
    choice.append(h("span", {}, blurb));
    return choice;
  });
  return box("stack",
    box("dropzone", button("choose", "Choose a file", () => chooser.click(), "primary"), chooser,
      hint("or drop it anywhere: a table (CSV, xlsx, Parquet) or a model (JSON, ONNX, nnet, safetensors). It stays on this machine.")),
    readingOptions(activations),
    h("h3", {}, "Synthetic examples"), box("choices pairs", ...choices),
    h("h3", {}, "From a formula"), formulaTable());
}
