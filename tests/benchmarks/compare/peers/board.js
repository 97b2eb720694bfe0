// The pixel board's rules, for both Node servers.

const SIDE = 32;

export const isWithin = (value, limit) => Number.isInteger(value) && value >= 0 && value < limit;

export class Board {
  cells = new Uint8Array(SIDE * SIDE);

  /** The pixel to broadcast, or null if the message is not a valid one. */
  paint(message) {
    const { on, x, y } = message ?? {};
    if (!(typeof on === "boolean" || isWithin(on, 2)) || !isWithin(x, SIDE) || !isWithin(y, SIDE)) return null;
    this.cells[y * SIDE + x] = on;
    return { on: Boolean(on), x, y };
  }
}
