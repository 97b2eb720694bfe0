import re
import shutil

from playwright.sync_api import expect
from ruamel.yaml import YAML

from support.processes import ROOT

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True}


def test_phones_join_by_the_code_and_one_comes_back_after_a_crash(tmp_path, serve, visit):
    folder = shutil.copytree(ROOT / "examples/quiz", tmp_path / "quiz", ignore=shutil.ignore_patterns("__pycache__"))
    config = YAML().load(folder / "server.yaml")
    settings = config["zones"]["quiz"]["matchmaking"]["games"]["quiz"]["extension"]["settings"]
    settings.update(rounds=2, answerSeconds=3600, revealSeconds=0.2)
    YAML().dump(config, folder / "server.yaml")
    server = serve(folder / "server.yaml")

    def answer(phone, number, choice, byKeyboard=False):
        expect(phone.get_by_text(f"Question {number} of 2")).to_be_visible()
        choices = settings["questions"][phone.locator("#question h2").text_content()]
        wanted = phone.get_by_role("button", name=choices[choice], exact=True)
        if not byKeyboard:
            wanted.tap()
            return
        for _ in range(1 + phone.locator("#choices button").all_text_contents().index(choices[choice])):
            phone.keyboard.press("Tab")
        expect(wanted).to_be_focused()
        phone.keyboard.press("Enter")

    screen = visit(f"http://party.test:{server.port}/quiz/")
    assert not screen.evaluate("isSecureContext")
    screen.get_by_role("button", name="Host a quiz").click()
    expect(screen.locator(".code")).not_to_be_empty()
    ann, bob = [visit(screen.url, **PHONE) for _ in range(2)]
    for phone, name in [(ann, "Ann"), (bob, "Bob")]:
        expect(phone.get_by_label("Your name")).to_be_focused()
        phone.keyboard.type(f"{name}\n{screen.locator('.code').text_content().lower()}")
        phone.get_by_role("button", name="Join").tap()
        expect(screen.get_by_label("Players")).to_contain_text(name)
    screen.get_by_role("button", name="Start").click()
    answer(ann, 1, 0)
    answer(bob, 1, 1, byKeyboard=True)
    expect(screen.get_by_text("Question 2 of 2")).to_be_visible()

    context = ann.context
    ann.close(run_before_unload=True)
    server.kill()
    server.start()
    ann = context.new_page()
    ann.goto(screen.url)
    expect(ann.get_by_label("Scores")).to_contain_text(re.compile(r"Ann1\d\d"))
    assert ann.evaluate("document.documentElement.scrollWidth") == 320
    answer(ann, 2, 0)
    answer(bob, 2, 0, byKeyboard=True)
    expect(ann.get_by_role("heading", name="You win")).to_be_visible()
    expect(screen.get_by_role("heading", name="Ann wins")).to_be_visible()
    expect(screen.get_by_label("Best this week").locator("bdi")).to_have_text(["Ann", "Bob"])

    # Closing the client gives the screen's place up at once, as a long absence would.
    screen.evaluate("import('../reynard-kit.js').then(({ page }) => page.client.close())")
    expect(ann.get_by_role("button", name="Play again")).to_be_visible()
    screen.reload()
    expect(screen.get_by_role("button", name="Play again")).to_be_visible()
    expect(ann.get_by_text("Waiting for the host to start.")).to_be_visible()
