// The gateway as the plugin sees it: its settings, its directories and the sluice program.

import { execFile, spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";

import { installed } from "./installed.js";
import { sanitizeName } from "./messages.js";
import { getSharedState } from "./shared.js";

/** @import { ClientOptions } from "./client.js" */
/** @import { Api, PluginConfig } from "./openclaw.js" */

const logLevels = ["debug", "info", "warn", "error", "silent"];

/** ProteClaw's categories, where Sluice's have other names. */
const categories = new Map([
  ["injection", ["override", "address", "authority", "forgery", "jailbreak", "extraction"]],
  ["roleplay", ["role_play"]],
]);

/** The timeout of one request or child process. */
export const requestTimeoutMs = 10_000;

/**
 * The only variables that the sluice program inherits. OpenClaw fills its environment from
 * `.env` files, which an agent can write, so no setting may come from there.
 */
const inheritedVariables = ["HOME", "USERPROFILE", "PATH", "SystemRoot", "TMPDIR", "TEMP", "TMP", "TZ"];

export class Gateway {
  /** @param {Api} api */
  constructor(api) {
    this.api = api;
    this.settings = api.pluginConfig ?? {};
    this.url = this.settings.url ?? "";
    /** Sluice's state directory, which the file guard keeps from the agent. */
    this.state = installed.state ?? join(homedir(), ".sluice");
    this.command = installed.command;
  }

  /** OpenClaw's state directory. */
  get home() {
    return this.api.runtime.state.resolveStateDir();
  }

  get shared() {
    return getSharedState(this.home);
  }

  /** The environment of the sluice program. */
  get environment() {
    return {
      ...Object.fromEntries(inheritedVariables.map((name) => [name, process.env[name]])),
      SLUICE_CONFIG: installed.config,
      SLUICE_STATE: this.state,
      ...this.shared.serviceVariables,
    };
  }

  /** @returns {ClientOptions & { timeoutMs: number }} */
  get clientOptions() {
    return {
      url: this.url,
      state: this.state,
      // A token selects no policy: a service at a configured URL accepts it or refuses it.
      environment: this.url ? { SLUICE_TOKEN: process.env.SLUICE_TOKEN } : {},
      adapter: "openclaw",
      settings: { config: installed.config, variables: this.shared.serviceVariables },
      timeoutMs: requestTimeoutMs,
    };
  }

  /** Returns a warning that names the gateway's SLUICE_ variables which have no effect, or "" if there are none. */
  describeIgnoredVariables() {
    /** @type {Record<string, string | undefined>} */
    const effectiveValues = { ...this.environment, ...this.clientOptions.environment, SLUICE_URL: this.url };
    const names = Object.keys(process.env).filter(
      (name) => name.startsWith("SLUICE_") && process.env[name] !== effectiveValues[name],
    );
    if (names.length === 0) return "";
    const settingsFile = installed.config ?? join(this.state, "sluice.yaml");
    return (
      `Ignored, because an agent can set the gateway's variables: ${sanitizeName(names.join(" "))}. ` +
      `Put settings in ${settingsFile}, and pass --url, --state or --config to \`sluice install openclaw\`.`
    );
  }

  /** @param {keyof NonNullable<PluginConfig["layers"]>} layer */
  isLayerEnabled(layer) {
    return this.settings.layers?.[layer] ?? true;
  }

  /** @param {string | undefined} agent */
  resolveWorkspace(agent) {
    return this.api.runtime.agent.resolveAgentWorkspaceDir(this.api.config, agent ?? "main");
  }

  /** @param {string} [agent] */
  resolveAgentDirectory(agent = "") {
    return join(this.home, "agents", agent);
  }

  /**
   * @param {"debug" | "info" | "warn" | "error"} level
   * @param {string} message
   */
  writeLog(level, message) {
    if (logLevels.indexOf(level) < logLevels.indexOf(this.settings.logLevel ?? "info")) return;
    this.api.logger[level]?.(`sluice: ${message}`);
  }

  /**
   * Runs the sluice program and resolves to its output. A non-zero exit status with output reports findings, and is not a failure.
   * @param {string[]} args
   * @param {{ input?: string, timeout?: number }} [options]
   * @returns {Promise<string>}
   */
  runSluice(args, { input = "", timeout = requestTimeoutMs } = {}) {
    return new Promise((resolve, reject) => {
      const options = { env: this.environment, timeout, maxBuffer: 64 << 20, windowsHide: true };
      const child = execFile(this.command, args, options, (error, stdout, stderr) => {
        if (error && !(typeof error.code === "number" && stdout)) reject(new Error(stderr.trim() || error.message));
        else resolve(stdout);
      });
      // If the program has exited, its exit status says more than the broken pipe.
      child.stdin?.on("error", () => undefined).end(input);
    });
  }

  /**
   * Like runSluice, but blocks.
   * @param {string[]} args
   * @param {{ input: string }} options
   */
  runSluiceSync(args, { input }) {
    const { error, stdout, stderr } = spawnSync(this.command, args, {
      env: this.environment,
      timeout: requestTimeoutMs,
      windowsHide: true,
      encoding: "utf8",
      input,
    });
    if (error ?? !stdout) throw error ?? new Error(stderr.trim());
    return stdout;
  }
}

/**
 * Translates ProteClaw's settings into those of a local service.
 * @param {PluginConfig} settings
 * @returns {Record<string, string>}
 */
export function buildServiceVariables({ layers = {}, signals = {} }) {
  const variables = {
    SLUICE_LAYERS_SIGNALS: layers.signals === false ? "false" : "",
    SLUICE_LAYERS_RESTRICTION: layers.privilegeSeparation === false ? "false" : "",
    SLUICE_MIN_CONFIDENCE: signals.minConfidence?.toString() ?? "",
    SLUICE_SUPPRESS_CATEGORIES:
      signals.suppressCategories?.flatMap((name) => categories.get(name) ?? name).join(",") ?? "",
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
}

/**
 * JSON.parse, for output whose shape the caller knows.
 * @param {string} text
 * @returns {unknown}
 */
export function parseJson(text) {
  return JSON.parse(text);
}

/** @param {unknown} error */
export function getErrorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}
