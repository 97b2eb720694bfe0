// What the page remembers. In another site's frame, storage may be that site's own, or throw.

const memory = new Map();

export function hasTabStorage() {
  try {
    return Boolean(sessionStorage);
  } catch {
    return false;
  }
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`spies ${key}`)) ?? memory.get(key);
  } catch {
    return memory.get(key);
  }
}

export function remember(key, value) {
  memory.set(key, value);
  try {
    localStorage.setItem(`spies ${key}`, JSON.stringify(value));
  } catch {
    // It lasts as long as the page, then.
  }
}
