import type { Client } from "./client.js";
import type { Untyped, Writable } from "./common.js";
import type { RoomEvents } from "./events.js";
import { RoomCalls } from "./features/base.js";
import { type FeatureRoomCalls, installFeatures } from "./features/install.js";
import type { Match } from "./features/matches.js";
import { abandonAfter, apply, clientOf, decoder, deliver, end, layouts, merged, noteTiming, stamp, tell } from "./internal.js";
import { type Listener, Listeners, notify } from "./listeners.js";
import { matchFor } from "./match.js";
import type { PackedLayout } from "./packed.js";
import type { CommandArguments, CommandName, CommandResult, InputName, MessageData, MessageName } from "./schema.js";
import type { ItemOf, PartOf, PathIn, RoomSchema, ViewOf } from "./schema.js";
import type { Member, Params, RoomInfo, Unsubscribe, Variables } from "./shapes.js";
import { CompactDecoder } from "./views/compact.js";
import { applyPatch } from "./views/patches.js";
import { addedItems, changedItems, type Comparison, holds, isContainer, isSame, removedItems, splitPointer } from "./views/values.js";
import type { Message } from "./wire.js";

const REPORT_INTERVAL = 0.25;

const ROOM_KEYS = [
  ...["id", "name", "code", "group", "isGame", "isLimbo", "hasPassword", "isLocked", "ownerId"],
  ...["userCount", "maxUsers", "spectatorCount", "maxSpectators"],
] as (keyof RoomInfo & keyof Room)[];
const MEMBER_EVENTS = ["userEntered", "userSwitched", "userAway", "userBack", "userLeft", "displayNameChanged"];

export interface Room<Schema extends RoomSchema = Untyped> extends FeatureRoomCalls {}

/** One stay in a room. It lasts through a resume; joining the same room again gives a new object. */
export class Room<Schema extends RoomSchema = Untyped> implements Omit<RoomInfo, "codeVersion"> {
  #users = new Map<number, Member>();
  readonly id!: number;
  readonly name!: string;
  /** With which others join a private room. A listed room has none. */
  readonly code: string | undefined;
  readonly group!: string;
  readonly isGame!: boolean;
  readonly isLimbo!: boolean;
  readonly hasPassword!: boolean;
  readonly isLocked!: boolean;
  readonly ownerId!: number | null;
  /** Without the spectators. In a limbo room, the counts stay as they were at the join. */
  readonly userCount!: number;
  readonly maxUsers!: number;
  readonly spectatorCount!: number;
  readonly maxSpectators!: number;
  /**
   * The members by id, spectators included. A limbo room shows only the user. A change makes a new member object, so
   * read it from here again.
   */
  readonly users: ReadonlyMap<number, Member> = this.#users;
  /** The room's variables. Other clients may have chosen them, so check their types. */
  readonly variables: Variables = {};
  /** The user's view of the room, or null until it comes. Each change makes a new value; don't modify it. */
  readonly state: ViewOf<Schema> | null = null;
  /** Null unless the room's extension declares a match. Each change makes a new value. */
  readonly match: Match | null = null;
  /** False once the user has left. */
  readonly joined: boolean = true;
  /** Ticks a second. Null if the room does not tick, and until the view comes. */
  readonly tickRate: number | null = null;
  /** The moment that `state` shows, by the server's clock. Null if the view is not timed. */
  readonly time: number | null = null;
  /** The number of the user's last input whose effect is in `state`. It is 0 at first and after a reset. */
  readonly lastInput: number = 0;
  /** The moment that the player is being shown, which calls and inputs carry. An `Interpolation` sets it. */
  seenAt: number | null = null;
  /** @internal */
  declare readonly [clientOf]: Client;
  /** @internal */
  declare [layouts]: PackedLayout[];
  /** @internal */
  declare [abandonAfter]: number;
  /** @internal */
  declare readonly [decoder]: CompactDecoder;
  #inputCount = 0;
  #reportedTime = -Infinity;
  #userId: number | undefined;
  #hasState = false;
  #listeners = { event: new Listeners(), msg: new Listeners(), view: new Listeners() };

  static {
    installFeatures(this.prototype, RoomCalls);
  }

  /** @internal */
  constructor(client: Client, info: RoomInfo) {
    Object.defineProperty(this, clientOf, { value: client });
    Object.defineProperty(this, layouts, { value: [], writable: true });
    Object.defineProperty(this, abandonAfter, { value: 0, writable: true });
    Object.defineProperty(this, decoder, { value: new CompactDecoder() });
    this.#userId = client.user?.id;
    this[apply]("roomJoined", info);
  }

