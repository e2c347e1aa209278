// Stops the replies that the service denies, and adds Sluice's notices to the others.

import { formatDenial } from "./messages.js";
import { OutputFilter } from "./output.js";
import { stopsAction } from "./reporter.js";

/** @import { Components } from "./plugin.js" */
/** @import { Block, Context } from "./openclaw.js" */

/** @param {Components} components */
export function registerReplyHooks({ gateway, sessions, service, reporter, registerHook }) {
  const outputFilter = new OutputFilter({ gateway, service, reporter });

  /**
   * Records the decision on a reply, and resolves to the denial that replaces it, or to "" if it is allowed.
   * @param {Context} ctx
   * @param {unknown} text
   */
  async function checkReply(ctx, text) {
    const session = sessions.resolveName(ctx);
    const decision = await service.authorizeAction({ session, kind: "assistant_message", agent: ctx.agentId, text });
    // With no decision the reply is still sent, or the user would not learn that Sluice is unavailable.
    if (decision.action === "error") return "";
    reporter.recordDecision(session, "reply", decision);
    return stopsAction(decision) ? formatDenial(decision) : "";
  }

  /**
   * Empties the arguments of a call that hold a canary, since the web chat shows stored calls.
   * @param {Block} block
   * @param {Context} ctx
   */
  function redactCall(block, ctx) {
    const isLeak = block.type === "toolCall" && outputFilter.findDenial(block.arguments ?? null, ctx.agentId);
    return isLeak ? { ...block, arguments: {} } : block;
  }

  gateway.api.registerTextTransforms({
    // The host reads this property once for each run.
    get output() {
      return [outputFilter.createReplacement()];
    },
  });

  // Runtimes that apply no transform, and texts in several blocks, are decided here, after the fact.
  registerHook("llm_output", async ({ assistantTexts }, ctx) => {
    await outputFilter.reportStoppedTexts(assistantTexts, sessions.resolveName(ctx), ctx);
    if (assistantTexts.length > 0) await checkReply(ctx, assistantTexts);
  });

  registerHook("reply_payload_sending", async ({ payload, kind }, ctx) => {
    const denial = await checkReply(ctx, payload);
    const safe = denial ? { text: denial } : payload;
    const notices = kind === "final" ? reporter.takeNotices(sessions.resolveName(ctx), "sent") : [];
    if (notices.length > 0) return { payload: { ...safe, text: [safe.text, ...notices].filter(Boolean).join("\n\n") } };
    return safe === payload ? undefined : { payload: safe };
  });

  registerHook("message_sending", async ({ content }, ctx) => {
    const denial = await checkReply(ctx, content);
    return denial ? { content: denial } : undefined;
  });

  // The web chat shows the stored conversation, not what was sent.
  registerHook("before_message_write", ({ message }, ctx) => {
    if (message.role !== "assistant" || !Array.isArray(message.content)) return undefined;
    const session = sessions.resolveName(ctx);
    void outputFilter.reportStoppedTexts(message.content, session, ctx);
    const isFinalReply = message.stopReason === "stop" && sessions.isRoot(ctx);
    const notices = isFinalReply ? reporter.takeNotices(session, "stored") : [];
    const content = [
      ...message.content.map((block) => redactCall(block, ctx)),
      ...notices.map((text) => ({ type: "text", text })),
    ];
    return content.every((block, index) => block === message.content?.[index])
      ? undefined
      : { message: { ...message, content } };
  });
}
