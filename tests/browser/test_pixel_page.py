import re

from playwright.sync_api import expect

from support.processes import ROOT

PHONE = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}

# Reads the canvas itself, so it checks what the player sees: a lit cell is orange, and so has little blue.
SHOWS = """([expected, width, height]) => {
  const canvas = document.querySelector("canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const lit = [];
  for (let x = 0; x < width; x++) {
    for (let y = 0; y < height; y++) {
      const row = Math.floor(((y + 0.5) * canvas.height) / height);
      const at = 4 * (row * canvas.width + Math.floor(((x + 0.5) * canvas.width) / width));
      if (data[at + 3] === 0) return false;
      if (data[at] - data[at + 2] > 100) lit.push([x, y]);
    }
  }
  return JSON.stringify(lit) === JSON.stringify(expected);
}"""


def submitName(page, nick):
    page.get_by_label("Your name").fill(nick)
    page.get_by_role("button", name="Join", exact=True).click()


def join(visit, server, nick, **options):
    page = visit(f"{server.url}/pixel/", **options)
    submitName(page, nick)
    expect(page.get_by_role("status")).to_have_text("Connected")
    return page


def centre(page, x, y, size=(32, 32)):
    box = page.locator("canvas").bounding_box()
    return {"x": box["x"] + (x + 0.5) * box["width"] / size[0], "y": box["y"] + (y + 0.5) * box["height"] / size[1]}


def drag(page, start, end, button="left", size=(32, 32)):
    page.mouse.move(**centre(page, *start, size))
    page.mouse.down(button=button)
    page.mouse.move(**centre(page, *end, size))
    page.mouse.up(button=button)


def expectPixels(page, pixels, size=(32, 32)):
    page.wait_for_function(SHOWS, arg=[sorted(map(list, pixels)), *size])


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def test_a_drawing_reaches_the_room_and_a_late_joiner(serve, visit):
    server = serve()
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    drag(ada, (0, 0), (34, 34))
    diagonal = {(n, n) for n in range(32)}
    expectPixels(bob, diagonal)

    drag(bob, (0, 0), (3, 3), button="right")
    bob.get_by_label("Erase").check()
    drag(bob, (31, 31), (31, 31))
    remaining = {(n, n) for n in range(4, 31)}
    expectPixels(ada, remaining)
    expectPixels(join(visit, server, "Cy"), remaining)

    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob", "Cy"])
    bob.close()
    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Cy"])


def test_a_finger_and_the_keyboard_draw_too(serve, visit):
    server = serve()
    phone, desk = join(visit, server, "", **PHONE), join(visit, server, "Bob")
    expect(phone.get_by_role("listitem").first).to_have_text(re.compile(r"[A-Za-z]{12} \(you\)"))
    assert phone.evaluate("document.documentElement.scrollWidth") == 360

    screen = phone.context.new_cdp_session(phone)
    for phase, points in ("Start", [centre(phone, 2, 20)]), ("Move", [centre(phone, 2, 5)]), ("End", []):
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points})
    line = {(2, y) for y in range(5, 21)}
    expectPixels(desk, line)

    desk.mouse.move(**centre(desk, 16, 16))
    for key in ("Space", "ArrowRight", "ArrowRight", "Shift+ArrowDown", "Shift+ArrowDown", "Space"):
        desk.keyboard.press(key)
    expectPixels(phone, line | {(16, 16), (18, 16), (18, 17)})


def test_markup_in_names_and_chat_stays_text(serve, visit):
    server = serve()
    ada, bob = join(visit, server, "<b>Ada</b>"), join(visit, server, "Bob")
    say(ada, "<img src=x> &amp; hello")
    expect(bob.get_by_role("log")).to_contain_text("<b>Ada</b> <img src=x> &amp; hello")
    expect(bob.locator("main img, main b")).to_have_count(0)

    say(ada, "long " * 1000)
    expect(ada.get_by_role("log")).to_contain_text("Not sent")
    expect(ada.get_by_label("Message")).to_have_value(re.compile("long long"))


def test_the_front_page_leads_to_the_board_where_a_taken_name_is_explained(serve, visit):
    server = serve()
    join(visit, server, "Ada")
    page = visit(server.url)
    page.locator("a[href$='pixel/']").click()
    submitName(page, "ADA")
    expect(page.get_by_role("alert")).to_have_text("That name is taken. Try another.")
    submitName(page, "Bob")
    expect(page.get_by_role("listitem")).to_have_text(["Ada", "Bob (you)"])


def test_a_stopped_server_is_shown_and_there_is_a_way_back(serve, visit):
    server = serve()
    page = join(visit, server, "Ada")
    server.stop()
    expect(page.get_by_role("status")).to_have_text("Disconnected")
    expect(page.locator("#offline")).to_contain_text("The server has stopped.")
    expect(page.get_by_label("Message")).to_be_disabled()
    page.get_by_role("button", name="Join again").click()
    expect(page.locator("#offline")).to_contain_text("can't be reached")

    server.start()
    page.get_by_role("button", name="Join again").click()
    expect(page.get_by_role("status")).to_have_text("Connected")
    expect(page.get_by_role("listitem")).to_have_text(["Ada (you)"])
    drag(page, (1, 2), (1, 2))
    expectPixels(join(visit, server, "Bob"), {(1, 2)})


def test_coming_back_to_a_name_in_use_offers_another(serve, visit):
    server = serve()
    page = join(visit, server, "Ada")
    server.kill()
    server.start()
    join(visit, server, "Ada")
    page.get_by_role("button", name="Join again").click()
    expect(page.get_by_role("alert")).to_contain_text("That name is in use")
    submitName(page, "Ada 2")
    expect(page.get_by_role("listitem")).to_have_text(["Ada", "Ada 2 (you)"])


def test_the_board_takes_its_shape_from_the_server(serve, visit, tmp_path):
    config = tmp_path / "wide.yaml"
    config.write_text("zones: {pixel: {extensions: {lobby: {use: pixelBoard, settings: {width: 12, height: 5}}}}}")
    server = serve(config)
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    box = ada.locator("canvas").bounding_box()
    assert round(box["width"] / box["height"], 1) == 2.4
    drag(ada, (10, 4), (11, 4), size=(12, 5))
    expectPixels(bob, {(10, 4), (11, 4)}, size=(12, 5))


def test_the_manuals_sample_logs_what_the_manual_says(serve, visit):
    manual = (ROOT / "docs/clients.md").read_text("utf-8")
    [(code, output)] = re.findall(r"```js\n(.*?)```\s+```output\n(.*?)```", manual, re.S)
    page = visit(f"{serve().url}/pixel/")
    logged = []
    page.on("console", lambda message: logged.append(message.text))
    with page.expect_console_message(lambda message: message.text == "finished"):
        page.add_script_tag(type="module", content=code + "console.log('finished');")
    assert logged == [*output.splitlines(), "finished"]
