import { box, button, byId, h } from "./dom.js";

/** @type {Map<string, {tab: HTMLElement, panel: HTMLElement, enter?: () => void}>} */
const tabs = new Map();

/** @param {string} id @param {string} title @param {HTMLElement} contents @param {() => void} [enter] runs when the tab is shown */
export function addTab(id, title, contents, enter) {
  const tab = button(`tab-${id}`, title, () => showTab(id));
  const panel = Object.assign(box("stack", h("h2", {}, title), contents), { id: `panel-${id}`, role: "tabpanel", ariaLabel: title, hidden: true });
  tab.role = "tab";
  tab.setAttribute("aria-controls", panel.id);
  tab.addEventListener("keydown", ({ key }) => {
    const all = [...tabs.values()].map((entry) => entry.tab), step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) all.at((all.indexOf(tab) + step) % all.length)?.focus();
  });
  tabs.set(id, { tab, panel, enter });
  byId("tabs").append(tab);
  byId("panels").append(panel);
}

/** @param {string} id */
export function showTab(id) {
  for (const [other, { tab, panel }] of tabs) {
    tab.ariaSelected = String(other === id);
    tab.tabIndex = other === id ? 0 : -1;
    panel.hidden = other !== id;
  }
  byId("panels").scrollTop = 0;
  tabs.get(id)?.enter?.();
}

/** @param {string} id */
export const isShown = (id) => tabs.get(id)?.panel.hidden === false;

export const shownTab = () => [...tabs.keys()].find(isShown) ?? "";
