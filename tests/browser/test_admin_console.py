import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from support.cluster import Cluster
from support.fair import writeFair
from support.herd import writeHerd
from support.http import PASSWORD, Admin, fetch, setupCode
from support.pixelpage import join
from support.sockets import RawClient

MARKUP = "<img src=x onerror=alert(1)>"


def enter(page, name, button):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name=button).click()


@pytest.fixture
def console(visit):
    def open(server):
        page = visit(f"{server.url}/admin/#setup={setupCode(server)}")
        enter(page, "Root", "Create the admin")
        expect(page.get_by_text("Ready", exact=True).first).to_be_visible()
        assert "setup" not in page.url
        return page

    return open


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=2)).to_have_text(name)


def confirm(page, opener, verb, **fields):
    opener.click()
    dialog = page.get_by_role("dialog")
    for label, value in fields.items():
        control = dialog.get_by_label(re.compile(f"^{label}"))
        (control.select_option if control.evaluate("node => node.tagName") == "SELECT" else control.fill)(value)
    dialog.get_by_role("button", name=verb).click()
    # A closed dialog has no role, but stays in the page until its event.
    expect(page.locator("dialog")).to_have_count(0)


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def test_an_admin_finds_a_user_and_bans_them_and_their_page_says_why(serve, visit, console):
    server = serve()
    crowd = [RawClient(server) for _ in range(55)]
    for client in crowd:
        client.request("login", {"zone": "lobby"})
    player, page = join(visit, server, MARKUP), console(server)
    expect(page.get_by_text("56 users")).to_be_visible()
    confirm(page, button(page, "Announce"), "Send", Text=MARKUP + " at noon")
    expect(player.locator(".reynard-announcement")).to_contain_text(MARKUP + " at noon")
    go(page, "Users")
    button(page, "Next").click()
    expect(page.get_by_text("51 to 56 of 56")).to_be_visible()
    page.get_by_label("Search").fill("ONERROR")
    expect(page.get_by_text("1 to 1 of 1")).to_be_visible()
    confirm(
        page,
        button(page.get_by_role("row").filter(has_text=MARKUP), "Ban"),
        "Ban",
        Reason="No <b>graffiti</b>.",
        For="Until lifted",
    )
    expect(player.get_by_text("You are banned. No <b>graffiti</b>.")).to_be_visible()
    expect(page.get_by_text("Nobody is found.")).to_be_visible()
    go(page, "Bans and mutes")
    confirm(page, button(page.get_by_role("row").filter(has_text=MARKUP), "Unban"), "Lift")
    player.get_by_role("button", name="Join again").click()
    expect(player.get_by_role("status")).to_have_text("Connected")
    go(page, "Audit log")
    expect(page.locator("td:nth-child(4)")).to_have_text(["lift", "impose", "announce", "setup"])
    expect(page.locator("main img, main b")).to_have_count(0)
    button(page, "Log out").click()
    enter(page, "root", "Log in")
    expect(page.get_by_role("heading", name="Audit log")).to_be_visible()


def test_an_author_makes_a_room_plays_in_it_and_looks_at_what_happened(serve, console, tmp_path):
    server = serve(writeFair(tmp_path), tracebacks=True)
    page = console(server)
    go(page, "Rooms")
    confirm(page, button(page, "Create a room"), "Create", Name=MARKUP, Extension="Stall", Its='{"ticket": 5}')
    expect(page.get_by_role("heading", level=2)).to_have_text(MARKUP)

    go(page, "Playground")
    button(page, "Connect").click()
    page.get_by_label("Room", exact=True).fill(MARKUP)
    button(page, "Join").click()
    page.get_by_label("Command").select_option("buy (Stall)")
    button(page, "Send").click()
    expect(page.get_by_role("alert").filter(has_text="missing required field `count`")).to_be_visible()
    page.get_by_label("count").fill("3")
    page.get_by_label("size").select_option("big")
    page.get_by_placeholder('{"x": integer, "y": integer}').fill('{"x": 1, "y": 2}')
    button(page, "Send").click()
    expect(page.get_by_role("log")).to_contain_text('"ok":[3,"big",{"x":1,"y":2}]')
    page.get_by_label("Command").select_option("fail (Gate)")
    page.get_by_label("text").fill(MARKUP)
    button(page, "Send").click()
    expect(page.get_by_role("log")).to_contain_text("internalError")

    go(page, "Errors")
    page.locator("summary").filter(has_text=f"ValueError: {MARKUP}").click()
    expect(page.get_by_text("raise ValueError(text)")).to_be_visible()
    go(page, "Handlers")
    expect(page.get_by_role("cell", name="Stall.buy")).to_be_visible()
    go(page, "Rooms")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_text('"coins": 15')).to_be_visible()
    page.get_by_role("main").get_by_role("link", name="Recordings").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.suggested_filename.endswith(".replay")
    page.go_back()
    confirm(page, button(page, "Close"), "Close the room")
    expect(page.get_by_text("1 to 1 of 1")).to_be_visible()

    (tmp_path / "fair.py").write_text("def broken(:")
    go(page, "Overview")
    confirm(page, button(page, "Reload"), "Reload")
    expect(page.get_by_text(re.compile("The old code keeps serving: .*SyntaxError"))).to_have_class("problem")
    writeFair(tmp_path, limits={"maxThreads": 1})
    confirm(page, button(page, "Reload"), "Reload")
    expect(page.get_by_text("only at a restart: maxThreads")).to_have_class("warning")
    go(page, "Audit log")
    expect(page.locator("td:nth-child(5)").first).to_have_text("partial")


