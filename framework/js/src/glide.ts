import type { Container } from "./views/values.js";

/** Smooths positions that come now and then. Times are in milliseconds, as from `performance.now()`. */
export class Glide<Position extends object = Record<string, number>> {
  #milliseconds: number;
  #from: Container = {};
  #to: Position | null = null;
  #since = 0;

  /**
   * `seconds` is how long each move takes. A little more than the gap between positions hides their jitter. The
   * default is 0.1.
   */
  constructor(seconds = 0.1) {
    if (!(seconds >= 0)) throw new TypeError("A glide takes a number of seconds.");
    this.#milliseconds = seconds * 1000;
  }

  /**
   * Sets off in a straight line from where it is now. The object's numbers glide. The first position is taken at once.
   */
  moveTo(position: Position, now = performance.now()): void {
    [this.#from, this.#to, this.#since] = [{ ...position, ...this.at(now) }, { ...position }, now];
  }

  /** Goes there at once. */
  jumpTo(position: Position): void {
    this.#from = this.#to = { ...position };
  }

  /** Where it is, or null before the first position. It stops at the last, and never guesses beyond. */
  at(now = performance.now()): Position | null {
    if (!this.#to) return null;
    const elapsed = Math.max(now - this.#since, 0);
    const share = elapsed >= this.#milliseconds ? 1 : elapsed / this.#milliseconds;
    const between = (from: number, to: unknown) => (typeof to === "number" && share < 1 ? from + (to - from) * share : to);
    return Object.fromEntries(Object.entries(this.#to).map(([key, to]) => [key, between(this.#from[key], to)])) as Position;
  }
}
