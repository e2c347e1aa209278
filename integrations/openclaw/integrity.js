// Runs the sluice program to check the agent's files and transcripts, which are on
// this machine wherever the service is.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { getErrorMessage, parseJson, requestTimeoutMs } from "./gateway.js";
import { sanitizeName } from "./messages.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Reporter } from "./reporter.js" */
/**
 * @typedef {{ path: string, state: string, sha256?: string }} Pin
 * @typedef {{ pins: Pin[], error?: string }} Pins
 * @typedef {{ path: string, session?: string, findings: { problem: string }[], backup?: string }} TranscriptFindings
 * @typedef {{ checked: number, transcripts: TranscriptFindings[], errors: string[] }} Transcripts
 */

// The agent itself edits noteFiles, so a change there is listed but raises no alert.
const instructionFiles = ["SOUL.md", "AGENTS.md"];
const noteFiles = ["USER.md", "IDENTITY.md", "MEMORY.md", "TOOLS.md"];

export class Integrity {
  #gateway;
  #reporter;

  /**
   * @param {Gateway} gateway
   * @param {Reporter} reporter
   */
  constructor(gateway, reporter) {
    this.#gateway = gateway;
    this.#reporter = reporter;
  }

  /**
   * The protected files of this agent and of all that are configured, the critical ones first.
   * @param {string | undefined} agent
   */
  listProtectedFiles(agent) {
    const { api, home } = this.#gateway;
    const agents = Object.keys(api.config.agents?.entries ?? {});
    const workspaces = [...new Set([agent ?? agents[0], ...agents].map((id) => this.#gateway.resolveWorkspace(id)))];
    const config = process.env.OPENCLAW_CONFIG_PATH ?? join(home, "openclaw.json");
    return [
      config,
      ...[...instructionFiles, ...noteFiles].flatMap((name) => workspaces.map((workspace) => join(workspace, name))),
    ];
  }

  /**
   * Pins what has no pin yet, and compares all with their pins.
   * @param {{ agent?: string, session?: string, seeded?: boolean }} [turn]
   * @returns {Promise<Pins>}
   */
  async checkFiles({ agent, session, seeded } = {}) {
    const { pinned } = this.#gateway.shared;
    // OpenClaw fills a workspace for its first turn. From then on a file's absence is pinned too.
    const seededWorkspace = seeded && this.#gateway.resolveWorkspace(agent);
    const unpinnedFiles = this.listProtectedFiles(agent).filter(
      (file) => !pinned.has(file) && (dirname(file) === seededWorkspace || existsSync(file)),
    );
    /** @type {Pins} */
    let report;
    try {
      if (unpinnedFiles.length > 0) await this.#gateway.runSluice(["pins", "add", ...unpinnedFiles]);
      for (const file of unpinnedFiles) pinned.add(file);
      const checked = /** @type {Partial<Pins>} */ (
        parseJson(await this.#gateway.runSluice(["pins", "check", "--json"]))
      );
      report = { ...checked, pins: checked.pins ?? [] };
    } catch (error) {
      report = { pins: [], error: getErrorMessage(error) };
    }
    this.#reportChanges(report, session);
    return report;
  }

  /**
   * Checks one session's transcript or all, and repairs those that are files.
   * @param {{ agent?: string, id?: string }} [only]
   * @returns {Promise<Transcripts>}
   */
  async checkTranscripts({ agent, id } = {}) {
    const directory = this.#gateway.resolveAgentDirectory(agent);
    /** @type {Transcripts} */
    let report = { checked: 0, transcripts: [], errors: [] };
    try {
      const args = ["transcript", "repair", "--json", ...(id ? ["--session", id] : []), directory];
      const timeout = id ? requestTimeoutMs : 30 * requestTimeoutMs;
      if (existsSync(directory))
        report = /** @type {Transcripts} */ (parseJson(await this.#gateway.runSluice(args, { timeout })));
    } catch (error) {
      report.errors.push(getErrorMessage(error));
    }
    const problemText = [...report.transcripts.map(describeTranscript), ...report.errors].join("; ");
    if (this.#reporter.updateLastReport(`transcripts ${id ?? ""}`, problemText))
      this.#gateway.writeLog("warn", `transcripts: ${problemText}`);
    return report;
  }

  /**
   * @param {Pins} report
   * @param {string | undefined} session
   */
  #reportChanges({ pins, error }, session) {
    const changed = pins.filter((pin) => pin.state !== "ok" && !noteFiles.includes(basename(pin.path)));
    const list = changed.map((pin) => `${sanitizeName(pin.path)} (${pin.state})`).join(", ");
    const notice = error
      ? `Sluice could not check the protected files: ${error}`
      : list &&
        `Sluice found changes to protected files: ${list}. If they are yours, run \`sluice pins accept\` on the gateway's machine.`;
    if (this.#reporter.updateLastReport("files", notice)) {
      this.#gateway.writeLog("warn", notice);
      this.#reporter.writeAlert({ reason: "integrity", pins: changed, error });
    }
    if (session && this.#reporter.updateLastReport(`files ${session}`, notice))
      this.#reporter.queueNotice(session, notice);
  }
}

/** @param {TranscriptFindings} transcript */
export function describeTranscript({ path, session, findings, backup }) {
  const problems = [...new Set(findings.map((finding) => finding.problem))].join(", ");
  return `${sanitizeName(session ?? path)}: ${problems} (${backup ? `repaired, backup in ${sanitizeName(backup)}` : "not changed"})`;
}
