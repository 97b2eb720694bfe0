// <reynard-match>: the game room's code and seats, ready and start, the result and a rematch.

import { invitationLink } from "../reynard.js";
import { button } from "./actions.js";
import { catchFocus, KitElement } from "./base.js";
import { element, fill, quoted, redraw } from "./dom.js";
import { complain, notice } from "./notices.js";
import { onRoom, page } from "./page.js";

/** @typedef {import("../reynard.js").Room} Room */
/** @typedef {import("../reynard.js").Match} Match */
/** @typedef {import("../reynard.js").MatchResult} MatchResult */

/** @param {(string | false | null)[]} tags */
const tagged = (...tags) => element("small", {}, tags.filter(Boolean).join(", "));

/** @param {MatchResult} result */
function headlineOf({ standings, isAbandoned, isForfeit, me }) {
  if (isAbandoned) return ["The match was abandoned"];
  const winners = standings.filter(({ place }) => place === 1);
  const sides = new Set(winners.map(({ team, key }) => team ?? key));
  const how = isForfeit ? " by forfeit" : "";
  if (sides.size !== 1) return ["A draw"];
  if (me?.place === 1) return [`You win${how}`];
  return [winners[0].team ? `Team ${winners[0].team}` : quoted(winners[0].name), ` wins${how}`];
}

/** @param {Match} match */
function hintFor({ phase, seats, start, minPlayers, maxPlayers, fillSeats, isHost, me }) {
  const missing = (start === "full" && phase === "waiting" ? maxPlayers : minPlayers) - seats.length;
  const away = seats.find((seat) => seat.isAway);
  if (away) return ["Waiting for ", quoted(away.name), " to come back."];
  if (missing > 0 && fillSeats && start !== "full") return ["Bots will take the empty seats, unless more players come."];
  if (missing > 0) return [`Waiting for ${missing} more ${missing === 1 ? "player" : "players"}.`];
  if (start === "host") return isHost ? [] : ["Waiting for the host to start."];
  return me?.isReady ? ["Waiting for the others."] : [];
}

/** @param {MatchResult["standings"][number]} standing */
function ratingOf({ rating, ratingChange: change }) {
  return rating !== null && `rating ${rating}${change === null ? "" : ` (${change < 0 ? "−" : "+"}${Math.abs(change)})`}`;
}

/** Or the first press of Tab in a match would pass over the game, and land on "Leave". */
function focusGame() {
  const parts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('[data-show-in="playing"]')]);
  const game = parts.find((part) => part.getClientRects().length && part.tabIndex < 0);
  if (game) game.tabIndex = -1;
  catchFocus(game);
}

/**
 * Between matches it shows the room's code and link, the seats, ready or start, the result and "Play again". During
 * one it is only the button "Leave", which asks first. Your own children of it go below the seats.
 *
 * | Attribute | Meaning |
 * |---|---|
 * | `leave-question` | What "Leave" asks |
 */
export class MatchElement extends KitElement {
  /** @type {(seat: Match["seats"][number], room: Room) => import("./dom.js").Child} Replace it to add to a player's line, such as a button for the host. */
  drawSeat = () => null;

  #card = element("section", { ariaLabel: "Game", hidden: true });
  #title = element("h2", { tabIndex: -1 });
  #standings = element("ol", { className: "standings", ariaLabel: "Result" });
  #code = element("strong", "code");
  #link = element("input", { readOnly: true, ariaLabel: "Invitation link", onfocus: () => this.#link.select() });
  #caption = element("p", "hint", "Join with this code");
  #invitation = element("div", "invitation", this.#caption, this.#code, element("div", "row", this.#link, button("Copy link", () => this.#copy())));
  #seats = element("ul", { className: "seats", ariaLabel: "Players" });
  #hint = element("p", { className: "hint", role: "status" });
  #countdown = element("p", { className: "hint", role: "timer" });
  #go = button("", () => this.#press(), "primary");
  #sit = button("Take a seat", () => page.room && page.client?.switchToPlayer(page.room));
  #leave = button("Leave", () => this.#askToLeave());
  #details = element("div", "details");
  /** @type {HTMLElement | undefined} */
  #question;
  #shown = "";

