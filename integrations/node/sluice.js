// A client of the Sluice service that guards an agent's tools. It has no dependencies.

import { existsSync, readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

/**
 * @typedef {{ rule: string, category?: string, confidence: number }} OwnSignal from the caller's own detector
 * @typedef {{ kind: string, session?: string, signals?: OwnSignal[], [field: string]: unknown }} Event
 * @typedef {{ rule: string, category?: string, confidence: number, start: number, end: number }} Signal
 * @typedef {{ url: string, challenge: string, proof: string, settings_key: string }} Local
 * @typedef {object} Decision
 * @property {"allow" | "advise" | "block" | "clear" | "deny" | "error"} action
 * @property {boolean} restricted
 * @property {string} [reason]
 * @property {string} [detail]
 * @property {boolean} [monitor]
 * @property {Signal[]} [signals]
 */

const knownActions = ["allow", "advise", "block", "clear", "deny", "error"];

/** Sluice gave no decision, so the call or its result must not be used. */
export class SluiceError extends Error {}

/** Sluice denied a tool call. */
export class DeniedError extends SluiceError {
  /** @param {Decision} decision */
  constructor(decision) {
    super(`Sluice denied the call (${decision.reason ?? ""}). ${decision.detail ?? ""}`.trim());
    this.decision = decision;
  }
}

/**
 * Holds a marker for each session with text that the service did not receive.
 * @typedef {object} UnscannedStore
 * @property {(session: string) => void} addMarker
 * @property {(session: string) => (() => void) | undefined} findMarker returns a function that removes the marker, if any
 */

/**
 * @typedef {object} ClientOptions
 * @property {string} [url] defaults to SLUICE_URL, then to the local service, which must authenticate itself before it is sent anything
 * @property {string} [token] defaults to SLUICE_TOKEN, then to the file in the state directory
 * @property {string} [state] the state directory; defaults to SLUICE_STATE, then to ~/.sluice
 * @property {Record<string, string | undefined>} [environment] the source of those variables, in place of process.env
 * @property {string} [adapter] if set, decisions also have the texts for this adapter to show
 * @property {{ config?: string, variables?: Record<string, string> }} [settings] a file and SLUICE_ variables by which the local service evaluates this client's requests
 * @property {number} [timeoutMs]
 * @property {UnscannedStore} [unscanned] replaces the in-memory markers, so that they can outlive the process
 */

/** The default UnscannedStore. Markers are distinct, so removing one keeps any that was added during the report. */
class MemoryStore {
  /** @type {Map<string, symbol>} */
  #markers = new Map();

  /** @param {string} session */
  addMarker(session) {
    this.#markers.set(session, Symbol());
  }

  /** @param {string} session */
  findMarker(session) {
    const marker = this.#markers.get(session);
    if (!marker) return undefined;
    return () => {
      if (this.#markers.get(session) === marker) this.#markers.delete(session);
    };
  }
}

/** A client of one Sluice service. It fails closed: a missing response is an error, never permission. */
export class Client {
  #url;
  #stateDirectory;
  #timeoutMs;
  #headers;
  #agent = new http.Agent({ keepAlive: true, timeout: 60_000 });
  #unscanned;
  #settings;

  /** @param {ClientOptions} [options] */
  constructor({
    url,
    token,
    state,
    environment = process.env,
    adapter = "",
    settings,
    timeoutMs = 15_000,
    unscanned = new MemoryStore(),
  } = {}) {
    this.#unscanned = unscanned;
    this.#settings = settings;
    this.#stateDirectory = state || environment.SLUICE_STATE || join(homedir(), ".sluice");
    this.#url = (url || environment.SLUICE_URL)?.replace(/\/$/, "");
    const bearerToken = token || environment.SLUICE_TOKEN || this.#readStateFile("token");
    if (!bearerToken) throw new SluiceError("no token: set SLUICE_TOKEN, or start `sluice serve` on this machine");
    this.#headers = {
      Authorization: `Bearer ${bearerToken}`,
      "Content-Type": "application/json",
      "Sluice-Adapter": adapter,
    };
    this.#timeoutMs = timeoutMs;
    if (!this.#url) {
      this.#agent.createConnection = (_, done) => {
        connectAuthenticated(this.#readServiceFile(), timeoutMs, done);
        return undefined;
      };
    }
  }

  /**
   * Resolves to the decision on an event, or rejects with a SluiceError.
   * @param {Event} event
   * @returns {Promise<Decision>}
   */
  async judge(event) {
    const { session } = event;
    try {
      const decision = await this.send(event);
      if (decision.action === "error" && !decision.monitor) throw new SluiceError(decision.detail);
      return decision;
    } catch (cause) {
      if (session && ["tool_result", "user_message"].includes(event.kind)) this.#unscanned.addMarker(session);
      throw new SluiceError(`no decision from Sluice: ${getErrorMessage(cause)}`, { cause });
    }
  }

  /**
   * Wraps a tool: it runs only if allowed, and what it returns or throws is scanned.
   * A result that restricts the session is still returned, after onBlock has seen the decision.
   * Only the first argument is sent. The others, such as a framework's context, go to `run` alone.
   * @template A, R
   * @template {unknown[]} C
   * @param {(args: A, ...context: C) => R | Promise<R>} run
   * @param {{ session: string, tool: string, agent?: string, onBlock?: (decision: Decision) => void }} options
   * @returns {(args: A, ...context: C) => Promise<R>}
   */
  guard(run, { session, tool, agent, onBlock }) {
    const commonFields = { session, tool, agent };
    /** @param {unknown} text */
    const scanResult = async (text) => {
      const decision = await this.judge({ ...commonFields, kind: "tool_result", text: text ?? null });
      if (decision.action === "block" && !decision.monitor) onBlock?.(decision);
    };
    return async (args, ...context) => {
      const decision = await this.judge({ ...commonFields, kind: "tool_call", args: args ?? null });
      if (decision.action === "deny" && !decision.monitor) throw new DeniedError(decision);
      let result;
      try {
        result = await run(args, ...context);
      } catch (error) {
        await scanResult(error);
        throw error;
      }
      await scanResult(result);
      return result;
    };
  }

  /**
   * Resolves to the service's version, rule set, mode and layers, under an agent's policy.
   * @param {string} [agent]
   * @returns {Promise<unknown>}
   */
  status(agent = "") {
    return this.#requestJson(`/v1/status?${new URLSearchParams({ agent }).toString()}`);
  }

  /**
   * Resolves to a session's state, its cause and its latest decisions.
   * @param {string} id
   * @returns {Promise<unknown>}
   */
  session(id) {
    return this.#requestJson(`/v1/session?${new URLSearchParams({ id }).toString()}`);
  }

  /**
   * Reports any unscanned text of the event's session, then resolves to the decision on the event, even an `error`.
   * Unlike judge, it adds no marker when it rejects, so the caller can retry; one that gives up must add it.
   * @param {Event} event
   * @returns {Promise<Decision>}
   */
  async send(event) {
    const { session, agent, host } = event;
    const removeMarker = session ? this.#unscanned.findMarker(session) : undefined;
    if (removeMarker) {
      await this.#postEvent({ session, kind: "unscanned", agent, host });
      removeMarker();
    }
    return this.#postEvent(event);
  }

  /**
   * @param {Event} event
   * @returns {Promise<Decision>}
   */
  async #postEvent(event) {
    // The session goes first, so that a truncated request still names it.
    const body = JSON.stringify({ session: event.session, ...event }, preserveText);
    const decision = /** @type {Decision} */ (await this.#requestJson("/v1/events", body));
    if (!knownActions.includes(decision.action))
      throw new SluiceError("the response to POST /v1/events is not a decision");
    return decision;
  }

  /**
   * Sends a GET, or a POST if there is a body. Rejects unless the status is 200.
   * @param {string} path
   * @param {string} [body]
   * @returns {Promise<unknown>}
   */
  async #requestJson(path, body) {
    const local = this.#url ? undefined : this.#readServiceFile();
    const url = new URL((local?.url ?? this.#url ?? "") + path);
    /** @type {Record<string, string>} */
    const headers = { ...this.#headers };
    if (local && this.#settings) {
      const namedSettings = JSON.stringify({ key: local.settings_key, ...this.#settings });
      headers["Sluice-Settings"] = Buffer.from(namedSettings).toString("base64url");
    }
    const signal = AbortSignal.timeout(this.#timeoutMs);
    const options = { method: body === undefined ? "GET" : "POST", headers, signal };
    try {
      /** @type {http.IncomingMessage} */
      const response = await new Promise((resolve, reject) => {
        // With TLS, the certificate is the proof.
        const request =
          url.protocol === "https:"
            ? https.request(url, options, resolve)
            : http.request(url, { ...options, agent: this.#agent }, resolve);
        request.on("error", reject).end(body);
      });
      const responseBody = await json(response);
      if (response.statusCode === 200) return responseBody;
      throw new SluiceError(/** @type {Decision} */ (responseBody).detail ?? response.statusMessage);
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    }
  }

  /** Rereads the service file, and so follows a service through a restart. */
  #readServiceFile() {
    /** @type {unknown} */
    const local = JSON.parse(this.#readStateFile("service.json") || "null");
    if (!local)
      throw new SluiceError(`no service runs on ${this.#stateDirectory}: start \`sluice serve\`, or set SLUICE_URL`);
    return /** @type {Local} */ (local);
  }

  /** @param {string} name */
  #readStateFile(name) {
    const path = join(this.#stateDirectory, name);
    return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
  }
}

/**
 * Connects to a local service and authenticates it by challenge and proof, since any process may bind the port of one that crashed.
 * @param {Local} local
 * @param {number} timeoutMs
 * @param {(error: Error | null, socket: import("node:net").Socket) => void} [done]
 */
function connectAuthenticated({ url, challenge, proof }, timeoutMs, done) {
  const { host, hostname, port } = new URL(url);
  const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80), noDelay: true });
  const timer = setTimeout(() => socket.destroy(), timeoutMs);
  let head = "";
  const rejectConnection = () => {
    clearTimeout(timer);
    done?.(new SluiceError(`the local service is not at ${url} any more: start \`sluice serve\``), socket);
  };
  /** @param {Buffer} data */
  const readProof = (data) => {
    head += data.toString();
    if (!head.includes("\r\n\r\n") && head.length < 4096) return;
    if (!head.includes(`\r\nSluice-Proof: ${proof}\r\n`)) return void socket.destroy();
    clearTimeout(timer);
    done?.(null, socket.off("data", readProof).off("close", rejectConnection));
  };
  socket.on("data", readProof).on("close", rejectConnection);
  socket.on("error", () => undefined); // it closes next
  socket.write(`GET /v1/proof?challenge=${challenge} HTTP/1.1\r\nHost: ${host}\r\n\r\n`);
}

/**
 * A replacer that keeps the text which JSON.stringify would drop or turn into numbers.
 * @this {Record<string, unknown>}
 * @param {string} key
 * @param {unknown} value
 * @returns {unknown}
 */
function preserveText(key, value) {
  const original = this[key]; // value has already been through toJSON
  if (original instanceof Uint8Array || original instanceof ArrayBuffer) return new TextDecoder().decode(original);
  if (value instanceof Map || value instanceof Set) return [.../** @type {Iterable<unknown>} */ (value)];
  if (original instanceof Error) {
    // An error's other members, such as the request of an HTTP client, hold the application's credentials.
    const texts = Object.values(original).filter((member) => typeof member === "string" || member instanceof Uint8Array);
    return [original.message, original.cause, texts];
  }
  if (typeof value === "bigint") return value.toString();
  if (value instanceof Response || value instanceof Blob || isStream(value)) {
    throw new TypeError("a stream cannot be scanned before it is read; return its content instead");
  }
  return value;
}

/** @param {unknown} value */
function isStream(value) {
  if (typeof value !== "object" || value === null) return false;
  return Symbol.asyncIterator in value || (Symbol.iterator in value && "next" in value);
}

/** @param {unknown} error */
function getErrorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}
