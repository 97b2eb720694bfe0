// The plan of the floor that the player is on.

import { $ } from "../reynard-kit.js";
import { contextOf } from "./canvas.js";
import { box, oval, paint, write } from "./pen.js";
import { COATS } from "./spy.js";

const placeOf = (number) => ({ floor: number >> 6, row: (number >> 3) & 7, column: number & 7 });

export function drawPlan(layout, view, visited) {
  const all = Object.entries(layout.chambers).map(([number, { doors }]) => ({ number: Number(number), doors, ...placeOf(number) }));
  const most = (key) => Math.max(...all.map((chamber) => chamber[key])) + 1;
  const hasExit = ({ doors }) => Object.values(doors).includes(null);
  const { floor } = placeOf(view.chamber);
  $("floorName").textContent = most("floor") > 1 ? `Floor ${floor + 1} of ${most("floor")} · exit on ${all.find(hasExit).floor + 1}` : layout.name;

  const { clientWidth: width, clientHeight: height } = $("plan");
  const context = contextOf($("plan"));
  const cell = Math.min(width / most("column"), height / most("row"), 56);
  const centreOf = ({ row, column }) => [width / 2 + (column + 0.5 - most("column") / 2) * cell, height / 2 + (row + 0.5 - most("row") / 2) * cell];
  const chambers = all.filter((chamber) => chamber.floor === floor);
  context.clearRect(0, 0, width, height);
  for (const chamber of chambers) {
    const [x, y] = centreOf(chamber);
    if (Number.isInteger(chamber.doors.east)) paint(context, box(x, y - 2, cell, 4), "#8995a8", 0);
    if (Number.isInteger(chamber.doors.south)) paint(context, box(x - 2, y, 4, cell), "#8995a8", 0);
  }
  for (const chamber of chambers) {
    const [[x, y], half, tip] = [centreOf(chamber), cell * 0.39, cell * 0.12];
    const fill = hasExit(chamber) ? "#27844e" : visited.includes(chamber.number) ? "#667287" : "#343d52";
    paint(context, box(x - half, y - half, 2 * half, 2 * half), fill, 0);
    if ("up" in chamber.doors) paint(context, `M${x + half - tip - 1} ${y - half + 1}l${tip} ${2 * tip}h${-2 * tip}Z`, "#f0b840", 0);
    if ("down" in chamber.doors) paint(context, `M${x - half + tip + 1} ${y + half - 1}l${tip} ${-2 * tip}h${-2 * tip}Z`, "#f0b840", 0);
    if (chamber.number === view.chamber) paint(context, oval(x, y, cell * 0.2), COATS[view.seat]);
    else if (hasExit(chamber)) write(context, cell > 34 ? "EXIT" : "X", [x, y], cell * (cell > 34 ? 0.26 : 0.5), "#dfffe6", 0);
  }
}
