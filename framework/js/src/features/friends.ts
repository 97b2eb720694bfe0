import type { Client } from "../client.js";
import type { Changes, Person, Variables } from "../shapes.js";
import { ask, ClientCalls } from "./base.js";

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

interface FriendEvents {
  friendChanged: Friend;
  friendRemoved: Person;
  friendRequest: Person;
  friendRequestEnded: Person;
}

export class FriendCalls extends ClientCalls<FriendEvents> {
  getFriends(this: Client): Promise<FriendList> {
    return ask(this, "getFriends", {});
  }

  /** Adds the account, or asks it if the zone needs permission. */
  addFriend(this: Client, name: string): Promise<void> {
    return ask(this, "addFriend", { name });
  }

  answerFriendRequest(this: Client, name: string, accept: boolean): Promise<void> {
    return ask(this, "answerFriendRequest", { name, accept });
  }

  /** It also withdraws a request. */
  removeFriend(this: Client, name: string): Promise<void> {
    return ask(this, "removeFriend", { name });
  }

  /** The ids of the rooms that a friend is in. */
  locateFriend(this: Client, name: string | number): Promise<number[]> {
    return ask(this, "locateFriend", { name });
  }

  setBlocked(this: Client, name: string, options?: { isBlocked?: boolean }): Promise<void> {
    return ask(this, "setBlocked", { name }, options);
  }

  setFriendVariables(this: Client, variables: Changes): Promise<void> {
    return ask(this, "setFriendVariables", { variables });
  }
}
