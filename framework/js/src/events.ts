// The core events, by name. Each feature adds its own.

import type { Untyped } from "./common.js";
import type { FeatureClientEvents, FeatureRoomEvents } from "./features/install.js";
import type { Refusal } from "./refusal.js";
import type { Member, Params, RoomInfo, RoomList, Status, User, Variables } from "./shapes.js";
import type { Operation } from "./views/patches.js";

export interface RoomEvents extends FeatureRoomEvents {
  /** The user is no longer in the room. */
  roomLeft: { reason: "left" | "moved" | "destroyed" | "loggedOut" | "kicked" | "idle" | "reset" | (string & {}) };
  /** The room has been locked, unlocked or resized, or has lost its owner. */
  roomChanged: RoomInfo;
  /** Somebody else has joined. */
  userEntered: Member;
  /** Somebody else has left. */
  userLeft: Omit<Member, "variables"> & { isKicked?: true };
  /** A member has become a spectator or a player. */
  userSwitched: Omit<Member, "variables">;
  /** A member has a new `displayName`. */
  displayNameChanged: Omit<Member, "variables">;
  /** A member's connection has dropped, and their seat is being kept. */
  userAway: Omit<Member, "variables">;
  /** That member has resumed. */
  userBack: Omit<Member, "variables">;
  /** A whole view. `onState` is easier to use. */
  state: Untyped;
  /** Changes to the view. `state` and `patch` are also heard for compact updates. */
  patch: Operation[];
  /** The session has resumed, but messages were lost. Fetch again whatever is not in a view. */
  reset: null;
  /** A line of chat. The sender hears it too. */
  publicMessage: { user: User; text: string; params?: Params };
  /** Heard by the client, and by each room that has that user in `users`. */
  roleChanged: User;
}

export interface ClientEvents extends RoomEvents, FeatureClientEvents {
  /** The user has joined a room. Add the room's listeners here to hear what it sends on entry. */
  roomJoined: RoomInfo & { users: Member[]; variables: Variables };
  /** A line of chat for this user alone. `user` is the sender. */
  privateMessage: { user: User; text: string; params?: Params };
  /** An extension has sent the list. */
  roomList: RoomList;
  /** For those who have called `getRoomList` with `watch`. */
  roomListChanged: { added: RoomInfo[]; changed: RoomInfo[]; removed: number[] };
  /** The user has logged out, or an extension has logged them out. */
  loggedOut: null;
  /** The nodes of the cluster have changed. The client keeps track of them by itself. */
  cluster: { urls: string[]; lease: number };
  /** The server is about to end the session. */
  disconnected: { code: string; message: string };
  /** The new `status`. */
  statusChanged: Status;
  /** A `send` has been refused. With no listener, that is logged. */
  error: Refusal;
}
