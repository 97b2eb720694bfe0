// The server's time, in which runs are stated. The computer's own clock may be minutes out.

const SAMPLES = 3;

export class ServerClock {
  #offset = Date.now() / 1000 - performance.now() / 1000;

  now() {
    return performance.now() / 1000 + this.#offset;
  }

  // The quickest round trip leaves the least doubt about when the server looked.
  async set(client) {
    let quickest = Infinity;
    for (let sample = 0; sample < SAMPLES; sample++) {
      const sent = performance.now() / 1000;
      const time = await client.call("getTime");
      const trip = performance.now() / 1000 - sent;
      if (trip < quickest) [quickest, this.#offset] = [trip, time - sent - trip / 2];
    }
  }
}
