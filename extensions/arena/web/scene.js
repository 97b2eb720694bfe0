// Draws one frame on the canvas, with the player's blob in the middle.

/** @import { Controls } from "./controls.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Blob, Pellet, Point } from "./rules.js" */

import { STICK_REACH } from "./controls.js";
import { RELOAD_TICKS, SIZE, radius, toward } from "./rules.js";

/**
 * @typedef {object} Frame
 * @property {Blob | null} me
 * @property {Record<string, Blob>} others
 * @property {Pellet[]} pellets
 * @property {string} [leader] The key of the biggest blob.
 * @property {boolean} [isLeading]
 * @property {number} [aim]
 * @property {Controls["stick"]} [stick]
 */

// From the middle to the farthest edge. The server sends all that is within 900.
const FARTHEST = 800;
const GRID = 100;
const TURN = 2 * Math.PI;

export class Scene {
  #canvas;
  #pen;
  #effects;
  /** @type {Point} */
  #camera = { x: SIZE / 2, y: SIZE / 2 };
  /** @type {Map<string, { size: number, gaze: number } & Point>} What eases from frame to frame, for each blob. */
  #looks = new Map();
  #ownSize = 22;
  #drawnAt = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Effects} effects
   */
  constructor(canvas, effects) {
    this.#canvas = canvas;
    this.#effects = effects;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  /**
   * @param {Frame} frame
   * @param {number} now
   */
  draw(frame, now) {
    const [pen, { clientWidth: width, clientHeight: height }] = [this.#pen, this.#canvas];
    const density = Math.min(devicePixelRatio, 2);
    const pixels = { width: Math.round(width * density), height: Math.round(height * density) };
    if (this.#canvas.width !== pixels.width || this.#canvas.height !== pixels.height) Object.assign(this.#canvas, pixels);
    const ease = 1 - Math.exp((this.#drawnAt - now) / 90);
    this.#drawnAt = now;
    if (frame.me) this.#camera = frame.me;
    if (frame.me) this.#ownSize += (radius(frame.me.mass) - this.#ownSize) * ease;

    const longer = Math.max(width, height);
    const scale = longer / 2 / Math.min(340 + longer / 5 + 2 * this.#ownSize, FARTHEST);
    const reach = { x: width / 2 / scale, y: height / 2 / scale };
    const fromMiddle = () => pen.setTransform(density, 0, 0, density, pixels.width / 2, pixels.height / 2);
    fromMiddle();
    pen.scale(scale, scale);
    pen.translate(-this.#camera.x, -this.#camera.y);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    this.#floor(reach);
    for (const pellet of frame.pellets) if (this.#isWithin(reach, pellet, 30)) this.#pellet(pellet, now);
    this.#blobs(frame, reach, ease, scale);
    this.#effects.draw(pen);

    fromMiddle();
    if (frame.me) this.#map(frame.me, width / 2, height / 2);
    if (frame.stick && !frame.stick.isTap) this.#stick(frame.stick.from, frame.stick.to);
    if (this.#effects.pain) this.#redden(width / 2, height / 2);
  }

  /** @type {(right: number, bottom: number) => void} */
  #redden(right, bottom) {
    this.#pen.scale(right, bottom);
    const glow = this.#pen.createRadialGradient(0, 0, 0.6, 0, 0, 1.4);
    glow.addColorStop(0, "rgb(244 63 94 / 0)");
    glow.addColorStop(1, `rgb(244 63 94 / ${0.45 * this.#effects.pain})`);
    this.#pen.fillStyle = glow;
    this.#pen.fillRect(-1, -1, 2, 2);
  }

  /** @type {(reach: Point, point: Point, margin: number) => boolean} */
  #isWithin(reach, { x, y }, margin) {
    return Math.abs(x - this.#camera.x) < reach.x + margin && Math.abs(y - this.#camera.y) < reach.y + margin;
  }

  /** @type {(at: Point, size: number, colour: string | CanvasGradient) => void} */
  #disc({ x, y }, size, colour) {
    this.#pen.fillStyle = colour;
    this.#pen.beginPath();
    this.#pen.arc(x, y, size, 0, TURN);
    this.#pen.fill();
  }

  /** @type {(at: Point, size: number, colour: string, lineWidth: number, share?: number) => void} */
  #ring({ x, y }, size, colour, lineWidth, share = 1) {
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth });
    this.#pen.beginPath();
    this.#pen.arc(x, y, size, -TURN / 4, (share - 0.25) * TURN);
    this.#pen.stroke();
  }

  /** @param {Point} reach */
  #floor(reach) {
    const [pen, left, top] = [this.#pen, this.#camera.x - reach.x, this.#camera.y - reach.y];
    pen.fillStyle = "#080a18";
    pen.fillRect(left - 2, top - 2, 2 * reach.x + 4, 2 * reach.y + 4);
    pen.fillStyle = "#121735";
    pen.fillRect(0, 0, SIZE, SIZE);
    pen.fillStyle = "#1c234b";
    for (let at = GRID; at < SIZE; at += GRID) {
      pen.fillRect(at - 1, 0, 2, SIZE);
      pen.fillRect(0, at - 1, SIZE, 2);
    }
    Object.assign(pen, { lineWidth: 6, strokeStyle: "#6366f1" });
    pen.strokeRect(0, 0, SIZE, SIZE);
  }

  /** @type {(pellet: Pellet, now: number) => void} */
  #pellet(pellet, now) {
    const size = (3.5 + 2 * Math.sqrt(pellet.mass)) * (1 + 0.12 * Math.sin(now / 280 + pellet.x));
    this.#disc(pellet, 2 * size, `hsl(${pellet.hue} 95% 62% / 0.14)`);
    this.#disc(pellet, size, `hsl(${pellet.hue} 95% 68%)`);
  }

  /** @type {(frame: Frame, reach: Point, ease: number, scale: number) => void} */
  #blobs({ me, others, leader, isLeading, aim = 0 }, reach, ease, scale) {
    const everybody = Object.entries(me ? { ...others, "": me } : others).sort(([, a], [, b]) => a.mass - b.mass);
    const before = this.#looks;
    this.#looks = new Map();
    for (const [key, blob] of everybody) {
      const last = before.get(key) ?? { size: 1, gaze: 0, x: blob.x, y: blob.y };
      const hasMoved = Math.hypot(blob.x - last.x, blob.y - last.y) > 0.2;
      const heading = hasMoved ? Math.atan2(blob.y - last.y, blob.x - last.x) : last.gaze;
      const turn = Math.atan2(Math.sin(heading - last.gaze), Math.cos(heading - last.gaze));
      const [size, gaze] = [last.size + (radius(blob.mass) - last.size) * ease, blob === me ? aim : last.gaze + turn * ease];
      this.#looks.set(key, { size, gaze, x: blob.x, y: blob.y });
      if (!this.#isWithin(reach, blob, size + 60)) continue;
      if (me && blob.mass >= 1.25 * me.mass && !blob.shield) this.#ring(blob, size + 6, "rgb(251 113 133 / 0.8)", 3);
      if (blob === me && me.reload) this.#ring(me, size + 7, "rgb(255 255 255 / 0.6)", 3, 1 - me.reload / RELOAD_TICKS);
      this.#body(blob, size, gaze);
      if (blob === me ? isLeading : key === leader) this.#crown({ x: blob.x, y: blob.y - size - 10 });
      Object.assign(this.#pen, { font: `600 ${13 / scale}px system-ui, sans-serif`, fillStyle: blob.isBot ? "#a3aed0" : "#fff" });
      this.#pen.fillText(blob.isBot ? `${blob.name} · bot` : blob.name, blob.x, blob.y + size + 12 + 8 / scale, 160 / scale);
    }
  }

  /** @type {(blob: Blob, size: number, gaze: number) => void} */
  #body(blob, size, gaze) {
    const { x, y, hue } = blob;
    const shading = this.#pen.createRadialGradient(x - size / 3, y - size / 2.5, 0, x, y, size * 1.1);
    shading.addColorStop(0, `hsl(${hue} 100% 78%)`);
    shading.addColorStop(1, `hsl(${hue + 18} 80% 48%)`);
    this.#disc(blob, size + 12, `hsl(${hue} 100% 60% / 0.13)`);
    this.#disc(blob, size, shading);
    for (const side of [-0.62, 0.62]) {
      const eye = toward(blob, gaze + side, size * 0.52);
      this.#disc(eye, size * 0.27, "#fff");
      this.#disc(toward(eye, gaze, size * 0.1), size * 0.14, "#10142c");
    }
    if (!blob.shield) return;
    this.#disc(blob, size + 12, "rgb(186 230 253 / 0.18)");
    this.#ring(blob, size + 12, `rgb(186 230 253 / ${Math.min(blob.shield / 30, 0.9)})`, 2.5);
  }

  /** @param {Point} base */
  #crown({ x, y }) {
    this.#pen.fillStyle = "#fcd34d";
    this.#pen.beginPath();
    for (const [dx, dy] of [[-13, 0], [-17, -19], [-7, -11], [0, -23], [7, -11], [17, -19], [13, 0]]) this.#pen.lineTo(x + dx, y + dy);
    this.#pen.fill();
  }

  /** @type {(me: Blob, right: number, bottom: number) => void} */
  #map(me, right, bottom) {
    const side = Math.min(right / 2.6, 96);
    const [left, top] = [right - side - 10, bottom - side - 10];
    Object.assign(this.#pen, { fillStyle: "rgb(8 10 24 / 0.7)", strokeStyle: "#3a4577", lineWidth: 1 });
    this.#pen.fillRect(left, top, side, side);
    this.#pen.strokeRect(left, top, side, side);
    for (const [key, { x, y, size }] of this.#looks) {
      const at = { x: left + (x / SIZE) * side, y: top + (y / SIZE) * side };
      this.#disc(at, 1.2 + size / 30, key ? "#7c87b8" : `hsl(${me.hue} 100% 75%)`);
    }
  }

  /** @type {(from: Point, to: Point) => void} */
  #stick(from, to) {
    const [x, y] = [to.x - from.x, to.y - from.y];
    this.#ring(from, STICK_REACH, "rgb(255 255 255 / 0.3)", 2);
    this.#disc(toward(from, Math.atan2(y, x), Math.min(Math.hypot(x, y), STICK_REACH)), 18, "rgb(255 255 255 / 0.35)");
  }
}
