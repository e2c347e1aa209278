// What this release keeps on disk, which every later one must read.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Sessions } from "../sessions.js";
import { getSharedState } from "../shared.js";
import { createHomeDirectory } from "./support.js";

function createSessions(t) {
  const state = createHomeDirectory();
  t.after(() => rmSync(state, { recursive: true }));
  const home = "/home/owner/.openclaw";
  const api = { runtime: { agent: { session: { getSessionEntry: () => undefined } } } };
  return {
    directory: join(state, "openclaw"),
    sessions: new Sessions({ state, home, api, shared: getSharedState(home) }),
  };
}

test("format 1 is read whole", (t) => {
  const { directory, sessions } = createSessions(t);
  cpSync(new URL("testdata/v1", import.meta.url), join(directory, "v1"), { recursive: true });
  assert.equal(sessions.resolveName({ sessionKey: "main" }), "0a1b2c3d/main#1");
  assert.equal(sessions.takeEndedSession("main"), "0a1b2c3d/main");
  assert.equal(sessions.getConstant("canary"), "the canary");
  assert.ok(sessions.isUnscanned("0a1b2c3d/main#1"));
});

test("a newer format is rejected and left as it is", (t) => {
  const { directory, sessions } = createSessions(t);
  mkdirSync(join(directory, "v2"), { recursive: true });
  assert.throws(() => sessions.resolveName({ sessionKey: "main" }), /from a newer Sluice/);
  assert.throws(() => sessions.initConstant("canary", "another"), /from a newer Sluice/);
  assert.deepEqual(readdirSync(directory, { recursive: true }), ["v2"]);
});
