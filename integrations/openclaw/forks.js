// Gives a forked session the traces of the history that it inherits. The service
// salts traces with the session's name, so they are rebuilt by replaying that history.

import { getErrorMessage, parseJson } from "./gateway.js";

/** @import { Event } from "./client.js" */
/** @import { Components } from "./plugin.js" */
/** @import { Message, TurnContext } from "./openclaw.js" */

/**
 * Sends the messages that a fork inherited as events of session. Resolves to whether all were decided.
 * @param {Pick<Components, "gateway" | "service">} components
 * @param {string} session
 * @param {Message[]} messages the model's context at the fork's first turn
 * @param {TurnContext} ctx
 */
export async function replayHistory({ gateway, service }, session, messages, { agentId: agent, sessionId = "" }) {
  try {
    const events = messages.flatMap(convertMessage);
    // Traces outlive a compaction, which leaves their results only in the stored transcript.
    if (messages.some((message) => message.role === "compactionSummary")) {
      const args = ["transcript", "events", "--session", sessionId, gateway.resolveAgentDirectory(agent)];
      const lines = (await gateway.runSluice(args)).split("\n").filter(Boolean);
      const storedEvents = lines.map((line) => /** @type {Event} */ (parseJson(line)));
      for (const { kind, tool, text } of storedEvents.filter((event) => event.kind === "tool_result"))
        await service.requestDecision({ session, agent, kind, tool, text });
    }
    for (const event of events) await service.requestDecision({ ...event, session, agent });
    return true;
  } catch (error) {
    gateway.writeLog("error", `could not replay the history of a fork: ${getErrorMessage(error)}`);
    return false;
  }
}

/**
 * Returns the event for a message that the model read, or none for one that it wrote.
 * @param {Message} message
 * @returns {Event[]}
 */
function convertMessage({ role, toolName, content, summary, __openclaw: metadata }) {
  if (role === "assistant") return [];
  const text = Array.isArray(content) ? content.flatMap((block) => block.text ?? []) : (content ?? summary ?? "");
  if (role === "toolResult") return [{ kind: "tool_result", tool: toolName, text }];
  return [{ kind: "user_message", origin: role === "user" && metadata?.senderIsOwner ? "user" : "guest", text }];
}
