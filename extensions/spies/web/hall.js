// The list of games, the form for a new one, and the ranking.

import { $, button, complain, element, onSubmit, page, quoted, redraw } from "../reynard-kit.js";

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function mountHall(client) {
  function gameRow({ id, map, players, maxPlayers, isStarted }) {
    const join = () => client.call("joinGame", { game: id });
    const isOpen = !isStarted && players.length < maxPlayers;
    const names = players.flatMap((name, index) => [index ? ", " : "", quoted(name)]);
    return element(
      "li",
      {},
      element("span", { className: "grow" }, element("b", {}, map), element("small", {}, ...names)),
      element("span", { className: "muted" }, isStarted ? "Under way" : `${players.length} of ${maxPlayers}`),
      isOpen && button("Join", join),
    );
  }

  function showGames(games) {
    redraw($("games"), [games, client.user.id], () => games.map(gameRow));
    $("noGames").hidden = games.length > 0;
  }

  function showMaps(maps) {
    const select = $("createForm").elements.map;
    const chosen = select.value;
    const option = ({ name, floors, chambers }) =>
      new Option(`${name}: ${counted(chambers, "chamber")}, ${counted(floors, "floor")}`, name, false, name === chosen);
    select.replaceChildren(...maps.map(option));
  }

  function showRanking({ entries }) {
    const row = ({ rank, name, rating }) =>
      element("li", {}, element("span", { className: "muted" }, `${rank}`), element("span", { className: "grow" }, quoted(name)), `${rating}`);
    $("ranking").replaceChildren(...entries.map(row));
    $("noRanking").hidden = entries.length > 0;
  }

  const fetchRanking = () => client.getLeaderboard({ limit: 5, watch: true }).then(showRanking);
  const refresh = () => Promise.all([client.call("getMaps").then(showMaps), client.call("getGames").then(showGames), fetchRanking()]).catch(complain);
  client.onMessage("games", showGames);
  client.on("leaderboardChanged", () => !page.room && fetchRanking().catch(complain));
  client.on("roomLeft", ({ reason }, room) => room?.isGame && reason !== "loggedOut" && refresh());
  client.on("reset", refresh);
  onSubmit($("createForm"), ({ map }) => client.call("createGame", { map: map.value || null }));
  refresh();
}
