// Keeps the keyboard's place when the control that has the focus is removed, hidden or disabled.

/** The focused element, and then those around it as they were. @type {HTMLElement[]} */
let trail = [];

/** @param {HTMLElement | null} element */
const isUsable = (element) => element !== null && element.isConnected && !element.matches(":disabled") && !element.closest("[hidden]");

function recover() {
  const [lost] = trail, active = document.activeElement;
  if (!lost || isUsable(lost) || (active !== lost && active !== document.body)) return;
  // Not a neighbouring button, which a key that is still held down would press.
  const heir = [document.getElementById(lost.id), ...trail].find(isUsable);
  if (heir && heir.tabIndex < 0) heir.tabIndex = -1;
  heir?.focus({ preventScroll: true });
}

export function keepFocus() {
  addEventListener("focusin", (event) => (trail = event.composedPath().filter((node) => node instanceof HTMLElement)));
  new MutationObserver(recover).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}
