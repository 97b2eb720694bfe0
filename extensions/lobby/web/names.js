// How a user is shown, and what their role allows.

import { element } from "../reynard-kit.js";

export const HUES = new Map(Object.entries({ red: 0, amber: 35, green: 130, teal: 180, blue: 220, violet: 285 }));
const ROLES = ["guest", "user", "moderator", "admin"];

export const outranks = (user, other) => ROLES.indexOf(user.role) > ROLES.indexOf(other.role);
export const isModerator = (user) => outranks(user, { role: "user" });
export const runsRoom = (user, room) => room.group !== "duel" && (room.ownerId === user.id || isModerator(user));

export function nameOf({ name, variables }) {
  const node = element("bdi", { className: "name" }, name);
  const ownHue = [...name].reduce((hue, letter) => (hue * 7 + letter.codePointAt(0) * 137) % 360, 0);
  node.style.setProperty("--hue", HUES.get(variables?.colour) ?? ownHue);
  return node;
}
