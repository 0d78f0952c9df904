// A slider for each weight and bias.
import { unitColor } from "./charts.js";
import { accepts, box, button, field, fill, fillFor, h, hint, named, select, textInput } from "./dom.js";
import { counted, extent, plain, typed } from "./format.js";
import { afresh, intended, on, session, show, takeOver } from "./session.js";
import { isShown } from "./tabs.js";
/** @import { ModelInfo, ModelRef } from "./types.js" */

/** Layers are listed open until they have so many sliders between them. */
const OPEN_SLIDERS = 120;

const layers = box("stack"), tools = box("stack");
/** By place among the parameters. @type {Map<number, {slider: HTMLInputElement, entry: HTMLInputElement, value?: number}>} */
const controls = new Map();
/** @type {string[]} */
let activations = [];

/** @param {(model: ModelRef) => ModelRef} change */
function edit(change) {
  const { model, table, split, slice, form, training, approximation } = intended();
  if (!model) return;
  takeOver();
  const edited = { model: change(model), precious: true };
  // The training or the approximation stays as it was, to go back to.
  return show(training || approximation ? afresh({ ...edited, table, split, slice, form }) : edited);
}

/** Sliders reach at least this far. */
let leastReach = 1;

/** @param {number} reach */
export function setLeastReach(reach) {
  leastReach = reach;
}

/** @param {number} place @param {number} value */
const setWeight = (place, value) => edit((model) => ({ ...model, edits: { ...model.edits, [place]: value } }));

/** @param {number} place @param {string} name @param {string} unit @param {number} reach */
function weightRow(place, name, unit, reach) {
  const ariaLabel = `${unit}, ${name}`;
  const slider = h("input", { id: `weight-${place}`, type: "range", min: String(-reach), max: String(reach), step: "any", ariaLabel });
  /** @type {HTMLInputElement} */
  const entry = textInput(`weight-${place}-value`, "", (text) => accepts(entry, Number.isFinite(typed(text)) ? "" : "a number, such as 0.5") && setWeight(place, typed(text)), { ariaLabel });
  slider.addEventListener("input", () => setWeight(place, Number(slider.valueAsNumber.toFixed(Math.max(0, 2 - Math.floor(Math.log10(reach)))))));
  controls.set(place, { slider, entry });
  return box("weight", h("span", { title: name }, name), slider, entry);
}

/** @param {ModelInfo} model @param {number} k the layer, from 1 @param {number} first the place of its first weight */
function unitGroups({ architecture, features, outputs, values }, k, first) {
  const inputs = architecture[k - 1], units = architecture[k], depth = architecture.length - 1;
  const [lo, hi] = extent(values.subarray(first, first + (inputs + 1) * units)), largest = Math.max(leastReach, -lo, hi);
  const decade = 10 ** Math.floor(Math.log10(largest)), reach = decade * ([2, 4, 10].find((factor) => factor * decade >= 1.3 * largest) ?? 20);
  return Array.from({ length: units }, (_, unit) => {
    const title = k === depth ? outputs[unit] : `h${k}_${unit}`;
    const group = box("unit", h("b", {}, title), ...Array.from({ length: inputs }, (__, input) =>
      weightRow(first + unit * inputs + input, (k === 1 && features?.[input]) || (k === 1 ? `u${input}` : `h${k - 1}_${input}`), `layer ${k}, ${title}`, reach)),
    weightRow(first + units * inputs + unit, "bias", `layer ${k}, ${title}`, reach));
    if (k === depth - 1 && session.view?.line) group.style.setProperty("--unit", unitColor(unit));
    return group;
  });
}

/** @param {ModelInfo} model */
function layerLists(model) {
  const { architecture } = model;
  let next = 0, opened = 0;
  controls.clear();
  return architecture.slice(1).map((units, k) => {
    const first = next, count = units * (architecture[k] + 1), list = box("stack"), open = opened + count <= OPEN_SLIDERS;
    const build = () => list.childElementCount === 0 && fill(list, ...unitGroups(session.view?.model ?? model, k + 1, first));
    const name = k + 2 === architecture.length ? "Output layer" : `Hidden layer ${k + 1}`;
    [next, opened] = [next + count, opened + (open ? count : 0)];
    if (open) build();
    return h("details", { open, ontoggle: () => [build(), showValues()] }, h("summary", {}, `${name}: ${counted(count, "parameter")}`), list);
  });
}

function showValues() {
  const values = session.view?.model.values ?? [];
  for (const [place, control] of controls) {
    const { slider, entry } = control, value = values[place];
    if (control.value === value) continue; // Setting a field repaints it.
    control.value = value;
    if (Math.abs(value) > Number(slider.max)) [slider.min, slider.max] = [-2, 2].map((factor) => plain(factor * Math.abs(value), 1));
    if (slider !== document.activeElement) slider.valueAsNumber = value;
    if (typed(entry.value) !== value) entry.value = plain(value);
    if (entry.title) accepts(entry, "");
  }
}

export function showWeights() {
  const { view, setting } = session;
  if (!view || !isShown("weights")) return;
  const { model } = view, editable = model.values.length > 0, changed = Boolean(setting.model?.edits ?? setting.model?.activation);
  const hidden = setting.model?.activation ?? "";
  fillFor(tools, [editable, changed, hidden, model.scaled, model.activations.length > 0, model.parameters], () => (editable ? [
    box("row even",
      model.activations.length > 0 && field("Hidden activation",
        select("hidden-activation", [["", "as it was"], ...named(activations)], hidden, (activation) => edit((ref) => ({ ...ref, activation: activation || undefined })))),
      Object.assign(button("undo-edits", "Undo changes", () => edit(({ id }) => ({ id }))), { disabled: !changed })),
    model.scaled && hint("These weights act on the scaled inputs and outputs."),
  ] : [hint(`This model has ${counted(model.parameters, "parameter")}, too many for a slider each.`)]));
  const shape = [session.opened, leastReach, model.architecture, model.features, model.outputs, editable, Boolean(view.line), unitColor(0)];
  fillFor(layers, shape, () => (editable ? layerLists(model) : []));
  if (editable) showValues();
}

/** @param {string[]} all every activation */
export function weightsPanel(all) {
  activations = all;
  on("view", showWeights);
  on("redraw", showWeights);
  return box("stack", tools, layers);
}
