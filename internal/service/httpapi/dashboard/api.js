// The service's API, as api/openapi.yaml describes it.

/**
 * @typedef {{ rule: string, confidence: number }} Signal
 * @typedef {object} Decision
 * @property {string} action
 * @property {string} [reason]
 * @property {string} [detail]
 * @property {string} [session]
 * @property {string} [kind]
 * @property {string} [agent]
 * @property {string} [tool]
 * @property {string} [origin]
 * @property {string} [trust]
 * @property {string} [content]
 * @property {boolean} [monitor]
 * @property {Signal[]} [signals]
 * @typedef {{ at: string, decision: Decision }} Entry
 * @typedef {{ at: string, actions: Record<string, number | undefined> }} Step
 * @typedef {{ name: string, enforced: number, monitored: number }} Tally
 * @typedef {{ step_seconds: number, series: Step[], interruptions: Tally, rules: Tally[], trimmed_until?: string }} Report
 * @typedef {{ version: string, count: number }} Rules
 * @typedef {{ version: string, rules: Rules, mode: string, fleet: boolean, ready: boolean, layers: Record<string, boolean> }} Status
 * @typedef {{ search?: string, agent?: string, rule?: string, tool?: string }} Filter
 * @typedef {{ total: number, sessions: Entry[], next_cursor?: string, lost_state?: Entry }} Restricted
 * @typedef {{ decisions: Entry[], next_cursor?: string }} Decisions
 * @typedef {{ session: string, restricted: boolean, cause?: Entry, timeline: Entry[] }} Session
 * @typedef {{ restricted: number, unrestricted: number, skipped: number, remaining: number, until: string, trimmed_until?: string }} BulkRelease
 * @typedef {{ content?: string, rule?: string, tool?: string, agent?: string, reason?: string, expires?: string }} Exception
 * @typedef {{ exception: { id: string }, fleet: boolean, released?: string[], kept?: string[] }} ExceptionChange
 * @typedef {{ path: string, state: string, changes: { kind: string, path: string, detail?: string }[] | null }} Pin
 * @typedef {{ pins: Pin[], sealed: boolean, digest: string, untrusted?: string }} Pins
 */

// Unlike a cookie, session storage is not shared with other ports of the host, and is never sent automatically.
const tokenKey = "sluice-operator-token";

export const isSignedIn = () => sessionStorage.getItem(tokenKey) !== null;

/** @param {string} token */
export function signIn(token) {
  sessionStorage.setItem(tokenKey, token.trim());
}

export function signOut() {
  sessionStorage.removeItem(tokenKey);
}

// Longer than the service's own query timeout, so that its error message arrives.
const defaultTimeoutMs = 15_000;
// The same for a request that may release many sessions.
const bulkTimeoutMs = 315_000;

/**
 * Sends a request (POST if there is a body), and signs out if the token is rejected.
 * @param {string} path
 * @param {{ body?: object, signal?: AbortSignal, timeoutMs?: number }} options
 * @returns {Promise<unknown>}
 */
export async function sendRequest(path, { body, signal, timeoutMs = defaultTimeoutMs }) {
  const token = sessionStorage.getItem(tokenKey) ?? "";
  const timeout = AbortSignal.timeout(timeoutMs);
  let response, text;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      // A header value is a byte string: fetch throws on any character above U+00FF.
      headers: { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` },
      body: body ? JSON.stringify(body) : null,
      signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]),
    });
    text = await response.text();
  } catch (cause) {
    throw new Error(timeout.aborted ? `The service did not respond within ${timeoutMs / 1000} seconds.` : "The service cannot be reached.", { cause });
  }
  if (response.status === 401 || response.status === 403) {
    signOut();
    throw new Error(`That is not the operator's token.${/\p{Quotation_Mark}/u.test(token) ? " It contains quotation marks: enter it without them." : ""}`);
  }
  if (!response.headers.get("Content-Type")?.startsWith("application/json")) {
    throw new Error(`The response has status ${response.status} and is not JSON.`); // such as a proxy's error page
  }
  /** @type {unknown} */
  const payload = JSON.parse(text);
  if (!response.ok) throw new Error(/** @type {Decision} */ (payload).detail ?? `The response has status ${response.status}.`);
  return payload;
}

/** @param {string} session */
export const releaseSession = (session) => /** @type {Promise<Decision>} */ (sendRequest("v1/release", { body: { session } }));

/**
 * Sends one request of a bulk release.
 * @param {Filter & { until?: string }} filter
 * @param {boolean} isDryRun
 */
export const releaseMatching = (filter, isDryRun) =>
  /** @type {Promise<BulkRelease>} */ (sendRequest("v1/sessions/release", { body: { all: true, filter, dry_run: isDryRun }, timeoutMs: bulkTimeoutMs }));

/** @param {string} digest */
export const acceptPins = (digest) => /** @type {Promise<Pins>} */ (sendRequest("v1/pins/accept", { body: { digest } }));

/** @param {Exception} exception */
export const addException = (exception) => /** @type {Promise<ExceptionChange>} */ (sendRequest("v1/exceptions", { body: exception, timeoutMs: bulkTimeoutMs }));
