// The Reynard client for browsers and Node. Its API is described in reynard.d.ts.
// From the top: connecting, the transport, the session that outlives it, listeners, views, Room and Client.

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

// ---- Connecting

export async function connect(url, options) {
  const client = await start(settingsFrom(url, options), null);
  if (client.status === "closed") throw client.closeReason;
  return client;
}

export async function resume(url, options) {
  const settings = { ...settingsFrom(url, options), surviveReload: true };
  const token = takeToken(settings);
  const client = token && (await start(settings, token));
  return client?.status === "connected" ? client : null;
}

function start(settings, token) {
  const client = new Client(settings, token);
  return new Promise((resolve) => {
    const unsubscribe = client.on("statusChanged", (status) => {
      if (status === "reconnecting") return;
      unsubscribe();
      resolve(client);
    });
  });
}

function settingsFrom(url, options = {}) {
  if (url && typeof url === "object" && !("href" in url)) return settingsFrom(null, url);
  const { WebSocket = globalThis.WebSocket, connectTimeout = 10, heartbeatInterval = 10 } = options;
  const { reconnect = true, reconnectTimeout = 120, maxQueuedRequests = 500, surviveReload = false } = options;
  const page = globalThis.location?.href;
  if (!url && !page) throw new TypeError("Outside a browser, connect needs the server's URL.");
  if (!WebSocket) throw new TypeError("There is no global WebSocket here. Pass one as the WebSocket option.");
  const target = new URL(url || "/", page);
  target.protocol = target.protocol.replace("http", "ws");
  if (target.pathname === "/") target.pathname = "/ws";
  const patience = { connectTimeout, heartbeatInterval, reconnect, reconnectTimeout, maxQueuedRequests };
  return { url: target.href, WebSocket, surviveReload, ...patience };
}

// The games of one server share an origin, and so a tab's storage.
const tokenKey = ({ url }) => `reynard ${url} ${location.pathname}`;

// A token is in storage only between two pages. So a duplicated tab has none, and can't take the seat of the first.
function takeToken(settings) {
  try {
    const token = sessionStorage.getItem(tokenKey(settings));
    sessionStorage.removeItem(tokenKey(settings));
    return token;
  } catch {
    return null; // Storage is blocked, or this is not a browser.
  }
}

function leaveToken(settings, token) {
  try {
    sessionStorage.setItem(tokenKey(settings), token);
    return true;
  } catch {
    return false;
  }
}

// ---- The transport

const lost = (message = "The connection was lost.") => new Refusal("connectionLost", message);
const garbled = () => lost("The server sent something that is not a Reynard message.");

// A transport is one connection. It carries whole messages and knows nothing of their meaning. It calls
// `onEnd(reason, isFinal)` at most once, never after `close`, and delivers nothing afterwards.
class WebSocketTransport {
  #socket;
  #owner;
  #closed;
  #heartbeat;
  #quietBeats = 0;
  #ended = false;

