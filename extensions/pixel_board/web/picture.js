// The server's picture, with this player's unconfirmed pixels laid over it so that drawing never waits for the network.

// Well below the server's limit on waiting requests, however wild the scribble.
const MAX_IN_FLIGHT = 24;
const SEAT_LOST = ["connectionClosed", "notInRoom", "noSuchRoom"];

export class Picture {
  onChange = () => {};
  onError = () => {};
  #cells;
  #submit;
  #unconfirmed = new Map();
  #outbox = new Map();
  #inFlight = 0;
  #isCutOff = false;

  constructor(grid, submit) {
    this.#submit = submit;
    this.load(grid);
  }

  load({ cells, width, height }) {
    // Under another width, the same index is another pixel.
    if (width !== this.width) this.#unconfirmed.clear();
    this.width = width;
    this.height = height;
    this.#cells = Array.from(cells, (cell) => cell === "1");
    this.onChange();
  }

  get isBlank() {
    return !this.#cells.includes(true);
  }

  // The pixels that the server may not have.
  get unsent() {
    return [...this.#unconfirmed.values()];
  }

  contains(x, y) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  isOn(x, y) {
    const index = y * this.width + x;
    return this.#unconfirmed.get(index)?.on ?? this.#cells[index];
  }

  confirm({ on, x, y }) {
    this.#cells[y * this.width + x] = on;
    this.onChange();
  }

  paint(x, y, on) {
    if (!this.contains(x, y) || this.isOn(x, y) === on) return;
    const index = y * this.width + x;
    const update = { on, x, y };
    this.#unconfirmed.set(index, update);
    this.#outbox.set(index, update);
    this.onChange();
    this.#flush();
  }

  #flush() {
    for (const [index, update] of this.#outbox) {
      if (this.#isCutOff || this.#inFlight === MAX_IN_FLIGHT) return;
      this.#outbox.delete(index);
      this.#send(index, update);
    }
  }

  // The broadcast comes before the answer, so by then the server's picture has the pixel, or has refused it.
  async #send(index, update) {
    this.#inFlight += 1;
    try {
      await this.#submit(update);
    } catch (error) {
      // The seat has gone. The pixels stay unsent, for the picture that takes this one's place.
      this.#isCutOff ||= SEAT_LOST.includes(error.code);
      if (this.#isCutOff) return;
      // Setting a pixel twice does no harm.
      if (error.code !== "outcomeUnknown") this.onError(error);
      else if (this.#unconfirmed.get(index) === update) this.#outbox.set(index, update);
    }
    this.#inFlight -= 1;
    if (this.#unconfirmed.get(index) === update && !this.#outbox.has(index)) this.#unconfirmed.delete(index);
    this.onChange();
    this.#flush();
  }
}
