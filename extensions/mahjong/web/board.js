// The table as everybody sees it, turned so that the viewer's seat is at the bottom.

import { $, button, element, redraw } from "../reynard-kit.js";
import { points } from "./points.js";
import { WINDS, drawMeld, drawRow, drawTile } from "./tiles.js";

function drawRiver({ river, riichiAt }, isExposed) {
  const tiles = river.map((tile, at) => {
    const marks = [at === riichiAt && "sideways", isExposed && at === river.length - 1 && "exposed"];
    return drawTile(tile, marks.filter(Boolean).join(" "));
  });
  return [tiles.slice(0, 6), tiles.slice(6, 12), tiles.slice(12)].map((row) => element("span", "row", ...row));
}

function drawSide(player, isMine, isExposed) {
  const hand = isMine ? [] : (player.shown ?? Array(player.handSize).fill(null));
  return [
    player.riichiAt !== null && element("span", "stick"),
    element("div", "river", ...drawRiver(player, isExposed)),
    element("div", "edge", drawRow(hand), ...player.melds.map(drawMeld)),
  ];
}

function drawPlate({ name, isBot, isAway, wind, score, isInRiichi, canSit }, seat, { onName, onSit }) {
  const note = isAway ? "away" : isInRiichi ? "riichi" : "";
  return [
    element("b", wind ? "wind" : "wind dealer", WINDS[wind][0]),
    isBot ? element("span", "name", "Bot") : button(name, () => onName(name), "name link"),
    element("span", "score", points(score), note && element("em", "", note)),
    canSit && button("Sit here", () => onSit(seat), "sit"),
  ];
}

function drawCentre({ roundWind, dealer, tilesLeft, dora, counters, deposits }) {
  const stakes = [counters && `${counters} counter${counters > 1 ? "s" : ""}`, deposits && `${points(1000 * deposits)} staked`];
  const indicators = drawRow([...dora, ...Array(5 - dora.length).fill(null)]);
  indicators.title = "Dora indicators";
  return [
    element("b", "", `${WINDS[roundWind]} ${dealer + 1}`),
    indicators,
    dora.length > 0 && element("span", "", `${tilesLeft} left`),
    element("small", "", stakes.filter(Boolean).join(", ")),
  ];
}

export function showBoard(view, seats, actions) {
  const isUnderWay = view.phase === "discard" || view.phase === "claim";
  for (const [seat, player] of view.players.entries()) {
    const place = (seat - (view.mine?.seat ?? 0) + 4) % 4;
    const [side, plate] = [".side", ".plate"].map((kind) => $("board").querySelectorAll(kind)[place]);
    const isToMove = isUnderWay && view.turn === seat;
    const shown = [player, seat === view.mine?.seat, isToMove && ["discard", "riichi"].includes(view.exposedBy)];
    redraw(side, shown, () => drawSide(...shown));

    const { name, isBot, isAway, hasLeft } = seats[seat];
    const about = {
      name,
      isBot,
      isAway: isAway && !hasLeft,
      wind: (seat - view.dealer + 4) % 4,
      score: view.scores[seat],
      isInRiichi: player.riichiAt !== null,
      canSit: isBot && (hasLeft || !isAway) && !view.mine,
    };
    redraw(plate, [about, seat], () => drawPlate(about, seat, actions));
    plate.classList.toggle("active", isToMove);
  }
  redraw($("centre"), [view.roundWind, view.dealer, view.tilesLeft, view.dora, view.counters, view.deposits], () => drawCentre(view));
}
