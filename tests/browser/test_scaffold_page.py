import re

from playwright.sync_api import expect

from reynard.cli.scaffold import writeGame


def guess(page, number):
    """The line that the page adds to its log."""
    lines = page.get_by_role("log").locator("p")
    count = lines.count()
    page.get_by_label("Your guess").fill(str(number))
    page.get_by_role("button", name="Guess").click()
    expect(lines).to_have_count(count + 1)
    return lines.first.text_content()


def test_the_page_of_a_new_game_plays_a_round(tmp_path, serve, visit):
    config = writeGame(tmp_path / "007")
    # So that a slow machine cannot run out of time.
    config.write_text(config.read_text().replace("roundSeconds: 60", "roundSeconds: 3600"))
    server = serve(config)
    watcher = visit(server.url)
    watcher.get_by_role("link", name="007").click()
    expect(watcher.get_by_role("status")).to_contain_text("You are Guest_1, at Table ")
    player = visit(f"{server.url}/007/")
    expect(player.get_by_text("Find the number from 1 to 100.")).to_be_visible()
    assert guess(player, 101) == "Guess from 1 to 100."

    low, high = 1, 100
    while miss := re.search(r"too (low|high)", guess(player, middle := (low + high) // 2)):
        low, high = (middle + 1, high) if miss[1] == "low" else (low, middle - 1)
        assert low <= high
    expect(watcher.get_by_role("log")).to_contain_text(f"Guest_2 found {middle}.")

    # The table is not durable, so there is no session to resume.
    server.stop()
    server.start()
    expect(player.get_by_role("status")).to_contain_text("Reload the page to try again.")
    expect(player.get_by_label("Your guess")).to_be_disabled()
