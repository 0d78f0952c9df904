// A pair of labelled axes on a canvas, and the marks that plots are made of.
import { h } from "./dom.js";
import { clamp, shortened, shown } from "./format.js";
import { colors } from "./theme.js";

/** @typedef {{label: string, range: [number, number], log?: boolean, whole?: boolean}} Scale */

/** Clears a canvas, and sizes it so that one unit is one CSS pixel. @param {HTMLCanvasElement} canvas */
export function blank(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight, density = Math.min(devicePixelRatio, 2);
  const across = Math.round(width * density), down = Math.round(height * density);
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.reset();
  pen.scale(density, density);
  pen.font = `11.5px ${colors.font}`;
  pen.lineJoin = "round";
  return { pen, width, height, density };
}

/** @typedef {ReturnType<typeof blank>} Sheet */

/** @param {Scale} scale @param {number} count about how many @returns {{value: number, text: string}[]} */
export function ticks({ range: [lo, hi], log, whole }, count) {
  const values = [];
  if (log && hi / lo > 8) {
    const every = Math.ceil(Math.log10(hi / lo) / count), factors = hi / lo < 100 ? [1, 3] : [1];
    for (let power = Math.floor(Math.log10(lo)); power <= Math.log10(hi); power += every) values.push(...factors.map((f) => f * 10 ** power));
  } else {
    const rough = Math.max((hi - lo) / count, whole ? 1 : 0), unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough * 0.85) ?? 10);
    for (let i = 0; i <= 2 * count + 1; i++) values.push((Math.ceil(lo / step - 1e-9) + i) * step);
  }
  const slack = log ? 0 : (hi - lo) * 1e-9;
  return values.filter((value) => value >= lo - slack && value <= hi + slack).map((value) => ({ value, text: shown(value, 12) }));
}

export class Axes {
  /** @param {Sheet} sheet @param {Scale} across @param {Scale} up @param {number} top room above the plot */
  constructor(sheet, across, up, top = 8) {
    this.pen = sheet.pen;
    this.across = across;
    this.up = up;
    this.top = top;
    this.bottom = sheet.height - 38;
    this.upTicks = ticks(up, Math.max(3.5, (this.bottom - top) / 50));
    const widest = Math.max(0, ...this.upTicks.map(({ text }) => this.pen.measureText(text).width));
    // Whole steps keep the plot from shifting with each new label.
    this.left = 26 + Math.max(24, Math.ceil(widest / 12) * 12);
    this.right = sheet.width - 12;
    this.acrossTicks = ticks(across, Math.max(2.5, (this.right - this.left) / 85));
  }

  /** @param {number} value */
  x(value) {
    const [lo, hi] = this.across.range;
    return this.left + ((this.right - this.left) * (value - lo)) / (hi - lo);
  }

  /** @param {number} value */
  y(value) {
    const [lo, hi] = this.up.range;
    return this.bottom - (this.bottom - this.top) * (this.up.log ? Math.log(value / lo) / Math.log(hi / lo) : (value - lo) / (hi - lo));
  }

  /** The point at a place on the canvas, or null outside the axes. @param {number} x @param {number} y */
  pointAt(x, y) {
    const across = (x - this.left) / (this.right - this.left), up = (this.bottom - y) / (this.bottom - this.top);
    if (across < 0 || across > 1 || up < 0 || up > 1) return null;
    return [this.across, this.up].map(({ range: [lo, hi] }, k) => lo + (hi - lo) * (k === 0 ? across : up));
  }

  drawGrid() {
    for (const { value } of this.upTicks) rule(this.pen, this.left, this.y(value), this.right, this.y(value), colors.grid);
  }

