import { box, button, check, field, fill, h, hint, named, noteList, numberInput, select, textInput } from "./dom.js";
import { counted, grouped, typed } from "./format.js";
import { on, session, takeOver } from "./session.js";
import { Run } from "./trainer.js";
/** @import { Choice } from "./dom.js" */
/** @import { ModelRef, TableInfo } from "./types.js" */

const USUAL = { hidden: [16, 16], activation: "relu", optimizer: "adamw", rate: 0, epochs: 600, holdout: 0.2, seed: 1, fromShown: false };

/** @type {Choice[]} */
const OPTIMIZERS = [["adamw", "AdamW"], ["sgd", "SGD"], ["gd", "Gradient descent"], ["lbfgs", "L-BFGS"], ["lm", "Levenberg–Marquardt"]];

/** @typedef {Partial<typeof USUAL>} Preset */

let settings = { ...USUAL, classify: false, inputs: /** @type {string[]} */ ([]) };
/** @type {TableInfo | null} */
let table = null;
/** @type {Run | null} */
let run = null;
/** The model that the run started from, which Restart goes back to. @type {ModelRef | null} */
let origin = null;
/** @type {string[]} */
let activations = [];
let plottedColumns = "";

const form = box("stack"), status = h("p", { id: "train-status", className: "hint" }), warnings = box("stack");
const bar = h("progress", { max: 1, value: 0, ariaLabel: "Training done" });
const play = button("train-play", "Start", () => (run?.playing ? run.pause() : go(true)), "primary");
const step = button("train-step", "Step", () => go(false));
const restart = button("train-restart", "Restart", () => begin(false));

function showStatus() {
  const ending = { "": run?.playing ? "" : ", paused", finished: ", finished", failed: ", stopped" }[run?.stop ?? ""] ?? `, ${run?.stop}`;
  play.textContent = run?.playing ? "Pause" : run && run.epoch > 1 && !run.stop ? "Resume" : "Start";
  status.textContent = run ? `Epoch ${grouped(Math.floor(run.epoch))} of ${grouped(run.epochs)}${ending}` : "Not started";
  bar.value = run ? run.epoch / run.epochs : 0;
  fill(warnings, run && run.warnings.length > 0 && noteList(run.warnings));
}

/** @param {boolean} playing */
function go(playing) {
  if (run && !run.stop) return run.go(playing);
  origin = null;
  return begin(playing);
}

/** @param {boolean} playing */
async function begin(playing) {
  if (!table) return;
  const { fromShown, ...rest } = settings, from = fromShown ? (origin ?? session.setting.model) : null;
  const columns = JSON.stringify([table.id, table.target, settings.inputs, settings.classify]);
  const keepsSlice = fromShown ? session.view?.model.inputs.length === session.setting.slice?.sides.length : columns === plottedColumns && run !== null && run.epoch > 0;
  takeOver();
  [origin, plottedColumns] = [from, fromShown ? "" : columns];
  const request = { ...rest, table: table.id, target: table.target, from };
  run = new Run(request, table, keepsSlice, showStatus);
  await run.go(playing);
}

/** A new setting starts the training again. A typed one leaves the form alone, since the focus is on its way to another field.
 * @param {Partial<typeof settings>} change */
async function enter(change) {
  settings = { ...settings, ...change };
  if (run || !settings.fromShown) await begin(run?.playing ?? false);
}

/** @param {Partial<typeof settings>} change */
function set(change) {
  void enter(change);
  buildForm();
}

/** @param {TableInfo} shown */
const usualInputs = (shown) => shown.columns.filter(({ name, hinted }) => !hinted && name !== shown.target).map(({ name }) => name);

/** Makes a table the one to train on. @param {TableInfo | null} next @param {Preset} preset */
export function useTable(next, preset = {}) {
  table = next;
  // A large table needs fewer passes for the same number of steps.
  const epochs = Math.max(10, Math.min(USUAL.epochs, 10 * Math.round(60_000 / (next?.rows ?? 1))));
  settings = { ...USUAL, epochs, ...preset, classify: false, inputs: next ? usualInputs(next) : [] };
  origin = null;
  buildForm();
}

/** Trains for one epoch, so that there is something to see. @param {TableInfo} next @param {Preset} preset */
export function trainOn(next, preset = {}) {
  useTable(next, preset);
  return begin(false);
}

export const pauseTraining = () => run?.pause();

