// <reynard-chat>: a room's chat, with private messages.

import { Refusal } from "../reynard.js";
import { button, onSubmit } from "./actions.js";
import { KitElement } from "./base.js";
import { element, fill, quoted } from "./dom.js";
import { explain, localTime } from "./notices.js";
import { onClient, page } from "./page.js";
import { saved } from "./saved.js";

/** @typedef {import("../reynard.js").Client} Client */
/** @typedef {import("../reynard.js").Room} Room */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{name: string, key?: string, displayName?: string}} Speaker */
/** @typedef {{text: string, to?: string | null, mayHaveGone?: boolean}} Message */
/** @typedef {{userKey?: string, place?: string, to?: string | null, text?: string, unanswered?: Message[]}} Draft */

const MAX_LINES = 200;
const GAP = "You were disconnected. Messages may be missing.";

/**
 * Not the id, which another room may have after a restart.
 * @param {Room} room
 */
const placeOf = (room) => `${room.code} ${room.name}`;

/**
 * A room's chat, with private messages and mutes. It keeps 200 lines, and a draft lasts through a reload. A message
 * that was not sent, or may not have been, is shown as such. A draft never goes to another room than its own.
 *
 * | Attribute | Meaning |
 * |---|---|
 * | `room` | A room's name, `:game`, or `:lobby`, which is any room but a game's. The default is the room last joined. A `:game` chat leaves out private messages |
 * | `quiet` | Leaves out who has joined and left |
 *
 * It fires the event `message` when somebody has said something, and `send` when the user has.
 */
export class ChatElement extends KitElement {
  /** @type {(user: Speaker) => Child} Draws a name. You may replace it. */
  drawName = (user) => element("b", {}, quoted(user.displayName ?? user.name));
  /** @type {(user: import("../reynard.js").User) => boolean} Whether to show what this user says. You may replace it. */
  accepts = () => true;

  #log = element("div", { className: "log", role: "log", ariaLabel: "Chat", tabIndex: 0 });
  #input = element("input", { name: "text", autocomplete: "off", ariaLabel: "Message", enterKeyHint: "send" });
  #recipient = button("", () => this.writeTo(null), { className: "link recipient", hidden: true });
  #isAtEnd = true;
  /** @type {Client | null} */
  #lastClient = null;
  /** @type {Set<Message>} */
  #unanswered = new Set();
  /** @type {Draft} Whose words are in the field, and for whom. */
  #draft = {};
  #stored = saved(`chat ${this.getAttribute("room")}`, this.#draft, { perTab: true });