  /** Draws the axes and their labels, and then keeps all drawing within them. */
  drawAndClip() {
    const { pen, left, right, top, bottom } = this;
    rule(pen, left, bottom, right, bottom, colors.muted);
    rule(pen, left - 1, top, left - 1, bottom, colors.muted);
    for (const { value, text } of this.acrossTicks) {
      const x = this.x(value);
      rule(pen, x, bottom, x, bottom + 4, colors.muted);
      label(pen, text, Math.min(x, right + 12 - pen.measureText(text).width / 2), bottom + 13, colors.muted);
    }
    for (const { value, text } of this.upTicks) label(pen, text, left - 6, this.y(value), colors.muted, "right");
    label(pen, shortened(this.across.label, Math.floor((right - left) / 6)), (left + right) / 2, bottom + 29, colors.ink);
    pen.save();
    pen.rotate(-Math.PI / 2);
    label(pen, shortened(this.up.label, Math.floor(bottom / 5.5)), -(top + bottom) / 2, 8, colors.ink);
    pen.restore();
    this.clip(pen);
  }

  /** @param {CanvasRenderingContext2D} pen */
  clip(pen) {
    pen.beginPath();
    pen.rect(this.left, this.top, this.right - this.left, this.bottom - this.top);
    pen.clip();
  }

  /** @param {ArrayLike<number>} xs @param {ArrayLike<number>} ys @param {string} color @param {number[]} dashes */
  curve(xs, ys, color, width = 1.5, dashes = []) {
    const { pen } = this, far = 1e6;
    pen.beginPath();
    for (let i = 0, joined = false; i < xs.length; i++) {
      const y = clamp(this.y(ys[i]), -far, far);
      if (joined) pen.lineTo(this.x(xs[i]), y);
      else pen.moveTo(this.x(xs[i]), y);
      joined = !Number.isNaN(y);
    }
    [pen.strokeStyle, pen.lineWidth] = [color, width];
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
  }
}

/** A crisp level or upright line.
 * @param {CanvasRenderingContext2D} pen @param {number} x0 @param {number} y0 @param {number} x1 @param {number} y1 @param {string} color */
export function rule(pen, x0, y0, x1, y1, color) {
  pen.fillStyle = color;
  pen.fillRect(Math.floor(x0), Math.floor(y0), Math.max(1, x1 - x0), Math.max(1, y1 - y0));
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {string} color @param {CanvasTextAlign} align */
export function label(pen, text, x, y, color, align = "center") {
  [pen.fillStyle, pen.textAlign, pen.textBaseline] = [color, align, "middle"];
  pen.fillText(text, x, y);
}

/** A row of a table. One that was held out is hollow, or has a heavy rim where its fill means something.
 * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y @param {number} radius @param {string} inside @param {string} rim */
export function dot(pen, x, y, radius, inside, rim, rimWidth = 1) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [inside, rim, rimWidth];
  pen.fill();
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y @param {number} radius @param {string} color @param {boolean} hollow */
export function rowDot(pen, x, y, radius, color, hollow) {
  if (hollow) dot(pen, x, y, radius, colors.card, color, 1.6);
  else dot(pen, x, y, radius, color, colors.card, 0.7);
}

/** @param {number} count */
export const dotRadius = (count) => clamp(55 / Math.sqrt(count), 2, count < 10 ? 8 : 4);

/** A witness, with its label on the side that faces the middle of the canvas.
 * @param {Sheet} sheet @param {number} x @param {number} y @param {string} text @param {number} order keeps near labels apart */
export function flag({ pen, width, height }, x, y, text, order) {
  const size = pen.measureText(text).width + 14, left = x > width / 2 ? x - 12 - size : x + 12;
  const top = clamp(y + (order % 2 ? 4 : -24), 10, height - 62);
  pen.beginPath();
  pen.roundRect(left, top, size, 20, 5);
  pen.fillStyle = colors.ink;
  pen.fill();
  label(pen, text, left + size / 2, top + 10.5, colors.card);
  dot(pen, x, y, 6, colors.lit, colors.ink, 2);
}

/** An entry of a legend. @param {"line" | "dashed" | "dot" | "ring" | "patch"} shape @param {string} color @param {string} text */
export function key(shape, color, text) {
  const swatch = h("i", { className: shape });
  swatch.style.color = color;
  return h("span", {}, swatch, shortened(text, 40));
}
