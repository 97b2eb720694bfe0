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
  partyChanged: { party: Party | null };
  partyInvitation: PartyInvitation;
  partyInvitationEnded: { id: string };
}

export class PartyCalls extends ClientCalls<PartyEvents> {
  getParty(this: Client): Promise<Party | null> {
    return ask(this, "getParty", {});
  }

  /** Makes a party if the user has none. */
  inviteToParty(this: Client, name: string): Promise<Party> {
    return ask(this, "inviteToParty", { name });
  }

  /** Gives the party that has been joined, or null after declining. */
  answerPartyInvitation(this: Client, id: string, accept: boolean): Promise<Party | null> {
    return ask(this, "answerPartyInvitation", { id, accept });
  }

  leaveParty(this: Client): Promise<void> {
    return ask(this, "leaveParty", {});
  }

  /** Also takes back an invitation. */
  kickFromParty(this: Client, name: string): Promise<void> {
    return ask(this, "kickFromParty", { name });
  }
}
