// `sluice install` writes the client itself in place of this file.
export * from "../node/sluice.js";
