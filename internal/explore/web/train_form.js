// The fields of Train.
import { box, check, field, h, hint, named, noteList, numberInput, numberText, segments, select } from "./dom.js";
import { counted } from "./format.js";
/** @import { Choice } from "./dom.js" */
/** @import { TableInfo } from "./types.js" */

const USUAL = {
  recipe: false, classify: false, inputs: /** @type {string[]} */ ([]), seed: 1,
  trends: /** @type {[input: string, direction: string][]} */ ([]), least: /** @type {number | null} */ (null),
  most: /** @type {number | null} */ (null), of: "", flash: 0,
  hidden: [16, 16], activation: "relu", optimizer: "adamw", rate: 0, epochs: 600, holdout: 0.2, fromShown: false,
};

/** @typedef {typeof USUAL} Form */

/** A typed change leaves the fields alone, since the focus is on its way to another. A chosen one builds them anew.
 * @typedef {object} Editor
 * @property {() => Form} form
 * @property {(change: Partial<Form>) => unknown} type
 * @property {(change: Partial<Form>) => unknown} choose
 * @property {(target: string) => unknown} retarget */

/** @type {Choice[]} */
const OPTIMIZERS = [["adamw", "AdamW"], ["sgd", "SGD"], ["gd", "Gradient descent"], ["lbfgs", "L-BFGS"], ["lm", "Levenberg–Marquardt"]];
/** @type {Choice[]} */
const TRENDS = [["", "is free"], ["increasing", "never falls"], ["decreasing", "never rises"]];
const MOST_TRENDS_LISTED = 60;

/** @param {TableInfo | null} table @returns {Form} */
export function usualForm(table) {
  // A large table needs fewer passes for the same number of steps.
  const epochs = Math.max(10, Math.min(USUAL.epochs, 10 * Math.round(60_000 / (table?.rows ?? 1))));
  const inputs = table?.columns.filter(({ name, hinted }) => !hinted && name !== table.target).map(({ name }) => name) ?? [];
  return { ...USUAL, epochs, inputs };
}

/** The classes that a fit would have, or none for a regression. @param {TableInfo} table @param {Form} form */
function classesOf({ columns, target }, { classify }) {
  const column = columns.find(({ name }) => name === target);
  return column && (classify || column.levels > 0 || column.classes.join() === "0,1") ? column.classes : [];
}

/** The form as a fit takes it: requirements on a classifier are about one class, by default the last.
 * @param {TableInfo} table @param {Form} form @returns {Form} */
export function settled(table, form) {
  const classes = classesOf(table, form);
  return { ...form, of: classes.includes(form.of) ? form.of : (classes.at(-1) ?? "") };
}

/** @param {string} id @param {boolean} checked @param {() => unknown} onchange */
const tick = (id, checked, onchange) => h("input", { id, type: "checkbox", checked, onchange });

/** @param {TableInfo} table @param {Editor} editor @param {boolean} isInherited */
function columnFields(table, { form, choose, retarget }, isInherited) {
  const { inputs, classify } = form(), isNumber = table.columns.some(({ name, levels }) => name === table.target && levels === 0);
  const ticks = table.columns.filter(({ name }) => name !== table.target).map(({ name }, i) => {
    const checked = inputs.includes(name), others = inputs.filter((other) => other !== name);
    return check(name, tick(`train-input-${i}`, checked, () => choose({ inputs: checked ? others : [...others, name] })));
  });
  return [
    h("h3", {}, "Data"), hint(`${table.file}: ${counted(table.rows, table.synthetic ? "synthetic row" : "row")}`), noteList(table.notes),
    field("Predict", select("train-target", named(table.columns.map(({ name }) => name)), table.target, retarget)),
    isNumber && !isInherited && check("Its numbers are classes", tick("train-classify", classify, () => choose({ classify: !classify }))),
    !isInherited && h("fieldset", { className: "field", ariaLabel: "Inputs" }, h("span", {}, "From"), box("checks", ...ticks)),
  ];
}

