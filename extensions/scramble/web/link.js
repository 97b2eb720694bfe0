// The connection. Seats hang on tickets and not on the session, so any login will do to get one back.

import { connect, showAnnouncements } from "../reynard.js";

export class Link {
  #client = null;
  #nick = null;
  #listeners;

  constructor(listeners) {
    this.#listeners = listeners;
  }

  // Gives a client that is logged in. `nick` matters only for a new seat, which takes the user's name.
  async open(nick = null) {
    if (this.#client && this.#client.status !== "closed" && (nick === null || nick === this.#nick)) return this.#client;
    const { onStatus, onRoom } = this.#listeners;
    const old = this.#client;
    this.#client = null;
    await old?.close();
    onStatus("connecting");
    let client;
    try {
      client = await connect();
      await logIn(client, nick ?? "");
    } catch (error) {
      client?.close();
      onStatus("closed");
      throw error;
    }
    client.on("statusChanged", (status) => client === this.#client && onStatus(status, client.closeReason));
    showAnnouncements(client);
    client.on("roomJoined", (_, room) => onRoom(room));
    this.#client = client;
    this.#nick = nick;
    onStatus(client.status);
    return client;
  }

  async call(command, data, nick = null) {
    return (await this.open(nick)).call(command, data);
  }
}

// The name may be in use, even by this player's other tab, and that is no reason to keep them out.
async function logIn(client, nick) {
  for (const name of [nick, ...[2, 3, 4, 5].map((number) => `${nick} ${number}`), ""]) {
    try {
      return await client.login("scramble", name);
    } catch (error) {
      if (error.code !== "nameTaken") throw error;
    }
  }
}
