import type { Client } from "../client.js";
import type { Person } from "../shapes.js";
import { ask, ClientCalls } from "./base.js";

export interface Standing extends Person {
  rating: number;
  matches: number;
}

export interface RankedStanding extends Standing {
  rank: number;
}

export interface Leaderboard {
  entries: RankedStanding[];
  next: string | null;
}

interface RatingEvents {
  /** The user's own rating has changed. */
  ratingChanged: Standing & { board: string; change: number };
  /** Comes once after `getLeaderboard` with `watch`. */
  leaderboardChanged: { board: string };
}

export class RatingCalls extends ClientCalls<RatingEvents> {
  /** Gives a user's rating; by default, one's own. */
  getRating(this: Client, options?: { name?: string; board?: string }): Promise<Standing> {
    return ask(this, "getRating", {}, options);
  }

  /** Gives a page of the best ratings. `watch` asks for one `leaderboardChanged`, when the board next changes. */
  getLeaderboard(
    this: Client,
    options?: { board?: string; limit?: number; after?: string | null; watch?: boolean },
  ): Promise<Leaderboard> {
    return ask(this, "getLeaderboard", {}, options);
  }
}
