// The main plot: which picture it shows, and how it is panned, zoomed, turned and pointed at.
import { blank, dot } from "./axes.js";
import { lightUnits } from "./diagram.js";
import { button, byId, check, fill, fillFor, h, segments } from "./dom.js";
import { clamp, digitsFor, plain } from "./format.js";
import { drawLine } from "./plot_line.js";
import { drawMap } from "./plot_map.js";
import { drawSurface } from "./plot_surface.js";
import { patternOf, showReadout } from "./readout.js";
import { announce, session, showSlice } from "./session.js";
import { coloringsOf, shadingOf } from "./shading.js";
import { colors } from "./theme.js";
/** @import { Axes } from "./axes.js" */
/** @import { Shading } from "./shading.js" */
/** @import { View } from "./types.js" */

/**
 * @typedef {object} Look how the view is seen
 * @property {[number, number][]} window the part of each axis that is shown
 * @property {[number, number] | null} heights the range of a line's upright axis
 * @property {{turn: number, tilt: number, zoom: number}} camera
 * @property {{point: number[], text: string}[]} marks
 * @property {number} band the error that is allowed about a formula
 * @property {boolean} rough whether it is moving with too many polygons to draw in full for each frame
 *
 * @typedef {{piece: number, point: number[] | null, value?: number}} Pick a region, or a cell of a sampled plot
 *
 * @typedef {object} Drawn
 * @property {Axes | null} axes null for the surface
 * @property {HTMLElement[]} legend
 * @property {(x: number, y: number) => Pick | null} pick
 * @property {(pen: CanvasRenderingContext2D, pick: Pick) => void} highlight
 */

const HOME = { turn: 0.6, tilt: 0.5, zoom: 1 };
const MOST_SHARP_POLYGONS = 2000, SETTLING_MILLIS = 200;
const area = byId("plot");
export const picture = /** @type {HTMLCanvasElement} */ (byId("picture"));
const overlay = /** @type {HTMLCanvasElement} */ (byId("overlay"));

/** @type {Look} */
const look = { window: [], heights: null, camera: { ...HOME }, marks: [], band: 0, rough: false };
const choice = { mode: "map", coloring: "", showsRows: true };
/** @type {Drawn | null} */
let drawn = null;
/** @type {Shading | null} */
let shading = null;
/** @type {{x: number, y: number, byKey: boolean} | null} */
let pointer = null;
let framedFor = "", framedAt = 0, frameRequest = 0, settling = 0, moved = false, canAsk = true;

/** What is pointed at, and whether the plot has been panned, zoomed or turned. */
export const looking = { pick: /** @type {Pick | null} */ (null), moved: false };

/** @param {string} mode map or surface */
export function setMode(mode, coloring = "") {
  Object.assign(choice, { mode, coloring });
  updatePlot();
}

function toggleRows() {
  [choice.showsRows, look.heights] = [!choice.showsRows, null];
  updatePlot();
}

const plottedView = () => session.view && (choice.showsRows ? session.view : { ...session.view, parts: [] });

/** Takes in a new view, theme or set of witnesses. */
export function updatePlot() {
  const view = plottedView(), { setting } = session;
  if (!view) return;
  const framing = JSON.stringify([session.opened, view.axes, view.slice.output]);
  if (framing !== framedFor) resetWindow(view);
  if (session.opened !== framedAt) look.camera = { ...HOME };
  [framedFor, framedAt] = [framing, session.opened];
  const colorings = coloringsOf(view).filter(([name]) => choice.mode === "map" || name !== "class");
  const coloring = (colorings.find(([name]) => name === choice.coloring) ?? colorings[0])?.[0] ?? "";
  shading = view.plane && shadingOf(view, view.plane, coloring);
  [look.marks, look.band] = [marksOn(view), setting.approximation?.band ?? 0];
  fillFor(byId("modes"), [colorings, coloring, choice.mode], () => [
    colorings.length > 1 && segments("color", "Colour by", colorings, coloring, (name) => setMode(choice.mode, name)),
    colorings.length > 0 && segments("mode", "View", [["map", "Map"], ["surface", "3D"]], choice.mode, (mode) => setMode(mode, choice.coloring)),
  ]);
  area.ariaLabel = `Plot of ${view.model.outputs[view.slice.output]} against ${view.axes.map((axis) => axis.name).join(" and ")}`;
  draw();
  fill(byId("legend"), ...(drawn?.legend ?? []));
}

/** The witnesses that lie in the slice, and the rows that a plane goes through. @param {View} view */
function marksOn({ slice }) {
  if (slice.through) return slice.through.map((row, i) => ({ point: [Number(i === 1), Number(i === 2)], text: `row ${row}` }));
  return session.witnesses
    .filter(({ row, output }) => output === slice.output && row.length === slice.sides.length && !row.some(Number.isNaN))
    .filter(({ row }) => slice.sides.every(({ pin }, i) => slice.axes.includes(i) || row[i] === pin))
    .map(({ row, label }) => ({ point: slice.axes.map((i) => row[i]), text: label }));
}

/** @param {View} view */
function resetWindow(view) {
  [look.window, look.heights, moved] = [view.axes.map(({ min, max }) => [min, max]), null, false];
}

