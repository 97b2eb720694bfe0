// What a client and its rooms share. Symbols keep these members out of the public API.

import type { Changes, RoomRef, Variables } from "./shapes.js";

// Members of Room.
export const apply = Symbol("apply");
export const deliver = Symbol("deliver");
export const end = Symbol("end");
export const clientOf = Symbol("client");
export const layouts = Symbol("layouts");
export const abandonAfter = Symbol("abandonAfter");
export const decoder = Symbol("decoder");
export const noteTiming = Symbol("noteTiming");
export const stamp = Symbol("stamp");
// Members of Client.
export const tell = Symbol("tell");
export const roomFor = Symbol("roomFor");

export const idOrName = (room: RoomRef | null | undefined) => (typeof room === "object" ? room?.id : room);

/** Gives a new object. Only `changes` can hold null, since that is no variable's value. */
export const merged = (variables: Variables, changes: Changes): Variables =>
  Object.fromEntries(Object.entries({ ...variables, ...changes }).filter(([, value]) => value !== null));
