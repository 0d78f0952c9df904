// Builds elements. Text always goes in as text, so no name from a file can become markup.
import { typed } from "./format.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** Replaces an element's children, and gives the focus back to the one with the same id.
 * @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : "";
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus();
}

/** @type {WeakMap<Element, string>} */
const builtFor = new WeakMap();

/** Fills an element anew only if its key has changed, so that a drag or an open menu survives a redraw.
 * @param {Element} parent @param {unknown} key @param {() => Child[]} build */
export function fillFor(parent, key, build) {
  const text = JSON.stringify(key);
  if (builtFor.get(parent) === text) return;
  builtFor.set(parent, text);
  fill(parent, ...build());
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => h("div", { className }, ...children);

/** @param {string} text */
export const hint = (text) => h("p", { className: "hint" }, text);

/** @param {string[]} lines */
export const noteList = (lines) => h("ul", { className: "notes" }, ...lines.map((line) => h("li", {}, line)));

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { className: "field" }, h("span", {}, label), control);

/** @param {string} label @param {HTMLInputElement} input */
export const check = (label, input) => h("label", { className: "check" }, input, label);

/** @param {string} id @param {string} label @param {() => unknown} onclick */
export const button = (id, label, onclick, className = "") => h("button", { id, type: "button", className, onclick }, label);

/** @typedef {[value: string, label: string]} Choice */

/** @param {string[]} labels @returns {Choice[]} */
export const numbered = (labels) => labels.map((label, i) => [String(i), label]);

/** @param {string[]} values @returns {Choice[]} */
export const named = (values) => values.map((value) => [value, value]);

/** @param {string} id @param {Choice[]} choices @param {string | number} chosen @param {(value: string) => unknown} choose */
export function select(id, choices, chosen, choose) {
  const menu = h("select", { id }, ...choices.map(([value, label]) => h("option", { value }, label)));
  menu.value = String(chosen);
  menu.addEventListener("change", () => choose(menu.value));
  return menu;
}

/** @param {string} id @param {string} label @param {Choice[]} choices @param {string} chosen @param {(value: string) => unknown} choose */
export function segments(id, label, choices, chosen, choose) {
  const buttons = choices.map(([value, text]) => {
    const segment = button(`${id}-${value}`, text, () => choose(value));
    segment.ariaPressed = String(value === chosen);
    return segment;
  });
  return h("div", { className: "segments", role: "group", ariaLabel: label }, ...buttons);
}

/** @param {string} id @param {string} value @param {(text: string) => unknown} change @param {Partial<HTMLInputElement>} more */
export function textInput(id, value, change, more = {}) {
  const input = h("input", { id, type: "text", value, spellcheck: false, autocomplete: "off", ...more });
  input.addEventListener("change", () => change(input.value.trim()));
  return input;
}

/** A field that passes on only numbers from min to max, and has the browser explain any other.
 * @param {string} id @param {number} value @param {[min: number, max: number, step: number | "any"]} limits
 * @param {(value: number) => unknown} change */
export function numberInput(id, value, [min, max, step], change) {
  const input = h("input", { id, type: "number", required: true, min: String(min), max: String(max), step: String(step), value: String(value) });
  input.addEventListener("change", () => {
    input.ariaInvalid = String(!input.reportValidity());
    if (input.validity.valid) change(input.valueAsNumber);
  });
  return input;
}

/** A field for a number that may be left empty, which passes on null. It says what is wrong with any other text.
 * @param {string} id @param {number | null} value @param {string} placeholder @param {(value: number | null) => unknown} change
 * @param {(value: number) => string} wants what it takes, if that is not this number */
export function numberText(id, value, placeholder, change, wants = () => "") {
  const input = textInput(id, String(value ?? ""), (text) => {
    const number = typed(text), wanted = text === "" ? "" : Number.isFinite(number) ? wants(number) : "a number, such as 0.5";
    if (accepts(input, wanted)) change(text === "" ? null : number);
  }, { placeholder });
  return input;
}

/** Has the browser say what a field takes, unless that is "". @param {HTMLInputElement} input @param {string} wanted */
export function accepts(input, wanted) {
  input.setCustomValidity(wanted && `Type ${wanted}.`);
  input.ariaInvalid = String(!input.reportValidity());
  input.title = input.validationMessage;
  return wanted === "";
}

/** @param {string} text @param {string} label @param {Element} [shown] is selected, for a browser that will not copy */
export function copyButton(text, label, shown) {
  const copy = button("", label, async () => {
    if (shown) getSelection()?.selectAllChildren(shown);
    const copied = await navigator.clipboard.writeText(text).then(() => true, () => false);
    if (!copied && !shown) copy.closest(".row")?.after(commandLine(text));
    copy.textContent = copied ? "Copied" : shown ? "Selected" : "See below";
  }, "quiet");
  copy.value = text;
  return copy;
}

/** @param {string} text @returns {HTMLElement} */
export function commandLine(text) {
  // A line may break between words, but not within --flag.
  const code = h("code", {}, ...text.split(/( )/).map((word) => (word.startsWith("-") ? h("span", {}, word) : word)));
  return box("command", code, copyButton(text, "Copy", code));
}

/** @param {string} verdict @param {string} statement @param {Child[]} children */
export const resultCard = (verdict, statement, ...children) =>
  box("result", h("span", { className: `verdict ${verdict}` }, verdict), h("p", { className: "statement" }, statement), ...children);

/** @param {string} name @param {Blob} contents */
export function saveFile(name, contents) {
  const href = URL.createObjectURL(contents);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
