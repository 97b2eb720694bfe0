"""Drives Firefox by WebDriver BiDi, since Playwright drives only a Firefox of its own."""

import itertools
import json
import os
import re
import signal
import subprocess
from contextlib import ExitStack, contextmanager

from websockets.sync.client import connect

from .programs import requireProgram

PREFERENCES = {
    # It would call its makers.
    "network.dns.disabled": True,
    # These save CPU.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "layout.frame_rate": 5,
    "ui.prefersReducedMotion": 1,
    "browser.newtab.preload": False,
}
UNTIL = """async () => {
  for (const end = performance.now() + 30000; performance.now() < end; await new Promise((go) => setTimeout(go, 50))) {
    if (%s) return true;
  }
  throw new Error(document.body.innerText);
}"""


class Firefox:
    def __init__(self, profile):
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        program = requireProgram("firefox-esr", "firefox")
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        self._process = subprocess.Popen(
            [*command, "about:blank"],
            env=os.environ | {"HOME": str(profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._stack = ExitStack()
        self._stack.callback(self._kill)
        self._ids = itertools.count()
        self.errors = []

    def __enter__(self):
        try:
            url = next(found[0] for line in self._process.stderr if (found := re.search(r"ws://\S+", line)))
            opening = connect(f"{url}/session", proxy=None, ping_interval=None, open_timeout=60)
            self._socket = self._stack.enter_context(opening)
            self.send("session.new", capabilities={})
            self.send("session.subscribe", events=["log.entryAdded"])
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def _kill(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process.stderr.close()

    def send(self, method, **params):
        id = next(self._ids)
        self._socket.send(json.dumps({"id": id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60))).get("id") != id:
            if message.get("params", {}).get("type") == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    @contextmanager
    def frozen(self):
        """As on a phone in a pocket: no script runs and nothing is read, but the sockets stay open."""
        os.killpg(self._process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self._process.pid, signal.SIGCONT)


class Tab:
    def __init__(self, firefox):
        self._firefox = firefox
        self._id = firefox.send("browsingContext.create", type="tab")["context"]

    def _send(self, verb, **params):
        return self._firefox.send(f"browsingContext.{verb}", context=self._id, **params)

    def goto(self, url):
        self._send("navigate", url=url, wait="complete")

    def reload(self):
        self._send("reload", wait="complete")

    def goThroughHistory(self, steps):
        self._send("traverseHistory", delta=steps)

    def close(self):
        self._send("close")

    def evaluate(self, function, *arguments):
        """Calls a function in the page. Its arguments and its result are JSON."""
        expression = f"(async () => JSON.stringify((await ({function})(...{json.dumps(arguments)})) ?? null))()"
        target = {"context": self._id}
        outcome = self._firefox.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return json.loads(outcome["result"]["value"])

    def waitUntil(self, condition):
        self.evaluate(UNTIL % condition)

    def click(self, selector, across=0.5, down=0.5):
        box = self.evaluate("(selector) => document.querySelector(selector).getBoundingClientRect()", selector)
        place = {"x": round(box["x"] + across * box["width"]), "y": round(box["y"] + down * box["height"])}
        steps = [{"type": kind, "button": 0, **place} for kind in ("pointerMove", "pointerDown", "pointerUp")]
        actions = [{"type": "pointer", "id": "mouse", "actions": steps}]
        self._firefox.send("input.performActions", context=self._id, actions=actions)
