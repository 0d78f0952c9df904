// What is on show. A change takes effect only once the server has drawn it, so a bad one loses nothing.
import { call, coalesced, isAbort, messageOf } from "./api.js";
import { button, byId, fill, h } from "./dom.js";
/** @import { Approximation, ModelRef, Slice, TableInfo, View, Witness } from "./types.js" */

/**
 * @typedef {object} Setting
 * @property {ModelRef | null} model
 * @property {TableInfo | null} table
 * @property {string} split the id of the table as a fit has split it
 * @property {Slice | null} slice null for the default
 * @property {(Approximation & {formula: string, ranges: string, band: number}) | null} approximation
 * @property {boolean} hurried
 *
 * @typedef {{epoch: number, losses: number[], regions: number}} Moment
 */

export const session = {
  /** @type {Setting} */
  setting: { model: null, table: null, split: "", slice: null, approximation: null, hurried: false },
  /** @type {View | null} */
  view: null,
  /** Counts the things that have been opened, so that the plot knows when to start afresh. */
  opened: 0,
  /** @type {Moment[]} */
  history: [],
  /** @type {Witness[]} */
  witnesses: [],
};

/** "view" and "history" follow a change of those, and "redraw" one of the theme or the witnesses.
 * "takeover" ends whatever is driving the model.
 * @typedef {"view" | "history" | "redraw" | "takeover"} Topic */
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

/** What the server needs to know of a setting. */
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

/** Ends any training or approximation, before something else sets the model. */
export function takeOver() {
  announce("takeover");
  session.history = [];
  clearComplaint();
}

/** @param {string} id @param {TableInfo | null} table */
export function showModel(id, table) {
  takeOver();
  return show({ model: { id }, table, split: "", slice: null, approximation: null });
}
