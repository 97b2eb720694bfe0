// Turns a wish, such as to search that desk, into commands: one to run there, and another on arrival.

import { clamp } from "./perspective.js";
import { distance, positionOf } from "./running.js";

// Well within reach, so that a clock that is a little out does no harm.
const STAND_OFF = 5;
const CHASE_SECONDS = 0.3;

export class Errands {
  #room;
  #layout;
  #clock;
  #report;
  #errand = null;
  #timer;
  #nextHit = 0;

  // `report` has `tell(text)` and `searched(thing, items)`.
  constructor(room, layout, clock, report) {
    [this.#room, this.#layout, this.#clock, this.#report] = [room, layout, clock, report];
  }

  get #view() {
    return this.#room.state.match;
  }

  #positionOf(seat) {
    return positionOf(this.#view.spies[seat].run, this.#layout.speed, this.#clock.now());
  }

  get position() {
    return this.#positionOf(this.#view.seat);
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#errand = null;
  }

  runTo([x, y]) {
    this.#begin(() => this.#move([x, y]));
  }

  choose(tool) {
    this.#room.call("chooseTool", { tool: this.#view.tool === tool ? null : tool }).catch(({ message }) => this.#report.tell(message));
  }

  // `thing` is what `Scene.thingAt` gives.
  use(thing) {
    const { door, furniture, rival, spot } = thing;
    const { tool } = this.#view;
    if (rival !== undefined) return this.#begin((wait) => this.#chase(rival, wait));
    if (door === undefined && furniture === undefined) return tool === "gas" ? this.#begin(() => this.#set({})) : this.runTo(spot);
    this.#begin(async (wait) => {
      await this.#approach(spot, wait);
      if (door ? tool === "trap" : tool === "bomb") return this.#set({ door, furniture });
      if (!door) return this.#report.searched(thing, await this.#room.call("search", { furniture }));
      if (!this.#view.openDoors.includes(door)) {
        await this.#room.call("toggleDoor", { door });
        await wait(0.15);
      }
      await this.#room.call("goDoor", { door });
    });
  }

  useNearest() {
    const { doors, furniture } = this.#layout.chambers[this.#view.chamber];
    const { tool } = this.#view;
    if (tool === "gas") return this.use({});
    const things = [
      ...(tool === "bomb" ? [] : this.#doors(Object.keys(doors))),
      ...(tool === "trap" ? [] : furniture.map(({ spot }, index) => ({ furniture: index, spot }))),
    ];
    const thing = this.#nearest(things);
    if (distance(thing.spot, this.position) > 2 * this.#layout.reach) this.#report.tell("Nothing is within reach.");
    else this.use(thing);
  }

  shutNearest() {
    const thing = this.#nearest(this.#doors(this.#view.openDoors));
    if (!thing) return;
    this.#begin(async (wait) => {
      await this.#approach(thing.spot, wait);
      if (this.#view.openDoors.includes(thing.door)) await this.#room.call("toggleDoor", { door: thing.door });
    });
  }

  hitNearest() {
    const { seat, spies } = this.#view;
    const rivals = Object.keys(spies).filter((other) => Number(other) !== seat && spies[other].health);
    const thing = this.#nearest(rivals.map((rival) => ({ rival, spot: this.#positionOf(rival) })));
    if (thing) this.use(thing);
    else this.#report.tell("There is nobody here to hit.");
  }

  #doors(sides) {
    return sides.map((door) => ({ door, spot: this.#layout.doorSpots[door] }));
  }

  #nearest(things) {
    const here = this.position;
    return things.sort((one, other) => distance(one.spot, here) - distance(other.spot, here))[0];
  }

  // An errand that has been cancelled or replaced never gets past its next `wait`.
  #begin(steps) {
    this.cancel();
    if (!this.#view.spies[this.#view.seat].health) return;
    const errand = (this.#errand = {});
    const wait = (seconds) => new Promise((resolve) => this.#errand === errand && (this.#timer = setTimeout(resolve, seconds * 1000)));
    steps(wait).catch(({ message }) => this.#errand === errand && this.#report.tell(message));
  }

  #move([x, y]) {
    const within = (value, most) => Math.round(clamp(value, 0, most) * 10) / 10;
    return this.#room.call("moveTo", { x: within(x, this.#layout.width), y: within(y, this.#layout.depth) });
  }

  async #set(place) {
    const { tool, tools } = this.#view;
    await this.#room.call("setTool", place);
    if (this.#view?.tools[tool] < tools[tool]) this.#report.tell(`The ${tool} is set.`);
  }

  async #approach([x, y], wait) {
    const { width, depth, speed, reach } = this.#layout;
    const run = () => this.#view.spies[this.#view.seat].run;
    const isNear = (point) => distance(point, [x, y]) < reach - STAND_OFF;
    if (isNear(this.position) && isNear(run().slice(2))) return;
    await this.#move([clamp(x, STAND_OFF, width - STAND_OFF), clamp(y, STAND_OFF, depth - STAND_OFF)]);
    await wait(0);
    await wait(distance(this.position, run().slice(2)) / speed);
  }

  async #chase(rival, wait) {
    const { hitReach, hitSeconds } = this.#layout;
    while (this.#view.spies[rival]?.health) {
      const [here, there] = [this.position, this.#positionOf(rival)];
      if (distance(here, there) > hitReach - 2) {
        await this.#move([there[0] + (here[0] < there[0] ? -10 : 10), there[1]]);
        await wait(CHASE_SECONDS);
      } else if (this.#clock.now() < this.#nextHit) {
        await wait(this.#nextHit - this.#clock.now());
      } else {
        this.#nextHit = this.#clock.now() + hitSeconds + 0.05;
        return this.#room.call("hit");
      }
    }
  }
}
