// A stand-in for OpenClaw's side of the plugin API. The service is the real one.

import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import plugin from "../index.js";
import { installed } from "../installed.js";
import { buildIsolatedEnvironment, createHomeDirectory, run, sluice, writeSettings } from "./support.js";

const main = "agent:main:main";

export class FakeGateway {
  home = createHomeDirectory();
  state = join(this.home, ".openclaw");
  workspace = join(this.state, "workspace");
  spawnedBy = new Map();
  forkSources = new Map();
  log = [];
  #copies;

  /** The gateway is stopped and its files are removed when the test ends. */
  constructor(test, settings = {}) {
    mkdirSync(this.workspace, { recursive: true });
    writeFileSync(join(this.workspace, "SOUL.md"), "Be kind.\n");
    writeSettings(this.home);
    const environment = buildIsolatedEnvironment(this.home);
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, environment);
    installed.command = sluice;
    this.loadPlugin(settings);
    test.after(async () => {
      await this.emitHook("gateway_stop");
      rmSync(this.home, { recursive: true });
    });
  }

  /** Like the real gateway, it runs the middleware in one copy of the plugin and the hooks in another. */
  loadPlugin(settings) {
    this.settings = settings;
    this.#copies = [this.#register(), this.#register()];
  }

  async restart(settings = this.settings) {
    await this.emitHook("gateway_stop");
    delete globalThis[Symbol.for(`sluice:${this.state}`)];
    this.loadPlugin(settings);
  }

  runSluice(...args) {
    return run(sluice, args);
  }

  emitHook(hook, event = {}, ctx = {}) {
    return this.#copies[1].get(hook)(event, { agentId: "main", sessionKey: main, ...ctx });
  }

  startTurn(prompt, { senderIsOwner = true, senderId, messages, ...ctx } = {}) {
    return this.emitHook(
      "before_agent_run",
      { prompt, senderIsOwner, senderId, messages },
      { trigger: "user", runId: randomUUID(), ...ctx },
    );
  }

  /** Resolves to the reason for a denial, or to "allowed". */
  async callTool(toolName, params, { toolCallId = randomUUID(), toolKind, ...ctx } = {}) {
    return (
      (await this.emitHook("before_tool_call", { toolName, params, toolCallId, toolKind }, ctx))?.blockReason ??
      "allowed"
    );
  }

  callExec(ctx) {
    return this.callTool("exec", { command: "make" }, ctx);
  }

  /** Resolves to what the model would read. */
  async deliverResult(toolName, text, { toolCallId = randomUUID(), ...ctx } = {}) {
    const event = { toolName, toolCallId, result: { content: [{ type: "text", text }] } };
    const { result } = await this.#copies[0].get("middleware")(event, { agentId: "main", sessionKey: main, ...ctx });
    await this.emitHook("after_tool_call", { toolName, toolCallId, result }, ctx);
    return result.content.map((block) => block.text).join("\n");
  }

  /** Resolves to what the user would read. */
  async sendReply(text) {
    return (await this.emitHook("reply_payload_sending", { kind: "final", payload: { text } }))?.payload.text ?? text;
  }

  async runCommand(name) {
    return (await this.emitHook(`/${name}`, { agentId: "main", sessionKey: main })).text;
  }

  #register() {
    const handlers = new Map();
    const appendLog = (line) => this.log.push(line);
    plugin.register({
      config: { plugins: { entries: { sluice: { hooks: { allowConversationAccess: true } } } } },
      pluginConfig: this.settings,
      logger: { debug: appendLog, info: appendLog, warn: appendLog, error: appendLog },
      runtime: {
        state: { resolveStateDir: () => this.state },
        agent: {
          resolveAgentWorkspaceDir: (_, agent) => (agent === "main" ? this.workspace : `${this.workspace}-${agent}`),
          session: {
            getSessionEntry: ({ sessionKey }) => ({
              spawnedBy: this.spawnedBy.get(sessionKey),
              forkSource: this.forkSources.get(sessionKey),
            }),
          },
        },
      },
      on: (name, hook) => handlers.set(name, hook),
      registerAgentToolResultMiddleware: (hook) => handlers.set("middleware", hook),
      registerTextTransforms: ({ output: [rule] }) =>
        handlers.set("output", (text) => text.replace(rule.from, rule.to)),
      registerCommand: ({ name, handler }) => handlers.set(`/${name}`, handler),
    });
    return handlers;
  }
}
