"""Times the HTML report in Chromium."""
from __future__ import annotations

import statistics
import time
from pathlib import Path
from typing import Callable

from lib.browser import Browser

# From the last input to the end of the frame that shows its result.
STOPWATCH = """for (const kind of ["pointerup", "keydown"]) addEventListener(kind, ({ timeStamp }) => {
  requestAnimationFrame(() => setTimeout(() => (window.took = performance.now() - timeStamp)));
}, true)"""


def actions(browser: Browser) -> list[tuple[str, Callable[[], None]]]:
    def key(name: str) -> Callable[[], None]:
        return lambda: browser.press(name)

    def narrow(view: str, start: float) -> list[tuple[str, Callable[[], None]]]:
        if browser.each("#timeline[hidden]"):
            return []
        return [(f"drag, {view}", lambda: browser.drag("#lanes", start, start + 0.8))]

    steps = [*narrow("flame", 0.01), ("choose", lambda: browser.click("#hottest-list-1")), ("invert", key("i")), *narrow("inverted", 0.02),
             ("invert", key("i")), ("fold", key("r")), ("fold", key("r")), ("focus", key("f")), ("hide", key("h")), ("clear", key("Escape"))]
    for number, view in enumerate(["functions", "callers", "tree", "graph", "source", "instructions"], 2):
        steps += [(f"open {view}", key(str(number))), *narrow(view, 0.02 * number)]
    return steps + [("thread", lambda: browser.click("#track-names button"))] * bool(narrow("", 0))


def time_page(page: Path, runs: int = 5) -> tuple[float, dict[str, float]]:
    """The median seconds to open it, and for each action."""
    browser, openings = Browser(), []
    taken: dict[str, list[float]] = {}
    for _ in range(runs):
        start = time.perf_counter()
        browser.open(page, size=(1920, 1080))
        openings.append(time.perf_counter() - start)
        browser.ask(STOPWATCH)
        for name, act in actions(browser):
            act()
            taken.setdefault(name, []).append(browser.ask("took") / 1000)
    browser.close()
    return statistics.median(openings), {name: statistics.median(times) for name, times in taken.items()}
