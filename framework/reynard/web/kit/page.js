// The page's client and its game room, which the elements and the page's own code follow.

/** @typedef {import("../reynard.js").Client} Client */
/** @typedef {import("../reynard.js").Room} Room */
/**
 * A listener may return a function, or an array of them, to be called when its room or client goes.
 * @typedef {void | (() => void) | (() => void)[]} Cleanup
 */

/**
 * A value that comes and goes.
 * @template Value
 */
class Current {
  /** @type {Value | null} */
  value = null;
  /** @type {Set<() => void>} */
  #followers = new Set();

  /** @param {Value | null} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const follower of [...this.#followers]) if (this.#followers.has(follower)) follower();
  }

  /** @param {(value: Value) => Cleanup} listener What it returns is called when that value goes. */
  follow(listener) {
    /** @type {unknown} */
    let cleanup;
    const end = () => {
      for (const step of [cleanup].flat()) if (typeof step === "function") step();
      cleanup = undefined;
    };
    const update = () => {
      try {
        end();
        if (this.value) cleanup = listener(this.value);
      } catch (error) {
        reportError(error);
      }
    };
    this.#followers.add(update);
    update();
    return () => {
      this.#followers.delete(update);
      end();
    };
  }
}

/** @type {Current<Client>} */
const currentClient = new Current();
/** @type {Current<Room>} */
const currentRoom = new Current();
let isConnecting = false;

/** What the page is showing. */
export const page = {
  /** The client, while a user is logged in. */
  get client() {
    return currentClient.value;
  },
  /** The game room last joined. */
  get room() {
    return currentRoom.value;
  },
  /**
   * In a game room it is the phase of the match, or `playing` if there is none.
   * @returns {"connecting" | "login" | "menu" | "waiting" | "playing" | "over"}
   */
  get screen() {
    if (!page.client) return isConnecting ? "connecting" : "login";
    return page.room ? (page.room.match?.phase ?? "playing") : "menu";
  },
};

/** Has the event "change", for the screen and for the connection's status. */
export const changes = new EventTarget();

function announce() {
  document.documentElement.dataset.screen = page.screen;
  changes.dispatchEvent(new Event("change"));
}

/** @param {boolean} value */
export function setConnecting(value) {
  isConnecting = value;
  announce();
}

/**
 * Gives the kit a client that you have logged in yourself, in place of `<reynard-login>`.
 * @param {Client | null} client
 */
export function useClient(client) {
  currentClient.set(client?.user ? client : null);
  setConnecting(false);
}

/**
 * Calls the listener with the client after each login, and at once if there has been one. A new login has a new client.
 * Gives a function that unsubscribes.
 * @param {(client: Client) => Cleanup} listener
 */
export const onClient = (listener) => currentClient.follow(listener);

/**
 * Calls the listener with each game room that the user enters, and at once if they are in one. A game room has
 * `isGame` or a `code`. Gives a function that unsubscribes.
 * @param {(room: Room) => Cleanup} listener
 */
export const onRoom = (listener) => currentRoom.follow(listener);

/**
 * Calls `render` whenever the game room's view or its match changes. They arrive apart, so for a moment one may be a
 * turn behind the other. Gives a function that unsubscribes.
 * @param {(view: Room["state"], room: Room) => void} render
 */
export function onView(render) {
  return onRoom((room) => {
    let isDue = false;
    // A turn's match and its view come one after the other, and one drawing will mostly do for both.
    const draw = () => {
      if (isDue) return;
      isDue = true;
      setTimeout(() => {
        isDue = false;
        if (room === page.room && room.state !== null) render(room.state, room);
      });
    };
    return [room.onState(draw), room.onMatch(draw)];
  });
}

onClient((client) => {
  const findRoom = () => {
    const games = [...client.rooms.values()].filter((room) => room.isGame || room.code);
    currentRoom.set(games.at(-1) ?? null);
    announce();
  };
  findRoom();
  return [
    client.on("roomJoined", findRoom),
    client.on("roomLeft", findRoom),
    client.on("matchChanged", announce),
    client.on("reset", announce),
    client.on("loggedOut", () => useClient(null)),
    client.on("statusChanged", (status) => (status === "closed" ? useClient(null) : announce())),
    () => currentRoom.set(null),
  ];
});
announce();