  /** The room to which a message would go now. */
  get room() {
    const rooms = [...(page.client?.rooms.values() ?? [])];
    return rooms.filter((room) => this.#isFor(room)).at(-1) ?? null;
  }

  build() {
    const form = element("form", "row", this.#input, element("button", { type: "submit" }, "Send"));
    this.append(this.#log, this.#recipient, form);
    onSubmit(form, () => void this.#send());
    this.#input.oninput = () => this.#save();
    this.#log.onscroll = () => (this.#isAtEnd = this.#log.scrollHeight - this.#log.scrollTop - this.#log.clientHeight < 30);
    // A tab or a phone's keyboard changes the log's height.
    new ResizeObserver(() => this.#scroll()).observe(this.#log);
    const { unanswered = [], text = "", ...draft } = this.#stored.get();
    [this.#draft, this.#input.value] = [draft, text];
    for (const message of unanswered) this.#report("May not have been sent", message);
    this.#address(draft.to ?? null);
  }

  follow() {
    return [onClient((client) => this.#listen(client))];
  }

  /**
   * Adds a line to the log, and gives it.
   * @param {string} kind Its class: `said`, `private`, `hint`, `error`, or one of the page's own.
   * @param {Child[]} parts
   */
  addLine(kind, ...parts) {
    const line = this.#log.appendChild(element("p", kind, ...parts));
    if (this.#log.childElementCount > MAX_LINES) this.#log.firstElementChild?.remove();
    this.#scroll();
    return line;
  }

  /**
   * Makes the next messages private.
   * @param {string | null} name Null is the room again.
   */
  writeTo(name) {
    this.#address(name);
    // After a dialog has closed, which gives the focus back to its opener.
    requestAnimationFrame(() => this.#input.focus());
  }

  /** @param {Room} room */
  #isFor(room) {
    const wanted = this.getAttribute("room");
    if (wanted === ":game" || wanted === ":lobby") return Boolean(room.isGame || room.code) === (wanted === ":game");
    return wanted === null || wanted === room.name;
  }

  /** @param {Client} client */
  #listen(client) {
    if (this.#draft.userKey !== client.user?.key) this.#startFor(client.user?.key);
    else if (this.#lastClient && this.#lastClient !== client) this.addLine("error", GAP);
    this.#lastClient = client;
    this.#followRoom();
    /** @type {(member: import("../reynard.js").ClientEvents["userLeft"], room: Room | null, verb: string) => void} */
    const tell = (member, room, verb) => {
      if (room === this.room && !member.isBot && !this.hasAttribute("quiet")) this.addLine("hint", quoted(member.displayName), verb);
    };
    const stops = [
      () => {
        // The next guest in this browser may have the same key.
        if (!client.closeReason && (client.status === "closed" || !client.user)) this.#startFor(undefined);
      },
      client.on("roomJoined", () => this.#followRoom()),
      client.on("roomLeft", () => this.#followRoom()),
      client.on("publicMessage", ({ user, text }, room) => {
        if (room === this.room && this.accepts(user)) this.#hear("said", this.drawName(room?.users.get(user.id) ?? user), " ", quoted(text));
      }),
      client.on("userEntered", (member, room) => tell(member, room, " joined")),
      client.on("userLeft", (member, room) => tell(member, room, member.isKicked ? " was put out" : " left")),
      client.on("muted", ({ reason, until }) => {
        this.addLine("error", until ? `You are muted until ${localTime(until)}. ` : "You are muted. ", quoted(reason));
      }),
      client.on("unmuted", () => this.addLine("hint", "You are no longer muted.")),
      client.on("reset", () => this.addLine("error", GAP)),
      client.on("statusChanged", (status) => {
        if (status === "connected") for (const message of this.#unanswered) message.mayHaveGone = true;
      }),
    ];
    if (this.getAttribute("room") === ":game") return stops;
    return [
      ...stops,
      client.on("privateMessage", ({ user, text }) => {
        const reply = button("Reply", () => this.writeTo(user.name), "link");
        if (this.accepts(user)) this.#hear("private", this.drawName(user), element("small", {}, " to you "), quoted(text), " ", reply);
      }),
    ];
  }

  /**
   * Leaves nothing of the last user's for the next.
   * @param {string | undefined} userKey
   */
  #startFor(userKey) {
    this.#draft = { userKey };
    this.#input.value = "";
    this.#unanswered.clear();
    this.#log.replaceChildren();
    this.#address(null);
  }

  #followRoom() {
    const [{ room }, { place, to }, text] = [this, this.#draft, this.#input.value.trim()];
    if (!room || placeOf(room) === place) return;
    this.#draft.place = placeOf(room);
    if (place !== undefined) {
      this.addLine("hint", "You are in ", room.isGame ? "a game" : quoted(room.name));
      // What was meant for one room must not go to the next with a press of Enter.
      if (text && !to) this.#report("Not sent", { text });
      if (!to) this.#input.value = "";
    }
    this.#save();
  }

  /** @type {ChatElement["addLine"]} */
  #hear(kind, ...parts) {
    this.dispatchEvent(new Event("message"));
    return this.addLine(kind, ...parts);
  }

  /** @param {string | null} name */
  #address(name) {
    this.#draft.to = name;
    this.#recipient.hidden = !name;
    fill(this.#recipient, "× Privately to ", quoted(name));
    this.#input.placeholder = name ? "Private message" : "Say something";
    this.#save();
  }

  #save() {
    this.#stored.set({ ...this.#draft, text: this.#input.value, unanswered: [...this.#unanswered] });
  }

  async #send() {
    const [{ client }, { room }, { to }, text] = [page, this, this.#draft, this.#input.value.trim()];
    if (!text) return;
    if (!client || !(to || room)) return void this.#report("Not sent", { text, to }, client ? "You are in no room." : "You are not connected.");
    const message = { text, to, mayHaveGone: client.status === "connected" };
    const waiting = message.mayHaveGone ? null : this.#report("Waiting to send", message, "", "hint");
    this.#input.value = "";
    this.#unanswered.add(message);
    this.#save();
    this.dispatchEvent(new Event("send"));
    try {
      await (to ? client.privateMessage(to, text) : room?.publicMessage(text));
      if (to) this.addLine("private", element("small", {}, "You to "), this.drawName({ name: to }), " ", quoted(text));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // Somebody else has logged in since.
      if (!this.#unanswered.has(message)) return;
      const isCutOff = error.code === "connectionClosed";
      if (error.code === "outcomeUnknown" || (isCutOff && message.mayHaveGone)) this.#report("May not have been sent", message);
      else this.#report("Not sent", message, isCutOff ? "" : explain(error));
      // Only while Enter would send it to the same people.
      if (to === this.#draft.to && (to || (room && placeOf(room) === this.#draft.place))) this.#input.value ||= text;
    } finally {
      waiting?.remove();
      this.#unanswered.delete(message);
      this.#save();
    }
  }

  /**
   * @param {string} verdict
   * @param {Message} message
   */
  #report(verdict, { to, text }, reason = "", kind = "error") {
    this.#isAtEnd = true;
    return this.addLine(kind, verdict, to && " to ", to && quoted(to), ": ", quoted(text), reason && ` (${reason})`);
  }

  #scroll() {
    if (this.#isAtEnd) this.#log.scrollTop = this.#log.scrollHeight;
  }
}
