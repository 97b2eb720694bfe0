import re

import pytest
from playwright.sync_api import expect

from support.lobbypage import PASSWORD, expectRoom, knock, lookUp, press, roomEntry, say, shows, submit
from support.processes import ServerProcess, runReynard

PHONE = {"viewport": {"width": 320, "height": 740}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"

# A client that is not the page, and so sets values of any shape.
ODD_CLIENT = """async (password) => {
  const client = await (await import("/reynard.js")).connect();
  await client.register("lobby", "Odd", password);
  await client.joinMe();
  const odd = { toString: 1, valueOf: 1 };
  await client.setUserVariables({ status: odd, colour: odd });
  await client.setRoomVariables({ topic: [odd] });
  await client.setProfile({ motto: odd });
  await client.publicMessage("Done");
}"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(data):
    """One for all the tests, so each has names of its own."""
    running = ServerProcess("--data", data, cwd=data)
    yield running
    running.stop()
    assert "Traceback" not in running.output, running.output


@pytest.fixture
def arrive(server, visit):
    def arrive(nick, way="Register", **options):
        page = visit(f"{server.url}/lobby/", **options)
        knock(page, nick, way)
        expectRoom(page, "Hall")
        return page

    return arrive


def test_an_account_comes_back_by_its_token_until_that_is_revoked(server, arrive):
    page = arrive("Ada")
    page.locator("#me").click()
    submit(page, "Save", {"Status": "Back soon"})
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.reload()
    shows(page, "people", "Back soon")
    assert "/lobby/ account" in page.evaluate("Object.keys(localStorage)")

    # A profile that is refused for either half is not saved at all.
    for status, motto in ("Gone", "noob"), ("noob", "Onward"):
        page.locator("#me").click()
        submit(page, "Save", {"Status": status, "Motto": motto})
        expect(page.get_by_role("dialog")).to_contain_text("not allowed here")
        press(page, "Close")
        page.locator("#me").click()
        expect(page.get_by_label("Status")).to_have_value("Back soon")
        expect(page.get_by_label("Motto")).to_have_value("")
        press(page, "Close")

    # The page that has been reloaded still has the token with which to log in again.
    server.stop()
    expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    server.start()
    shows(page, "chatLog", "You were disconnected")
    shows(page, "people", "Back soon")

    second = page.context.new_page()
    second.goto(page.url)
    press(second, "Continue as Ada")
    expectRoom(second, "Hall")
    expect(page.locator("reynard-login .error")).to_contain_text("another connection")
    press(second, "Log out")
    expect(second.locator("#door")).to_be_visible()
    expect(second.get_by_role("button", name="Continue as")).to_be_hidden()
    press(page, "Continue as Ada")
    shows(page, "doorError", "Your saved login has ended")

    knock(page, "Ada", "Guest")
    shows(page, "doorError", "is registered")
    knock(page, "Ada", "Log in")
    page.locator("#me").click()
    press(page, "Change password")
    submit(page, "Change", {"Present password": PASSWORD, "New password": "battery staple"})
    shows(page, "notices", "has been changed")
    page.locator("#me").click()
    press(page, "Log out everywhere")
    knock(page, "Ada", "Log in")
    shows(page, "doorError", "is wrong")


def test_an_owner_runs_a_room_and_a_guest_visits_it_on_a_phone(arrive):
    eve, guy = arrive("Eve"), arrive("Guy", "Guest", **PHONE)
    press(eve, "New room")
    submit(eve, "Create", {"Room name": MARKUP, "Room password": "sesame"})
    expectRoom(eve, MARKUP)
    press(eve, "Topic")
    submit(eve, "Save", {"Topic": MARKUP * 5})

    press(guy, "Play")
    roomEntry(guy, MARKUP).click()
    submit(guy, "Join", {"Room password": "wrong"})
    expect(guy.get_by_role("dialog")).to_contain_text("not the password")
    submit(guy, "Join", {"Room password": "sesame"})
    shows(guy, "topic", MARKUP)
    expect(guy.locator("#manageRoom")).to_be_hidden()
    say(guy, f"{MARKUP} noob")
    shows(eve, "chatLog", f"Guy {MARKUP} ****")
    assert guy.evaluate("document.documentElement.scrollWidth") == 320

    press(eve, "Manage")
    eve.get_by_label("Locked").check()
    submit(eve, "Save", {"Places": "3"})
    shows(guy, "roomFacts", "2 of 3, locked")
    press(lookUp(eve, "Guy"), "Put out of room")
    shows(guy, "notices", "put out")
    expectRoom(guy, "Hall")

    press(lookUp(eve, "Guy"), "Invite here")
    press(guy, "Decline")
    shows(eve, "notices", "declined")
    press(lookUp(eve, "Guy"), "Invite here")
    press(guy, "Join")
    expectRoom(guy, MARKUP)
    assert eve.locator("img").count() == guy.locator("img").count() == 0


def test_friends_profiles_private_messages_and_blocks(arrive):
    fay, bob = arrive("Fay"), arrive(MARKUP)
    bob.locator("#me").click()
    bob.get_by_role("radio", name="green").check()
    submit(bob, "Save", {"Status": "<b>Busy</b>", "Motto": "<i>Onward</i>", "Email": "bob@example.invalid"})
    expect(bob.get_by_role("dialog")).to_have_count(0)
    shows(fay, "people", "<b>Busy</b>")
    expect(fay.locator("#people .name").last).to_have_css("--hue", "130")
    profile = lookUp(fay, MARKUP)
    expect(profile).to_contain_text("<i>Onward</i>")
    expect(profile).not_to_contain_text("example.invalid")

    press(profile, "Add friend")
    press(bob, "Friends", "Accept")
    press(fay, "Friends")
    shows(fay, "friends", re.compile(r"<b>Busy</b>\s+online"))
    fay.locator("#friends button").click()
    press(fay, "Message")
    say(fay, "Psst")
    shows(bob, "chatLog", "Fay to you Psst")
    press(bob, "Reply")
    say(bob, "Yes?")
    shows(fay, "chatLog", "to you Yes?")

    press(lookUp(bob, "Fay"), "Block")
    shows(fay, "friends", "offline")
    say(fay, "Unheard")
    shows(fay, "chatLog", "Unheard")
    press(bob, "Friends", "Unblock")
    shows(fay, "friends", "online")
    expect(bob.locator("#chat .log")).not_to_contain_text("Unheard")
    press(bob, "Log out")
    shows(fay, "friends", "offline")

    bob.evaluate(ODD_CLIENT, PASSWORD)
    shows(fay, "chatLog", "Odd Done")
    expect(fay.locator("#topic")).to_have_text("")
    expect(lookUp(fay, "Odd")).to_contain_text("Rating")
    assert fay.locator("#lobby, dialog").locator("img, b, i").count() == 0


def test_matches_by_quick_join_and_by_the_queue_are_rated(server, arrive):
    kim, lee, watcher = arrive("Kim"), arrive("Lee"), arrive("Wes", "Guest")
    press(watcher, "Ranking")
    expect(watcher.locator("#rankingHint")).to_be_visible()
    kim.get_by_role("button", name="Play now").dblclick()
    shows(kim, "verdict", "Waiting for an opponent")
    press(lee, "Play now", "Rock")
    shows(kim, "sides", "has chosen")
    press(kim, "Paper")
    shows(lee, "verdict", "Their round")
    kim.reload()
    shows(kim, "score", "1 : 0")
    shows(kim, "sides", "played rock")
    press(kim, "Scissors")
    press(lee, "Paper")
    shows(kim, "verdict", "You win!")
    shows(watcher, "ranking", "1016")
    lee.reload()
    shows(lee, "duelHint", "984 (−16)")
    press(lee, "Back to the Hall", "Ranking")
    shows(lee, "ranking", re.compile(r"1\s+Kim\s+1 match\s+1016\s+2\s+Lee"))
    expect(lookUp(lee, "Kim")).to_contain_text("Wins1")
    press(lee, "Close", "Find an equal", "Stop looking", "Find an equal")

    press(kim, "Find an equal")
    shows(kim, "verdict", "Choose your hand")
    press(kim, "Give up")
    press(kim.get_by_role("dialog"), "Give up")
    expectRoom(kim, "Hall")
    shows(lee, "verdict", "Kim has left. You win!")
    press(lee, "Play again")
    shows(lee, "verdict", "Waiting for an opponent")

    press(kim, "Play now")
    for _ in range(2):
        press(kim, "Rock")
        press(lee, "Paper")
    press(kim, "Play again")
    shows(lee, "rematchHint", "Kim wants a rematch")
    press(lee, "Play again")
    shows(kim, "verdict", "Choose your hand")
    shows(watcher, "ranking", "3 matches")
    for page in (kim, lee):
        expect(page.locator(".reynard-notice.error")).to_have_count(0)


def test_only_a_moderator_has_the_tools_to_announce_mute_kick_and_ban(arrive, data):
    bob = arrive("Bob", timezone_id="Asia/Kolkata")
    runReynard("user", "add", "Mo", "--role", "moderator", "--data", data, input=PASSWORD).check_returncode()
    mo = arrive("Mo", "Log in")
    expect(bob.get_by_role("button", name="Mod", exact=True)).to_be_hidden()

    def punish(how):
        press(lookUp(mo, "Bob"), "Moderate")
        mo.get_by_label("Reason").fill(MARKUP)
        mo.get_by_label("Mute or ban for").select_option("1 day")
        mo.get_by_role("button", name=how, exact=True).dblclick(delay=100)

    punish("Mute")
    shows(bob, "chatLog", "You are muted until")
    say(bob, "Hello")
    shows(bob, "chatLog", "Not sent")
    told, refused = re.findall(r"muted until (.+?)\. ", bob.locator("#chat .log").inner_text())
    assert told == refused
    expect(mo.get_by_label("Who")).not_to_be_focused()
    shows(mo, "sanctions", MARKUP)
    press(mo, "Lift")
    expect(mo.locator("#sanctionsHint")).to_be_visible()
    shows(bob, "chatLog", "You are no longer muted")
    say(bob, "Sorry")
    shows(mo, "chatLog", "Bob Sorry")
    mo.get_by_label("Announcement").fill(MARKUP)
    press(mo, "Announce")
    shows(bob, "chatLog", f"Announcement from Mo {MARKUP}")

    punish("Kick")
    shows(bob, "doorError", f"disconnected you. {MARKUP}")
    shows(mo, "chatLog", "Bob was put out")
    press(bob, "Continue as Bob")
    expectRoom(bob, "Hall")
    punish("Ban")
    shows(bob, "doorError", "You are banned until")
    press(bob, "Continue as Bob")
    shows(bob, "doorError", "You are banned until")
    expect(bob.locator("reynard-login .error")).not_to_contain_text("UTC")
    expect(mo.locator(".reynard-notice.error")).to_have_count(0)
    press(mo, "Lift")
    expect(mo.locator("#sanctionsHint")).to_be_visible()
    press(bob, "Continue as Bob")
    expectRoom(bob, "Hall")
