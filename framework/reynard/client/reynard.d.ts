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
  /** The default, `auto`, is WebSocket, and HTTP polling where that does not get through. */
  transport?: "auto" | "websocket" | "polling";
  /** The WebSocket class to use in place of the global one. */
  WebSocket?: new (url: string) => unknown;
  /** Seconds to wait for the connection. The default is 10. */
  connectTimeout?: number;
  /** Seconds of silence before the server is pinged, and again before it is given up. The default is 10. */
  heartbeatInterval?: number;
  /** Whether to resume the session after a drop. The default is true. */
  reconnect?: boolean;
  /** Seconds after a drop at which to stop trying. The default is 120, or as long as one of the rooms waits. */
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

export type Role = "guest" | "user" | "moderator" | "admin";

/** Values that a client may have chosen: check their types. Each change makes a new object; don't modify it. */
export type Variables = Readonly<Record<string, unknown>>;

/** Values to set, where null deletes. */
export type Changes = Readonly<Record<string, unknown>>;

/** The values that a room's variables must have. */
export type Where = Readonly<Record<string, string | number | boolean>>;

export interface User {
  id: number;
  name: string;
  /** How game state names the user. */
  key: string;
  role: Role;
}

export interface Member extends User {
  /** From 1 for the players of a game room. */
  playerId: number | null;
  isSpectator: boolean;
  /** The connection has dropped, and the seat is being kept. */
  isAway: boolean;
  isBot: boolean;
  variables: Variables;
}

export interface RoomInfo {
  id: number;
  name: string;
  group: string;
  isGame: boolean;
  isLimbo: boolean;
  hasPassword: boolean;
  isLocked: boolean;
  ownerId: number | null;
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

export interface FoundRoom extends RoomInfo {
  variables: Variables;
}

export interface FoundRooms {
  rooms: FoundRoom[];
  next: number | null;
}

export interface Person {
  key: string;
  name: string;
}

export interface UserInfo extends Person {
  role: Role;
  /** Seconds since 1970; null for a guest. */
  createdAt: number | null;
  profile: Variables;
}

export interface Friend extends Person {
  isOnline: boolean;
  variables: Variables;
}

export interface FriendList {
  friends: Friend[];
  requests: Person[];
  blocked: Person[];
  /** One's own friend variables. */
  variables: Variables;
}

export interface Invitation {
  id: number;
  /** The sender. */
  user: User;
  room: RoomInfo;
  /** Until it expires. */
  seconds: number;
}

export interface Standing extends Person {
  rating: number;
  matches: number;
}

export interface RankedStanding extends Standing {
  rank: number;
}

export interface Leaderboard {
  entries: RankedStanding[];
  next: string | null;
}

export interface Sanction {
  id: string;
  kind: "ban" | "mute";
  name: string | null;
  byAddress: boolean;
  guestsOnly: boolean;
  reason: string;
  /** The moderator's name; null for an extension. */
  by: string | null;
  /** Seconds since 1970. */
  since: number;
  until: number | null;
}

export interface SanctionList {
  sanctions: Sanction[];
  next: string | null;
}

/** A room, its id or its name. */
export type RoomRef = Room | RoomInfo | number | string;

/** Only `closed` is final. Later releases may add other values. */
export type Status = "connected" | "reconnecting" | "closed" | (string & {});

export type Unsubscribe = () => void;

export interface RoomEvents {
  roomLeft: { reason: "left" | "moved" | "destroyed" | "loggedOut" | "kicked" | "idle" | "reset" | (string & {}) };
  roomChanged: RoomInfo;
  userEntered: Member;
  userLeft: Omit<Member, "variables">;
  userSwitched: Omit<Member, "variables">;
  userAway: Omit<Member, "variables">;
  userBack: Omit<Member, "variables">;
  state: any;
  patch: { op: "add" | "remove" | "replace"; path: string; value?: any }[];
  /** The session has resumed, but messages were lost. Fetch again whatever is not in a view. */
  reset: null;
  publicMessage: { user: User; text: string; params?: Params };
  objectMessage: { user: User; object: unknown };
  roomVariables: { changes: Changes };
  /** `user` is an id. */
  userVariables: { user: number; changes: Changes };
  roleChanged: User;
}

export interface ClientEvents extends RoomEvents {
  roomJoined: RoomInfo & { users: Member[]; variables: Variables };
  privateMessage: { user: User; text: string; params?: Params };
  roomList: RoomList;
  roomListChanged: { added: RoomInfo[]; changed: RoomInfo[]; removed: number[] };
  friendChanged: Friend;
  friendRemoved: Person;
  friendRequest: Person;
  friendRequestEnded: Person;
  queueLeft: { game: string; reason: "matched" | "left" | "closed" | (string & {}) };
  invitation: Invitation;
  invitationEnded: { id: number; outcome: "accepted" | "declined" | "expired" | "cancelled" };
  ratingChanged: Standing & { board: string; change: number };
  /** `user` is null for the server. */
  announcement: { user: User | null; text: string };
  muted: { reason: string; until: number | null };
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
  /** How the client is connected, or last was. */
  readonly transport: "websocket" | "polling";
  /** Why the client closed; null while it lasts, and after `close`. */
  readonly closeReason: Refusal | null;
  readonly user: User | null;
  /** The account's token for a later `login`. It outlasts the client's closing, but not a logout or its revocation. */
  readonly token: string | null;
  /** The user's own variables. */
  readonly variables: Variables;
  /** The room last joined, of those that the user is still in. */
  readonly room: Room | null;
  /** The rooms that the user is in, by id. */
  readonly rooms: ReadonlyMap<number, Room>;
  /** The server's clock now, in seconds since 1970. Null until a timed view or `syncClock` has had it measured. */
  readonly serverTime: number | null;
  /** In seconds. It is measured with `serverTime`. */
  readonly roundTripTime: number | null;

