import { lost } from "../refusal.js";
import type { Settings } from "../settings.js";
import { closeReason, Transport, type TransportOwner } from "./transport.js";

export class WebSocketTransport extends Transport {
  readonly name = "websocket";
  #socket: WebSocket | undefined;
  #closed: Promise<unknown> | undefined;

  constructor({ url, WebSocket: Socket, heartbeatInterval }: Settings, owner: TransportOwner) {
    super(owner);
    let socket: WebSocket;
    try {
      socket = this.#socket = new Socket(url) as WebSocket;
    } catch {
      // There is none, or the page's policy forbids it.
      queueMicrotask(() => this.drop(lost()));
      return;
    }
    socket.binaryType = "arraybuffer";
    this.#closed = new Promise((resolve) => socket.addEventListener("close", resolve));
    socket.addEventListener("open", () => this.opened(heartbeatInterval));
    // Node 20 hands over several frames in one go, and whoever awaits a page of rooms must get it before later changes.
    let turn = Promise.resolve();
    socket.addEventListener("message", ({ data }) => (turn = turn.then(() => this.received(data))));
    socket.addEventListener("close", ({ code }) => turn.then(() => this.drop(...closeReason(code))));
    // Some implementations report a failure to connect only as an error.
    socket.addEventListener("error", () => this.hasOpened || this.drop(lost()));
  }

  get isOpen() {
    return !this.hasEnded && this.#socket?.readyState === 1;
  }

  send(frame: string, packed?: ArrayBuffer) {
    this.#socket?.send(packed ?? frame);
  }

  protected hangUp(code: number) {
    this.#socket?.close(code);
    return this.#closed;
  }
}
