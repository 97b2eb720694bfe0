import type { Client } from "../client.js";
import { clientOf, roomFor } from "../internal.js";
import type { Room } from "../room.js";
import type { RoomCalled, RoomOf, ZoneSchema } from "../schema.js";
import type { RoomInfo, RoomRef, User } from "../shapes.js";
import { ask, ClientCalls, RoomCalls } from "./base.js";
import type { Where } from "./variables.js";

export interface Invitation {
  id: number;
  /** The sender. */
  user: User;
  room: RoomInfo;
  /** Until it expires. */
  seconds: number;
}

export interface ChangeRoomOptions {
  isLocked?: boolean;
  maxUsers?: number;
  maxSpectators?: number;
}

export interface CreateGameOptions {
  /** Without it, others enter with the room's `code`. */
  isListed?: boolean;
  /** Values from the game's `choices`. */
  where?: Where;
  maxPlayers?: number;
  asSpectator?: boolean;
  displayName?: string;
}

export interface ListedGame extends RoomInfo {
  /** Whether a stranger can join as a player. */
  isOpen: boolean;
  players: { name: string; isBot: boolean }[];
  where: Where;
}

export interface QueuePlace {
  game: string;
  /** Waited so far. */
  seconds: number;
}

interface MatchmakingEvents {
  /** For those who have called `getGames` with `watch`. */
  gamesChanged: { game: string; games: ListedGame[] };
  /** The user has begun to wait. It comes again after a reset or a reload of the page. */
  queueEntered: QueuePlace;
  /** The wait has ended. After `matched`, a `roomJoined` follows. The reason may also be an error code. */
  queueLeft: { game: string; reason: "matched" | "left" | "closed" | "partyChanged" | (string & {}) };
  /** Somebody invites the user to a room. */
  invitation: Invitation;
  /** Both the sender and the invited user hear it. */
  invitationEnded: { id: number; outcome: "accepted" | "declined" | "expired" | "cancelled" };
}

export class MatchmakingCalls extends ClientCalls<MatchmakingEvents> {
  /** Joins the game's oldest open room, or a new one. */
  async quickJoin<Schema extends ZoneSchema, Game extends string>(
    this: Client<Schema>,
    game: Game,
    options?: { where?: Where; displayName?: string },
  ): Promise<Room<RoomCalled<Schema, "games", Game>>> {
    const joined = await ask(this, "quickJoin", { game }, options);
    return joined && this[roomFor](joined);
  }

  /** Makes a room of that game, and joins it as its owner. */
  async createGame<Schema extends ZoneSchema, Game extends string>(
    this: Client<Schema>,
    game: Game,
    options?: CreateGameOptions,
  ): Promise<Room<RoomCalled<Schema, "games", Game>>> {
    const joined = await ask(this, "createGame", { game }, options);
    return joined && this[roomFor](joined);
  }

  /** With `watch`, the event `gamesChanged` brings each new list, until this is called with `watch: false`. */
  async getGames(this: Client, game: string, options?: { watch?: boolean }): Promise<ListedGame[]> {
    return (await ask(this, "getGames", { game }, options))?.games;
  }

  /** Waits for players of a similar rating. The event `queueLeft` tells how the wait has ended. */
  enterQueue(this: Client, game: string): Promise<void> {
    return ask(this, "enterQueue", { game });
  }

  /** Gives the user's place in the queue, or null. Call it again after a `reset`. */
  getQueue(this: Client): Promise<QueuePlace | null> {
    return ask(this, "getQueue", {});
  }

  /** Stops waiting for a game. */
  leaveQueue(this: Client): Promise<void> {
    return ask(this, "leaveQueue", {});
  }

  /** Invites a user to a room. They get the event `invitation`. */
  invite(this: Client, name: string, options?: { room?: RoomRef }): Promise<Invitation> {
    return ask(this, "invite", { name }, options);
  }

  /** Gives the room that has been joined, or null after declining. */
  async answerInvitation<Schema extends ZoneSchema>(
    this: Client<Schema>,
    id: number,
    accept: boolean,
    options?: { asSpectator?: boolean },
  ): Promise<Room<RoomOf<Schema>> | null> {
    const joined = await ask(this, "answerInvitation", { id, accept }, options);
    return joined ? this[roomFor](joined) : null;
  }

  /** Locks, unlocks or resizes a room, and gives its description. */
  changeRoom(this: Client, options: ChangeRoomOptions & { room?: RoomRef }): Promise<RoomInfo> {
    return ask(this, "changeRoom", {}, options);
  }

  /** Puts a user out of a room. */
  kickFromRoom(this: Client, name: string, options?: { room?: RoomRef }): Promise<void> {
    return ask(this, "kickFromRoom", { name }, options);
  }
}

export class MatchmakingRoomCalls extends RoomCalls {
  /** The client's method, for this room. */
  invite(this: Room, name: string): Promise<Invitation> {
    return ask(this[clientOf], "invite", { name, room: this });
  }

  /** The client's method, for this room. */
  changeRoom(this: Room, options: ChangeRoomOptions): Promise<RoomInfo> {
    return ask(this[clientOf], "changeRoom", { room: this }, options);
  }

  /** The client's method, for this room. */
  kickFromRoom(this: Room, name: string): Promise<void> {
    return ask(this[clientOf], "kickFromRoom", { name, room: this });
  }
}
