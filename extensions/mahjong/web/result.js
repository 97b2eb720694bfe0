// The score sheet that covers the table after a hand.

import { $, element, redraw } from "../reynard-kit.js";
import { points, signed } from "./points.js";
import { nameAt } from "./seats.js";
import { drawMeld, drawRow, without } from "./tiles.js";
import { yakuName } from "./yaku.js";

function drawWin(view) {
  const { winner, discarder, tile, value } = view.result;
  const { shown, melds } = view.players[winner];
  const lines = value.yaku.map(([name, han]) => element("li", "", yakuName(name), element("b", "", `${han}`)));
  return [
    element("h2", "", winner === view.mine?.seat ? "You win!" : `${nameAt(view, winner)} wins`),
    element("p", "", discarder === null ? "With a tile from the wall" : `With a tile from ${nameAt(view, discarder)}`),
    element("div", "laid", drawRow(without(shown, tile)), drawRow([tile]), ...melds.map(drawMeld)),
    element("div", "laid indicators", "Dora", drawRow(view.dora), ...(view.ura.length ? ["Ura dora", drawRow(view.ura)] : [])),
    element("ul", "yaku", ...lines),
    element("h3", "", `${value.han} han, ${value.limit || `${value.fu} fu`}`),
  ];
}

function drawExhaustion(view) {
  const { shown } = view.result;
  return [
    element("h2", "", "The wall is exhausted"),
    element("p", "", shown.length ? "One tile from complete:" : "Nobody was one tile from complete."),
    ...shown.flatMap((seat) => [
      element("small", "", nameAt(view, seat)),
      element("div", "laid", drawRow(view.players[seat].shown), ...view.players[seat].melds.map(drawMeld)),
    ]),
  ];
}

function drawScores(view) {
  const seats = [0, 1, 2, 3].sort((one, other) => view.scores[other] - view.scores[one]);
  const rows = seats.flatMap((seat) => {
    const [change, stake] = [view.result.changes[seat], view.stakes[seat]];
    const row = (className, label, amount, total) =>
      element("tr", className, element("td", "", label), element("td", amount > 0 ? "gain" : "loss", amount !== 0 && signed(amount)), element("td", "", total));
    return [row(seat === view.mine?.seat ? "mine" : "", nameAt(view, seat), change, points(view.scores[seat])), stake > 0 && row("stake", "Riichi stake", -stake)];
  });
  const caption = view.isMatchOver && element("caption", "", `The match goes to ${nameAt(view, seats[0])}`);
  return element("table", "", caption, ...rows);
}

export function showResult(view) {
  $("result").hidden = !view.result;
  if (!view.result) return;
  redraw($("result"), view, () => [...(view.result.winner === null ? drawExhaustion(view) : drawWin(view)), drawScores(view)]);
}
