// What a page remembers in the browser.

/**
 * A JSON value in `localStorage`, for this page's folder. Where storage is blocked or full, it lasts as long as the page.
 * @template Value
 * @param {string} name
 * @param {Value} initial
 * @param {{perTab?: boolean, key?: string}} [options] `perTab` is `sessionStorage`. `key` is the storage key, in full.
 */
export function saved(name, initial, { perTab = false, key = `${location.pathname.replace(/[^/]*$/, "")} ${name}` } = {}) {
  const storage = () => (perTab ? sessionStorage : localStorage);
  /** @type {{value: Value} | null} */
  let unstored = null;
  return {
    /** @returns {Value} */
    get() {
      if (unstored) return unstored.value;
      try {
        return JSON.parse(storage().getItem(key) ?? "null") ?? initial;
      } catch {
        return initial;
      }
    },
    /** @param {Value | null} value Null forgets it. */
    set(value) {
      try {
        if (value === null) storage().removeItem(key);
        else storage().setItem(key, JSON.stringify(value));
        unstored = null;
      } catch {
        unstored = { value: value ?? initial };
      }
    },
  };
}
