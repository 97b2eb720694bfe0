// Somebody's profile, with what one can do to them.

import { $, complain, element, notice, onSubmit, quoted } from "../reynard-kit.js";
import { Dialog } from "./dialogs.js";
import { isModerator, nameOf, outranks, runsRoom } from "./names.js";
import { textOf } from "./parts.js";

function factsOf({ role, createdAt, profile }, standing, member) {
  const hasAccount = role !== "guest";
  const facts = {
    Role: role,
    Status: textOf(member?.variables.status),
    Motto: textOf(profile.motto),
    Rating: hasAccount && String(standing.rating),
    Wins: hasAccount && String(profile.wins ?? 0),
    Joined: hasAccount && new Date(createdAt * 1000).toLocaleDateString([], { dateStyle: "medium" }),
  };
  const known = Object.entries(facts).filter(([, value]) => value);
  const line = ([term, value]) => [element("dt", {}, term), element("dd", {}, quoted(value))];
  return element("dl", {}, ...known.flatMap(line));
}

export function mountProfiles(lobby) {
  const { client, chat, friends, tabs } = lobby;

  function actionsOn(person, member, dialog) {
    const { user, room } = client;
    const { name } = person;
    const [isFriend, isBlocked] = [friends.has(person), friends.hasBlocked(person)];
    const mayBefriend = user.role !== "guest" && person.role !== "guest" && !isFriend && !isBlocked;
    const mayPutOut = member && runsRoom(user, room) && (!isModerator(person) || outranks(user, person));
    const invite = async () => {
      await room.invite(name);
      notice(["You have invited ", quoted(name), "."]);
    };
    const write = () => {
      tabs.show("chat");
      chat.writeTo(name);
    };
    return [
      dialog.action("Message", write, "quiet primary"),
      room && !member && dialog.action("Invite here", invite),
      mayBefriend && dialog.action("Add friend", () => friends.add(name)),
      isFriend && dialog.action("Remove friend", () => client.removeFriend(name)),
      dialog.action(isBlocked ? "Unblock" : "Block", () => friends.setBlocked(name, !isBlocked)),
      mayPutOut && dialog.action("Put out of room", () => room.kickFromRoom(name)),
      isModerator(user) && outranks(user, person) && dialog.action("Moderate", () => lobby.moderate(name)),
    ];
  }

  async function show(name) {
    const [person, standing] = await Promise.all([client.finger({ name }), client.getRating({ name })]);
    const member = [...(client.room?.users.values() ?? [])].find(({ key }) => key === person.key);
    const dialog = new Dialog(nameOf(member ?? person));
    const isOther = person.key !== client.user.key;
    const actions = isOther && element("div", { className: "actions" }, ...actionsOn(person, member, dialog));
    dialog.show(factsOf(person, standing, member), actions);
  }

  lobby.showProfile = (name) => show(name).catch(complain);
  onSubmit($("lookUp"), ({ who }) => lobby.showProfile(who.value.trim()));
}
