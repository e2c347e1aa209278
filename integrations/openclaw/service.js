// Requests decisions from the service, starts a local one through `sluice start`,
// and falls back to `sluice scan` while the service is unavailable.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { BlockingClient } from "./blocking.js";
import { Client } from "./client.js";
import { getErrorMessage, parseJson, requestTimeoutMs } from "./gateway.js";

/** @import { Decision, Event } from "./client.js" */
/** @import { Gateway } from "./gateway.js" */
/** @import { Sessions } from "./sessions.js" */
/**
 * A decision as the plugin sees it. `unavailableReason` is set if the service did not make it.
 * @typedef {Decision & { part?: number, start?: number, end?: number, kind?: string, trust?: string, tool?: string, notice?: string, warning?: string, denial?: string, unavailableReason?: string }} PluginDecision
 */

const offlineScanArguments = ["scan", "--all", "--adapter", "openclaw"];

/** The plugin's connection to the Sluice service. */
export class Service {
  #gateway;
  #sessions;
  /** @type {{ optionsJson: string, client: Client } | undefined} */
  #connection;

  /**
   * @param {Gateway} gateway
   * @param {Sessions} sessions
   */
  constructor(gateway, sessions) {
    this.#gateway = gateway;
    this.#sessions = sessions;
  }

  /**
   * Scans what the model is about to read. If that fails, the session is
   * restricted as soon as the service is available again.
   * @param {Event} event
   * @returns {Promise<PluginDecision>}
   */
  scanContent(event) {
    const { session } = event;
    const decision = this.requestDecision(event).catch((/** @type {unknown} */ error) => {
      if (session) this.#sessions.addMarker(session);
      return /** @type {PluginDecision} */ ({
        action: "block",
        reason: "unscanned",
        restricted: true,
        unavailableReason: describeOutage(error),
      });
    });
    if (session) {
      const { scans } = this.#gateway.shared;
      /** @type {Promise<unknown>} */
      const pendingScans = Promise.all([scans.get(session), decision]).then(
        () => scans.get(session) === pendingScans && scans.delete(session),
      );
      scans.set(session, pendingScans);
    }
    return decision;
  }

  /**
   * Decides a call or a reply, after its session's pending scans. While the
   * service is unavailable `sluice scan` decides it, as in a restricted session.
   * @param {Event} event
   * @returns {Promise<PluginDecision>}
   */
  async authorizeAction(event) {
    await this.waitForScans(event.session);
    try {
      if (event.kind === "tool_call" && !event.session) throw new Error("the call belongs to no session");
      return await this.requestDecision(event);
    } catch (error) {
      return { ...(await this.#decideOffline(event)), unavailableReason: describeOutage(error) };
    }
  }

  /**
   * Like authorizeAction, but blocks, and neither waits for scans nor starts a service.
   * @param {Event} event
   * @returns {PluginDecision}
   */
  authorizeActionSync(event) {
    const { shared, clientOptions } = this.#gateway;
    // After a failure only asynchronous requests try the service, so that a hung one blocks the gateway once.
    if (!shared.lastOutage) {
      try {
        const optionsJson = JSON.stringify(clientOptions);
        if (shared.blockingConnection?.optionsJson !== optionsJson) this.#closeBlockingClient();
        shared.blockingConnection ??= { optionsJson, client: new BlockingClient(clientOptions) };
        return shared.blockingConnection.client.send({ host: "openclaw", ...event });
      } catch (error) {
        this.#closeBlockingClient();
        shared.lastOutage = describeOutage(error);
        this.#gateway.writeLog("error", shared.lastOutage);
      }
    }
    try {
      const output = this.#gateway.runSluiceSync(offlineScanArguments, { input: formatOfflineEvents(event) });
      return { ...parseOfflineDecision(output), unavailableReason: shared.lastOutage };
    } catch (error) {
      return { ...buildErrorDecision(error), unavailableReason: shared.lastOutage };
    }
  }

  /**
   * Resolves when the pending scans of a session have finished.
   * @param {string | undefined} session
   */
  async waitForScans(session) {
    await this.#gateway.shared.scans.get(session ?? "");
  }

  /**
   * Runs a request. If it fails, starts a local service where needed and retries once.
   * @template T
   * @param {(client: Client) => Promise<T>} request
   * @returns {Promise<T>}
   */
  async sendRequest(request) {
    const { url } = this.#gateway;
    try {
      return await request(this.#getClient());
    } catch (error) {
      this.#connection = undefined; // its token may have changed
      // A service that is only slow is not retried, since that would double the wait.
      if (error instanceof Error && error.name === "TimeoutError") throw error;
      if (!url) await this.#startService();
      return await request(this.#getClient());
    }
  }

  /** Stops the service, if this gateway started it. */
  async stop() {
    const { shared } = this.#gateway;
    this.#closeBlockingClient();
    const child = shared.service?.child;
    shared.service = undefined;
    if (!child) return;
    child.ref(); // or Node could exit during the wait
    child.stdin?.end();
    await Promise.race([once(child, "exit"), sleep(requestTimeoutMs, undefined, { ref: false })]);
  }

  /**
   * Sends an event, and records whether its agent is in monitor mode. Rejects if the service is unavailable.
   * @param {Event} event
   * @returns {Promise<PluginDecision>}
   */
  async requestDecision(event) {
    const decision = await this.sendRequest((client) => client.send({ host: "openclaw", ...event }));
    const { shared } = this.#gateway;
    shared.lastOutage = "";
    shared.filteredTexts.clear(); // the event may have changed a session's traces
    if (typeof event.agent === "string") shared.monitoring.set(event.agent, decision.monitor === true);
    return decision;
  }

  /**
   * Runs `sluice scan` on an event.
   * @param {Event} event
   * @returns {Promise<PluginDecision>}
   */
  async #decideOffline(event) {
    try {
      const input = formatOfflineEvents(event);
      return parseOfflineDecision(await this.#gateway.runSluice(offlineScanArguments, { input }));
    } catch (error) {
      return buildErrorDecision(error);
    }
  }

  #getClient() {
    const { clientOptions } = this.#gateway;
    const optionsJson = JSON.stringify(clientOptions);
    if (this.#connection?.optionsJson !== optionsJson)
      this.#connection = { optionsJson, client: new Client({ ...clientOptions, unscanned: this.#sessions }) };
    return this.#connection.client;
  }

  #closeBlockingClient() {
    const { shared } = this.#gateway;
    shared.blockingConnection?.client.close();
    shared.blockingConnection = undefined;
  }

  /** Starts the local service. Concurrent calls, from any copy of the plugin, share one attempt. */
  #startService() {
    const { shared } = this.#gateway;
    shared.starting ??= this.#runStartCommand().finally(() => {
      shared.starting = undefined;
    });
    return shared.starting;
  }

