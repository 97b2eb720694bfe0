// What this tab was doing, kept through a reload of the page and a new login under the same name.

const KEY = "lobby memory";

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

let kept = read() ?? {};

function write(values) {
  kept = values;
  try {
    sessionStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // Where storage is blocked, it lasts as long as the page.
  }
}

export const recall = () => kept;
export const remember = (values) => write({ ...kept, ...values });
export const forget = () => write({});
