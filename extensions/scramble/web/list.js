// The player's own games. All tabs share the tickets, though each tab is another guest.

import { $, button, element, page, quoted, redraw, saved } from "../reynard-kit.js";

const PAGE = 50;
// Each has a number and a ticket, and what is needed to speak of the game once it has gone.
const claims = saved("claims", [], { key: "scramble claims" });

const others = (ticket) => claims.get().filter((claim) => claim.ticket !== ticket);
const bare = ({ number, ticket }) => ({ number, ticket });

export const claimFor = (number) => claims.get().find((claim) => claim.number === number && !claim.hasEnded);

export function keep(claim) {
  claims.set([{ ...claims.get().find(({ ticket }) => ticket === claim.ticket), ...claim }, ...others(claim.ticket)]);
}

export function note(ticket, facts) {
  claims.set(claims.get().map((claim) => (claim.ticket === ticket ? { ...claim, ...facts } : claim)));
}

function describe({ opponent, isEndedByOpponent, hasEnded }, summary) {
  const title = opponent ? ["Against ", quoted(opponent)] : [hasEnded ? "Ended" : "Waiting for an opponent"];
  if (isEndedByOpponent) return [title, "They have ended this game."];
  if (hasEnded) return [title, "This game has been ended, or was left for too long."];
  if (!summary?.round) return [title, ""];
  const { players, you, toMove } = summary;
  const stage = toMove === null ? "Round over" : toMove === you ? "Your turn" : "Their turn";
  return [title, `${stage} · Your score ${players[you].score}`];
}

function drawGames(summaries, open) {
  const forget = ({ ticket }) => {
    claims.set(others(ticket));
    drawGames(summaries, open);
  };
  const end = async (claim) => {
    if (!confirm(`End game ${claim.number} for both players? This cannot be undone.`)) return;
    await page.client.call("endGame", bare(claim)).catch((error) => {
      if (error.code !== "noSuchGame") throw error;
    });
    forget(claim);
  };
  const entry = (claim) => {
    const summary = summaries[claim.ticket];
    const [title, detail] = describe(claim, summary);
    const words = element("p", "", element("b", "", ...title), element("small", "", detail), element("small", "", `Game ${claim.number}`));
    const control = (text, work, className = "quiet") => button(text, () => work(claim), { className, ariaLabel: `${text} game ${claim.number}` });
    if (claim.hasEnded) return element("li", "", words, control("Remove", forget));
    const isMyTurn = summary && summary.toMove === summary.you;
    return element("li", "", words, control("Continue", open, isMyTurn ? "quiet primary" : "quiet"), control("End", end));
  };
  $("saved").hidden = claims.get().length === 0;
  redraw($("games"), [claims.get(), summaries], () => claims.get().map(entry));
}

// A game that has gone stays in the list, with a word on why, until the player removes it.
export async function refreshGames(open) {
  const { client } = page;
  const asked = claims.get().filter((claim) => !claim.hasEnded);
  const summaries = {};
  let at = 0;
  do {
    const games = asked.slice(at, at + PAGE).map(bare);
    for (const [index, summary] of ((await client?.call("describeGames", { games })) ?? []).entries()) {
      const { ticket } = games[index];
      summaries[ticket] = summary;
      note(ticket, summary ? { opponent: summary.players[1 - summary.you]?.name } : { hasEnded: true });
    }
  } while ((at += PAGE) < asked.length);
  drawGames(summaries, open);
}
