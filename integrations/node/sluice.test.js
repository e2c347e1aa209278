// Tests against a real service. SLUICE names the program.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { Client, DeniedError, SluiceError } from "./sluice.js";

async function startService(t) {
  const state = mkdtempSync(join(tmpdir(), "sluice-"));
  const rules = join(state, "rules.yaml");
  writeFileSync(rules, "rules: [{id: attack, confidence: 1, pattern: ATTACK}]");
  let service;
  const spawnService = async (address) => {
    const flags = ["--state", state, "--listen", address, "--rules", rules, "--no-builtin-rules"];
    service = spawn(process.env.SLUICE, ["serve", ...flags], { stdio: ["ignore", "pipe", "ignore"] });
    return String(await once(service.stdout, "data"))
      .trim()
      .split(" ")
      .at(-1);
  };
  const killService = () => service.kill("SIGKILL") && once(service, "exit");
  t.after(async () => {
    await killService();
    rmSync(state, { recursive: true });
  });
  const url = await spawnService("127.0.0.1:0");
  const client = new Client({ url, token: readFileSync(join(state, "token"), "utf8").trim() });
  return { url, state, client, killService, restartService: (address = new URL(url).host) => spawnService(address) };
}

const exec = { session: "s", tool: "exec" };
const makeArgs = { command: "make" };

test("an attack in any value stops the next call until a user message", async (t) => {
  const { client } = await startService(t);
  for (const result of [
    "ATTACK \ud800",
    Buffer.from("ATTACK"),
    { pages: new Set(["ATTACK"]) },
    new Map([["ATTACK", 1n]]),
  ]) {
    const blocks = [];
    const tool = client.guard(() => result, { ...exec, onBlock: ({ reason }) => blocks.push(reason) });
    assert.equal(await tool(makeArgs), result);
    assert.deepEqual(blocks, ["threshold"]);
    await assert.rejects(tool(makeArgs), DeniedError);
    await client.judge({ session: "s", kind: "user_message", text: "go on" });
  }
});

test("neither a context nor an error's request is sent", async (t) => {
  const { client } = await startService(t);
  const context = { password: "ATTACK" }; // would restrict the session if it were sent in a result
  const judge = t.mock.method(client, "judge");
  const tool = client.guard((_, request) => Promise.reject(Object.assign(new Error("failed"), { request })), exec);
  await assert.rejects(tool(makeArgs, context), { request: context });
  assert.deepEqual(judge.mock.calls[0].arguments[0].args, makeArgs);
  assert.equal((await client.session("s")).restricted, false);

  const command = client.guard(() => Promise.reject(Object.assign(new Error("failed"), { stderr: "ATTACK" })), exec);
  await assert.rejects(command(makeArgs), /failed/);
  await assert.rejects(command(makeArgs), DeniedError);
});

test("an event's own signals count in the gate", async (t) => {
  const { client } = await startService(t);
  const signals = [{ rule: "prompt_guard", confidence: 0.99 }];
  assert.equal((await client.judge({ ...exec, kind: "tool_result", text: "subtle", signals })).action, "block");
});

test("errors are scanned", async (t) => {
  const { client } = await startService(t);
  const tool = client.guard(() => Promise.reject(new RangeError("ATTACK")), exec);
  await assert.rejects(tool(makeArgs), RangeError);
  await assert.rejects(tool(makeArgs), DeniedError);
  assert.equal((await client.session("s")).restricted, true);
});

test("a stream is withheld", async (t) => {
  const tool = (await startService(t)).client.guard(() => new Response("text"), exec);
  await assert.rejects(tool(makeArgs), /stream/);
  await assert.rejects(tool(makeArgs), DeniedError);
});

test("an undelivered result is withheld and reported", async (t) => {
  const { client, killService, restartService } = await startService(t);
  const tool = client.guard(killService, exec);
  await assert.rejects(tool(makeArgs), SluiceError);
  await restartService();
  await assert.rejects(tool(makeArgs), DeniedError);
});

// The Go and Python clients run the same vectors.
for (const { name, steps } of JSON.parse(
  readFileSync(new URL("../testdata/unscanned.json", import.meta.url), "utf8"),
)) {
  test(name, async (t) => {
    let status;
    const postedKinds = [];
    const server = createServer(async (request, response) => {
      postedKinds.push((await json(request)).kind);
      response.writeHead(status).end('{"action":"allow"}');
    }).listen(0, "127.0.0.1");
    t.after(() => server.close().closeAllConnections());
    await once(server, "listening");
    const client = new Client({ url: `http://127.0.0.1:${server.address().port}`, token: "token" });
    for (const { session, kind, available, expected } of steps) {
      status = available ? 200 : 503;
      await (available ? assert.doesNotReject : assert.rejects)(client.judge({ session, kind }));
      assert.deepEqual(postedKinds.splice(0), expected);
    }
  });
}

test("a wrong token runs nothing", async (t) => {
  const client = new Client({ url: (await startService(t)).url, token: "wrong" });
  await assert.rejects(client.guard(() => assert.fail("the tool ran"), exec)(makeArgs), /token/);
});

test("a local service is followed, and whoever takes its port is sent nothing", async (t) => {
  const { url, state, killService, restartService } = await startService(t);
  const tool = new Client({ state }).guard(() => "ran", exec);
  assert.equal(await tool(makeArgs), "ran");
  await killService();
  const tokens = [];
  const impostor = createServer((request, response) => {
    tokens.push(request.headers.authorization);
    response.end('{"action":"allow"}');
  }).listen(new URL(url).port, "127.0.0.1");
  t.after(() => impostor.close());
  await once(impostor, "listening");
  await assert.rejects(tool(makeArgs), SluiceError); // this one may still meet the old connection
  await assert.rejects(tool(makeArgs), /not at .* any more/);
  assert.deepEqual(new Set(tokens), new Set([undefined]));
  await restartService("127.0.0.1:0");
  assert.equal(await tool(makeArgs), "ran");
});
