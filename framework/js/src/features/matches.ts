import type { Client } from "../client.js";
import type { Untyped } from "../common.js";
import { clientOf } from "../internal.js";
import { notify } from "../listeners.js";
import type { Room } from "../room.js";
import type { RoomRef, Unsubscribe } from "../shapes.js";
import { ask, ClientCalls, RoomCalls } from "./base.js";

export interface MatchSeat {
  /** During a match, its index in `seats`. Afterwards it is nobody else's until the next match starts. */
  number: number;
  key: string;
  name: string;
  team: number | null;
  isReady: boolean;
  isAway: boolean;
  /** Whether a bot plays it now. */
  isBot: boolean;
  hasLeft: boolean;
}

export interface MatchStanding extends Pick<MatchSeat, "number" | "key" | "name" | "team"> {
  /** From 1, and shared by those who drew. Null in a match that was abandoned. */
  place: number | null;
  score: number | null;
  /** The new one, once the match has been rated. */
  rating: number | null;
  ratingChange: number | null;
}

export interface MatchResult {
  /** The best first. */
  standings: MatchStanding[];
  isForfeit: boolean;
  isAbandoned: boolean;
  isRated: boolean;
  details: Untyped;
  /** Null for somebody who was not in that match. */
  me: MatchStanding | null;
}

export interface Match {
  phase: "waiting" | "playing" | "over";
  /** How many matches have started in this room. */
  number: number;
  start: "ready" | "host" | "full" | "manual";
  minPlayers: number;
  maxPlayers: number;
  /** Whether bots make up the number to `minPlayers`. */
  fillSeats: boolean;
  hostKey: string | null;
  /** When a countdown ends, in seconds by the server's clock. */
  startsAt: number | null;
  seats: MatchSeat[];
  /** Of the last match, until the next one starts. */
  result: MatchResult | null;
  /** Null for somebody who only watches. */
  me: MatchSeat | null;
  isHost: boolean;
}

/** A match as every member is sent it. */
export type SharedMatch = Omit<Match, "me" | "isHost" | "result"> & { result: Omit<MatchResult, "me"> | null };

export class MatchCalls extends ClientCalls {
  /** Says whether the user is ready for the room's match. */
  setReady(this: Client, isReady = true, options?: { room?: RoomRef }): Promise<void> {
    return ask(this, "setReady", { isReady }, options);
  }

  /** Starts the match. It is for the host of a match whose `start` is "host". */
  startMatch(this: Client, options?: { room?: RoomRef }): Promise<void> {
    return ask(this, "startMatch", {}, options);
  }

  /** Asks to play again once the match is over. */
  rematch(this: Client, options?: { room?: RoomRef }): Promise<void> {
    return ask(this, "rematch", {}, options);
  }
}

interface MatchEvents {
  /** The whole match, as every member is sent it. `onMatch` is easier to use. */
  matchChanged: SharedMatch | null;
}

export class RoomMatchCalls extends RoomCalls<MatchEvents> {
  /** The client's method, for this room. */
  setReady(this: Room, isReady = true): Promise<void> {
    return this[clientOf].setReady(isReady, { room: this });
  }

  /** The client's method, for this room. */
  startMatch(this: Room): Promise<void> {
    return this[clientOf].startMatch({ room: this });
  }

  /** The client's method, for this room. */
  rematch(this: Room): Promise<void> {
    return this[clientOf].rematch({ room: this });
  }

  /** Calls the listener with `room.match`: at once if there is one, and after each change. */
  onMatch(this: Room, listener: (match: Match, room: Room) => void): Unsubscribe {
    if (typeof listener !== "function") throw new TypeError("The listener for the match is not a function.");
    const show = () => {
      if (this.match) notify("the match", listener, this.match, this);
    };
    const ends = [this.on("matchChanged", show), this.on("reset", show)];
    show();
    return () => ends.forEach((end) => end());
  }
}
