// Draws the marker, and the positions that the server has sent lately.

const MARKS = 40;

export class Sky {
  #canvas;
  #marks = [];

  constructor(canvas) {
    this.#canvas = canvas;
  }

  mark(position) {
    this.#marks = [...this.#marks.slice(1 - MARKS), position];
  }

  draw(marker) {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    const disc = ({ x, y }, radius, colour) => {
      context.fillStyle = colour;
      context.beginPath();
      context.arc(x * width, y * height, radius * devicePixelRatio, 0, 2 * Math.PI);
      context.fill();
    };
    context.clearRect(0, 0, width, height);
    this.#marks.forEach((mark, index) => disc(mark, 3, `rgb(140 180 255 / ${(index + 1) / this.#marks.length})`));
    if (!marker) return;
    disc(marker, 22, "rgb(255 132 69 / 0.2)");
    disc(marker, 10, "#ff8445");
  }
}
