import { ServerClock } from "./clock.js";
import { ignore, type Untyped, type Writable } from "./common.js";
import type { ClientEvents } from "./events.js";
import { ClientCalls } from "./features/base.js";
import { type FeatureClientCalls, installFeatures } from "./features/install.js";
import { abandonAfter, apply, decoder, deliver, end, idOrName, merged, noteTiming, roomFor, stamp, tell } from "./internal.js";
import { Listeners } from "./listeners.js";
import { pack, PACKED_MARK, unpack } from "./packed.js";
import { Refusal } from "./refusal.js";
import { Room } from "./room.js";
import type { CommandArguments, CommandName, CommandResult, MessageData, MessageName, RoomCalled, RoomOf, ZoneSchema } from "./schema.js";
import { GuestMemory } from "./session/guests.js";
import type { Handover } from "./session/handover.js";
import { type Resumed, Session } from "./session/session.js";
import type { Settings, TransportName } from "./settings.js";
import type { CreateRoomOptions, JoinRoomOptions, Member, MyRooms, Params, RoomInfo, RoomList, RoomRef } from "./shapes.js";
import type { Status, Unsubscribe, User, Variables } from "./shapes.js";
import { rootUrlOf } from "./urls.js";
import { expand } from "./views/compact.js";
import { LOGIN_OPS, type Message, type Request } from "./wire.js";

interface CallOptions {
  room?: RoomRef;
  /** The zone extension to prefer. */
  ext?: string;
}

interface LoginOptions {
  /** For an account. */
  password?: string;
  /** An account's `client.token` of an earlier login, in place of its name and password. */
  token?: string;
  /** For the zone's `loginRequest` handler. */
  params?: Params;
  /** With `rememberGuest`, null asks for a new guest. */
  guestToken?: string | null;
  /** If false, an account that is in the zone already, even away, is refused with `alreadyConnected`. */
  takeOver?: boolean;
}

const NO_ROOM = -1;

export interface Client<Schema extends ZoneSchema = Untyped> extends FeatureClientCalls {}

/**
 * One session with a server, made by `connect`. It outlives a dropped connection.
 *
 * Every promise rejects with a `Refusal`, and has no time limit of its own. A `room` option is a room, its id or its
 * name, and defaults to the room last joined.
 */
export class Client<Schema extends ZoneSchema = Untyped> {
  #rooms = new Map<number, Room>();
  /** `connected`, `reconnecting` or `closed`. Only `closed` is final. Allow for other values. */
  readonly status: Status = "connecting";
  /** Why the client closed. Null while it lasts, and after `close`. */
  readonly closeReason: Refusal | null = null;
  /** Null when not logged in. */
  readonly user: User | null = null;
  /**
   * The account's token, for a later `login`. Registering, logging in and `changePassword` set it. It outlasts the
   * client's closing. Revoking it clears it, and so does a logout, which does not revoke it.
   */
  readonly token: string | null = null;
  /** With which a later `login` or `register` is the same guest. It outlasts a logout and the client's closing. */
  readonly guestToken: string | null = null;
  /** The user's own variables. A reset leaves them as they were if the user is in no room. */
  readonly variables: Variables = {};
  /** The rooms that the user is in, by id. */
  readonly rooms: ReadonlyMap<number, Room<RoomOf<Schema>>> = this.#rooms;
  #session: Session;
  #root: string;
  #guests: GuestMemory | null;
  #clock = new ServerClock(() => this.request("getTime"));
  #watches = new Set<string | null>();
  #awaitedRooms: Set<number> | null = null; // During a reset, the ids of the rooms that the server has yet to describe.
  #closing = Promise.resolve();
  #unheard: Map<string, unknown[]>; // After a reload, these come before the page can have added its listeners.
  #listeners = { event: new Listeners(), msg: new Listeners() };

  static {
    installFeatures(this.prototype, ClientCalls);
  }

