"""`reynard new --template vite`, with the packed client, as docs/guides/vite.md has it."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.nginx import AT_GAMES, WITHOUT_TLS, Nginx
from support.ports import HeldPort
from support.processes import REYNARD, ROOT, runReynard
from support.programs import requireProgram

ENVIRONMENT = os.environ | {"PATH": f"{Path(REYNARD).parent}{os.pathsep}{os.environ['PATH']}", "NO_COLOR": "1"}
ROUTE = """
from reynard import ZoneExtension, route
class Site(ZoneExtension):
    @route("echo", methods=["POST"])
    def echo(self, request, word: str):
        return {"word": word, "from": request.headers["x-forwarded-for"]}
"""


def npm(*arguments, cwd):
    command = [requireProgram("npm"), *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stdout + done.stderr


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def roll(page):
    page.get_by_role("button", name="Roll a d20").click()
    expect(page.locator("#table")).to_contain_text(re.compile(r": [1-9]\d? of"))
    return page.locator("progress").get_attribute("value")


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vite")
    # From a copy, since another test packs too.
    unneeded = shutil.ignore_patterns("node_modules", "build", "dist", "*.py", "__pycache__")
    for part in ("js", "reynard/client"):
        shutil.copytree(ROOT / "framework" / part, folder / "framework" / part, ignore=unneeded)
    npm("pack", "./framework/js", cwd=folder)
    printed = runReynard("new", "my-dice", "--template", "vite", cwd=folder).stdout
    [tarball] = folder.glob("*.tgz")
    # Without the file, `npm install` must fail, and not fetch somebody else's package of that name.
    assert (
        f'"reynard": "file:{tarball.name}"' in (folder / "my-dice/package.json").read_text() and tarball.name in printed
    )
    npm("--prefix", "my-dice", "install", "--prefer-offline", "--no-audit", "--ignore-scripts", tarball, cwd=folder)
    return folder / "my-dice"


def test_the_build_is_played_under_a_path_prefix(game, serve, visit, tmp_path):
    npm("run", "build", cwd=game)
    with Nginx(tmp_path) as nginx:
        nginx.start(serve(game / "server.yaml"), WITHOUT_TLS | AT_GAMES)
        page = visit(f"http://127.0.0.1:{nginx.port}/games/my-dice/")
        roll(page)
        page.close()


def test_both_sides_reload_and_errors_show_on_the_page(game, visit):
    (rules := game / "game.py").write_text(rules.read_text() + ROUTE)
    edit(game / "server.yaml", "    rooms:", "    extensions: {site: {use: 'game.py:Site'}}\n    rooms:")
    (held := HeldPort()).close()
    command = [requireProgram("node"), "node_modules/.bin/vite", "--host=127.0.0.1", f"--port={held.number}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=game, env=ENVIRONMENT, **pipes) as vite:
        try:
            url = next(found[1] for line in vite.stdout if (found := re.search(r"Local: +(\S+)", line)))
            page = visit(url.removesuffix("/"))
            total, table, panel = roll(page), page.locator("#table"), page.get_by_role("alert")
            page.evaluate("window.isSamePage = true")
            assert page.request.post(f"{url}echo", data={"word": "hi"}).json() == {"word": "hi", "from": "127.0.0.1"}
            # With --host, these would be open to the network.
            assert page.request.get(f"{url}../metrics").status == 403

            edit(rules, "GOAL = 50", "GOAL = 77")
            edit(game / "client/draw.ts", "Wins:", "Cups:")
            expect(table).to_contain_text(f": {total} of 77. Cups: 0")

            edit(rules, "GOAL = 77", "GOAL = int('<b>')")
            expect(panel).to_contain_text("invalid literal for int() with base 10: '<b>'")
            rules.write_text(rules.read_text().replace("int('<b>')", "77").replace("wins", "cups"))
            panel.get_by_role("button", name="Start afresh").click()
            expect(table).to_contain_text(": 0 of 77")
            expect(panel).to_have_count(0)
            assert "cups: number" in (game / "client/game.d.ts").read_text() and page.evaluate("isSamePage")
            page.close()
        finally:
            # As when its terminal is closed.
            vite.send_signal(signal.SIGHUP)
            # The output ends only once Reynard, which shares it, has stopped too.
            vite.communicate(timeout=30)