  constructor({ url, WebSocket, heartbeatInterval }, owner) {
    const socket = (this.#socket = new WebSocket(url));
    this.#owner = owner;
    this.#closed = new Promise((resolve) => socket.addEventListener("close", resolve));
    socket.addEventListener("open", () => this.#open(heartbeatInterval));
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("close", ({ code }) => this.drop(...closeReason(code)));
    // Some implementations report a failure to connect only as an error.
    socket.addEventListener("error", () => this.#heartbeat ?? this.drop(lost()));
  }

  get isOpen() {
    return !this.#ended && this.#socket.readyState === 1;
  }

  send(frame) {
    this.#socket.send(frame);
  }

  drop(reason, isFinal = false) {
    if (this.#ended) return;
    // Not 1000, which tells the server that the user has left on purpose.
    this.#stop(4000);
    this.#owner.onEnd(reason, isFinal);
  }

  async close() {
    if (this.#ended) return;
    this.#stop(1000);
    // A dead server never completes the closing handshake.
    let timer;
    await Promise.race([this.#closed, new Promise((resolve) => (timer = setTimeout(resolve, 2000)))]);
    clearTimeout(timer);
  }

  // Counts beats rather than time, so a throttled or suspended tab doesn't take its own sleep for a dead server.
  #open(interval) {
    if (this.#ended) return;
    this.#heartbeat = setInterval(() => {
      this.#quietBeats += 1;
      if (this.#quietBeats === 2) this.#owner.onQuiet();
      if (this.#quietBeats === 4) this.drop(lost("The server has stopped answering."));
    }, interval * 500);
    this.#owner.onOpen();
  }

  #receive(frame) {
    if (this.#ended) return;
    this.#quietBeats = 0;
    try {
      this.#owner.onMessage(JSON.parse(frame));
    } catch (error) {
      console.error("Could not follow the server:", error);
      this.drop(garbled(), true);
    }
  }

  #stop(code) {
    this.#ended = true;
    clearInterval(this.#heartbeat);
    this.#socket.close(code);
  }
}

function closeReason(code) {
  if (code === 1012) return [new Refusal("serverStopped", "The server has stopped."), false];
  if (code === 1009) return [lost("A message was too large."), true];
  return [lost(), code === 1002 || code === 1007];
}

// ---- The session

const RESUME_ID = 0;
const PASSING_TROUBLE = ["busy", "internalError", "storeUnavailable"];

const refusalFrom = ({ code, message }) => new Refusal(code, message);
const ignore = () => {};

// Half an emoji, as `slice` can leave, is not Unicode: the server would refuse the whole frame.
const wellFormed = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);

// Numbers requests, counts messages, and replaces a transport that has dropped. It knows nothing of rooms.
class Session {
  #settings;
  #owner;
  #token;
  #seen;
  #transport;
  #phase = "opening"; // Then live, away or ended.
  #timer;
  #attempts = 0;
  #deadline = Infinity;
  #lastId = 0;
  #queue = []; // Requests that the server cannot have taken.
  #written = new Map(); // By id, those that it may have taken and has not answered.
  #farewell = null;
  #ending = null;
  #pageListeners = new AbortController();

  constructor(settings, token, owner) {
    this.#settings = settings;
    this.#token = token;
    this.#owner = owner;
    this.#dial();
    if (!settings.surviveReload) return;
    const { signal } = this.#pageListeners;
    const park = () => this.#token && leaveToken(settings, this.#token) && this.#transport.drop(lost());
    globalThis.addEventListener?.("pagehide", park, { signal });
    // A page that the Back button has thawed reconnects as after any drop.
    globalThis.addEventListener?.("pageshow", ({ persisted }) => persisted && takeToken(settings), { signal });
  }

  // `onOk` runs before the next message is handled, which a promise's callbacks may not.
  ask(request, onOk = ignore) {
    return new Promise((resolve, reject) => {
      const accept = (ok) => {
        if (request.op === "login") [this.#token, this.#seen] = [ok.resumeToken, 1];
        onOk(ok);
        resolve(ok);
      };
      this.#submit({ id: ++this.#lastId, ...request }, { accept, reject });
    });
  }

  tell(request) {
    this.#submit(request, { reject: ignore });
  }

  close() {
    const closing = this.#transport.close();
    this.#end(null);
    return closing;
  }

  #submit(request, callbacks) {
    if (this.#ending) throw refusalFrom(this.#ending);
    const frame = JSON.stringify(request, wellFormed);
    if (!this.#canWrite && this.#queue.length >= this.#settings.maxQueuedRequests) {
      throw new Refusal("busy", "Too many requests are waiting for the connection.");
    }
    this.#queue.push({ id: request.id, frame, ...callbacks });
    this.#flush();
  }

  get #canWrite() {
    return this.#phase === "live" && this.#transport.isOpen;
  }

  // A request without an id is forgotten once written: nothing could tell whether to send it again.
  #flush() {
    while (this.#queue.length && this.#canWrite) {
      const request = this.#queue.shift();
      if (request.id) this.#written.set(request.id, request);
      this.#transport.send(request.frame);
    }
  }

  #dial() {
    this.#transport = new WebSocketTransport(this.#settings, {
      onOpen: () => this.#greet(),
      onMessage: (message) => this.#receive(message),
      onQuiet: () => this.#phase === "live" && this.ask({ op: "ping" }).catch(ignore),
      onEnd: (reason, isFinal) => this.#recover(reason, isFinal),
    });
    this.#timer = setTimeout(() => this.#transport.drop(lost()), this.#settings.connectTimeout * 1000);
  }

  #greet() {
    if (!this.#token) return this.#goLive(null);
    const data = { resumeToken: this.#token, seen: this.#seen };
    this.#transport.send(JSON.stringify({ id: RESUME_ID, op: "resume", data }));
  }

  #goLive(resumed) {
    clearTimeout(this.#timer);
    [this.#phase, this.#attempts] = ["live", 0];
    this.#flush();
    this.#owner.onLive(resumed);
  }

  #receive(message) {
    const { re, ok, error, event } = message;
    if (this.#phase === "live") this.#seen += 1;
    if (event === "loggedOut" || event === "disconnected") this.#token = null;
    if (event === "disconnected") this.#farewell = refusalFrom(message.data);
    if (re === undefined) return this.#owner.onMessage(message);
    if (this.#phase !== "live") {
      if (error) return this.#transport.drop(refusalFrom(error), !PASSING_TROUBLE.includes(error.code));
      return this.#resumed(ok);
    }
    if (re === null) return error && this.#owner.onError(refusalFrom(error));
    const request = this.#written.get(re);
    if (error) request?.reject(refusalFrom(error));
    else request?.accept(ok);
    this.#written.delete(re);
  }

  #resumed(answer) {
    const { resumeToken, lastRequest, reset } = answer;
    this.#token = resumeToken;
    this.#seen = reset ? 1 : this.#seen + 1;
    this.#lastId = Math.max(this.#lastId, lastRequest);
    const unsettled = [...this.#written.values()].filter(({ id }) => reset || id > lastRequest);
    for (const { id, reject } of unsettled) {
      this.#written.delete(id);
      if (reset) reject(new Refusal("outcomeUnknown", "The answer was lost. The request may have taken effect."));
    }
    if (!reset) this.#queue = [...unsettled, ...this.#queue];
    this.#goLive(answer);
  }

  #recover(reason, isFinal) {
    const { url, reconnect, reconnectTimeout } = this.#settings;
    clearTimeout(this.#timer);
    if (this.#phase === "opening" && !this.#token) {
      return this.#end(new Refusal("connectionFailed", `Could not connect to ${url}.`));
    }
    if (isFinal || !this.#token || !reconnect) return this.#end(this.#farewell ?? reason);
    const now = performance.now() / 1000;
    if (this.#phase !== "away") this.#deadline = now + reconnectTimeout;
    else if (now >= this.#deadline) {
      return this.#end(new Refusal("reconnectTimeout", `The server was out of reach for ${reconnectTimeout} s.`));
    }
    // The jitter spreads out the crowd that a restart has dropped all at once.
    const pause = Math.min(0.25 * 2 ** this.#attempts++, 5) * (0.25 + 0.75 * Math.random());
    this.#timer = setTimeout(() => this.#dial(), Math.min(pause, this.#deadline - now) * 1000);
    this.#phase = "away";
    this.#owner.onAway();
  }

  #end(reason) {
    clearTimeout(this.#timer);
    this.#pageListeners.abort();
    this.#phase = "ended";
    this.#ending = { code: "connectionClosed", message: reason?.message ?? "The client is closed." };
    for (const { reject } of [...this.#written.values(), ...this.#queue.splice(0)]) reject(refusalFrom(this.#ending));
    this.#written.clear();
    this.#owner.onEnd(reason);
  }
}

// ---- Listeners

function notify(name, listener, data, room) {
  const report = (error) => console.error(`A listener for ${name} failed:`, error);
  try {
    const result = listener(data, room);
    if (result instanceof Promise) result.catch(report);
  } catch (error) {
    report(error);
  }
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
    for (const entry of [...entries]) if (entries.has(entry)) notify(name, entry.listener, data, room);
  }
}

// ---- Views

const isContainer = (value) => typeof value === "object" && value !== null;

// Only own keys are data, and an array's `length` is not.
const holds = (value, key) => isContainer(value) && Object.prototype.propertyIsEnumerable.call(value, key);

function splitPointer(path) {
  if (typeof path !== "string" || /^[^/]/.test(path)) throw new TypeError(`A path starts with a slash: "/${path}".`);
  return path.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function isSame(a, b) {
  if (a === b) return true;
  if (!isContainer(a) || !isContainer(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => holds(b, key) && isSame(a[key], b[key]));
}

// Gives a new view, which shares its untouched parts with the old.
function applyPatch(view, operations) {
  const holder = { view };
  const copies = new Set();
  // An assignment to `__proto__` would change the prototype.
  const put = (object, key, value) =>
    Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  for (const { op, path, value } of operations) {
    const misfit = () => new Error(`Cannot ${op} at "${path}".`);
    let [parent, key] = [holder, "view"];
    for (const step of splitPointer(path)) {
      if (!holds(parent, key) || !isContainer(parent[key])) throw misfit();
      let child = parent[key];
      if (!copies.has(child)) {
        child = Array.isArray(child) ? [...child] : { ...child };
        copies.add(child);
        put(parent, key, child);
      }
      [parent, key] = [child, Array.isArray(child) && step === "-" ? child.length : step];
    }
    const isList = Array.isArray(parent);
    if (op === "add" ? isList && !(/^\d+$/.test(key) && key <= parent.length) : !holds(parent, key)) throw misfit();
    if (op === "add" && isList) parent.splice(key, 0, value);
    else if (op === "add" || op === "replace") put(parent, key, value);
    else if (op === "remove" && isList) parent.splice(key, 1);
    else if (op === "remove") delete parent[key];
    else throw misfit();
  }
  return holder.view;
}

// ---- Rooms and the client

// What the client does to its rooms. Symbols keep these out of the public API.
const apply = Symbol("apply");
const deliver = Symbol("deliver");
const end = Symbol("end");

const ROOM_KEYS = "id name group isGame isLimbo hasPassword userCount maxUsers spectatorCount maxSpectators".split(" ");
const MEMBER_EVENTS = ["userEntered", "userSwitched", "userAway", "userBack", "userLeft"];

export class Room {
  users = new Map();
  state = null;
  joined = true;
  #client;
  #userId;
  #hasState = false;
  #listeners = { event: new Listeners(), msg: new Listeners(), view: new Listeners() };

  constructor(client, info) {
    this.#client = client;
    this.#userId = client.user?.id;
    this[apply]("roomJoined", info);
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

  onState(path, listener) {
    if (typeof path === "function") return this.onState("", path);
    if (typeof listener !== "function") throw new TypeError("The listener for the state is not a function.");
    const steps = splitPointer(path);
    let last = Symbol("nothing yet");
    const check = () => {
      const before = last;
      last = steps.reduce((value, step) => (holds(value, step) ? value[step] : undefined), this.state);
      if (!isSame(before, last)) notify("the state", listener, last, this);
    };
    const unsubscribe = this.#listeners.view.add("changed", check);
    if (this.#hasState) check();
    return unsubscribe;
  }

  [apply](event, data) {
    if (event === "roomJoined") {
      for (const key of ROOM_KEYS) this[key] = data[key];
      this.users.clear();
      for (const member of data.users ?? []) this.users.set(member.id, member);
    } else if (event === "state" || event === "patch") {
      this.state = event === "state" ? data : applyPatch(this.state, data);
      this.#hasState = true;
      this.#listeners.view.emit("changed");
    } else if (MEMBER_EVENTS.includes(event)) {
      if (event === "userLeft") this.users.delete(data.id);
      else this.users.set(data.id, data);
      if (this.isLimbo) return;
      this.spectatorCount = [...this.users.values()].filter((user) => user.isSpectator).length;
      this.userCount = this.users.size - this.spectatorCount;
    }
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
  status = "connecting";
  closeReason = null;
  user = null;
  rooms = new Map();
  #session;
  #watches = new Set();
  #awaitedRooms = null; // During a reset, the ids of the rooms that the server has yet to describe.
  #closing = Promise.resolve();
  #listeners = { event: new Listeners(), msg: new Listeners() };

  constructor(settings, token) {
    this.#session = new Session(settings, token, {
      onLive: (resumed) => this.#carryOn(resumed),
      onAway: () => this.#setStatus("reconnecting"),
      onMessage: (message) => this.#receive(message),
      onError: (refusal) => this.#reportError(refusal),
      onEnd: (reason) => this.#finish(reason),
    });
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
    return this.#session.ask({ op: "call", cmd, room: idOrName(room), ext, data });
  }

  send(cmd, data, { room, ext } = {}) {
    try {
      this.#session.tell({ op: "call", cmd, room: idOrName(room), ext, data });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#reportError(error);
    }
  }

  request(op, data) {
    const { watch, group = null } = (op === "getRoomList" && data) || {};
    // At once too, or a reset could renew a watch whose ending is still on its way.
    if (watch === false) this.#noteWatch(group, false);
    return this.#session.ask({ op, data }, (ok) => {
      if (op === "login") this.user = ok.user;
      if (typeof watch === "boolean") this.#noteWatch(group, watch);
    });
  }

  on(event, listener) {
    return this.#listeners.event.add(event, listener);
  }

  onMessage(name, listener) {
    return this.#listeners.msg.add(name, listener);
  }

  close() {
    if (this.status !== "closed") this.#closing = this.#session.close();
    return this.#closing;
  }

  #noteWatch(group, watch) {
    if (watch) this.#watches.add(group);
    else if (group === null) this.#watches.clear();
    else this.#watches.delete(group);
  }

  #receive({ event, msg, room: roomId, data }) {
    if (event !== undefined) this.#handleEvent(event, roomId, data);
    else if (msg !== undefined) this.#deliver("msg", msg, data, this.rooms.get(roomId));
  }

  #handleEvent(event, roomId, data) {
    let room = this.rooms.get(roomId);
    // A room that is described again after a reset has not been joined again.
    const isNews = !(event === "roomJoined" && room);
    room?.[apply](event, data);
    if (event === "roomJoined") {
      this.rooms.delete(roomId);
      this.rooms.set(roomId, (room ??= new Room(this, data)));
    }
    if (event === "roomLeft" && room) this.#forgetRoom(room);
    if (event === "loggedOut") this.#forgetUser();
    if (isNews) this.#deliver("event", event, data, room);
    if (event === "roomJoined" && this.#awaitedRooms?.delete(roomId)) this.#announceReturn();
  }

  #carryOn(resumed) {
    if (resumed?.reset) {
      this.user = resumed.user;
      this.#awaitedRooms = new Set(resumed.rooms);
      for (const group of this.#watches) this.getRoomList({ group, limit: 1, watch: true }).catch(ignore);
      for (const id of this.rooms.keys()) {
        if (!resumed.rooms.includes(id)) this.#handleEvent("roomLeft", id, { reason: "reset" });
      }
    }
    this.#announceReturn();
  }

  // Waits for the rooms, so that listeners find them up to date.
  #announceReturn() {
    if (this.#awaitedRooms?.size) return;
    const wasReset = this.#awaitedRooms !== null;
    this.#awaitedRooms = null;
    this.#setStatus("connected");
    if (!wasReset || this.status === "closed") return;
    for (const room of this.rooms.values()) room[deliver]("event", "reset", null);
    this.#listeners.event.emit("reset", null);
  }

  #deliver(kind, name, data, room) {
    room?.[deliver](kind, name, data);
    this.#listeners[kind].emit(name, data, room);
  }

  #reportError(refusal) {
    if (this.#listeners.event.has("error")) this.#listeners.event.emit("error", refusal);
    else console.warn(`A request was refused (${refusal.code}): ${refusal.message}`);
  }

  #setStatus(status) {
    if (this.status === status || this.status === "closed") return;
    this.status = status;
    this.#listeners.event.emit("statusChanged", status);
  }

  #forgetRoom(room) {
    this.rooms.delete(room.id);
    room[end]();
  }

  #forgetUser() {
    this.user = null;
    this.#watches.clear();
    for (const room of this.rooms.values()) this.#forgetRoom(room);
  }

  #finish(reason) {
    this.closeReason = reason;
    this.#forgetUser();
    this.#setStatus("closed");
  }
}
