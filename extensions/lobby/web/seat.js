// Finds the user a room after a login, a reset or being put out, and says what became of the last one.

import { complain, explain, notice, quoted } from "../reynard-kit.js";
import { recall, remember } from "./memory.js";

const FAREWELLS = { kicked: "You have been put out of the room.", destroyed: "The room has closed." };

export function mountSeat({ client, chat }, isNewLogin) {
  function noteRoom() {
    const { room } = client;
    remember({ room: room && { name: room.name, isMatch: room.group === "duel" } });
  }

  const explainLoss = (...parts) => chat.addLine("error", ...parts);

  async function goBack(last) {
    if (last?.isMatch) {
      explainLoss("Your match ended while you were away.");
    } else if (last && last.name !== "Hall") {
      try {
        return await client.joinRoom(last.name);
      } catch (error) {
        if (error.code === "connectionClosed") return;
        explainLoss("You are no longer in ", quoted(last.name), `. ${explain(error)}`);
      }
    }
    await client.joinMe();
  }

  async function arrive(last) {
    // The seats of an earlier login come just after the answer to this one. Joining a room would give them up.
    await client.request("ping");
    // The server ignores the first joinMe of such a login, and that must not be the user's own "Give up".
    await (client.room ? client.joinMe() : goBack(last));
  }

  const findSeat = () => client.room ?? goBack(recall().room).catch(complain);
  client.on("roomJoined", noteRoom);
  client.on("reset", findSeat);
  client.on("roomLeft", ({ reason }, room) => {
    if (reason === "reset") return;
    noteRoom();
    if (FAREWELLS[reason]) notice(FAREWELLS[reason]);
    // Going straight back in would undo a kick from the Hall.
    if ((FAREWELLS[reason] || reason === "idle") && room.name !== "Hall") findSeat();
  });
  if (isNewLogin) arrive(recall().room).catch(complain);
  else findSeat();
  if (client.room) noteRoom();
}
