// The rules that the page predicts. They match those in extension.py.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { hue: number, mass: number }} Pellet
 * @typedef {Pellet & { name: string, isBot: boolean, reload: number, shield: number }} Blob
 * @typedef {[key: string, name: string, mass: number]} Leader
 * @typedef {{ blobs: Record<string, Blob>, pellets: Record<string, Pellet>, leaders: Leader[] }} View
 * @typedef {{ dx: number, dy: number, aim?: number }} Input
 */

export const [SIZE, RANGE, RELOAD_TICKS, START_MASS] = [3000, 520, 14, 25];

/** @param {number} mass */
export const radius = (mass) => 4.4 * Math.sqrt(mass);

/** @type {(from: Point, angle: number, length: number) => Point} */
export const toward = ({ x, y }, angle, length) => ({ x: x + length * Math.cos(angle), y: y + length * Math.sin(angle) });

/** @type {(blob: Blob, input: Input, dt: number) => void} */
export function steer(blob, { dx, dy, aim }, dt) {
  if (aim !== undefined && !blob.reload) [blob.reload, blob.shield] = [RELOAD_TICKS, 0];
  const step = (290 * (blob.mass / START_MASS) ** -0.2 * dt) / Math.max(Math.hypot(dx, dy), 1);
  blob.x = Math.min(Math.max(blob.x + dx * step, 0), SIZE);
  blob.y = Math.min(Math.max(blob.y + dy * step, 0), SIZE);
  blob.reload = Math.max(blob.reload - 1, 0);
}

/**
 * Whom a shot hits first, if anybody, and how far from the shooter's edge it ends.
 * @type {(shooter: Blob, aim: number, targets: Record<string, Blob>) => { hit: string | null, length: number }}
 */
export function firstHit(shooter, aim, targets) {
  let first = { hit: /** @type {string | null} */ (null), length: RANGE };
  for (const [key, target] of Object.entries(targets)) {
    const [x, y] = [target.x - shooter.x, target.y - shooter.y];
    const [along, across] = [x * Math.cos(aim) + y * Math.sin(aim), y * Math.cos(aim) - x * Math.sin(aim)];
    const depth = radius(target.mass) ** 2 - across ** 2;
    const length = along - Math.sqrt(depth) - radius(shooter.mass);
    if (along > 0 && depth >= 0 && !target.shield && length <= first.length) first = { hit: key, length };
  }
  return first;
}
