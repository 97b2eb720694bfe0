import type { Untyped } from "../common.js";
import type { Room, Unsubscribe } from "../index.js";
import type { Container } from "../views/values.js";
import { blend } from "./blend.js";

// The protocol's rule, which the server's `seenBy` shares: a change took at most this long, or one tick.
const LONGEST_MOVE = 0.1;
// How long updates are kept, and how long a late one is remembered.
const HISTORY = 3;
// For an update that is a little later than any so far.
const MARGIN = 0.02;
// The shown time runs up to a tenth fast or slow to reach a new delay, and jumps if that is too far.
const MAX_DRIFT = 0.1;
const MAX_CATCH_UP = 0.5;

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/**
 * Plays a room's updates back at a steady pace, just late enough that the next one has come. Make one for a room.
 *
 * The picture is behind the newest update by the gap between updates, plus 20 ms, plus the worst jitter of the last
 * three seconds, up to `maxJitter`. To change that delay, it runs up to a tenth fast or slow. If an update is later
 * than that, everything waits, and nothing is guessed. For the server's `seenBy` to be exact, the room's `maxRewind`
 * must cover that delay, the round trip and a tick or two.
 */
export class Interpolation<View = Untyped> {
  #room: Room;
  #maxJitter: number;
  #subscriptions: Unsubscribe[];
  #snapshots: { view: View; time: number; movesFrom: number }[] = [];
  #arrivals: { at: number; lag: number }[] = []; // When each update came, and how long after its move began.
  #lag: number | null = null; // This device's clock, less the shown time.
  #updatedAt = 0;
  #time = Infinity;

  /** `maxJitter` is the most delay, in seconds, that is added for uneven updates. The default is 0.15. */
  constructor(room: Room, { maxJitter = 0.15 }: { maxJitter?: number } = {}) {
    this.#room = room;
    this.#maxJitter = maxJitter;
    this.#subscriptions = [
      room.on("state", () => this.#record()),
      room.on("patch", () => this.#record()),
      room.on("reset", () => this.#forget()),
    ];
    this.#record();
  }

  /**
   * Moves on to this frame's moment, and sets the room's `seenAt` to it. `now` is in milliseconds, as from
   * `requestAnimationFrame`.
   */
  update(now = performance.now()) {
    const elapsed = Math.max(now / 1000 - this.#updatedAt, 0);
    this.#updatedAt = now / 1000;
    if (this.#arrivals.length) {
      const lags = this.#arrivals.map(({ lag }) => lag);
      const wanted = Math.min(Math.max(...lags), Math.min(...lags) + this.#maxJitter) + MARGIN;
      if (this.#lag === null || Math.abs(wanted - this.#lag) > MAX_CATCH_UP) this.#lag = wanted;
      this.#lag += clamp(wanted - this.#lag, -MAX_DRIFT * elapsed, MAX_DRIFT * elapsed);
    }
    const [first, last] = [this.#snapshots[0], this.#snapshots.at(-1)];
    if (!last) return;
    // The server must be able to rebuild the picture. So this is a whole millisecond, and never past the last update.
    this.#time = this.#lag === null ? last.time : clamp(Math.round(now - 1000 * this.#lag) / 1000, first.time, last.time);
    this.#room.seenAt = this.#time;
  }

  /**
   * Gives the map that `select` finds, as it was at that moment. It is empty before the first view. Don't modify it.
   *
   * Each number that is a field of an item moves in a straight line between two updates. That includes integers, and
   * angles that wrap around. Other values change, and items come and go, at the moment of their update.
   */
  get<Item extends Container>(select: (view: View) => Record<string, Item> | null | undefined): Record<string, Item> {
    const at = Math.max(this.#snapshots.filter(({ time }) => time <= this.#time).length - 1, 0);
    const [earlier, later] = this.#snapshots.slice(at);
    const view = earlier ? earlier.view : this.#room.state;
    const items = (view === null ? null : select(view)) ?? {};
    if (!later || this.#time <= later.movesFrom) return items;
    const [targets, share] = [select(later.view) ?? {}, (this.#time - later.movesFrom) / (later.time - later.movesFrom)];
    if (targets === items) return items;
    return Object.fromEntries(Object.entries(items).map(([key, item]) => [key, blend(item, targets[key], share)]));
  }

  /** Stops following the room, and clears its `seenAt`. */
  stop() {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#forget();
  }

  #record() {
    const { state: view, time, tickRate } = this.#room;
    // Another node's clock may be behind.
    if (time === null || time < (this.#snapshots.at(-1)?.time ?? time)) this.#forget();
    if (time === null) return;
    const last = this.#snapshots.at(-1);
    if (last?.time === time) {
      last.view = view;
      return;
    }
    const movesFrom = Math.max(last?.time ?? time, time - Math.max(LONGEST_MOVE, 1 / (tickRate ?? Infinity)));
    this.#snapshots.push({ view, time, movesFrom });
    if (!last) return;
    const at = performance.now() / 1000;
    this.#arrivals.push({ at, lag: at - movesFrom });
    // Here and not in `update`, which a background tab never calls.
    while (this.#arrivals[0].at < at - HISTORY) this.#arrivals.shift();
    while (this.#snapshots[1].time < time - HISTORY) this.#snapshots.shift();
  }

  #forget() {
    [this.#snapshots, this.#arrivals, this.#lag, this.#time] = [[], [], null, Infinity];
    this.#room.seenAt = null;
  }
}
