// <reynard-menu>: the ways into a game. Play now, create one, enter a code, follow an invitation, or return to a seat.

import { invitationCode, Refusal } from "../reynard.js";
import { action, button, onSubmit } from "./actions.js";
import { catchFocus, KitElement, listen } from "./base.js";
import { element, fill, quoted, redraw } from "./dom.js";
import { complain, explain, notice } from "./notices.js";
import { changes, onClient, page } from "./page.js";
import { saved } from "./saved.js";

/** @typedef {import("../reynard.js").Client} Client */
/** @typedef {import("../reynard.js").MyRooms["rooms"][number]} MyRoom */
/** @typedef {(client: Client, options: {displayName?: string}) => Promise<unknown>} Entry */

/** @type {Record<string, string>} */
const DEPARTURES = {
  kicked: "You were put out of the game.",
  idle: "You were put out of the game for not playing.",
  destroyed: "The game has closed.",
  reset: "The game went on without you.",
};

/** @param {string} code */
const plain = (code) => code.replace(/[\s-]/g, "").toUpperCase();

/**
 * The ways into a game, on the screen `menu`: "Play now", "Create a game", a field for a code, and "My games". It
 * follows an invitation link, and takes a player whose tab was closed back to a seat that is still kept. Your own
 * children of it go at the top of its card.
 *
 * | Attribute | Meaning |
 * |---|---|
 * | `game` | The game for `quickJoin` and `createGame`. Without it, "Play now" sends `joinMe` |
 * | `offers` | Which of `play`, `create` and `join` to show, in order. The default is all. `create` shows only if the game has `allowCreateGame`, or you have replaced `create` |
 * | `ask-name` | Asks for a display name. Use it with `<reynard-login auto>` |
 * | `shared-screen` | Whoever creates a game is its spectator, like the television of a party. It returns to that game when it is opened again |
 * | `play-label`, `create-label` | The words on those buttons |
 */
export class MenuElement extends KitElement {
  /** @type {Entry} What "Play now" does. You may replace it. */
  play = (client, options) => {
    const game = this.getAttribute("game");
    if (game) return client.quickJoin(game, options);
    return client.joinMe().then((room) => (options.displayName ? room?.setDisplayName(options.displayName) : undefined));
  };

  /** @type {Entry} What "Create a game" does. You may replace it. */
  create = (client, options) => client.createGame(this.getAttribute("game") ?? "", { ...options, asSpectator: this.hasAttribute("shared-screen") });

  /** @type {(room: MyRoom) => import("./dom.js").Child} Draws a line of "My games". You may replace it. */
  drawRoom = (room) => quoted(room.code ? `Game ${room.code}` : room.name);

  #ownCreate = this.create;
  #createButton = button("", () => this.#enter(this.create, !this.hasAttribute("shared-screen")));
  /** @type {Client | null} For which it is known what to offer. Until then the card is hidden, so that no button moves. */
  #informed = null;
  #card = element("section", { className: "reynard-card", ariaLabel: "Find a game", hidden: true });
  #name = element("input", { name: "displayName", required: true });
  #code = element("input", { name: "code", required: true, autocomplete: "off", autocapitalize: "characters", spellcheck: false });
  #problem = element("p", { className: "error", role: "alert" });
  #myGames = element("div", "mine");
  #isEntering = false;
  #savedName = saved("display name", "");
  /** By user key, the room that they were in and did not choose to leave. A shared screen has no seat, so it needs the code. */
  #lastRooms = saved("last rooms", /** @type {Record<string, {id: number, screenCode?: string | false}>} */ ({}));

