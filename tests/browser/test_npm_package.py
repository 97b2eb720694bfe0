"""The tarball that `npm pack` makes, installed outside the repository."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from support.processes import ROOT
from support.programs import requireProgram

PACKAGE = ROOT / "framework/js"
PLAY = """
import { connect } from "reynard";
import { Interpolation } from "reynard/realtime";

const client = await connect(SERVER);
await client.login("plain", "Ada");
const room = await client.joinRoom("Hall");
new Interpolation(room).stop();
const said = `${client.user?.name} is in ${room.name} by ${client.transport}`;
await client.close();
"""
IMPORTS = {"reynard": "./dist/reynard.js", "reynard/realtime": "./dist/reynard-realtime.js"}
GAME = "from reynard import ZoneExtension\nclass Plain(ZoneExtension):\n    web = 'node_modules/reynard'\n"


def run(program, *arguments, cwd):
    command = [requireProgram(program), *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    run("npm", "pack", "--offline", "--pack-destination", folder, cwd=PACKAGE)
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", *folder.glob("*.tgz"), cwd=folder)
    (folder / "game.py").write_text(GAME)
    zone = {"extensions": {"plain": {"use": "game.py:Plain"}}, "rooms": {"Hall": {}}}
    (folder / "server.yaml").write_text(json.dumps({"zones": {"plain": zone}}))
    return folder


def test_it_compiles_and_runs_in_node(project, serve):
    server = serve(project / "server.yaml")
    misuse = "// @ts-expect-error\nif (!said) room.nothing();\n"
    (project / "bot.ts").write_text(f"{PLAY.replace('SERVER', repr(server.url))}{misuse}console.log(said);")
    flags = "--strict", "--skipDefaultLibCheck", "--module", "nodenext", "--target", "es2022"
    run("node", PACKAGE / "node_modules/typescript/bin/tsc", *flags, "bot.ts", cwd=project)
    assert run("node", "--experimental-websocket", "bot.js", cwd=project) == "Ada is in Hall by websocket\n"


def test_a_plain_page_finds_the_server_that_serves_it(project, serve, visit):
    (project / "node_modules/reynard/index.html").write_text(
        f'<link rel="icon" href="data:,"><script type="importmap">{json.dumps({"imports": IMPORTS})}</script>'
        f'<p></p><script type="module">{PLAY.replace("SERVER", "")}document.querySelector("p").append(said)</script>'
    )
    page = visit(f"{serve(project / 'server.yaml').url}/plain/")
    expect(page.locator("p")).to_have_text("Ada is in Hall by websocket")
