// Between the server's floor, 100 by 60, and the picture of it.

export const [WIDTH, HEIGHT] = [800, 560];
export const CEILING = 36;
const [BACK, FRONT] = [270, 520];
const [BACK_SCALE, FRONT_SCALE] = [5, 7.2];

// `height` is in pixels at the back wall.
export function project(x, y, height = 0) {
  const scale = BACK_SCALE + ((FRONT_SCALE - BACK_SCALE) * y) / 60;
  return [WIDTH / 2 + (x - 50) * scale, BACK + ((FRONT - BACK) * y) / 60 - height * sizeAt(y)];
}

export const sizeAt = (y) => 1 + ((FRONT_SCALE / BACK_SCALE - 1) * y) / 60;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The nearest point of the floor.
export function unproject([across, down]) {
  const y = clamp(((down - BACK) * 60) / (FRONT - BACK), 0, 60);
  return [clamp(50 + (across - WIDTH / 2) / (BACK_SCALE * sizeAt(y)), 0, 100), y];
}
