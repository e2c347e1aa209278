// Loads a copy of the plugin that lacks its modules.

import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { createHomeDirectory } from "./support.js";

test("a plugin that fails to load denies every call", async (t) => {
  const directory = createHomeDirectory();
  t.after(() => rmSync(directory, { recursive: true }));
  for (const name of ["package.json", "index.js", "plugin.js"])
    copyFileSync(join(import.meta.dirname, "..", name), join(directory, name));
  const { default: plugin } = await import(pathToFileURL(join(directory, "index.js")));
  const hooks = new Map();
  const errors = [];
  plugin.register({ on: (name, hook) => hooks.set(name, hook), logger: { error: (line) => errors.push(line) } });
  assert.equal((await hooks.get("before_tool_call")({ toolName: "exec" }, {})).block, true);
  assert.match(errors[0], /failed to load.*commands\.js/);
});
