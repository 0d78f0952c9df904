// Drives the training that is on show. The server trains only as far as it is asked to, so pausing is not asking.
import { call } from "./api.js";
import { afresh, announce, complain, intended, session, show, takeOver } from "./session.js";
/** @import { Setting, Training } from "./session.js" */
/** @import { Form } from "./train_form.js" */
/** @import { ModelRef, Progress, TableInfo } from "./types.js" */

/** A run is shown in about so many frames, and one frame trains for at most so many milliseconds. */
const FRAMES = 150, FRAME_MILLIS = 150;

/** @typedef {{table: TableInfo, form: Form, origin: ModelRef | null, keepsSlice: boolean}} Start */

export const trainer = {
  playing: false,
  /** Stops the default recipe, while that runs. @type {AbortController | null} */
  fitting: null,
  changed() {},
  /** Whether some work is a training that has just been started, and is not one that the user has gone back to.
   * @param {string} work */
  isNewest: (work) => work === starting,
};

/** Counts what has been asked for, so that a frame that comes too late is not shown. */
let turn = 0;
let starting = "";
/** The work in hand. Each next piece waits for it, so a held key starts only the last of its runs. */
let queue = Promise.resolve(true);

export function pause() {
  trainer.playing = false;
  trainer.changed();
}

/** Also drops the frame that is on its way. */
export function interrupt() {
  turn++;
  trainer.fitting?.abort();
  pause();
}

/** @param {(isCurrent: () => boolean) => Promise<void>} work @returns {Promise<boolean>} false if it was refused */
function inTurn(work) {
  const mine = turn, isCurrent = () => mine === turn;
  queue = queue.then(async () => {
    try {
      if (isCurrent()) await work(isCurrent);
      return true;
    } catch (error) {
      if (!isCurrent()) return true;
      trainer.playing = false;
      complain(error);
      return false;
    } finally {
      starting = "";
      trainer.changed();
    }
  });
  return queue;
}

/** Shows the next frame of a training. @param {Setting} setting @param {Training} training @param {() => boolean} isCurrent */
async function frame(setting, training, isCurrent) {
  // The first epochs change the most, so they are shown one by one.
  const stride = trainer.playing ? Math.max(1, Math.round(Math.min(training.epochs / FRAMES, training.epoch / 8))) : 1;
  const order = { run: training.run, epoch: Math.floor(training.epoch) + stride, millis: trainer.playing ? FRAME_MILLIS : 0 };
  const { model, table, epoch, stop, notes } = /** @type {Progress} */ (await call("advance", order));
  if (!isCurrent()) return;
  const slice = intended().work === setting.work ? intended().slice : setting.slice;
  const next = { ...setting, slice, model: { id: model }, split: table, training: { ...training, epoch, stop, notes }, precious: epoch > 1, hurried: true };
  if (!(await show(next))) pause();
  else if (session.view && session.setting.training?.history === training.history) {
    const { parts, regions } = session.view;
    training.history.push({ epoch, losses: parts.map(({ score }) => score?.loss ?? null), regions: regions?.count ?? null });
    announce("history");
  }
}

/** Trains one epoch, and more for as long as it plays. @param {() => boolean} isCurrent */
async function frames(isCurrent) {
  do {
    const { setting } = session;
    if (!setting.training || setting.training.stop) break;
    await Promise.all([frame(setting, setting.training, isCurrent), new Promise((resolve) => { setTimeout(resolve, trainer.playing ? 30 : 0); })]);
  } while (trainer.playing && isCurrent());
  if (isCurrent()) rest();
}

function rest() {
  trainer.playing = false;
  // A hurried frame may have been sampled, and there is time now to find its regions.
  if (session.setting.hurried && !session.view?.regions && !session.view?.smooth) void show({});
}

/** Goes on with the training on show. @param {boolean} play */
export function goOn(play) {
  takeOver();
  trainer.playing = play;
  trainer.changed();
  return inTurn(frames);
}

/** @param {Start} start */
function requestOf({ table, form: { fromShown, recipe, trends, ...others }, origin }) {
  const asked = trends.filter(([name]) => others.inputs.includes(name));
  return { ...others, trends: asked, recipe, table: table.id, target: table.target, from: fromShown && !recipe ? origin : null };
}

/** @param {Start} start @param {string} run @returns {Setting & {training: Training}} */
function settingOf({ table, form, origin, keepsSlice }, run) {
  const training = { run, origin, epoch: 0, epochs: form.epochs, stop: "", notes: [], history: [] };
  const setting = afresh({ table, form, slice: keepsSlice ? session.setting.slice : null });
  starting = setting.work;
  return { ...setting, training };
}

/** Starts a training, which replaces what is on show only once it has a first frame. @param {Start} start @param {boolean} play */
export function startRun(start, play) {
  takeOver();
  trainer.playing = play;
  return inTurn(async (isCurrent) => {
    const { run } = /** @type {{run: string}} */ (await call("train", requestOf(start))), setting = settingOf(start, run);
    try {
      await frame(setting, setting.training, isCurrent);
    } finally {
      if (session.setting.work !== setting.work) await call("end", { run });
    }
    if (!isCurrent()) return;
    if (trainer.playing) await frames(isCurrent);
    else rest();
  });
}

/** Runs the default recipe to its end. @param {Start} start */
export function fitWhole(start) {
  takeOver();
  return inTurn(async () => {
    trainer.fitting = new AbortController();
    trainer.changed();
    try {
      const { model, epoch, stop, notes } = /** @type {Progress} */ (await call("fit", requestOf(start), trainer.fitting.signal));
      const setting = settingOf(start, "");
      await show({ ...setting, model: { id: model }, precious: true, training: { ...setting.training, epoch, epochs: epoch, stop, notes } });
    } finally {
      trainer.fitting = null;
    }
  });
}
