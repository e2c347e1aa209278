// Filters the model's output at its source, before any channel receives it.
//
// The sending hooks run only for chat channels. The web chat, the command line and
// the HTTP API take the output as it is generated, and there a plugin has only a text
// transform: a synchronous replacement that is told neither the session nor what
// part of the output the text is. Fragments of a streamed text are therefore withheld,
// and the complete text is decided for every session with an active run.

import { randomBytes } from "node:crypto";
import { getCallSites } from "node:util";

import { formatDenial } from "./messages.js";
import { stopsAction } from "./reporter.js";

/** @import { Components } from "./plugin.js" */
/** @import { Context } from "./openclaw.js" */

/** The host's functions that pass fragments to a transform: for its own runtime, and for a CLI back end. */
const streamEventFunctions = ["transformAssistantEventText", "emitCliAssistantDelta"];
const maxStackFrames = 24;

/**
 * Classifies the text being transformed by the host's call stack. In a host with other
 * function names every text is "complete", so that each is decided.
 * @returns {"fragment" | "snapshot" | "argument" | "complete"} a snapshot is the message of a stream event, finished or not
 */
function classifyText() {
  const functionNames = getCallSites(maxStackFrames).map((site) => site.functionName);
  const [, caller = "", ...outerCallers] = functionNames.slice(functionNames.indexOf("applyPluginTextReplacements"));
  if (streamEventFunctions.includes(caller)) return "fragment";
  if (caller === "transformToolCallArgumentText") return "argument";
  return outerCallers.some((name) => streamEventFunctions.includes(name)) ? "snapshot" : "complete";
}

export class OutputFilter {
  #gateway;
  #service;
  #reporter;

  /** @param {Pick<Components, "gateway" | "service" | "reporter">} components */
  constructor({ gateway, service, reporter }) {
    this.#gateway = gateway;
    this.#service = service;
    this.#reporter = reporter;
  }

  /** Returns a replacement for registerTextTransforms. It has state, so it must serve only one run. */
  createReplacement() {
    let isInFragmentEvent = false;
    /** @param {string} text */
    const filterText = (text) => {
      const kind = classifyText();
      if (kind === "argument") return text; // the gate decides calls
      if (kind === "fragment") {
        // The event's snapshot, which is unfinished, follows synchronously.
        isInFragmentEvent = true;
        queueMicrotask(() => (isInFragmentEvent = false));
      }
      if (isInFragmentEvent && kind !== "complete") return this.#isStreamingAllowed() ? text : "";
      const { filteredTexts } = this.#gateway.shared;
      const filteredText = filteredTexts.get(text) ?? this.#filterCompleteText(text);
      filteredTexts.set(text, filteredText);
      return filteredText;
    };
    return { from: /^[^]+$/, to: filterText };
  }

  /**
   * Whether the model's output must be stopped in any session of agent, as for a canary. It changes no session's state.
   * @param {unknown} text
   * @param {string | undefined} agent
   */
  findDenial(text, agent) {
    const decision = this.#service.authorizeActionSync({ kind: "assistant_message", agent, text });
    // With no decision the reply is still sent, or the user would not learn that Sluice is unavailable.
    return decision.action !== "error" && stopsAction(decision) ? decision : undefined;
  }

  /**
   * Sends the texts that findDenial stopped, and whose replacements are in output, under their session.
   * That restricts it, and its next call waits for the decisions.
   * @param {unknown} output
   * @param {string | undefined} session
   * @param {Context} ctx
   */
  async reportStoppedTexts(output, session, { agentId: agent }) {
    const { stoppedTexts } = this.#gateway.shared;
    const reports = [...JSON.stringify(output ?? null).matchAll(/\[ref ([0-9a-f]{8})\]/g)].map(
      async ([, reference = ""]) => {
        const stopped = stoppedTexts.get(reference);
        if (!stopped || stopped.reportedSessions.has(session)) return;
        stopped.reportedSessions.add(session);
        const event = { session, kind: "assistant_message", agent, text: stopped.text };
        this.#reporter.recordDecision(session, "reply", await this.#service.scanContent(event));
      },
    );
    await Promise.all(reports);
  }

  #isStreamingAllowed() {
    const { settings, shared } = this.#gateway;
    const runs = [...shared.activeRuns.values()];
    return settings.streaming ?? (runs.length > 0 && runs.every(({ agent = "" }) => shared.monitoring.get(agent)));
  }

  /**
   * Returns text, or the denial that replaces it.
   * @param {string} text
   */
  #filterCompleteText(text) {
    const { activeRuns, stoppedTexts } = this.#gateway.shared;
    const runs = [...activeRuns.values()];
    // A canary restricts the session that it is sent under, so it is sought under none first.
    for (const agent of runs.length > 0 ? new Set(runs.map((run) => run.agent)) : [undefined]) {
      const denial = this.findDenial(text, agent);
      if (!denial) continue;
      const reference = randomBytes(4).toString("hex");
      stoppedTexts.set(reference, { text, reportedSessions: new Set() });
      return `${formatDenial(denial)} [ref ${reference}]`;
    }
    for (const { session, agent } of runs) {
      const decision = this.#service.authorizeActionSync({ session, kind: "assistant_message", agent, text });
      if (decision.unavailableReason) break;
      if (!stopsAction(decision)) continue;
      this.#reporter.recordDecision(session, "reply", decision);
      return formatDenial(decision);
    }
    return text;
  }
}
