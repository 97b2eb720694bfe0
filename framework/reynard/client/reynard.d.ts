/** Connects to a server, by default the one that served the page. Rejects with the code `connectionFailed`. */
export function connect(url?: string | URL, options?: ConnectOptions): Promise<Client>;
export function connect(options: ConnectOptions): Promise<Client>;

/**
 * Continues the session of the page that this one has replaced, if that one connected with `surviveReload`.
 * Gives a client that is logged in and in its rooms, or null if there is no session to continue.
 */
export function resume(url?: string | URL, options?: ConnectOptions): Promise<Client | null>;
export function resume(options: ConnectOptions): Promise<Client | null>;

export interface ConnectOptions {
  /** The WebSocket class to use in place of the global one. */
  WebSocket?: new (url: string) => unknown;
  /** Seconds to wait for the connection. The default is 10. */
  connectTimeout?: number;
  /** Seconds of silence before the server is pinged, and again before it is given up. The default is 10. */
  heartbeatInterval?: number;
  /** Whether to resume the session after a drop. The default is true. */
  reconnect?: boolean;
  /** Seconds after a drop at which to stop trying. The default is 120. */
  reconnectTimeout?: number;
  /** How many requests may wait for a connection. Further ones fail with `busy`. The default is 500. */
  maxQueuedRequests?: number;
  /** Keeps the user's seats when the page goes, for `resume` to take up. The default is false. */
  surviveReload?: boolean;
}

/** A "no" from the server, or from the client when the connection fails. */
export class Refusal extends Error {
  constructor(code: string, message: string);
  readonly code: string;
}

export interface User {
  id: number;
  name: string;
  /** How game state names the user. */
  key: string;
}

export interface Member extends User {
  /** From 1 for the players of a game room. */
  playerId: number | null;
  isSpectator: boolean;
  /** The connection has dropped, and the seat is being kept. */
  isAway: boolean;
  isBot: boolean;
}

export interface RoomInfo {
  id: number;
  name: string;
  group: string;
  isGame: boolean;
  isLimbo: boolean;
  hasPassword: boolean;
  /** Without the spectators. */
  userCount: number;
  maxUsers: number;
  spectatorCount: number;
  maxSpectators: number;
  /** Of the room's extension, if it has one. */
  codeVersion: string | null;
}

export interface RoomList {
  rooms: RoomInfo[];
  /** The `after` of the next page. */
  next: number | null;
}

/** A room, its id or its name. */
export type RoomRef = Room | RoomInfo | number | string;

/** Only `closed` is final. Later releases may add other values. */
export type Status = "connected" | "reconnecting" | "closed" | (string & {});

export type Unsubscribe = () => void;

export interface RoomEvents {
  roomLeft: { reason: "left" | "moved" | "destroyed" | "loggedOut" | "reset" | (string & {}) };
  userEntered: Member;
  userLeft: Member;
  userSwitched: Member;
  userAway: Member;
  userBack: Member;
  state: any;
  patch: { op: "add" | "remove" | "replace"; path: string; value?: any }[];
  /** The session has resumed, but messages were lost. Fetch again whatever is not in a view. */
  reset: null;
  publicMessage: { user: User; text: string };
}

export interface ClientEvents extends RoomEvents {
  roomJoined: RoomInfo & { users: Member[] };
  privateMessage: { user: User; text: string };
  roomList: RoomList;
  roomListChanged: { added: RoomInfo[]; changed: RoomInfo[]; removed: number[] };
  loggedOut: null;
  disconnected: { code: string; message: string };
  statusChanged: Status;
  /** A `send` has failed. */
  error: Refusal;
}

/** One session with a server, across dropped connections. Every promise rejects with a `Refusal`. */
export class Client {
  private constructor();
  readonly status: Status;
  /** Why the client closed; null while it lasts, and after `close`. */
  readonly closeReason: Refusal | null;
  readonly user: User | null;
  /** The room last joined, of those that the user is still in. */
  readonly room: Room | null;
  /** The rooms that the user is in, by id. */
  readonly rooms: ReadonlyMap<number, Room>;

