"""Plays the samples of docs/reference/browser-client.md and page-kit.md."""

import re

from playwright.sync_api import expect

from support.pages import PAGES, samplesOf, writeFiles

CLIENT = "docs/reference/browser-client.md"
IN_A_ROOM = """
import { connect } from "../reynard.js";
const client = await connect();
await client.login("clicks");
const room = await client.joinRoom(NAME);
"""


def runIn(page, code):
    """Gives what the code logs."""
    logged = []

    def hear(message):
        logged.append(message.text)

    page.on("console", hear)
    with page.expect_console_message(lambda message: message.text == "finished"):
        page.add_script_tag(type="module", content=code + "console.log('finished');")
    page.remove_listener("console", hear)
    return logged[: logged.index("finished")]


def test_the_browser_clients_samples_do_what_the_page_says(serve, visit, tmp_path):
    shown = re.findall(r"```js\n([^`]*(?:`[^`]+`[^`]*)*)```\s+```output\n(.*?)```", PAGES[CLIENT], re.S)
    [reloading] = [each.text for each in samplesOf(CLIENT) if "resume()" in each.text]
    assert len(shown) + 1 == sum(each.language == "js" for each in samplesOf(CLIENT))
    writeFiles(CLIENT, tmp_path)
    with (tmp_path / "server.yaml").open("a", encoding="utf-8") as config:
        for number in range(len(shown)):
            config.write(f'      Sample{number}: {{extension: {{use: "clicks.py:Clicks"}}}}\n')
    (tmp_path / "web/empty.html").write_text('<!doctype html><link rel="icon" href="data:,">', "utf-8")
    url = serve("server.yaml").url + "/clicks/"

    page = visit(url + "index.html")
    expect(page.locator("pre")).to_contain_text('"total": 0')
    page.click("button")
    expect(page.locator("pre")).to_contain_text('"total": 1')

    page.goto(url + "empty.html")
    for number, (code, output) in enumerate(shown):
        assert runIn(page, IN_A_ROOM.replace("NAME", f'"Sample{number}"') + code) == output.splitlines()

    page.reload()
    [greeting] = runIn(page, reloading)
    assert re.fullmatch(r"\w+ is in Hall", greeting)
    page.reload()
    assert runIn(page, reloading) == [greeting]


def test_the_page_kits_game_is_played_to_its_end(serve, visit, tmp_path):
    writeFiles("docs/reference/page-kit.md", tmp_path)
    url = serve("server.yaml").url + "/sticks/"
    ann, bob = visit(url), visit(url)

    def press(page, name):
        page.get_by_role("button", name=name, exact=True).click()

    for page in (ann, bob):
        press(page, "Enter")
        press(page, "Play now")
        expect(page.get_by_role("list", name="Players")).to_be_visible()
    for page in (ann, bob):
        press(page, "Ready")
    for page in (ann, bob):
        expect(page.locator("#game")).to_contain_text("Sticks left: 5")
    first, second = sorted((ann, bob), key=lambda page: page.get_by_role("button", name="Take 1").is_disabled())
    press(first, "Take 2")
    press(second, "Take 3")
    expect(second.get_by_role("heading", name="You win")).to_be_visible()