  build() {
    const parts = [this.#title, this.#standings, this.#invitation, this.#seats, ...this.childNodes, this.#hint, this.#countdown];
    fill(this.#details, ...parts);
    fill(this.#card, this.#details, element("div", "row actions", this.#go, this.#sit, this.#leave));
    this.append(this.#card);
  }

  follow() {
    return [
      onRoom((room) => {
        const draw = () => this.#draw(room);
        const timer = setInterval(() => this.#drawCountdown(room), 250);
        const hide = () => {
          clearInterval(timer);
          this.#question?.remove();
          [this.#card.hidden, this.#shown] = [true, ""];
        };
        draw();
        return [hide, ...(/** @type {const} */ (["matchChanged", "userSwitched", "reset"])).map((event) => room.on(event, draw))];
      }),
    ];
  }

  /** @param {Room} room */
  #draw(room) {
    const { match, code } = room;
    const phase = match?.phase ?? "playing";
    // The result is not shown to a newcomer who would take a seat, only to its players and to those who watched.
    const hasWatched = this.#shown === "playing" || this.#shown === "result" || Boolean(match?.isHost && !match.me);
    const result = phase !== "playing" && (match?.result?.me || hasWatched) ? match?.result : null;
    const shown = phase === "playing" ? phase : result ? "result" : "waiting";
    this.#card.hidden = false;
    this.#card.className = phase === "playing" ? "" : "reynard-card";
    this.#details.hidden = phase === "playing" && !(code && !match);
    this.#title.hidden = !match;
    this.#invitation.hidden = !code || Boolean(match && match.seats.length >= match.maxPlayers);
    // Otherwise the title says so.
    this.#caption.hidden = !result;
    this.#code.textContent = code ?? "";
    this.#link.value = code ? invitationLink(code) : "";
    fill(this.#title, ...(result ? headlineOf(result) : [code && !this.#invitation.hidden ? "Join with this code" : "Players"]));
    redraw(this.#standings, [result?.standings, match?.seats, match?.hostKey], () =>
      (result?.standings ?? []).map((standing) => {
        const { key, name, place, score, team } = standing;
        const tags = tagged(team !== null && `team ${team}`, ratingOf(standing));
        const seat = match?.seats.find((each) => each.key === key);
        const parts = [element("span", "place", place), quoted(name), tags, element("b", {}, score), seat && this.drawSeat(seat, room)];
        return element("li", key === result?.me?.key ? "me" : "", ...parts);
      }),
    );
    this.#drawSeats(room, Boolean(result));
    this.#drawButtons(room);
    if (match?.startsAt && page.client?.serverTime === null) page.client.syncClock().catch(complain);
    if (shown !== this.#shown) this.#question?.remove();
    // The heading and not a button, so that a key meant for the game does not ask for a rematch.
    if (shown !== this.#shown) setTimeout(() => (shown === "playing" ? focusGame() : catchFocus(this.#title)));
    this.#shown = shown;
  }

  /**
   * @param {Room} room
   * @param {boolean} hasResult
   */
  #drawSeats(room, hasResult) {
    const { match } = room;
    const seats = match?.seats ?? [];
    // Below a result, only those about whom there is something new.
    const wasIn = (/** @type {string} */ key) => hasResult && match?.result?.standings.some((standing) => standing.key === key);
    const listed = seats.filter((seat) => seat.isReady || !wasIn(seat.key));
    const hostKey = match?.start === "host" && match.hostKey;
    // Where a full room starts by itself, nobody has pressed anything before the first match.
    const showsReady = match?.start !== "full" || match.number > 0;
    redraw(this.#seats, [listed, hostKey, match?.me?.key, showsReady], () =>
      listed.map((seat) => {
        const { key, name, team, isReady, isAway, isBot } = seat;
        const isMe = key === match?.me?.key;
        const tags = tagged(isMe && "you", key === hostKey && "host", team !== null && `team ${team}`, isBot && "bot", isAway && "away");
        return element("li", isMe ? "me" : "", quoted(name), tags, isReady && showsReady && element("b", "ready", "Ready"), this.drawSeat(seat, room));
      }),
    );
    const hint = match ? hintFor(match) : [];
    redraw(this.#hint, hint.map((part) => (part instanceof Node ? part.textContent : part)), () => hint);
  }

  /** @param {Room} room */
  #drawButtons({ match }) {
    const isBetween = match !== null && match.phase !== "playing";
    const isOver = match?.phase === "over";
    let label = "";
    if (isBetween && match.start === "host") label = match.isHost ? (isOver ? "Play again" : "Start") : "";
    else if (isBetween && match.me && (isOver || match.start === "ready" || match.number > 0)) {
      label = match.me.isReady ? "Not ready" : isOver ? "Play again" : "Ready";
    }
    this.#go.hidden = !label;
    this.#go.textContent = label;
    this.#go.className = label === "Not ready" ? "" : "primary";
    this.#sit.hidden = !isBetween || Boolean(match.me) || match.isHost || match.seats.length >= match.maxPlayers;
  }

  /** @param {Room} room */
  #drawCountdown({ match }) {
    const now = page.client?.serverTime;
    const text = match?.startsAt && now ? `Starting in ${Math.max(0, Math.ceil(match.startsAt - now))} s` : "";
    if (this.#countdown.textContent !== text) this.#countdown.textContent = text;
  }

  #press() {
    const { room } = page;
    if (!room?.match) return;
    const { start, phase, me } = room.match;
    if (start === "host") return room.startMatch();
    return phase === "over" && !me?.isReady ? room.rematch() : room.setReady(!me?.isReady);
  }

  #askToLeave() {
    const { room } = page;
    if (room?.match?.phase !== "playing" || !(room.match.me || room.match.isHost)) return room?.leave();
    const stay = button("Stay", () => {
      this.#question?.remove();
      this.#leave.focus();
    });
    this.#question?.remove();
    const question = this.getAttribute("leave-question") ?? "Leave in the middle of the match?";
    this.#question = notice(question, { buttons: [button("Leave the match", () => room.leave()), stay] });
    this.#question.addEventListener("keydown", ({ key }) => key === "Escape" && stay.click());
    stay.focus();
  }

  async #copy() {
    this.#link.focus();
    this.#link.select();
    // `navigator.clipboard` is missing over plain HTTP, as at a party on a home network.
    notice(document.execCommand("copy") ? "The link is copied." : "Copy the selected link.");
  }
}
