// The list of rooms, and making and joining one.

import { $, action, complain, quoted } from "../reynard-kit.js";
import { ask } from "./dialogs.js";
import { confirmLeaving } from "./duel.js";
import { field, item, row, small, words } from "./parts.js";
import { sizeField } from "./room.js";

const MAX_ROOMS = 200;

// Several rooms may have one name. One that is empty is worth showing only if there is no other to go to.
function byName(rooms) {
  const groups = new Map();
  for (const room of rooms) groups.set(room.name, [...(groups.get(room.name) ?? []), room]);
  return [...groups.values()].map((namesakes) => {
    namesakes.sort((one, other) => one.id - other.id);
    const isOpen = (room) => !room.hasPassword && !room.isLocked && room.userCount < room.maxUsers;
    const spare = namesakes.some((room) => room.userCount && isOpen(room)) ? null : namesakes.find(isOpen);
    return namesakes.filter((room) => room.userCount || !isOpen(room) || room === spare);
  });
}

export function mountRooms({ client, tabs }) {
  const rooms = new Map();

  async function join(room) {
    if (client.rooms.has(room.id)) return tabs.show("chat");
    if (!room.hasPassword) return client.joinRoom(room);
    const enter = ({ password }) => client.joinRoom(room, { password: password.value });
    ask(quoted(room.name), "Join", enter, field("Room password", { name: "password", type: "password" }));
  }

  async function create({ title, size, password }) {
    const secret = password.value || undefined;
    const room = await client.createRoom(title.value.trim(), { maxUsers: size.valueAsNumber, password: secret });
    await client.joinRoom(room, { password: secret });
  }

  async function offerCreation() {
    const password = { name: "password", type: "password", placeholder: "Optional", autocomplete: "new-password" };
    const title = field("Room name", { name: "title", maxLength: 50, required: true });
    ask("New room", "Create", create, title, sizeField(10), field("Room password", password));
  }

  function entry(room, index, namesakes) {
    const which = namesakes.length > 1 && `no. ${index + 1}`;
    const barrier = [which, room.isLocked && "locked", room.hasPassword && "password"].filter(Boolean).join(", ");
    const seats = small(`${room.userCount}/${room.maxUsers}`);
    const line = row(() => confirmLeaving(client, () => join(room)), words(quoted(room.name), small(barrier)), seats);
    line.ariaCurrent = client.rooms.has(room.id);
    return item(line);
  }

  const draw = () => $("rooms").replaceChildren(...byName(rooms.values()).flatMap((each) => each.map(entry)).slice(0, MAX_ROOMS));

  function update({ added, changed = [], removed = [] }) {
    for (const room of [...added, ...changed]) rooms.set(room.id, room);
    for (const id of removed) rooms.delete(id);
    draw();
  }

  async function load() {
    const page = await client.getRoomList({ group: "default", limit: MAX_ROOMS, watch: true });
    rooms.clear();
    update({ added: page.rooms });
  }

  client.on("roomListChanged", update);
  for (const event of ["roomJoined", "roomLeft"]) client.on(event, draw);
  client.on("reset", () => load().catch(complain));
  $("newRoom").onclick = action(() => confirmLeaving(client, offerCreation));
  draw();
  load().catch(complain);
}
