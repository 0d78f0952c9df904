// Leads through the lessons. Each step sets the page up as a user could.
import { box, button, byId, fill, h, hint } from "./dom.js";
import { LESSONS } from "./lesson_texts.js";
import { approximate } from "./panel_approximate.js";
import { fetchExample } from "./panel_open.js";
import { trainOn } from "./panel_train.js";
import { setLeastReach } from "./panel_weights.js";
import { looking, setMode } from "./plot.js";
import { complain, on, session, showNew } from "./session.js";
import { showTab } from "./tabs.js";
/** @import { Seen, Step } from "./lesson_texts.js" */

const card = byId("lesson");
/** Counts the steps that have been asked for, so that a slow one gives way to the next. */
let turn = 0;

/** The step that is set up and not yet done, and what the learner has pointed at in it.
 * @type {{step: Step, pointed: Seen["pointed"]} | null} */
let open = null;

/** @param {Step} step @param {number} mine */
async function setUp({ example, training, activation, approximation, mode, reach }, mine) {
  showTab(approximation ? "approximate" : training ? "train" : "weights");
  setMode(mode ?? "map");
  setLeastReach(reach ?? 1);
  if (approximation) await approximate("sin(3*x)*exp(-x/3)", { x: { lo: "0", hi: "2*pi" } }, approximation);
  if (!example) return;
  const { model, table } = await fetchExample(example);
  if (mine !== turn) return;
  if (model) await showNew({ model: { id: model, activation }, table, form: training ?? {} });
  else if (table) await trainOn(table, training);
}

function checkStep() {
  const { view, setting } = session, { pick, moved } = looking;
  if (!open || !view) return;
  if (pick) open.pointed.push(pick);
  const edited = Object.keys(setting.model?.edits ?? {}).map(Number);
  if (!open.step.isDone({ view, setting, edited, moved, pointed: open.pointed })) return;
  open = null;
  fill(byId("lesson-done"), h("span", { className: "verdict proved" }, "Done"));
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
    h("p", {}, steps[step].text), h("p", {}, h("b", {}, "Try it. "), steps[step].task, " ", h("span", { id: "lesson-done", role: "status" })));
  open = null;
  document.body.classList.toggle("teaches-charts", Boolean(steps[step].charts));
  [card.hidden, card.ariaBusy] = [false, "true"];
  markCurrent(lesson);
  card.parentElement?.scrollTo(0, 0);
  await setUp(steps[step], mine).catch(complain);
  if (mine !== turn) return;
  [open, card.ariaBusy] = [{ step: steps[step], pointed: [] }, "false"];
  dispatchEvent(new Event("resize")); // The charts may have moved.
}

/** @param {number} lesson */
function markCurrent(lesson) {
  LESSONS.forEach((_, i) => { byId(`lesson-${i + 1}`).ariaCurrent = String(i === lesson); });
}

export function closeLesson() {
  turn++;
  [open, card.hidden] = [null, true];
  document.body.classList.remove("teaches-charts");
  setLeastReach(1);
  dispatchEvent(new Event("resize"));
  markCurrent(-1);
}

export function lessonsPanel() {
  on("view", checkStep);
  on("looked", checkStep);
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
