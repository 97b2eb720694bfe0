// Smooth motion for a room that ticks: Interpolation shows the others a little in the past, and Prediction shows the
// player's own entity a little ahead. Both use only the public members of a Room. `now` is in milliseconds, as from
// `performance.now()` or `requestAnimationFrame`, and every other time is in seconds.

export { Interpolation } from "./interpolation.js";
export { Prediction, type PredictionOptions } from "./prediction.js";
