// Square cells over a square world, kept up to date as things move.

export class Grid {
  constructor(side, cellSize, makeCell) {
    this.side = side;
    this.cellSize = cellSize;
    this.width = Math.floor(side / cellSize) + 1;
    this.cells = Array.from({ length: this.width ** 2 }, makeCell);
  }

  /** A point outside the world counts as on its edge. */
  indexOf(x, y) {
    return this.#lineOf(y) * this.width + this.#lineOf(x);
  }

  at(x, y) {
    return this.cells[this.indexOf(x, y)];
  }

  /** The cells of a box, given the indexes of its first corner and its last. */
  box(first, last) {
    const columns = (last - first) % this.width;
    const cells = [];
    for (let start = first; start <= last; start += this.width) {
      for (let index = start; index <= start + columns; index++) cells.push(this.cells[index]);
    }
    return cells;
  }

  around(x, y, reach) {
    return this.box(this.indexOf(x - reach, y - reach), this.indexOf(x + reach, y + reach));
  }

  #lineOf(coordinate) {
    return Math.floor(Math.min(Math.max(coordinate, 0), this.side) / this.cellSize);
  }
}
