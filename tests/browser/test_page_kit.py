from pathlib import Path

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 320, "height": 640}}
MARKUP = "<img src=x>" + "W" * 12


@pytest.fixture
def server(serve):
    return serve(Path(__file__).with_name("kitgame") / "server.yaml")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def enter(page, name):
    """By keyboard alone."""
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    return page


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_two_guests_meet_by_a_link_and_play_twice(server, visit):
    ann = visit(f"{server.url}/duel/", permissions=["clipboard-read"], **PHONE)
    enter(ann, MARKUP)
    ann.get_by_label("Game code").fill("AAAAAA")
    ann.keyboard.press("Enter")
    expect(ann.get_by_role("alert")).to_have_text("No game has that code. It may have ended.")
    assert fits(ann)
    # Slowly enough for the answer to come between the clicks.
    button(ann, "Create a game").dblclick(delay=150)
    button(ann, "Copy link").click()
    link = ann.evaluate("navigator.clipboard.readText()")
    assert link == f"{server.url}/duel/#code={ann.locator('.code').text_content()}"

    bob = enter(visit(link, color_scheme="dark", **PHONE), "Bob")
    expect(bob.get_by_label("Players").get_by_role("listitem")).to_have_text([MARKUP, "Bobyou"])
    assert "#" not in bob.url
    button(ann, "Ready").dblclick(delay=150)
    say(ann, MARKUP * 3)
    expect(bob.get_by_role("log")).to_contain_text(f"{MARKUP} {MARKUP * 3}")
    expect(bob.get_by_label("Players")).to_contain_text("Ready")
    assert (bob.locator("img").count(), fits(bob), fits(ann)) == (0, True, True)

    button(bob, "Ready").click()
    expect(bob.locator("#game")).to_be_focused()
    expect(button(bob, "Win")).to_be_visible()
    for key in ("Tab", "Tab", "Enter"):
        bob.keyboard.press(key)
    expect(bob.get_by_role("alert")).to_contain_text("<i>No</i> cheating.")
    bob.get_by_label("Message").fill("half a thought")
    bob.reload()
    expect(bob.get_by_label("Message")).to_have_value("half a thought")
    button(bob, "Win").click()
    expect(bob.get_by_role("heading", name="You win")).to_be_focused()
    expect(ann.get_by_role("heading", name="Bob wins")).to_be_visible()
    for page in (ann, bob):
        button(page, "Play again").click()
    expect(ann.get_by_text("Match 2")).to_be_visible()

    button(bob, "Leave").click()
    bob.keyboard.press("Escape")
    expect(button(bob, "Leave")).to_be_focused()
    bob.keyboard.press("Enter")
    button(bob, "Leave the match").click()
    button(bob, f"Game {link[-6:]}").click()
    expect(bob.get_by_text("Match 2")).to_be_visible()

    # The room is not durable, so the page logs in anew, and the draft does not go to the next room.
    server.stop()
    expect(bob.locator("reynard-status")).to_have_text("Reconnecting…")
    server.start()
    button(bob, "Create a game").click()
    expect(bob.get_by_role("log")).to_contain_text("Not sent: half a thought")
    expect(bob.get_by_label("Message")).to_have_value("")


def test_an_account_is_remembered_until_it_logs_out(server, visit):
    first = visit(f"{server.url}/duel/", **PHONE)
    first.get_by_role("radio", name="Register").check()
    first.get_by_label("Name").fill("Ann")
    first.get_by_label("Password").fill("correct horse")
    button(first, "Create account").dblclick()
    expect(first.get_by_text("You are Ann")).to_be_visible()

    # The menu offers to create only what the server would.
    first.evaluate("document.querySelector('reynard-menu').outerHTML = '<reynard-menu game=ladder></reynard-menu>'")
    expect(button(first, "Play now")).to_be_visible()
    assert button(first, "Create a game").count() == 0
    for game, count in ("friendly", 1), ("chess", 0):
        first.locator("reynard-menu").evaluate("(menu, game) => menu.setAttribute('game', game)", game)
        expect(button(first, "Create a game")).to_have_count(count)

    second = first.context.new_page()
    second.goto(first.url)
    button(second, "Continue as Ann").click()
    expect(first.locator("reynard-status")).to_have_text("Not logged in")
    expect(first.get_by_role("alert")).not_to_be_empty()
    button(second, "Log out").click()
    second.get_by_role("radio", name="Log in").check()
    expect(button(second, "Continue as Ann")).to_be_hidden()
    second.get_by_label("Name").fill("Ann")
    second.get_by_label("Password").fill("wrong horse")
    second.keyboard.press("Enter")
    expect(second.get_by_role("alert")).to_contain_text("password")
    assert fits(second)

    # Any rule of the page's wins, however weak its selector.
    second.add_style_tag(content="* { border-radius: 1px } :root { --reynard-accent: rgb(1, 2, 3) }")
    expect(button(second, "Log in")).to_have_css("background-color", "rgb(1, 2, 3)")
    expect(button(second, "Log in")).to_have_css("border-radius", "1px")

    assert second.request.get(f"{server.url}/reynard/login/club").json() == {"ways": ["login"]}


ALONE = """async (name) => {
  const [{ connect }, kit] = await Promise.all([import("./reynard.js"), import("./reynard-kit.js")]);
  document.body.replaceChildren(document.createElement("reynard-chat"));
  window.client = await connect();
  await client.login("duel", name);
  kit.useClient(client);
  const best = kit.saved("best", 0);
  best.set(best.get() + 7);
  return best.get();
}"""
BLOCK_STORAGE = """() => {
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { get() { throw new Error("Blocked"); } });
  }
}"""


def test_a_chat_works_alone_and_without_storage(server, visit):
    ann, bob = visit(server.url), visit(server.url)
    bob.evaluate(BLOCK_STORAGE)
    assert [ann.evaluate(ALONE, "Ann"), bob.evaluate(ALONE, "Bob")] == [7, 7]
    say(bob, "anybody?")
    expect(bob.get_by_role("log")).to_have_text("Not sent: anybody? (You are in no room.)")
    ann.evaluate("client.privateMessage('Bob', 'psst')")
    button(bob, "Reply").click()
    say(bob, "yes?")
    expect(ann.get_by_role("log")).to_contain_text("Bob to you yes?")
    ann.evaluate("client.close()")
    say(bob, "hello?")
    expect(bob.get_by_role("log")).to_contain_text("Not sent to Ann: hello?")
    expect(bob.get_by_label("Message")).to_have_value("hello?")
