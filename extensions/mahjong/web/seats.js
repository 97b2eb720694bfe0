// What the seats are called.

import { WINDS } from "./tiles.js";

// Bots go by their wind, which is how the table tells them apart.
export function nameAt(view, seat) {
  const { name, isBot } = view.seats[seat];
  return isBot ? `${WINDS[(seat - view.dealer + 4) % 4]} bot` : name;
}
