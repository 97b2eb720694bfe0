// Invitations that have come, and what became of those that were sent.

import { button, notice, quoted } from "../reynard-kit.js";
import { confirmLeaving } from "./duel.js";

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
    const decline = button("Decline", () => client.answerInvitation(id, false), "quiet");
    // The server repeats open invitations after a reset.
    withdraw(id);
    cards.set(id, notice([quoted(user.name), " invites you to ", place, "."], { buttons: [accept, decline] }));
  });
  client.on("invitationEnded", ({ id, outcome }) => {
    if (!withdraw(id) && OUTCOMES[outcome]) notice(OUTCOMES[outcome]);
  });
  // Their endings may have been lost.
  const withdrawAll = () => [...cards.keys()].forEach(withdraw);
  client.on("reset", withdrawAll);
  client.on("statusChanged", (status) => status === "closed" && withdrawAll());
}
