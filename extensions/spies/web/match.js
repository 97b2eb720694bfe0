// One match on the screen: joins the view, the scene and the controls.

import { $, saved } from "../reynard-kit.js";
import { Errands } from "./errands.js";
import { Hud } from "./hud.js";
import { listenToKeys } from "./keys.js";
import { drawPlan } from "./plan.js";
import { Scene } from "./scene.js";

const DEATHS = { bomb: "There was a bomb in it!", trap: "That door was trapped!" };
const listed = new Intl.ListFormat("en");
const savedNotes = saved("notes", null);

export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export class Match {
  #view;
  #layout;
  #clock;
  #scene;
  #hud;
  #errands;
  #notes;
  #pointer = null;
  #causes = [];
  #isSteering = false;
  #ending = new AbortController();

  constructor(room, layout, clock, view) {
    this.id = view.id;
    [this.#layout, this.#clock] = [layout, clock];
    // The player's own memory of where they have been, which a reload should not wipe.
    const [notes, owner] = [savedNotes.get(), `${view.id} ${view.seat}`];
    this.#notes = notes?.owner === owner ? notes : { owner, visited: [], searched: [] };
    this.#scene = new Scene($("scene"), layout);
    this.#hud = new Hud(layout, (name) => this.#press(name));
    this.#errands = new Errands(room, layout, clock, {
      tell: (news) => this.#hud.tell(news),
      searched: (thing, items) => this.#searched(thing, items),
    });
    this.update(view);
    this.#listen(room);
    // A frame must not take the keyboard from the page around it, nor a match from a half-written message.
    if (document.hasFocus() && ![...document.querySelectorAll("reynard-chat:not([hidden]) input")].some(({ value }) => value)) this.#focus();
    scrollTo(0, 0);
    this.#frame();
  }

  update(view) {
    const hasMoved = view.chamber !== this.#view?.chamber;
    this.#view = view;
    if (hasMoved || !view.spies[view.seat].health) this.#errands.cancel();
    this.#hud.update(view);
    if (!hasMoved) return;
    $("scene").dataset.chamber = view.chamber;
    this.#scene.clear();
    this.#note("visited", view.chamber);
    this.#drawPlan();
  }

  end() {
    this.#ending.abort();
    this.#errands.cancel();
    this.#hud.hush();
  }

  #listen(room) {
    const { signal } = this.#ending;
    const stops = [room.onMessage("noise", (noise) => this.#hear(noise)), room.onMatch((match) => this.#hud.showRoster(match))];
    signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
    $("scene").addEventListener("click", (event) => this.#click(event), { signal });
    $("scene").addEventListener("pointermove", (event) => (this.#pointer = event.pointerType === "mouse" ? event : null), { signal });
    $("scene").addEventListener("pointerleave", () => (this.#pointer = null), { signal });
    $("rules").addEventListener("close", () => this.#focus(), { signal });
    for (const id of ["hallChat", "gameChat"]) $(id).addEventListener("send", () => this.#focus(), { signal });
    addEventListener("resize", () => this.#drawPlan(), { signal });
    listenToKeys({ steer: (heading) => this.#steer(heading), press: (name) => this.#press(name) }, signal);
  }

  #focus() {
    $("scene").focus({ preventScroll: true });
  }

  #click(event) {
    const now = this.#clock.now();
    const thing = this.#scene.thingAt(event, this.#view, now);
    this.#focus();
    this.#isSteering = false;
    if (Object.keys(thing).length === 1) this.#scene.add({ kind: "target", spot: thing.spot, time: now });
    this.#errands.use(thing);
  }

  // A held key is one run, to the wall.
  #steer([across, down]) {
    const [x, y] = this.#errands.position;
    const isStopping = !across && !down;
    // Letting go of a key must not call off what another key has just asked for.
    if (isStopping && !this.#isSteering) return;
    this.#isSteering = !isStopping;
    const gaps = [across && (across > 0 ? this.#layout.width - x : x), down && (down > 0 ? this.#layout.depth - y : y)];
    const length = Math.min(...gaps.filter((gap) => gap > 1), Infinity);
    const step = Number.isFinite(length) ? length : 0;
    this.#errands.runTo([x + across * step, y + down * step]);
  }

  #press(name) {
    this.#focus();
    if (["use", "shut"].includes(name)) this.#isSteering = false;
    if (name === "use") this.#errands.useNearest();
    else if (name === "hit") this.#errands.hitNearest();
    else if (name === "shut") this.#errands.shutNearest();
    else this.#errands.choose(name);
  }

  #hear(noise) {
    this.#scene.add({ ...noise, time: this.#clock.now() });
    if (noise.seat === this.#view.seat && DEATHS[noise.kind]) this.#hud.tell(DEATHS[noise.kind]);
    if (noise.kind !== "death") return;
    // Whatever the spy held is in this furniture now.
    this.#notes.searched = this.#notes.searched.filter((piece) => !piece.startsWith(`${this.#view.chamber} `));
    savedNotes.set(this.#notes);
    if (noise.seat !== this.#view.seat) this.#hud.tell(`${this.#view.names[noise.seat]} is dead. Search the furniture!`);
  }

  #searched({ furniture, spot }, items) {
    if (this.#ending.signal.aborted || !this.#view.spies[this.#view.seat].health) return;
    this.#note("searched", `${this.#view.chamber} ${furniture}`);
    this.#scene.add({ kind: "found", spot, items, time: this.#clock.now() });
    this.#hud.tell(items.length ? `You found ${listed.format(items.map((item) => `the ${item}`))}!` : "Nothing there.");
  }

  #note(list, entry) {
    if (!this.#notes[list].includes(entry)) this.#notes[list].push(entry);
    savedNotes.set(this.#notes);
  }

  #drawPlan() {
    drawPlan(this.#layout, this.#view, this.#notes.visited);
  }

  #draw(view, now) {
    const pointedAt = this.#pointer && this.#scene.thingAt(this.#pointer, view, now);
    this.#scene.draw(view, now, { pointedAt, searched: (index) => this.#notes.searched.includes(`${view.chamber} ${index}`) });
    $("scene").style.cursor = pointedAt && Object.keys(pointedAt).length > 1 ? "pointer" : "";
  }

  #frame() {
    if (this.#ending.signal.aborted) return;
    const [view, now] = [this.#view, this.#clock.now()];
    const elapsed = minutes(Math.max(now - view.startedAt, 0));
    const isMoving = this.#scene.isMoving(view, now);
    // A picture that stands still is not drawn again, to spare the battery.
    const causes = [view, this.#pointer, $("scene").clientWidth, isMoving && now];
    if (causes.some((cause, index) => cause !== this.#causes[index])) this.#draw(view, now);
    this.#causes = causes;
    if ($("elapsed").textContent !== elapsed) $("elapsed").textContent = elapsed;
    requestAnimationFrame(() => this.#frame());
  }
}