  get #writable(): Writable<Room> {
    return this;
  }

  /** This client's own entry in `users`. */
  get me(): Member | null {
    return this.users.get(this.#userId as number) ?? null;
  }

  /** Runs a command of the room's extension and gives what it returns. */
  call<Result = Untyped, Name extends CommandName<Schema> = CommandName<Schema>>(
    cmd: Name,
    ...rest: CommandArguments<Schema, Name, { ext?: string }>
  ): Promise<CommandResult<Schema, Name, Result>>;
  call(cmd: string, data?: Untyped, { ext }: { ext?: string } = {}): Promise<unknown> {
    return this[clientOf].call(cmd, data, { room: this, ext });
  }

  /** Runs a command without asking for an answer. The server's refusal goes to the client's `error` event. */
  send<Name extends CommandName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, { ext?: string }>): void;
  send(cmd: string, data?: Untyped, { ext }: { ext?: string } = {}): void {
    this[clientOf].send(cmd, data, { room: this, ext });
  }

  /**
   * Sends a tick input, and gives its number. While the client is reconnecting, and after the user has left the room,
   * it sends nothing and gives null.
   */
  input<Name extends InputName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, never>): number | null;
  input(cmd: string, ...[data]: unknown[]): number | null {
    // It would be stale by the time that the connection is back.
    if (!this.joined || this[clientOf].status !== "connected") return null;
    const number = ++this.#inputCount;
    this[clientOf][tell]({ op: "call", cmd, room: this.id, data, number, seenAt: this[stamp]() });
    return number;
  }

  /** The client's method, for this room. */
  publicMessage(text: string, options: { params?: Params } = {}): Promise<void> {
    return this[clientOf].publicMessage(text, { ...options, room: this });
  }

  /** The client's method, for this room. */
  setDisplayName(displayName: string | null): Promise<void> {
    return this[clientOf].setDisplayName(displayName, { room: this });
  }

  /** Leaves this room. */
  leave(): Promise<void> {
    return this[clientOf].leaveRoom(this);
  }

  /** Listens to one of the `RoomEvents`, from this room only. */
  on<Event extends keyof RoomEvents>(event: Event, listener: (data: RoomEvents[Event], room: Room<Schema>) => void): Unsubscribe {
    return this.#listeners.event.add(event, listener);
  }

  /** Listens to an extension's message, from this room only. */
  onMessage<Data = Untyped, Name extends MessageName<Schema> = MessageName<Schema>>(
    name: Name,
    listener: (data: MessageData<Schema, Name, Data>, room: Room<Schema>) => void,
  ): Unsubscribe {
    return this.#listeners.msg.add(name, listener);
  }

  /** Calls the listener with the view: at once if it has come, and after each change. */
  onState<View = Untyped>(listener: (view: ViewOf<Schema, View>, room: Room<Schema>) => void): Unsubscribe;
  /**
   * The same for the part at a JSON pointer, such as "/scores/0". A part that is missing is undefined.
   * Within a key, write `~0` for `~` and `~1` for `/`.
   */
  onState<Part = Untyped, Path extends string = string>(
    path: PathIn<Schema, Path>,
    listener: (part: PartOf<Schema, Path, Part> | undefined, room: Room<Schema>) => void,
  ): Unsubscribe;
  onState(path: string | Listener, listener?: Listener): Unsubscribe {
    if (typeof path === "function") return (this as Room).onState("", path);
    if (typeof listener !== "function") throw new TypeError("The listener for the state is not a function.");
    const steps = splitPointer(path);
    let last: unknown = Symbol("nothing yet");
    const check = () => {
      const before = last;
      last = steps.reduce<Untyped>((value, step) => (holds(value, step) ? value[step] : undefined), this.state);
      if (!isSame(before, last)) notify("the state", listener, last, this);
    };
    const unsubscribe = this.#listeners.view.add("changed", check);
    if (this.#hasState) check();
    return unsubscribe;
  }

  /**
   * Calls `listener(item, key)` for each item of the map at `path`: at once for those that are there, then for new
   * ones. What is missing, or is not a map, counts as an empty one.
   */
  onAdd<Item = Untyped, Path extends string = string>(
    path: PathIn<Schema, Path>,
    listener: (item: ItemOf<Schema, Path, Item>, key: string) => void,
  ): Unsubscribe {
    return this.#onItems(path, listener, addedItems);
  }

  /** Calls the listener for each item that has stayed in the map, and differs. */
  onChange<Item = Untyped, Path extends string = string>(
    path: PathIn<Schema, Path>,
    listener: (item: ItemOf<Schema, Path, Item>, key: string, before: ItemOf<Schema, Path, Item>) => void,
  ): Unsubscribe {
    return this.#onItems(path, listener, changedItems);
  }

  /** Calls the listener for each item that has left the map, as it last was. */
  onRemove<Item = Untyped, Path extends string = string>(
    path: PathIn<Schema, Path>,
    listener: (item: ItemOf<Schema, Path, Item>, key: string) => void,
  ): Unsubscribe {
    return this.#onItems(path, listener, removedItems);
  }

  #onItems(path: string, listener: (...values: Untyped[]) => void, compare: Comparison) {
    if (typeof listener !== "function") throw new TypeError(`The listener for ${path} is not a function.`);
    let [last, isListening] = [{}, true];
    const unsubscribe = (this as Room).onState(path, (part) => {
      const before = last;
      last = isContainer(part) && !Array.isArray(part) ? part : {};
      for (const values of compare(before, last)) if (isListening) notify(path, () => listener(...values));
    });
    return () => {
      isListening = false;
      unsubscribe();
    };
  }

  /** @internal Gives the `seenAt` of a call, which also tells the server how far this client has read. */
  [stamp]() {
    if (this.seenAt === null) return undefined;
    this.#reportedTime = Math.max(this.#reportedTime, this.seenAt);
    return this.seenAt;
  }

  /** @internal */
  [noteTiming]({ event, input = 0, isCompact, ...message }: Message) {
    const { time = null, tickRate = null } = message;
    [this.#writable.time, this.#writable.lastInput] = [time, input];
    // After a second login, the count goes on from the first one's.
    this.#inputCount = Math.max(this.#inputCount, input);
    if (event === "state") this.#writable.tickRate = tickRate;
    if (time === null || (event === "patch" && time < this.#reportedTime + REPORT_INTERVAL)) return;
    this.#reportedTime = time;
    const compact = (!isCompact && this[clientOf].transport === "websocket") || undefined;
    this[clientOf][tell]({ op: "viewSeen", data: { room: this.id, time, compact } });
  }

  /** @internal */
  [apply](event: string, data: Untyped) {
    const [room, users] = [this.#writable, this.#users];
    if (event === "roomJoined" || event === "roomChanged") for (const key of ROOM_KEYS) Object.assign(room, { [key]: data[key] });
    if (event === "roomJoined") {
      room.variables = data.variables ?? {};
      this[layouts] = [];
      this[abandonAfter] = data.abandonAfter ?? 0;
      users.clear();
      for (const member of data.users ?? []) users.set(member.id, member);
      room.match = matchFor(this.me?.key, data.match);
    } else if (event === "matchChanged") {
      room.match = matchFor(this.me?.key, data);
    } else if (event === "packed") {
      this[layouts] = data;
    } else if (event === "roomVariables") {
      room.variables = merged(this.variables, data.changes);
    } else if (event === "userVariables") {
      const member = users.get(data.user);
      if (member) users.set(member.id, { ...member, variables: merged(member.variables, data.changes) });
    } else if (event === "roleChanged") {
      const member = users.get(data.id);
      if (member) users.set(data.id, { ...member, role: data.role });
    } else if (event === "state" || event === "patch") {
      room.state = event === "state" ? data : applyPatch(this.state, data);
      this.#hasState = true;
      this.#listeners.view.emit("changed");
    } else if (MEMBER_EVENTS.includes(event)) {
      if (event === "userLeft") users.delete(data.id);
      else users.set(data.id, { ...users.get(data.id), ...data }); // Only an arrival has `variables`.
      if (this.isLimbo) return;
      room.spectatorCount = [...this.users.values()].filter((user) => user.isSpectator).length;
      room.userCount = this.users.size - this.spectatorCount;
    }
  }

  /** @internal */
  [deliver](kind: "event" | "msg", name: string, data: unknown) {
    this.#listeners[kind].emit(name, data, this);
  }

  /** @internal */
  [end]() {
    this.#writable.joined = false;
  }
}
