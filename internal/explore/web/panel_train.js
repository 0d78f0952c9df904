import { box, button, fill, fillFor, h, hint, noteList } from "./dom.js";
import { grouped } from "./format.js";
import { proofCard } from "./proof_card.js";
import { on, session } from "./session.js";
import { showTab } from "./tabs.js";
import { fieldsOf, settled, usualForm } from "./train_form.js";
import { fitWhole, goOn, interrupt, pause, startRun, trainer } from "./trainer.js";
/** @import { Form } from "./train_form.js" */
/** @import { ModelRef, TableInfo } from "./types.js" */

/** What the fields say. They follow the work on show, but for a table that has yet to be trained on. */
let form = usualForm(null);
/** @type {TableInfo | null} */
let table = null;
/** @type {string[]} */
let activations = [];
let followed = "";

const fields = box("stack"), status = h("p", { id: "train-status", className: "hint" }), outcome = h("div", { id: "train-outcome", className: "stack" });
const bar = h("progress", { max: 1, value: 0, ariaLabel: "Training done" });
const play = button("train-play", "Start", () => (trainer.fitting ? interrupt() : trainer.playing ? pause() : go(true)), "primary");
const step = button("train-step", "Step", () => go(false));
const restart = button("train-restart", "Restart", () => begin(false, steppedTraining()?.origin));

/** The training on show, if the buttons are about that. */
function steppedTraining() {
  const { training, table: shown } = session.setting;
  return training?.run && !form.recipe && shown?.id === table?.id && shown?.target === table?.target ? training : null;
}

function statusText() {
  const training = steppedTraining();
  if (trainer.fitting) return "Fitting…";
  if (!training) return form.recipe ? "" : "Not started";
  const ending = training.stop ? `, ${training.stop}` : trainer.playing ? "" : ", paused";
  return `Epoch ${grouped(Math.floor(training.epoch))} of ${grouped(training.epochs)}${ending}`;
}

function showStatus() {
  const training = steppedTraining(), isOver = Boolean(training?.stop), { view, setting } = session;
  if (form.recipe) play.textContent = trainer.fitting ? "Stop" : "Fit";
  else play.textContent = trainer.playing ? "Pause" : training && training.epoch > 1 && !isOver ? "Resume" : "Start";
  [play.disabled, step.disabled, restart.disabled] = [!table || isOver, !table || isOver, !table];
  step.hidden = restart.hidden = form.recipe;
  status.textContent = statusText();
  bar.hidden = form.recipe && !trainer.fitting;
  if (trainer.fitting) bar.removeAttribute("value");
  else bar.value = training ? training.epoch / training.epochs : 0;
  const notes = setting.training?.notes ?? [], proofs = setting.training && view ? view.model.requirements : [];
  fillFor(outcome, [notes, proofs], () => [notes.length > 0 && noteList(notes), ...proofs.map((proof) => view && proofCard(view.model, proof))]);
}

/** @param {boolean} playing */
const go = (playing) => (steppedTraining() ? goOn(playing) : begin(playing));

/** @param {TableInfo | null} its @param {Partial<Form>} settings */
const columnsOf = (its, { inputs, classify }) => JSON.stringify([its?.id, its?.target, inputs, classify]);

/** @param {boolean} playing @param {ModelRef | null} [origin] what to start from, in place of the plotted model */
function begin(playing, origin) {
  if (!table) return Promise.resolve(false);
  const { setting } = session, asked = settled(table, form), isInherited = form.fromShown && !form.recipe;
  const isAlike = setting.training !== null && !setting.form.fromShown && columnsOf(setting.table, setting.form) === columnsOf(table, form);
  const start = { table, form: asked, origin: isInherited ? (origin ?? setting.model) : null, keepsSlice: isInherited || isAlike };
  return form.recipe ? fitWhole(start) : startRun(start, playing);
}

/** A new setting starts a training that is stepped again. If that is refused, the old one and its fields stay.
 * @param {Partial<Form>} change */
async function type(change) {
  const training = steppedTraining(), wasPlaying = trainer.playing;
  const entered = (form = { ...form, ...change });
  if (form.recipe || "recipe" in change) return pause();
  if (!training && (form.fromShown || session.setting.precious) && session.setting.table?.id === table?.id) return showStatus();
  if ((await begin(wasPlaying, "fromShown" in change ? null : training?.origin)) || !training || form !== entered) return;
  takeFromShown();
}

/** @param {Partial<Form>} change */
function choose(change) {
  void type(change);
  buildFields();
}

/** @param {string} target */
function retarget(target) {
  if (!table) return;
  table = { ...table, target };
  const { inputs, trends, least, most, classify } = usualForm(table);
  choose({ inputs, trends, least, most, classify });
}

function buildFields() {
  const wasOpen = fields.querySelector("details")?.open;
  if (table) fill(fields, ...fieldsOf(table, { form: () => form, type, choose, retarget }, activations));
  else fill(fields, hint("Training needs a table. Drop one here, or choose an example or a formula under Open."));
  if (wasOpen) fields.querySelector("details")?.setAttribute("open", "");
  showStatus();
}

function takeFromShown() {
  table = session.setting.table;
  form = { ...usualForm(table), ...session.setting.form };
  buildFields();
}

function follow() {
  const { setting } = session;
  const isOwn = setting.table === table && setting.training !== null && trainer.isNewest(setting.work);
  if (setting.work !== followed && !isOwn) takeFromShown();
  followed = setting.work;
  showStatus();
}

/** Trains for one epoch, so that there is something to see. @param {TableInfo} next @param {Partial<Form>} preset */
export function trainOn(next, preset = {}) {
  [table, form] = [next, { ...usualForm(next), ...preset }];
  buildFields();
  return begin(false);
}

/** Fits the plotted model's table again, with a trend that was refuted.
 * @param {string} input @param {string} direction @param {string} ofClass */
export function fitAgain(input, direction, ofClass) {
  const { view, setting } = session;
  if (!view || !setting.table) return;
  takeFromShown();
  const inputs = view.model.inputs.map(({ name }) => name), target = view.model.target || view.model.results[0];
  const isStepped = Boolean(setting.training?.run) && !form.fromShown && ["adamw", "sgd"].includes(form.optimizer);
  const trends = form.trends.filter(([name]) => name !== input && (ofClass === "" || ofClass === form.of));
  if (setting.table.columns.some(({ name }) => name === target)) table = { ...setting.table, target };
  form = { ...form, inputs, trends: [...trends, [input, direction]], of: ofClass, classify: ofClass !== "", recipe: !isStepped, fromShown: false };
  showTab("train");
  buildFields();
  void begin(true);
}

/** @param {string[]} all every activation */
export function trainPanel(all) {
  activations = all.filter((name) => name !== "heaviside"); // It has no slope to learn from.
  trainer.changed = showStatus;
  on("takeover", interrupt);
  on("view", follow);
  buildFields();
  return box("stack", box("row even", play, step, restart), bar, status, outcome, fields);
}
