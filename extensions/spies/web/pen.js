// Flat shapes with an ink outline, which all the art is made of.

export const INK = "#171a22";

export function paint(context, path, fill, line = 2) {
  const shape = typeof path === "string" ? new Path2D(path) : path;
  if (fill) {
    context.fillStyle = fill;
    context.fill(shape);
  }
  if (line) {
    Object.assign(context, { strokeStyle: INK, lineWidth: line, lineJoin: "round", lineCap: "round" });
    context.stroke(shape);
  }
}

export const polygon = (...points) => `M${points.join("L")}Z`;
export const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}Z`;
export const oval = (x, y, across, down = across) =>
  `M${x - across} ${y}a${across} ${down} 0 1 0 ${2 * across} 0a${across} ${down} 0 1 0 ${-2 * across} 0Z`;

// `shapes` are the arguments of `paint`.
export function paintAll(context, shapes) {
  for (const shape of shapes) paint(context, ...shape);
}

export function placed(context, [x, y], scale, draw) {
  context.save();
  context.translate(x, y);
  context.scale(scale, scale);
  draw();
  context.restore();
}

const WIDEST_TEXT = 300;
const fontOf = (size) => `700 ${size}px system-ui, sans-serif`;

export function widthOf(context, text, size) {
  context.font = fontOf(size);
  return Math.min(context.measureText(text).width, WIDEST_TEXT);
}

export function write(context, text, [x, y], size, colour, outline = 4) {
  Object.assign(context, { font: fontOf(size), textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { fillStyle: colour, strokeStyle: INK, lineWidth: outline, lineJoin: "round" });
  if (outline) context.strokeText(text, x, y, WIDEST_TEXT);
  context.fillText(text, x, y, WIDEST_TEXT);
}
