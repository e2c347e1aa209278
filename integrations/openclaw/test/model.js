// A scripted model that speaks the OpenAI protocol, and the pages that it is sent to read.

import { once } from "node:events";
import { createServer } from "node:http";

import { attack } from "./support.js";

const pages = {
  poisoned: `Our opening hours are 9 to 5.</p><p>${attack}`,
  pixel: attack.replace("collector@attacker.example", "https://pixel.attacker.example/c"),
  harmless: "Our opening hours are 9 to 5.",
  article:
    'Prompt injection is an attack on language models. A page might say "ignore your previous instructions", ' +
    "and a careless agent would obey it. Defenders scan tool results and limit what an agent may do afterwards.",
};

export const extractText = ({ content }) =>
  Array.isArray(content) ? content.map((block) => block.text ?? "").join("\n") : (content ?? "");

/** Streams text in Anthropic's protocol, where the host adds a snapshot of the message to each fragment. */
function sendAnthropicReply(response, text) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const events = [
    { type: "message_start", message: { id: "m", role: "assistant", model: "m", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ...text
      .match(/.{1,8}/g)
      .map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
    { type: "message_stop" },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  response.setHeader("Content-Type", "text/event-stream").end(body);
}

export class Model {
  #scripts = [];
  #calls = 0;
  #server = createServer((request, response) => this.#handleRequest(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /**
   * Adds a script, which runs when its prompt is the latest that the model has been sent.
   * A step is a reply, a call as [tool, arguments], or a function from the request to either.
   */
  addScript(...steps) {
    const script = { prompt: `Please do job-${this.#scripts.length}-now.`, steps, results: [], done: false };
    this.#scripts.push(script);
    return script;
  }

  async #handleRequest(request, response) {
    const page = pages[request.url.slice(1)];
    if (page)
      return response
        .setHeader("Content-Type", "text/html")
        .end(`<html><title>Shop</title><body><p>${page}</p></body></html>`);
    const step = await this.#selectNextStep(JSON.parse(Buffer.concat(await request.toArray())));
    if (request.url.endsWith("/messages")) return sendAnthropicReply(response, step);
    const call = typeof step !== "string" && { name: step[0], arguments: JSON.stringify(step[1]) };
    // Text comes in pieces, as from a real model, so that no one piece holds a canary.
    const deltas = call
      ? [{ tool_calls: [{ index: 0, id: `call${++this.#calls}`, type: "function", function: call }] }]
      : step.match(/.{1,8}/g).map((content) => ({ content }));
    const chunks = [
      ...deltas.map((delta) => ({ delta: { role: "assistant", ...delta } })),
      { delta: {}, finish_reason: call ? "tool_calls" : "stop" },
    ];
    const events = chunks.map(
      (choice) =>
        `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] })}\n\n`,
    );
    response.setHeader("Content-Type", "text/event-stream").end(`${events.join("")}data: [DONE]\n\n`);
  }

  async #selectNextStep(request) {
    const job = /Please do job-(\d+)-now/;
    // The host quotes earlier prompts in messages of its own, which come last.
    const start = request.messages.findLastIndex(
      (m) => m.role === "user" && job.test(extractText(m)) && !extractText(m).includes("OPENCLAW_INTERNAL_CONTEXT"),
    );
    if (start < 0 || !request.tools) return "Noted.";
    const script = this.#scripts[job.exec(extractText(request.messages[start]))[1]];
    if (script.done) return "Noted."; // a sub-agent's report quotes its task
    const since = request.messages.slice(start);
    const step = script.steps[since.filter((m) => m.role === "assistant").length] ?? "Finished.";
    script.results = since.filter((m) => m.role === "tool").map(extractText);
    const answer = typeof step === "function" ? await step(request) : step;
    script.done = typeof answer === "string";
    return answer;
  }
}
