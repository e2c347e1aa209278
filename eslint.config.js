import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const untyped = ["eslint.config.js", "**/*.test.js", "**/test/**"];

export default defineConfig(
  globalIgnores([".cache", "dist"]),
  js.configs.recommended,
  { ignores: ["internal/service/httpapi/dashboard/**"], languageOptions: { globals: globals.node } },
  { files: ["internal/service/httpapi/dashboard/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.{js,ts}"],
    ignores: untyped,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
);
