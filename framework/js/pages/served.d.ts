// A page imports the client by its URL on the server, which is not where the file is in this repository.

declare module "*/reynard.js" {
  export * from "served/reynard.js";
}

declare module "*/reynard-realtime.js" {
  export * from "served/reynard-realtime.js";
}

declare module "*/reynard-kit.js" {
  export * from "kit/index.js";
}
