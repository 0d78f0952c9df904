import { call } from "./api.js";
import { box, button, field, fill, fillFor, h, hint, numbered, segments, select } from "./dom.js";
import { fitAgain } from "./panel_train.js";
import { adoptWindow } from "./plot.js";
import { proofCard } from "./proof_card.js";
import { announce, clearComplaint, complain, on, session, showSlice, subjectOf } from "./session.js";
import { pause } from "./trainer.js";
/** @import { Proof, View, Witness } from "./types.js" */

const choice = { output: 0, input: 0, whole: true, seconds: 10 };
const form = box("stack"), recorded = box("stack"), outcome = h("div", { id: "proof", className: "stack", ariaLive: "polite" });
let search = new AbortController();
/** What the proof on show is about. */
let provedOf = "";

/** A proof lapses when this changes. */
function scope() {
  const { model, slice } = session.setting;
  return JSON.stringify([model, choice.whole ? slice?.sides.map(({ lo, hi }) => [lo, hi]) : [slice?.sides, slice?.axes, slice?.through]]);
}

function forget() {
  search.abort();
  provedOf = "";
  fill(outcome);
  if (session.witnesses.length === 0) return;
  session.witnesses = [];
  announce("redraw");
}

/** Holds the other inputs at a witness's values, so that it lies in the plot.
 * @param {Proof} proof @param {Witness} witness @param {number} output */
function reveal(proof, { row }, output) {
  return showSlice((slice) => {
    slice.output = output;
    if (!choice.whole) return;
    slice.through = null;
    if (proof.input >= 0 && proof.verdict === "refuted") slice.axes = [proof.input];
    slice.sides.forEach((side, i) => { side.pin = row[i]; });
  });
}

/** What builds a refuted trend in, if the table has what that takes. @param {View} view @param {Proof} proof @param {string} claim @param {number} output */
function refitFor({ model, parts }, proof, claim, output) {
  const columns = session.setting.table?.columns.map(({ name }) => name) ?? [];
  const hasColumns = parts.some(({ score }) => score) && model.inputs.every(({ name }) => columns.includes(name));
  if (proof.verdict !== "refuted" || !hasColumns || (model.results.length > 1 && !model.classes)) return null;
  return () => fitAgain(model.inputs[proof.input].name, claim, model.classes?.[output] ?? "");
}

/** @param {string} claim */
async function prove(claim) {
  forget();
  clearComplaint();
  if (!choice.whole && !(await adoptWindow())) return;
  const { signal } = (search = new AbortController()), { output } = choice;
  provedOf = scope();
  fill(outcome, box("row", hint("Searching…"), button("stop-proof", "Stop", forget)));
  try {
    const proof = /** @type {Proof} */ (await call("prove", { ...subjectOf(), ...choice, claim }, signal));
    const { view } = session;
    if (view) fill(outcome, proofCard(view.model, proof, { reveal: (witness) => reveal(proof, witness, output), refit: refitFor(view, proof, claim, output) }));
    session.witnesses = proof.witnesses;
    const last = proof.witnesses.findLast(({ row }) => !row.some(Number.isNaN));
    if (last) await reveal(proof, last, output);
    else announce("redraw");
  } catch (error) {
    if (!signal.aborted) forget();
    complain(error);
  }
}

/** @param {View} view */
function buildForm({ model }) {
  const numbers = numbered(model.inputs.map(({ name }) => name)).filter((_, i) => !model.inputs[i].levels);
  if (!numbers.some(([value]) => Number(value) === choice.input)) choice.input = Number(numbers[0]?.[0] ?? 0);
  if (choice.output >= model.results.length) choice.output = 0;
  /** @param {string} value */
  function cover(value) {
    choice.whole = value === "whole";
    forget();
    showForm();
  }
  return [
    model.results.length > 1 && field("Output", select("prove-output", numbered(model.results), choice.output, (value) => (choice.output = Number(value)))),
    segments("cover", "Cover", [["whole", "All the ranges"], ["slice", "The plot only"]], choice.whole ? "whole" : "slice", cover),
    field("Time limit", select("prove-seconds", [["10", "10 seconds"], ["60", "1 minute"], ["600", "10 minutes"]], choice.seconds, (value) => (choice.seconds = Number(value)))),
    h("h3", {}, "Range"), button("prove-range", "Bound the output", () => prove("range"), "primary"),
    numbers.length > 0 && box("stack", h("h3", {}, "Monotonicity"),
      field("As this input rises", select("prove-input", numbers, choice.input, (value) => (choice.input = Number(value)))),
      box("pairs", button("prove-increasing", "It never falls", () => prove("increasing")), button("prove-decreasing", "It never rises", () => prove("decreasing")))),
  ];
}

function showForm() {
  const { view } = session;
  if (view) fillFor(form, [view.model.inputs, view.model.results, choice.whole], () => buildForm(view));
  const proofs = view?.model.requirements ?? [];
  fillFor(recorded, proofs, () => (view && proofs.length > 0 ? [h("h3", {}, "Its requirements"), ...proofs.map((proof) => proofCard(view.model, proof))] : []));
  if (provedOf && provedOf !== scope()) forget();
}

export function provePanel() {
  on("view", showForm);
  form.addEventListener("click", pause);
  return box("stack", hint("A proof covers every input in the ranges, with no sampling. It is about the model in real numbers, after any softmax."), form, outcome, recorded);
}
