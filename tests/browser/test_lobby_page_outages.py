"""What the lobby says and keeps after an outage, a restart, a reload and a second login."""

import pytest
from playwright.sync_api import expect

from support.lobbypage import expectRoom, knock, lookUp, press, roomEntry, say, shows, submit
from support.processes import ROOT
from support.proxy import Proxy


@pytest.fixture
def start(serve, tmp_path):
    def start(resumeGrace=30, idleTimeout=60, limits="{}"):
        demo = (ROOT / "config/demo.yaml").read_text("utf-8")
        demo = demo.replace("title: Lobby", f"title: Lobby\n    resumeGrace: {resumeGrace}")
        config = tmp_path / "lobby.yaml"
        config.write_text(f"limits: {limits}\n" + demo.replace("idleTimeout: 60", f"idleTimeout: {idleTimeout}"))
        return serve(config)

    return start


@pytest.fixture
def arrive(visit):
    def arrive(server, nick, way="Guest"):
        page = visit(f"{server.url}/lobby/")
        knock(page, nick, way)
        expect(page.locator("#people")).to_contain_text(nick)
        return page

    return arrive


def cutOff(proxy, page):
    proxy.block()
    expect(page.get_by_role("status")).to_have_text("Reconnecting…")


def expectGone(witness, name):
    expect(witness.locator("#people")).not_to_contain_text(name)


def messageBox(page):
    return page.get_by_label("Message", exact=True)


def play(*pages):
    for page in pages:
        press(page, "Play now")
        expect(page.locator("#duel")).to_be_visible()
    for page in pages:
        shows(page, "verdict", "Choose your hand")


@pytest.mark.parametrize("way", ["Guest", "Register"])
def test_a_private_conversation_stays_private_after_a_long_outage(start, arrive, way):
    server = start(resumeGrace=0.3)
    with Proxy(server) as proxy:
        ada, bob = arrive(proxy, "Ada", way), arrive(server, "Bob")
        press(lookUp(bob, "Ada"), "Message")
        say(bob, "Psst")
        press(ada, "Reply")
        cutOff(proxy, ada)
        for text in "First secret", "Second secret":
            say(ada, text)
        shows(ada, "chatLog", "Waiting to send to Bob: First secret")
        messageBox(ada).fill("Third")
        expectGone(bob, "Ada")
        proxy.unblock()

        shows(bob, "people", "Ada")
        for line in "Bob to you Psst", "Not sent to Bob: First secret", "Not sent to Bob: Second secret":
            shows(ada, "chatLog", line)
        expect(ada.locator("#chat .log")).not_to_contain_text("Waiting")
        shows(ada, "recipient", "Privately to Bob")
        ada.keyboard.type(" secret\n")
        shows(bob, "chatLog", "Ada to you Third secret")
        # A button from before the outage works on the new session.
        ada.locator("#chat .recipient").click()
        press(ada, "Reply")
        say(ada, "Fourth")
        shows(bob, "chatLog", "Ada to you Fourth")


def test_a_short_outage_sends_what_was_written_and_plays_one_hand(start, arrive):
    server = start()
    with Proxy(server) as proxy:
        ada, bob = arrive(proxy, "Ada"), arrive(server, "Bob")
        play(ada, bob)
        press(bob, "Rock")
        cutOff(proxy, ada)
        say(ada, "Back soon")
        press(ada, "Paper")
        expect(ada.get_by_role("button", name="Scissors")).to_be_disabled()
        proxy.unblock()
        shows(bob, "chatLog", "Ada Back soon")
        shows(ada, "verdict", "Your round!")
        expect(ada.get_by_role("button", name="Scissors")).to_be_enabled()
        expect(ada.locator("#chat .log")).not_to_contain_text("Waiting")


def test_a_reload_keeps_the_recipient_the_draft_the_search_and_the_invitation(start, arrive):
    server = start()
    ada, bob = arrive(server, "Ada"), arrive(server, "Bob")
    roomEntry(bob, "Garden").click()
    expectRoom(bob, "Garden")
    press(lookUp(bob, "Ada"), "Invite here")
    press(ada, "Find an equal")
    shows(ada, "queue", "Stop looking")
    press(lookUp(ada, "Bob"), "Message")
    ada.evaluate("() => { WebSocket.prototype.send = () => {}; }")
    say(ada, "Lost")
    messageBox(ada).fill("Half a")
    ada.reload()
    shows(ada, "recipient", "Privately to Bob")
    shows(ada, "chatLog", "May not have been sent to Bob: Lost")
    expect(messageBox(ada)).to_have_value("Half a")
    expect(ada.get_by_text("invites you")).to_have_count(1)
    shows(ada, "queue", "Stop looking")
    press(bob, "Find an equal")
    shows(ada, "verdict", "Choose your hand")