  login(zone: string, nick?: string, options?: { password?: string; token?: string; params?: Params }): Promise<User>;
  logout(): Promise<void>;
  /** Asks the game for a seat. Gives null if it has not seated the user yet. */
  joinMe(): Promise<Room | null>;
  getRoomList(options?: { group?: string; limit?: number; after?: number | null; watch?: boolean }): Promise<RoomList>;
  /** Creates a room without joining it. */
  createRoom(name: string, options?: CreateRoomOptions): Promise<RoomInfo>;
  /** Leaves the room last joined, unless `leave` is false. */
  joinRoom(
    room: RoomRef,
    options?: { password?: string; asSpectator?: boolean; leave?: boolean | number },
  ): Promise<Room>;
  leaveRoom(room?: RoomRef): Promise<void>;
  switchToSpectator(room?: RoomRef): Promise<Member>;
  switchToPlayer(room?: RoomRef): Promise<Member>;
  publicMessage(text: string, options?: { room?: RoomRef; params?: Params }): Promise<void>;
  privateMessage(to: string | number, text: string, options?: { params?: Params }): Promise<void>;
  /** Runs an extension's command and gives what it returns. */
  call<Result = any>(cmd: string, data?: object, options?: { room?: RoomRef; ext?: string }): Promise<Result>;
  /** Runs a command without asking for an answer. A failure goes to the `error` event. */
  send(cmd: string, data?: object, options?: { room?: RoomRef; ext?: string }): void;
  /** Measures `serverTime` and `roundTripTime`. A client in a room with timed views does that by itself. */
  syncClock(): Promise<void>;
  /** Makes any request of the protocol. */
  request<Result = any>(op: string, data?: object): Promise<Result>;
  /** Listens to a core event, from any room or none. */
  on<E extends keyof ClientEvents>(event: E, listener: (data: ClientEvents[E], room: Room | null) => void): Unsubscribe;
  /** Listens to an extension's message, from any room or none. */
  onMessage<Data = any>(name: string, listener: (data: Data, room: Room | null) => void): Unsubscribe;
  /** Leaves the server for good. Pending requests fail with `connectionClosed`. */
  close(): Promise<void>;

  /** Makes an account, and logs in to it. */
  register(zone: string, nick: string, password: string): Promise<User>;
  /** Revokes every token, and gives a new one. */
  changePassword(password: string, newPassword: string): Promise<string>;
  /** Without `token`, revokes all of the account's. */
  revokeToken(options?: { token?: string }): Promise<void>;
  /** Looks a user up; by default, oneself. */
  finger(options?: { name?: string }): Promise<UserInfo>;
  /** Gives the whole profile. */
  setProfile(profile: Changes): Promise<Variables>;
  setRole(name: string, role: Exclude<Role, "guest">): Promise<void>;

  setUserVariables(variables: Changes): Promise<void>;
  setRoomVariables(variables: Changes, options?: RoomVariableOptions & { room?: RoomRef }): Promise<void>;
  /** `to` holds members' names or ids. The default is all the others. */
  objectMessage(object: unknown, options?: { room?: RoomRef; to?: (string | number)[] }): Promise<void>;
  findRooms(where: Where, options?: FindRoomsOptions): Promise<FoundRooms>;

  getFriends(): Promise<FriendList>;
  /** Adds the account, or asks it if the zone needs permission. */
  addFriend(name: string): Promise<void>;
  answerFriendRequest(name: string, accept: boolean): Promise<void>;
  /** It also withdraws a request. */
  removeFriend(name: string): Promise<void>;
  /** The ids of the rooms that a friend is in. */
  locateFriend(name: string | number): Promise<number[]>;
  setBlocked(name: string, options?: { isBlocked?: boolean }): Promise<void>;
  setFriendVariables(variables: Changes): Promise<void>;

  /** Joins the game's oldest open room, or a new one. */
  quickJoin(game: string, options?: { where?: Where }): Promise<Room>;
  /** The event `queueLeft` tells how the wait has ended. */
  enterQueue(game: string): Promise<void>;
  leaveQueue(): Promise<void>;
  invite(name: string, options?: { room?: RoomRef }): Promise<Invitation>;
  /** Gives the room that has been joined, or null after declining. */
  answerInvitation(id: number, accept: boolean, options?: { asSpectator?: boolean }): Promise<Room | null>;
  changeRoom(options: ChangeRoomOptions & { room?: RoomRef }): Promise<RoomInfo>;
  kickFromRoom(name: string, options?: { room?: RoomRef }): Promise<void>;

