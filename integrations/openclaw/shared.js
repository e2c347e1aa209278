// State shared by the copies of the plugin in one gateway. OpenClaw evaluates
// the modules several times and runs different hooks in different copies, so
// no mutable state may be kept in a module's variables.

const capacity = 10_000;

/**
 * A map that evicts its least recently written entry at capacity.
 * @template V
 * @extends {Map<string, V>}
 */
class BoundedMap extends Map {
  /**
   * @override
   * @param {string} key
   * @param {V} value
   */
  set(key, value) {
    this.delete(key);
    if (this.size >= capacity) this.delete(this.keys().next().value ?? "");
    return super.set(key, value);
  }
}

class SharedState {
  /** The `sluice start` process. @type {{ child: import("node:child_process").ChildProcess } | undefined} */
  service;
  /** @type {Promise<void> | undefined} */
  starting;
  /** The variables that the latest settings give a local service. @type {Record<string, string>} */
  serviceVariables = {};
  /** @type {{ optionsJson: string, client: import("./blocking.js").BlockingClient } | undefined} */
  blockingConnection;
  /** Why the latest synchronous request failed, or "" if the service has answered since. */
  lastOutage = "";
  /** Scans under way, by session. @type {Map<string, Promise<unknown>>} */
  scans = new Map();
  /** Sessions with unscanned text, in case the marker file could not be written. @type {Set<string>} */
  unscanned = new Set();
  /** The session key that spawned a key, or "" for none. @type {BoundedMap<string>} */
  parents = new BoundedMap();
  /** Runs whose prompt has been scanned. @type {BoundedMap<true>} */
  runs = new BoundedMap();
  /** Runs whose model may be generating, by session key. @type {BoundedMap<{ runId?: string, session?: string, agent?: string }>} */
  activeRuns = new BoundedMap();
  /** The result of the output filter for each text, since the host transforms a text repeatedly. @type {BoundedMap<string>} */
  filteredTexts = new BoundedMap();
  /** Texts that were stopped before their session was known, by reference. @type {BoundedMap<{ text: string, reportedSessions: Set<string | undefined> }>} */
  stoppedTexts = new BoundedMap();
  /** Sessions that are handling a message. @type {BoundedMap<true>} */
  busySessions = new BoundedMap();
  /** Calls under way. @type {BoundedMap<{ tool: string, source?: string, wrapper: boolean, skipScan: boolean }>} */
  calls = new BoundedMap();
  /** Warnings about inner results, for the next result that the model sees. @type {BoundedMap<string>} */
  warnings = new BoundedMap();
  /** Pending notices for the user, by session. @type {BoundedMap<Set<string>>} */
  notices = new BoundedMap();
  /** The last report on each subject, to suppress duplicates. @type {BoundedMap<string>} */
  lastReports = new BoundedMap();
  /** Whether each agent's latest decision was made in monitor mode. @type {BoundedMap<boolean>} */
  monitoring = new BoundedMap();
  /** Files that have been handed to `sluice pins add`. @type {Set<string>} */
  pinned = new Set();
}

/**
 * @param {string} gateway the gateway's state directory
 * @returns {SharedState}
 */
export function getSharedState(gateway) {
  const slots = /** @type {Record<symbol, SharedState | undefined>} */ (globalThis);
  return (slots[Symbol.for(`sluice:${gateway}`)] ??= new SharedState());
}
