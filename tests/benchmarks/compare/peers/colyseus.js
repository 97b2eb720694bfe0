// The games on Colyseus. Usage: node colyseus.js ROOM_SIZE [PEM_FILE], with the arena's settings as JSON in $ARENA

import { readFileSync } from "node:fs";
import { createServer } from "node:https";

import { Room, defineRoom, defineServer } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { Arena } from "./arena.js";
import { Board, isWithin } from "./board.js";

const ROOM_SIZE = Number(process.argv[2]);
const FIELD = 1000;

class Pixels extends Room {
  maxClients = ROOM_SIZE;
  board = new Board();

  messages = {
    upd: (client, message) => {
      const pixel = this.board.paint(message);
      if (pixel) this.broadcast("upd", pixel);
      else client.send("refused", "badRequest");
    },
  };
}

const Player = schema({ x: t.number(), y: t.number() }, "Player");
const World = schema({ players: t.map(Player) }, "World");

class Moves extends Room {
  maxClients = ROOM_SIZE;
  patchRate = 50;
  state = new World();

  messages = {
    move: (client, message) => {
      if (!isWithin(message?.x, FIELD) || !isWithin(message.y, FIELD)) return client.send("refused", "badRequest");
      const player = this.state.players.get(client.sessionId);
      player.x = message.x;
      player.y = message.y;
    },
  };

  onJoin(client) {
    this.state.players.set(client.sessionId, new Player({ x: 0, y: 0 }));
  }

  onLeave(client) {
    this.state.players.delete(client.sessionId);
  }
}

const pem = process.argv[3] && readFileSync(process.argv[3]);
const transport = new WebSocketTransport(pem ? { server: createServer({ key: pem, cert: pem }) } : {});
const arena = defineRoom(Arena, { roomSize: ROOM_SIZE, ...JSON.parse(process.env.ARENA ?? "{}") });
const rooms = { pixels: defineRoom(Pixels), moves: defineRoom(Moves), arena };
const server = defineServer({ transport, greet: false, rooms });
await server.listen(0, "127.0.0.1");
console.log(`http://127.0.0.1:${transport.server.address().port}/`);
