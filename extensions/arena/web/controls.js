// Turns keys, the mouse and fingers into one input. The player's blob is at the middle of the canvas.

/** @import { Input, Point } from "./rules.js" */

/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = {
  ...{ KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0] },
  ...{ ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0] },
};
// In pixels: how far a finger or the mouse goes for full speed, and how far a tap may slip.
export const STICK_REACH = 44;
const MOUSE_REACH = 90;
const TAP_SLIP = 10;

/** @param {number} value */
const rounded = (value) => Math.round(value * 1000) / 1000;

export class Controls {
  /** @type {{ id: number, from: Point, to: Point, isTap: boolean } | null} The finger that steers. */
  stick = null;
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {Point | null} From the middle. */
  #mouse = null;
  #followsMouse = true;
  #isButtonDown = false;
  /** @type {number | undefined} A click can be over before the next tick, so its aim is kept until it is sent. */
  #wantedShot;
  #heading = 0;
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code }) => this.#keys.delete(code));
    // A window without the focus never hears that a key is up.
    addEventListener("blur", () => this.release());
    canvas.addEventListener("pointerdown", (event) => this.#down(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    addEventListener("pointerup", (event) => this.#up(event));
    addEventListener("pointercancel", () => this.release());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Where a shot would go now. */
  get aim() {
    return this.#mouse ? Math.atan2(this.#mouse.y, this.#mouse.x) : this.#heading;
  }

  /** @returns {Input} */
  read() {
    const { x, y } = this.#direction();
    const length = Math.max(Math.hypot(x, y), 1);
    if (x || y) this.#heading = Math.atan2(y, x);
    const aim = this.#isButtonDown || this.#keys.has("Space") ? this.aim : this.#wantedShot;
    return { dx: rounded(x / length), dy: rounded(y / length), aim: aim === undefined ? aim : rounded(aim) };
  }

  forgetShot() {
    this.#wantedShot = undefined;
  }

  release() {
    this.#keys.clear();
    [this.stick, this.#mouse, this.#isButtonDown, this.#wantedShot] = [null, null, false, undefined];
  }

  /** @returns {Point} */
  #direction() {
    if (this.stick) {
      const { from, to, isTap } = this.stick;
      return isTap ? { x: 0, y: 0 } : { x: (to.x - from.x) / STICK_REACH, y: (to.y - from.y) / STICK_REACH };
    }
    if (this.#mouse && this.#followsMouse) return { x: this.#mouse.x / MOUSE_REACH, y: this.#mouse.y / MOUSE_REACH };
    const held = [...this.#keys].map((code) => DIRECTIONS[code] ?? [0, 0]);
    const [x, y] = [0, 1].map((axis) => Math.sign(held.reduce((sum, direction) => sum + direction[axis], 0)));
    return { x, y };
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isTyping = event.target instanceof HTMLInputElement;
    const isForButton = event.target instanceof HTMLButtonElement && event.code === "Space";
    if (isTyping || isForButton || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code === "Space") this.#wantedShot = this.aim;
    else if (DIRECTIONS[event.code]) this.#followsMouse = false;
    else return;
    this.#keys.add(event.code);
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const point = this.#pointOf(event);
    if (event.pointerType === "mouse") {
      this.#mouse = point;
      if (event.button === 0) [this.#isButtonDown, this.#wantedShot] = [true, this.aim];
      else this.#followsMouse = true;
    } else if (this.stick) this.#wantedShot = Math.atan2(point.y, point.x);
    else [this.stick, this.#mouse] = [{ id: event.pointerId, from: point, to: point, isTap: true }, null];
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const point = this.#pointOf(event);
    if (event.pointerType === "mouse") this.#mouse = point;
    if (this.stick?.id !== event.pointerId) return;
    this.stick.to = point;
    this.stick.isTap &&= Math.hypot(point.x - this.stick.from.x, point.y - this.stick.from.y) < TAP_SLIP;
  }

  /** @param {PointerEvent} event */
  #up(event) {
    if (event.pointerType === "mouse") this.#isButtonDown = false;
    if (this.stick?.id !== event.pointerId) return;
    if (this.stick.isTap) this.#wantedShot = Math.atan2(this.stick.to.y, this.stick.to.x);
    this.stick = null;
  }

  /** @param {PointerEvent} event */
  #pointOf({ clientX, clientY }) {
    return { x: clientX - this.#canvas.clientWidth / 2, y: clientY - this.#canvas.clientHeight / 2 };
  }
}
