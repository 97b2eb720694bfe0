// How scores are written.

export const points = (number) => number.toLocaleString("en").replace("-", "−");
export const signed = (number) => (number > 0 ? "+" : "") + points(number);
