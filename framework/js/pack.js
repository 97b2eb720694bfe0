// Fills dist/ for `npm pack`, from the files that the server serves. It needs none of the tools.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const SERVED = "../reynard/client";
// That of src/served.ts. The URL of a packaged copy says nothing of where the server is.
const SERVED_ONLY = /^\/\/ pack\.js leaves[^;]*;\n/m;

mkdirSync("dist", { recursive: true });
for (const name of readdirSync(SERVED).filter((each) => each.startsWith("reynard"))) {
  writeFileSync(`dist/${name}`, readFileSync(`${SERVED}/${name}`, "utf8").replace(SERVED_ONLY, ""));
}
