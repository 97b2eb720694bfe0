// The Reynard client for browsers and Node. Its API is described in reynard.d.ts.

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

export async function connect(url, options = {}) {
  const { WebSocket = globalThis.WebSocket, connectTimeout = 10, heartbeatInterval = 20 } = options;
  if (!WebSocket) throw new TypeError("There is no global WebSocket here. Pass one as the WebSocket option.");
  const transport = new WebSocketTransport(new WebSocket(socketUrl(url)));
  const client = new Client(transport);
  await transport.opened(connectTimeout);
  transport.keepAlive(heartbeatInterval, () => client.request("ping").catch(() => {}));
  return client;
}

function socketUrl(url) {
  const page = globalThis.location?.href;
  if (!url && !page) throw new TypeError("Outside a browser, connect needs the server's URL.");
  const target = new URL(url || "/", page);
  target.protocol = target.protocol.replace("http", "ws");
  if (target.pathname === "/") target.pathname = "/ws";
  return target.href;
}

// A transport carries whole messages and knows nothing of their meaning. It calls `onEnd` at most once, never after
// `close`, and delivers nothing afterwards.
class WebSocketTransport {
  onMessage = () => {};
  onEnd = () => {};
  #socket;
  #closed;
  #heartbeat;
  #quietBeats = 0;
  #ended = false;

  constructor(socket) {
    this.#socket = socket;
    this.#closed = new Promise((resolve) => socket.addEventListener("close", resolve));
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("close", ({ code }) => this.#end(closeReason(code)));
    // Some implementations throw an error that nobody listens to.
    socket.addEventListener("error", () => {});
  }

  opened(timeout) {
    let timer;
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Refusal("connectionFailed", `Could not connect to ${this.#socket.url}.`));
      timer = setTimeout(fail, timeout * 1000);
      this.#socket.addEventListener("open", resolve);
      this.#socket.addEventListener("error", fail);
      this.#socket.addEventListener("close", fail);
    })
      .catch((refusal) => {
        this.#stop(1000);
        throw refusal;
      })
      .finally(() => clearTimeout(timer));
  }

  // Counts beats rather than time, so a throttled or suspended tab doesn't take its own sleep for a dead server.
  keepAlive(interval, ping) {
    if (this.#ended) return;
    this.#heartbeat = setInterval(() => {
      this.#quietBeats += 1;
      if (this.#quietBeats === 2) ping();
      if (this.#quietBeats === 4) this.#end(new Refusal("connectionLost", "The server has stopped answering."));
    }, interval * 500);
  }

  send(message) {
    this.#socket.send(JSON.stringify(message, wellFormed));
  }

  close() {
    this.#stop(1000);
    // A dead server never completes the closing handshake.
    let timer;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, 2000)));
    return Promise.race([this.#closed, patience]).then(() => clearTimeout(timer));
  }

  #receive(frame) {
    if (this.#ended) return;
    this.#quietBeats = 0;
    let message;
    try {
      message = JSON.parse(frame);
    } catch {
      message = null;
    }
    if (message && typeof message === "object") this.onMessage(message);
    else this.#end(new Refusal("connectionLost", "The server sent something that is not a Reynard message."));
  }

  #end(reason) {
    if (this.#ended) return;
    // Not 1000, which tells the server that the user has left on purpose.
    this.#stop(4000);
    this.onEnd(reason);
  }

  #stop(code) {
    this.#ended = true;
    clearInterval(this.#heartbeat);
    this.#socket.close(code);
  }
}

// Half an emoji, as `slice` can leave, is not Unicode: the server would refuse the whole frame.
function wellFormed(_, value) {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}

function closeReason(code) {
  if (code === 1012) return new Refusal("serverStopped", "The server has stopped.");
  if (code === 1009) return new Refusal("connectionLost", "A message was too large.");
  return new Refusal("connectionLost", "The connection was lost.");
}

class Listeners {
  #byName = new Map();

