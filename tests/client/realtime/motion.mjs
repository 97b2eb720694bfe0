// Interpolation and Prediction, on a virtual clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Interpolation, Prediction } from "../../../framework/reynard/client/reynard-realtime.js";
import { EPOCH, SPEED, Simulation, movesOf, step } from "./simulation.mjs";

const PER_FRAME = SPEED / 60;

function near(actual, expected, tolerance = 0.01) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

function watching(options) {
  const game = new Simulation(options);
  const interpolation = new Interpolation(game.room);
  game.onTick = ({ others }, dt) => others.bob && (others.bob.x += SPEED * dt);
  const others = () => (interpolation.update(), interpolation.get((view) => view.others));
  return { game, interpolation, others, bob: () => others().bob?.x, delay: () => EPOCH + game.now - game.room.seenAt };
}

function playing(options, more) {
  const game = new Simulation(options);
  const prediction = new Prediction(game.room, { command: "steer", select: (view) => view.me, step, ...more });
  const holding = (dx) => () => prediction.update({ dx })?.x ?? null;
  game.play(0.5, holding(0));
  return { game, prediction, holding };
}

for (const [tickRate, jitter] of [[30, 0], [30, 0.08], [5, 0.03]]) {
  test(`others move evenly at ${tickRate} ticks a second, with ${jitter} s of jitter`, () => {
    const { game, bob, delay } = watching({ tickRate, jitter });
    game.play(2, bob);
    for (const move of movesOf(game.play(20, bob))) near(move, PER_FRAME, SPEED / 1000 + (jitter ? 0.1 * PER_FRAME : 0));
    assert.ok(delay() < 0.075 + 1 / tickRate + jitter + 0.021);
  });
}

test("seenAt is the moment that is drawn", () => {
  const { game, bob } = watching({ jitter: 0.05 });
  game.play(1, bob);
  game.play(2, () => near(bob(), SPEED * (game.room.seenAt - EPOCH + 1 / 30)));
  assert.equal(game.room.seenAt, Math.round(game.room.seenAt * 1000) / 1000);
});

test("a change after a quiet spell takes the last tenth of a second", () => {
  const { game, bob } = watching();
  game.onTick = () => {};
  game.play(2, bob);
  game.world.others.bob.x = 100;
  const frames = game.play(1, () => [bob(), game.room.seenAt]);
  for (const [x, time] of frames) near(x, Math.max(100 - 1000 * (game.room.time - time), 0));
  assert.equal(frames.filter(([x]) => x > 0 && x < 100).length, 6);
});

test("a stall freezes the others, and costs a bounded delay for a while", () => {
  const { game, bob, delay } = watching();
  game.play(1, bob);
  const usual = delay();
  game.stall(1);
  assert.equal(game.play(0.9, bob).at(-1), game.room.state.others.bob.x);
  assert.equal(game.room.seenAt, game.room.time);
  assert.ok(movesOf(game.play(2.5, bob)).every((move) => move >= 0));
  near(delay(), usual + 0.15);
  game.play(4, bob);
  near(delay(), usual);
});

test("items come and go, and text changes, at the moment of their update", () => {
  const { game, others } = watching();
  game.onTick = () => {};
  game.world.others.dee = { x: 0, name: "Dee" };
  game.play(1, others);
  game.world.others = { cy: { x: 7 }, dee: { x: 0, name: "Di" } };
  const frames = game.play(1, () => [others(), game.room.seenAt]);
  const before = { bob: { x: 0, name: "Bob" }, dee: { x: 0, name: "Dee" } };
  for (const [shown, time] of frames) assert.deepEqual(shown, time < game.room.time ? before : game.world.others);
});

test("a tab that comes back shows the present", () => {
  const { game, bob, delay } = watching();
  game.play(1, bob);
  game.advance(60);
  near(bob(), game.world.others.bob.x, 0.2 * SPEED);
  near(delay(), 0.128);
});

test("nothing glides across a reset, or from a clock that was ahead", () => {
  for (const [event, shift] of [["reset", 1], ["patch", -100]]) {
    const { game, bob } = watching();
    game.play(1, bob);
    game.emit(event);
    Object.assign(game.room, { state: { others: { bob: { x: -5 } } }, time: game.room.time + shift });
    game.emit("state");
    assert.deepEqual([bob(), game.room.seenAt], [-5, game.room.time]);
  }
});

