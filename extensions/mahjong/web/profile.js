// A player's record.

import { $, element, points, signed, toast } from "./dom.js";

export async function showProfile(client, name) {
  try {
    const { name: spelt, role, profile } = await client.finger({ name });
    const { games = 0, wins = 0, score = 0 } = profile;
    const figures = Object.entries({ "Hands played": points(games), Wins: points(wins), Score: signed(score) });
    $("profileName").textContent = spelt;
    $("record").replaceChildren(...figures.map(([label, value]) => element("div", "", element("dt", "", label), element("dd", "", value))));
    $("record").hidden = role === "guest";
    $("noRecord").hidden = role !== "guest";
    $("profile").showModal();
  } catch (refusal) {
    toast(refusal.message);
  }
}
