// The pixel board on Socket.IO. Usage: node socketio.js ROOM_SIZE

import { createServer } from "node:http";
import { Server } from "socket.io";

import { Board } from "./board.js";

const ROOM_SIZE = Number(process.argv[2]);

const http = createServer();
const io = new Server(http, { transports: ["websocket"] });
const withSpace = new Set();
let roomsMade = 0;

io.on("connection", (socket) => {
  const [room = { name: `room${++roomsMade}`, board: new Board(), members: 0 }] = withSpace;
  if (++room.members < ROOM_SIZE) withSpace.add(room);
  else withSpace.delete(room);
  socket.join(room.name);
  socket.emit("seated", room.name);

  socket.on("upd", (message) => {
    const pixel = room.board.paint(message);
    if (pixel) io.to(room.name).emit("upd", pixel);
    else socket.emit("refused", "badRequest");
  });

  socket.on("disconnect", () => {
    if (--room.members) withSpace.add(room);
    else withSpace.delete(room);
  });
});

http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/`));
