// Dragging with a mouse, a finger or a pen.

import { $, element } from "../reynard-kit.js";
import { drawTile } from "./tiles.js";

const SLOP = 6;
const SCROLL_EDGE = 28;

// The place under a point, and the tile there that a drop would go in front of. Bare felt starts a new set.
function targetAt(x, y) {
  const under = document.elementFromPoint(x, y);
  const holder = under?.closest("[data-place]") ?? (under?.closest("#felt") ? $("newSet") : null);
  if (!holder) return null;
  const tiles = [...holder.querySelectorAll(".tile")].map((node) => ({ node, box: node.getBoundingClientRect() }));
  // Tiles wrap, so first find the line: the one that the point is in, or else the last.
  const line = (tiles.find(({ box }) => y < box.bottom) ?? tiles.at(-1))?.box;
  const next = tiles.find(({ box }) => box.top >= line.bottom || (box.bottom > line.top && x < box.left + box.width / 2));
  return { holder, before: next ? Number(next.node.dataset.tile) : null };
}

// `lift(node)` gives the tiles that come along, and `drop(tiles, holder, before)` puts them down.
export function enableDragging(area, { lift, drop }) {
  let drag = null;

  function markTarget(holder) {
    area.querySelector(".target")?.classList.remove("target");
    holder?.classList.add("target");
  }

  function scrollAtEdges() {
    if (!drag?.ghost) return;
    const { top, bottom } = $("felt").getBoundingClientRect();
    if (Math.abs(drag.y - top) < SCROLL_EDGE) $("felt").scrollTop -= 6;
    if (Math.abs(drag.y - bottom) < SCROLL_EDGE) $("felt").scrollTop += 6;
    drag.frame = requestAnimationFrame(scrollAtEdges);
  }

  function begin() {
    drag.ghost = element("div", "ghost", ...drag.tiles.map((tile) => drawTile(tile)));
    document.body.append(drag.ghost);
    // The tile itself may be redrawn meanwhile. Capturing also keeps the release from counting as a click on it.
    area.setPointerCapture(drag.pointerId);
    for (const tile of drag.tiles) area.querySelector(`[data-tile="${tile}"]`)?.classList.add("lifted");
    scrollAtEdges();
  }

  function finish(event) {
    if (event.pointerId !== drag?.pointerId) return;
    const { ghost, tiles, frame } = drag;
    drag = null;
    if (!ghost) return;
    cancelAnimationFrame(frame);
    ghost.remove();
    markTarget(null);
    for (const node of area.querySelectorAll(".lifted")) node.classList.remove("lifted");
    const target = event.type === "pointerup" && targetAt(event.clientX, event.clientY);
    if (target) drop(tiles, target.holder, target.before);
  }

  area.addEventListener("pointerdown", (event) => {
    const node = event.target.closest(".tile");
    if (!node || event.button !== 0 || drag?.ghost) return;
    const { pointerId, clientX, clientY } = event;
    const { left, top } = node.getBoundingClientRect();
    const tiles = lift(node);
    drag = tiles.length ? { pointerId, tiles, x: clientX, y: clientY, grip: [clientX - left, clientY - top] } : null;
  });

  addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    if (pointerId !== drag?.pointerId || (!drag.ghost && Math.hypot(x - drag.x, y - drag.y) < SLOP)) return;
    Object.assign(drag, { x, y });
    if (!drag.ghost) begin();
    Object.assign(drag.ghost.style, { left: `${x - drag.grip[0]}px`, top: `${y - drag.grip[1]}px` });
    markTarget(targetAt(x, y)?.holder);
  });

  addEventListener("pointerup", finish);
  addEventListener("pointercancel", finish);
}
