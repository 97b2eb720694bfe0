"""A Flash movie of our own, in Ruffle, on the page that the manual shows."""

import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from support.pixelpage import expectPixels, join
from support.processes import ROOT
from support.programs import requirePeers, requireProgram

CONFIG = """
zones:
  pixel:
    extensions:
      pixel: {use: pixelBoard}
  flash:
    extensions:
      page: {use: "page.py:Page"}
"""


def test_a_flash_movie_draws_a_pixel_that_a_native_page_sees(serve, visit, tmp_path):
    web = shutil.copytree(ROOT / "examples/ruffle", tmp_path / "web")
    shutil.copytree(requirePeers() / "@ruffle-rs/ruffle", web / "ruffle")
    build = [requireProgram("haxe"), "-cp", Path(__file__).parent, "-main", "Painter", "-swf", web / "game.swf"]
    subprocess.run(build, check=True)
    (tmp_path / "page.py").write_text("from reynard import ZoneExtension\nclass Page(ZoneExtension): pass\n")
    (tmp_path / "server.yaml").write_text(CONFIG)
    server = serve("server.yaml")
    native = join(visit, server, "Ada")
    expectPixels(native, [])
    visit(f"{server.url}/flash/")
    expectPixels(native, [(3, 4)])
    expect(native.get_by_role("listitem").filter(has_text="Flash").first).to_be_visible()
