// The leaderboard, a page at a time.

import { $, element, item, row, small, words } from "./dom.js";
import { nameOf } from "./names.js";
import { attempt } from "./notices.js";

export function mountRanking(lobby) {
  const { client, tabs } = lobby;

  function entry({ rank, key, name, rating, matches }) {
    const place = element("small", { className: "rank" }, String(rank));
    const lines = words(nameOf({ name }), small(matches === 1 ? "1 match" : `${matches} matches`));
    const line = row(() => lobby.showProfile(name), place, lines, element("span", {}, String(rating)));
    line.ariaCurrent = key === client.user.key;
    return item(line);
  }

  const load = attempt(async (after = null, earlier = []) => {
    const { entries, next } = await client.getLeaderboard({ after });
    const all = [...earlier, ...entries];
    $("ranking").replaceChildren(...all.map(entry));
    $("rankingHint").hidden = all.length > 0;
    $("moreRanking").hidden = !next;
    $("moreRanking").onclick = () => load(next, all);
  });

  tabs.onShow("ranking", load);
  for (const event of ["ratingChanged", "reset"]) client.on(event, () => load());
}
