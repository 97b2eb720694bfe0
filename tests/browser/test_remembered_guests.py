"""The browser client's own part in returning guests and invitations, without a game's page."""

import json

SETUP = """async () => {
  window.reynard = await import("./reynard.js");
  window.client = await reynard.connect({ rememberGuest: true });
}"""


def test_a_link_invites_and_a_guest_outlasts_a_restart_until_they_register(serve, visit, tmp_path):
    config = tmp_path / "party.yaml"
    config.write_text(json.dumps({"zones": {"party": {"accounts": True, "allowCreateRoom": True}}}))
    server, context = serve(config, "--data", tmp_path / "data"), visit("about:blank").context

    def openTab(url):
        page = context.new_page()
        page.goto(url)
        page.evaluate(SETUP)
        return page

    def logIn(page):
        return page.evaluate("client.login('party')")["key"]

    host = openTab(f"{server.url}/?screen=1")
    hostKey = logIn(host)
    code = host.evaluate("client.createRoom('', { isListed: false })")["code"]
    link = host.evaluate("code => reynard.invitationLink(code)", code)
    assert (link, host.evaluate("reynard.invitationCode()")) == (f"{server.url}/?screen=1#code={code}", None)
    phone = openTab(link)
    key = logIn(phone)
    join = "client.joinRoom({ code: reynard.invitationCode() }, { displayName: 'Sam' }).then((room) => room.code)"
    assert key != hostKey
    assert phone.evaluate(join) == code
    assert phone.evaluate("client.room.setDisplayName('Max').then(() => client.room.me.displayName)") == "Max"

    host.close()
    phone.close()
    server.stop()
    server = serve(config, "--data", tmp_path / "data", port=server.port)
    page = openTab(server.url)
    assert logIn(page) == key
    assert page.evaluate("client.logout().then(() => client.register('party', 'Sam', 'password'))")["key"] == key
    page = openTab(server.url)
    assert logIn(page) == hostKey

    page.close()
    server.stop()
    server = serve(config, "--data", tmp_path / "other", port=server.port)
    page = openTab(server.url)
    assert logIn(page) not in (key, hostKey)
    assert page.evaluate("localStorage.length") == 1
