// A match of rock, paper, scissors, drawn from the room's view.

import { $, action, complain, element, fill, quoted } from "../reynard-kit.js";
import { ask } from "./dialogs.js";
import { HANDS, pictureOf } from "./hands.js";
import { nameOf } from "./names.js";
import { small } from "./parts.js";
import { playNow } from "./play.js";

const viewOf = ({ room }) => (room?.group === "duel" ? room.state : null);
export const isOver = (view) => Boolean(view?.winner || view?.isAbandoned);
const isUnderWay = (view) => view?.players.length === 2 && !isOver(view);

// Runs work that takes the user out of their room, after asking if that would forfeit a match.
export function confirmLeaving(client, work) {
  if (!isUnderWay(viewOf(client))) return work().catch(complain);
  ask("Give up the match?", "Give up", work, element("p", {}, "Leaving now counts as a loss."));
}

function verdictOf(view, me, other) {
  if (!other) return ["Waiting for an opponent…"];
  if (view.isAbandoned) return ["Neither of you played on. Nobody wins."];
  if (view.winner === me.key) return view.isForfeit ? [quoted(other.name), " has left. You win!"] : ["You win!"];
  if (view.winner) return [quoted(other.name), " wins."];
  if (me.hasChosen) return ["Waiting for ", quoted(other.name), "…"];
  if (view.round === 1) return ["Choose your hand."];
  const outcome = !view.lastWinner ? "A tie." : view.lastWinner === me.key ? "Your round!" : "Their round.";
  return [`${outcome} Choose again.`];
}

function hintOf(view, other, rated) {
  if (!other) return "You can invite somebody from their profile.";
  if (view.isAbandoned) return "The match is not rated.";
  if (rated?.rating) return `Your rating is now ${rated.rating} (${rated.ratingChange < 0 ? "−" : "+"}${Math.abs(rated.ratingChange)}).`;
  if (view.winner) return view.isRated ? "" : "A match with a guest is not rated.";
  return `First to two.${view.idleTimeout ? ` You have ${view.idleTimeout} seconds for each hand.` : ""}`;
}

export function mountDuel({ client, chat, tabs }) {
  let unanswered = null;

  // One at a time: a second click during an outage would be played in the next round, unseen.
  async function choose(hand) {
    unanswered = hand;
    draw();
    try {
      await client.room.call("choose", { hand });
    } finally {
      unanswered = null;
      if (client.user) draw();
    }
  }

  const buttons = Object.entries(HANDS).map(([hand, label]) => {
    const onclick = action(() => choose(hand));
    return element("button", { value: hand, onclick }, pictureOf(hand), label);
  });

  // The last round's hands stay up until the user has chosen the next.
  function side(player, view, showsLast) {
    if (!player) return element("div", {}, small("Free seat"), pictureOf(null), small("\u00a0"));
    const member = [...client.room.users.values()].find(({ key }) => key === player.key);
    const hand = showsLast ? player.lastHand : player.hand;
    const doing = member?.isAway ? "is away" : player.hasChosen ? "has chosen" : "is thinking";
    const caption = showsLast && hand ? `played ${hand}` : isUnderWay(view) ? doing : "\u00a0";
    return element("div", {}, nameOf(member ?? player), pictureOf(hand), small(caption));
  }

  function draw() {
    const view = viewOf(client);
    const me = view?.players.find(({ key }) => key === client.user.key);
    $("duel").hidden = !me;
    if (!me) return;
    const { match } = client.room;
    const other = view.players.find((player) => player !== me);
    const score = element("p", { id: "score" }, `${me.score} : ${other?.score ?? 0}`);
    $("sides").replaceChildren(side(me, view, !me.hasChosen), score, side(other, view, !me.hasChosen));
    $("verdict").replaceChildren(...verdictOf(view, me, other));
    $("duelHint").textContent = hintOf(view, other, view.winner && match.result?.me);
    $("hands").hidden = !isUnderWay(view);
    const chosen = me.hand ?? unanswered;
    for (const button of buttons) [button.disabled, button.ariaPressed] = [chosen !== null, button.value === chosen];
    $("again").hidden = !isOver(view);
    $("again").disabled = match.phase === "over" && Boolean(match.me?.isReady);
    const asker = match.phase === "over" && match.seats.find((seat) => seat.isReady);
    fill($("rematchHint"), ...(!asker ? [] : asker.key === me.key ? ["You have asked for a rematch."] : [quoted(asker.name), " wants a rematch."]));
    $("leaveDuel").textContent = isUnderWay(view) ? "Give up" : "Back to the Hall";
  }

  // The clock starts when the opponent comes, whichever tab is open.
  client.on("userEntered", (_, room) => room.group === "duel" && tabs.show("chat"));
  client.onMessage("timedOut", ({ winner }) =>
    chat.addLine("error", winner ? "You took too long, and have lost the match." : "You both took too long. Nobody wins."),
  );
  for (const event of ["roomJoined", "roomLeft", "state", "patch", "userAway", "userBack", "matchChanged", "reset"]) {
    client.on(event, draw);
  }
  $("hands").replaceChildren(...buttons);
  $("again").onclick = action(() => (client.room.match.seats.length === 2 ? client.room.rematch() : playNow(client)));
  $("leaveDuel").onclick = action(() => confirmLeaving(client, () => client.joinMe()));
  draw();
}
