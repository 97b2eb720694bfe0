import type { Client } from "../client.js";
import type { User } from "../shapes.js";
import { ask, ClientCalls } from "./base.js";

export interface Party {
  id: string;
  leaderKey: string;
  /** The leader first. */
  members: { key: string; name: string }[];
  invited: { key: string; name: string }[];
}

export interface PartyInvitation {
  id: string;
  /** The sender. */
  user: User;
  /** Until it expires. */
  seconds: number;
}

interface PartyEvents {
  /** `party` is null for somebody who is no longer in it. */
  partyChanged: { party: Party | null };
  /** Somebody invites the user to a party. */
  partyInvitation: PartyInvitation;
  /** That invitation is no longer open. */
  partyInvitationEnded: { id: string };
}

export class PartyCalls extends ClientCalls<PartyEvents> {
  /** Gives the user's party, or null. Call it again after a `reset`. */
  getParty(this: Client): Promise<Party | null> {
    return ask(this, "getParty", {});
  }

  /** Invites a user to the party, and makes one if there is none. */
  inviteToParty(this: Client, name: string): Promise<Party> {
    return ask(this, "inviteToParty", { name });
  }

  /** Gives the party that has been joined, or null after declining. */
  answerPartyInvitation(this: Client, id: string, accept: boolean): Promise<Party | null> {
    return ask(this, "answerPartyInvitation", { id, accept });
  }

  /** Leaves the user's party. */
  leaveParty(this: Client): Promise<void> {
    return ask(this, "leaveParty", {});
  }

  /** Puts a member out of the party, or takes back an invitation. */
  kickFromParty(this: Client, name: string): Promise<void> {
    return ask(this, "kickFromParty", { name });
  }
}
