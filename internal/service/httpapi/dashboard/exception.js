// The form that adds an exception for a false alarm.

import * as api from "./api.js";
import { confirmChange } from "./confirmation.js";
import { createElement, formatCount, renderName, renderNote } from "./elements.js";

const millisecondsPerDay = 86_400_000;

/**
 * Returns the exceptions that would apply to decision, the narrowest first. One
 * for a rule is offered only if a tool or an agent narrows it.
 * @param {api.Decision} decision
 * @returns {{ label: string, exception: api.Exception }[]}
 */
export function listExceptionScopes({ content, signals = [], tool, agent }) {
  // An exception's tool is a pattern, so a name with an asterisk would match other tools.
  const exactTool = tool?.includes("*") ? undefined : tool;
  const target = [exactTool && `tool ${exactTool}`, agent && `agent ${agent}`].filter(Boolean).join(" and ");
  const rules = target ? new Set(signals.map(({ rule }) => rule)) : [];
  return [
    ...(content ? [{ label: "This exact content", exception: { content } }] : []),
    ...[...rules].map((rule) => ({ label: `Rule ${rule}, for ${target}`, exception: { rule, tool: exactTool, agent } })),
  ];
}

/** @param {api.Decision} decision */
export function confirmException(decision) {
  const scopes = listExceptionScopes(decision);
  const scopeSelect = createElement("select", "scope", ...scopes.map(({ label }) => new Option(renderName(label).textContent)));
  const reasonInput = createElement("input", "reason");
  const expirySelect = createElement("select", "expiry", new Option("Never", ""), ...[1, 7, 30].map((days) => new Option(`In ${formatCount(days, "day")}`, String(days))));
  void confirmChange("Add an exception?", "Add exception", () => ({
    description: [
      renderNote("The service ignores the selected signals from now on, and releases the sessions that only they restricted or traced."),
      createElement("label", "", "Applies to", scopeSelect),
      createElement("label", "", "Reason", reasonInput),
      createElement("label", "", "Expires", expirySelect),
    ],
    async apply() {
      const expires = expirySelect.value ? new Date(Date.now() + Number(expirySelect.value) * millisecondsPerDay).toISOString() : undefined;
      const { exception, fleet, released = [], kept = [] } = await api.addException({ ...scopes[scopeSelect.selectedIndex]?.exception, reason: reasonInput.value, expires });
      return [
        `Added exception ${exception.id}, and released ${formatCount(released.length, "session")}.`,
        kept.length > 0 ? ` Not released, because of another cause: ${formatCount(kept.length, "session")}.` : "",
        fleet ? " Other instances apply it only if they read the same file of exceptions." : "",
      ];
    },
  }));
}
