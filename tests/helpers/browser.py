"""Headless Chromium, driven with real clicks and keys through its debugging pipe."""
import base64
import json
import os
import select
import subprocess
from pathlib import Path

from harness import tool

PATIENCE = 120  # seconds
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}
# What a script given to Browser.value can call.
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const find = (selector, text) => all(selector).find((node) => node.textContent.startsWith(text));
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
"""
SETTLED = "do await frame(); while (document.querySelector('[aria-busy=true]'));"


class Browser:
    """One tab. A start is costly, so tests share it. An error in a page fails the test."""

    def __init__(self, directory):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-sync", "--disable-background-networking", "--disable-component-update",
                 "--remote-debugging-pipe", f"--user-data-dir={directory}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null </dev/null', "sh", tool("chromium"),
             *flags, "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.process.stdout.close()

    def _receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self._receive()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, method):
        """The events of this kind since the page was loaded."""
        return [event["params"] for event in self.events if event["method"] == method]

    def value(self, script=""):
        """What the body of an async function returns, once the page is idle."""
        result = self.call("Runtime.evaluate", awaitPromise=True, returnByValue=True,
                           expression=f"(async () => {{ {HELPERS} {SETTLED} {script} }})()")
        assert "exceptionDetails" not in result, result
        assert not self.seen("Runtime.exceptionThrown"), self.seen("Runtime.exceptionThrown")
        return result["result"].get("value")

    def _load(self, method, **params):
        self.events.clear()
        self.call(method, **params)
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def open(self, page="page.html", view="", width=1280, scheme="light"):
        self._load("Page.navigate", url="about:blank")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=844,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._load("Page.navigate", url=Path(page).resolve().as_uri() + view)
        self.value()

    def reload(self):
        self._load("Page.reload")

    def back(self):
        self.value("await new Promise((done) => { onpopstate = done; history.back(); })")

    def view(self):
        return self.value("return location.hash")

    def texts(self, selector):
        return self.value(f"return all({selector!r}).map((node) => node.textContent)")

    def cells(self, selector):
        return self.value(f"""return all({selector!r} + ' tbody tr').map(
            (row) => [...row.cells].map((cell) => cell.textContent))""")

    def click(self, selector, text=""):
        """Presses the mouse on the first such element whose text starts with `text`."""
        x, y = self.value(f"""
            const node = find({selector!r}, {json.dumps(text)});
            node.scrollIntoView({{ block: 'center' }});
            await frame();
            const box = node.getClientRects()[0];
            return [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2];""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key,
                          windowsVirtualKeyCode=KEY_CODES[key], text="\r" * (key == "Enter"))

    def type(self, selector, *pieces):
        """Replaces the text of a box, piece by piece."""
        self.value(f"all({selector!r})[0].focus(); all({selector!r})[0].select()")
        for piece in pieces:
            self.call("Input.insertText", text=piece)

    def photograph(self, path, whole=True):
        width, height = self.value("return [innerWidth, document.documentElement.scrollHeight]")
        area = {"clip": {"x": 0, "y": 0, "width": width, "height": height, "scale": 1},
                "captureBeyondViewport": True} if whole else {}
        picture = self.call("Page.captureScreenshot", **area)["data"]
        Path(path).write_bytes(base64.b64decode(picture))
