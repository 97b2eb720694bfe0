import { get, post, remove } from "./api.js";
import { bar, button, count, link, moment, noAnswerFrom } from "./dom.js";
import { ask, field } from "./forms.js";
import { nodeColumn, pager, searchable, table, zoneChoice } from "./tables.js";

const DURATIONS = [["1 hour", 3600], ["10 minutes", 600], ["1 day", 86400], ["1 week", 604800], ["Until lifted", null]];
const VERBS = { ban: ["Ban", "banned"], mute: ["Mute", "muted"] };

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

function reachOf(kind, { role, address }) {
  if (role !== "guest") return null;
  if (!address) return kind === "mute" && "This guest has no address, so the mute ends when they leave.";
  return kind === "ban"
    ? `A guest is banned by address, so this shuts out everybody at ${address} but moderators and admins.`
    : `A guest can come back under another name, so this mutes every guest at ${address}.`;
}

function impose(kind, user, refresh) {
  const [verb, done] = VERBS[kind];
  const needsAddress = kind === "ban" && user.role === "guest";
  const mayAddAddress = user.address && !needsAddress;
  ask({
    title: `${verb} ${user.name} in ${user.zone}`,
    note: reachOf(kind, user) || null,
    fields: [reasonField(), durationField(), ...(mayAddAddress ? [field("byAddress", `Also everybody at ${user.address}`, { type: "checkbox" })] : [])],
    verb,
    async act({ byAddress, ...values }) {
      const address = byAddress || needsAddress ? user.address : null;
      // By key, since the user may have left by now, and another may have the name.
      const who = { key: user.key, name: user.name, guestAddress: user.role === "guest" ? user.address : null };
      await post(["zones", user.zone, "sanctions"], { ...values, ...who, kind, address });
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
  const zone = zoneChoice(zones, parameters.zone, () => {
    pages.rewind();
    refresh();
  }, "All zones");
  const lift = (sanction) =>
    ask({
      title: `Lift the ${sanction.kind} of ${sanction.name ?? sanction.address} in ${sanction.zone}`,
      verb: "Lift",
      async act() {
        const { remaining } = await remove(["zones", sanction.zone, "sanctions", sanction.id]);
        await refresh();
        if (!remaining.length) return `The ${sanction.kind} is lifted.`;
        const [{ name, address }, ...more] = remaining;
        const others = more.length ? `, and ${count(more.length)} more` : "";
        return `That ${sanction.kind} is lifted, but ${address} is still ${VERBS[sanction.kind][1]}: see the ${sanction.kind} of ${name ?? address}${others}.`;
      },
    });
  const add = () =>
    ask({
      title: zone.value ? `Ban or mute in ${zone.value}` : "Ban or mute",
      note: "Name an account, which need not be online, or an address, or both. Naming a guest covers their address.",
      fields: [
        ...(zone.value ? [] : [field("where", "Zone", { choices: zones.map(({ name }) => [name, name]) })]),
        field("kind", "Kind", { choices: [["Ban", "ban"], ["Mute", "mute"]] }),
        field("name", "Name"),
        field("address", "Address"),
        reasonField(),
        durationField(),
      ],
      verb: "Impose",
      async act({ where = zone.value, ...values }) {
        await post(["zones", where, "sanctions"], values);
        await refresh();
        return `The ${values.kind} is in force.`;
      },
    });
  const list = table(
    {
      Kind: (each) => each.kind,
      Name: (each) => each.name,
      Zone: (each) => each.zone,
      Address: (each) => (each.guestsOnly ? `Guests at ${each.address}` : each.address),
      Reason: (each) => each.reason,
      By: (each) => each.by ?? "An extension",
      Until: (each) => (each.until === null ? "No end" : moment(each.until)),
      "": (each) => button(each.kind === "ban" ? "Unban" : "Unmute", () => lift(each)),
    },
    "Nobody is banned or muted.",
  );
  return {
    content: [bar("Bans and mutes", zone, button("Add", add)), list.node, pages.node],
    async update() {
      const page = await get(["sanctions"], { zone: zone.value, after: pages.position });
      list.show(page.sanctions);
      pages.show(page.next);
    },
  };
}
