// The log of the room's chat, private messages and announcements, and the line in which to write.

import { $, button, element, onSubmit, quoted, small, timeOf } from "./dom.js";
import { recall, remember } from "./memory.js";
import { nameOf } from "./names.js";
import { explain, notice } from "./notices.js";

const MAX_LINES = 200;

const describe = (verdict, { name, text }) => [verdict, name && " to ", name && quoted(name), ": ", quoted(text)];

export class Chat {
  #lobby;
  #log = $("chatLog");
  #input = $("chatText");
  #recipient = null;
  #unanswered = new Set();

  constructor(lobby) {
    const { client, friends, tabs } = (this.#lobby = lobby);
    client.on("publicMessage", ({ user, text }) => {
      if (friends.hasBlocked(user)) return;
      this.#add("said", this.#link(user), " ", quoted(text));
      tabs.mark("chat");
    });
    client.on("privateMessage", ({ user, text }) => {
      const reply = button("Reply", () => lobby.chat.writeTo(user.name), "bare reply");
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
    client.on("reset", () => this.warn("You were disconnected. Messages may be missing."));
    client.on("statusChanged", (status) => {
      if (status === "connected") for (const message of this.#unanswered) message.mayHaveGone = true;
    });
    this.#input.oninput = () => this.#remember();
    onSubmit($("chatForm"), () => this.#send());
    $("recipient").onclick = () => this.writeTo(null);
    // A match, a tab or a phone's keyboard changes the log's height.
    new ResizeObserver(() => this.#scrollToEnd()).observe(this.#log);
    const { recipient = null, draft = "", unanswered = [] } = recall();
    this.#input.value = draft;
    this.#address(recipient);
    for (const message of unanswered) this.#report("May not have been sent", message);
  }

  warn(...parts) {
    this.#add("error", ...parts);
    this.#scrollToEnd();
  }

  // What was meant for one room must not go to the next with a press of Enter.
  withdrawDraft() {
    const text = this.#input.value.trim();
    if (this.#recipient || !text) return;
    this.#report("Not sent", { text });
    this.#input.value = "";
    this.#remember();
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
    this.#remember();
  }

  #remember() {
    // An answer that comes after a logout must leave nothing for the next user.
    if (!recall().name) return;
    remember({ recipient: this.#recipient, draft: this.#input.value, unanswered: [...this.#unanswered] });
  }

  async #send() {
    const [{ client }, text, name] = [this.#lobby, this.#input.value.trim(), this.#recipient];
    if (!text) return;
    const { room, status } = client;
    const message = { name, text, mayHaveGone: status === "connected" };
    const waiting = status === "reconnecting" && this.#add("hint", ...describe("Waiting to send", message));
    this.#input.value = "";
    this.#unanswered.add(message);
    this.#remember();
    try {
      await (name ? client.privateMessage(name, text) : client.publicMessage(text, { room }));
      if (name) this.#add("private", small("You to "), this.#link({ name }), " ", quoted(text));
    } catch (error) {
      const isCutOff = error.code === "connectionClosed";
      const isUnknown = error.code === "outcomeUnknown" || (isCutOff && message.mayHaveGone);
      if (isUnknown) this.#report("May not have been sent", message);
      else this.#report("Not sent", message, isCutOff ? "" : explain(error));
      // Only while Enter would send it to the same people.
      if (name === this.#recipient && (name || isCutOff || room === client.room)) this.#input.value ||= text;
    }
    if (waiting) waiting.remove();
    this.#unanswered.delete(message);
    this.#remember();
    this.#scrollToEnd();
  }

  #report(verdict, message, reason = "") {
    this.warn(...describe(verdict, message), reason && ` (${reason})`);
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
    const line = log.appendChild(element("p", { className }, ...parts));
    if (log.childElementCount > MAX_LINES) log.firstElementChild.remove();
    if (following) this.#scrollToEnd();
    return line;
  }
}
