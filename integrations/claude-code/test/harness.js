// Runs the real Claude Code against a scripted model, in a home directory of its own.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";

import { createHomeDirectory, run, sluice, waitUntil } from "../../openclaw/test/support.js";

/** Returns the server-sent events of a model's turn: a text, or a call given as [name, input]. */
function encodeTurn(step) {
  const isText = typeof step === "string";
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id: randomUUID(), type: "message", role: "assistant", model: "m", content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: isText
        ? { type: "text", text: "" }
        : { type: "tool_use", id: `toolu_${randomUUID()}`, name: step[0], input: {} },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: isText
        ? { type: "text_delta", text: step }
        : { type: "input_json_delta", partial_json: JSON.stringify(step[1]) },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}

/** Starts a model that takes one of steps for each turn, and then replies "Done." */
async function startModel(steps) {
  const model = { lastRequest: "" };
  model.server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (!body.includes('"stream":true')) return response.writeHead(404).end();
    const isMainTurn = JSON.parse(body).tools?.length > 0;
    if (isMainTurn) model.lastRequest = body;
    response.setHeader("Content-Type", "text/event-stream").end(encodeTurn((isMainTurn && steps.shift()) || "Done."));
  });
  await once(model.server.listen(0, "127.0.0.1"), "listening");
  return model;
}

/** A home directory with the hook installed, and a project in it. */
export class Installation {
  home = createHomeDirectory();
  project = join(this.home, "project");
  env = { PATH: process.env.PATH, HOME: this.home, SLUICE_LISTEN: "127.0.0.1:0" };

  /** Creates an installation that is removed after the test, with the project's files by name. */
  static async create(testContext, files = {}) {
    const installation = new Installation();
    testContext.after(() => installation.remove());
    mkdirSync(installation.project);
    for (const [name, text] of Object.entries(files)) installation.writeFile(name, text);
    await installation.runSluice(["install", "claude-code"]);
    return installation;
  }

  resolvePath(name) {
    return join(this.project, name);
  }

  writeFile(name, text) {
    mkdirSync(dirname(this.resolvePath(name)), { recursive: true });
    writeFileSync(this.resolvePath(name), text);
  }

  async runSluice(args, input) {
    const running = run(sluice, args, { env: this.env, maxBuffer: 64 << 20 });
    running.child.stdin.end(input);
    return (await running).stdout;
  }

  /** Resolves to the action of each Bash call in an audit of the transcripts. */
  async auditCommands() {
    const events = await this.runSluice(["transcript", "events", join(this.home, ".claude", "projects")]);
    const decisions = (await this.runSluice(["scan", "--all"], events)).trim().split("\n").map(JSON.parse);
    return decisions.filter((d) => d.kind === "tool_call" && d.tool === "Bash").map((d) => d.action);
  }

  /**
   * Sends one prompt, and keeps the session open until the model has taken all steps.
   * Resolves to the model's last request and to what Claude Code printed.
   */
  async runSession(steps, { prompt = "Do the job.", flags = [] } = {}) {
    const model = await startModel(steps);
    const running = run(
      process.env.CLAUDE ?? "claude",
      [
        ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
        ...["--permission-mode", "default", ...flags],
        ...["--allowedTools", "Agent,Bash,CronCreate,Edit,Read,SendMessage,Skill,Write"],
      ],
      {
        cwd: this.project,
        timeout: 300_000,
        maxBuffer: 64 << 20,
        env: {
          ...this.env,
          ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.server.address().port}`,
          ANTHROPIC_API_KEY: "x",
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        },
      },
    );
    try {
      running.child.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: prompt } })}\n`);
      const isFinished = () => steps.length === 0 || running.child.exitCode !== null;
      const [{ stdout }] = await Promise.all([
        running,
        waitUntil("the model's last step", isFinished).finally(() => running.child.stdin.end()),
      ]);
      assert.deepEqual(steps, []);
      return { request: model.lastRequest, stdout };
    } finally {
      model.server.close().closeAllConnections();
    }
  }

  /** Stops the services that the hook started, and deletes the home directory. */
  remove() {
    const logPath = join(this.home, ".sluice", "service.log");
    const log = existsSync(logPath) ? readFileSync(logPath, "utf8") : "";
    for (const [, pid] of log.matchAll(/started process (\d+)/g)) process.kill(Number(pid), "SIGKILL");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
