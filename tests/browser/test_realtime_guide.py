"""Plays each version of the page in docs/guides/real-time-game.md, with its common.js."""

import pytest
from playwright.sync_api import expect

from support.pages import writeFiles

SPY = """
window.drawn = {};
CanvasRenderingContext2D.prototype.fillRect = function (x, y) {
  drawn[this.fillStyle === "#008080" ? "me" : "runner"] = { x: x + 15, y: y + 15 };
};
"""
CLICK_THE_RUNNER = """() => {
  const canvas = document.querySelector("canvas");
  const at = { clientX: canvas.offsetLeft + drawn.runner.x, clientY: canvas.offsetTop + drawn.runner.y };
  canvas.dispatchEvent(new PointerEvent("pointerdown", at));
  return document.title === "You hit runner";
}"""


@pytest.mark.parametrize(
    ("script", "config"), [("plain.js", "server.yaml"), ("smooth.js", "server.yaml"), ("shooting.js", "tag.yaml")]
)
def test_the_page_plays(serve, visit, tmp_path, script, config):
    writeFiles("docs/guides/real-time-game.md", tmp_path)
    index = tmp_path / "web/index.html"
    index.write_text(index.read_text("utf-8").replace("plain.js", script), "utf-8")
    page = visit("about:blank")
    page.add_init_script(SPY)
    page.goto(f"{serve(config, '--latency', 150).url}/squares/")
    expect(page).to_have_title("Squares")
    page.wait_for_function("drawn.me?.x === 100 && drawn.runner")
    page.keyboard.down("ArrowRight")
    page.wait_for_function("drawn.me.x > 130 && drawn.me.y === 100")
    page.keyboard.up("ArrowRight")
    if script == "shooting.js":
        page.wait_for_function(CLICK_THE_RUNNER, polling=200)