  getRating(options?: { name?: string; board?: string }): Promise<Standing>;
  getLeaderboard(options?: { board?: string; limit?: number; after?: string | null }): Promise<Leaderboard>;

  /** Disconnects the user. */
  kick(name: string, options?: { reason?: string }): Promise<void>;
  ban(name: string, options?: SanctionOptions): Promise<Sanction>;
  mute(name: string, options?: SanctionOptions): Promise<Sanction>;
  getSanctions(options?: { after?: string | null }): Promise<SanctionList>;
  liftSanction(id: string): Promise<void>;
  /** To the zone, or with one of the options to a user, a room or every zone. */
  announce(text: string, options?: { name?: string; room?: RoomRef; everywhere?: boolean }): Promise<void>;
}

export interface CreateRoomOptions {
  maxUsers?: number;
  maxSpectators?: number;
  isGame?: boolean;
  password?: string;
  group?: string;
  /** One of the zone's `roomExtensions`. */
  extension?: string;
}

export interface ChangeRoomOptions {
  isLocked?: boolean;
  maxUsers?: number;
  maxSpectators?: number;
}

/** A game's own data, beside a login or a chat message. */
export type Params = Record<string, unknown>;

export interface RoomVariableOptions {
  /** A variable that exists keeps its owner and its flags. */
  keepOwner?: boolean;
  /** Only their owner may write them. */
  isPrivate?: boolean;
  /** They stay until their owner leaves the zone, and not only the room. */
  isPersistent?: boolean;
}

export interface FindRoomsOptions {
  group?: string;
  hasSpace?: boolean;
  limit?: number;
  after?: number | null;
}

export interface SanctionOptions {
  reason?: string;
  /** The default is for ever. */
  seconds?: number | null;
  byAddress?: boolean;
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
  readonly isLocked: boolean;
  readonly ownerId: number | null;
  readonly variables: Variables;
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
  /** Ticks a second. Null if the room does not tick, and until the view comes. */
  readonly tickRate: number | null;
  /** The moment that `state` shows, by the server's clock. Null if the view is not timed. */
  readonly time: number | null;
  /** The number of the last input whose effect is in `state`, or 0. */
  readonly lastInput: number;
  /** The moment that the player is being shown, which calls and inputs carry. An `Interpolation` sets it. */
  seenAt: number | null;

  call<Result = any>(cmd: string, data?: object, options?: { ext?: string }): Promise<Result>;
  send(cmd: string, data?: object, options?: { ext?: string }): void;
  /** Sends a tick input, and gives its number. Without a connection it sends nothing, and gives null. */
  input(cmd: string, data?: object): number | null;
  publicMessage(text: string, options?: { params?: Params }): Promise<void>;
  leave(): Promise<void>;
  setRoomVariables(variables: Changes, options?: RoomVariableOptions): Promise<void>;
  objectMessage(object: unknown, options?: { to?: (string | number)[] }): Promise<void>;
  invite(name: string): Promise<Invitation>;
  changeRoom(options: ChangeRoomOptions): Promise<RoomInfo>;
  kickFromRoom(name: string): Promise<void>;
  announce(text: string): Promise<void>;
  on<E extends keyof RoomEvents>(event: E, listener: (data: RoomEvents[E], room: Room) => void): Unsubscribe;
  onMessage<Data = any>(name: string, listener: (data: Data, room: Room) => void): Unsubscribe;
  /** Calls the listener with the view: at once if it has come, and after each change. */
  onState<View = any>(listener: (view: View, room: Room) => void): Unsubscribe;
  /** The same for the part at a JSON pointer, such as "/scores/0". A part that is missing is undefined. */
  onState<Part = any>(path: string, listener: (part: Part | undefined, room: Room) => void): Unsubscribe;
  /** Calls the listener for each item of the map at that path: at once for those that are there, then for new ones. */
  onAdd<Item = any>(path: string, listener: (item: Item, key: string) => void): Unsubscribe;
  /** Calls the listener for each item that has stayed in the map, and differs. */
  onChange<Item = any>(path: string, listener: (item: Item, key: string, before: Item) => void): Unsubscribe;
  /** Calls the listener for each item that has left the map, as it last was. */
  onRemove<Item = any>(path: string, listener: (item: Item, key: string) => void): Unsubscribe;
}

/** Smooths positions that come now and then. Times are in milliseconds, as from `performance.now()`. */
export class Glide<Position extends object = Record<string, number>> {
  /** `seconds` is how long each move takes. The default is 0.1. */
  constructor(seconds?: number);
  /** Sets off from where it is now. The first position is taken at once. */
  moveTo(position: Position, now?: number): void;
  jumpTo(position: Position): void;
  /** Where it is. Null before the first position. */
  at(now?: number): Position | null;
}

/** Shows each announcement in a banner at the top of the page. Returns a function that stops that. */
export function showAnnouncements(client: Client): () => void;