  login(zone: string, nick?: string, options?: { password?: string; token?: string }): Promise<User>;
  logout(): Promise<void>;
  /** Asks the game for a seat. Gives null if it has not seated the user yet. */
  joinMe(): Promise<Room | null>;
  getRoomList(options?: { group?: string; limit?: number; after?: number | null; watch?: boolean }): Promise<RoomList>;
  /** Creates a room without joining it. */
  createRoom(name: string, options?: CreateRoomOptions): Promise<RoomInfo>;
  /** Leaves the room last joined, unless `leave` is false. */
  joinRoom(room: RoomRef, options?: { password?: string; asSpectator?: boolean; leave?: boolean }): Promise<Room>;
  leaveRoom(room?: RoomRef): Promise<void>;
  switchToSpectator(room?: RoomRef): Promise<Member>;
  switchToPlayer(room?: RoomRef): Promise<Member>;
  publicMessage(text: string, options?: { room?: RoomRef }): Promise<void>;
  privateMessage(to: string, text: string): Promise<void>;
  /** Runs an extension's command and gives what it returns. */
  call<Result = any>(cmd: string, data?: object, options?: { room?: RoomRef; ext?: string }): Promise<Result>;
  /** Runs a command without asking for an answer. A failure goes to the `error` event. */
  send(cmd: string, data?: object, options?: { room?: RoomRef; ext?: string }): void;
  /** Makes any request of the protocol. */
  request<Result = any>(op: string, data?: object): Promise<Result>;
  /** Listens to a core event, from any room or none. */
  on<E extends keyof ClientEvents>(event: E, listener: (data: ClientEvents[E], room: Room | null) => void): Unsubscribe;
  /** Listens to an extension's message, from any room or none. */
  onMessage<Data = any>(name: string, listener: (data: Data, room: Room | null) => void): Unsubscribe;
  /** Leaves the server for good. Pending requests fail with `connectionClosed`. */
  close(): Promise<void>;
}

export interface CreateRoomOptions {
  maxUsers?: number;
  maxSpectators?: number;
  isGame?: boolean;
  password?: string;
  group?: string;
}

/** One stay in a room. It lasts through a resume; joining the same room again gives a new object. */
export class Room implements Omit<RoomInfo, "codeVersion"> {
  private constructor();
  readonly id: number;
  readonly name: string;
  readonly group: string;
  readonly isGame: boolean;
  readonly isLimbo: boolean;
  readonly hasPassword: boolean;
  readonly userCount: number;
  readonly maxUsers: number;
  readonly spectatorCount: number;
  readonly maxSpectators: number;
  /** The members by id, spectators included, kept up to date. */
  readonly users: ReadonlyMap<number, Member>;
  /** This client's own entry in `users`. */
  readonly me: Member | null;
  /** The user's view of the room, or null until it comes. Each change makes a new value; don't modify it. */
  readonly state: any;
  /** False once the user has left. */
  readonly joined: boolean;

  call<Result = any>(cmd: string, data?: object, options?: { ext?: string }): Promise<Result>;
  send(cmd: string, data?: object, options?: { ext?: string }): void;
  publicMessage(text: string): Promise<void>;
  leave(): Promise<void>;
  on<E extends keyof RoomEvents>(event: E, listener: (data: RoomEvents[E], room: Room) => void): Unsubscribe;
  onMessage<Data = any>(name: string, listener: (data: Data, room: Room) => void): Unsubscribe;
  /** Calls the listener with the view: at once if it has come, and after each change. */
  onState<View = any>(listener: (view: View, room: Room) => void): Unsubscribe;
  /** The same for the part at a JSON pointer, such as "/scores/0". A part that is missing is undefined. */
  onState<Part = any>(path: string, listener: (part: Part | undefined, room: Room) => void): Unsubscribe;
}
