"""Drafts in Firefox, which gives each local file an origin of its own. It is driven by WebDriver BiDi."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import websocket

from fedkg.report.export import export_suggestions
from tests.report.pages import SUGGESTIONS

STATES = "[...document.querySelectorAll('.card')].map(card => card.dataset.state).join(' ')"
DRAFT = "document.getElementById('draft').textContent"
PATIENCE = 120


class Firefox:
    def __init__(self, address):
        self._socket = websocket.create_connection(f"{address}/session", PATIENCE, suppress_origin=True)
        self.call("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path):
        tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.navigate", context=tab, url=path.as_uri(), wait="complete")
        return tab

    def press(self, tab, keys):
        self.call("browsingContext.activate", context=tab)
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call(
            "input.performActions", context=tab, actions=[{"type": "key", "id": "k", "actions": strokes}]
        )

    def expect(self, tab, expression, value):
        deadline = time.monotonic() + PATIENCE
        while True:
            reply = self.call(
                "script.evaluate", expression=expression, target={"context": tab}, awaitPromise=False
            )
            if reply["result"]["value"] == value:
                return
            assert time.monotonic() < deadline, reply
            time.sleep(0.1)


@contextmanager
def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test needs Firefox on PATH. On Debian: apt-get install firefox-esr"
    profile.mkdir(exist_ok=True)
    preferences = {"network.dns.disabled": True, "toolkit.telemetry.enabled": False, "network.proxy.type": 0}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            browser = Firefox(
                next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            )
            yield browser
            browser.call("browser.close")
            process.communicate(timeout=PATIENCE)
        finally:
            process.kill()


def test_two_tabs_share_a_draft_that_outlasts_a_reload_and_a_restart(graph, tmp_path):
    report = tmp_path / "report.html"
    export_suggestions(report, SUGGESTIONS, graph)
    with firefox(tmp_path / "profile") as browser:
        one, other = browser.open(report), browser.open(report)
        browser.press(one, "ja")
        browser.press(other, "jjr")
        browser.expect(one, STATES, "accepted rejected undecided")
        browser.call("browsingContext.reload", context=other, wait="complete")
        browser.expect(other, STATES, "accepted rejected undecided")
    with firefox(tmp_path / "profile") as browser:
        tab = browser.open(report)
        browser.expect(tab, STATES, "accepted rejected undecided")
        browser.expect(tab, DRAFT, "Unsaved draft")
