/** Connects to a server, by default the one that served the page. Rejects with the code `connectionFailed`. */
export function connect(url?: string | URL, options?: ConnectOptions): Promise<Client>;

export interface ConnectOptions {
  /** The WebSocket class to use in place of the global one. */
  WebSocket?: new (url: string) => unknown;
  /** Seconds to wait for the connection. The default is 10. */
  connectTimeout?: number;
  /** Seconds of silence before the server is pinged, and again before it is given up. The default is 20. */
  heartbeatInterval?: number;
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
}

export interface RoomList {
  rooms: RoomInfo[];
  /** The `after` of the next page. */
  next: number | null;
}

/** A room, its id or its name. */
export type RoomRef = RoomInfo | number | string;

/** Only `closed` is final. Later releases may add other values. */
export type Status = "connected" | "closed" | (string & {});

export type Unsubscribe = () => void;

export interface RoomEvents {
  roomLeft: { reason: "left" | "moved" | "destroyed" | "loggedOut" | (string & {}) };
  userEntered: Member;
  userLeft: Member;
  userSwitched: Member;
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

/** One connection to a server. Every promise rejects with a `Refusal`. */
export class Client {
  private constructor();
  readonly status: Status;
  /** Why the connection ended; null while it lasts, and after `close`. */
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

/** One stay in a room. Joining the same room again gives a new object. */
export class Room implements RoomInfo {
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
  /** False once the user has left. */
  readonly joined: boolean;

  call<Result = any>(cmd: string, data?: object, options?: { ext?: string }): Promise<Result>;
  send(cmd: string, data?: object, options?: { ext?: string }): void;
  publicMessage(text: string): Promise<void>;
  leave(): Promise<void>;
  on<E extends keyof RoomEvents>(event: E, listener: (data: RoomEvents[E], room: Room) => void): Unsubscribe;
  onMessage<Data = any>(name: string, listener: (data: Data, room: Room) => void): Unsubscribe;
}
