import { socketUrlOf } from "./urls.js";

export interface ConnectOptions {
  /**
   * The default, `auto`, is WebSocket, and HTTP polling where that does not get through. Finding out costs `connect`
   * one round trip, which `websocket` saves. Polling retries a failed request after pauses from 0.1 to 0.8 s, and
   * counts five failures in a row as a drop. A send without a response within `connectTimeout` has failed.
   */
  transport?: "auto" | "websocket" | "polling";
  /** The WebSocket class to use in place of the global one. */
  WebSocket?: new (url: string) => unknown;
  /** Seconds to wait for the connection. The default is 10. */
  connectTimeout?: number;
  /** Seconds of silence before the server is pinged, and again before it is given up. The default is 10. */
  heartbeatInterval?: number;
  /**
   * Whether to resume the session after a drop, with random pauses that grow to 5 s. If false, a drop closes the
   * client. The default is true.
   */
  reconnect?: boolean;
  /** Seconds after a drop at which to stop trying. The default is 120, or as long as one of the rooms waits. */
  reconnectTimeout?: number;
  /** How many requests may wait for a connection. Further ones fail with `busy`. The default is 500. */
  maxQueuedRequests?: number;
  /** Keeps the user's seats when the page goes, for `resume` to take up. The default is false. */
  surviveReload?: boolean;
  /** Has the browser remember the guest, so that a later visit is the same `user.key`. The default is false. */
  rememberGuest?: boolean;
}

export type TransportName = "websocket" | "polling";

/** The options with their defaults, and the URL of the server's WebSocket. */
export interface Settings extends Required<Omit<ConnectOptions, "reconnectTimeout">> {
  url: string;
  reconnectTimeout: number | undefined;
}

export function settingsFrom(url?: string | URL | ConnectOptions, options: ConnectOptions = {}): Settings {
  if (url && typeof url === "object" && !("href" in url)) return settingsFrom(undefined, url);
  const { WebSocket = globalThis.WebSocket, connectTimeout = 10, heartbeatInterval = 10 } = options;
  const { reconnect = true, reconnectTimeout, maxQueuedRequests = 500, surviveReload = false } = options;
  const { transport = "auto", rememberGuest = false } = options;
  const socketUrl = socketUrlOf(url);
  if (!["auto", "websocket", "polling"].includes(transport)) throw new TypeError(`There is no transport ${transport}.`);
  if (!WebSocket && transport === "websocket") throw new TypeError("There is no global WebSocket here. Pass one.");
  const patience = { connectTimeout, heartbeatInterval, reconnect, reconnectTimeout, maxQueuedRequests };
  return { url: socketUrl, transport, WebSocket, surviveReload, rememberGuest, ...patience };
}
