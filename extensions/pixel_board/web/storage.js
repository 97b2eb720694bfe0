// What this tab keeps through a reload. Where storage is blocked, a reload starts afresh.

export function save(name, value) {
  try {
    sessionStorage.setItem(`pixelBoard ${name}`, JSON.stringify(value));
  } catch {
    // Blocked or full.
  }
}

export function load(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`pixelBoard ${name}`));
  } catch {
    return null;
  }
}

// On the way back to a page that it has cached, Firefox loses what is stored as late as `pagehide`.
export function onLeaving(listener) {
  for (const event of ["beforeunload", "pagehide"]) addEventListener(event, listener);
}
