// The server's own sum: where a run has got to.

export const distance = ([x, y], [otherX, otherY]) => Math.hypot(otherX - x, otherY - y);

export function positionOf([x, y, targetX, targetY, time], speed, now) {
  const [length, covered] = [distance([x, y], [targetX, targetY]), Math.max(now - time, 0) * speed];
  if (covered >= length) return [targetX, targetY];
  return [x + ((targetX - x) * covered) / length, y + ((targetY - y) * covered) / length];
}
