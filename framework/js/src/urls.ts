// Where the server is. A proxy may put it under any path.

// A game's page is at SERVER/ZONE/.
let defaultServer = "..";

export function setDefaultServer(url: string): void {
  defaultServer = url;
}

/** A path that ends in a slash is the server's root. Any other is that of its WebSocket. */
export function socketUrlOf(url?: string | URL): string {
  const page = globalThis.location?.href;
  if (!url && !page) throw new TypeError("Outside a browser, connect needs the server's URL.");
  const target = new URL(url || defaultServer, page);
  target.protocol = target.protocol.replace("http", "ws");
  if (target.pathname.endsWith("/")) target.pathname += "ws";
  return target.href;
}

/** Where the server's HTTP paths begin, with a slash at the end. */
export function rootUrlOf(socketUrl: string): string {
  const { origin, pathname } = new URL(socketUrl);
  return `${origin.replace("ws", "http")}${pathname.replace(/\/ws$/, "")}/`;
}

export function pollUrlOf(socketUrl: string): string {
  return `${rootUrlOf(socketUrl)}poll/`;
}
