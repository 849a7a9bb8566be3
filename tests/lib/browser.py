"""Drives Chromium through the DevTools protocol, over a pipe."""
from __future__ import annotations

import base64
import fcntl
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--remote-debugging-pipe", *["--no-sandbox"] * (os.geteuid() == 0)]
SETTLED = """new Promise((done) => {
  const look = () => requestAnimationFrame(() => (document.body?.ariaBusy === "false" ? setTimeout(done) : look()));
  look();
})"""
SHIFT, CONTROL = 8, 2


class Browser:
    def __init__(self) -> None:
        self.home = tempfile.TemporaryDirectory(prefix="opstack-browser-", ignore_cleanup_errors=True)
        (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (its_input, its_output)]
        self.process = subprocess.Popen(["bash", "-c", f'exec chromium "$@" 3<&{ends[0]} 4>&{ends[1]}', "bash", *FLAGS,
                                         f"--user-data-dir={self.home.name}"], pass_fds=ends, stderr=subprocess.DEVNULL)
        for end in (its_input, its_output, *ends):
            os.close(end)
        self.commands, self.answers = open(commands, "wb"), open(answers, "rb", buffering=0)
        self.unread, self.sent = b"", 0
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.session = {}
        self.send("Browser.close")
        self.process.wait()
        self.commands.close()
        self.answers.close()
        self.home.cleanup()

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = self.answers.read(1 << 20)
            if not more:
                raise EOFError("Chromium has gone")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method: str, **params: Any) -> Any:
        self.sent += 1
        self.commands.write(json.dumps({"id": self.sent, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.commands.flush()
        while (message := self.receive()).get("id") != self.sent:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def ask(self, expression: str) -> Any:
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"].get("exception", {}).get("description"))
        return answer["result"].get("value")

    def load(self, address: str) -> None:
        self.events.clear()
        self.send("Page.navigate", url=address)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.receive()

    def open(self, page: Path, fragment: str = "", size: tuple[int, int] = (1600, 1000), scheme: str = "light") -> None:
        self.load("about:blank")
        self.send("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.load(f"{page.resolve().as_uri()}#{fragment}")
        self.ask(SETTLED)

    def each(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        return list(self.ask(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => ({expression}))"))

    def place(self, selector: str, text: str = "") -> dict[str, float]:
        """Of the first such element that holds the TEXT."""
        found = self.each(selector, "[e.textContent, e.getBoundingClientRect().toJSON()]")
        return dict(next(box for own, box in found if text in own and box["width"]))

    def mouse(self, kind: str, x: float, y: float, **more: Any) -> None:
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **{"button": "left", "clickCount": 1, **more})

    def click_at(self, x: float, y: float, times: int = 1, modifiers: int = 0) -> None:
        for count in range(times):
            for kind in "Pressed", "Released":
                self.mouse(kind, x, y, clickCount=count + 1, modifiers=modifiers)
        self.ask(SETTLED)

    def click(self, selector: str, text: str = "", modifiers: int = 0) -> None:
        box = self.place(selector, text)
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, modifiers=modifiers)

    def drag(self, selector: str, start: float, end: float) -> None:
        """From one part of the element's width to another."""
        box = self.place(selector)
        for kind, part in ("Pressed", start), ("Moved", end), ("Released", end):
            self.mouse(kind, box["x"] + box["width"] * part, box["y"] + 5)
        self.ask(SETTLED)

    def press(self, *keys: str, modifiers: int = 0) -> None:
        codes = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
        for key in keys:
            text = "\r" if key == "Enter" else key * (len(key) == 1)
            for kind in "keyDown", "keyUp":
                self.send("Input.dispatchKeyEvent", type=kind, key=key, text=text, modifiers=modifiers, windowsVirtualKeyCode=codes.get(key, 0))
            self.ask(SETTLED)

    def travel(self, steps: int) -> None:
        """Back, or forward."""
        self.ask(f"new Promise((done) => (addEventListener('popstate', () => done()), history.go({steps})))")
        self.ask(SETTLED)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    def complaints(self) -> list[Any]:
        """Since the page was opened: exceptions, refusals by its policy, and requests other than for itself."""
        self.ask("0")
        kinds = "Runtime.exceptionThrown", "Log.entryAdded", "Network.requestWillBeSent"
        return [event["params"] for event in self.events if event["method"] in kinds and event["params"].get("type") != "Document"]
