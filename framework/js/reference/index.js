// Writes the reference pages of the browser client and the page kit. With --check, fails if one of them is stale.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { Api, blocks } from "./api.js";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const CLIENT = pathOf("../../reynard/client/reynard.d.ts");
const REALTIME = pathOf("../../reynard/client/reynard-realtime.d.ts");
const KIT = pathOf("../../reynard/web/kit/index.js");
const UNTYPED = pathOf("untyped.ts");
const BANNER = "<!-- Generated from the source's doc comments by `make reference`. Do not edit. -->";

const isClass = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Class);
const valuesIn = (exports) => [...exports.values()].filter((symbol) => symbol.flags & ts.SymbolFlags.Value && !isClass(symbol));
const isDeclaredIn = (symbol) => (member) => member.declarations[0].getSourceFile() === symbol.declarations[0].getSourceFile();

function clientPage(program) {
  const api = new Api(program, (name) => (["RoomEvents", "ClientEvents"].includes(name) ? "" : undefined));
  const [exports, untyped] = [new Map([...api.exportsOf(CLIENT), ...api.exportsOf(REALTIME)]), api.exportsOf(UNTYPED)];
  const classes = [...exports.values()].filter(isClass).map((symbol) => {
    const prefix = symbol.name.toLowerCase();
    const how = untyped.has(prefix) ? { type: api.typeOf(untyped.get(prefix)) } : { isMade: true, shows: isDeclaredIn(symbol) };
    return { isFirst: untyped.has(prefix), text: [`## ${symbol.name}`, api.members(symbol, prefix, how)] };
  });
  return blocks(
    "# The browser client's API",
    BANNER,
    "[The browser client](../browser-client.md) shows how to use these. `Interpolation` and `Prediction` are in `/reynard-realtime.js`, and " +
      "the rest is in `/reynard.js`. Each has its types beside it, as `.d.ts`.",
    "A `?` marks what may be left out. A type without a section, such as `Result`, stands for your game's own data. A method that is " +
      "[a request](requests.md) takes that request's keys, and that page says who may make it.",
    "## Functions",
    valuesIn(exports).map((symbol) => api.value(symbol)),
    classes.filter(({ isFirst }) => isFirst).map(({ text }) => text),
    "## RoomEvents",
    "`room.on` hears these for one room, and `client.on` for all.",
    api.events(exports.get("RoomEvents")),
    "## ClientEvents",
    "Only `client.on` hears these.",
    api.events(exports.get("ClientEvents"), exports.get("RoomEvents")),
    classes.filter(({ isFirst }) => !isFirst).map(({ text }) => text),
    "## Types",
    api.types(),
  );
}

function kitPage(program, clientText) {
  const api = new Api(program, (name) => (new RegExp(`^#+ ${name}$`, "m").test(clientText) ? "browser-api.md" : undefined));
  const exports = api.exportsOf(KIT);
  const elements = [...exports.values()].filter(isClass).map((symbol) => {
    const name = symbol.name.replace("Element", "").toLowerCase();
    // The base class calls these two.
    const shows = (member) => isDeclaredIn(symbol)(member) && !["build", "follow"].includes(member.name);
    return [`## reynard-${name}`, api.members(symbol, name, { shows })];
  });
  return blocks(
    "# The page kit's API",
    BANNER,
    "[The page kit](../page-kit.md) shows how to use these. All are in `/reynard-kit.js`. A `?` marks what may be left out.",
    elements,
    "## Exports",
    valuesIn(exports).sort((a, b) => a.name.localeCompare(b.name, "en")).map((symbol) => api.value(symbol)),
    "## Types",
    api.types(),
  );
}

const { options } = ts.getParsedCommandLineOfConfigFile(pathOf("../pages/tsconfig.json"), {}, ts.sys);
const compiled = ts.createProgram([CLIENT, REALTIME, KIT, UNTYPED, pathOf("../pages/served.d.ts")], options);
const client = clientPage(compiled);
for (const [name, text] of Object.entries({ "browser-api.md": client, "page-kit-api.md": kitPage(compiled, client) })) {
  const path = pathOf(`../../../docs/reference/generated/${name}`);
  if (existsSync(path) && readFileSync(path, "utf8") === `${text}\n`) continue;
  if (process.argv.includes("--check")) {
    console.error(`${name} is stale. Run \`make reference\`.`);
    process.exitCode = 1;
  } else writeFileSync(path, `${text}\n`);
}