function draw(isMoving = false) {
  cancelAnimationFrame(frameRequest);
  clearTimeout(settling);
  frameRequest = 0;
  look.rough = isMoving && (session.view?.plane?.surface.ends.length ?? 0) > MOST_SHARP_POLYGONS;
  if (look.rough) settling = setTimeout(draw, SETTLING_MILLIS);
  const view = plottedView(), sheet = blank(picture);
  if (!view || sheet.width < 100) drawn = null;
  else if (view.plane && shading) drawn = (choice.mode === "map" ? drawMap : drawSurface)(sheet, view, view.plane, shading, look);
  else drawn = view.line && drawLine(sheet, view, view.line, look);
  const offersRanges = moved && canAsk && Boolean(drawn?.axes), hasRows = Boolean(session.view?.parts.some(({ targets }) => targets.length > 0));
  fillFor(byId("zoom"), [offersRanges, hasRows], () => [
    hasRows && check("Rows", h("input", { id: "show-rows", type: "checkbox", checked: choice.showsRows, onchange: toggleRows })),
    offersRanges && button("adopt-window", "Use as ranges", adoptWindow, "quiet"),
    Object.assign(button("zoom-out", "−", () => zoomBy(1 / 1.5), "quiet"), { ariaLabel: "Zoom out" }),
    Object.assign(button("zoom-in", "+", () => zoomBy(1.5), "quiet"), { ariaLabel: "Zoom in" }),
    button("zoom-reset", "Reset", reset, "quiet"),
  ]);
  point();
}

function drawSoon() {
  clearTimeout(settling);
  frameRequest ||= requestAnimationFrame(() => draw(true));
}

function point() {
  const { view } = session;
  if (!view) return;
  overlay.hidden = !pointer;
  const pick = (pointer && drawn?.pick(pointer.x, pointer.y)) ?? null;
  const pattern = pick && view.regions && patternOf(view.regions, pick.piece);
  if (pointer) {
    const { pen } = blank(overlay);
    if (pick) drawn?.highlight(pen, pick);
    if (pointer.byKey) dot(pen, pointer.x, pointer.y, 3, colors.ink, colors.card, 1.5);
  }
  lightUnits(pattern);
  showReadout(view, pick, pattern);
  Object.assign(looking, { pick, moved: moved || look.camera.turn !== HOME.turn });
  announce("looked");
}

function reset() {
  if (session.view) resetWindow(session.view);
  look.camera = { ...HOME };
  draw();
}

/** Makes the ranges those of a map or a line that has been panned or zoomed. */
export function adoptWindow() {
  if (!moved || !drawn?.axes) return Promise.resolve(true);
  return showSlice((slice) => look.window.forEach(([lo, hi], k) => {
    const digits = Math.min(17, digitsFor(lo, hi) + 1);
    Object.assign(slice.through ? slice.span[k] : slice.sides[slice.axes[k]], { lo: plain(lo, digits), hi: plain(hi, digits) });
  }));
}

/** @param {number} factor @param {number[] | null} [about] the point that stays put */
function zoomBy(factor, about) {
  if (drawn?.axes) {
    look.window = look.window.map(([lo, hi], k) => {
      const centre = about?.[k] ?? lo / 2 + hi / 2, { min, max } = session.view?.axes[k] ?? { min: lo, max: hi };
      const size = clamp((hi - lo) / factor, 1e-9 * Math.max(max - min, Math.abs(centre)), 100 * (max - min));
      const from = centre - (size * (centre - lo)) / (hi - lo);
      return [from, from + size];
    });
    moved = true;
  } else {
    look.camera.zoom = clamp(look.camera.zoom * factor, 0.5, 20);
  }
  drawSoon();
}

/** Pans a plot, or turns the surface. @param {number} right @param {number} down in pixels */
function dragBy(right, down) {
  const axes = drawn?.axes;
  if (axes) {
    const shares = [-right / (axes.right - axes.left), down / (axes.bottom - axes.top)];
    look.window = look.window.map(([lo, hi], k) => [lo + shares[k] * (hi - lo), hi + shares[k] * (hi - lo)]);
    moved = true;
  } else {
    look.camera.turn += right / 120;
    look.camera.tilt = clamp(look.camera.tilt + down / 160, 0.05, 1.45);
  }
  drawSoon();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (step && event.shiftKey) {
    dragBy(-30 * step[0], -30 * step[1]);
  } else if (step) {
    const { x, y } = pointer ?? { x: area.clientWidth / 2, y: area.clientHeight / 2 };
    pointer = { x: clamp(x + 8 * step[0], 0, area.clientWidth), y: clamp(y + 8 * step[1], 0, area.clientHeight), byKey: true };
    point();
  } else if (["+", "=", "-"].includes(event.key)) {
    zoomBy(event.key === "-" ? 1 / 1.5 : 1.5, pointer && drawn?.axes?.pointAt(pointer.x, pointer.y));
  } else if (event.key === "0") {
    reset();
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {boolean} hasServer whether other ranges can be asked for */
export function startPlot(hasServer) {
  canAsk = hasServer;
  /** @param {MouseEvent} event */
  function placeOf({ clientX, clientY }) {
    const { left, top } = area.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top, byKey: false };
  }
  area.addEventListener("pointerdown", (event) => {
    area.setPointerCapture(event.pointerId);
    pointer = placeOf(event);
    point();
  });
  area.addEventListener("pointermove", (event) => {
    const before = pointer;
    pointer = placeOf(event);
    if (before && event.buttons === 1 && area.hasPointerCapture(event.pointerId)) dragBy(pointer.x - before.x, pointer.y - before.y);
    else point();
  });
  area.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") pointer = null;
    point();
  });
  area.addEventListener("wheel", (event) => {
    // The wheel scrolls the page until the plot has been clicked. A pinch comes with Ctrl.
    if (document.activeElement !== area && !event.ctrlKey) return;
    event.preventDefault();
    const { x, y } = placeOf(event), pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    zoomBy(Math.exp(-clamp(pixels, -200, 200) / 400), drawn?.axes?.pointAt(x, y));
  }, { passive: false });
  area.addEventListener("dblclick", reset);
  area.addEventListener("keydown", onKey);
  new ResizeObserver(updatePlot).observe(area);
}
