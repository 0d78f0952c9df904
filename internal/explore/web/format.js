/** A number to so many significant digits, as a field can read it back. @param {number} value */
export function plain(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e7) ? rounded.toExponential().replace("e+", "e") : String(rounded);
}

/** A number for reading. @param {number | null} value */
export const shown = (value, digits = 4) => (value === null || Number.isNaN(value) ? "n/a" : plain(value, digits).replaceAll("-", "−"));

/** Reads a typed number, or gives NaN. @param {string} text */
export const typed = (text) => (text.trim() === "" ? NaN : Number(text.replaceAll("−", "-")));

/** The digits that tell places in a range apart as well as four do near 0. Unix time needs many.
 * @param {number} lo @param {number} hi */
export const digitsFor = (lo, hi) => (lo < hi ? clamp(4 + Math.floor(Math.log10(Math.max(-lo, hi) / (hi - lo)) + 0.5), 4, 17) : 4);

export const grouped = new Intl.NumberFormat("en-US").format;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** "name = value", which stays on one line. @param {string} name @param {string} value */
export const equation = (name, value) => `${name}\u00a0=\u00a0${value}`;

/** @param {string} text @param {number} most */
export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** @param {ArrayLike<number>} map the slopes and then the offset @param {string[]} names */
export function affineFormula(map, names, digits = 4) {
  const terms = Array.from(map, (factor, k) => ({ factor, name: names[k] })).filter(({ factor }) => factor !== 0);
  const text = terms.map(({ factor, name }, i) => {
    const sign = i > 0 ? (factor < 0 ? " −\u00a0" : " +\u00a0") : factor < 0 ? "−" : "";
    return sign + shown(Math.abs(factor), digits) + (name === undefined ? "" : `·${name}`);
  });
  return text.join("") || "0";
}

/** The least and the greatest finite value, or 0 and 0 if there is none.
 * @param {Iterable<number>[]} lists @returns {[number, number]} */
export function extent(...lists) {
  let lo = Infinity, hi = -Infinity;
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value)) continue;
      if (value < lo) lo = value;
      if (value > hi) hi = value;
    }
  }
  return lo <= hi ? [lo, hi] : [0, 0];
}

/** Entry k of each row of so many values. @param {Float64Array} values @param {number} width @param {number} k */
export function column(values, width, k) {
  const picked = new Float64Array(values.length / width);
  for (let i = 0; i < picked.length; i++) picked[i] = values[i * width + k];
  return picked;
}

/** Widens a range by a share at each end, and gives a point some width.
 * @param {[number, number]} range @returns {[number, number]} */
export function padded([lo, hi], share = 0.06) {
  const size = Math.max(Math.abs(lo), Math.abs(hi));
  const margin = hi - lo > 1e-12 * size ? (hi - lo) * share : size / 2 || 1;
  return [lo - margin, hi + margin];
}

/** @param {number} value @param {number} lo @param {number} hi */
export const clamp = (value, lo, hi) => Math.min(hi, Math.max(lo, value));
