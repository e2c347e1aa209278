// The page's state and its transitions. Views only read it, and every change calls the listener.

import { Resource } from "./resource.js";

/**
 * @import { Decisions, Entry, Filter, Pins, Report, Restricted, Session, Status } from "./api.js"
 * @import { Child } from "./elements.js"
 * @typedef {"restricted" | "decisions"} ListName
 */

const pageSize = 50;
const intervalMs = 5000;

const changes = new EventTarget();
const notifyListener = () => changes.dispatchEvent(new Event("change"));

/** @param {() => void} listener */
export function addStateListener(listener) {
  changes.addEventListener("change", listener);
}

export const resources = {
  /** @type {Resource<Status>} */
  status: new Resource(notifyListener, { intervalMs: 2000, timeoutMs: 5000 }),
  /** @type {Resource<Report>} */
  report: new Resource(notifyListener, { intervalMs }),
  /** @type {Resource<Restricted>} */
  restricted: new Resource(notifyListener, { intervalMs }),
  /** @type {Resource<Decisions>} */
  decisions: new Resource(notifyListener, { intervalMs }),
  /** @type {Resource<Pins>} */
  pins: new Resource(notifyListener, { intervalMs: 10_000 }), // each request hashes the pinned files
  /** @type {Resource<Session>} */
  session: new Resource(notifyListener, { intervalMs }),
};

export const state = {
  /** @type {Filter} */
  filter: {},
  /** @type {Record<ListName, string[]>} the cursor of each page after the first, up to the current one */
  cursors: { restricted: [], decisions: [] },
  /** @type {Entry | undefined} the decision whose dialog is open */
  selectedEntry: undefined,
  /** @type {Child[]} the outcome of the operator's last action */
  notice: [],
};

export const hasFilter = () => Object.values(state.filter).some(Boolean);

export function refreshResources() {
  for (const resource of Object.values(resources)) void resource.refresh();
}

/** @param {number} hours */
export function setPeriod(hours) {
  resources.report.setQuery(() => `v1/report?since=${new Date(Date.now() - hours * 3_600_000).toISOString()}`);
}

/**
 * @param {ListName} list
 * @param {string[]} cursors
 */
export function setPage(list, cursors) {
  state.cursors[list] = cursors;
  const parameters = new URLSearchParams({ ...state.filter, limit: String(pageSize), cursor: cursors.at(-1) ?? "" });
  resources[list].setQuery(() => `v1/${list === "restricted" ? "sessions" : "decisions"}?${parameters.toString()}`);
}

/** @param {Filter} filter */
export function setFilter(filter) {
  state.filter = filter;
  setPage("restricted", []);
  setPage("decisions", []);
}

/** @param {Entry} [entry] undefined closes the dialog */
export function selectEntry(entry) {
  state.selectedEntry = entry;
  const session = entry?.decision.session;
  resources.session.setQuery(session ? () => `v1/session?id=${encodeURIComponent(session)}` : undefined);
}

/** @param {Child[]} notice */
export function setNotice(notice) {
  state.notice = notice;
  notifyListener();
}
