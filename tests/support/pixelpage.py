"""Uses the page of the pixel board."""

from playwright.sync_api import expect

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


def expectPixels(page, pixels, size=(32, 32)):
    page.wait_for_function(SHOWS, arg=[sorted(map(list, pixels)), *size])


def centre(page, x, y, size=(32, 32)):
    box = page.locator("canvas").bounding_box()
    return {"x": box["x"] + (x + 0.5) * box["width"] / size[0], "y": box["y"] + (y + 0.5) * box["height"] / size[1]}


def drag(page, start, end, button="left", size=(32, 32)):
    page.mouse.move(**centre(page, *start, size))
    page.mouse.down(button=button)
    page.mouse.move(**centre(page, *end, size))
    page.mouse.up(button=button)


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")
