// Keeps the response of one GET request up to date.

import { isSignedIn, sendRequest } from "./api.js";
import { formatError } from "./elements.js";

/**
 * A Resource polls independently of the others, so a slow or failing request
 * affects only its own panel. Its data always belongs to the current query: a new
 * request aborts the previous one.
 * @template Data
 */
export class Resource {
  /** @type {Data | undefined} the last successful response to the current query */
  data;
  /** The message of the last request's error, or "" if it succeeded. */
  error = "";

  /** @type {(() => string) | undefined} */
  #buildPath;
  /** @type {number | undefined} */
  #timer;
  #controller = new AbortController();
  #onChange;
  #options;

  /**
   * @param {() => void} onChange
   * @param {{ intervalMs: number, timeoutMs?: number }} options
   */
  constructor(onChange, options) {
    this.#onChange = onChange;
    this.#options = options;
  }

  /**
   * Discards the data, and polls the path that buildPath returns for each request.
   * Without buildPath, polling stops.
   * @param {() => string} [buildPath]
   */
  setQuery(buildPath) {
    this.#buildPath = buildPath;
    this.data = undefined;
    this.error = "";
    void this.refresh();
    this.#onChange();
  }

  /** Sends a request now. Polling pauses while the page is hidden or signed out. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#controller.abort();
    if (!this.#buildPath || !isSignedIn()) return;
    const { signal } = (this.#controller = new AbortController());
    try {
      const data = await sendRequest(this.#buildPath(), { signal, timeoutMs: this.#options.timeoutMs });
      signal.throwIfAborted();
      this.data = /** @type {Data} */ (data);
      this.error = "";
    } catch (error) {
      if (signal.aborted) return;
      this.error = formatError(error);
    }
    if (!document.hidden) this.#timer = setTimeout(() => void this.refresh(), this.#options.intervalMs);
    this.#onChange();
  }
}
