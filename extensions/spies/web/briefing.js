// What Spies adds to <reynard-match>: the map, the host's controls, and how the last match was won.

import { $, button, complain, element } from "../reynard-kit.js";
import { icon } from "./icons.js";
import { minutes } from "./match.js";
import { drawSpy } from "./spy.js";

const matchElement = document.querySelector("reynard-match");
matchElement.drawSeat = ({ key }, room) => {
  const kick = () => room.call("kick", { name: [...room.users.values()].find((user) => user.key === key)?.name ?? "" });
  return room.match.isHost && key !== room.match.hostKey && button("Kick", kick, "quiet");
};

function showResult(result) {
  $("result").hidden = !result;
  if (!result) return;
  const { seat, seconds, isForfeit, isRated } = result;
  const story = isForfeit ? "Everybody else has left." : `Out with everything in ${minutes(seconds)}.`;
  $("story").textContent = isRated ? story : `${story} Playing alone is not rated.`;
  const context = $("portrait").getContext("2d");
  context.setTransform(1.8, 0, 0, 1.8, 96, 280);
  context.clearRect(-100, -200, 200, 300);
  drawSpy(context, { seat });
}

// Gives the functions that end it.
export function mountBriefing(room, layout) {
  function draw() {
    const { seats, maxPlayers, isHost } = room.match;
    const isRated = seats.length > 1;
    const terms = isRated ? "This game is rated." : "Wait for rivals, or start an unrated game alone.";
    $("terms").textContent = `${layout.name} · ${seats.length} of ${maxPlayers} places taken. ${terms}`;
    $("places").hidden = !isHost;
    $("maxPlayers").value = maxPlayers;
    for (const option of $("maxPlayers").options) option.disabled = option.value < seats.length;
    matchElement.setAttribute("leave-question", `Leave the match?${isRated ? " It counts as a loss." : ""}`);
  }

  $("wanted").replaceChildren(...layout.items.map((item) => element("li", {}, icon(item), item)));
  $("maxPlayers").onchange = () => room.call("setMaxPlayers", { maxPlayers: Number($("maxPlayers").value) }).catch(complain).then(draw);
  const clear = () => {
    showResult(null);
    $("terms").textContent = "";
    $("places").hidden = true;
  };
  return [room.onMatch(draw), room.onState(({ result }) => showResult(result)), clear];
}
