import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "runs/", "site/", "**/.*/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Saved games and links are other people's text, which must never become markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["web/page/*", "web/site/*"].map((folder) => `${folder}.{js,mjs}`),
    languageOptions: { globals: globals.browser },
  },
  { files: ["web/*.mjs", "tests/**/*.mjs"], languageOptions: { globals: globals.node } },
];