/** @param {TableInfo} shown */
function columnFields(shown) {
  /** @param {string} target */
  function retarget(target) {
    table = { ...shown, target };
    return set({ inputs: usualInputs(table), classify: false });
  }
  const inputs = shown.columns.filter(({ name }) => name !== shown.target).map(({ name }, i) => {
    const checked = settings.inputs.includes(name), others = settings.inputs.filter((other) => other !== name);
    return check(name, h("input", { id: `train-input-${i}`, type: "checkbox", checked, onchange: () => set({ inputs: checked ? others : [...others, name] }) }));
  });
  const { classify } = settings, isNumber = shown.columns.some(({ name, levels }) => name === shown.target && levels === 0);
  return [
    h("h3", {}, "Data"), hint(`${shown.file}: ${counted(shown.rows, shown.synthetic ? "synthetic row" : "row")}`), noteList(shown.notes),
    field("Predict", select("train-target", named(shown.columns.map(({ name }) => name)), shown.target, retarget)),
    isNumber && !settings.fromShown && check("Its numbers are classes", h("input", { id: "train-classify", type: "checkbox", checked: classify, onchange: () => set({ classify: !classify }) })),
    !settings.fromShown && h("fieldset", { className: "field", ariaLabel: "Inputs" }, h("span", {}, "From"), box("checks", ...inputs)),
  ];
}

function networkFields() {
  const { hidden, fromShown } = settings;
  const depths = named(Array.from({ length: 9 }, (_, depth) => String(depth)));
  const deepen = (/** @type {string} */ depth) => set({ hidden: Array.from({ length: Number(depth) }, (_, k) => settings.hidden[k] ?? settings.hidden.at(-1) ?? 16) });
  const widths = hidden.map((width, k) =>
    Object.assign(numberInput(`train-width-${k}`, width, [1, 256, 1], (value) => enter({ hidden: settings.hidden.with(k, value) })), { ariaLabel: `Width of layer ${k + 1}` }));
  function toggleFrom() {
    origin = null;
    return set({ fromShown: !fromShown });
  }
  return [
    h("h3", {}, "Network"),
    !fromShown && box("pairs",
      field("Hidden layers", select("train-depth", depths, hidden.length, deepen)),
      field("Activation", Object.assign(select("train-activation", named(activations), settings.activation, (activation) => set({ activation })), { disabled: hidden.length === 0 }))),
    !fromShown && hidden.length > 0 && box("field", h("span", {}, "Widths"), box("widths", ...widths)),
    check("Start from the plotted model", h("input", { id: "train-from", type: "checkbox", checked: fromShown, onchange: toggleFrom })),
  ];
}

function optimizerFields() {
  const hasRate = !["lbfgs", "lm"].includes(settings.optimizer);
  const rate = textInput("train-rate", settings.rate ? String(settings.rate) : "", (text) => enter({ rate: typed(text) > 0 ? typed(text) : 0 }),
    { placeholder: hasRate ? "automatic" : "none", disabled: !hasRate });
  return [h("h3", {}, "Optimiser"), box("pairs",
    field("Method", select("train-optimizer", OPTIMIZERS, settings.optimizer, (optimizer) => set({ optimizer, rate: 0 }))),
    field("Rate", rate),
    field("Epochs", numberInput("train-epochs", settings.epochs, [1, 100_000, 1], (epochs) => enter({ epochs }))),
    field("Held out", select("train-holdout", [["0", "none"], ["0.1", "10%"], ["0.2", "20%"], ["0.3", "30%"], ["0.5", "50%"]], settings.holdout, (share) => set({ holdout: Number(share) }))),
    field("Seed", numberInput("train-seed", settings.seed, [0, 999_999, 1], (seed) => enter({ seed }))))];
}

function buildForm() {
  for (const control of [play, step, restart]) control.disabled = !table;
  if (table) fill(form, ...columnFields(table), ...networkFields(), ...optimizerFields());
  else fill(form, hint("Training needs a table. Drop one here, or choose an example or a formula under Open."));
  showStatus();
}

/** @param {string[]} all every activation */
export function trainPanel(all) {
  activations = all.filter((name) => name !== "heaviside"); // It has no slope to learn from.
  on("takeover", () => {
    run?.end();
    run = null;
    showStatus();
  });
  buildForm();
  return box("stack", box("row even", play, step, restart), bar, status, warnings, form);
}
