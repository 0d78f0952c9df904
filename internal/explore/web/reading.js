// How to read the next file. The fields are cleared once it has opened, so that they misread no later one.
import { box, check, field, h, hint, named, select, textInput } from "./dom.js";

/** Each control's name is that of its flag. */
const form = h("form", { className: "stack", onsubmit: (event) => event.preventDefault() });
const details = h("details", { id: "reading" }, h("summary", {}, "How to read it"), form);
const LISTS = new Set(["missing", "ignore", "categorical", "numeric", "layers", "outputs"]);

/** @returns {[string, string][]} */
export function readingFlags() {
  return [...new FormData(form)].flatMap(([flag, value]) => {
    const values = LISTS.has(flag) ? String(value).split(",").map((item) => item.trim()) : [String(value)];
    return values.filter(Boolean).map((item) => /** @type {[string, string]} */ ([flag, item]));
  });
}

export const clearReading = () => form.reset();

const text = (/** @type {string} */ name, /** @type {string} */ placeholder) => textInput(`read-${name}`, "", () => {}, { name, placeholder });
const tick = (/** @type {string} */ name) => h("input", { id: `read-${name}`, name, type: "checkbox" });
/** @param {string} name @param {string} otherwise @param {[string, string][]} choices */
const menu = (name, otherwise, choices) => Object.assign(select(`read-${name}`, [["", otherwise], ...choices], "", () => {}), { name });

/** @param {string[]} activations @param {HTMLElement} retry */
export function readingFields(activations, retry) {
  form.append(
    box("pairs",
      field("Separator", menu("separator", "worked out", [[",", "comma"], [";", "semicolon"], ["\t", "tab"], [" ", "space"], ["|", "pipe"]])),
      field("Decimal mark", menu("decimal", "worked out", [[".", "point"], [",", "comma"]])),
      field("Title rows", text("title-rows", "worked out")), field("Encoding", text("encoding", "UTF-8")),
      field("Sheet", text("sheet", "the first")), field("Missing marks", text("missing", "the usual")),
      field("Leave out", text("ignore", "no column")), field("Categories", text("categorical", "worked out")),
      field("Numbers", text("numeric", "worked out"))),
    hint("Put commas between several marks or columns."),
    check("The first row is data", tick("no-header")), check("Every row is data", tick("all-rows")), check("Levels as written", tick("exact-levels")),
    h("h3", {}, "A model"),
    box("pairs",
      field("Hidden activation", menu("activation", "not given", named(activations))),
      field("Last activation", menu("output-activation", "none", named([...activations, "softmax"]))),
      field("Layers", text("layers", "worked out")), field("Outputs", text("outputs", "worked out"))),
    retry);
  return details;
}
