// Entry point: turns input into state transitions, and renders the page after each one.

import * as api from "./api.js";
import { createElement, getElement, renderButton, setContent } from "./elements.js";
import { showDecisions, showRestricted } from "./lists.js";
import { showPins, showReport, showStatus, showTotals, showWarnings } from "./panels.js";
import { showSession } from "./session.js";
import { addStateListener, refreshResources, resources, setFilter, setNotice, setPeriod, state } from "./state.js";

const filterDelayMs = 250;

const periodSelect = /** @type {HTMLSelectElement} */ (getElement("period"));
const tokenInput = /** @type {HTMLInputElement} */ (getElement("token"));
const filterForm = /** @type {HTMLFormElement} */ (getElement("filter"));

function renderPage() {
  const focusedPanel = document.activeElement?.closest(".scroll[tabindex]");
  getElement("sign-in").hidden = api.isSignedIn();
  getElement("board").hidden = getElement("controls").hidden = getElement("about").hidden = !api.isSignedIn();
  for (const show of [showMessages, showStatus, showWarnings, showTotals, showReport, showRestricted, showDecisions, showPins, showSession]) show();
  // If the focused row is gone, the focus stays in its panel.
  if (focusedPanel instanceof HTMLElement && document.activeElement === document.body) focusedPanel.focus({ preventScroll: true });
}

/** Shows each distinct error once, and the outcome of the last action. */
function showMessages() {
  const failures = Map.groupBy(Object.entries(resources).filter(([, { error }]) => error), ([, { error }]) => error);
  const problems = [...failures].map(([error, failed]) => (api.isSignedIn() ? `${error} Not up to date: ${failed.map(([name]) => name).join(", ")}.` : error));
  setContent("problem", ...problems.map((problem) => createElement("p", "message block", problem)));
  const dismiss = renderButton("", "Dismiss", () => {
    setNotice([]);
  });
  setContent("notice", state.notice.length > 0 ? createElement("p", "message ok", ...state.notice, dismiss) : "");
}

function applyFilter() {
  setFilter(Object.fromEntries([...filterForm.querySelectorAll("input")].map(({ name, value }) => [name, value.trim()])));
}

function startPolling() {
  resources.status.setQuery(() => "v1/status");
  resources.pins.setQuery(() => "v1/pins");
  setPeriod(Number(periodSelect.value));
  applyFilter();
}

getElement("sign-in").onsubmit = (submit) => {
  submit.preventDefault();
  api.signIn(tokenInput.value);
  tokenInput.value = "";
  startPolling();
};
getElement("sign-out").onclick = () => {
  api.signOut();
  location.reload();
};
periodSelect.onchange = () => {
  setPeriod(Number(periodSelect.value));
};

/** @type {number | undefined} */
let filterTimer;
filterForm.oninput = () => {
  clearTimeout(filterTimer);
  filterTimer = setTimeout(applyFilter, filterDelayMs);
};

// The second click of a double click lands on whatever the first has put under the pointer.
document.addEventListener(
  "click",
  (click) => {
    if (click.detail > 1 && click.target instanceof Element && click.target.closest("button:not(.newer, .older)")) {
      click.preventDefault();
      click.stopPropagation();
    }
  },
  { capture: true },
);
document.onvisibilitychange = () => {
  if (!document.hidden) refreshResources();
};

addStateListener(renderPage);
startPolling();
