// Keeps each StateView at the cells that its player's radius touches. Views are changed only by a spawn, or by a move
// across the edge of a cell.

import { Grid } from "./grid.js";

// As Reynard chooses for a radius of 500, so that clients of both see the same.
const CELL_SIZE = 256;

export class Interest {
  constructor(side, radius) {
    this.radius = radius;
    this.grid = new Grid(side, CELL_SIZE, () => ({ entities: new Set(), views: new Set() }));
  }

  /** A thing has a place, and the `entity` that clients see of it. */
  place(thing) {
    const { entity, cell: from } = thing;
    const to = this.grid.at(thing.x, thing.y);
    if (to === from) return;
    thing.cell = to;
    if (from) {
      from.entities.delete(entity);
      for (const view of from.views) if (!to.views.has(view)) view.remove(entity);
    }
    to.entities.add(entity);
    for (const view of to.views) if (!from?.views.has(view)) view.add(entity);
  }

  /** A player is a thing with a `view`. */
  look(player) {
    const { x, y, view, area } = player;
    const first = this.grid.indexOf(x - this.radius, y - this.radius);
    const last = this.grid.indexOf(x + this.radius, y + this.radius);
    if (first === area?.first && last === area.last) return;
    const cells = this.grid.box(first, last);
    player.area = { first, last, cells };
    for (const cell of area?.cells ?? []) {
      if (cells.includes(cell)) continue;
      cell.views.delete(view);
      for (const entity of cell.entities) view.remove(entity);
    }
    for (const cell of cells) {
      if (cell.views.has(view)) continue;
      cell.views.add(view);
      for (const entity of cell.entities) view.add(entity);
    }
  }

  /** For a thing that is deleted from the state, which takes it out of every view. */
  forget(thing) {
    thing.cell.entities.delete(thing.entity);
    for (const cell of thing.area?.cells ?? []) cell.views.delete(thing.view);
  }
}
