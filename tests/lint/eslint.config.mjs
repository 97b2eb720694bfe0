import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc knows the browser's globals, and reports any other name.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
];
