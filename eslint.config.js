import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fuzz/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // Claude Code's mods run outside Node, so they get none of its globals.
  { files: ["hooks/**/*.js", "tests/**/*.js"], ignores: ["hooks/claude-code/**"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["crates/**/*.js"], languageOptions: { globals: globals.browser } },
];