/** @param {TableInfo} table @param {Editor} editor */
function requirementFields(table, { form, type, choose }) {
  const { inputs, trends, least, most, of, flash, recipe } = settled(table, form()), classes = classesOf(table, form());
  const numbers = table.columns.filter(({ name, levels }) => levels === 0 && inputs.includes(name)).slice(0, MOST_TRENDS_LISTED);
  const menus = numbers.map(({ name }, i) => {
    /** @param {string} direction */
    function set(direction) {
      const others = form().trends.filter(([other]) => other !== name);
      return choose({ trends: direction ? [...others, [name, direction]] : others });
    }
    const menu = select(`train-trend-${i}`, TRENDS, trends.find(([other]) => other === name)?.[1] ?? "", set);
    return h("label", { className: "trend" }, h("span", { title: name }, `As ${name} rises, it`), menu);
  });
  const isAsked = recipe || trends.length > 0 || least !== null || most !== null;
  return h("details", { id: "train-requirements", open: isAsked }, h("summary", {}, "What must hold"), box("stack",
    classes.length > 0 && field("Of the class", select("train-of", named(classes), of, (label) => choose({ of: label }))),
    ...menus,
    box("pairs",
      field("At least", numberText("train-least", least, "anything", (value) => type({ least: value }))),
      field("At most", numberText("train-most", most, "anything", (value) => type({ most: value })))),
    recipe && field("Flash, in bytes", numberText("train-flash", flash || null, "no limit", (value) => type({ flash: value ?? 0 }),
      (value) => (Number.isInteger(value) && value > 0 && value < 2 ** 31 ? "" : "a whole number above 0")))));
}

/** @param {Editor} editor @param {string[]} activations */
function networkFields({ form, type, choose }, activations) {
  const { hidden, activation, fromShown } = form();
  const depths = named(Array.from({ length: 9 }, (_, depth) => String(depth)));
  const deepen = (/** @type {string} */ depth) => choose({ hidden: Array.from({ length: Number(depth) }, (_, k) => form().hidden[k] ?? form().hidden.at(-1) ?? 16) });
  const widths = hidden.map((width, k) =>
    Object.assign(numberInput(`train-width-${k}`, width, [1, 256, 1], (value) => type({ hidden: form().hidden.with(k, value) })), { ariaLabel: `Width of layer ${k + 1}` }));
  return [
    h("h3", {}, "Network"),
    !fromShown && box("pairs",
      field("Hidden layers", select("train-depth", depths, hidden.length, deepen)),
      field("Activation", Object.assign(select("train-activation", named(activations), activation, (name) => choose({ activation: name })), { disabled: hidden.length === 0 }))),
    !fromShown && hidden.length > 0 && box("field", h("span", {}, "Widths"), box("widths", ...widths)),
    check("Start from the plotted model", tick("train-from", fromShown, () => choose({ fromShown: !fromShown }))),
    fromShown && hint("Only rows that this model has never learned from stay held out."),
  ];
}

/** @param {Editor} editor */
const seedField = ({ form, type }) => field("Seed", numberInput("train-seed", form().seed, [0, 999_999, 1], (seed) => type({ seed })));

/** @param {Editor} editor */
function optimizerFields(editor) {
  const { form, type, choose } = editor, { optimizer, rate, epochs, holdout, fromShown } = form(), hasRate = !["lbfgs", "lm"].includes(optimizer);
  const rateEntry = numberText("train-rate", rate || null, hasRate ? "automatic" : "none", (value) => type({ rate: value ?? 0 }), (value) => (value > 0 ? "" : "a number above 0"));
  /** @type {Choice[]} */
  const shares = [["0", "none"], ["0.1", "10%"], ["0.2", "20%"], ["0.3", "30%"], ["0.5", "50%"]];
  return [h("h3", {}, "Optimiser"), box("pairs",
    field("Method", select("train-optimizer", OPTIMIZERS, optimizer, (name) => choose({ optimizer: name, rate: 0 }))),
    field("Rate", Object.assign(rateEntry, { disabled: !hasRate })),
    field("Epochs", numberInput("train-epochs", epochs, [1, 100_000, 1], (value) => type({ epochs: value }))),
    !fromShown && field("Held out", select("train-holdout", shares, holdout, (share) => choose({ holdout: Number(share) }))),
    !fromShown && seedField(editor))];
}

/** @param {TableInfo} table @param {Editor} editor @param {string[]} activations */
export function fieldsOf(table, editor, activations) {
  const { recipe, fromShown } = editor.form(), isInherited = fromShown && !recipe;
  return [
    segments("train-by", "Train", [["steps", "Step by step"], ["recipe", "Default recipe"]], recipe ? "recipe" : "steps", (way) => editor.choose({ recipe: way === "recipe" })),
    recipe && hint("As plica fit does: it chooses the network, the settings and which rows to hold out."),
    ...columnFields(table, editor, isInherited),
    !isInherited && requirementFields(table, editor),
    ...(recipe ? [box("pairs", seedField(editor))] : [...networkFields(editor, activations), ...optimizerFields(editor)]),
  ];
}
