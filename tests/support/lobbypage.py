"""Uses the page of the lobby."""

from playwright.sync_api import expect

PASSWORD = "correct horse"
KIT_PARTS = {
    "chatLog": "#chat .log",
    "doorError": "reynard-login .error",
    "notices": "reynard-notices",
    "recipient": "#chat .recipient",
}


def knock(page, nick, way, password=PASSWORD):
    page.get_by_role("radio", name=way).check()
    page.get_by_label("Name", exact=True).fill(nick)
    if way != "Guest":
        page.get_by_label("Password", exact=True).fill(password)
    page.locator("reynard-login [type=submit]").click()


def press(scope, *names):
    for name in names:
        scope.get_by_role("button", name=name, exact=True).click()


def submit(page, button, fields):
    dialog = page.get_by_role("dialog")
    for label, value in fields.items():
        dialog.get_by_label(label).fill(value)
    press(dialog, button)


def lookUp(page, name):
    press(page, "People")
    page.get_by_label("Name to look up").fill(name)
    press(page, "Look up")
    return page.get_by_role("dialog")


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    press(page, "Send")


def shows(page, id, text):
    expect(page.locator(KIT_PARTS.get(id, f"#{id}"))).to_contain_text(text, use_inner_text=True)


def expectRoom(page, name):
    expect(page.locator("#roomName")).to_have_text(name)


def roomEntry(page, name):
    return page.locator("#rooms").get_by_role("button", name=name)
