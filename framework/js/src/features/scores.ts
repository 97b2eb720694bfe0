import type { Client } from "../client.js";
import type { Person } from "../shapes.js";
import { ask, ClientCalls } from "./base.js";

export interface ScoreEntry extends Person {
  rank: number;
  score: number;
}

export interface ScorePage {
  board: string;
  period: string;
  /** Seconds since 1970, or null on an all-time board. */
  startsAt: number | null;
  endsAt: number | null;
  total: number;
  entries: ScoreEntry[];
  me: ScoreEntry | null;
}

export interface ScoreQuery {
  board?: string;
  /** The best, which is the default, or the user's neighbours, or the user and their friends. */
  select?: "top" | "around" | "friends";
  limit?: number;
  /** How many entries to skip. */
  offset?: number;
  /** Periods back from the present one. */
  ago?: number;
  /** Asks for one `scoresChanged`, when the board next changes. */
  watch?: boolean;
}

interface ScoreEvents {
  /** Comes once after `getScores` with `watch`, when the board changes or its period ends. */
  scoresChanged: { board: string };
}

export class ScoreCalls extends ClientCalls<ScoreEvents> {
  /** Gives a page of a score board. `watch` asks for one `scoresChanged`, when the board next changes. */
  getScores(this: Client, options?: ScoreQuery): Promise<ScorePage> {
    return ask(this, "getScores", {}, options);
  }
}
