import { get, post, remove } from "./api.js";
import { bar, button, count, link, moment, noAnswerFrom } from "./dom.js";
import { ask, field } from "./forms.js";
import { nodeColumn, pager, searchable, table, zoneChoice } from "./tables.js";

const DURATIONS = [["1 hour", 3600], ["10 minutes", 600], ["1 day", 86400], ["1 week", 604800], ["Until lifted", null]];
const VERBS = { ban: ["Ban", "banned"], mute: ["Mute", "muted"] };

// "Bans and mutes" lists one zone, and opens at the one that the admin last dealt with.
let lastZone;

const reasonField = () => field("reason", "Reason, which they will see");
const durationField = () => field("seconds", "For", { choices: DURATIONS });

function kick(user, refresh) {
  ask({
    title: `Kick ${user.name}`,
    note: "They are disconnected, and can come back.",
    fields: [reasonField()],
    verb: "Kick",
    async act(values) {
      await post(["zones", user.zone, "users", user.id, "kick"], values);
      await refresh();
      return `${user.name} has been kicked.`;
    },
  });
}

function impose(kind, user, refresh) {
  const [verb, done] = VERBS[kind];
  const needsAddress = kind === "ban" && user.role === "guest";
  const mayAddAddress = user.address && !needsAddress;
  ask({
    title: `${verb} ${user.name} in ${user.zone}`,
    note: needsAddress && `A guest is banned by address, so this shuts out everybody at ${user.address} but moderators and admins.`,
    fields: [reasonField(), durationField(), ...(mayAddAddress ? [field("byAddress", `Also everybody at ${user.address}`, { type: "checkbox" })] : [])],
    verb,
    async act({ byAddress, ...values }) {
      const address = byAddress || needsAddress ? user.address : null;
      await post(["zones", user.zone, "sanctions"], { ...values, kind, name: user.name, address });
      lastZone = user.zone;
      await refresh();
      return `${user.name} is ${done}.`;
    },
  });
}

export const userColumns = (refresh, more) => ({
  Name: (user) => user.name,
  Role: (user) => (user.isBot ? "bot" : user.role) + (user.isAway ? ", away" : ""),
  Address: (user) => user.address,
  ...more,
  "": (user) => [
    button("Kick", () => kick(user, refresh)),
    !user.isBot && button("Mute", () => impose("mute", user, refresh)),
    !user.isBot && button("Ban", () => impose("ban", user, refresh)),
  ],
});

/** Without `room`, the dialog asks for the zone. */
export function announce(zones, room) {
  const choices = [["Everybody", null], ...zones.map(({ name }) => [`The zone ${name}`, name])];
  ask({
    title: room ? `Announce in ${room.name}` : "Announce",
    fields: [field("text", "Text", { required: true }), ...(room ? [] : [field("zone", "To", { choices })])],
    verb: "Send",
    async act(values) {
      const { recipients, missing } = await post(["announcements"], { zone: room?.zone, room: room?.id, ...values });
      return `Sent to ${count(recipients)} ${recipients === 1 ? "user" : "users"}.${missing?.length ? ` ${noAnswerFrom(missing)}` : ""}`;
    },
  });
}

export function users(context) {
  const columns = userColumns(context.refresh, {
    Zone: (user) => user.zone,
    ...nodeColumn(context.nodes),
    Rooms: (user) => user.rooms.map((room) => link(room.name, "room", { zone: user.zone, id: room.id })),
  });
  const list = searchable("users", table(columns, "Nobody is found."), context, "Name or address");
  return { content: [bar("Users", ...list.tools), ...list.content], update: list.update };
}

export function sanctions({ parameters, zones, refresh }) {
  const pages = pager(refresh);
  const zone = zoneChoice(zones, parameters.zone ?? lastZone, () => {
    lastZone = zone.value;
    pages.rewind();
    refresh();
  });
  const lift = (sanction) =>
    ask({
      title: `Lift the ${sanction.kind} of ${sanction.name ?? sanction.address}`,
      verb: "Lift",
      async act() {
        await remove(["zones", zone.value, "sanctions", sanction.id]);
        await refresh();
        return `The ${sanction.kind} is lifted.`;
      },
    });
  const add = () =>
    ask({
      title: `Ban or mute in ${zone.value}`,
      note: "Name an account, which need not be online, or an address, or both.",
      fields: [
        field("kind", "Kind", { choices: [["Ban", "ban"], ["Mute", "mute"]] }),
        field("name", "Name"),
        field("address", "Address"),
        reasonField(),
        durationField(),
      ],
      verb: "Impose",
      async act(values) {
        await post(["zones", zone.value, "sanctions"], values);
        await refresh();
        return `The ${values.kind} is in force.`;
      },
    });
  const list = table(
    {
      Kind: (each) => each.kind,
      Name: (each) => each.name,
      Address: (each) => each.address,
      Reason: (each) => each.reason,
      By: (each) => each.by ?? "An extension",
      Until: (each) => (each.until === null ? "No end" : moment(each.until)),
      "": (each) => button(each.kind === "ban" ? "Unban" : "Unmute", () => lift(each)),
    },
    "Nobody is banned or muted in this zone.",
  );
  return {
    content: [bar("Bans and mutes", zone, button("Add", add)), list.node, pages.node],
    async update() {
      const page = await get(["zones", zone.value, "sanctions"], { after: pages.position });
      list.show(page.sanctions);
      pages.show(page.next);
    },
  };
}
