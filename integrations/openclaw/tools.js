// Gates each call, and scans and tags each result.
//
// Under Tool Search and Code Mode the model calls a wrapper, which makes inner
// calls. Both kinds pass the gate, but only the wrapper's result passes the
// middleware. So the results of a script's inner calls are scanned as they end,
// and the gate waits for that before it decides the script's next call.

import { findSource, insertCause } from "./cause.js";
import { resolveLinks } from "./links.js";
import { restrictsSession, stopsAction } from "./reporter.js";
import { formatDenial, sanitizeName, formatWarning, tooManyPathsText, withheldResultText } from "./messages.js";

/** @import { Components } from "./plugin.js" */
/** @import { Block, Context } from "./openclaw.js" */

/**
 * Registers the hooks and the middleware for tool calls and results.
 * @param {Components} components
 */
export function registerToolHooks({ gateway, sessions, service, reporter, integrity, registerHook }) {
  /**
   * @param {Context} ctx
   * @param {string} [callId] which providers repeat across sessions
   */
  const buildCallKey = (ctx, callId = "") => `${ctx.sessionKey ?? ""} ${callId}`;

  /**
   * Scans and records a result. Resolves to the decision, and to a warning for the model or "".
   * @param {Context} ctx
   * @param {string} tool
   * @param {unknown} text
   * @param {string} [source] the file or URL that the call read
   */
  async function scanResult(ctx, tool, text, source) {
    const session = sessions.resolveName(ctx);
    const decision = await service.scanContent({ session, kind: "tool_result", agent: ctx.agentId, tool, text });
    reporter.recordDecision(session, tool, decision, source);
    const isMonitored = decision.monitor || decision.signals?.every((signal) => "monitor" in signal);
    const flagged = restrictsSession(decision) || (decision.reason === "signals" && !isMonitored);
    return { decision, warning: flagged ? formatWarning(decision) : "" };
  }

  registerHook("before_tool_call", async ({ toolName, toolKind, toolCallId, params, derivedPaths }, ctx) => {
    const { calls } = gateway.shared;
    const session = sessions.resolveName(ctx);
    const agent = ctx.agentId;
    const workspace = gateway.resolveWorkspace(agent);
    const tool = toolKind === "code_mode_exec" ? toolKind : toolName;
    const links = resolveLinks([params, derivedPaths], workspace, integrity.listProtectedFiles(agent));
    if (!links) return { block: true, blockReason: tooManyPathsText };
    const event = { session, kind: "tool_call", id: toolCallId, agent, workspace, tool, links, args: params };
    const decision = insertCause(await service.authorizeAction(event), params);
    reporter.recordDecision(session, tool, decision);

    const outer = calls.get(buildCallKey(ctx, /^tool_search_code:(.*):[^:]+:\d+$/.exec(toolCallId ?? "")?.[1]));
    const source = findSource(params);
    if (outer?.wrapper) Object.assign(outer, { tool, source });
    // Our own denial needs no scan, and the result of tool_call has the inner result in it.
    calls.set(buildCallKey(ctx, toolCallId), {
      tool,
      source,
      wrapper: tool === "tool_call",
      skipScan: stopsAction(decision) || outer?.wrapper === true,
    });

    if (decision.reason === "protected_file" && gateway.isLayerEnabled("integrity"))
      await integrity.checkFiles({ agent, session });
    return stopsAction(decision) ? { block: true, blockReason: formatDenial(decision) } : undefined;
  });

  registerHook("after_tool_call", async ({ toolName, toolCallId, result, error }, ctx) => {
    const { calls, warnings } = gateway.shared;
    const call = calls.get(buildCallKey(ctx, toolCallId));
    calls.delete(buildCallKey(ctx, toolCallId));
    if (call?.skipScan) return;
    const { warning } = await scanResult(ctx, call?.tool ?? toolName, [removeImages(result), error], call?.source);
    if (warning) warnings.set(buildCallKey(ctx), warning);
  });

  gateway.api.registerAgentToolResultMiddleware(
    async ({ toolName, toolCallId, result }, ctx) => {
      const { calls, warnings } = gateway.shared;
      const { tool = toolName, source } = calls.get(buildCallKey(ctx, toolCallId)) ?? {};
      calls.set(buildCallKey(ctx, toolCallId), { tool, wrapper: false, skipScan: true });
      await service.waitForScans(sessions.resolveName(ctx));
      const { decision, warning } = await scanResult(
        ctx,
        tool,
        result.content.flatMap((block) => block.text ?? []),
        source,
      );
      const inner = warnings.get(buildCallKey(ctx));
      warnings.delete(buildCallKey(ctx));

      const tag = `[sluice:source=${sanitizeName(tool)},trust=${decision.trust ?? "untrusted"},t=${new Date().toISOString()},key=${sessions.getRandomConstant("tag", 4)}]`;
      // It goes first, because the host cuts a long result at the end.
      const heading = [gateway.isLayerEnabled("tagging") && tag, warning || inner].filter(Boolean).join("\n");
      if (!heading) return { result };
      const content =
        gateway.settings.withhold && restrictsSession(decision)
          ? [{ type: "text", text: withheldResultText }]
          : result.content.map(escapeTags);
      return { result: { ...result, content: [{ type: "text", text: heading }, ...content] } };
    },
    { runtimes: ["openclaw", "codex"] },
  );
}

/**
 * Rewrites anything that looks like a tag. The length is unchanged, so it stays within the host's limit.
 * @param {Block} block
 */
function escapeTags(block) {
  return block.text ? { ...block, text: block.text.replace(/\[(?=\s?sluice\s?:)/gi, "(") } : block;
}

/** @param {unknown} result */
function removeImages(result) {
  const { content } = /** @type {{ content?: unknown }} */ (result ?? {});
  if (!Array.isArray(content)) return result;
  const blocks = /** @type {(Block | null)[]} */ (content);
  return { .../** @type {object} */ (result), content: blocks.filter((block) => block?.type !== "image") };
}
