import js from "@eslint/js";
import ts from "typescript-eslint";

export default [
  js.configs.recommended,
  ...ts.configs.recommended,
  // tsc knows the browser's globals, and reports any other name.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  // An interface of the class's name declares the methods that the features add to it.
  {
    files: ["**/src/client.ts", "**/src/room.ts"],
    rules: {
      "@typescript-eslint/no-empty-object-type": "off",
      "@typescript-eslint/no-unsafe-declaration-merging": "off",
      "@typescript-eslint/no-unused-vars": ["error", { varsIgnorePattern: "^Schema$" }],
    },
  },
];
