// Reports decisions in the log, the alert file and the conversation.

import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";

import { insertSource } from "./cause.js";
import { getErrorMessage } from "./gateway.js";
import { sanitizeName, formatDenial, formatNotice, formatRules } from "./messages.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { PluginDecision } from "./service.js" */

const highSeverity = 0.8;
const maxAlertBytes = 1 << 20;
const maxNotices = 4;
/** A notice goes into the reply that is sent, and into the one that is stored. */
const noticeTargets = /** @type {const} */ (["sent", "stored"]);

/**
 * Whether a decision on content leaves its session restricted.
 * @param {PluginDecision} decision
 */
export function restrictsSession(decision) {
  return (decision.action === "block" || decision.action === "error") && !decision.monitor;
}

/**
 * Whether a call or reply must not go ahead.
 * @param {PluginDecision} decision
 */
export function stopsAction(decision) {
  return decision.action !== "allow" && decision.action !== "advise" && !decision.monitor;
}

export class Reporter {
  #gateway;

  /** @param {Gateway} gateway */
  constructor(gateway) {
    this.#gateway = gateway;
  }

  /**
   * Logs a decision, and queues a notice or writes an alert if it needs one.
   * @param {string | undefined} session
   * @param {string} subject a tool's name, or the kind of message
   * @param {PluginDecision} decision
   * @param {string} [source] the file or URL of a result, for the notice alone
   */
  recordDecision(session, subject, decision, source = "") {
    const { action, reason, signals = [], unavailableReason } = decision;
    const line = [
      decision.monitor && "would",
      action,
      sanitizeName(subject),
      `in ${sanitizeName(session ?? "no session")}`,
      reason,
      formatRules(decision),
      unavailableReason,
    ];
    const level =
      action === "allow" && !reason ? "debug" : stopsAction(decision) && action !== "clear" ? "warn" : "info";
    this.#gateway.writeLog(unavailableReason ? "error" : level, line.filter(Boolean).join(" "));

    const leaked = reason === "canary" && !decision.monitor;
    if (restrictsSession(decision) || leaked || (unavailableReason && stopsAction(decision)))
      this.queueNotice(session, insertSource(formatNotice(decision), source));
    // The model need not pass a denial on. A restriction has its notice, and a stopped reply is its own.
    if (action === "deny" && stopsAction(decision) && reason !== "restricted" && decision.kind === "tool_call")
      this.queueNotice(session, formatDenial(decision));
    if (action === "clear") for (const target of noticeTargets) this.takeNotices(session, target);
    const severe = action === "block" || signals.some((signal) => signal.confidence >= highSeverity);
    const alertsEnabled = this.#gateway.settings.signals?.alertOnHighSeverity ?? true;
    if (reason === "canary" || reason === "protected_file" || (severe && alertsEnabled))
      this.writeAlert({ session, ...decision, denial: undefined }); // a denial quotes the call
  }

  /**
   * Adds a notice to the next reply in a session.
   * @param {string | undefined} session
   * @param {string} notice
   */
  queueNotice(session, notice) {
    if (!session) return;
    const { notices } = this.#gateway.shared;
    for (const key of noticeTargets.map((target) => `${target} ${session}`)) {
      notices.set(key, new Set([...(notices.get(key) ?? []), notice].slice(-maxNotices)));
    }
  }

  /**
   * Removes and returns the pending notices of a session.
   * @param {string | undefined} session
   * @param {(typeof noticeTargets)[number]} target
   */
  takeNotices(session = "", target) {
    const { notices } = this.#gateway.shared;
    const pendingNotices = [...(notices.get(`${target} ${session}`) ?? [])];
    notices.delete(`${target} ${session}`);
    return pendingNotices;
  }

  /**
   * Stores text as the last report on subject, and returns whether it is non-empty and differs from the previous one.
   * @param {string} subject
   * @param {string} text
   */
  updateLastReport(subject, text) {
    const { lastReports } = this.#gateway.shared;
    const last = lastReports.get(subject) ?? "";
    lastReports.set(subject, text);
    return text !== "" && text !== last;
  }

  /**
   * Appends a line to the alert file, which is rotated at maxAlertBytes.
   * @param {object} incident
   */
  writeAlert(incident) {
    const directory = join(this.#gateway.home, "logs");
    const file = join(directory, "sluice-alerts.jsonl");
    try {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > maxAlertBytes) renameSync(file, `${file}.1`);
      appendFileSync(file, `${JSON.stringify({ at: new Date(), ...incident })}\n`, { mode: 0o600 });
    } catch (error) {
      this.#gateway.writeLog("error", `could not write an alert: ${getErrorMessage(error)}`);
    }
  }
}
