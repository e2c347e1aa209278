// Names sessions for the service, and keeps on disk what must outlive the gateway.

import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @import { Gateway } from "./gateway.js" */
/** @import { Context } from "./openclaw.js" */

/** The version of the stored format, which is the name of its directory. */
const formatVersion = 1;

/** @param {string} text */
const hashText = (text) => createHash("sha256").update(text).digest("hex").slice(0, 32);

export class Sessions {
  #gateway;
  /** @type {Map<string, string>} */
  #constants = new Map();
  #isFormatChecked = false;

  /** @param {Gateway} gateway */
  constructor(gateway) {
    this.#gateway = gateway;
  }

  /** Session keys repeat on every gateway of a fleet, so each has an id. */
  get gatewayId() {
    return this.getRandomConstant("gateway", 4);
  }

  /**
   * The service's name for a context's session: the gateway, the root of the
   * tree of sub-agents, and the number of times that it has been reset.
   * @param {Context} ctx
   */
  resolveName(ctx) {
    const key = ctx.sessionKey ?? ctx.sessionId ?? ctx.runId;
    if (!key) return undefined;
    const root = this.#findRootKey(key);
    const resets = this.#readValue("resets", root);
    return `${this.gatewayId}/${root}${resets ? `#${resets}` : ""}`;
  }

  /** @param {Context} ctx */
  isRoot({ sessionKey }) {
    return !sessionKey || !this.#findParentKey(sessionKey);
  }

  /** @param {string} key */
  #findRootKey(key) {
    const seen = new Set([key]);
    for (let parent = this.#findParentKey(key); parent && !seen.has(parent); parent = this.#findParentKey(key)) {
      key = parent;
      seen.add(key);
    }
    return key;
  }

  /**
   * Begins a new session under a key. The hook does not say who asked for it, so
   * the old one is remembered until the next turn shows whether the owner did.
   * @param {string} key
   */
  resetSession(key) {
    if (this.#findParentKey(key)) return;
    if (!this.#readValue("before-reset", key))
      this.#writeValue("before-reset", key, this.resolveName({ sessionKey: key }) ?? "");
    this.#writeValue("resets", key, String(Number(this.#readValue("resets", key)) + 1));
  }

  /**
   * The session that a reset of this key ended, if no turn has begun since.
   * @param {string} key
   */
  takeEndedSession(key) {
    const ended = this.#readValue("before-reset", key);
    if (ended) rmSync(this.#buildPath("before-reset", key), { force: true });
    return ended;
  }

  /**
   * Returns the key of the session that ctx's was forked from, if its history has yet to be replayed.
   * A sub-agent shares its root's state, and a reset drops the history.
   * @param {Context} ctx
   */
  findPendingForkSource(ctx) {
    const key = ctx.sessionKey;
    if (!key || !this.isRoot(ctx) || this.#readValue("resets", key)) return undefined;
    // A key can be deleted and then reused by another fork, which has another session ID.
    if (this.#readValue("forks", key) === (ctx.sessionId ?? key)) return undefined;
    return this.#gateway.api.runtime.agent.session.getSessionEntry({ sessionKey: key })?.forkSource?.sessionKey;
  }

  /** @param {Context} ctx */
  markForkReplayed({ sessionKey = "", sessionId = sessionKey }) {
    this.#writeValue("forks", sessionKey, sessionId);
  }

  /** @param {string} session */
  isUnscanned(session) {
    return this.#gateway.shared.unscanned.has(session) || existsSync(this.#buildPath("unscanned", session));
  }

  /**
   * Records that a session has unscanned text: on disk or, if the write fails, in memory.
   * @param {string} session
   */
  addMarker(session) {
    try {
      this.#writeValue("unscanned", session, "");
    } catch {
      this.#gateway.shared.unscanned.add(session);
    }
  }

  /**
   * Returns a function that removes the session's marker, if it has one. With addMarker, this is the client's UnscannedStore.
   * @param {string} session
   */
  findMarker(session) {
    if (!this.isUnscanned(session)) return undefined;
    return () => {
      this.#gateway.shared.unscanned.delete(session);
      rmSync(this.#buildPath("unscanned", session), { force: true });
    };
  }

  /**
   * Returns a random hex string that is generated once per gateway and then stored.
   * @param {string} name
   * @param {number} bytes
   */
  getRandomConstant(name, bytes) {
    return this.getConstant(name) || this.initConstant(name, randomBytes(bytes).toString("hex"));
  }

  /** @param {string} name */
  getConstant(name) {
    const value = this.#constants.get(name) ?? this.#readValue("constants", name);
    if (value) this.#constants.set(name, value);
    return value;
  }

  /**
   * Stores value under name unless it has one, and returns the stored value.
   * @param {string} name
   * @param {string} value
   */
  initConstant(name, value) {
    if (!this.getConstant(name)) this.#writeValue("constants", name, value);
    return this.getConstant(name);
  }

  /** @param {string} key */
  #findParentKey(key) {
    const { api, shared } = this.#gateway;
    const known = shared.parents.get(key);
    if (known !== undefined) return known;
    // The host's record outlives a restart, and is there before the child's first turn.
    const entry = api.runtime.agent.session.getSessionEntry({ sessionKey: key });
    if (entry) shared.parents.set(key, entry.spawnedBy ?? "");
    return entry?.spawnedBy;
  }

  /**
   * @param {string} kind
   * @param {string} key
   */
  #buildPath(kind, key) {
    const directory = join(this.#gateway.state, "openclaw");
    if (!this.#isFormatChecked && existsSync(directory)) {
      // Ignoring it would give sessions new names, and so clear their restrictions.
      const newer = readdirSync(directory).find((name) => Number(/^v(\d+)$/.exec(name)?.[1]) > formatVersion);
      if (newer)
        throw new Error(`${join(directory, newer)} is from a newer Sluice: upgrade it, and install the plugin again`);
    }
    this.#isFormatChecked = true;
    return join(directory, `v${formatVersion}`, kind, hashText(`${this.#gateway.home}\n${key}`));
  }

  /**
   * @param {string} kind
   * @param {string} key
   */
  #readValue(kind, key) {
    const path = this.#buildPath(kind, key);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }

  /**
   * @param {string} kind
   * @param {string} key
   * @param {string} value
   */
  #writeValue(kind, key, value) {
    const path = this.#buildPath(kind, key);
    const temporaryPath = `${path}.${process.pid}`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(temporaryPath, value, { mode: 0o600, flush: true });
    renameSync(temporaryPath, path);
  }
}
