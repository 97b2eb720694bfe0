"""Plays the games that the pages show, to check that they do what the text says."""

import pytest

from reynard import Refusal
from support.pages import writeFiles


@pytest.fixture
def sampleServer(tmp_path, reynardServer):
    def start(page, config):
        writeFiles(page, tmp_path)
        return reynardServer(tmp_path / config)

    return start


def test_the_dice_of_the_readme_stay_secret_until_they_are_revealed(sampleServer):
    server = sampleServer("README.md", "server.yaml")
    roller, watcher = server.join(), server.join()
    watcher.clear()
    roll = roller.call("roll", sides=20)
    with pytest.raises(Refusal, match="alreadyRolled"):
        roller.call("roll")
    assert watcher.received == []
    server.advance(30)
    assert watcher.state == {roller.key: roll}


def test_the_auction_sells_to_the_last_bidder_after_a_quiet_spell(sampleServer):
    server = sampleServer("docs/reference/extensions.md", "auction.yaml")
    first, second = server.join("first"), server.join("second")
    first.call("bid", price=10)
    server.advance(4)
    with pytest.raises(Refusal, match="tooLow"):
        second.call("bid", price=10)
    second.call("bid", price=11)
    server.advance(5)
    assert first.messages("sold") == [{"to": "second", "price": 11}]


def test_the_word_game_does_its_outside_work(sampleServer, tmp_path):
    (tmp_path / "words.txt").write_text("fox\nvixen\n")
    server = sampleServer("docs/reference/extensions.md", "words.yaml")
    player = server.join()
    assert [player.call("play", word=word) for word in ("fox", "xof", "vixen")] == [3, 3, 8]
    player.call("challenge", word="xof")
    assert player.messages("ruling") == [{"isValid": False}]


def test_the_bot_guesses_the_number(sampleServer):
    server = sampleServer("docs/reference/extensions.md", "guessing.yaml")
    watcher = server.join()
    server.advance(10)
    assert watcher.state["low"] == watcher.state["high"] == server.extension("Den").state.secret


def test_the_doorman_checks_logins_joins_and_chat(sampleServer):
    server = sampleServer("docs/reference/events.md", "club.yaml")
    with pytest.raises(Refusal, match="wrongPassword"):
        server.login()
    guest = server.login(password="change-me")
    with pytest.raises(Refusal, match="notAllowed"):
        guest.joinRoom("Green room")
    guest.joinMe()
    guest.publicMessage("GOOD EVENING")
    assert guest.messages("welcome") == [{"to": "Bar"}]
    assert guest.events("publicMessage")[0]["text"] == "Good evening"