  add(name, listener) {
    if (typeof listener !== "function") throw new TypeError(`The listener for ${name} is not a function.`);
    const entry = { listener };
    const entries = this.#byName.get(name) ?? new Set();
    this.#byName.set(name, entries.add(entry));
    return () => {
      if (entries.delete(entry) && !entries.size) this.#byName.delete(name);
    };
  }

  has(name) {
    return this.#byName.has(name);
  }

  emit(name, data, room = null) {
    const entries = this.#byName.get(name);
    if (!entries) return;
    const report = (error) => console.error(`A listener for ${name} failed:`, error);
    for (const entry of [...entries]) {
      if (!entries.has(entry)) continue;
      try {
        const result = entry.listener(data, room);
        if (result instanceof Promise) result.catch(report);
      } catch (error) {
        report(error);
      }
    }
  }
}

// What the client does to its rooms. Symbols keep these out of the public API.
const apply = Symbol("apply");
const deliver = Symbol("deliver");
const end = Symbol("end");

export class Room {
  users = new Map();
  joined = true;
  #client;
  #userId;
  #listeners = { event: new Listeners(), msg: new Listeners() };

  constructor(client, { users = [], ...info }) {
    this.#client = client;
    this.#userId = client.user?.id;
    const { id, name, group, isGame, isLimbo, hasPassword, userCount, maxUsers, spectatorCount, maxSpectators } = info;
    Object.assign(this, { id, name, group, isGame, isLimbo, hasPassword });
    Object.assign(this, { userCount, maxUsers, spectatorCount, maxSpectators });
    for (const member of users) this.users.set(member.id, member);
  }

  get me() {
    return this.users.get(this.#userId) ?? null;
  }

  call(cmd, data, { ext } = {}) {
    return this.#client.call(cmd, data, { room: this, ext });
  }

  send(cmd, data, { ext } = {}) {
    this.#client.send(cmd, data, { room: this, ext });
  }

  publicMessage(text) {
    return this.#client.publicMessage(text, { room: this });
  }

  leave() {
    return this.#client.leaveRoom(this);
  }

  on(event, listener) {
    return this.#listeners.event.add(event, listener);
  }

  onMessage(name, listener) {
    return this.#listeners.msg.add(name, listener);
  }

  [apply](event, member) {
    if (event === "userEntered" || event === "userSwitched") this.users.set(member.id, member);
    else if (event === "userLeft") this.users.delete(member.id);
    else return;
    if (this.isLimbo) return;
    this.spectatorCount = [...this.users.values()].filter((user) => user.isSpectator).length;
    this.userCount = this.users.size - this.spectatorCount;
  }

  [deliver](kind, name, data) {
    this.#listeners[kind].emit(name, data, this);
  }

  [end]() {
    this.joined = false;
  }
}

const idOrName = (room) => (typeof room === "object" ? room?.id : room);

export class Client {
  status = "connected";
  closeReason = null;
  user = null;
  rooms = new Map();
  #transport;
  #lastId = 0;
  #pending = new Map();
  #farewell = null;
  #closing = Promise.resolve();
  #listeners = { event: new Listeners(), msg: new Listeners() };

  constructor(transport) {
    this.#transport = transport;
    transport.onMessage = (message) => this.#receive(message);
    transport.onEnd = (reason) => this.#finish(this.#farewell ?? reason);
  }

  get room() {
    return [...this.rooms.values()].at(-1) ?? null;
  }

  async login(zone, nick, { password, token } = {}) {
    return (await this.request("login", { zone, nick, password, token })).user;
  }

  async logout() {
    await this.request("logout");
  }

  async joinMe() {
    await this.request("joinMe");
    return this.room;
  }

  getRoomList(options = {}) {
    return this.request("getRoomList", options);
  }

  createRoom(name, options = {}) {
    return this.request("createRoom", { ...options, name });
  }

