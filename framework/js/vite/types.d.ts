import type { Plugin } from "vite";

export interface ReynardOptions {
  /** The zone whose page this is. */
  zone: string;
  /** The server's YAML file. The default is `server.yaml`. */
  config?: string;
  /** A file in which to keep the game's types, as `reynard types` prints them. */
  types?: string;
}

/** In development it runs the game's server, and puts the page where that would. */
export default function reynard(options: ReynardOptions): Plugin;
