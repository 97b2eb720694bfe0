// Draws a view, and says what is at a point of the picture.

import { doorCentre, doorOutline, drawDoor, drawWalls } from "./chamber.js";
import { contextOf } from "./canvas.js";
import { drawCloud, drawEffects } from "./effects.js";
import { FURNITURE } from "./furniture.js";
import { drawIcon } from "./icons.js";
import { INK, box, oval, paint, paintAll, placed, widthOf, write } from "./pen.js";
import { HEIGHT, WIDTH, clamp, project, sizeAt, unproject } from "./perspective.js";
import { positionOf } from "./running.js";
import { COATS, SPY_HEIGHT, drawSpy } from "./spy.js";

const SPY_SCALE = 0.92;

function drawFurniture(context, furniture) {
  for (const { kind, spot } of furniture) {
    placed(context, project(spot[0], 2), 1, () => {
      paint(context, oval(0, 0, 44, 6), "rgb(0 0 0 / 0.25)", 0);
      paintAll(context, FURNITURE[kind].shapes);
    });
  }
}

function drawBadge(context, tool, centre) {
  paint(context, oval(...centre, 21), "#fff3c4");
  drawIcon(context, tool, centre, 28);
}

function furnitureOutline({ kind, spot }) {
  const [x, y] = project(spot[0], 2);
  const height = FURNITURE[kind].height + 8;
  return box(x - 46, y - height, 92, height + 8);
}

export function drawPoster(context) {
  drawWalls(context, "library");
  drawDoor(context, "north", { isExit: true });
  drawDoor(context, "west", { isOpen: true });
  drawDoor(context, "east", {});
  drawFurniture(context, [["bookcase", 11], ["desk", 30], ["safe", 70], ["clock", 89]].map(([kind, x]) => ({ kind, spot: [x, 0] })));
  placed(context, project(72, 26), 1.3, () => drawSpy(context, { seat: 1, facing: -1 }));
  placed(context, project(30, 48), 1.6, () => drawSpy(context, { seat: 0, stride: 0.9 }));
  drawIcon(context, "bomb", project(84, 46), 64);
}

export class Scene {
  #canvas;
  #layout;
  #effects = [];
  #facing = new Map();
  #backdrop = document.createElement("canvas");
  #backdropKey = "";