  async joinRoom(room, options = {}) {
    const info = await this.request("joinRoom", { ...options, room: idOrName(room) });
    if (this.rooms.has(info.id)) return this.rooms.get(info.id);
    // An extension has moved the user on already.
    const passed = new Room(this, info);
    passed[end]();
    return passed;
  }

  async leaveRoom(room) {
    await this.request("leaveRoom", { room: idOrName(room) });
  }

  switchToSpectator(room) {
    return this.request("switchToSpectator", { room: idOrName(room) });
  }

  switchToPlayer(room) {
    return this.request("switchToPlayer", { room: idOrName(room) });
  }

  async publicMessage(text, { room } = {}) {
    await this.request("publicMessage", { text, room: idOrName(room) });
  }

  async privateMessage(to, text) {
    await this.request("privateMessage", { to, text });
  }

  call(cmd, data, { room, ext } = {}) {
    return this.#ask({ op: "call", cmd, room: idOrName(room), ext, data });
  }

  send(cmd, data, { room, ext } = {}) {
    if (this.status === "closed") this.#reportError(this.#closedRefusal());
    else this.#transport.send({ op: "call", cmd, room: idOrName(room), ext, data });
  }

  request(op, data) {
    return this.#ask({ op, data });
  }

  on(event, listener) {
    return this.#listeners.event.add(event, listener);
  }

  onMessage(name, listener) {
    return this.#listeners.msg.add(name, listener);
  }

  close() {
    if (this.status !== "closed") {
      this.#closing = this.#transport.close();
      this.#finish(null);
    }
    return this.#closing;
  }

  #ask(request) {
    return new Promise((resolve, reject) => {
      if (this.status === "closed") throw this.#closedRefusal();
      const id = ++this.#lastId;
      this.#transport.send({ id, ...request });
      this.#pending.set(id, { op: request.op, resolve, reject });
    });
  }

  #receive(message) {
    if ("re" in message) this.#settle(message);
    else if ("event" in message) this.#handleEvent(message);
    else if ("msg" in message) this.#deliver("msg", message.msg, message.data, this.rooms.get(message.room));
  }

  #settle({ re, ok, error }) {
    const refusal = error && new Refusal(error.code, error.message);
    if (re === null && refusal) return this.#reportError(refusal);
    const pending = this.#pending.get(re);
    if (!pending) return;
    this.#pending.delete(re);
    if (refusal) return pending.reject(refusal);
    // Set here, because the next message may be handled before the caller resumes.
    if (pending.op === "login") this.user = ok.user;
    pending.resolve(ok);
  }

  #handleEvent({ event, room: roomId, data }) {
    if (event === "roomJoined") this.rooms.set(roomId, new Room(this, data));
    const room = this.rooms.get(roomId);
    room?.[apply](event, data);
    if (event === "roomLeft" && room) this.#forgetRoom(room);
    if (event === "loggedOut") this.#forgetUser();
    if (event === "disconnected") this.#farewell = new Refusal(data.code, data.message);
    this.#deliver("event", event, data, room);
  }

  #deliver(kind, name, data, room) {
    room?.[deliver](kind, name, data);
    this.#listeners[kind].emit(name, data, room);
  }

  #reportError(refusal) {
    if (this.#listeners.event.has("error")) this.#listeners.event.emit("error", refusal);
    else console.warn(`A request was refused (${refusal.code}): ${refusal.message}`);
  }

  #forgetRoom(room) {
    this.rooms.delete(room.id);
    room[end]();
  }

  #forgetUser() {
    this.user = null;
    for (const room of this.rooms.values()) this.#forgetRoom(room);
  }

  #closedRefusal() {
    return new Refusal("connectionClosed", this.closeReason?.message ?? "The client is closed.");
  }

  #finish(reason) {
    this.status = "closed";
    this.closeReason = reason;
    this.#forgetUser();
    for (const { reject } of this.#pending.values()) reject(this.#closedRefusal());
    this.#pending.clear();
    this.#listeners.event.emit("statusChanged", this.status);
  }
}
