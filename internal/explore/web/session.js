// What is on show. A change takes effect only once the server has drawn it, so a bad one loses nothing.
import { call, coalesced, isAbort, messageOf } from "./api.js";
import { button, byId, fill, h } from "./dom.js";
/** @import { Form } from "./train_form.js" */
/** @import { Approximation, ModelRef, Slice, TableInfo, View, Witness } from "./types.js" */

/**
 * A setting is plain data, so that going back to one and restoring one after a reload are both just showing it.
 * @typedef {object} Setting
 * @property {string} work names one training, series of edits, approximation or opened file
 * @property {boolean} precious whether to offer a way back once other work takes its place
 * @property {ModelRef | null} model
 * @property {TableInfo | null} table
 * @property {string} split the id of the table as a fit has split it
 * @property {Slice | null} slice null for the default
 * @property {(Approximation & {typed: string, formula: string, ranges: string, band: number}) | null} approximation
 * @property {Partial<Form>} form what Train offers for it
 * @property {Training | null} training
 * @property {boolean} hurried
 *
 * @typedef {object} Training
 * @property {string} run the server's, or "" for the default recipe
 * @property {ModelRef | null} origin the model that it started from
 * @property {number} epoch
 * @property {number} epochs
 * @property {string} stop why it ended, or "" while it can go on
 * @property {string[]} notes
 * @property {Moment[]} history
 *
 * @typedef {{epoch: number, losses: (number | null)[], regions: number | null}} Moment
 */

/** @type {Setting} */
const BLANK = { work: "", precious: false, model: null, table: null, split: "", slice: null, approximation: null, form: {}, training: null, hurried: false };

export const session = {
  setting: BLANK,
  /** @type {View | null} */
  view: null,
  /** Counts the things that have been opened, so that the plot knows when to start afresh. */
  opened: 0,
  /** @type {Witness[]} */
  witnesses: [],
};

/** "view" and "history" follow a change of those, and "redraw" one of the theme or the witnesses.
 * "takeover" pauses whatever is driving the model. "looked" follows pointing at the plot, or moving it.
 * @typedef {"view" | "history" | "redraw" | "takeover" | "looked"} Topic */
const topics = new EventTarget();

/** @param {Topic} topic @param {() => void} listener */
export const on = (topic, listener) => topics.addEventListener(topic, listener);

/** @param {Topic} topic */
export const announce = (topic) => topics.dispatchEvent(new Event(topic));

/** @param {unknown} error */
export function complain(error) {
  if (isAbort(error)) return;
  fill(byId("message"), h("p", {}, messageOf(error)), button("dismiss", "Dismiss", clearComplaint, "quiet"));
  byId("message").hidden = false;
}

export function clearComplaint() {
  byId("message").hidden = true;
}

let wanted = session.setting;

/** The setting that will be on show once the server has caught up. */
export const intended = () => wanted;

/** What the server needs to know of a setting. @param {Pick<Setting, "model" | "table" | "split" | "slice">} setting */
export function subjectOf({ model, table, split, slice } = session.setting) {
  return { model, table: split || (table?.id ?? ""), target: table?.target ?? "", slice };
}

let failed = false;

const redraw = coalesced(async (signal) => {
  const setting = wanted;
  try {
    const request = { ...subjectOf(setting), formula: setting.approximation?.formula ?? "", hurried: setting.hurried };
    const view = /** @type {View} */ (await call("view", request, signal));
    if (!setting.slice) session.opened++;
    [session.setting, session.view, failed] = [{ ...setting, slice: view.slice }, view, false];
    if (wanted === setting) wanted = session.setting;
  } catch (error) {
    if (wanted !== setting || isAbort(error)) return;
    [wanted, failed] = [session.setting, true];
    complain(error);
  }
  announce("view");
});

/** @param {Partial<Setting>} change @returns {Promise<boolean>} whether it is now on show */
export async function show(change) {
  wanted = { ...wanted, hurried: false, ...change };
  byId("stage").ariaBusy = "true";
  const fading = setTimeout(() => document.body.classList.add("slow"), 400);
  await redraw.ask();
  clearTimeout(fading);
  byId("stage").ariaBusy = "false";
  document.body.classList.remove("slow");
  return !failed;
}

/** @param {(slice: Slice) => void} edit changes a copy of the slice */
export async function showSlice(edit) {
  if (!wanted.slice) return false;
  const slice = structuredClone(wanted.slice);
  edit(slice);
  clearComplaint();
  return await show({ slice });
}

/** Pauses any training or approximation, before something else tries to set the model. */
export function takeOver() {
  announce("takeover");
  clearComplaint();
}

/** The setting of new work, which keeps nothing of the old. @param {Partial<Setting>} setting @returns {Setting} */
export const afresh = (setting) => ({ ...BLANK, work: crypto.randomUUID(), ...setting });

/** @param {Partial<Setting>} setting */
export function showNew(setting) {
  takeOver();
  return show(afresh(setting));
}
