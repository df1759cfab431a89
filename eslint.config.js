import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "runs/", "**/.*/"] },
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
  { files: ["cli/serve/page/*.js"], languageOptions: { globals: globals.browser } },
];
