// The real OpenClaw gateway, in a home of its own, with updates and telemetry switched off.
// It still looks up an outside name, so CI runs it with no network but loopback.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { extractText } from "./model.js";
import {
  buildIsolatedEnvironment,
  createHomeDirectory,
  findFreePort,
  run,
  sluice,
  waitUntil,
  writeSettings,
} from "./support.js";

const root = resolve(process.env.OPENCLAW_PACKAGE ?? "node_modules/openclaw");
const program = join(root, "openclaw.mjs");
const token = randomUUID();

export class RealGateway {
  home = createHomeDirectory();
  workspace = join(this.home, ".openclaw", "workspace");
  log = "";
  /** Every event that the web chat has been sent, as JSON. */
  chatEvents = [];
  #file = join(this.home, ".openclaw", "openclaw.json");
  #env = {
    ...buildIsolatedEnvironment(this.home),
    OPENCLAW_NO_AUTO_UPDATE: "1",
    OPENCLAW_DISABLE_BONJOUR: "1",
    DO_NOT_TRACK: "1",
    NO_COLOR: "1",
  };
  #finals = new Map();
  #clients = {};
  #child;

  async writeConfig(modelUrl) {
    this.port = await findFreePort();
    mkdirSync(this.workspace, { recursive: true });
    writeFileSync(join(this.workspace, "SOUL.md"), "Be kind.\n");
    writeSettings(this.home);
    const describeModel = (id) => ({ id, name: id, contextWindow: 200000, maxTokens: 4096 });
    this.config = {
      update: { checkOnStart: false },
      telemetry: { enabled: false },
      discovery: { mdns: { mode: "off" } },
      logging: { file: join(this.home, "gateway.log") },
      gateway: {
        mode: "local",
        bind: "loopback",
        port: this.port,
        auth: { mode: "token", token },
        http: { endpoints: { chatCompletions: { enabled: true } } },
      },
      models: {
        catalogRefresh: { enabled: false },
        providers: {
          mock: {
            baseUrl: `${modelUrl}/v1`,
            apiKey: "x",
            api: "openai-completions",
            models: [describeModel("m"), describeModel("coder")],
          },
          messages: { baseUrl: modelUrl, apiKey: "x", api: "anthropic-messages", models: [describeModel("m")] },
        },
      },
      agents: {
        defaults: {
          model: { primary: "mock/m" },
          models: { "mock/m": {}, "messages/m": {}, "mock/coder": { codeMode: true } },
          heartbeat: { every: "0m" },
        },
      },
      // The other bundled plugins only slow the start, and one of them schedules turns of its own.
      plugins: { allow: ["web-readability"], slots: { memory: "none" } },
      tools: { web: { fetch: { ssrfPolicy: { allowedHostnames: ["127.0.0.1"] } } } },
    };
  }

  get config() {
    return JSON.parse(readFileSync(this.#file, "utf8"));
  }

  set config(value) {
    writeFileSync(this.#file, JSON.stringify(value, null, 2));
  }

  runSluice(...args) {
    return run(sluice, args[0] === "install" ? [...args, "--openclaw", program] : args, { env: this.#env });
  }

  /** Sends a message with `openclaw agent`, and resolves to its output. */
  async runAgentCommand(sessionKey, message) {
    const args = [program, "agent", "--session-key", sessionKey, "--message", message];
    return (await run(process.execPath, args, { env: this.#env })).stdout;
  }

  async start(tools = {}, pluginSettings = {}) {
    const { config } = this;
    config.plugins.entries.sluice.config = pluginSettings;
    this.config = { ...config, tools: { web: config.tools.web, ...tools } };
    const from = this.log.length;
    this.#child = spawn(process.execPath, [program, "gateway", "run"], {
      env: this.#env,
      cwd: this.workspace,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream.on("data", (text) => (this.log += text));
    await waitUntil("the gateway", () => {
      if (this.#child.exitCode !== null) throw new Error(`the gateway exited:\n${this.log.slice(from)}`);
      return this.log.includes("sluice: guarding this gateway", from);
    });
    this.#clients = { owner: await this.#connect("operator.admin"), guest: await this.#connect("operator.write") };
  }

  async stop() {
    for (const client of Object.values(this.#clients)) client.stop();
    if (this.#child?.exitCode !== null || this.#child.signalCode) return;
    const force = setTimeout(() => process.kill(-this.#child.pid, "SIGKILL"), 60_000);
    process.kill(-this.#child.pid, "SIGTERM");
    await once(this.#child, "close");
    clearTimeout(force);
  }

  /** Calls a method as the owner. It retries while the gateway refuses, as it does until a run has ended. */
  callMethod(method, parameters) {
    return waitUntil(method, () =>
      this.#clients.owner.request(method, parameters).catch((error) => {
        if (error.gatewayCode !== "UNAVAILABLE") throw error;
      }),
    );
  }

  /** Resolves to what the web chat shows of the agent's replies. */
  async getHistory(sessionKey) {
    const { messages } = await this.#clients.owner.request("chat.history", { sessionKey });
    return messages
      .filter((message) => message.role === "assistant")
      .map(extractText)
      .join("\n");
  }

  /** Sends a chat message as the owner or a guest, and resolves to the reply. */
  async sendChat(sender, sessionKey, message) {
    const { runId } = await this.#clients[sender].request("chat.send", {
      sessionKey,
      message,
      idempotencyKey: randomUUID(),
    });
    const final = await waitUntil(`a reply to ${message}`, () => this.#finals.get(runId));
    return final.errorMessage ?? extractText(final.message ?? {});
  }

  /** The same over HTTP, where no delivery hook runs. */
  async requestCompletion(sessionKey, content, { stream = false } = {}) {
    const response = await fetch(`http://127.0.0.1:${this.port}/v1/chat/completions`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${token}`,
        "Content-Type": "application/json",
        "x-openclaw-session-key": sessionKey,
      },
      body: JSON.stringify({ model: "openclaw", stream, messages: [{ role: "user", content }] }),
    });
    const body = await response.text();
    if (!stream) return body;
    const chunks = [...body.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));
    return chunks.map((chunk) => chunk.choices?.[0]?.delta.content ?? "").join("");
  }

  async #connect(scope) {
    // The client keeps a device key, in a directory that the gateway does not lock.
    Object.assign(process.env, this.#env, { OPENCLAW_STATE_DIR: join(this.home, "client") });
    const { GatewayClient } = await import(pathToFileURL(join(root, "dist/plugin-sdk/gateway-runtime.js")));
    let connected = false;
    const client = new GatewayClient({
      url: `ws://127.0.0.1:${this.port}`,
      token,
      clientName: "cli",
      mode: "cli",
      scopes: ["operator.read", scope],
      requestTimeoutMs: 240_000,
      onHelloOk: () => (connected = true),
      onEvent: ({ event, payload }) => {
        if (event === "chat" || event === "agent") this.chatEvents.push(JSON.stringify(payload));
        if (event === "chat" && ["final", "error", "aborted"].includes(payload.state))
          this.#finals.set(payload.runId, payload);
      },
    });
    client.start();
    await waitUntil("a connection to the gateway", () => connected);
    return client;
  }
}