def test_a_reset_admits_its_gap_and_shows_an_invitation_once(start, arrive):
    server = start(limits="{maxResumeBytes: 1024}")
    with Proxy(server) as proxy:
        ada, bob, cy = arrive(proxy, "Ada"), arrive(server, "Bob"), arrive(server, "Cy")
        roomEntry(bob, "Garden").click()
        expectRoom(bob, "Garden")
        press(lookUp(bob, "Ada"), "Invite here")
        shows(ada, "notices", "invites you")
        cutOff(proxy, ada)
        for _ in range(3):
            say(cy, "long " * 90)
        expect(cy.locator(".said")).to_have_count(3)
        proxy.unblock()
        shows(ada, "chatLog", "Messages may be missing")
        press(ada, "Join")
        expectRoom(ada, "Garden")
        expect(ada.get_by_text("invites you")).to_have_count(0)


def test_a_restart_returns_a_guest_to_their_room_with_what_they_had_set_and_typed(start, arrive):
    server = start()
    ada = arrive(server, "Ada")
    ada.locator("#me").click()
    submit(ada, "Save", {"Status": "Gardening"})
    roomEntry(ada, "Garden").click()
    expectRoom(ada, "Garden")
    ada.get_by_label("Name to look up").fill("Bo")
    press(ada, "Find an equal")
    shows(ada, "queue", "Stop looking")
    press(ada, "Topic")
    ada.get_by_role("dialog").get_by_label("Topic").fill("Roses")
    server.stop()
    server.start()
    shows(ada, "chatLog", "“Change the topic” was closed unfinished. Roses")
    expectRoom(ada, "Garden")
    shows(ada, "people", "Gardening")
    expect(ada.get_by_label("Name to look up")).to_have_value("Bo")
    press(ada, "Stop looking")
    shows(ada, "queue", "Find an equal")

    press(ada, "New room")
    submit(ada, "Create", {"Room name": "Den"})
    expectRoom(ada, "Den")
    messageBox(ada).fill("Between us")
    server.stop()
    server.start()
    shows(ada, "chatLog", "You are no longer in Den")
    shows(ada, "chatLog", "Not sent: Between us")
    expectRoom(ada, "Hall")
    expect(messageBox(ada)).to_have_value("")


def test_a_guests_blocks_outlast_an_outage_and_nothing_outlasts_leaving(start, arrive):
    server = start(resumeGrace=0.3)
    with Proxy(server) as proxy:
        ada, bob = arrive(proxy, "Ada"), arrive(server, "Bob")
        press(lookUp(ada, "Bob"), "Block")
        press(lookUp(ada, "Bob"), "Message")
        press(ada, "Friends")
        shows(ada, "blocked", "Bob")
        cutOff(proxy, ada)
        expectGone(bob, "Ada")
        proxy.unblock()
        shows(ada, "chatLog", "You were disconnected")
        shows(ada, "blocked", "Bob")

        messageBox(ada).fill("Draft")
        press(ada, "Leave")
        knock(ada, "Cy", "Guest")
        shows(ada, "people", "Cy")
        expect(ada.locator("#chat .log p")).to_have_count(0)
        expect(ada.locator("#chat .recipient")).to_be_hidden()
        expect(messageBox(ada)).to_have_value("")


def test_a_player_who_was_away_too_long_is_told_that_the_match_has_ended(start, arrive):
    server = start(resumeGrace=0.3)
    with Proxy(server) as proxy:
        ada, bob = arrive(proxy, "Ada", "Register"), arrive(server, "Bob", "Register")
        play(ada, bob)
        cutOff(proxy, ada)
        shows(bob, "verdict", "You win!")
        proxy.unblock()
        shows(ada, "chatLog", "Your match ended while you were away")
        shows(ada, "playHint", "984")
        expectRoom(ada, "Hall")


def test_when_both_run_out_of_time_both_are_told_that_nobody_wins(start, arrive):
    server = start(idleTimeout=1.5)
    pages = [arrive(server, nick, "Register") for nick in ("Ada", "Bob")]
    for page in pages:
        press(page, "Play now")
    for page in pages:
        shows(page, "lobby", "Nobody wins")
        shows(page, "playHint", "1000")
        assert "have lost" not in page.locator("#lobby").inner_text()


def test_a_second_login_comes_up_in_the_match_and_can_give_it_up(start, arrive):
    server = start()
    ada, bob = arrive(server, "Ada", "Register"), arrive(server, "Bob")
    play(ada, bob)
    press(ada, "Rock")
    shows(bob, "sides", "has chosen")
    phone = arrive(server, "Ada", "Log in")
    expect(ada.locator("reynard-login .error")).to_contain_text("another connection")
    shows(phone, "verdict", "Waiting for Bob")
    press(phone, "Give up")
    press(phone.get_by_role("dialog"), "Give up")
    expectRoom(phone, "Hall")
    shows(bob, "verdict", "You win!")


def test_a_tab_whose_session_lapsed_before_a_second_login_does_not_take_the_seat_back(start, arrive):
    server = start(resumeGrace=0.3)
    with Proxy(server) as proxy:
        ada, phone = arrive(proxy, "Ada", "Register"), arrive(server, "Witness")
        cutOff(proxy, ada)
        expectGone(phone, "Ada")
        press(phone, "Leave")
        knock(phone, "Ada", "Log in")
        shows(phone, "people", "Ada")
        proxy.unblock()
        expect(ada.locator("reynard-login .error:not(:empty), #chat .error")).to_be_visible()
        assert ada.locator("#door").is_visible()
        expectRoom(phone, "Hall")
