// A formula and the ranges of its variables.
import { call, messageOf } from "./api.js";
import { box, field, fillFor, h, textInput } from "./dom.js";

/** @typedef {Record<string, {lo: string, hi: string}>} Sides */

/** @param {string} id @param {string} text @param {Sides} initial @param {() => unknown} changed */
export function formulaFields(id, text, initial, changed) {
  let sides = new Map(Object.entries(initial));
  let variables = [...sides.keys()];
  const input = textInput(id, text, () => read().then(changed), { className: "formula" });
  const ranges = box("stack"), problem = h("p", { id: `${id}-problem`, className: "problem", role: "alert" });

  /** @param {string[]} names */
  function listRanges(names) {
    variables = names;
    for (const name of names) if (!sides.has(name)) sides.set(name, { lo: "-1", hi: "1" });
    fillFor(ranges, names.map((name) => [name, sides.get(name)]), () => [...sides].filter(([name]) => names.includes(name)).map(([name, side]) => {
      /** @param {"lo" | "hi"} end @param {string} word */
      const entry = (end, word) => textInput(`${id}-${name}-${end}`, side[end], (value) => [(side[end] = value), changed()], { ariaLabel: `${name}, ${word}` });
      return box("range", h("span", {}, name), entry("lo", "from"), h("span", { className: "hint" }, "to"), entry("hi", "to"));
    }));
  }

  let checked = "";

  /** What the fields say, unchecked. */
  const peek = () => ({ text: input.value.trim(), sides: structuredClone(Object.fromEntries([...sides].filter(([name]) => variables.includes(name)))) });

  /** @param {string} formula @param {Sides} its */
  function set(formula, its) {
    [input.value, checked, sides] = [formula, formula, new Map(Object.entries(structuredClone(its)))];
    [problem.textContent, input.ariaInvalid] = ["", "false"];
    fillFor(ranges, null, () => []);
    listRanges([...sides.keys()]);
  }

  /** The formula, or null if it is not one. */
  async function read() {
    const formula = input.value.trim();
    try {
      if (formula !== checked) listRanges(/** @type {string[]} */ (await call("variables", { text: formula })));
      [checked, problem.textContent, input.ariaInvalid] = [formula, "", "false"];
      return { ...peek(), text: formula };
    } catch (error) {
      [checked, problem.textContent, input.ariaInvalid] = ["\n", messageOf(error), "true"];
      return null;
    }
  }

  listRanges([...sides.keys()]);
  checked = text;
  return {
    element: box("stack", field("Formula", input), problem, ranges),
    read, peek, set,
    /** @param {string} peeked as JSON */
    restore: (peeked) => set(JSON.parse(peeked).text, JSON.parse(peeked).sides),
  };
}
