// Invitations that have come, and what became of those that were sent.

import { button, quoted } from "./dom.js";
import { confirmLeaving } from "./duel.js";
import { attempt, notice } from "./notices.js";

const OUTCOMES = { declined: "Your invitation was declined.", expired: "Your invitation was not answered." };

export function mountInvitations({ client }) {
  const cards = new Map();

  function withdraw(id) {
    cards.get(id)?.remove();
    return cards.delete(id);
  }

  client.on("invitation", ({ id, user, room }) => {
    const place = room.group === "duel" ? "a match" : quoted(room.name);
    const join = () => client.answerInvitation(id, true);
    const accept = button("Join", () => confirmLeaving(client, join), "quiet primary");
    const decline = button("Decline", attempt(() => client.answerInvitation(id, false)));
    // The server repeats open invitations after a reset.
    withdraw(id);
    cards.set(id, notice([quoted(user.name), " invites you to ", place, "."], accept, decline));
  });
  client.on("invitationEnded", ({ id, outcome }) => {
    if (!withdraw(id) && OUTCOMES[outcome]) notice(OUTCOMES[outcome]);
  });
  // Their endings may have been lost.
  client.on("reset", () => [...cards.keys()].forEach(withdraw));
}
