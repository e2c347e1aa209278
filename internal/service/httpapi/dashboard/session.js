// Renders the dialog that explains one decision and shows its session.

import { confirmRelease } from "./actions.js";
import { createElement, formatTime, getElement, renderBadge, renderButton, renderName, renderNote, renderTable, setContent } from "./elements.js";
import { confirmException, listExceptionScopes } from "./exception.js";
import { renderDecisionCells, renderRuleIds } from "./lists.js";
import { resources, selectEntry, state } from "./state.js";

/**
 * @import { Entry, Session } from "./api.js"
 * @import { Child } from "./elements.js"
 */

const dialog = /** @type {HTMLDialogElement} */ (getElement("session"));
dialog.onclose = () => {
  if (!dialog.open) selectEntry();
};

/** @type {Entry | undefined} */
let shownEntry;

export function showSession() {
  const entry = state.selectedEntry;
  // Only a new selection opens the dialog, because its close event arrives after it has closed.
  const isNewSelection = entry !== shownEntry;
  shownEntry = entry;
  if (!entry) {
    dialog.close();
    return;
  }
  const { data: session, error } = resources.session;
  const name = entry.decision.session;
  const cause = session?.cause;
  const isCause = JSON.stringify(cause?.decision) === JSON.stringify(entry.decision);
  setContent("session-name", name ? renderName(name) : "A decision with no session kept", " ", session && !error ? renderState(session) : "");
  setContent(
    "session-body",
    createElement("div", "", error && createElement("p", "message block", error)),
    renderExplanation(isCause ? "Cause of the restriction" : "Selected decision", entry),
    createElement("div", "", cause && !isCause ? renderExplanation("Cause of the restriction", cause) : ""),
    ...(session ? renderTimeline(session) : []),
  );
  if (isNewSelection) dialog.showModal();
}

/** @param {Session} session */
function renderState({ restricted, timeline }) {
  if (restricted) return renderBadge("block", "restricted");
  return timeline.length > 0 ? renderBadge("ok", "not restricted") : renderBadge("off", "no record");
}

/**
 * @param {string} title
 * @param {Entry} entry
 */
function renderExplanation(title, { at, decision }) {
  const [source, outcome] = renderDecisionCells(decision);
  const signals = decision.signals?.map(({ rule, confidence }) => createElement("div", "", renderName(rule), createElement("small", "", `confidence ${confidence}`)));
  /** @type {[string, Child | undefined][]} */
  const fields = [
    ["Decision", outcome],
    ["Time", formatTime(at)],
    ["Agent", decision.agent && renderName(decision.agent)],
    ["Source", source],
    ["Signals", signals && createElement("div", "", ...signals)],
    ["Detail", decision.detail && renderName(decision.detail)],
  ];
  const terms = fields.flatMap(([label, value]) => (value ? [createElement("dt", "", label), createElement("dd", "", value)] : []));
  const addException = renderButton("exception", "Add an exception…", () => {
    confirmException(decision);
  });
  addException.hidden = listExceptionScopes(decision).length === 0;
  return createElement("section", "explanation", createElement("h3", "", title), createElement("dl", "", ...terms), addException);
}

/** @param {Session} session */
function renderTimeline({ session, timeline }) {
  const release = renderButton("release", "Release…", () => {
    confirmRelease(session);
  });
  const rows = timeline.map(({ at, decision }) => ({ key: at, cells: [formatTime(at), decision.kind ?? "", ...renderDecisionCells(decision), renderRuleIds(decision)] }));
  const table = rows.length > 0 ? renderTable(["Time", "Event", "Source", "Decision", "Why"], rows) : renderNote("The audit log holds nothing on this session.");
  return [
    createElement("div", "heading", createElement("h3", "", "Timeline", createElement("small", "", `the latest ${rows.length}`)), release),
    Object.assign(createElement("div", "scroll", table), { id: "timeline" }),
  ];
}