  build() {
    const offers = this.wordsOf("offers", "play create join");
    this.#createButton.textContent = this.getAttribute("create-label") ?? "Create a game";
    const join = element("button", { type: "submit", className: offers.includes("play") ? "" : "primary" }, "Join");
    const form = element("form", "row", element("label", {}, "Game code", this.#code), join);
    onSubmit(form, () => this.#enter((client, options) => this.#join(client, this.#code.value, options)));
    this.#name.value = this.#savedName.get();
    this.#name.enterKeyHint = "next";
    this.#name.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      // Or the same press would submit the form that gets the focus.
      event.preventDefault();
      if (this.#code.value) join.click();
      else /** @type {HTMLElement} */ (form.isConnected ? this.#code : this.#card.querySelector("button:not([hidden])"))?.focus();
    });
    /** @type {Record<string, HTMLElement>} */
    const parts = {
      play: button(this.getAttribute("play-label") ?? "Play now", () => this.#enter(this.play), "primary"),
      create: this.#createButton,
      join: form,
    };
    const name = this.hasAttribute("ask-name") && element("label", {}, "Your name", this.#name);
    // The page's own children, such as the options of a new game, go into the card.
    fill(this.#card, ...this.childNodes, name, ...offers.map((offer) => parts[offer]), this.#problem, this.#myGames);
    this.append(this.#card);
  }

  follow() {
    this.#draw();
    return [listen(changes, "change", () => this.#draw()), onClient((client) => this.#listen(client))];
  }

  #draw() {
    const wasHidden = this.#card.hidden;
    this.#card.hidden = page.screen !== "menu" || this.#informed !== page.client;
    if (this.#card.hidden) this.#problem.textContent = "";
    else if (wasHidden) catchFocus(/** @type {HTMLElement} */ (this.#card.querySelector("input, button:not([hidden])")));
  }

  /** @param {Client} client */
  async #chooseOffers(client) {
    const game = this.getAttribute("game");
    const isStandard = this.create === this.#ownCreate && this.#card.contains(this.#createButton);
    const isOffered = !isStandard || (game !== null && (await mayCreate(client, game)));
    if (client !== page.client) return;
    this.#createButton.hidden = !isOffered;
    this.#informed = client;
    this.#draw();
  }

  /** Fetches "My games" again, and gives them. It does so itself after leaving a room, and when the window gets the focus. */
  async refresh() {
    const { client } = page;
    /** @type {MyRoom[]} */
    const rooms = [];
    if (!client) return rooms;
    /** @type {number | null} */
    let after = null;
    do {
      const found = await client.getMyRooms({ after });
      rooms.push(...found.rooms.filter((room) => room.isGame || room.code));
      after = /** @type {number | null} */ (found.next);
    } while (after !== null);
    if (client !== page.client) return [];
    const line = (/** @type {MyRoom} */ room) => button(this.drawRoom(room), () => this.#enter(() => client.joinRoom(room.id), false));
    redraw(this.#myGames, [client.user?.id, rooms], () => (rooms.length ? [element("h2", {}, "My games"), ...rooms.map(line)] : []));
    return rooms;
  }

  /** @param {Client} client */
  #listen(client) {
    const key = client.user?.key ?? "";
    const offered = this.#chooseOffers(client);
    const arrive = action(() => this.#arrive(client, key, offered));
    const gameWatcher = new MutationObserver(() => this.#chooseOffers(client));
    gameWatcher.observe(this, { attributeFilter: ["game"] });
    const noteRoom = () => {
      const others = Object.entries(this.#lastRooms.get()).filter(([other]) => other !== key);
      const { room } = page;
      const isScreen = Boolean(room?.me?.isSpectator) && room?.ownerId === client.user?.id;
      const own = room ? [[key, { id: room.id, screenCode: isScreen && room.code }]] : [];
      this.#lastRooms.set(Object.fromEntries([...others.slice(-20), ...own]));
    };
    const refresh = () => void (page.room || this.refresh().catch(complain));
    redraw(this.#myGames, null, () => []);
    arrive();
    if (page.room) noteRoom();
    return [
      () => gameWatcher.disconnect(),
      listen(window, "hashchange", arrive),
      listen(window, "focus", refresh),
      client.on("reset", refresh),
      client.on("roomJoined", () => page.room && noteRoom()),
      client.on("roomLeft", ({ reason }, room) => {
        if (!(room?.isGame || room?.code) || reason === "loggedOut") return;
        if (Object.hasOwn(DEPARTURES, reason)) notice(DEPARTURES[reason]);
        noteRoom();
        refresh();
      }),
    ];
  }

  /**
   * Follows the invitation in the page's URL, or else returns to the game that this user was in.
   * @param {Client} client
   * @param {string} key
   * @param {Promise<void>} offered Settles once the card can show.
   */
  async #arrive(client, key, offered) {
    const { [key]: last, ...others } = this.#lastRooms.get();
    // By its answer, the rooms that this login has taken over have come too.
    const [mine] = await Promise.all([this.refresh(), offered]);
    if (client !== page.client) return;
    const code = plain(invitationCode() ?? "");
    const seat = mine.find((room) => (code ? room.code === code : room.id === last?.id));
    if (page.room && (!code || page.room.code === code)) return forgetInvitation();
    if (code) this.#code.value = code;
    // A link must not forfeit a match.
    if (page.screen === "playing") return void notice("Leave this game to follow the invitation.");
    if (seat) return this.#enter(() => client.joinRoom(seat.id).then(forgetInvitation), false);
    if (!code && last?.screenCode) {
      this.#lastRooms.set(others);
      // The party is over, if that is refused.
      await client.joinRoom({ code: last.screenCode }, { asSpectator: true }).catch(() => {});
    }
    if (!code) return;
    if (this.hasAttribute("ask-name") && !page.room) return this.#name.focus();
    await this.#enter((_, options) => this.#join(client, code, options));
  }

  /**
   * @param {Client} client
   * @param {string} code
   * @param {{displayName?: string}} options
   */
  async #join(client, code, options) {
    try {
      await client.joinRoom({ code }, options);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "noSuchRoom")) throw error;
      forgetInvitation();
      throw new Refusal(error.code, "No game has that code. It may have ended.");
    }
    this.#code.value = "";
    forgetInvitation();
  }

  /** @param {Entry} entry */
  async #enter(entry, isNamed = true) {
    const { client } = page;
    const needsName = isNamed && this.hasAttribute("ask-name");
    this.#name.value = this.#name.value.trim();
    if (!client || this.#isEntering || (needsName && !page.room && !this.#name.reportValidity())) return;
    this.#isEntering = true;
    this.#problem.textContent = "";
    try {
      await entry(client, { displayName: (needsName && this.#name.value) || undefined });
      if (needsName) this.#savedName.set(this.#name.value);
    } catch (error) {
      if (!(error instanceof Refusal) || this.#card.hidden) throw error;
      this.#problem.textContent = explain(error);
      await this.refresh();
    } finally {
      this.#isEntering = false;
    }
  }
}

/**
 * @param {Client} client
 * @param {string} game
 * @returns {Promise<boolean>}
 */
function mayCreate(client, game) {
  // A zone that keeps its lists to itself may still let games be created.
  return client.request("getGames", { game }).then((answer) => answer.mayCreate, (refusal) => refusal.code !== "noSuchGame");
}

/** Or a reload would lead back into a game that the user has left. */
function forgetInvitation() {
  if (invitationCode()) history.replaceState(history.state, "", location.pathname + location.search);
}
