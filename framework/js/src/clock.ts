import { ignore, now } from "./common.js";

const CLOCK_SAMPLES = { first: 3, kept: 7 };
const CLOCK_INTERVAL = 2;

// The server's clock. It has no timer. Timed updates prompt it, so it rests when they do.
export class ServerClock {
  roundTripTime: number | null = null;
  #offset: number | null = null;
  #askTime: () => Promise<number>;
  #samples: { trip: number; offset: number }[] = [];
  #measuring: Promise<void> | null = null;
  #measuredAt = -Infinity;

  constructor(askTime: () => Promise<number>) {
    this.#askTime = askTime;
  }

  get time() {
    return this.#offset === null ? null : now() + this.#offset;
  }

  measure() {
    return (this.#measuring ??= this.#takeSamples().finally(() => ([this.#measuring, this.#measuredAt] = [null, now()])));
  }

  refresh() {
    if (!this.#measuring && now() - this.#measuredAt >= CLOCK_INTERVAL) this.measure().catch(ignore);
  }

  // A new connection may take another way to another node, and this device may have slept.
  restart() {
    this.#samples = [];
    if (this.#offset !== null) this.measure().catch(ignore);
  }

  async #takeSamples() {
    do {
      const [samples, sentAt] = [this.#samples, now()];
      const time = await this.#askTime().catch((error) => (error.code === "outcomeUnknown" ? null : Promise.reject(error)));
      if (time === null || samples !== this.#samples) continue;
      samples.push({ trip: now() - sentAt, offset: time - (sentAt + now()) / 2 });
      if (samples.length > CLOCK_SAMPLES.kept) samples.shift();
      // The quickest trip has waited least in either direction.
      const sorted = [...samples].sort((a, b) => a.trip - b.trip);
      [this.#offset, this.roundTripTime] = [sorted[0].offset, sorted[sorted.length >> 1].trip];
    } while (this.#samples.length < CLOCK_SAMPLES.first);
  }
}
