// The Vite plug-in, "reynard/vite". It is plain JavaScript, so that packing needs no compiler.

import { spawn } from "node:child_process";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";

// Vite loads this module again when its configuration changes, and the players should not notice.
const shared = /** @type {{ reynardServers?: Map<string, Promise<string>> }} */ (globalThis);
const servers = (shared.reynardServers ??= new Map());

/**
 * Gives the server's URL once it is ready. It lasts as long as this process, and the other way round.
 * @type {(options: string[]) => Promise<string>}
 */
function startServer(options) {
  const server = spawn("reynard", ["serve", "--reload", "--port=0", ...options], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  // Node would die of these without an "exit". A closed terminal sends the first, which only makes Reynard reload.
  process.on("SIGHUP", () => process.exit(129));
  process.on("SIGINT", () => process.exit(130));
  server.on("exit", (status) => process.exit(status ?? 1));
  return new Promise((resolve, reject) => {
    server.on("error", ({ message }) => reject(new Error(`Cannot run reynard (${message}). Is its Python environment active?`)));
    createInterface(server.stdout).on("line", (line) => {
      const url = /^Reynard is ready\. Open (\S+)/.exec(line)?.[1];
      // The address to open is Vite's.
      if (url === undefined) console.log(line);
      else resolve(url);
    });
  });
}

/**
 * Under the zone's path, what is no file of Vite's may be one of the zone's HTTP routes.
 * @type {(target: string) => import("vite").Connect.NextHandleFunction}
 */
function forwardTo(target) {
  return (asked, answer, next) => {
    if (asked.url?.split("?")[0].endsWith(".html")) return next();
    const hops = [asked.headers["x-forwarded-for"] ?? [], asked.socket.remoteAddress].flat();
    const headers = { ...asked.headers, "x-forwarded-for": hops.join(",") };
    const forwarded = request(target, { path: asked.originalUrl, method: asked.method, headers }, (reply) => {
      pipeline(reply, answer.writeHead(reply.statusCode ?? 502, reply.headers), () => {});
    });
    asked.pipe(forwarded).on("error", next);
  };
}

/**
 * As Reynard does, but only once there is a build for it to serve.
 * @type {(base: string) => import("vite").Connect.NextHandleFunction}
 */
function addSlashTo(base) {
  return ({ url = "" }, answer, next) => {
    const [path] = url.split("?");
    if (`${path}/` !== base) return next();
    answer.writeHead(302, { location: base + url.slice(path.length) }).end();
  };
}

/** @type {typeof import("./types.js").default} */
export default function reynard({ zone, config = "server.yaml", types }) {
  const base = `/${encodeURIComponent(zone)}/`;
  /** @type {string | undefined} */
  let target;
  return {
    name: "reynard",
    async config(_, { command, mode, isPreview }) {
      // With relative URLs, the build works under any path.
      if (command === "build" || isPreview || mode === "test") return { base: "./" };
      const options = [...(types === undefined ? [] : [`--types=${types}`]), "--", config];
      if (!servers.has(config)) servers.set(config, startServer(options));
      target = await servers.get(config);
      // Without `xfwd`, Reynard would take every visitor of `vite --host` for somebody on its own machine.
      const proxy = { [`^(?!${base.replace(/[.*()]/g, "\\$&")}|/(\\?|$))`]: { target, ws: true, xfwd: true } };
      return { base, appType: "mpa", clearScreen: false, server: { proxy } };
    },
    configureServer({ middlewares }) {
      middlewares.use(addSlashTo(base));
      return () => void (target && middlewares.use(forwardTo(target)));
    },
    // This shows the server's errors on the page.
    transformIndexHtml: () => (target ? [{ tag: "script", attrs: { type: "module", src: "/development.js" } }] : []),
  };
}