test("without timed updates it gives the latest view, and claims nothing", () => {
  const { game, interpolation, others, bob } = watching();
  assert.deepEqual([others(), game.room.seenAt], [{}, null]);
  game.play(1, bob);
  interpolation.stop();
  game.advance(1);
  assert.deepEqual([others(), game.room.seenAt], [game.room.state.others, null]);
});

for (const frameRate of [12, 60, 144]) {
  test(`at ${frameRate} frames a second there is one input for each tick, and the server agrees`, () => {
    const { game, holding } = playing({ jitter: 0.05 });
    const before = game.sent.length;
    const moves = movesOf(game.play(4, holding(1), frameRate));
    near(game.sent.length - before, 120, 1);
    for (const move of moves.slice(frameRate)) near(move, SPEED / frameRate);
    near(game.play(2, holding(0), frameRate).at(-1), game.world.me.x);
    near(game.world.me.x, 4 * SPEED, 10);
  });
}

test("a key shows in the next frame, wherever in a tick that falls", () => {
  const { game, holding } = playing();
  for (let turn = 0, dx = 1; turn < 20; turn += 1, dx = -dx) {
    const last = game.play(41 / 144, holding(-dx), 144).at(-1);
    const move = dx * (game.play(1 / 144, holding(dx), 144)[0] - last);
    assert.ok(move > 0 && move < (2 * SPEED) / 144, `It moved by ${move}`);
  }
});

test("a small correction is spread over frames, and a large one is not", () => {
  const { game, holding } = playing();
  game.world.me.x = 40;
  const places = game.play(1.5, holding(0));
  assert.ok(movesOf(places).every((move) => move >= 0 && move < 7));
  near(places.at(-1), 40);
  game.world.me.x = 1000;
  assert.deepEqual([...new Set(game.play(1, holding(0)).map(Math.round))], [40, 1000]);
});

test("nothing is sent without an entity, and a respawn does not glide", () => {
  const { game, holding } = playing();
  game.play(0.1, holding(1));
  game.world.me = null;
  assert.equal(game.play(0.5, holding(1)).at(-1), null);
  const count = game.sent.length;
  game.play(1, holding(1));
  assert.equal(game.sent.length, count);
  game.world.me = { x: 60 };
  assert.deepEqual([...new Set(game.play(1, holding(0)))], [null, 60]);
});

test("the time in a hidden tab is not played", () => {
  const { game, holding } = playing();
  const count = game.sent.length;
  game.advance(60);
  holding(1)();
  assert.equal(game.sent.length, count + 1);
});

test("the entity waits for a dead connection, and agrees with the server after a resume", () => {
  const { game, holding } = playing();
  game.losesInputs = true;
  near(game.play(5, holding(1)).at(-1), 2 * SPEED, 0.25 * SPEED);
  game.losesInputs = false;
  game.play(1, holding(1));
  near(game.play(2, holding(0)).at(-1), game.world.me.x);
  assert.ok(game.world.me.x > 0.9 * SPEED);

  game.isConnected = false;
  near(game.play(3, holding(1)).at(-1), game.world.me.x);
  game.isConnected = true;
  near(movesOf(game.play(1.5, holding(1))).at(-1), PER_FRAME);
});

test("a reset forgets the inputs that the server has dropped", () => {
  const { game, holding } = playing();
  game.losesInputs = true;
  game.play(1, holding(1));
  game.reset();
  near(game.play(0.1, holding(0)).at(-1), 0, 10);
});

test("onInput hears each input once, and neither the view nor a sent input is changed", () => {
  const heard = [];
  const { game, prediction } = playing({}, { onInput: (me) => heard.push(me.x) });
  const controls = { dx: 1 };
  const before = heard.length;
  game.play(0.1, () => prediction.update(controls));
  assert.deepEqual([heard.slice(before, before + 3), heard.length], [[0, 10, 20], game.sent.length]);
  assert.deepEqual(game.room.state.me, { x: 0, name: "Ada" });
  controls.dx = 0;
  const shown = prediction.update(controls);
  assert.deepEqual([Object.keys(shown), shown.x > 20], [["x", "name"], true]);
});

test("mistakes are named", () => {
  const { game, holding } = playing();
  assert.throws(() => new Prediction(game.room, { command: "steer", step }), /select/);
  game.room.tickRate = null;
  assert.throws(holding(1), /tickRate/);
});
