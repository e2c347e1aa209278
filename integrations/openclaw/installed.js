// `sluice install` rewrites this file to name its own program, directory and settings.
/** @type {{ command: string, state?: string, config?: string }} */
export const installed = { command: "sluice" };
