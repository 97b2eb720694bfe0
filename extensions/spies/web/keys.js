// The keyboard. Keys go by their place, so that WASD works on any layout.

const HEADINGS = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
  KeyA: [-1, 0], KeyD: [1, 0], KeyW: [0, -1], KeyS: [0, 1],
};
const DEEDS = { Digit1: "bomb", Digit2: "trap", Digit3: "gas", Space: "hit", KeyQ: "shut", KeyE: "use", Enter: "use" };

// `steer` gets a heading, which is [0, 0] to stop, and `press` the name of a deed.
export function listenToKeys({ steer, press }, signal) {
  const held = new Set();
  const report = () => steer([0, 1].map((axis) => Math.sign([...held].reduce((sum, code) => sum + HEADINGS[code][axis], 0))));

  function onDown(event) {
    const { code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, dialog")) return;
    if (!(code in HEADINGS || code in DEEDS) || (target.closest("button, a") && ["Space", "Enter"].includes(code))) return;
    // Or they would scroll the page, and in a frame, the page around it.
    event.preventDefault();
    if (event.repeat) return;
    if (code in DEEDS) return press(DEEDS[code]);
    held.add(code);
    report();
  }

  // The key will come up somewhere else.
  function onBlur() {
    if (!held.size) return;
    held.clear();
    report();
  }

  addEventListener("keydown", onDown, { signal });
  addEventListener("keyup", ({ code }) => held.delete(code) && report(), { signal });
  addEventListener("blur", onBlur, { signal });
}
