import type { Untyped } from "../common.js";
import type { Room, Unsubscribe } from "../index.js";
import type { Container } from "../views/values.js";
import { blend } from "./blend.js";

// As much as the server makes good after a gap.
const LONGEST_FRAME = 0.25;
// A longer gap between frames was a hidden tab, and none of it is played.
const PAUSE = 1;
// With this much unanswered, the connection is probably dead, and the entity waits.
const LONGEST_PREDICTION = 2;

export interface PredictionOptions<Entity, Input, View> {
  /** The name of the room's tick input. */
  command: string;
  /** Finds the player's own entity in a view. The view must hold every field that `step` reads. */
  select: (view: View) => Entity | null | undefined;
  /**
   * Changes a copy of the entity, as the server's input does. It runs many times for one input, so it must do nothing
   * else.
   */
  step: (entity: Entity, input: Input, dt: number) => void;
  /**
   * Hears each input once, as it is sent, with the entity before that step. Start a sound or a flash here. A click can
   * be over between two ticks, so keep it in the input until this has heard it. The server drops inputs that have
   * waited too long, so one that is heard here may never be applied.
   */
  onInput?: (entity: Entity, input: Input) => void;
  /** The fields that move between steps, and whose corrections are spread over frames. The default is x, y and z. */
  smooth?: string[];
  /** The seconds in which a correction shrinks to about a third. The default is 0.1. */
  smoothTime?: number;
  /** A larger correction is shown at once. The default is 100. */
  snapDistance?: number;
}

/**
 * Sends one input for each tick, and shows its effect without waiting for the server.
 *
 * While the client is reconnecting, or two seconds of inputs are unanswered, the entity waits. It then goes on from
 * where the server has it. A reset forgets the unanswered inputs. Of a long frame only a quarter of a second is
 * played, and nothing of a time over a second for which the tab was hidden.
 */
export class Prediction<Entity extends Container, Input extends object, View = Untyped> {
  #room: Room;
  #options;
  #unsubscribe: Unsubscribe;
  #unapplied: { number: number; input: Input }[] = [];
  #place: number[] | null = null; // The smooth fields in the last frame, without `#errors`.
  #errors: number[] = []; // What is left of the corrections, for each smooth field.
  #share = 0; // How much of the next step has passed, from 0 to 1.
  #isOffline = false;
  #updatedAt: number | null = null;

  constructor(room: Room, options: PredictionOptions<Entity, Input, View>) {
    const { command, select, step, onInput, smooth = ["x", "y", "z"], smoothTime = 0.1, snapDistance = 100 } = options;
    if (typeof command !== "string" || typeof select !== "function" || typeof step !== "function") {
      throw new TypeError("A prediction needs a command, and the functions select and step.");
    }
    this.#room = room;
    this.#options = { command, select, step, onInput, smooth, smoothTime, snapDistance };
    // The server has dropped them, and will never say so.
    this.#unsubscribe = room.on("reset", () => (this.#unapplied = []));
  }

  /**
   * Takes the controls as they are in this frame, and gives the entity to draw. That is part of the way through the
   * next step, so a key shows in the very next frame.
   *
   * While `select` finds nothing, as between a death and a respawn, it sends nothing and gives null. The next entity
   * appears in its place, without sliding.
   */
  update(input: Input, now = performance.now()): Entity | null {
    const gap = Math.max(now - (this.#updatedAt ?? now), 0) / 1000;
    this.#updatedAt = now;
    let entity = this.#replay();
    if (!entity) {
      this.#place = null;
      return null;
    }
    // What a new view or a turn of the controls would make jump is put off, and fades.
    this.#absorb(this.#placeOf(entity, input), gap);
    const elapsed = gap > PAUSE ? 1 / this.#tickRate : Math.min(gap, LONGEST_FRAME);
    for (this.#share += elapsed * this.#tickRate; this.#share >= 1; this.#share -= 1) entity = this.#send(entity, input);
    const place = (this.#place = this.#placeOf(entity, input));
    const shown = this.#options.smooth.map((field, at) => [field, place[at] + this.#errors[at]]);
    return { ...entity, ...Object.fromEntries(shown.filter(([field]) => typeof entity[field] === "number")) };
  }

  /** Stops following the room. */
  stop() {
    this.#unsubscribe();
  }

  get #tickRate() {
    if (this.#room.tickRate === null) throw new TypeError("A prediction needs a room with a tickRate.");
    return this.#room.tickRate;
  }

  get #isWaiting() {
    return this.#isOffline || this.#unapplied.length >= LONGEST_PREDICTION * this.#tickRate;
  }

  /** The server's entity, after the inputs that it has yet to apply. */
  #replay() {
    const { state, lastInput } = this.#room;
    this.#unapplied = this.#unapplied.filter(({ number }) => number > lastInput);
    const entity = state === null ? null : this.#options.select(state);
    return entity ? this.#after(entity, ...this.#unapplied.map(({ input }) => input)) : null;
  }

  #after(entity: Entity, ...inputs: Input[]) {
    const copy = structuredClone(entity);
    for (const input of inputs) this.#options.step(copy, input, 1 / this.#tickRate);
    return copy;
  }

  #send(entity: Entity, input: Input) {
    // It goes out even while the entity waits: only a later input's number shows that the earlier ones were lost.
    const number = this.#room.input(this.#options.command, input);
    this.#isOffline = number === null;
    if (number === null || this.#isWaiting) return entity;
    this.#unapplied.push({ number, input: structuredClone(input) });
    this.#options.onInput?.(entity, input);
    return this.#after(entity, input);
  }

  /** The smooth fields, part of the way through the step that this input would make. */
  #placeOf(entity: Entity, input: Input): number[] {
    const between = this.#isWaiting ? entity : blend(entity, this.#after(entity, input), this.#share);
    return this.#options.smooth.map((field) => (typeof between[field] === "number" ? between[field] : 0));
  }

  /** `place` is where the last frame's entity would have been, by what is known now. */
  #absorb(place: number[], elapsed: number) {
    const { smoothTime, snapDistance } = this.#options;
    const errors = place.map((value, at) => (this.#place ? this.#place[at] + this.#errors[at] - value : 0));
    const kept = smoothTime > 0 && Math.hypot(...errors) <= snapDistance ? Math.exp(-elapsed / smoothTime) : 0;
    this.#errors = errors.map((error) => error * kept);
  }
}
