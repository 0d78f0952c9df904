import { call, coalesced, isAbort, messageOf } from "./api.js";
import { box, button, field, fill, h, hint, named, noteList, resultCard, segments, select } from "./dom.js";
import { counted, digitsFor, equation, plain, shown } from "./format.js";
import { formulaFields } from "./formula_fields.js";
import { afresh, intended, on, session, show, takeOver } from "./session.js";
/** @import { Choice } from "./dom.js" */
/** @import { Sides } from "./formula_fields.js" */
/** @import { Approximation } from "./types.js" */

const USUAL = { aim: "tolerance", tolerance: 0.05, units: 8, activation: "relu", method: "" };

/** @type {Choice[]} */
const METHODS = [["", "automatic"], ["optimal", "fewest pieces"], ["fit", "fit"], ["compile", "compile"], ["knots", "even knots"], ["steps", "steep steps"]];

let settings = { ...USUAL };
/** @type {string[]} */
let activations = [];

const controls = box("stack"), outcome = h("div", { id: "approximation", className: "stack", ariaLive: "polite" });
const status = h("p", { className: "hint" }), problem = h("p", { id: "approximate-problem", className: "problem", role: "alert" });

const builder = button("approximate", "Build the network", build, "primary");

const building = coalesced(async (signal) => {
  const { aim, tolerance, units, activation, method } = settings, typed = await formula.read();
  showOutcome();
  if (!typed) return;
  status.textContent = "Building and proving…";
  try {
    const request = { ...typed, activation, method, ...(aim === "units" ? { units } : { tolerance }) };
    const result = /** @type {Approximation} */ (await call("approximate", request, signal));
    const band = aim === "units" || !result.complete ? (result.bound ?? 0) : tolerance;
    const ranges = Object.entries(typed.sides).map(([name, { lo, hi }]) => `${name} from ${lo} to ${hi}`).join(" and ");
    const approximation = { ...result, at: [...result.at], typed: JSON.stringify(typed), formula: typed.text, ranges, band };
    const change = { model: { id: result.model }, approximation, precious: true };
    problem.textContent = "";
    await show(intended().approximation?.typed === approximation.typed ? change : afresh(change));
  } catch (error) {
    if (!isAbort(error)) problem.textContent = messageOf(error);
  }
  status.textContent = "";
});

let isTakingOver = false;

function build() {
  isTakingOver = true;
  takeOver();
  isTakingOver = false;
  return building.ask();
}

const formula = formulaFields("formula", "sin(3*x)*exp(-x/3)", { x: { lo: "0", hi: "2*pi" } }, build);

/** @param {Partial<typeof USUAL>} change */
function set(change) {
  settings = { ...settings, ...change };
  buildControls();
  return build();
}

/** @param {string} text @param {Sides} sides @param {Partial<typeof USUAL>} preset */
export function approximate(text, sides, preset) {
  formula.set(text, sides);
  return set({ ...USUAL, ...preset });
}

function aimSlider() {
  const byUnits = settings.aim === "units", value = h("output");
  const scale = byUnits ? { min: "1", max: "64", step: "1", value: String(settings.units) } : { min: "-5", max: "1", step: "0.02", value: String(Math.log10(settings.tolerance)) };
  const slider = h("input", { id: "aim", type: "range", ariaLabel: byUnits ? "Width" : "Largest error", ...scale });
  const describe = () => (value.textContent = slider.ariaValueText = byUnits ? counted(settings.units, "unit") : `ε = ${shown(settings.tolerance)}`);
  slider.addEventListener("input", () => {
    if (byUnits) settings.units = slider.valueAsNumber;
    else settings.tolerance = Number(plain(10 ** slider.valueAsNumber, 2));
    describe();
    void build();
  });
  describe();
  return box("field", value, slider);
}

function buildControls() {
  fill(controls,
    box("field", h("span", {}, "Aim for"), segments("aim-for", "Aim for", [["tolerance", "An error"], ["units", "A width"]], settings.aim, (aim) => set({ aim }))),
    aimSlider(),
    box("pairs",
      field("Activation", select("approximate-activation", named(activations), settings.activation, (activation) => set({ activation }))),
      field("Method", select("approximate-method", METHODS, settings.method, (method) => set(method === "steps" ? { method, activation: "sigmoid" } : { method })))));
}

function showOutcome() {
  const result = session.setting.approximation, { view } = session;
  // A card stands only under the formula and the ranges that it is about.
  if (!result || !view || result.typed !== JSON.stringify(formula.peek())) {
    if (outcome.firstChild !== builder) fill(outcome, builder);
    return;
  }
  const names = view.model.inputs.map(({ name }) => name);
  const method = METHODS.find(([value]) => value === result.method)?.[1] ?? result.method;
  const where = Array.from(result.at, (value, k) => equation(names[k], shown(value, digitsFor(...view.ranges[k])))).join(", ");
  fill(outcome, resultCard(result.bound === null ? "unknown" : "proved", `|network − formula| ≤\u00a0${result.proved}`,
    hint(`for every ${result.ranges}, with ${counted(result.units, "unit")} (${method}), in real numbers. A file in float32 gets its own bound.`),
    where && hint(`The error reaches ${result.attained} at ${where}.`),
    noteList([...(result.complete ? [] : ["The search stopped short of its aim. The bound holds all the same."]), ...result.warnings])));
}

/** @param {string[]} all every activation */
export function approximatePanel(all) {
  activations = all.filter((name) => !["identity", "square"].includes(name)); // Polynomials are not universal.
  let followed = "";
  on("view", () => {
    const { work, approximation } = session.setting;
    if (approximation && work !== followed && status.textContent === "") formula.restore(approximation.typed); // after Back or a reload
    followed = work;
    showOutcome();
  });
  on("takeover", () => isTakingOver || building.cancel());
  formula.element.addEventListener("input", showOutcome);
  buildControls();
  showOutcome();
  return box("stack", hint("Builds a network that is close to a formula everywhere, and proves how close."), formula.element, controls, problem, outcome, status);
}
