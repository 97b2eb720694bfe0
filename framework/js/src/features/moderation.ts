import type { Client } from "../client.js";
import { clientOf } from "../internal.js";
import type { Room } from "../room.js";
import type { RoomRef, User } from "../shapes.js";
import { ask, ClientCalls, RoomCalls } from "./base.js";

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

export interface SanctionOptions {
  reason?: string;
  /** The default is for ever. */
  seconds?: number | null;
  /** Covers the user's address too. They must be online. */
  byAddress?: boolean;
}

interface ModerationEvents {
  /** `user` is null for the server. */
  announcement: { user: User | null; text: string };
  /** The user may not chat until then, in seconds since 1970, or for ever. */
  muted: { reason: string; until: number | null };
  /** The user's last mute has been lifted or has run out. */
  unmuted: Record<string, never>;
}

export class ModerationCalls extends ClientCalls<ModerationEvents> {
  /** Disconnects the user. */
  kick(this: Client, name: string, options?: { reason?: string }): Promise<void> {
    return ask(this, "kick", { name }, options);
  }

  /** Keeps a user out for `seconds`, or for ever. */
  ban(this: Client, name: string, options?: SanctionOptions): Promise<Sanction> {
    return ask(this, "ban", { name }, options);
  }

  /** Keeps a user from chatting for `seconds`, or for ever. */
  mute(this: Client, name: string, options?: SanctionOptions): Promise<Sanction> {
    return ask(this, "mute", { name }, options);
  }

  /** Gives a page of the bans and mutes. */
  getSanctions(this: Client, options?: { after?: string | null }): Promise<SanctionList> {
    return ask(this, "getSanctions", {}, options);
  }

  /** Ends a ban or a mute. */
  liftSanction(this: Client, id: string): Promise<void> {
    return ask(this, "liftSanction", { id });
  }

  /** To the zone, or with one of the options to a user, a room or every zone. */
  announce(this: Client, text: string, options?: { name?: string; room?: RoomRef; everywhere?: boolean }): Promise<void> {
    return ask(this, "announce", { text }, options);
  }
}

export class ModerationRoomCalls extends RoomCalls {
  /** The client's method, for this room. */
  announce(this: Room, text: string): Promise<void> {
    return ask(this[clientOf], "announce", { text, room: this });
  }
}
