import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError, expect

from support.processes import ROOT
from support.proxy import Proxy

# Shows the test each frame as it is drawn, and the room. Nothing is painted, which would take most of the CPU.
SPY = """async () => {
  const [{ Scene }, { Effects }] = await Promise.all([import("./scene.js"), import("./effects.js")]);
  const { Room } = await import("/reynard.js");
  const waiting = [];
  window.nextFrame = () => new Promise((resolve) => waiting.push(resolve));
  Scene.prototype.draw = (frame) => waiting.splice(0).forEach((resolve) => resolve(frame));
  window.beams = [];
  Effects.prototype.beam = (muzzle, to, hue, isHit) => beams.push({ to, isHit, seenAt: room.seenAt });
  const { input } = Room.prototype;
  Room.prototype.input = function (...values) {
    window.room = this;
    return input.apply(this, values);
  };
}"""
# The server cannot have heard of the key, since nothing is sent between two frames.
PRESS_BETWEEN_FRAMES = """async () => {
  const before = (await nextFrame()).me.x;
  dispatchEvent(new KeyboardEvent("keydown", { code: "KeyD" }));
  const after = (await nextFrame()).me.x;
  dispatchEvent(new KeyboardEvent("keyup", { code: "KeyD" }));
  return [before, after, room.state.blobs[room.me.key].x];
}"""
# Waits for places that the server never named, whose own are whole tenths. Gives how far each is from the middle.
WATCH_THE_BOT_GLIDE = """async () => {
  const places = new Set();
  while (places.size < 20) {
    const { x, y } = (await nextFrame()).others["bot 0"];
    if (Math.abs(10 * x - Math.round(10 * x)) > 0.01) places.add(Math.hypot(x - 1500, y - 1500));
  }
  return [...places];
}"""
# Clicks on the bot where it is drawn, until three shots have looked like hits. Gives the server's verdicts.
SHOOT_AT_THE_BOT = """async () => {
  const [canvas, verdicts] = [document.querySelector("canvas"), []];
  const point = (type, { x, y }) => {
    const at = { clientX: innerWidth / 2 + x - 1500, clientY: innerHeight / 2 + y - 1500 };
    canvas.dispatchEvent(new PointerEvent(type, { pointerType: "mouse", bubbles: true, ...at }));
  };
  // From a first key on, the mouse only aims.
  for (const type of ["keydown", "keyup"]) dispatchEvent(new KeyboardEvent(type, { code: "KeyD" }));
  let verdict;
  room.onMessage("shot", ({ hit }) => (verdict = { hit, at: Date.now() / 1000 }));
  while (verdicts.length < 3) {
    let { me, others } = await nextFrame();
    if (me.reload || room.state.blobs[room.me.key].reload || !others["bot 0"]) continue;
    [verdict, beams.length] = [null, 0];
    while (!beams.length) {
      for (const type of ["pointerdown", "pointerup"]) point(type, others["bot 0"]);
      ({ others } = await nextFrame());
    }
    const [{ to, isHit, seenAt }] = beams;
    const gap = Math.hypot(to.x - others["bot 0"].x, to.y - others["bot 0"].y);
    while (!verdict && Date.now() / 1000 < seenAt + 1) await nextFrame();
    // A busy machine may take longer than the second that the server believes.
    if (isHit && verdict?.at < seenAt + 1) verdicts.push([Math.round(gap), verdict.hit]);
    else for (const number = room.input("steer", { dx: 0, dy: 0 }); room.lastInput < number; ) await nextFrame();
  }
  return verdicts;
}"""


@pytest.fixture
def serveRange(serve, tmp_path):
    def start(name="Range", *flags, resumeGrace=120):
        shutil.copy(Path(__file__).with_name("ranges.py"), tmp_path)
        shutil.copytree(ROOT / "extensions/arena/web", tmp_path / "web")
        extension = {"use": f"ranges.py:{name}", "settings": {"bots": 1, "pellets": 0}}
        zone = {
            "resumeGrace": resumeGrace,
            "abandonAfter": resumeGrace,
            "rooms": {"Range": {"autoJoin": True, "extension": extension}},
        }
        (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"arena": zone}}))
        return serve("server.yaml", *flags)

    return start


def spyOn(page):
    page.evaluate(SPY)
    page.wait_for_function("window.room")


def enter(page, name="Ada"):
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Play").dblclick()


def play(visit, server, **options):
    page = visit(f"{server.url}/arena/", viewport={"width": 320, "height": 480}, **options)
    enter(page)
    spyOn(page)
    return page


def waitUntilMe(page, condition):
    """By the server's word."""
    page.wait_for_function(f"((me) => me && {condition})(room.state.blobs[room.me.key])")


def aimOf(page, tap):
    """On a busy machine the server may drop an input that has waited, so this taps again."""
    page.evaluate("window.shot = null; void room.onMessage('shot', (data) => (shot = data))")
    for _ in range(8):
        tap()
        with suppress(TimeoutError):
            return page.wait_for_function("shot", timeout=3000).json_value()["aim"]
    return None


