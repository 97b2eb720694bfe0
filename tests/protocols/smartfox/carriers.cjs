// What the vendor's client is given as its WebSocket. Both keep every packet from the server in `heard`.
const net = require("node:net");
const WebSocket = require("ws");

const heard = [];
const GOODBYE = Buffer.from("800014120003000163020000016103001a000170120000", "hex");

class TappedWebSocket extends WebSocket {
  constructor(url) {
    super(url);
    this.on("message", (data) => heard.push(Buffer.from(data).toString("base64")));
  }
}

/** Carries the packets over TCP. It merges those of one turn, and keeps the last byte back for the next. */
class TcpSocket {
  constructor(url) {
    this.unread = this.unsent = Buffer.alloc(0);
    this.socket = net.connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true });
    this.socket.on("connect", () => this.onopen());
    this.socket.on("close", () => this.onclose({}));
    this.socket.on("data", (data) => this.receive(data));
  }

  receive(data) {
    this.unread = Buffer.concat([this.unread, data]);
    while (this.unread.length >= 5) {
      const end = this.unread[0] & 8 ? 5 + this.unread.readUInt32BE(1) : 3 + this.unread.readUInt16BE(1);
      if (this.unread.length < end) return;
      const packet = this.unread.subarray(0, end);
      this.unread = this.unread.subarray(end);
      heard.push(packet.toString("base64"));
      this.onmessage({ data: new Uint8Array(packet).buffer });
    }
  }

  send(packet) {
    if (!this.unsent.length) setTimeout(() => this.flush());
    this.unsent = Buffer.concat([this.unsent, new Uint8Array(packet)]);
  }

  flush() {
    const size = Math.max(1, this.unsent.length - 1);
    this.socket.write(this.unsent.subarray(0, size));
    this.unsent = this.unsent.subarray(size);
    if (this.unsent.length) setTimeout(() => this.flush());
  }

  close() {
    this.send(GOODBYE);
  }
}

module.exports = { heard, carriers: { webSocket: TappedWebSocket, tcp: TcpSocket } };
