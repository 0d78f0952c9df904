// Leads through the lessons. Each step sets the page up as a user could.
import { box, button, byId, fill, h, hint } from "./dom.js";
import { LESSONS } from "./lesson_texts.js";
import { approximate } from "./panel_approximate.js";
import { fetchExample } from "./panel_open.js";
import { trainOn, useTable } from "./panel_train.js";
import { showWeights } from "./panel_weights.js";
import { setMode } from "./plot.js";
import { complain, show, showModel } from "./session.js";
import { showTab } from "./tabs.js";
/** @import { Step } from "./lesson_texts.js" */

const card = byId("lesson");
/** Counts the steps that have been asked for, so that a slow one gives way to the next. */
let turn = 0;

/** @param {Step} step @param {number} mine */
async function setUp({ example, training, activation, approximation, mode }, mine) {
  showTab(approximation ? "approximate" : training ? "train" : "weights");
  setMode(mode ?? "map");
  if (approximation) await approximate("sin(3*x)*exp(-x/3)", { x: { lo: "0", hi: "2*pi" } }, approximation);
  if (!example) return;
  const { model, table } = await fetchExample(example);
  if (mine !== turn) return;
  if (model) {
    useTable(table, training);
    await showModel(model, table);
    if (activation && mine === turn) await show({ model: { id: model, activation } });
    showWeights();
  } else if (table) {
    await trainOn(table, training);
  }
}

/** @param {number} lesson @param {number} step */
async function openStep(lesson, step) {
  const { title, steps } = LESSONS[lesson], isLast = step + 1 === steps.length, mine = ++turn;
  const onward = isLast ? lesson + 1 < LESSONS.length && button("lesson-next", "Next lesson", () => openStep(lesson + 1, 0), "primary")
    : button("lesson-next", "Next", () => openStep(lesson, step + 1), "primary");
  fill(card,
    box("row", h("h2", {}, `${lesson + 1}. ${title}`), h("span", { id: "lesson-step", className: "hint" }, `Step ${step + 1} of ${steps.length}`),
      Object.assign(button("lesson-back", "Back", () => openStep(lesson, step - 1)), { disabled: step === 0 }), onward,
      button("lesson-close", "Close", closeLesson, "quiet")),
    h("p", {}, steps[step].text), h("p", {}, h("b", {}, "Try it. "), steps[step].task));
  [card.hidden, card.ariaBusy] = [false, "true"];
  markCurrent(lesson);
  card.parentElement?.scrollTo(0, 0);
  await setUp(steps[step], mine).catch(complain);
  if (mine === turn) card.ariaBusy = "false";
}

/** @param {number} lesson */
function markCurrent(lesson) {
  LESSONS.forEach((_, i) => { byId(`lesson-${i + 1}`).ariaCurrent = String(i === lesson); });
}

export function closeLesson() {
  turn++;
  card.hidden = true;
  markCurrent(-1);
}

export function lessonsPanel() {
  const choices = LESSONS.map(({ title, blurb }, i) => {
    const choice = button(`lesson-${i + 1}`, `${i + 1}. ${title}`, async () => {
      await openStep(i, 0);
      document.getElementById("lesson-next")?.focus();
    });
    choice.append(h("span", {}, blurb));
    return choice;
  });
  return box("stack", hint("Each is a few steps on a live network. All of their data is synthetic."), box("choices", ...choices));
}
