// What is drawn for a moment and changes nothing: beams, sparks and numbers.

/** @import { Point } from "./rules.js" */

import { toward } from "./rules.js";

// A hidden tab hears of every shot, and draws none.
const MOST_EFFECTS = 200;

export class Effects {
  /** @type {{ since: number, milliseconds: number, paint: (pen: CanvasRenderingContext2D, age: number) => void }[]} */
  #running = [];
  #hurtAt = -Infinity;

  /** @type {(muzzle: () => Point, to: Point, hue: number, isHit: boolean) => void} */
  beam(muzzle, to, hue, isHit) {
    this.#add(260, (pen, age) => {
      const from = muzzle();
      for (const [width, colour] of /** @type {const} */ ([[14, `hsl(${hue} 100% 60% / 0.45)`], [4, "#fff"]])) {
        Object.assign(pen, { lineWidth: width * (1 - age / 2), strokeStyle: colour, lineCap: "round" });
        pen.beginPath();
        pen.moveTo(from.x, from.y);
        pen.lineTo(to.x, to.y);
        pen.stroke();
      }
    });
    if (isHit) this.burst(to, 45, 12);
  }

  /** @type {(from: Point, hue: number, count: number) => void} */
  burst(from, hue, count) {
    const sparks = Array.from({ length: count }, () => [Math.random() * 2 * Math.PI, (20 + 4 * count) * (0.4 + Math.random())]);
    this.#add(300 + 15 * count, (pen, age) => {
      pen.fillStyle = `hsl(${hue} 100% 72%)`;
      for (const [angle, reach] of sparks) {
        const { x, y } = toward(from, angle, reach * (1 - (1 - age) ** 3));
        pen.beginPath();
        pen.arc(x, y, (3 + count / 6) * (1 - age), 0, 2 * Math.PI);
        pen.fill();
      }
    });
  }

  /** @type {(at: Point, text: string) => void} */
  label({ x, y }, text) {
    this.#add(900, (pen, age) => {
      Object.assign(pen, { font: "800 26px system-ui, sans-serif", fillStyle: "#fde68a" });
      pen.fillText(text, x, y - 16 - 44 * age);
    });
  }

  hurt() {
    this.#hurtAt = performance.now();
  }

  /** From 1 just after the player was hit, down to 0. */
  get pain() {
    return Math.max(1 - (performance.now() - this.#hurtAt) / 400, 0);
  }

  /** @param {CanvasRenderingContext2D} pen */
  draw(pen) {
    const now = performance.now();
    this.#running = this.#running.filter(({ since, milliseconds }) => now < since + milliseconds);
    for (const { since, milliseconds, paint } of this.#running) {
      const age = (now - since) / milliseconds;
      pen.globalAlpha = 1 - age ** 2;
      paint(pen, age);
    }
    pen.globalAlpha = 1;
  }

  /** @type {(milliseconds: number, paint: (pen: CanvasRenderingContext2D, age: number) => void) => void} */
  #add(milliseconds, paint) {
    if (this.#running.push({ since: performance.now(), milliseconds, paint }) > MOST_EFFECTS) this.#running.shift();
  }
}