  /** @internal */
  constructor(settings: Settings, handover: Handover | null) {
    this.#root = rootUrlOf(settings.url);
    this.#writable.token = handover?.token ?? null;
    this.#writable.guestToken = handover?.guestToken ?? null;
    this.#guests = settings.rememberGuest || handover?.heldGuest ? new GuestMemory(settings.url) : null;
    if (handover?.heldGuest) this.#guests?.hold(handover.heldGuest);
    this.#writable.variables = handover?.variables ?? {};
    this.#unheard = new Map(handover ? ["privateMessage", "invitation"].map((event) => [event, []]) : []);
    this.#session = new Session(settings, handover, {
      keepsakes: () => {
        const { token, guestToken, variables } = this;
        return { token, guestToken, variables, heldGuest: this.#guests?.held ?? null };
      },
      longestWait: () => Math.max(...[...this.rooms.values()].map((room) => room[abandonAfter])),
      onLive: (resumed) => this.#carryOn(resumed),
      onAway: () => this.#setStatus("reconnecting"),
      onMessage: (message) => this.#receive(message),
      onError: (refusal) => this.#reportError(refusal),
      onEnd: (reason) => this.#finish(reason),
    });
  }

  get #writable(): Writable<Client> {
    return this;
  }

  /** The room last joined, of those that the user is still in. */
  get room(): Room<RoomOf<Schema>> | null {
    return [...this.rooms.values()].at(-1) ?? null;
  }

  /** How the client is connected, or last was. */
  get transport(): TransportName {
    // A client is handed out only once a transport has opened.
    return this.#session.transport as TransportName;
  }

  /** The server's clock now, in seconds since 1970. Null until a timed view or `syncClock` has had it measured. */
  get serverTime(): number | null {
    return this.#clock.time;
  }

  /** In seconds: the median of the last seven measurements. `serverTime` goes by the quickest of them. */
  get roundTripTime(): number | null {
    return this.#clock.roundTripTime;
  }

  /**
   * Measures `serverTime` and `roundTripTime`. In a room with timed updates, the client does that by itself: at the
   * first, then every 2 s while they come, and after a resume.
   */
  syncClock(): Promise<void> {
    return this.#clock.measure().then(ignore);
  }

  /**
   * Enters a zone: as a guest, or with `password` or `token` as an account. A guest without a `nick` is given one.
   * `params` go to the zone's `loginRequest` handler. A drop before the answer closes the client.
   */
  async login(zone: string, nick?: string, options: LoginOptions = {}): Promise<User> {
    const { password, token, params, guestToken, takeOver } = options;
    return (await this.request("login", { zone, nick, password, token, params, guestToken, takeOver })).user;
  }

  /** Leaves the zone. The client stays open for another `login`. */
  async logout(): Promise<void> {
    await this.request("logout");
  }

  /** Asks the game for a seat. Gives null if it has not seated the user yet. */
  async joinMe(): Promise<Room<RoomOf<Schema>> | null> {
    await this.request("joinMe");
    return this.room;
  }

  /** Gives a page of the zone's rooms. With `watch`, the event `roomListChanged` follows each change. */
  getRoomList(options: { group?: string | null; limit?: number; after?: number | null; watch?: boolean } = {}): Promise<RoomList> {
    return this.request("getRoomList", options);
  }

  /** The rooms that hold a seat for the user. */
  getMyRooms(options: { limit?: number; after?: number | null } = {}): Promise<MyRooms> {
    return this.request("getMyRooms", options);
  }

  /** Creates a room without joining it. An unlisted one may have the name "". */
  createRoom(name: string, options: CreateRoomOptions = {}): Promise<RoomInfo> {
    return this.request("createRoom", { ...options, name });
  }

  /**
   * Joins a room by its name or id, or a private one by `{code}`. Leaves the room last joined, unless `leave` is false
   * or the id of another room to leave.
   */
  async joinRoom<Ref extends RoomRef | { code: string }>(
    room: Ref,
    options: JoinRoomOptions = {},
  ): Promise<Room<RoomCalled<Schema, "rooms", Ref>>> {
    const code = (room as { code?: string } | undefined)?.code;
    const target = code === undefined ? { room: idOrName(room as RoomRef) } : { code };
    return this[roomFor](await this.request("joinRoom", { ...options, ...target }));
  }

  /** Sets the name that others see in a room. Null goes back to the user's own name. */
  async setDisplayName(displayName: string | null, { room }: { room?: RoomRef } = {}): Promise<void> {
    await this.request("setDisplayName", { displayName, room: idOrName(room) });
  }

  /** Leaves a room, by default the one last joined. */
  async leaveRoom(room?: RoomRef): Promise<void> {
    await this.request("leaveRoom", { room: idOrName(room) });
  }

  /** Gives up playing in a game room, and stays to watch. */
  async switchToSpectator(room?: RoomRef): Promise<Member> {
    return { ...(await this.request("switchToSpectator", { room: idOrName(room) })), variables: this.variables };
  }

  /** Takes a free player's place in a game room. */
  async switchToPlayer(room?: RoomRef): Promise<Member> {
    return { ...(await this.request("switchToPlayer", { room: idOrName(room) })), variables: this.variables };
  }

  /** Says something to everyone in a room, the sender included. `params` travel with the text. */
  async publicMessage(text: string, { room, params }: { room?: RoomRef; params?: Params } = {}): Promise<void> {
    await this.request("publicMessage", { text, room: idOrName(room), params });
  }

  /** Says something to the user with that name or id. */
  async privateMessage(to: string | number, text: string, { params }: { params?: Params } = {}): Promise<void> {
    await this.request("privateMessage", { to, text, params });
  }

  /**
   * Runs an extension's command and gives what it returns. It goes to the room's extension if that has the command,
   * and otherwise to the zone's. `ext` names the zone extension to prefer.
   */
  call<Result = Untyped, Name extends CommandName<Schema> = CommandName<Schema>>(
    cmd: Name,
    ...rest: CommandArguments<Schema, Name, CallOptions>
  ): Promise<CommandResult<Schema, Name, Result>>;
  call(cmd: string, data?: unknown, { room, ext }: CallOptions = {}): Promise<unknown> {
    return this.#session.ask({ op: "call", cmd, room: idOrName(room), ext, data, seenAt: this.#seenAtIn(room) });
  }

  /**
   * Runs a command without asking for an answer. The server's refusal goes to the `error` event. A command that has a
   * packed layout is sent packed, if its room is a `Room` or the default and it carries no `ext` or `seenAt`.
   */
  send<Name extends CommandName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, CallOptions>): void;
  send(cmd: string, data?: unknown, { room, ext }: CallOptions = {}): void {
    const [target, seenAt] = [room ?? this.room, this.#seenAtIn(room)];
    // The packed form has no place for `seenAt`.
    const mayPack = target instanceof Room && !ext && seenAt === undefined;
    const packed = mayPack ? pack(target, [...this.rooms.values()], cmd, data) : undefined;
    this[tell]({ op: "call", cmd, room: idOrName(room), ext, data, seenAt }, packed);
  }

  /** @internal */
  [roomFor](info: RoomInfo): Room {
    const joined = this.rooms.get(info.id);
    if (joined) return joined;
    // An extension has moved the user on already.
    const passed = new Room(this, info);
    passed[end]();
    return passed;
  }

  /** @internal */
  [tell](request: Request, packed?: ArrayBuffer) {
    try {
      this.#session.tell(request, packed);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#reportError(error);
    }
  }

  /**
   * The global `fetch`, for an HTTP route of the zone, as this user. `json` becomes the body. It gives the response
   * whatever its status.
   */
  async fetch(path: string, { json, ...init }: RequestInit & { json?: unknown } = {}): Promise<Response> {
    const { zone, token } = await this.getRouteToken();
    const headers = new Headers(init.headers);
    headers.set("authorization", `Bearer ${token}`);
    if (json !== undefined) {
      headers.set("content-type", "application/json");
      init.body = JSON.stringify(json);
    }
    return fetch(`${this.#root}${encodeURIComponent(zone)}/${path}`, { ...init, headers });
  }

  /** Makes any request of the protocol, and gives its answer. */
  request<Result = Untyped>(op: string, data?: object): Promise<Result>;
  request(op: string, data?: Untyped): Promise<unknown> {
    const mayBeGuest = op === "register" || (op === "login" && !data?.password && !data?.token);
    if (!this.#guests || !mayBeGuest || this.user || data?.guestToken !== undefined) return this.#ask(op, data);
    return this.#askAsRemembered(this.#guests, op, data);
  }

  async #askAsRemembered(guests: GuestMemory, op: string, data: Untyped): Promise<unknown> {
    const guestToken = await guests.take(data?.zone, data?.nick);
    try {
      const answer = await this.#ask(op, { ...data, guestToken });
      if (op === "register") guests.forget();
      return answer;
    } catch (error) {
      if (guestToken && (error as Refusal).code === "badToken") {
        guests.forget();
        return this.#askAsRemembered(guests, op, data);
      }
      if (!this.user) void guests.release();
      throw error;
    }
  }

  #ask(op: string, data: Untyped): Promise<unknown> {
    const { watch, group = null } = (op === "getRoomList" && data) || {};
    // At once too, or a reset could renew a watch whose ending is still on its way.
    if (watch === false) this.#noteWatch(group, false);
    return this.#session.ask({ op, data }, (ok) => {
      if (LOGIN_OPS.includes(op)) {
        Object.assign(this, { user: ok.user, token: ok.token ?? null, guestToken: ok.guestToken ?? null });
        if (ok.guestToken) this.#guests?.remember(data.zone, ok.user, ok.guestToken);
      }
      if (op === "registerGuest") {
        Object.assign(this, { token: ok.token, guestToken: null });
        this.#guests?.forget();
      }
      if (op === "changePassword") this.#writable.token = ok.token;
      if (op === "revokeToken" && (data?.token ?? this.token) === this.token) this.#writable.token = null;
      if (typeof watch === "boolean") this.#noteWatch(group, watch);
    });
  }

  /**
   * Listens to one of the `ClientEvents` or `RoomEvents`. The listener gets the data, and the `Room` or null. It runs
   * after `user`, `rooms`, `users` and `state` have been updated. If it throws, that is logged and the others still
   * run.
   */
  on<Event extends keyof ClientEvents>(
    event: Event,
    listener: (data: ClientEvents[Event], room: Room<RoomOf<Schema>> | null) => void,
  ): Unsubscribe {
    const unheard = this.#unheard.get(event) ?? [];
    this.#unheard.delete(event);
    for (const data of unheard) queueMicrotask(() => this.#listeners.event.emit(event, data));
    return this.#listeners.event.add(event, listener);
  }

  /** Listens to an extension's message, from any room or none. */
  onMessage<Data = Untyped, Name extends MessageName<Schema> = MessageName<Schema>>(
    name: Name,
    listener: (data: MessageData<Schema, Name, Data>, room: Room<RoomOf<Schema>> | null) => void,
  ): Unsubscribe {
    return this.#listeners.msg.add(name, listener);
  }

  /** Leaves the server for good. Pending requests fail with `connectionClosed`. */
  close(): Promise<void> {
    if (this.status !== "closed") this.#closing = this.#session.close();
    return this.#closing;
  }

  #seenAtIn(room: RoomRef | undefined) {
    const wanted = idOrName(room ?? this.room);
    return [...this.rooms.values()].find(({ id, name }) => id === wanted || name === wanted)?.[stamp]();
  }

  #noteWatch(group: string | null, watch: boolean) {
    if (watch) this.#watches.add(group);
    else if (group === null) this.#watches.clear();
    else this.#watches.delete(group);
  }

  #decode(bytes: DataView) {
    if (bytes.getUint8(0) === PACKED_MARK) return unpack(bytes, [...this.rooms.values()]);
    return expand(bytes, (id) => this.rooms.get(id)?.[decoder]);
  }

  #receive(received: Message) {
    const message = received.bytes ? this.#decode(received.bytes) : received;
    const { event, msg, room: roomId = NO_ROOM, data } = message;
    if (event === "state" || event === "patch") this.rooms.get(roomId)?.[noteTiming](message);
    if (message.time !== undefined) this.#clock.refresh();
    if (event !== undefined) this.#handleEvent(event, roomId, data);
    else if (msg !== undefined) this.#deliver("msg", msg, data, this.rooms.get(roomId));
  }

  #handleEvent(event: string, roomId: number, data: Untyped): unknown {
    if (event === "userVariables") return this.#handleUserEvent(event, data.user, data);
    if (event === "roleChanged") return this.#handleUserEvent(event, data.id, data);
    const unheard = this.#unheard.get(event);
    if (unheard && unheard.length < 200) return unheard.push(data);
    let room = this.#rooms.get(roomId);
    // A room that is described again after a reset has not been joined again.
    const isNews = !(event === "roomJoined" && room);
    room?.[apply](event, data);
    if (event === "roomJoined") {
      this.#rooms.delete(roomId);
      this.#rooms.set(roomId, (room ??= new Room(this, data)));
      // After a reset, nothing else tells of changes to these.
      this.#writable.variables = room.me?.variables ?? this.variables;
    }
    if (event === "roomLeft" && room) this.#forgetRoom(room);
    if (event === "loggedOut") {
      this.#writable.token = null;
      this.#forgetUser();
    }
    if (isNews) this.#deliver("event", event, data, room);
    if (event === "roomJoined" && this.#awaitedRooms?.delete(roomId)) this.#announceReturn();
  }

  // These come once, however many rooms are shared with that user.
  #handleUserEvent(event: string, userId: number, data: Untyped) {
    if (userId === this.user?.id) {
      if (event === "roleChanged") this.#writable.user = data;
      else this.#writable.variables = merged(this.variables, data.changes);
    }
    const shared = [...this.rooms.values()].filter((room) => room.users.has(userId));
    for (const room of shared) room[apply](event, data);
    for (const room of shared) room[deliver]("event", event, data);
    this.#listeners.event.emit(event, data);
  }

  #carryOn(resumed: Resumed | null) {
    this.#clock.restart();
    if (resumed?.reset) {
      this.#writable.user = resumed.user;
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

  #deliver(kind: "event" | "msg", name: string, data: unknown, room: Room | undefined) {
    room?.[deliver](kind, name, data);
    this.#listeners[kind].emit(name, data, room);
  }

  #reportError(refusal: Refusal) {
    if (this.#listeners.event.has("error")) this.#listeners.event.emit("error", refusal);
    else console.warn(`A request was refused (${refusal.code}): ${refusal.message}`);
  }

  #setStatus(status: Status) {
    if (this.status === status || this.status === "closed") return;
    this.#writable.status = status;
    this.#listeners.event.emit("statusChanged", status);
  }

  #forgetRoom(room: Room) {
    this.#rooms.delete(room.id);
    room[end]();
  }

  #forgetUser() {
    void this.#guests?.release();
    this.#writable.user = null;
    this.#writable.variables = {};
    this.#watches.clear();
    for (const room of this.rooms.values()) this.#forgetRoom(room);
  }

  #finish(reason: Refusal | null) {
    this.#writable.closeReason = reason;
    this.#forgetUser();
    this.#setStatus("closed");
  }
}
