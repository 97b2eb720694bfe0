/** An element of the kit. It has no shadow root, so the page's CSS reaches all of it. */
export class KitElement extends HTMLElement {
  #isBuilt = false;
  /** @type {(() => void)[] | null} */
  #stops = null;

  connectedCallback() {
    // The script that imports the kit may still set properties.
    queueMicrotask(() => {
      if (!this.isConnected || this.#stops) return;
      if (!this.#isBuilt) this.build();
      this.#isBuilt = true;
      this.#stops = this.follow();
    });
  }

  disconnectedCallback() {
    // One that has only been moved carries on.
    queueMicrotask(() => {
      if (this.isConnected) return;
      for (const stop of this.#stops ?? []) stop();
      this.#stops = null;
    });
  }

  /** Runs once. */
  build() {}

  /**
   * Runs whenever the element is put into the page, and gives the functions that undo it.
   * @returns {(() => void)[]}
   */
  follow() {
    return [];
  }

  /**
   * The words of an attribute.
   * @param {string} name
   * @param {string} fallback
   */
  wordsOf(name, fallback) {
    return (this.getAttribute(name) ?? fallback).split(/\s+/).filter(Boolean);
  }
}

/**
 * Adds a listener, and gives the function that removes it.
 * @param {EventTarget} target
 * @param {string} event
 * @param {() => void} listener
 */
export function listen(target, event, listener) {
  target.addEventListener(event, listener);
  return () => target.removeEventListener(event, listener);
}

/**
 * Gives the focus to a control, if what had it has gone.
 * @param {HTMLElement | undefined} control
 */
export function catchFocus(control) {
  const { activeElement, body } = document;
  // A frame must not take the keyboard from the page around it.
  if (window.top !== window && !document.hasFocus()) return;
  if (activeElement === body || !activeElement?.getClientRects().length) control?.focus({ preventScroll: true });
}
