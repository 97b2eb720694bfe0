import { now } from "../common.js";

// The jitter spreads out the crowd that a restart has dropped all at once.
export const pauseBefore = (attempt: number, longest = 5) => Math.min(0.25 * 2 ** attempt, longest) * (0.25 + 0.75 * Math.random());

// Where, when and for how long to look for a session during one outage. A single server has an endless lease.
export class Search {
  failed = new Set<string>(); // In this round.
  isAdopting = false; // A node has said `unavailable` in this round.
  deadline = Infinity;
  #urls: string[];
  #lease: number;
  #timeout: number;
  #connectTimeout: number;
  #rounds = 0;
  #round: Iterator<string, void> = [].values();
  #silentAt = new Map<string, number>();

  constructor(urls: string[], lease: number, connectTimeout: number) {
    [this.#urls, this.#lease, this.#connectTimeout] = [[...new Set(urls)], lease, connectTimeout];
    this.#timeout = lease / 4;
  }

  get timeout() {
    return Math.min(this.#timeout, this.#connectTimeout);
  }

  // Until a round has ended in silence, a timeout means a frozen node rather than a bad network.
  get isHasty() {
    return this.#lease < Infinity && this.#timeout === this.#lease / 4;
  }

  // After each WebSocket that fails, Firefox holds the next one back for longer, up to a minute. So there a long outage
  // is watched by polling. Ever fewer rounds still begin with a socket, in case that is all that a proxy lets through.
  get beginsWithPolling() {
    const isPowerOfTwo = Number.isInteger(Math.log2(this.#rounds));
    return this.#rounds > 4 && !isPowerOfTwo && /Firefox/.test(globalThis.navigator?.userAgent);
  }

  noteSilence(url: string) {
    this.#silentAt.set(url, now());
  }

  // Gives the pause before it.
  startRound() {
    this.#round = this.#candidates();
    return Math.min(pauseBefore(this.#rounds++, Math.min(this.#lease / 8, 5)), this.deadline - now());
  }

  // Gives nothing at the end of a round.
  nextUrl(): string | undefined {
    return this.#round.next().value ?? undefined;
  }

  *#candidates() {
    const began = now();
    const lastSilence = (url: string) => this.#silentAt.get(url) ?? -Number.MAX_VALUE;
    this.isAdopting = false;
    this.failed.clear();
    for (const url of [...this.#urls].sort((a, b) => lastSilence(a) - lastSilence(b))) {
      // Not for ever: with Redis down, the others say `unavailable` of a node that is well.
      const isShunned = this.isAdopting && now() - lastSilence(url) < this.#lease / 2;
      if (!this.failed.has(url) && !isShunned) yield url;
    }
    if (!this.isAdopting && [...this.#silentAt.values()].some((at) => at > began)) this.#timeout *= 2;
  }
}
