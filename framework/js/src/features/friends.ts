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
  /** A friend is new, has come or gone, or has new variables. */
  friendChanged: Friend;
  /** They have left the user's list. */
  friendRemoved: Person;
  /** They ask to be the user's friend. */
  friendRequest: Person;
  /** Their request has been answered or withdrawn. */
  friendRequestEnded: Person;
}

export class FriendCalls extends ClientCalls<FriendEvents> {
  /** Gives the friends, the open requests and those who are blocked. Call it again after a `reset`. */
  getFriends(this: Client): Promise<FriendList> {
    return ask(this, "getFriends", {});
  }

  /** Adds the account, or asks it if the zone needs permission. */
  addFriend(this: Client, name: string): Promise<void> {
    return ask(this, "addFriend", { name });
  }

  /** Accepts or declines that account's request. */
  answerFriendRequest(this: Client, name: string, accept: boolean): Promise<void> {
    return ask(this, "answerFriendRequest", { name, accept });
  }

  /** Removes a friend, or withdraws a request. */
  removeFriend(this: Client, name: string): Promise<void> {
    return ask(this, "removeFriend", { name });
  }

  /** The ids of the rooms that a friend is in. */
  locateFriend(this: Client, name: string | number): Promise<number[]> {
    return ask(this, "locateFriend", { name });
  }

  /** Blocks a user, or unblocks them if `isBlocked` is false. */
  setBlocked(this: Client, name: string, options?: { isBlocked?: boolean }): Promise<void> {
    return ask(this, "setBlocked", { name }, options);
  }

  /** Sets the variables that friends see, where null deletes. */
  setFriendVariables(this: Client, variables: Changes): Promise<void> {
    return ask(this, "setFriendVariables", { variables });
  }
}
