// The values that the core of the server sends and takes.

import type { Room } from "./room.js";

export type Role = "guest" | "user" | "moderator" | "admin";

/** Values that a client may have chosen: check their types. Each change makes a new object; don't modify it. */
export type Variables = Readonly<Record<string, unknown>>;

/** Values to set, where null deletes. */
export type Changes = Readonly<Record<string, unknown>>;

/** A game's own data, beside a login or a chat message. */
export type Params = Record<string, unknown>;

export interface User {
  id: number;
  name: string;
  /** How game state names the user. */
  key: string;
  role: Role;
}

export interface Person {
  key: string;
  name: string;
}

export interface Member extends User {
  /** The name to show in this room. It is `name` unless the seat has one of its own. */
  displayName: string;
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
  /** Only for a room whose extension declares a match. */
  matchPhase?: "waiting" | "playing" | "over";
  /** Of the room's extension, if it has one. */
  codeVersion: string | null;
  /** Only an unlisted room has one. */
  code?: string;
}

export interface RoomList {
  rooms: RoomInfo[];
  /** The `after` of the next page. */
  next: number | null;
}

export interface CreateRoomOptions {
  maxUsers?: number;
  maxSpectators?: number;
  isGame?: boolean;
  password?: string;
  group?: string;
  /** One of the zone's `roomExtensions`. */
  extension?: string;
  /** With false, outsiders cannot see the room, and enter it by its `code`. */
  isListed?: boolean;
}

export interface JoinRoomOptions {
  /** The name that others see in this room. */
  displayName?: string;
  /** The room's. */
  password?: string;
  /** Only in a game room. */
  asSpectator?: boolean;
  /** True, the default, leaves the room last joined. False leaves none, and an id leaves that room. */
  leave?: boolean | number;
}

export interface MyRooms extends RoomList {
  rooms: (RoomInfo & { variables: Variables })[];
}

/** A room, its id or its name. */
export type RoomRef = Room | RoomInfo | number | string;

/** Only `closed` is final. Later releases may add other values. */
export type Status = "connected" | "reconnecting" | "closed" | (string & {});

export type Unsubscribe = () => void;

