// The leaderboard, a page at a time.

import { $, action, complain, element, redraw } from "../reynard-kit.js";
import { nameOf } from "./names.js";
import { item, row, small, words } from "./parts.js";

export function mountRanking(lobby) {
  const { client, tabs } = lobby;

  function entry({ rank, key, name, rating, matches }) {
    const place = element("small", { className: "rank" }, String(rank));
    const lines = words(nameOf({ name }), small(matches === 1 ? "1 match" : `${matches} matches`));
    const line = row(() => lobby.showProfile(name), place, lines, element("span", {}, String(rating)));
    line.ariaCurrent = key === client.user.key;
    return item(line);
  }

  let pages = 1;
  let latest = 0;

  // All the pages that are open, since a match moves players between them.
  async function load() {
    const [all, attempt] = [[], ++latest];
    let after = null;
    for (let page = 0; page < pages && (after || !page); page++) {
      const { entries, next } = await client.getLeaderboard({ after, watch: !page });
      if (attempt !== latest) return;
      all.push(...entries);
      after = next;
    }
    redraw($("ranking"), [all, client.user.id], () => all.map(entry));
    $("rankingHint").hidden = all.length > 0;
    $("moreRanking").hidden = !after;
  }

  const refresh = () => tabs.panel === "ranking" && load().catch(complain);
  $("moreRanking").onclick = action(() => {
    pages++;
    return load();
  });
  tabs.onShow("ranking", refresh);
  for (const event of ["leaderboardChanged", "reset"]) client.on(event, refresh);
  refresh();
}
