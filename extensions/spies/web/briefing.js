// A game between its matches: the players, the host's controls, and the last result.

import { $, dot, element, minutes, quoted, toast } from "./dom.js";
import { icon } from "./icons.js";
import { COATS, drawSpy } from "./spy.js";

function showResult(result, myName) {
  $("result").hidden = !result;
  if (!result) return;
  const { winner, seat, seconds, isForfeit, isRated } = result;
  $("verdict").replaceChildren(...(winner === myName ? ["You win!"] : [quoted(winner), " wins"]));
  const story = isForfeit ? "Everybody else has left." : `Out with everything in ${minutes(seconds)}.`;
  $("story").textContent = isRated ? story : `${story} Playing alone is not rated.`;
  const context = $("portrait").getContext("2d");
  context.setTransform(1.8, 0, 0, 1.8, 96, 280);
  context.clearRect(-100, -200, 200, 300);
  drawSpy(context, { seat });
}

// Gives a function that draws it, given the map.
export function mountBriefing(client, room) {
  const ask = (command, data) => room.call(command, data).catch(toast).then(draw);
  let layout;

  function playerRow({ name, key, isAway }, seat) {
    const { host } = room.state;
    const notes = [key === host && "host", isAway && "reconnecting"].filter(Boolean).join(", ");
    const mayKick = host === client.user.key && key !== host;
    return element(
      "li",
      {},
      dot(COATS[seat]),
      element("span", { className: "grow" }, quoted(name)),
      element("span", { className: "muted" }, notes),
      mayKick && element("button", { className: "quiet", onclick: () => ask("kick", { name }) }, "Kick"),
    );
  }

  function draw() {
    if (!layout || !room.joined || room.state.match) return;
    const isHost = room.state.host === client.user.key;
    const isAlone = room.users.size === 1;
    showResult(room.state.result, client.user.name);
    $("mapName").textContent = `${layout.name} · ${room.users.size} of ${room.maxUsers} places taken`;
    $("players").replaceChildren(...[...room.users.values()].map(playerRow));
    $("hostTools").hidden = !isHost;
    $("maxPlayers").value = room.maxUsers;
    for (const option of $("maxPlayers").options) option.disabled = option.value < room.users.size;
    $("startGame").textContent = isAlone ? "Start alone" : room.state.result ? "Play again" : "Start";
    const away = [...room.users.values()].find((user) => user.isAway);
    $("startGame").disabled = Boolean(away);
    const startHint = isAlone ? "Wait for rivals, or start an unrated game alone." : "This game is rated.";
    const hostHint = away ? [quoted(away.name), " has lost the connection. Wait, or kick them."] : [startHint];
    $("briefingHint").replaceChildren(...(isHost ? hostHint : ["Waiting for the host to start."]));
  }

  $("ratingNews").textContent = "";
  const stopRatings = client.on("ratingChanged", ({ rating, change }) => {
    $("ratingNews").textContent = `Your rating is ${rating} (${change < 0 ? "−" : "+"}${Math.abs(change)}).`;
  });
  room.on("roomLeft", stopRatings);
  room.onState("/match/id", (id) => id && $("ratingNews").replaceChildren());
  for (const event of ["userEntered", "userLeft", "userAway", "userBack", "roomChanged", "reset"]) room.on(event, draw);
  $("maxPlayers").onchange = () => ask("setMaxPlayers", { maxPlayers: Number($("maxPlayers").value) });
  $("startGame").onclick = () => ask("startGame");
  return (map) => {
    layout = map;
    $("wanted").replaceChildren(...map.items.map((item) => element("li", {}, icon(item), item)));
    draw();
  };
}
