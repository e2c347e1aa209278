// Renders the paged lists of restricted sessions and decisions.

import { confirmBulkRelease, confirmRelease } from "./actions.js";
import { createElement, formatTime, renderBadge, renderButton, renderName, renderNote, renderTable, setContent } from "./elements.js";
import { showResource } from "./panels.js";
import { hasFilter, resources, selectEntry, setPage, state } from "./state.js";

/**
 * @import { Decision, Entry } from "./api.js"
 * @import { ListName } from "./state.js"
 */

export function showRestricted() {
  const total = resources.restricted.data?.total;
  const releaseAll = renderButton("release-all", hasFilter() ? "Release matching…" : "Release all…", () => {
    confirmBulkRelease(state.filter);
  });
  setContent("restricted-count", total ? `${total.toLocaleString()} in total${hasFilter() ? ", filtered" : ""}` : "");
  setContent("restricted-pages", ...renderPager("restricted"), releaseAll);
  showResource("restricted", resources.restricted, ({ sessions }) => {
    if (sessions.length === 0) return [renderNote(total === 0 ? "No session is restricted." : describeEmptyPage("restricted", "restricted session"))];
    const rows = sessions.map((entry) => {
      const { at, decision } = entry;
      const session = decision.session ?? "";
      const release = renderButton("release", "Release…", () => {
        confirmRelease(session);
      });
      return { key: session, cells: [renderEntryLink(entry), formatTime(at), renderName(decision.agent ?? ""), ...renderDecisionCells(decision), renderRuleIds(decision), release] };
    });
    return [renderTable(["Session", "Since", "Agent", "Source", "Decision", "Why", ""], rows)];
  });
}

export function showDecisions() {
  setContent("recent-pages", ...renderPager("decisions"));
  showResource("recent", resources.decisions, ({ decisions }) => {
    if (decisions.length === 0) return [renderNote(describeEmptyPage("decisions", "stored decision"))];
    const rows = decisions.map((entry) => ({
      key: `${entry.at} ${entry.decision.session ?? ""}`,
      cells: [renderEntryLink(entry), formatTime(entry.at), ...renderDecisionCells(entry.decision)],
    }));
    return [renderTable(["Session", "Time", "Source", "Decision"], rows)];
  });
}

/**
 * @param {ListName} list
 * @param {string} noun
 */
function describeEmptyPage(list, noun) {
  if (state.cursors[list].length > 0) return `There is no older ${noun}.`;
  return hasFilter() ? `No ${noun} matches the filter.` : `There is no ${noun}.`;
}

/** @param {ListName} list */
function renderPager(list) {
  const cursors = state.cursors[list];
  const nextCursor = resources[list].data?.next_cursor;
  /** @type {(label: string, target: string[] | undefined) => HTMLElement} */
  const renderPageButton = (label, target) => {
    const button = renderButton(label.toLowerCase(), label, () => {
      if (target) setPage(list, target);
    });
    button.ariaDisabled = String(!target); // a disabled button would lose the focus
    return button;
  };
  return [
    renderPageButton("Newer", cursors.length > 0 ? cursors.slice(0, -1) : undefined),
    createElement("span", "muted", `Page ${cursors.length + 1}`),
    renderPageButton("Older", nextCursor ? [...cursors, nextCursor] : undefined),
  ];
}

/** @param {Entry} entry */
function renderEntryLink(entry) {
  const { session } = entry.decision;
  return renderButton("link", session ? renderName(session) : "no session kept", () => {
    selectEntry(entry);
  });
}

/**
 * Renders the columns Source and Decision.
 * @param {Decision} decision
 */
export function renderDecisionCells({ tool, origin, kind, trust, action, reason, monitor }) {
  return /** @type {const} */ ([
    createElement("span", "", renderName(tool ?? origin ?? kind ?? ""), createElement("small", "", trust ?? "")),
    createElement("span", "", renderBadge(action), createElement("small", "", `${reason?.replaceAll("_", " ") ?? ""}${monitor ? " (monitored)" : ""}`)),
  ]);
}

/**
 * Renders the rules of a decision, or its detail if it has no signal.
 * @param {Decision} decision
 */
export const renderRuleIds = ({ signals, detail }) => renderName(signals?.map(({ rule }) => rule).join(", ") ?? detail ?? "");
