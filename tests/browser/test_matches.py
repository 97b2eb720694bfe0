"""The browser client's `room.match`, with the game of docs/reference/matches.md."""

from playwright.sync_api import expect

from support.pages import writeFiles

PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>Sticks</title>
<p id="status"></p><button id="ready">Ready</button><button id="again">Again</button>
<script type="module">
import { connect } from "../reynard.js";

const client = await connect({ rememberGuest: true });
await client.login("sticks", location.hash.slice(1));
const room = (window.room = await client.joinRoom("Table"));
room.onMatch(({ phase, number, seats, me, result }) => {
  const names = seats.map((seat) => seat.name + (seat.isReady ? "!" : ""));
  document.querySelector("p").textContent = `${phase} ${number} ${names} me=${me?.number} place=${result?.me?.place}`;
});
ready.onclick = () => room.setReady();
again.onclick = () => room.rematch();
</script>"""


def test_a_page_follows_the_match_through_double_clicks_and_a_reload(serve, visit, tmp_path):
    writeFiles("docs/reference/matches.md", tmp_path)
    (tmp_path / "web").mkdir()
    (tmp_path / "web/index.html").write_text(PAGE, "utf-8")
    url = serve("server.yaml").url + "/sticks/#"
    ann, bob = visit(url + "Ann"), visit(url + "Bob")
    expect(bob.locator("p")).to_contain_text("Ann")
    expect(ann.locator("p")).to_contain_text("Bob")
    for page in (ann, bob):
        page.dblclick("#ready")
    expect(bob.locator("p")).to_contain_text("playing 1")
    first, second = sorted((ann, bob), key=lambda page: page.evaluate("room.match.me.number"))
    for page, count in ((first, 3), (second, 3), (first, 3), (second, 1)):
        page.evaluate("count => room.call('take', { count })", count)
    expect(first.locator("p")).to_contain_text("me=0 place=2")
    second.reload()
    expect(second.locator("p")).to_contain_text("place=1")
    for page in (ann, bob):
        page.dblclick("#again")
    expect(ann.locator("p")).to_contain_text("playing 2")
