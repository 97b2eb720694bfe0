// A player's record.

import { $, element, fill, page } from "../reynard-kit.js";
import { points, signed } from "./points.js";

export async function showProfile(name) {
  const { name: spelt, role, profile } = await page.client.finger({ name });
  const { games = 0, wins = 0, score = 0 } = profile;
  const figures = Object.entries({ "Hands played": points(games), Wins: points(wins), Score: signed(score) });
  $("profileName").textContent = spelt;
  fill($("record"), ...figures.map(([label, value]) => element("div", "", element("dt", "", label), element("dd", "", value))));
  $("record").hidden = role === "guest";
  $("noRecord").hidden = role !== "guest";
  $("profile").showModal();
}