def test_the_console_and_its_playground_work_over_tls(serve, visit, certificates, tmp_path):
    server = serve(writeFair(tmp_path, tls=certificates.keys))
    page = visit(f"https://127.0.0.1:{server.port}/admin/#setup={setupCode(server)}", ignore_https_errors=True)
    enter(page, "Root", "Create the admin")
    go(page, "Playground")
    button(page, "Connect").click()
    expect(page.get_by_role("log")).to_contain_text("resumeToken")


def test_a_dialog_acts_on_the_guest_who_was_listed_and_bans_and_mutes_shows_every_zone(serve, console):
    server = serve()
    rude, heir, painter = RawClient(server), RawClient(server), RawClient(server)
    rude.request("login", {"zone": "lobby", "nick": "Rude"})
    painter.request("login", {"zone": "pixel", "nick": "Painter"})
    page = console(server)
    go(page, "Users")
    button(page.get_by_role("row").filter(has_text="Rude"), "Mute").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("this mutes every guest at 127.0.0.1")
    rude.request("logout")
    heir.request("register", {"zone": "lobby", "nick": "Rude", "password": PASSWORD})
    button(dialog, "Mute").click()
    expect(dialog).to_have_count(0)
    rude.request("login", {"zone": "lobby", "nick": "Ruder"})
    hello = {"to": "Rude", "text": "Hello"}
    assert rude.request("privateMessage", hello)["error"]["code"] == "muted"
    assert "ok" in heir.request("privateMessage", hello)
    for name in ("Painter", "Painter", "Ruder"):
        confirm(page, button(page.get_by_role("row").filter(has_text=name), "Mute"), "Mute")

    go(page, "Bans and mutes")
    page.reload()
    rows = page.get_by_role("row").filter(has_text="Guests at 127.0.0.1")
    expect(rows).to_have_count(3)
    confirm(page, button(rows.filter(has_text="Ruder"), "Unmute"), "Lift")
    expect(page.locator("#toast")).to_have_text(
        "That mute is lifted, but 127.0.0.1 is still muted: see the mute of Rude."
    )
    confirm(page, button(page, "Add"), "Impose", Zone="spies", Address="192.0.2.1")
    page.get_by_label("Zone").select_option("spies")
    expect(page.locator("tbody tr")).to_have_text([re.compile("spies192.0.2.1")])


def test_a_state_is_shown_with_its_exact_numbers(serve, console, tmp_path):
    game = "import attrs\nfrom reynard import RoomExtension\n@attrs.define\nclass State:\n"
    game += "    seed: int = 2**63 - 1\n    best: float = float('inf')\nclass Game(RoomExtension[State]): pass\n"
    (tmp_path / "game.py").write_text(game)
    (tmp_path / "server.yaml").write_text("zones: {test: {rooms: {Den: {extension: {use: 'game.py:Game'}}}}}")
    page = console(serve(tmp_path / "server.yaml"))
    go(page, "Rooms")
    page.get_by_role("link", name="Den").click()
    expect(page.locator("pre").first).to_have_text('{ "best": "inf", "seed": 9223372036854775807 }')


def test_the_setup_page_survives_a_reload_and_leads_on_after_use(serve, visit, tmp_path):
    server = serve(writeFair(tmp_path))
    link = f"{server.url}/admin/#setup={setupCode(server)}"
    expect(visit(f"{server.url}/admin/").get_by_text("There is no admin yet. Open the set-up link")).to_be_visible()
    expect(visit(link + "x").get_by_text("This link is from an earlier start")).to_be_visible()
    page = visit(link)
    expect(button(page, "Create the admin")).to_be_visible()
    page.reload()
    enter(page, "Root", "Create the admin")
    go(page, "Rooms")
    page.goto(link)
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    late = visit(link)
    expect(late.get_by_text("The first admin has been set up.")).to_be_visible()
    enter(late, "Root", "Log in")
    go(late, "Users")


