// One line for each feature. Its module exports only types, and subclasses of ClientCalls and RoomCalls.

export * from "./accounts.js";
export * from "./friends.js";
export * from "./matches.js";
export * from "./matchmaking.js";
export * from "./moderation.js";
export * from "./parties.js";
export * from "./ratings.js";
export * from "./scores.js";
export * from "./variables.js";
