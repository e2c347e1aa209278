// Synchronous requests to the service, for the host's callbacks that cannot await.
// A worker thread, which runs this same module, sends each while the caller blocks.

import { MessageChannel, receiveMessageOnPort, Worker, workerData } from "node:worker_threads";

import { Client } from "./client.js";

/** @import { MessagePort } from "node:worker_threads" */
/** @import { ClientOptions, Decision, Event } from "./client.js" */
/**
 * The worker sets isAnswered[0] to 1 after it posts a response to port.
 * @typedef {{ sluiceClientOptions: ClientOptions, port: MessagePort, isAnswered: Int32Array }} WorkerData
 * @typedef {{ decision?: Decision, error?: string }} WorkerResponse
 */

export class BlockingClient {
  #worker;
  #port;
  #isAnswered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  #timeoutMs;

  /** @param {ClientOptions & { timeoutMs: number }} options */
  constructor(options) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    this.#timeoutMs = options.timeoutMs;
    this.#worker = new Worker(new URL("./blocking.js", import.meta.url), {
      workerData: { sluiceClientOptions: options, port: port2, isAnswered: this.#isAnswered },
      transferList: [port2],
      execArgv: [],
    });
    this.#worker.on("error", () => undefined).unref(); // send reports a failed worker as a timeout
  }

  /**
   * Returns the decision on event. After it throws, the client must be closed, as a late response may follow.
   * @param {Event} event
   */
  send(event) {
    Atomics.store(this.#isAnswered, 0, 0);
    this.#port.postMessage(JSON.stringify(event));
    // A notification for the previous request can arrive late, so the value decides.
    while (Atomics.wait(this.#isAnswered, 0, 0, this.#timeoutMs) === "ok");
    /** @type {unknown} */
    const message = receiveMessageOnPort(this.#port)?.message;
    const response = /** @type {WorkerResponse | undefined} */ (message);
    if (!response?.decision) throw new Error(response?.error ?? `no response in ${this.#timeoutMs} ms`);
    return response.decision;
  }

  close() {
    this.#port.close();
    void this.#worker.terminate();
  }
}

/** @param {WorkerData} data */
function serveRequests({ sluiceClientOptions, port, isAnswered }) {
  /** @type {Client | undefined} */
  let client;
  /** @param {string} json */
  const handleRequest = async (json) => {
    try {
      /** @type {unknown} */
      const event = JSON.parse(json);
      client ??= new Client(sluiceClientOptions);
      port.postMessage({ decision: await client.send(/** @type {Event} */ (event)) });
    } catch (error) {
      port.postMessage({ error: error instanceof Error ? error.message : String(error) });
    }
    Atomics.store(isAnswered, 0, 1);
    Atomics.notify(isAnswered, 0);
  };
  port.on("message", (/** @type {string} */ json) => void handleRequest(json));
}

/** @type {unknown} */
const data = workerData;
if (data instanceof Object && "sluiceClientOptions" in data) serveRequests(/** @type {WorkerData} */ (data));
