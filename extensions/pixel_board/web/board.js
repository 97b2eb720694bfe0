// Shows a picture on a canvas, and turns mouse, touch and keys into pixels.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, size) => Math.min(Math.max(value, 0), size - 1);

function* cellsBetween(from, to) {
  const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
  for (let step = 1; step <= steps; step++) {
    yield {
      x: Math.round(from.x + ((to.x - from.x) * step) / steps),
      y: Math.round(from.y + ((to.y - from.y) * step) / steps),
    };
  }
}

export class Board {
  #canvas;
  #isErasing;
  #announce;
  #picture = null;
  #strokes = new Map();
  #cursor = { x: 0, y: 0 };
  #cursorShown = false;
  #frame = null;

  constructor(canvas, { isErasing, announce }) {
    this.#canvas = canvas;
    this.#isErasing = isErasing;
    this.#announce = announce;
    canvas.addEventListener("pointerdown", (event) => this.#startStroke(event));
    canvas.addEventListener("pointermove", (event) => this.#movePointer(event));
    for (const ending of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(ending, (event) => this.#strokes.delete(event.pointerId));
    }
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("keydown", (event) => this.#pressKey(event));
    canvas.addEventListener("focus", () => this.#showCursor(canvas.matches(":focus-visible")));
    canvas.addEventListener("blur", () => this.#showCursor(false));
    canvas.addEventListener("pointerleave", () => this.#showCursor(false));
    new ResizeObserver(() => this.#redrawSoon()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redrawSoon());
  }

  show(picture) {
    this.#picture = picture;
    this.#strokes.clear();
    this.#cursor = { x: picture.width >> 1, y: picture.height >> 1 };
    picture.onChange = () => {
      // A reload of the server's settings can reshape the picture.
      this.#canvas.style.setProperty("--ratio", picture.width / picture.height);
      this.#redrawSoon();
    };
    picture.onChange();
  }

  #cellAt({ clientX, clientY }) {
    const box = this.#canvas.getBoundingClientRect();
    return {
      x: Math.floor(((clientX - box.left) / box.width) * this.#picture.width),
      y: Math.floor(((clientY - box.top) / box.height) * this.#picture.height),
    };
  }

  #startStroke(event) {
    if (event.button === 1) return;
    const stroke = { last: this.#cellAt(event), on: event.button === 0 && !this.#isErasing() };
    this.#canvas.setPointerCapture(event.pointerId);
    this.#strokes.set(event.pointerId, stroke);
    this.#picture.paint(stroke.last.x, stroke.last.y, stroke.on);
  }

  #movePointer(event) {
    const under = this.#cellAt(event);
    const inside = this.#picture.contains(under.x, under.y);
    if (inside) this.#cursor = under;
    this.#showCursor(inside && event.pointerType !== "touch");

    const stroke = this.#strokes.get(event.pointerId);
    if (!stroke) return;
    // The samples since the last frame keep a fast curve round.
    for (const sample of [...(event.getCoalescedEvents?.() ?? []), event]) {
      const cell = this.#cellAt(sample);
      for (const { x, y } of cellsBetween(stroke.last, cell)) this.#picture.paint(x, y, stroke.on);
      stroke.last = cell;
    }
  }

  #pressKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const picture = this.#picture;
    let { x, y } = this.#cursor;
    if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key];
      if (event.shiftKey) picture.paint(x, y, !this.#isErasing());
      x = clamp(x + right, picture.width);
      y = clamp(y + down, picture.height);
      if (event.shiftKey) picture.paint(x, y, !this.#isErasing());
    } else if (event.key === " " || event.key === "Enter") {
      if (!event.repeat) picture.paint(x, y, !picture.isOn(x, y));
    } else {
      return;
    }
    event.preventDefault();
    this.#cursor = { x, y };
    this.#showCursor(true);
    this.#announce(`Column ${x + 1}, row ${y + 1}, ${picture.isOn(x, y) ? "on" : "off"}`);
  }

  #showCursor(shown) {
    this.#cursorShown = shown;
    this.#redrawSoon();
  }

  #redrawSoon() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (this.#picture) this.#redraw();
    });
  }

  #redraw() {
    const canvas = this.#canvas;
    const { width, height } = this.#picture;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const side = canvas.width / width;
    const gap = side < 5 ? 0 : Math.max(1, Math.round(side / 16));
    // Edges fall on whole device pixels, which keeps them sharp at any size.
    const square = (x, y) => {
      const [left, right] = [x, x + 1].map((edge) => Math.round((edge * canvas.width) / width));
      const [top, bottom] = [y, y + 1].map((edge) => Math.round((edge * canvas.height) / height));
      return [left, top, right - left - gap, bottom - top - gap];
    };

    const style = getComputedStyle(canvas);
    const [pixel, blank, text] = ["--pixel", "--blank", "--text"].map((name) => style.getPropertyValue(name));
    const context = canvas.getContext("2d");
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        context.fillStyle = this.#picture.isOn(x, y) ? pixel : blank;
        context.fillRect(...square(x, y));
      }
    }
    if (this.#cursorShown) {
      context.strokeStyle = text;
      context.lineWidth = 2 * devicePixelRatio;
      context.strokeRect(...square(this.#cursor.x, this.#cursor.y));
    }
  }
}
