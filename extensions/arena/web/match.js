// One stay in the arena: what each frame shows, from the room's updates and the player's controls.

/** @import { Room } from "../reynard.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Blob, Input, View } from "./rules.js" */
/** @import { Frame } from "./scene.js" */

import { Interpolation, Prediction } from "../reynard-realtime.js";
import { firstHit, radius, steer, toward } from "./rules.js";

export class Match {
  #room;
  #key;
  #controls;
  #effects;
  /** @type {Interpolation<View>} */
  #interpolation;
  /** @type {Prediction<Blob, Input, View>} */
  #prediction;
  /** @type {Record<string, Blob>} As they are drawn. */
  #others = {};
  /** @type {Blob | null} */
  #me = null;
  /** @type {Map<string, number>} When the player's blob covered each pellet that the server has yet to remove. */
  #eatenAt = new Map();

  /**
   * @param {Room} room
   * @param {string} key
   * @param {Controls} controls
   * @param {Effects} effects
   */
  constructor(room, key, controls, effects) {
    this.#room = room;
    this.#key = key;
    this.#controls = controls;
    this.#effects = effects;
    this.#interpolation = new Interpolation(room);
    this.#prediction = new Prediction(room, {
      command: "steer",
      select: (/** @type {View} */ view) => view.blobs[key],
      step: steer,
      onInput: (me, input) => this.#shoot(me, input),
      snapDistance: 250,
    });
    room.onMessage("shot", (shot) => this.#showShot(shot));
    room.onMessage("popped", (popped) => {
      const blob = this.#drawn(popped.key);
      if (blob) effects.burst(blob, blob.hue, 28);
    });
  }

  /**
   * @param {number} now
   * @returns {Frame}
   */
  frame(now) {
    // The others come first, so that a shot is sent with the moment that this frame shows.
    this.#interpolation.update(now);
    this.#others = { ...this.#interpolation.get((view) => view.blobs) };
    delete this.#others[this.#key];
    const me = (this.#me = this.#prediction.update(this.#controls.read(), now));
    if (!me) this.#controls.forgetShot();
    const { aim, stick } = this.#controls;
    const leader = this.#room.state?.leaders[0]?.[0];
    return { me, isLeading: leader === this.#key, others: this.#others, pellets: this.#pellets(now), leader, aim, stick };
  }

  /** @param {number} now */
  #pellets(now) {
    const me = this.#me;
    // One that is still there after a second has gone to nobody, and comes back.
    for (const [key, at] of this.#eatenAt) if (now - at > 1000) this.#eatenAt.delete(key);
    return Object.entries(this.#interpolation.get((view) => view.pellets)).flatMap(([key, pellet]) => {
      if (me && !this.#eatenAt.has(key) && Math.hypot(pellet.x - me.x, pellet.y - me.y) < radius(me.mass)) {
        this.#eatenAt.set(key, now);
        this.#effects.burst(pellet, pellet.hue, 3);
      }
      return this.#eatenAt.has(key) ? [] : [pellet];
    });
  }

  /** @param {string | null} key */
  #drawn(key) {
    return key === this.#key ? this.#me : this.#others[key ?? ""];
  }

  /**
   * Draws the player's own shot at once. The server will judge it against the same picture.
   * @param {Blob} me
   * @param {Input} input
   */
  #shoot(me, { aim }) {
    if (aim === undefined || me.reload) return;
    this.#controls.forgetShot();
    const { hit, length } = firstHit(me, aim, this.#others);
    this.#beam(this.#key, me, aim, length, Boolean(hit));
  }

  /** @param {{ by: string, aim: number, hit: string | null, loss: number }} shot */
  #showShot({ by, aim, hit, loss }) {
    const [shooter, victim] = [this.#others[by], this.#drawn(hit)];
    if (victim) this.#effects.label(toward(victim, -Math.PI / 2, radius(victim.mass)), `−${loss}`);
    if (hit === this.#key) this.#effects.hurt();
    if (!shooter) return;
    // The shooter saw another moment, so a hit is bent to where its victim is drawn here.
    const angle = victim ? Math.atan2(victim.y - shooter.y, victim.x - shooter.x) : aim;
    const { length } = firstHit(shooter, angle, victim ? { victim } : {});
    this.#beam(by, shooter, angle, length, Boolean(victim));
  }

  /** @type {(key: string, shooter: Blob, angle: number, length: number, isHit: boolean) => void} */
  #beam(key, shooter, angle, length, isHit) {
    const size = radius(shooter.mass);
    // Its near end moves on with the shooter.
    const muzzle = () => toward(this.#drawn(key) ?? shooter, angle, size);
    this.#effects.beam(muzzle, toward(shooter, angle, size + Math.max(length, 0)), shooter.hue, isHit);
  }
}
