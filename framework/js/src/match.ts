import type { Match, SharedMatch } from "./features/matches.js";

/** Every member is sent the same, so what is their own is found here. */
export function matchFor(key: string | undefined, shared: SharedMatch | null | undefined): Match | null {
  if (!shared) return null;
  const { result, seats, hostKey } = shared;
  return {
    ...shared,
    result: result && { ...result, me: result.standings.find((each) => each.key === key) ?? null },
    me: seats.find((seat) => seat.key === key && !seat.hasLeft) ?? null,
    isHost: hostKey === key,
  };
}
