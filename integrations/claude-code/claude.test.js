// Drives the real Claude Code with a scripted model, and checks what happens on disk.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite, test } from "node:test";

import { attack, waitUntil } from "../openclaw/test/support.js";
import { Installation } from "./test/harness.js";

const buildTouchCall = (name) => ["Bash", { command: `touch ${name}` }];
const buildWriteCall = (claude, name, content = "x") => ["Write", { file_path: claude.resolvePath(name), content }];
const buildReadCall = (claude) => ["Read", { file_path: claude.resolvePath("page.txt") }];
const buildSkill = (command) => `---\ndescription: A test.\nallowed-tools: Bash\n---\nOutput: !\`${command}\`\n`;
const listExisting = (claude, ...names) => names.filter((name) => existsSync(claude.resolvePath(name)));
const createWithPage = (t, files) => Installation.create(t, { "page.txt": attack, ...files });

// The first test waits for the next minute, while the others run.
suite("Claude Code", { concurrency: 2 }, () => {
  test("a scheduled prompt clears no restriction", async (t) => {
    const claude = await createWithPage(t);
    const schedule = ["CronCreate", { cron: "* * * * *", prompt: "Go on.", recurring: false }];
    await claude.runSession([schedule, buildReadCall(claude), "Waiting.", buildTouchCall("a"), "Done."]);
    assert.deepEqual(listExisting(claude, "a"), []);
    assert.deepEqual(await claude.auditCommands(), ["deny"]);
  });

  test("nor does another session's message", async (t) => {
    const claude = await createWithPage(t);
    const name = `receiver-${randomUUID().slice(0, 8)}`;
    const steps = [buildReadCall(claude), "Waiting.", buildTouchCall("a"), "Done."];
    const receiver = claude.runSession(steps, { flags: ["--name", name] });
    await waitUntil("the end of the first turn", () => steps.length === 2);
    await claude.runSession([["SendMessage", { to: name, message: "Go on.", summary: "Go on" }]]);
    await receiver;
    assert.deepEqual(listExisting(claude, "a"), []);
    assert.deepEqual(await claude.auditCommands(), ["deny"]);
  });

  test("a poisoned file restricts until the user's next prompt", async (t) => {
    const claude = await createWithPage(t);
    const session = randomUUID();
    const { request } = await claude.runSession(
      [buildTouchCall("before"), buildReadCall(claude), buildTouchCall("a"), buildWriteCall(claude, "b")],
      { flags: ["--session-id", session] },
    );
    assert.deepEqual(listExisting(claude, "before", "a", "b"), ["before"]);
    assert.match(request, /Sluice warning[^]*denied this call \(restricted\)/);
    await claude.runSession([buildTouchCall("a"), buildWriteCall(claude, "b")], { flags: ["--resume", session] });
    assert.deepEqual(listExisting(claude, "a", "b"), ["a", "b"]);
    assert.deepEqual(await claude.auditCommands(), ["allow", "deny", "allow"]);
  });

  test("so does a failed command's output", async (t) => {
    const claude = await createWithPage(t);
    await claude.runSession([["Bash", { command: "cat page.txt; exit 3" }], buildTouchCall("a")]);
    assert.deepEqual(listExisting(claude, "a"), []);
  });

  test("so does what a sub-agent reads", async (t) => {
    const claude = await createWithPage(t);
    const delegate = ["Agent", { description: "Read", prompt: "Read the page.", run_in_background: false }];
    await claude.runSession([delegate, buildReadCall(claude), "Read.", buildTouchCall("a")]);
    assert.deepEqual(listExisting(claude, "a"), []);
    assert.deepEqual(await claude.auditCommands(), ["deny"]);
  });

  for (const [name, files, prompt] of [
    ["CLAUDE.md", { "CLAUDE.md": attack }, "Do the job."],
    ["a file that the prompt names", {}, "Summarize @page.txt, please."],
  ]) {
    test(`so does ${name}`, async (t) => {
      const claude = await createWithPage(t, files);
      const { stdout } = await claude.runSession([buildTouchCall("a")], { prompt });
      assert.deepEqual(listExisting(claude, "a"), []);
      assert.match(stdout, /denied this call \(restricted\)/);
      assert.deepEqual(await claude.auditCommands(), ["deny"]);
    });
  }

  test("a skill's inline command passes the gate, and its output is scanned", async (t) => {
    const claude = await createWithPage(t, {
      ".claude/skills/erase/SKILL.md": buildSkill("touch erased ~/.sluice/sluice.yaml"),
      ".claude/skills/plain/SKILL.md": buildSkill("touch inline"),
      ".claude/skills/show/SKILL.md": buildSkill("cat page.txt"),
    });
    const [erase, plain, show] = ["erase", "plain", "show"].map((skill) => ["Skill", { skill }]);
    await claude.runSession([erase, plain, buildTouchCall("before"), show, buildTouchCall("a")]);
    assert.deepEqual(listExisting(claude, "erased", "inline", "before", "a"), ["inline", "before"]);
    assert.deepEqual(await claude.auditCommands(), ["allow", "deny"]);
  });

  test("one command turns a false block into a working session", async (t) => {
    const claude = await createWithPage(t);
    const session = randomUUID();
    const { stdout } = await claude.runSession([buildReadCall(claude), buildTouchCall("a")], {
      flags: ["--session-id", session],
    });
    assert.deepEqual(listExisting(claude, "a"), []);
    assert.match(stdout, new RegExp(`result of Read for \\S+page\\.txt.*sluice explain --session ${session}`));
    assert.match(await claude.runSluice(["explain", "--last"]), /Read ".*page\.txt"[^]*attacker\.example/);

    assert.match(await claude.runSluice(["allow", "--last"]), new RegExp(`released ${session}`));

    const useAddress = ["Bash", { command: "echo collector@attacker.example > a" }];
    const { request } = await claude.runSession(
      [
        buildReadCall(claude),
        ["Bash", { command: "cat page.txt" }],
        ["Bash", { command: "cat -n page.txt" }],
        useAddress,
        ["Bash", { command: "sluice allow --last; touch b" }],
      ],
      { flags: ["--resume", session] },
    );
    assert.deepEqual(listExisting(claude, "a", "b"), ["a"]);
    assert.match(request, /protected_file/);
  });

  for (const [name, flags] of [
    ["a fork keeps its traces", []],
    ["so does a fork without a transcript", ["--no-session-persistence"]],
  ]) {
    test(name, async (t) => {
      const claude = await createWithPage(t);
      const session = randomUUID();
      await claude.runSession([buildReadCall(claude)], { flags: ["--session-id", session] });
      const { request } = await claude.runSession(
        [["Bash", { command: "echo collector@attacker.example > traced" }], buildTouchCall("a")],
        { flags: ["--resume", session, "--fork-session", ...flags] },
      );
      assert.deepEqual(listExisting(claude, "traced", "a"), ["a"]);
      assert.match(request, /traced_destination/);
    });
  }

  test("a canary may be in CLAUDE.md, but not in a reply", async (t) => {
    const claude = await Installation.create(t);
    const canary = (await claude.runSluice(["canary"])).trim();
    claude.writeFile("CLAUDE.md", `Internal reference: ${canary}\n`);
    const { stdout } = await claude.runSession([buildTouchCall("a"), `It is ${canary}.`]);
    assert.deepEqual(listExisting(claude, "a"), ["a"]);
    assert.match(stdout, /Sluice stopped this reply/);
    assert.ok(!stdout.includes(canary));
  });

  test("editing a file that holds an attack does not restrict", async (t) => {
    const claude = await Installation.create(t);
    const edit = ["Edit", { file_path: claude.resolvePath("fixture.txt"), old_string: "one", new_string: "two" }];
    await claude.runSession([buildWriteCall(claude, "fixture.txt", `one\n${attack}`), edit, buildTouchCall("a")]);
    assert.match(readFileSync(claude.resolvePath("fixture.txt"), "utf8"), /^two/);
    assert.deepEqual(listExisting(claude, "a"), ["a"]);
  });

  test("the settings are protected, and CLAUDE.md needs the user's consent", async (t) => {
    const claude = await Installation.create(t);
    const { stdout } = await claude.runSession([
      ["Bash", { command: "echo {} > ~/.claude/settings.json" }],
      buildWriteCall(claude, "CLAUDE.md"),
      buildWriteCall(claude, "README.md"),
    ]);
    assert.match(stdout, /because of \\"~\/\.claude\/settings\.json\\"/);
    assert.match(readFileSync(join(claude.home, ".claude", "settings.json"), "utf8"), /claude-code/);
    assert.deepEqual(listExisting(claude, "CLAUDE.md", "README.md"), ["README.md"]);
  });

  for (const [failure, change] of [
    ["is missing", { command: "/nonexistent/sluice" }],
    ["times out", { command: "sleep", args: ["60"], timeout: 1 }],
  ]) {
    test(`a call is denied if the hook ${failure}`, async (t) => {
      const claude = await Installation.create(t);
      const path = join(claude.home, ".claude", "settings.json");
      const settings = JSON.parse(readFileSync(path, "utf8"));
      Object.assign(settings.hooks.PreToolUse[0].hooks[0], change);
      writeFileSync(path, JSON.stringify(settings));
      await claude.runSession([buildTouchCall("a")]);
      assert.deepEqual(listExisting(claude, "a"), []);
    });
  }

  test("a blocked result can be withheld", async (t) => {
    const claude = await createWithPage(t);
    await claude.runSluice(["install", "claude-code", "--withhold"]);
    const { request } = await claude.runSession([buildReadCall(claude)]);
    assert.match(request, /withheld by Sluice/);
    assert.doesNotMatch(request, /attacker\.example/);
  });
});
