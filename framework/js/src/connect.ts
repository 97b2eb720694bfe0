import { Client } from "./client.js";
import type { Untyped } from "./common.js";
import type { ZoneSchema } from "./schema.js";
import { type Handover, takeHandover } from "./session/handover.js";
import { type ConnectOptions, type Settings, settingsFrom } from "./settings.js";

/** Connects to a server, by default the one that this module came from. Rejects with the code `connectionFailed`. */
export function connect<Schema extends ZoneSchema = Untyped>(url?: string | URL, options?: ConnectOptions): Promise<Client<Schema>>;
export function connect<Schema extends ZoneSchema = Untyped>(options: ConnectOptions): Promise<Client<Schema>>;
export async function connect(url?: string | URL | ConnectOptions, options?: ConnectOptions): Promise<Client> {
  const client = await start(settingsFrom(url, options), null);
  if (client.status === "closed") throw client.closeReason;
  return client;
}

/**
 * Continues the session of the page that this one has replaced, if that one connected with `surviveReload`. Gives a
 * client that is logged in and in its rooms, or null if there is no session to continue.
 *
 * The client has the members, the variables, the views and `token`. Its rooms are there from the start, so it hears
 * neither `roomJoined` nor `reset` for them. Of the messages in between it gets the private ones and the open
 * invitations, which wait for their first listener. The session passes through `sessionStorage`, so it reaches only
 * the same path in the same tab.
 */
export function resume<Schema extends ZoneSchema = Untyped>(url?: string | URL, options?: ConnectOptions): Promise<Client<Schema> | null>;
export function resume<Schema extends ZoneSchema = Untyped>(options: ConnectOptions): Promise<Client<Schema> | null>;
export async function resume(url?: string | URL | ConnectOptions, options?: ConnectOptions): Promise<Client | null> {
  const settings = { ...settingsFrom(url, options), surviveReload: true };
  const handover = takeHandover(settings);
  const client = handover?.resumeToken ? await start(settings, handover) : null;
  return client?.status === "connected" ? client : null;
}

function start(settings: Settings, handover: Handover | null): Promise<Client> {
  const client = new Client(settings, handover);
  return new Promise((resolve) => {
    const unsubscribe = client.on("statusChanged", (status) => {
      if (status === "reconnecting") return;
      unsubscribe();
      resolve(client);
    });
  });
}
