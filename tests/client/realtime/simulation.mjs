// A ticking room, a network and a display on one virtual clock. Times are in seconds, as the server's are.

export const EPOCH = 1_800_000_000;
export const SPEED = 300;

export function step(entity, { dx }, dt) {
  entity.x += dx * SPEED * dt;
}

export class Simulation {
  now = 0;
  isConnected = true;
  losesInputs = false;
  sent = [];
  // The server's side.
  world = { me: { x: 0, name: "Ada" }, others: { bob: { x: 0, name: "Bob" } } };
  onTick = () => {};
  #waiting = [];
  #applied = 0;
  #lastView;
  #ticks = 0;
  #events = [];
  #listeners = [];
  #lastArrival = { up: 0, down: 0 };
  #seed = 1;

  constructor({ latency = 0.15, jitter = 0, tickRate = 30 } = {}) {
    Object.assign(this, { latency, jitter });
    performance.now = () => this.now * 1000;
    this.room = {
      ...{ state: null, time: null, lastInput: 0, seenAt: null, tickRate },
      on: (event, listener) => {
        const entry = { event, listener };
        this.#listeners.push(entry);
        return () => (this.#listeners = this.#listeners.filter((each) => each !== entry));
      },
      input: (command, input) => {
        if (!this.isConnected) return null;
        const number = this.sent.push(input);
        if (!this.losesInputs) this.#carry("up", () => this.#waiting.push({ number, input }));
        return number;
      },
    };
    this.#at(0, () => this.#tick());
  }

  emit(event) {
    for (const entry of this.#listeners) if (entry.event === event) entry.listener();
  }

  reset() {
    [this.#waiting, this.#applied, this.room.lastInput] = [[], 0, 0];
    this.emit("reset");
  }

  // Holds up everything that the server sends for that long.
  stall(seconds) {
    this.#lastArrival.down = this.now + seconds;
  }

  advance(seconds) {
    const end = this.now + seconds;
    while (this.#events[0]?.time <= end) {
      const { time, action } = this.#events.shift();
      this.now = time;
      action();
    }
    this.now = end;
  }

  // Gives what `draw` returns in each frame.
  play(seconds, draw, frameRate = 60) {
    return Array.from({ length: Math.round(seconds * frameRate) }, () => (this.advance(1 / frameRate), draw()));
  }

  #at(time, action) {
    this.#events.push({ time, action });
    this.#events.sort((a, b) => a.time - b.time);
  }

  // As on TCP, nothing overtakes.
  #carry(way, action) {
    this.#seed = (this.#seed * 16807) % 2147483647;
    const arrival = this.now + this.latency / 2 + (this.jitter * this.#seed) / 2147483647;
    this.#at((this.#lastArrival[way] = Math.max(arrival, this.#lastArrival[way])), action);
  }

  #tick() {
    const dt = 1 / this.room.tickRate;
    for (const { number, input } of this.#waiting.splice(0, 2)) {
      if (this.world.me) step(this.world.me, input, dt);
      this.#applied = number;
    }
    this.onTick(this.world, dt);
    const update = { state: structuredClone(this.world), time: EPOCH + this.now, lastInput: this.#applied };
    const [event, text] = [this.#lastView ? "patch" : "state", JSON.stringify([this.world, this.#applied])];
    if (text !== this.#lastView) this.#carry("down", () => (Object.assign(this.room, update), this.emit(event)));
    this.#lastView = text;
    this.#at(++this.#ticks * dt, () => this.#tick());
  }
}

export const movesOf = (places) => places.slice(1).map((place, at) => place - places[at]);
