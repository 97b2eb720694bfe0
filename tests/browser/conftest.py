import pytest
from playwright.sync_api import expect, sync_playwright

from support.programs import requireChromium

expect.set_options(timeout=20_000)


# Not for the whole session: Playwright's event loop runs while this lives, and no other can start beside it.
@pytest.fixture(scope="module")
def browser():
    program = requireChromium()
    with sync_playwright() as playwright:
        # A page on this name is no secure context, like one on a home network.
        arguments = ["--host-resolver-rules=MAP party.test 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=program, args=arguments)


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. An exception or a console error in the page fails the test."""
    contexts, errors = [], []

    def hear(message):
        # The browser itself reports a server that a test has stopped.
        isOutage = message.text.startswith("WebSocket connection to") or "/poll/" in message.location["url"]
        if message.type == "error" and not isOutage:
            errors.append(message.text)

    def openPage(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", hear)
        page.on("pageerror", errors.append)
        page.goto(url)
        return page

    yield openPage
    for context in contexts:
        context.close()
    assert errors == []