def tokenOf(page):
    return page.evaluate("history.state.session.token")


def test_a_games_page_finds_no_token_and_gets_no_window(serve, console):
    server = serve()
    page = console(server)
    go(page, "Users")
    page.reload()
    expect(page.get_by_role("heading", name="Users")).to_be_visible()
    token = tokenOf(page)
    page.goto(f"{server.url}/pixel/")
    look = """() => JSON.stringify([sessionStorage, localStorage, document.cookie, name, history.state,
      navigation.entries().map((each) => [each.url, each.getState()])])"""
    seen = page.evaluate(look)
    assert "#users" in seen and token not in seen and setupCode(server) not in seen
    with page.context.expect_page() as opened:
        page.evaluate("() => { window.handle = open('/admin/') }")
    expect(button(opened.value, "Log in")).to_be_visible()
    assert page.evaluate("handle.closed")
    page.go_back()
    expect(page.get_by_role("heading", name="Users")).to_be_visible()


def test_a_logout_while_offline_is_finished_later(serve, browser, tmp_path):
    server = serve(writeFair(tmp_path))
    Admin(server).setUp()
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/admin/#playground")
        for isTabClosed in (False, True):
            enter(page, "Root", "Log in")
            expect(button(page, "Connect")).to_be_visible()
            admin = Admin(server, tokenOf(page))
            context.set_offline(True)
            button(page, "Log out").click()
            expect(page.get_by_text("has not confirmed your logout")).to_be_visible()
            assert admin.get("zones")
            if isTabClosed:
                page.close()
                page = context.new_page()
            with page.expect_response("**/sessions/end"):
                context.set_offline(False)
                if isTabClosed:
                    page.goto(f"{server.url}/admin/")
            expect(page.get_by_text("has not confirmed your logout")).to_be_hidden()
            assert admin.refusal("GET", "zones") == (401, "notLoggedIn")


def test_the_playground_follows_its_player_between_nodes_from_the_consoles_own_listener(console, tmp_path):
    with Cluster(tmp_path, writeFair(tmp_path, origins=[], listen={"admin": "9080"})) as cluster:
        near, far = cluster.nodes
        url, port = near.waitFor(r"(http://\S+:(\d+))/admin/#setup=").groups()
        page = console(SimpleNamespace(url=url, waitFor=near.waitFor))
        admin = Admin(SimpleNamespace(port=int(port)), tokenOf(page))
        expect(page.get_by_text("on 2 nodes")).to_be_visible()
        for node in admin.get("status")["nodes"]:
            name = "Far" if node["url"] == far.wsUrl else "Near"
            admin.post("zones/fair/rooms", name=name, extension="Stall", node=node["id"])
        go(page, "Playground")
        button(page, "Connect").click()
        for count, (name, node) in enumerate((("Far", far), ("Near", near)), 1):
            page.get_by_label("Room", exact=True).fill(name)
            button(page, "Join").click()
            expect(page.get_by_role("log")).to_contain_text(f"Moving to {node.wsUrl}")
            page.get_by_label("Command").select_option("buy (Stall)")
            page.get_by_label("count").fill(str(count))
            button(page, "Send").click()
            expect(page.get_by_role("log")).to_contain_text(f'"ok":[{count},"small",null]')
            expect(button(page, "Join")).to_be_enabled()
        expect(page.locator("main .problem:visible")).to_have_count(0)
        page.close()
        foreign = {"origin": url}
        assert fetch(far, f"/ws?adminSession={'0' * 64}", headers=foreign).status == 403


def test_the_handlers_show_a_tick_s_overruns(serve, tmp_path, console):
    server = serve(writeHerd(tmp_path))
    client = RawClient(server).join("Ada", "farm")
    client.request("call", {"seconds": 0.5}, cmd="stall")
    server.waitFor("cannot keep up")
    client.leave()
    client.readToEnd()
    page = console(server)
    go(page, "Handlers")
    expect(page.get_by_role("columnheader").last).to_have_text("Overruns")
    lastCell = page.get_by_role("cell").last
    expect(page.get_by_role("row", name="Herd.tick").locator(lastCell)).to_have_text(re.compile(r"^[1-9]\d*$"))
    expect(page.get_by_role("row", name="Herd.stall").locator(lastCell)).to_have_text("")
