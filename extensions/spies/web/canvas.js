// Gives a context with a pixel for each of the screen's, on which the canvas is `width` units wide.
export function contextOf(canvas, width = canvas.clientWidth) {
  const [across, down] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * Math.min(devicePixelRatio, 2)));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.setTransform(across / width, 0, 0, across / width, 0, 0);
  return context;
}
