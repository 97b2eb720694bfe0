// Compiles src/, and bundles it into the files that the server serves. With --check, fails if one of those is stale.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

const BANNER = "// The Reynard client, generated from framework/js/src by `make js`. Do not edit.";

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

async function bundle(input) {
  const plugins = input.endsWith(".d.ts") ? [dts()] : [];
  // The realtime module's types name the client's own Room, since a copy would be another class.
  const external = (id) => id === "../index.js";
  // Any warning, such as of an import cycle, is a failure.
  const built = await rollup({ input, plugins, external, onwarn: ({ message }) => fail(message) });
  const { output } = await built.generate({ format: "es", banner: BANNER, paths: () => "./reynard.js" });
  // The plug-in forgets that the features' classes are exported only as types.
  return output[0].code.replace(/^export \{.*/m, (names) => names.replace(/\w+Calls, /g, ""));
}

const inputs = {
  "reynard.js": "build/served.js",
  "reynard.d.ts": "build/index.d.ts",
  "reynard-realtime.js": "build/realtime/index.js",
  "reynard-realtime.d.ts": "build/realtime/index.d.ts",
};

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync("build", { recursive: true, force: true });
if (spawnSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" }).status !== 0) process.exit(1);
for (const [name, input] of Object.entries(inputs)) {
  const [path, code] = [`../reynard/client/${name}`, await bundle(input)];
  if (existsSync(path) && readFileSync(path, "utf8") === code) continue;
  if (process.argv.includes("--check")) fail(`${name} is stale. Run \`make js\`.`);
  else writeFileSync(path, code);
}
