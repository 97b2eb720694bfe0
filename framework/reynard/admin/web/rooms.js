import { get, post, remove } from "./api.js";
import { bar, button, card, count, element, hint, link, whenChanged } from "./dom.js";
import { ask, field } from "./forms.js";
import { announce, userColumns } from "./people.js";
import { nodeColumn, pager, searchable, table } from "./tables.js";

const KINDS = [["Regular", {}], ["Game", { isGame: true }], ["Limbo", { isLimbo: true }]];

function traitsOf(room) {
  const traits = { game: room.isGame, limbo: room.isLimbo, durable: room.isDurable, asleep: room.isAsleep, password: room.hasPassword, locked: room.isLocked };
  return Object.keys(traits).filter((name) => traits[name]).join(", ") || "regular";
}

function attendanceOf(room) {
  const watching = room.spectatorCount ? `, and ${count(room.spectatorCount)} watching` : "";
  return `${count(room.userCount)} of ${count(room.maxUsers)}${watching}`;
}

function create({ zones, nodes }, chosen) {
  const zone = field("zone", "Zone", { choices: zones.map((each) => [each.name, each.name]) });
  const extensions = [];
  const extension = field("extension", "Extension", { choices: extensions });
  zone.input.selectedIndex = Math.max(0, zones.findIndex((each) => each.name === chosen));
  zone.input.onchange = () => {
    const names = zones[zone.input.selectedIndex].roomExtensions;
    extensions.splice(0, Infinity, ["None", null], ...names.map((name) => [name, name]));
    extension.input.replaceChildren(...extensions.map(([text], index) => new Option(text, index)));
  };
  zone.input.onchange();
  ask({
    title: "Create a room",
    fields: [
      field("name", "Name", { required: true }),
      zone,
      ...(nodes ? [field("node", "Node", { choices: [["Any", null], ...nodes.map((id) => [id, id])] })] : []),
      field("kind", "Kind", { choices: KINDS }),
      field("maxUsers", "Places", { type: "number", min: 1 }),
      field("maxSpectators", "Places for spectators", { type: "number", min: 0 }),
      field("group", "Group", { placeholder: "default" }),
      field("password", "Password", { autocomplete: "off" }),
      extension,
      field("settings", "Its settings, as JSON", { type: "json" }),
    ],
    verb: "Create",
    async act({ zone, kind, ...values }) {
      const room = await post(["zones", zone, "rooms"], { ...values, ...kind });
      location.hash = link("", "room", { zone, id: room.id }).hash;
      return `${room.name} is open.`;
    },
  });
}

function close(room) {
  ask({
    title: `Close ${room.name}`,
    note: `Everybody inside is put out${room.isDurable ? ", and its saved state is deleted for good" : ""}.`,
    verb: "Close the room",
    async act() {
      await remove(["zones", room.zone, "rooms", room.id]);
      location.hash = link("", "rooms", { zone: room.zone }).hash;
      return `${room.name} is closed.`;
    },
  });
}

export function rooms(context) {
  const columns = {
    Name: (room) => link(room.name, "room", { zone: room.zone, id: room.id }),
    Zone: (room) => room.zone,
    ...nodeColumn(context.nodes),
    Group: (room) => room.group,
    Kind: traitsOf,
    Users: attendanceOf,
    Extension: (room) => room.extension,
    "Code version": (room) => element("code", {}, room.codeVersion),
  };
  const list = searchable("rooms", table(columns, "No room is found."), context, "Name or group");
  const add = button("Create a room", () => create(context, list.zone.value));
  return { content: [bar("Rooms", ...list.tools, add), ...list.content], update: list.update };
}

function dataCard(title) {
  const place = element("div");
  const show = whenChanged(([value, whyNot]) => {
    const scrolled = place.firstChild?.scrollTop;
    place.replaceChildren(whyNot ? hint(whyNot) : element("pre", {}, JSON.stringify(value, null, 2)));
    place.firstChild.scrollTop = scrolled;
  });
  return { node: card(title, place), show };
}

export function room({ parameters, zones, refresh }) {
  const [heading, facts] = [element("div"), element("dl")];
  const [state, variables] = [dataCard("State"), dataCard("Variables")];
  const seat = (user) => (user.isSpectator ? "spectator" : user.playerId && `player ${user.playerId}`);
  const [members, pages] = [table(userColumns(refresh, { Seat: seat }), "Nobody is inside."), pager(refresh)];
  const showFacts = whenChanged((room) => {
    const recordings = room.extension && link("Recordings", "recordings", { search: `${room.name}-${room.id}-` });
    heading.replaceChildren(bar(room.name, recordings, button("Announce", () => announce(zones, room)), button("Close", () => close(room))));
    const entries = {
      Zone: room.zone,
      ...(room.node && { Node: room.node }),
      Id: room.id,
      Group: room.group,
      Kind: traitsOf(room),
      Lifetime: room.lifetime,
      Users: attendanceOf(room),
      Extension: room.extension ?? "None",
      "Code version": room.codeVersion ?? "None",
    };
    facts.replaceChildren(...Object.entries(entries).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  });
  return {
    content: [
      heading,
      element("div", { className: "grid" }, card("Room", facts), state.node, variables.node),
      members.node,
      pages.node,
    ],
    async update() {
      const found = await get(["zones", parameters.zone, "rooms", parameters.id], { offset: pages.position });
      showFacts({ ...found, state: null, members: null, variables: null });
      state.show([found.state, found.whyNoState]);
      variables.show([found.variables, Object.keys(found.variables).length ? null : "The room has none."]);
      members.show(found.members);
      pages.showTotal(found.total);
    },
  };
}
