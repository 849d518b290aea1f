"""Debian's stock Firefox, driven by WebDriver BiDi. Playwright drives only a build of its own."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

from tests.services import wait_for
from tests.shared import missing

# With no names and no proxy, Firefox reaches only the numeric address that a test gives it.
PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
"""
# WebDriver's codes for the keys that are no characters.
KEYS = {
    "\n": "\ue006",
    "Enter": "\ue006",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "PageDown": "\ue00f",
    "ArrowDown": "\ue015",
}


@contextmanager
def firefox_page(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or missing("Firefox")
    profile.mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]

    def announced():
        assert process.poll() is None
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return json.loads((profile / "WebDriverBiDiServer.json").read_text())

    # Without this, a released Firefox ignores the preference for its settings server.
    environment = {**os.environ, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with subprocess.Popen([program, *options], env=environment) as process:
        try:
            port = wait_for(announced, "Firefox")["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as socket:
                yield (page := Page(socket))
        finally:
            process.kill()
    assert page.errors == []


class Page:
    """A few of the methods of Playwright's page, so that one test runs in either browser."""

    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        # The first tab leaves the focus in the address bar.
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self.keyboard = Keyboard(self._perform)

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def add_init_script(self, script):
        self._call("script.addPreloadScript", functionDeclaration=f"() => {{ {script} }}")

    def evaluate(self, expression):
        reply = self._call(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def click(self, selector):
        locator = {"type": "css", "value": selector}
        found = self._call("browsingContext.locateNodes", context=self._context, locator=locator)
        (element,) = found["nodes"]
        origin = {"type": "element", "element": {"sharedId": element["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        button = [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *button])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def _call(self, method, **parameters):
        self._socket.send(
            json.dumps({"id": next(self._ids), "method": method, "params": parameters})
        )
        while (message := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


class Keyboard:
    def __init__(self, perform):
        self._perform = perform

    def press(self, chord):
        self._perform("key", _strokes(chord.split("+")))

    def type(self, text):
        self._perform("key", [stroke for key in text for stroke in _strokes([key])])


def _strokes(keys):
    moves = [("keyDown", key) for key in keys] + [("keyUp", key) for key in reversed(keys)]
    return [{"type": move, "value": KEYS.get(key, key)} for move, key in moves]