def test_at_150_ms_others_glide_hits_are_hits_and_a_key_shows_in_the_next_frame(serveRange, visit):
    page = play(visit, serveRange("Range", "--latency", 150))
    assert max(page.evaluate(WATCH_THE_BOT_GLIDE)) < 301
    assert page.evaluate(SHOOT_AT_THE_BOT) == [[22, "bot 0"]] * 3
    before, after, onTheServer = page.evaluate(PRESS_BETWEEN_FRAMES)
    assert before == onTheServer == 1500 < after


def test_without_seenBy_the_same_shots_miss(serveRange, visit):
    page = play(visit, serveRange("RangeWithoutSeenBy", "--latency", 150))
    assert page.evaluate(SHOOT_AT_THE_BOT) == [[22, None]] * 3


def test_the_mouse_and_fingers_steer_and_shoot(serveRange, visit):
    page = play(visit, serveRange(), has_touch=True)
    page.mouse.move(160, 400)
    waitUntilMe(page, "me.y > 1520 && me.x === 1500")
    devTools = page.context.new_cdp_session(page)
    steering, tapping = {"x": 40, "y": 300, "id": 1}, {"x": 160, "y": 200, "id": 2}

    def touch(kind, *points):
        devTools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    def tapWithASecondFinger():
        touch("touchStart", steering, tapping)
        touch("touchEnd", tapping)

    touch("touchStart", steering | {"x": 100})
    touch("touchMove", steering)
    waitUntilMe(page, "me.x < 1480")
    assert aimOf(page, tapWithASecondFinger) == -1.571
    touch("touchEnd")
    assert aimOf(page, lambda: page.touchscreen.tap(300, 240)) == 0


def test_the_blob_outlasts_a_drop_a_reload_and_a_crash(serveRange, visit):
    server = serveRange()
    with Proxy(server) as proxy:
        page = play(visit, proxy)

        def stillPlays():
            expect(page.locator("reynard-status")).to_have_text("Connected")
            page.wait_for_function("room.state.blobs[room.me.key]?.mass === 150")
            y = page.evaluate("room.state.blobs[room.me.key].y")
            key = "ArrowUp" if y > 1500 else "ArrowDown"
            page.keyboard.down(key)
            waitUntilMe(page, f"Math.abs(me.y - {y}) > 20")
            page.keyboard.up(key)

        # Without the bot, which such a blob could swallow.
        config = server.folder / "server.yaml"
        config.write_text(config.read_text().replace('"bots": 1', '"bots": 0'))
        assert server.reload().startswith("Reloaded")
        page.evaluate("room.call('setMass', { mass: 150 })")
        proxy.block()
        expect(page.locator("reynard-status")).to_have_text("Reconnecting…")
        proxy.unblock()
        stillPlays()
        page.reload()
        spyOn(page)
        stillPlays()
        # A stop saves the room, so the crash after it has a known state to come back to.
        for end in (server.stop, server.kill):
            end()
            expect(page.locator("reynard-status")).to_have_text("Reconnecting…")
            server.start()
            stillPlays()


def test_names_are_shown_as_text_and_one_that_is_taken_is_refused(serveRange, visit):
    server, name = serveRange(), "<img src=x>"
    page = play(visit, server)
    other = visit(f"{server.url}/arena/", viewport={"width": 320, "height": 480})
    enter(other, "Ada")
    expect(other.get_by_role("alert")).not_to_be_empty()
    enter(other, name)
    spyOn(other)
    other.evaluate("room.call('setMass', { mass: 150 })")
    expect(page.locator("#fate")).to_have_text(f"{name} got you")
    expect(page.get_by_role("list", name="Leaderboard")).to_contain_text(name)
    assert page.locator("img").count() == 0


def test_the_demo_paints_the_arena(serve, visit):
    page = visit(serve().url, viewport={"width": 320, "height": 480})
    page.get_by_role("link", name="Arena").click()
    enter(page)
    expect(page.get_by_role("list", name="Leaderboard").get_by_role("listitem")).to_have_count(5)
    # The player's own blob is in the middle, and is brighter than the floor.
    middle = "document.querySelector('canvas').getContext('2d').getImageData(160, 240, 1, 1).data"
    page.wait_for_function(f"Math.max(...{middle}.slice(0, 3)) > 150", polling=200)
    page.get_by_role("button", name="Leave").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_after_a_long_outage_the_player_starts_again_unasked(serveRange, visit):
    server = serveRange(resumeGrace=0.2)
    with Proxy(server) as proxy:
        page = play(visit, proxy)
        page.evaluate("window.first = room; room.call('setMass', { mass: 150 })")
        proxy.block()
        page.wait_for_timeout(1000)
        proxy.unblock()
        page.wait_for_function("room !== first")
        waitUntilMe(page, "me.name === 'Ada' && me.mass < 150")
