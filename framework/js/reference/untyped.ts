// A client and a room as they are without a game's own types, which is how the reference shows them.

import type { Client, Room } from "served/reynard.js";

export declare const client: Client;
export declare const room: Room;
