// The log of the room's chat, private messages and announcements, and the line in which to write.

import { $, button, element, onSubmit, quoted, small, timeOf } from "./dom.js";
import { nameOf } from "./names.js";
import { explain, notice } from "./notices.js";

const MAX_LINES = 200;

export class Chat {
  #lobby;
  #log = $("chatLog");
  #input = $("chatText");
  #recipient = null;

  constructor(lobby) {
    const { client, friends, tabs } = (this.#lobby = lobby);
    client.on("publicMessage", ({ user, text }) => {
      if (friends.hasBlocked(user)) return;
      this.#add("said", this.#link(user), " ", quoted(text));
      tabs.mark("chat");
    });
    client.on("privateMessage", ({ user, text }) => {
      const reply = button("Reply", () => this.writeTo(user.name), "bare reply");
      this.#add("private", this.#link(user), small(" to you "), quoted(text), " ", reply);
      tabs.mark("chat");
    });
    client.on("announcement", ({ user, text }) => {
      this.#add("announcement", small("Announcement", user && " from ", user && quoted(user.name), " "), quoted(text));
      notice(quoted(text));
    });
    client.on("muted", ({ reason, until }) =>
      this.#add("error", until ? `You are muted until ${timeOf(until)}. ` : "You are muted. ", quoted(reason)),
    );
    client.on("roomJoined", ({ name, isGame }) => this.#add("hint", "You are in ", isGame ? "a match" : quoted(name)));
    client.on("userEntered", ({ name }) => this.#add("hint", quoted(name), " joined"));
    client.on("userLeft", ({ name }) => this.#add("hint", quoted(name), " left"));
    onSubmit($("chatForm"), () => this.#send());
    $("recipient").onclick = () => this.writeTo(null);
    // A match, a tab or a phone's keyboard changes the log's height.
    new ResizeObserver(() => this.#scrollToEnd()).observe(this.#log);
    this.#address(null);
  }

  // Null is the room.
  writeTo(name) {
    this.#address(name);
    this.#lobby.tabs.show("chat");
    // After a dialog has closed, which gives the focus back to its opener.
    requestAnimationFrame(() => this.#input.focus());
  }

  #address(name) {
    this.#recipient = name;
    $("recipient").hidden = !name;
    $("recipient").replaceChildren("× Privately to ", quoted(name));
    this.#input.placeholder = name ? "Private message" : "Say something";
  }

  async #send() {
    const [{ client }, text, name] = [this.#lobby, this.#input.value.trim(), this.#recipient];
    if (!text) return;
    this.#input.value = "";
    try {
      await (name ? client.privateMessage(name, text) : client.publicMessage(text));
      if (name) this.#add("private", small("You to "), this.#link({ name }), " ", quoted(text));
    } catch (error) {
      const isUnknown = error.code === "outcomeUnknown";
      this.#add("error", isUnknown ? "That may not have been sent." : `Not sent: ${explain(error)}`);
      this.#input.value ||= text;
    }
    this.#scrollToEnd();
  }

  #link({ name }) {
    const member = [...(this.#lobby.client.room?.users.values() ?? [])].find((user) => user.name === name);
    return button(nameOf(member ?? { name }), () => this.#lobby.showProfile(name), "bare");
  }

  #scrollToEnd() {
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  #add(className, ...parts) {
    const log = this.#log;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(element("p", { className }, ...parts));
    if (log.childElementCount > MAX_LINES) log.firstElementChild.remove();
    if (following) this.#scrollToEnd();
  }
}
