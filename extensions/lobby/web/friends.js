// Friends with their presence, requests, and blocks.

import { $, button, complain, element, notice, onSubmit, quoted } from "../reynard-kit.js";
import { recall, remember } from "./memory.js";
import { nameOf } from "./names.js";
import { item, row, small, textOf, words } from "./parts.js";

const byKey = (people) => new Map(people.map((person) => [person.key, person]));

export class Friends {
  #lobby;
  #client;
  #friends = new Map();
  #requests = new Map();
  #blocked = new Map();

  constructor(lobby) {
    this.#lobby = lobby;
    const client = (this.#client = lobby.client);
    client.on("friendChanged", (friend) => {
      this.#friends.set(friend.key, friend);
      this.#requests.delete(friend.key);
      this.#draw();
    });
    client.on("friendRemoved", ({ key }) => this.#friends.delete(key) && this.#draw());
    client.on("friendRequest", (person) => {
      this.#requests.set(person.key, person);
      notice([quoted(person.name), " would like to be your friend."]);
      lobby.tabs.mark("friends");
      this.#draw();
    });
    client.on("reset", () => this.#load().catch(complain));
    const add = async ({ who }) => {
      await this.add(who.value.trim());
      who.value = "";
    };
    onSubmit($("addFriend"), add);
    this.#draw();
    this.#restoreBlocks().catch(complain);
  }

  has({ key }) {
    return this.#friends.has(key);
  }

  hasBlocked({ key }) {
    return this.#blocked.has(key);
  }

  async add(name) {
    await this.#client.addFriend(name);
    const isFriend = [...this.#friends.values()].some((friend) => friend.name.toLowerCase() === name.toLowerCase());
    notice(isFriend ? [quoted(name), " is your friend."] : ["You have asked ", quoted(name), " to be your friend."]);
  }

  async setBlocked(name, isBlocked) {
    await this.#client.setBlocked(name, { isBlocked });
    await this.#load();
  }

  async #answer(name, accept) {
    // Also after a refusal: no event tells that a request has been withdrawn.
    await this.#client.answerFriendRequest(name, accept).catch(complain);
    await this.#load();
  }

  // A guest's blocks end with the visit. Those who have gone since need none.
  async #restoreBlocks() {
    const names = recall().isGuest ? (recall().blocked ?? []) : [];
    await Promise.allSettled(names.map((name) => this.#client.setBlocked(name, { isBlocked: true })));
    await this.#load();
  }

  async #load() {
    const { friends, requests, blocked } = await this.#client.getFriends();
    [this.#friends, this.#requests, this.#blocked] = [friends, requests, blocked].map(byKey);
    if (recall().isGuest) remember({ blocked: blocked.map(({ name }) => name) });
    if (requests.length) this.#lobby.tabs.mark("friends");
    this.#draw();
  }

  #draw() {
    const open = (person) => () => this.#lobby.showProfile(person.name);
    const plain = (person, ...buttons) => item(row(open(person), words(nameOf(person))), ...buttons);
    const answer = (label, { name }, accept) => button(label, () => this.#answer(name, accept), "quiet");
    const request = (person) => plain(person, answer("Accept", person, true), answer("Decline", person, false));
    const block = (person) => plain(person, button("Unblock", () => this.setBlocked(person.name, false), "quiet"));
    const entry = (friend) => {
      const presence = element("span", { className: friend.isOnline ? "presence online" : "presence" });
      const lines = words(nameOf(friend), small(textOf(friend.variables.status)));
      return item(row(open(friend), presence, lines, small(friend.isOnline ? "online" : "offline")));
    };
    const friends = [...this.#friends.values()].sort((a, b) => b.isOnline - a.isOnline || a.name.localeCompare(b.name));
    const isGuest = this.#client.user.role === "guest";
    $("friends").replaceChildren(...friends.map(entry));
    $("requests").replaceChildren(...[...this.#requests.values()].map(request));
    $("blocked").replaceChildren(...[...this.#blocked.values()].map(block));
    $("requestsTitle").hidden = !this.#requests.size;
    $("blockedTitle").hidden = !this.#blocked.size;
    $("addFriend").hidden = isGuest;
    $("friendsHint").hidden = friends.length > 0;
    $("friendsHint").textContent = isGuest ? "Friends need an account: leave, then register." : "Nobody yet.";
  }
}
