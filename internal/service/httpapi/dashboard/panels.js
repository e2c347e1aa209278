// Renders the service's status, the report and the pins.

import { confirmPins } from "./actions.js";
import { createElement, formatTime, getElement, renderBadge, renderButton, renderChart, renderName, renderNote, renderWarning, setContent } from "./elements.js";
import { resources } from "./state.js";

/**
 * @import { Pins, Report, Step } from "./api.js"
 * @import { Child } from "./elements.js"
 * @import { Resource } from "./resource.js"
 */

const chartedActions = ["block", "deny", "advise", "clear", "error"];

/**
 * Fills a panel from resource. After an error, the last data stays, in grey.
 * @template Data
 * @param {string} id
 * @param {Resource<Data>} resource
 * @param {(data: Data) => Child[]} render
 */
export function showResource(id, { data, error }, render) {
  getElement(id).classList.toggle("stale", error !== "");
  setContent(id, ...(data === undefined ? [renderNote(error ? "Not available." : "Loading…")] : render(data)));
}

export function showStatus() {
  const { data, error } = resources.status;
  if (error || !data) {
    setContent("about", error ? renderBadge("block", "no connection") : "");
  } else {
    setContent(
      "about",
      data.ready ? renderBadge("ok", "ready") : renderBadge("block", "not ready"),
      " ",
      renderBadge(data.mode === "enforce" ? "ok" : "advise", data.mode),
      createElement("small", "", `${data.fleet ? "In a fleet" : "Standalone"} · ${data.rules.count} rules (${data.rules.version}) · version ${data.version}`),
    );
  }
  showResource("layers", resources.status, ({ layers }) =>
    Object.entries(layers).map(([layer, on]) => createElement("li", "", renderBadge(on ? "ok" : "off", `${layer.replaceAll("_", " ")} ${on ? "✓" : "off"}`))),
  );
}

export function showWarnings() {
  const trimmedUntil = resources.report.data?.trimmed_until;
  const lostState = resources.restricted.data?.lost_state;
  const warnings = [];
  if (trimmedUntil) {
    warnings.push(`Incomplete: the audit log dropped the decisions until ${formatTime(trimmedUntil)}, so the rule counts and “Only monitored” may be too low. Raise audit_megabytes to keep more.`);
  }
  if (lostState) {
    warnings.push(`Stored state was lost on ${formatTime(lostState.at)}. Every session, listed or not, is restricted until its next user message, or until “sluice release --lost-state”.`);
  }
  setContent("warnings", ...warnings.map((warning) => renderWarning(warning)));
}

/** @param {Step} step */
const countEvents = ({ actions }) => Object.values(actions).reduce((/** @type {number} */ sum, count) => sum + (count ?? 0), 0);

export function showTotals() {
  const report = resources.report.data;
  const restrictedCount = resources.restricted.data?.total;
  /** @type {(count: (step: Step) => number | undefined) => number | undefined} */
  const sumSeries = (count) => report?.series.reduce((sum, step) => sum + (count(step) ?? 0), 0);
  /** @type {(tone: string, label: string, count: number | undefined, error?: string) => HTMLElement} */
  const renderTotal = (tone, label, count, error = resources.report.error) =>
    createElement("div", `card ${error ? "off" : tone}`, createElement("span", "muted", label), createElement("strong", "", count?.toLocaleString() ?? "–"));
  setContent(
    "figures",
    renderTotal("", "Events", sumSeries(countEvents)),
    renderTotal("block", "Blocks", sumSeries((step) => step.actions.block)),
    renderTotal("deny", "Denials", sumSeries((step) => step.actions.deny)),
    renderTotal("error", "Only monitored", report?.interruptions.monitored),
    renderTotal("advise", "Advisories", sumSeries((step) => step.actions.advise)),
    renderTotal(restrictedCount === 0 ? "ok" : "block", "Restricted now", restrictedCount, resources.restricted.error),
  );
}

export function showReport() {
  const { report } = resources;
  const stepMinutes = report.data && report.data.step_seconds / 60;
  setContent("step", stepMinutes ? `events per ${stepMinutes === 1 ? "minute" : `${stepMinutes} minutes`}` : "");
  setContent("legend", ...chartedActions.map((action) => renderBadge(action)));
  showResource("traffic", report, ({ series }) => [renderChart(series.map((step) => ({ at: step.at, parts: [{ tone: "events", count: countEvents(step) }] })))]);
  showResource("decisions", report, ({ series }) => [
    renderChart(series.map(({ at, actions }) => ({ at, parts: chartedActions.map((tone) => ({ tone, count: actions[tone] ?? 0 })) }))),
  ]);
  showResource("rules", report, renderRules);
}

/**
 * Renders the counts that "sluice report" prints under RULE.
 * @param {Report} report
 */
function renderRules({ rules }) {
  if (rules.length === 0) return [renderNote("No rule took part in a block or denial in this period.")];
  const maxCount = Math.max(...rules.map(({ enforced, monitored }) => enforced + monitored));
  return rules.map(({ name, enforced, monitored }) => {
    const bar = createElement("div", "bar");
    bar.style.width = `${(100 * (enforced + monitored)) / maxCount}%`;
    const counts = createElement("span", "", enforced.toLocaleString(), createElement("small", "", monitored > 0 ? `+ ${monitored.toLocaleString()} monitored` : ""));
    return createElement("div", "rank", renderName(name), counts, bar);
  });
}

export function showPins() {
  showResource("pins", resources.pins, renderPins);
}

/** @param {Pins} report */
function renderPins({ pins, sealed, digest, untrusted }) {
  if (untrusted) return [renderBadge("block", "untrusted"), renderNote(untrusted)];
  if (pins.length === 0) return [renderNote("Nothing is pinned on this machine. See “sluice pins add”.")];
  const lines = pins.flatMap(({ path, state, changes }) => [
    createElement("p", "pin", renderName(path), renderBadge(state)),
    ...(changes ?? []).filter((change) => change.path !== path).map((change) => createElement("p", "pin inner", renderName(change.path), renderBadge(change.kind))),
  ]);
  const acceptablePaths = new Set(pins.flatMap(({ changes }) => changes ?? []).flatMap(({ kind, path }) => (kind === "unreadable" ? [] : [path])));
  const accept = renderButton("accept", "Accept changes…", () => {
    confirmPins(digest, [...acceptablePaths]);
  });
  accept.hidden = acceptablePaths.size === 0;
  return [createElement("div", "", ...lines), accept, renderNote(sealed ? "Sealed by the key ring." : "Not sealed: there is no key ring.")];
}
