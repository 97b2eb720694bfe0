/** A value whose shape the server or the game decides. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Untyped = any;

export type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

export type Timer = ReturnType<typeof setTimeout> | undefined;

export const ignore = () => {};

/** In seconds. */
export const now = () => performance.now() / 1000;

/** Waits for the work, but no longer than that. */
export async function waitAtMost(seconds: number, work: unknown): Promise<void> {
  let timer: Timer;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000)))]);
  clearTimeout(timer);
}
