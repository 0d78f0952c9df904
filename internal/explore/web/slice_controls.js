// Chooses the line or plane that is plotted: its axes, their ranges, and the other inputs' values.
import { accepts, box, button, byId, field, fillFor, h, hint, numberInput, numbered, select, textInput } from "./dom.js";
import { digitsFor, plain, typed } from "./format.js";
import { on, session, showSlice } from "./session.js";
/** @import { Choice } from "./dom.js" */
/** @import { Side, Slice, View } from "./types.js" */

const MOST_LISTED = 40, THROUGH = "rows", NONE = "none";

/** @param {string} across @param {string} up */
function chooseAxes(across, up) {
  return showSlice((slice) => {
    slice.through = across === THROUGH ? [] : null;
    if (!slice.through) slice.axes = [...new Set(up === NONE ? [across] : [across, up])].map(Number).toSorted((a, b) => a - b);
  });
}

/** @param {View} view */
function axisMenus({ model, slice, parts }) {
  const numbers = numbered(model.inputs.map(({ name }) => name)).filter((_, i) => !model.inputs[i].levels);
  const [across = NONE, up = NONE] = slice.through ? [THROUGH] : slice.axes.map(String);
  /** @type {Choice[]} */
  const through = numbers.length > 2 && parts.length > 0 ? [[THROUGH, "a plane of 3 rows"]] : [];
  const others = numbers.filter(([value]) => value !== across);
  return [
    model.outputs.length > 1 && field("Show", select("output", numbered(model.outputs), slice.output, (value) => showSlice((s) => { s.output = Number(value); }))),
    numbers.length > 1 && field("Along", select("across", [...numbers, ...through], across, (value) => chooseAxes(value, value === up ? across : up))),
    numbers.length > 1 && !slice.through && field("and", select("up", [...others, [NONE, "nothing else"]], up, (value) => chooseAxes(across, value))),
    numbers.length === 1 && model.outputs.length === 1 && h("h2", {}, "Output"),
  ];
}

/** @param {string} id @param {string} name @param {Side} side @param {(slice: Slice) => Side} find */
function ends(id, name, side, find) {
  /** @param {"lo" | "hi"} end @param {string} word */
  const input = (end, word) => textInput(`${id}-${end}`, side[end], (text) => showSlice((slice) => { find(slice)[end] = text; }), { ariaLabel: `${name}, ${word}` });
  return [h("span", { title: name }, name), input("lo", "from"), h("span", { className: "hint" }, "to"), input("hi", "to")];
}

/** @param {View} view @param {number} i */
function inputRow({ model, slice }, i) {
  const { name, levels } = model.inputs[i], side = slice.sides[i];
  const pin = (/** @type {number} */ value) => Number.isFinite(value) && showSlice((s) => { s.sides[i].pin = value; });
  if (levels) {
    const menu = select(`pin-${i}`, [...numbered(levels), ["-1", "(missing)"]], side.pin, (value) => pin(Number(value)));
    return h("label", { className: "range" }, h("span", { title: name }, name), menu);
  }
  const row = box("range", ...ends(`side-${i}`, name, side, (s) => s.sides[i]));
  if (slice.axes.includes(i)) return row;
  const label = `${name}, held at`;
  const slider = h("input", { id: `pin-${i}`, type: "range", step: "any", ariaLabel: label });
  slider.addEventListener("input", () => pin(Number(plain(slider.valueAsNumber, digitsFor(Number(slider.min), Number(slider.max))))));
  const entry = textInput(`pin-${i}-value`, "", (text) => {
    const value = typed(text), [lo, hi] = session.view?.ranges[i] ?? [value, value];
    if (accepts(entry, value >= lo && value <= hi ? "" : `a number from ${lo} to ${hi}`)) void pin(value);
  }, { ariaLabel: label });
  row.append(slider, entry);
  return row;
}

/** @param {View} view */
function rangeRows(view) {
  const { slice, model } = view, { through } = slice;
  if (through) {
    const rows = through.map((row, k) => field(["Origin", "s = 1", "t = 1"][k],
      numberInput(`through-${k}`, row, [1, session.setting.table?.rows ?? 1, 1], (value) => showSlice((s) => { s.through = (s.through ?? through).with(k, value); }))));
    return [h("h2", {}, "Plane through rows"), box("stack", box("row even", ...rows),
      ...["s", "t"].map((name, k) => box("range", ...ends(`span-${k}`, name, slice.span[k], (s) => s.span[k]))))];
  }
  const pinned = model.inputs.map((_, i) => i).filter((i) => !slice.axes.includes(i));
  return [h("h2", {}, "Ranges"), box("stack",
    ...slice.axes.map((i) => inputRow(view, i)),
    pinned.length > 0 && h("h3", {}, "Held still in the plot"),
    ...pinned.slice(0, MOST_LISTED).map((i) => inputRow(view, i)),
    pinned.length > MOST_LISTED && hint(`${pinned.length - MOST_LISTED} more inputs are held at typical values.`),
    button("usual-ranges", "Back to the model's ranges", restoreRanges))];
}

function restoreRanges() {
  return showSlice((slice) => session.view?.usual.forEach(({ lo, hi }, i) => Object.assign(slice.sides[i], { lo, hi })));
}

/** @param {string} id @param {string} value */
function put(id, value) {
  const control = /** @type {HTMLInputElement | null} */ (document.getElementById(id));
  if (!control || control.value === value || (control === document.activeElement && control.tagName !== "SELECT")) return;
  control.value = value;
  if (control.title) accepts(control, "");
}

/** Puts the slice's values in the controls, which also undoes an entry that was refused. @param {View} view */
function showValues({ slice: { sides, span, through }, ranges, usual }) {
  const isUsual = sides.every(({ lo, hi }, i) => lo === usual[i].lo && hi === usual[i].hi), restore = document.getElementById("usual-ranges");
  if (restore && restore.hidden !== isUsual) restore.hidden = isUsual;
  ranges.forEach(([min, max], i) => Object.assign(document.getElementById(`pin-${i}`) ?? {}, { min, max }));
  for (const [prefix, list] of Object.entries({ side: sides, span })) {
    list.forEach(({ lo, hi }, i) => [put(`${prefix}-${i}-lo`, lo), put(`${prefix}-${i}-hi`, hi)]);
  }
  sides.forEach(({ pin }, i) => [put(`pin-${i}`, String(pin)), put(`pin-${i}-value`, String(pin))]);
  through?.forEach((row, k) => put(`through-${k}`, String(row)));
}

export function startSliceControls() {
  let redraws = 0, last = session.view;
  on("view", () => {
    const { view } = session;
    if (!view) return;
    if (view === last) redraws++; // A change was refused, so its menu has to go back.
    last = view;
    const { model, slice, parts } = view, shape = [model.inputs, slice.axes, Boolean(slice.through)];
    fillFor(byId("axes"), [shape, model.outputs, slice.output, parts.length > 0, redraws], () => axisMenus(view));
    fillFor(byId("ranges"), shape, () => rangeRows(view));
    showValues(view);
  });
}
