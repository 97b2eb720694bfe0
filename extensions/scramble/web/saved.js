// What the browser remembers: the player's name, the tickets to their seats, and the seat that this tab is in.

function slot(storageName, key, initial) {
  // Where storage is blocked, a value lasts as long as the page.
  let latest = initial;
  return {
    get() {
      try {
        return JSON.parse(window[storageName].getItem(`scramble ${key}`)) ?? latest;
      } catch {
        return latest;
      }
    },
    set(value) {
      latest = value;
      try {
        window[storageName].setItem(`scramble ${key}`, JSON.stringify(value));
      } catch {}
    },
  };
}

export const nick = slot("localStorage", "nick", "");
export const claims = slot("localStorage", "claims", []);
export const current = slot("sessionStorage", "current", null);

const others = ({ ticket }) => claims.get().filter((claim) => claim.ticket !== ticket);

export const keep = (claim) => claims.set([claim, ...others(claim)]);
export const forget = (claim) => claims.set(others(claim));
