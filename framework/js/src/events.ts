// The core events, by name. Each feature adds its own.

import type { Untyped } from "./common.js";
import type { FeatureClientEvents, FeatureRoomEvents } from "./features/install.js";
import type { Refusal } from "./refusal.js";
import type { Member, Params, RoomInfo, RoomList, Status, User, Variables } from "./shapes.js";
import type { Operation } from "./views/patches.js";

export interface RoomEvents extends FeatureRoomEvents {
  roomLeft: { reason: "left" | "moved" | "destroyed" | "loggedOut" | "kicked" | "idle" | "reset" | (string & {}) };
  roomChanged: RoomInfo;
  userEntered: Member;
  userLeft: Omit<Member, "variables"> & { isKicked?: true };
  userSwitched: Omit<Member, "variables">;
  displayNameChanged: Omit<Member, "variables">;
  userAway: Omit<Member, "variables">;
  userBack: Omit<Member, "variables">;
  state: Untyped;
  patch: Operation[];
  /** The session has resumed, but messages were lost. Fetch again whatever is not in a view. */
  reset: null;
  publicMessage: { user: User; text: string; params?: Params };
  roleChanged: User;
}

export interface ClientEvents extends RoomEvents, FeatureClientEvents {
  roomJoined: RoomInfo & { users: Member[]; variables: Variables };
  privateMessage: { user: User; text: string; params?: Params };
  roomList: RoomList;
  roomListChanged: { added: RoomInfo[]; changed: RoomInfo[]; removed: number[] };
  loggedOut: null;
  /** The nodes of the cluster have changed. The client keeps track of them by itself. */
  cluster: { urls: string[]; lease: number };
  disconnected: { code: string; message: string };
  statusChanged: Status;
  /** A `send` has failed. */
  error: Refusal;
}
