// The JavaScript client in Node.

import { createInterface } from "node:readline";
import { start } from "./orders.mjs";

createInterface({ input: process.stdin }).on("line", start(console.log));
