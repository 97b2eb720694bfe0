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
  gamesChanged: { game: string; games: ListedGame[] };
  queueEntered: QueuePlace;
  queueLeft: { game: string; reason: "matched" | "left" | "closed" | "partyChanged" | (string & {}) };
  invitation: Invitation;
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

  /** The event `queueLeft` tells how the wait has ended. */
  enterQueue(this: Client, game: string): Promise<void> {
    return ask(this, "enterQueue", { game });
  }

  /** Null unless the user is waiting. */
  getQueue(this: Client): Promise<QueuePlace | null> {
    return ask(this, "getQueue", {});
  }

  leaveQueue(this: Client): Promise<void> {
    return ask(this, "leaveQueue", {});
  }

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

  changeRoom(this: Client, options: ChangeRoomOptions & { room?: RoomRef }): Promise<RoomInfo> {
    return ask(this, "changeRoom", {}, options);
  }

  kickFromRoom(this: Client, name: string, options?: { room?: RoomRef }): Promise<void> {
    return ask(this, "kickFromRoom", { name }, options);
  }
}

export class MatchmakingRoomCalls extends RoomCalls {
  invite(this: Room, name: string): Promise<Invitation> {
    return ask(this[clientOf], "invite", { name, room: this });
  }

  changeRoom(this: Room, options: ChangeRoomOptions): Promise<RoomInfo> {
    return ask(this[clientOf], "changeRoom", { room: this }, options);
  }

  kickFromRoom(this: Room, name: string): Promise<void> {
    return ask(this[clientOf], "kickFromRoom", { name, room: this });
  }
}