  /**
   * Runs `sluice start`, which exits if a service is running. Otherwise it starts one, prints a line,
   * and keeps that service running until its standard input closes, so also when the gateway exits.
   */
  async #runStartCommand() {
    const { command, environment, shared, state } = this.#gateway;
    mkdirSync(state, { recursive: true, mode: 0o700 });
    const child = spawn(command, ["start"], {
      cwd: state,
      env: environment,
      windowsHide: true,
    });
    child.stdin.on("error", () => undefined); // the exit status reports any failure
    child.once("exit", () => {
      if (shared.service?.child === child) shared.service = undefined;
    });
    await once(child, "spawn");
    const errorText = readText(child.stderr);
    const started = await Promise.race([
      once(child.stdout, "data").then(() => true),
      once(child, "close").then(() => false),
    ]);
    if (!started) {
      if (child.exitCode === 0) return;
      throw new Error(
        (await errorText).trim() || `sluice start ended with ${String(child.signalCode ?? child.exitCode)}`,
      );
    }
    // Neither the child nor its pipes may keep the gateway's event loop alive.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      /** @type {{ unref(): void }} */ (handle).unref();
    }
    shared.service = { child };
  }
}

/**
 * Returns the input on which `sluice scan` decides event in a session that is restricted first.
 * @param {Event} event
 */
function formatOfflineEvents(event) {
  const commonFields = { session: "offline", host: "openclaw", agent: event.agent };
  return `${JSON.stringify({ ...commonFields, kind: "unscanned" })}\n${JSON.stringify({ ...event, ...commonFields })}`;
}

/** @param {string} output of `sluice scan` for formatOfflineEvents */
function parseOfflineDecision(output) {
  const [, decision = ""] = output.split("\n");
  return /** @type {PluginDecision} */ (parseJson(decision));
}

/**
 * @param {unknown} error why `sluice scan` failed
 * @returns {PluginDecision}
 */
function buildErrorDecision(error) {
  return { action: "error", restricted: true, detail: getErrorMessage(error) };
}

/** @param {unknown} error why a request to the service failed */
function describeOutage(error) {
  return `the service gave no answer: ${getErrorMessage(error)}`;
}
