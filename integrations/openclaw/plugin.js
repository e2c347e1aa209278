// Sluice for OpenClaw. The plugin translates the gateway's hooks into events and
// enforces the decisions. Every decision comes from the sluice program.

import { registerCommands } from "./commands.js";
import { getErrorMessage, Gateway, requestTimeoutMs, buildServiceVariables } from "./gateway.js";
import { Integrity } from "./integrity.js";
import { registerReplyHooks } from "./replies.js";
import { Reporter } from "./reporter.js";
import { Service } from "./service.js";
import { Sessions } from "./sessions.js";
import { registerToolHooks } from "./tools.js";
import { registerTurnHooks } from "./turns.js";

/** @import { Api } from "./openclaw.js" */
/** @typedef {{ gateway: Gateway, sessions: Sessions, service: Service, reporter: Reporter, integrity: Integrity, registerHook: Api["on"] }} Components */

/**
 * Registers every hook and command. If it throws, every call is denied, so it touches no file.
 * @param {Api} api
 */
export function registerPlugin(api) {
  const gateway = new Gateway(api);
  const sessions = new Sessions(gateway);
  const service = new Service(gateway, sessions);
  const reporter = new Reporter(gateway);
  const integrity = new Integrity(gateway, reporter);
  /** @type {Api["on"]} */
  const registerHook = (name, hook) => {
    // The host sends a reply whose hook timed out, so the plugin's timeouts must expire first.
    api.on(name, hook, { timeoutMs: 9 * requestTimeoutMs });
  };
  gateway.shared.serviceVariables = buildServiceVariables(gateway.settings);

  const components = { gateway, sessions, service, reporter, integrity, registerHook };
  registerTurnHooks(components);
  registerToolHooks(components);
  registerReplyHooks(components);
  registerCommands(components);

  registerHook("gateway_start", async () => {
    const warning = gateway.describeIgnoredVariables();
    if (warning) gateway.writeLog("warn", warning);
    const serviceCheck = service
      .sendRequest((client) => client.status())
      .then(
        () => {
          gateway.writeLog("info", "guarding this gateway");
        },
        (/** @type {unknown} */ error) => {
          gateway.writeLog("error", `only read-only tools will run: ${getErrorMessage(error)}`);
        },
      );
    await Promise.all([
      serviceCheck,
      ...(gateway.isLayerEnabled("integrity") ? [integrity.checkFiles(), integrity.checkTranscripts()] : []),
    ]);
  });
  registerHook("gateway_stop", () => service.stop());
}
