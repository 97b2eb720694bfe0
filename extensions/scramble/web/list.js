// The list of the player's own games.

import { $, element } from "./dom.js";

function describe(summary) {
  if (!summary) return ["Saved game", ""];
  const { players, you, toMove, round } = summary;
  if (round === 0) return ["Waiting for an opponent", ""];
  const stage = toMove === null ? "Round over" : toMove === you ? "Your turn" : "Their turn";
  return [`Against ${players[1 - you].name}`, `${stage} · Your score ${players[you].score}`];
}

export function showGames(games, { open, end }) {
  const button = (text, className, claim, action) => {
    const node = element("button", className, text);
    node.setAttribute("aria-label", `${text} game ${claim.number}`);
    node.onclick = () => action(claim);
    return node;
  };
  const entry = ({ claim, summary }) => {
    const [title, detail] = describe(summary);
    const words = element("p", "", element("b", "", title), element("small", "", detail));
    words.append(element("small", "", `Game ${claim.number}`));
    const look = summary && summary.toMove === summary.you ? "quiet primary" : "quiet";
    return element("li", "", words, button("Continue", look, claim, open), button("End", "quiet", claim, end));
  };
  $("saved").hidden = games.length === 0;
  $("games").replaceChildren(...games.map(entry));
}
