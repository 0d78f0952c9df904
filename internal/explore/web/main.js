import { call, unpack } from "./api.js";
import { keepFocus } from "./focus.js";
import { lessonsPanel } from "./lessons.js";
import { keepWork, restoreWork, tellOfLostWork } from "./memory.js";
import { approximatePanel } from "./panel_approximate.js";
import { exportPanel, showExports } from "./panel_export.js";
import { fetchExample, openPanel, showOpened } from "./panel_open.js";
import { provePanel } from "./panel_prove.js";
import { trainPanel } from "./panel_train.js";
import { showWeights, weightsPanel } from "./panel_weights.js";
import { showReport } from "./report.js";
import { complain } from "./session.js";
import { startSliceControls } from "./slice_controls.js";
import { startStage } from "./stage.js";
import { addTab, showTab } from "./tabs.js";
import { followTheme } from "./theme.js";
import { pause } from "./trainer.js";
/** @import { Beginning } from "./types.js" */

async function explore() {
  const beginning = /** @type {Beginning} */ (await call("start", {})), { activations } = beginning;
  addTab("open", "Open", openPanel(beginning));
  addTab("train", "Train", trainPanel(activations));
  addTab("weights", "Weights", weightsPanel(activations), showWeights);
  addTab("approximate", "Approximate", approximatePanel(activations));
  addTab("prove", "Prove", provePanel(), pause);
  addTab("export", "Take out", exportPanel(), () => [pause(), showExports()]);
  addTab("lessons", "Lessons", lessonsPanel());
  showTab(beginning.model ? "prove" : "open");
  startSliceControls();
  keepWork();
  if (await restoreWork(beginning.server)) return;
  if (beginning.model || beginning.table) await showOpened(beginning, {}, true);
  else await showOpened(await fetchExample("random"));
  tellOfLostWork();
}

const report = document.getElementById("report");
followTheme();
keepFocus();
startStage(!report);
if (report) showReport(await unpack(report.textContent ?? ""));
else await explore().catch(complain);
document.body.dataset.ready = "true";
