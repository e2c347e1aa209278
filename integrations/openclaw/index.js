// The plugin's entry point. OpenClaw serves without a plugin that throws while it
// loads, so this module imports none of the others until it can catch their errors.

import { createRequire } from "node:module";

/** @import { Api } from "./openclaw.js" */

const require = createRequire(import.meta.url);

export default {
  id: "sluice",

  /** @param {Api} api */
  register(api) {
    try {
      /** @type {unknown} */
      const plugin = require("./plugin.js");
      /** @type {typeof import("./plugin.js")} */ (plugin).registerPlugin(api);
    } catch (error) {
      const blockReason =
        "Sluice denies every call, because its plugin failed to load. The owner can repair it with `sluice install openclaw`.";
      api.on("before_tool_call", () => Promise.resolve({ block: true, blockReason }), {});
      api.logger.error(`sluice: ${blockReason} Cause: ${String(error)}`);
    }
  },
};
