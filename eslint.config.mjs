// Every JavaScript file is linted, apart from those of release 0.1.0, which came before the linter.
import js from "@eslint/js";
import globals from "globals";

const BEFORE_THE_LINTER = `basemap chart controls data days dom downloads hours levels-page levels
  main map-page markers notes numbers panels particulars reading risk-map route site-page
  site-table sites status verdict`.split(/\s+/);

export default [
  {
    ignores: [
      ...BEFORE_THE_LINTER.map((name) => `forecaster/publish/static/js/${name}.js`),
      ".venv/",
      "build/",
      "dist/",
      "var/",
    ],
  },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, L: "readonly" } },
    rules: {
      "array-callback-return": "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        { property: "innerHTML", message: "Build elements with dom.js, so that text stays text." },
      ],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
];
