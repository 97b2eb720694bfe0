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
  select?: "top" | "around" | "friends";
  limit?: number;
  offset?: number;
  /** Periods back from the present one. */
  ago?: number;
  /** Asks for one `scoresChanged`, when the board next changes. */
  watch?: boolean;
}

interface ScoreEvents {
  scoresChanged: { board: string };
}

export class ScoreCalls extends ClientCalls<ScoreEvents> {
  getScores(this: Client, options?: ScoreQuery): Promise<ScorePage> {
    return ask(this, "getScores", {}, options);
  }
}