  constructor(canvas, layout) {
    [this.#canvas, this.#layout] = [canvas, layout];
  }

  add(effect) {
    this.#effects = [...this.#effects.slice(-30), effect];
  }

  clear() {
    this.#effects = [];
  }

  // Gives one of `rival`, `door` and `furniture`, or none for the floor, and always the `spot` to run to.
  thingAt({ clientX, clientY }, view, now) {
    const frame = this.#canvas.getBoundingClientRect();
    const point = [((clientX - frame.x) * WIDTH) / frame.width, ((clientY - frame.y) * HEIGHT) / frame.height];
    const context = this.#canvas.getContext("2d");
    context.resetTransform();
    const isAt = (outline) => context.isPointInPath(new Path2D(outline), ...point);
    for (const { seat, health, spot } of view.tool ? [] : this.#spies(view, now)) {
      const [[x, y], size] = [project(...spot), SPY_SCALE * sizeAt(spot[1])];
      const outline = box(x - 30 * size, y - SPY_HEIGHT * size, 60 * size, SPY_HEIGHT * size);
      if (seat !== view.seat && health && isAt(outline)) return { rival: seat, spot };
    }
    const { doors, furniture } = this.#layout.chambers[view.chamber];
    const door = Object.keys(doors).find((side) => isAt(doorOutline(side)));
    if (door) return { door, spot: this.#layout.doorSpots[door] };
    const index = furniture.findIndex((piece) => isAt(furnitureOutline(piece)));
    return index < 0 ? { spot: unproject(point) } : { furniture: index, spot: furniture[index].spot };
  }

  // Whether the picture would change by itself.
  isMoving(view, now) {
    return this.#effects.length > 0 || view.hasCloud || this.#spies(view, now).some((spy) => spy.isRunning);
  }

  draw(view, now, { pointedAt, searched }) {
    if (!this.#canvas.clientHeight) return;
    const context = contextOf(this.#canvas, WIDTH);
    const chamber = this.#layout.chambers[view.chamber];
    context.drawImage(this.#backdropFor(view, chamber), 0, 0, WIDTH, HEIGHT);
    const piece = chamber.furniture[pointedAt?.furniture];
    if (piece || pointedAt?.door) paint(context, piece ? furnitureOutline(piece) : doorOutline(pointedAt.door), "rgb(255 244 200 / 0.2)", 0);
    chamber.furniture.forEach(({ kind, spot }, index) => {
      if (view.myBombs.includes(index)) drawBadge(context, "bomb", project(...spot, FURNITURE[kind].height / 2));
      else if (searched(index)) {
        placed(context, project(...spot, FURNITURE[kind].height + 8), 1, () => paint(context, "M-11-1l4-4 5 5 10-11 4 4L-2 8Z", "#e6dfcd", 1.5));
      }
    });
    for (const side of view.myTraps) drawBadge(context, "trap", doorCentre(side));
    if (view.hasMyGas) drawBadge(context, "gas", project(88, 52));
    const spies = this.#spies(view, now);
    for (const spy of spies) this.#drawSpy(context, spy, now);
    if (view.hasCloud) drawCloud(context, now);
    const labels = [];
    for (const spy of spies) this.#drawLabel(context, spy, view, labels);
    this.#effects = drawEffects(context, this.#effects, now);
    if (view.spies[view.seat].health) return;
    paint(context, box(0, 0, WIDTH, HEIGHT), "rgb(40 0 0 / 0.4)", 0);
    write(context, "You are dead", [WIDTH / 2, 84], 44, "#fff", 8);
  }

  // Most of the picture changes only with a door.
  #backdropFor(view, chamber) {
    const { width, height } = this.#canvas;
    const key = [view.chamber, view.openDoors, width].join();
    if (key === this.#backdropKey) return this.#backdrop;
    this.#backdropKey = key;
    const context = Object.assign(this.#backdrop, { width, height }).getContext("2d");
    context.scale(width / WIDTH, height / HEIGHT);
    drawWalls(context, chamber.style);
    for (const [side, leadsTo] of Object.entries(chamber.doors)) {
      drawDoor(context, side, { isOpen: view.openDoors.includes(side), isExit: leadsTo === null });
    }
    drawFurniture(context, chamber.furniture);
    return this.#backdrop;
  }

  // From the back to the front.
  #spies(view, now) {
    return Object.entries(view.spies)
      .map(([seat, spy]) => ({ ...spy, seat: Number(seat), spot: positionOf(spy.run, this.#layout.speed, now) }))
      .map((spy) => ({ ...spy, isRunning: spy.spot[0] !== spy.run[2] || spy.spot[1] !== spy.run[3] }))
      .sort((one, other) => one.spot[1] - other.spot[1]);
  }

  #drawSpy(context, { seat, run, health, spot, isRunning }, now) {
    const latest = (kind) => this.#effects.findLast((effect) => effect.kind === kind && effect.seat === seat);
    const deed = latest("hit") ?? latest("search");
    const heading = Math.sign((deed?.spot[0] ?? run[2]) - spot[0]);
    if (heading) this.#facing.set(seat, heading);
    const pose = {
      seat,
      facing: this.#facing.get(seat) ?? 1,
      stride: isRunning ? Math.sin(now * 16) : 0,
      punch: deed ? Math.sin(clamp((now - deed.time) * 4, 0, 1) * Math.PI) : 0,
      isHurt: Boolean(latest("hurt")),
      isDead: !health,
    };
    // A step inside the walls, and in front of the furniture.
    const shown = [clamp(spot[0], health ? 3 : 12, health ? 97 : 88), Math.max(spot[1], 4)];
    placed(context, project(...shown), SPY_SCALE * sizeAt(shown[1]), () => drawSpy(context, pose));
  }

  // `labels` are the places that are taken, which a name moves up from.
  #drawLabel(context, { seat, health, spot }, view, labels) {
    if (!health) return;
    const [x, y] = project(clamp(spot[0], 3, 97), Math.max(spot[1], 4), SPY_HEIGHT * SPY_SCALE + 12);
    const isMine = seat === view.seat;
    const size = this.#canvas.clientWidth < 500 ? 23 : 16;
    if (isMine && view.tool) return drawBadge(context, view.tool, [x, y - 12]);
    const name = isMine ? "You" : view.names[seat];
    const [half, height] = [widthOf(context, name, size) / 2 + 6, size + 6];
    const label = { x: clamp(x, half, WIDTH - half), y: y - height / 2 - 6, half };
    while (labels.some((other) => Math.abs(other.x - label.x) < other.half + half && Math.abs(other.y - label.y) < height)) label.y -= height;
    labels.push(label);
    // On a plate, since a coat's colour gets lost against furniture and wallpaper.
    paint(context, box(label.x - half, label.y - height / 2, 2 * half, height), COATS[seat], 1.5);
    write(context, name, [label.x, label.y + 1], size, INK, 0);
    for (let pip = 0; pip < this.#layout.health; pip++) {
      paint(context, box(x + 12 * (pip - this.#layout.health / 2), y - 3, 12, 6), pip < health ? "#ee5a5a" : "#3a3d48", 1.5);
    }
  }
}
