// A guest has no password to come back with, and their table waits for them under their name. The client parks a
// session in the tab's storage, which goes with the tab, so this keeps a copy for the next tab that opens the page.

const PARKED = "mahjong.guest";

const parkedKey = () => Object.keys(sessionStorage).find((key) => key.startsWith("reynard ") && key.endsWith(` ${location.pathname}`));

// Call it after `connect`, so that the client's own listener has run first.
export function keepGuestSession(client) {
  addEventListener("pagehide", () => {
    const key = client.user?.role === "guest" && client.room?.isGame && parkedKey();
    if (key) localStorage.setItem(PARKED, JSON.stringify({ key, session: sessionStorage.getItem(key) }));
  });
}

// Call it before `resume`. A tab that has a session of its own leaves another tab's alone.
export function recoverGuestSession() {
  const [parked, ownKey] = [JSON.parse(localStorage.getItem(PARKED)), parkedKey()];
  if (!parked || (ownKey && sessionStorage.getItem(ownKey) !== parked.session)) return;
  localStorage.removeItem(PARKED);
  sessionStorage.setItem(parked.key, parked.session);
}
