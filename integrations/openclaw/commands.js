// The slash commands. Each reports what it has just checked, or that it could not.

import { getErrorMessage, buildServiceVariables } from "./gateway.js";
import { describeTranscript } from "./integrity.js";
import { sanitizeName, formatRules } from "./messages.js";

/** @import { Components } from "./plugin.js" */
/** @import { Pins, Transcripts } from "./integrity.js" */
/** @import { Context } from "./openclaw.js" */
/** @import { PluginDecision } from "./service.js" */
/**
 * @typedef {{ version: string, mode: string, rules: { version: string, count: number }, layers: Record<string, boolean>, min_confidence: number, suppressed?: string[] }} Status
 * @typedef {{ at: string, decision: PluginDecision }} Entry
 * @typedef {{ restricted: boolean, cause?: Entry, timeline: Entry[] }} Session
 */

const maxListed = 20;
const integrityOff = "off (layers.integrity)";

/** @param {Components} components */
export function registerCommands({ gateway, sessions, service, integrity }) {
  /**
   * @param {string} name
   * @param {string} description
   * @param {(ctx: Context) => Promise<string[]>} report
   */
  function registerCommand(name, description, report) {
    gateway.api.registerCommand({
      name,
      description,
      requireAuth: true,
      handler: async (ctx) => ({ text: (await report(ctx)).join("\n") }),
    });
  }

  /** @param {Context} ctx */
  async function fetchSession(ctx) {
    const name = sessions.resolveName(ctx);
    if (!name) throw new Error("this command came from no session");
    const state = /** @type {Session} */ (await service.sendRequest((client) => client.session(name)));
    const cause = state.cause ? describeEntry(state.cause) : "unscanned content";
    const restricted = state.restricted || sessions.isUnscanned(name);
    const summary = `Session ${sanitizeName(name)}: ${restricted ? `restricted until the owner's next message (${cause})` : "open"}`;
    return { summary, timeline: state.timeline };
  }

  /** @param {Context} ctx */
  async function describeService(ctx) {
    const status = /** @type {Status} */ (await service.sendRequest((client) => client.status(ctx.agentId)));
    const settingsIgnored = gateway.url && Object.keys(buildServiceVariables(gateway.settings)).length > 0;
    return [
      `Sluice ${status.version}, ${status.mode} mode, ${status.rules.count} rules (${status.rules.version})`,
      (await fetchSession(ctx)).summary,
      ...Object.entries(status.layers).map(([layer, on]) => `${layer}: ${on ? "on" : "off"}`),
      `Signals count from ${status.min_confidence}; suppressed: ${status.suppressed?.join(", ") ?? "none"}`,
      ...(settingsIgnored ? ["The service at `url` applies its own settings in place of the plugin's."] : []),
    ];
  }

  /** @param {Context} ctx */
  function describeHost({ agentId = "" }) {
    const { plugins, tools, agents } = gateway.api.config;
    const hooks = plugins?.entries?.sluice?.hooks;
    const lines = [`tagging: ${gateway.isLayerEnabled("tagging") ? "on" : "off"}`];
    const variablesWarning = gateway.describeIgnoredVariables();
    if (variablesWarning) lines.push(variablesWarning);
    if (!hooks?.allowConversationAccess || hooks.allowPromptInjection === false) {
      lines.push(
        "The plugin lacks a permission, so messages go unscanned or the canary unset. Run `sluice install openclaw`.",
      );
    }
    const modes = [agents?.entries?.[agentId]?.tools?.codeMode, tools?.codeMode];
    const executor = modes.map((mode) => (typeof mode === "object" ? mode.executor : undefined)).find(Boolean);
    if (executor !== "quickjs" && modes.find((mode) => mode !== undefined) !== false) {
      lines.push(
        'Code Mode scripts are not isolated from this machine. Set tools.codeMode to {enabled: "auto", executor: "quickjs"}.',
      );
    }
    return lines;
  }

  /** @param {unknown} error */
  const describeOutage = (error) => [
    `The Sluice service gave no answer (${getErrorMessage(error)}), so only read-only tools run.`,
  ];

  registerCommand("sluice", "Show the state of every layer of Sluice", async (ctx) => {
    const checked = gateway.isLayerEnabled("integrity");
    const [state, files, transcripts] = await Promise.all([
      describeService(ctx).catch(describeOutage),
      checked ? integrity.checkFiles({ agent: ctx.agentId }).then(summarizePins) : integrityOff,
      checked ? integrity.checkTranscripts().then(summarizeTranscripts) : integrityOff,
    ]);
    return [...state, ...describeHost(ctx), `Protected files: ${files}`, `Transcripts: ${transcripts}`];
  });

  registerCommand("sluice-scan", "Check all transcripts, and repair those that are files", async () => {
    const report = await integrity.checkTranscripts();
    return [
      `Transcripts: ${summarizeTranscripts(report)}`,
      ...formatList([...report.errors, ...report.transcripts.map(describeTranscript)]),
    ];
  });

  registerCommand("sluice-signals", "Show what Sluice found in this conversation", (ctx) =>
    fetchSession(ctx).then(
      ({ summary, timeline }) => [
        summary,
        ...(timeline.length > 0 ? formatList(timeline.map(describeEntry)) : ["Nothing on record."]),
      ],
      describeOutage,
    ),
  );

  registerCommand("sluice-integrity", "Compare the protected files with their pins", async (ctx) => {
    if (!gateway.isLayerEnabled("integrity")) return [`Protected files: ${integrityOff}`];
    const report = await integrity.checkFiles({ agent: ctx.agentId });
    const pins = report.pins.toSorted((a, b) => Number(a.state === "ok") - Number(b.state === "ok"));
    const lines = pins.map(
      ({ path, state, sha256 }) => `${sanitizeName(path)}: ${state} (${sha256?.slice(0, 12) ?? "pinned as absent"})`,
    );
    return [`Protected files: ${summarizePins(report)}`, ...formatList(lines)];
  });
}

/** @param {string[]} lines */
function formatList(lines) {
  const omittedCount = lines.length - maxListed;
  return [
    ...lines.slice(0, maxListed).map((line) => `- ${line}`),
    ...(omittedCount > 0 ? [`and ${omittedCount} more`] : []),
  ];
}

/** @param {Entry} entry */
function describeEntry({ at, decision }) {
  const summaryWords = [
    at.slice(0, 19),
    decision.monitor && "would",
    decision.action,
    sanitizeName(decision.tool ?? decision.kind ?? ""),
  ];
  return [summaryWords.filter(Boolean).join(" "), decision.reason, formatRules(decision)].filter(Boolean).join(": ");
}

/** @param {Pins} report */
function summarizePins({ pins, error }) {
  if (error) return `not checked (${error})`;
  const differing = pins.filter((pin) => pin.state !== "ok").length;
  const decision =
    differing > 0
      ? `${differing} not as pinned; \`sluice pins accept\` on the gateway's machine accepts that`
      : "all as pinned";
  return `${pins.length} checked, ${decision}`;
}

/** @param {Transcripts} report */
function summarizeTranscripts({ checked, transcripts, errors }) {
  const failed = errors.length > 0 ? `, ${errors.length} could not be read` : "";
  return checked === 0 ? `none checked${failed}` : `${checked} checked, ${transcripts.length} with faults${failed}`;
}
