// Keeps the user's work: what other work has replaced, and all of it across a reload.
import { call } from "./api.js";
import { button, byId, fillFor } from "./dom.js";
import { shortened } from "./format.js";
import { complain, on, session, show, takeOver } from "./session.js";
import { shownTab, showTab } from "./tabs.js";
/** @import { Setting } from "./session.js" */

/** @typedef {{setting: Setting, title: string}} Kept */

const MOST_KEPT = 20, KEY = "plica work";

/** The latest is last. @type {Kept[]} */
let earlier = [];
/** @type {Kept | null} */
let current = null;
let isGoingBack = false, isLost = false;

/** Lets the server end a training to which there is no way back. @param {Setting} setting */
function release({ training }) {
  if (training?.run) call("end", { run: training.run }).catch(() => {}); // It ends with the server at the latest.
}

function follow() {
  const { setting, view } = session, before = current;
  if (!view) return;
  current = { setting, title: view.model.title };
  if (before && before.setting.work !== setting.work) {
    earlier = earlier.filter((kept) => kept.setting.work !== setting.work);
    // What is left by going back goes to the far end, so that going on back comes round to it.
    if (!before.setting.precious) release(before.setting);
    else if (isGoingBack) earlier.unshift(before);
    else earlier.push(before);
    for (const dropped of earlier.splice(0, Math.max(0, earlier.length - MOST_KEPT))) release(dropped.setting);
  }
  offerWayBack();
}

function offerWayBack() {
  const title = earlier.at(-1)?.title;
  fillFor(byId("way-back"), title ?? null, () => [title !== undefined && button("back", `Back to ${shortened(title, 28)}`, goBack, "quiet")]);
}

async function goBack() {
  const kept = earlier.at(-1);
  if (!kept) return;
  takeOver();
  isGoingBack = true;
  if (!(await show({ ...kept.setting, hurried: false }))) earlier = earlier.filter((other) => other !== kept);
  isGoingBack = false;
  offerWayBack();
}

/** The server holds the models and the tables, so only their ids are stored. */
function store() {
  for (const kept of [earlier, []]) {
    try {
      sessionStorage.setItem(KEY, JSON.stringify({ setting: session.setting, earlier: kept, tab: shownTab() }));
      return;
    } catch {
      // There may be room without the earlier work.
    }
  }
}

export function keepWork() {
  on("view", follow);
  addEventListener("pagehide", store);
}

/** @param {string} server its name, which is new each time that it starts @returns {Promise<boolean>} whether there was work to restore */
export async function restoreWork(server) {
  /** @type {{setting: Setting, earlier: Kept[], tab: string} | null} */
  const stored = JSON.parse(sessionStorage.getItem(KEY) ?? "null"), isSameServer = sessionStorage.getItem("plica server") === server;
  sessionStorage.setItem("plica server", server);
  if (!stored?.setting.model) return false;
  if (!isSameServer) {
    isLost = stored.setting.precious && (stored.setting.training !== null || stored.setting.model.edits !== undefined);
    return false;
  }
  earlier = stored.earlier;
  showTab(stored.tab);
  return await show({ ...stored.setting, hurried: false });
}

export function tellOfLostWork() {
  if (isLost) complain("The explorer was started anew, so the model that was trained or edited before is gone.");
}
