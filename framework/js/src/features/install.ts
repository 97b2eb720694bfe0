// Gathers the features' methods and events, for the compiler and at run time.

import type { ClientCalls, clientEvents, RoomCalls, roomEvents } from "./base.js";
import * as features from "./index.js";

type Calls = (typeof features)[keyof typeof features]["prototype"];
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void ? All : never;
type Having<Mark extends symbol, Each = Calls> = Each extends unknown ? (Mark extends keyof Each ? Each : never) : never;

export type FeatureClientCalls = AllOf<Having<typeof clientEvents>>;
export type FeatureRoomCalls = AllOf<Having<typeof roomEvents>>;
export type FeatureClientEvents = FeatureClientCalls[typeof clientEvents];
export type FeatureRoomEvents = FeatureRoomCalls[typeof roomEvents];

/** Copies the members of every feature's subclass of `kind`. */
export function installFeatures(prototype: object, kind: typeof ClientCalls | typeof RoomCalls): void {
  for (const { prototype: calls } of Object.values<{ prototype: object }>(features)) {
    if (!(calls instanceof kind)) continue;
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(calls))) {
      if (name !== "constructor") Object.defineProperty(prototype, name, member);
    }
  }
}
