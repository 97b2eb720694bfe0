import { card, count, element } from "./dom.js";

export const SPAN_SECONDS = 300;

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

/** The next of 1, 2, 5, 10, 20 and so on. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((step) => step * power >= value);
}

/** `series` maps each line's unit to a function of a sample. */
export function chart(title, series) {
  const lines = Object.entries(series).map(([unit, valueOf], index) => ({
    unit,
    valueOf,
    figure: element("span", { className: `series${index}` }),
    line: shape("polyline", { class: `series${index}` }),
  }));
  const picture = shape("svg", { viewBox: `0 -2 ${SPAN_SECONDS} 104`, preserveAspectRatio: "none", "aria-hidden": true });
  picture.append(...lines.map((each) => each.line));
  const scale = element("span");
  const axis = element("small", {}, element("span", {}, "Last 5 minutes"), scale);
  const node = card(title, element("p", {}, lines.map((each) => each.figure)), picture, axis);
  node.classList.add("chart");

  function show(samples) {
    const latest = samples.at(-1);
    if (!latest) return;
    const top = ceiling(Math.max(5, ...lines.flatMap((each) => samples.map(each.valueOf))));
    scale.textContent = `0 to ${count(top)}`;
    for (const { unit, valueOf, figure, line } of lines) {
      figure.textContent = `${count(valueOf(latest))} ${unit}`;
      const pointOf = (sample) => `${SPAN_SECONDS - latest.time + sample.time},${100 - (100 * valueOf(sample)) / top}`;
      line.setAttribute("points", samples.map(pointOf).join(" "));
    }
  }
  return { node, show };
}
