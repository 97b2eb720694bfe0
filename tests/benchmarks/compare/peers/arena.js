// Colyseus's side of the arena: blobs steer about and eat pellets. ../arena.py has the same rules.

import { Room } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";

import { Grid } from "./grid.js";
import { Interest } from "./interest.js";

const RADIUS = 500;
const TICK_RATE = 30;
const STRIDE = 200 / TICK_RATE;
const SHARPEST_TURN = 2 / TICK_RATE;
const REACH = 20;
const FINISH = 0;

// Two bytes, in steps of 0.1.
const coordinate = () => t.quantized({ min: 0, max: 6553.5, bits: 16 });
const Blob = schema({ x: coordinate(), y: coordinate(), size: t.uint16() }, "Blob");
const Pellet = schema({ x: coordinate(), y: coordinate() }, "Pellet");
const World = schema({ blobs: t.map(Blob).view(), pellets: t.map(Pellet).view() }, "World");
const Steering = schema({ turn: t.quantized({ min: -1, max: 1, bits: 16 }) }, "Steering");

export class Arena extends Room {
  inputs = this.defineInput(Steering);
  // The rules work on plain objects, whose places are exact and quicker to read than a schema's.
  players = new Map();
  spawned = 0;
  seeds = { blobs: 123456789, pellets: 1 };
  isOver = false;

  messages = {
    // Stops the game, and tells the truth that the clients' views are held against.
    [FINISH]: (client) => {
      this.isOver = true;
      const truth = { blobs: {}, pellets: {} };
      for (const [key, { x, y, size, moves }] of this.players) truth.blobs[key] = { x, y, size, moves };
      for (const cell of this.food.cells) for (const { key, x, y } of cell) truth.pellets[key] = { x, y };
      client.sendBytes(FINISH, Buffer.from(JSON.stringify(truth)));
    },
  };

  onCreate({ roomSize, side, pellets }) {
    // One tick's patches for all views share this buffer.
    Encoder.BUFFER_SIZE = 1024 * 1024;
    this.maxClients = roomSize;
    this.state = new World();
    this.side = side;
    this.interest = new Interest(side, RADIUS);
    this.food = new Grid(side, 4 * REACH, () => []);
    for (let count = 0; count < pellets; count++) this.spawnPellet();
    this.setFixedTimestep(() => this.tick(), TICK_RATE);
    // Each tick sends its own patch. A second timer would drift against the first.
    this.patchRate = null;
  }

  onJoin(client) {
    const [x, y, heading] = this.draw("blobs", this.side, this.side, 2 * Math.PI);
    const entity = new Blob({ x, y, size: 0 });
    const view = (client.view = new StateView());
    const player = { x, y, heading, size: 0, moves: 0, entity, cell: null, view, area: null };
    this.state.blobs.set(client.sessionId, entity);
    this.players.set(client.sessionId, player);
    this.interest.place(player);
    this.interest.look(player);
  }

  onLeave(client) {
    this.interest.forget(this.players.get(client.sessionId));
    this.players.delete(client.sessionId);
    this.state.blobs.delete(client.sessionId);
  }

  tick() {
    for (const [key, player] of this.players) {
      const input = this.inputs.get(key).next();
      if (this.isOver) continue;
      if (input) this.steer(player, input.turn);
      this.eat(player);
    }
    this.broadcastPatch();
  }

  steer(player, turn) {
    const isInside = (coordinate) => coordinate >= 0 && coordinate <= this.side;
    let heading = player.heading + turn * SHARPEST_TURN;
    if (!isInside(player.x + STRIDE * Math.cos(heading))) heading = Math.PI - heading;
    if (!isInside(player.y + STRIDE * Math.sin(heading))) heading = -heading;
    player.entity.x = player.x += STRIDE * Math.cos(heading);
    player.entity.y = player.y += STRIDE * Math.sin(heading);
    player.heading = heading;
    player.moves++;
    this.interest.place(player);
    this.interest.look(player);
  }

  eat(player) {
    for (const cell of this.food.around(player.x, player.y, REACH)) {
      for (let index = cell.length - 1; index >= 0; index--) {
        const pellet = cell[index];
        if ((pellet.x - player.x) ** 2 + (pellet.y - player.y) ** 2 > REACH ** 2) continue;
        cell.splice(index, 1);
        this.interest.forget(pellet);
        this.state.pellets.delete(pellet.key);
        player.entity.size = ++player.size;
        this.spawnPellet();
      }
    }
  }

  spawnPellet() {
    const [x, y] = this.draw("pellets", this.side, this.side);
    const pellet = { key: String(this.spawned++), x, y, entity: new Pellet({ x, y }), cell: null };
    this.state.pellets.set(pellet.key, pellet.entity);
    this.food.at(x, y).push(pellet);
    this.interest.place(pellet);
  }

  /** Both servers draw the same numbers. With a series for each kind, timing cannot change where blobs start. */
  draw(kind, ...limits) {
    return limits.map((limit) => {
      this.seeds[kind] = (this.seeds[kind] * 48271) % 2147483647;
      return (limit * this.seeds[kind]) / 2147483647;
    });
  }
}
