import { call, upload } from "./api.js";
import { box, button, byId, field, h, hint, numberInput } from "./dom.js";
import { formulaFields } from "./formula_fields.js";
import { closeLesson } from "./lessons.js";
import { trainOn } from "./panel_train.js";
import { clearReading, readingFields, readingFlags } from "./reading.js";
import { complain, session, showNew, subjectOf } from "./session.js";
import { showTab } from "./tabs.js";
/** @import { Form } from "./train_form.js" */
/** @import { Beginning, Opened, TableInfo, View } from "./types.js" */

/** Settings with which an example shows what it is for. @type {Record<string, Partial<Form>>} */
const PRESETS = { wave: { optimizer: "lm", epochs: 200, holdout: 0.3 }, ten: { fromShown: true, holdout: 0, optimizer: "lbfgs" } };

/** A table by itself is trained on. @param {Opened} opened @param {Partial<Form>} form */
export async function showOpened({ model, table }, form = {}, precious = false) {
  if (model) {
    await showNew({ model: { id: model }, table, form, precious });
  } else if (table) {
    showTab("train");
    await trainOn(table, form);
  }
}

/** @param {string} id @returns {Promise<Opened>} */
export const fetchExample = async (id) => /** @type {Opened} */ (await call("example", { id }));

/** Shows a table beside the user's own model, if it has that model's inputs. @param {TableInfo} table */
async function showBeside(table) {
  const { model, slice, precious } = session.setting, beside = { model, table, split: "", slice: slice && { ...slice, through: null } };
  if (!precious) return false;
  const { parts } = /** @type {View} */ (await call("view", { ...subjectOf(beside), hurried: true }));
  return parts.length > 0 && (await showNew({ ...beside, precious }));
}

/** @param {File} file @param {number} mostBytes */
function refuseUnread({ name, size, type }, mostBytes) {
  const kind = type === "application/pdf" ? "a PDF" : { image: "an image", audio: "a sound", video: "a video" }[type.split("/")[0]];
  if (kind) throw new Error(`${name}: it is ${kind}, and neither a table nor a model`);
  if (size > mostBytes) throw new Error(`${name}: it is larger than the limit of ${mostBytes / 2 ** 20} MiB: name it on the command line`);
}

/** @param {File[]} files @param {number} mostBytes */
async function openFiles(files, mostBytes) {
  for (const file of files) refuseUnread(file, mostBytes);
  const all = await Promise.all(files.slice(0, 3).map((file) => upload(file, readingFlags())));
  const models = all.filter(({ model }) => model), tables = all.filter(({ table }) => table);
  if (models.length > 1 || tables.length > 1) throw new Error("Open at most one model and one table at a time.");
  clearReading();
  closeLesson();
  // A file of the user's that is already open may be the other half of a pair.
  const { setting } = session, model = models[0]?.model ?? "", table = tables[0]?.table ?? null;
  if (model) await showOpened({ model, table: table ?? (setting.table?.synthetic ? null : setting.table) }, {}, true);
  else if (table && !(await showBeside(table))) await showOpened({ model: "", table });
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
  const retry = Object.assign(button("read-again", "Read it again", () => {}), { hidden: true });
  /** A file that is refused can be read again, in another way. @param {File[]} files */
  async function open(files) {
    try {
      await openFiles(files, mostUploadBytes);
      retry.hidden = true;
    } catch (error) {
      Object.assign(retry, { hidden: false, onclick: () => open(files) });
      complain(error);
      if (/“[^”]+”/.test(byId("message").textContent ?? "")) { // It names one of those fields.
        showTab("open");
        byId("reading").setAttribute("open", "");
      }
    }
  }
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
    readingFields(activations, retry),
    h("h3", {}, "Synthetic examples"), box("choices pairs", ...choices),
    h("h3", {}, "From a formula"), formulaTable());
}
