// Prints the time that the plugin adds to a tool call and a turn, and that of one run of the hook.

import { spawnSync } from "node:child_process";

import { FakeGateway } from "./fake.js";
import { sluice } from "./support.js";

async function measureLatency(name, rounds, work) {
  const times = [];
  for (let i = 0; i < rounds; i++) {
    const start = performance.now();
    await work(i);
    times.push(performance.now() - start);
  }
  const warm = times.slice(rounds / 5).sort((a, b) => a - b);
  console.log(
    `${name.padEnd(36)} median ${warm[warm.length >> 1].toFixed(1)} ms, p95 ${warm[Math.floor(warm.length * 0.95)].toFixed(1)} ms`,
  );
}

let stop;
const gateway = new FakeGateway({ after: (end) => (stop = end) });
const generateProse = (bytes) =>
  Array.from({ length: bytes / 40 }, (_, i) => `Order ${i} left the warehouse on time today.`)
    .join(" ")
    .slice(0, bytes);
const [small, large] = [generateProse(4096), generateProse(100_000)];
await gateway.emitHook("gateway_start");

await measureLatency("plugin: call and 4 KB result", 500, async (i) => {
  await gateway.callTool("exec", { command: `grep -rn order${i} src | head` });
  await gateway.deliverResult("exec", small);
});
await measureLatency("plugin: call and 100 KB result", 100, async (i) => {
  await gateway.callTool("read", { path: `orders${i}.txt` });
  await gateway.deliverResult("read", large);
});
await measureLatency("plugin: write of 100 KB", 50, (i) =>
  gateway.callTool("write", { path: `orders${i}.txt`, content: large }),
);
await measureLatency("plugin: start of a turn", 50, () => gateway.startTurn("How are the orders?", { sessionId: "s" }));

const runHook = (fields) =>
  spawnSync(sluice, ["hook", "claude-code"], {
    input: JSON.stringify({ session_id: "s", cwd: gateway.workspace, ...fields }),
  });
await measureLatency("hook: call", 100, (i) =>
  runHook({
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: `grep -rn order${i} src | head` },
  }),
);
await measureLatency("hook: 100 KB result", 100, () =>
  runHook({ hook_event_name: "PostToolUse", tool_name: "Read", tool_response: large }),
);
await measureLatency("baseline: starting true(1)", 100, () => spawnSync("true"));
await stop();
