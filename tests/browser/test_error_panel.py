from playwright.sync_api import expect

from support.counting import EXTENSION, writeGame

PAGE = '<link rel="icon" href="data:,"><script type="module">import "../reynard.js"</script>'


def test_a_page_that_imports_the_client_shows_a_failed_reload_until_it_is_dismissed(serve, visit, tmp_path):
    edit = writeGame(tmp_path)
    (tmp_path / "counting/web").mkdir()
    (tmp_path / "counting/web/index.html").write_text(PAGE)
    server = serve("server.yaml", "--reload")
    page = visit(f"{server.url}/test/")
    edit(EXTENSION, "points", "score")
    expect(page.get_by_role("alert")).to_contain_text("no place for $.points")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)

    page.goto(f"{server.url}/development.html")
    page.get_by_role("button", name="Start afresh").click()
    server.waitFor("room 'Room' starts afresh")
