// What this tab knows that is secret: the admin's session, and a set-up code.
//
// It lives in the state of the console's own history entries, which survives a reload. The games' pages may share the
// origin, and could read sessionStorage or use a cookie, but no document can read another entry's state.
const ENDING = "reynard.admin.ending.";
const PATH = location.pathname;

let secrets = { session: null, setupCode: null, ...history.state };
const ending = new Set();

/** The ids of the sessions whose logout the server has yet to hear of. An id gives no access, and outlasts the tab. */
export function endingSessions() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(ENDING)) ending.add(key.slice(ENDING.length));
  return [...ending].filter((id) => /^[0-9a-f]{64}$/.test(id));
}

export function markEnding(id) {
  ending.add(id);
  try {
    localStorage.setItem(ENDING + id, "");
  } catch {
    // A game has filled the storage, which must not stop a logout.
  }
}

export function markEnded(id) {
  ending.delete(id);
  localStorage.removeItem(ENDING + id);
}

export const session = () => (endingSessions().includes(secrets.session?.sessionId) ? null : secrets.session);
export const setupCode = () => secrets.setupCode;

/** Each link makes a new entry, which needs them too. */
export function keepSecrets(change = {}, url = undefined) {
  secrets = { ...secrets, ...change };
  // A game's page that turns itself into the console by a reload leaves entries with its own address in this document.
  if (location.pathname === PATH) history.replaceState(secrets, "", url);
}

export function setSession(value) {
  keepSecrets({ session: value, setupCode: null });
  dispatchEvent(new Event("sessionchange"));
}
