"""Opens the HTML report in Chromium, and holds its figures equal to those of the command that it shows."""
from __future__ import annotations

import re
import shlex
from collections import Counter
from typing import Any
from urllib.parse import urlencode

from .browser import Browser
from .harness import Case, Report, Word, needs

# Only the rows in sight exist, so this scrolls through the list.
ALL_ROWS = """(() => {
  const list = document.querySelector("%s .rows"), rows = [];
  for (let top = 0; top < list.scrollHeight; top += list.clientHeight) {
    list.scrollTop = top;
    list.dispatchEvent(new Event("scroll"));
    for (const row of list.querySelectorAll(".row")) {
      rows[row.ariaPosInSet - 1] = {
        text: (row.querySelector(".name") ?? row.lastChild).textContent, name: row.querySelector(".name")?.title, all: row.textContent,
        figures: [...row.querySelectorAll(".figure")].map((cell) => cell.dataset.figure.split(" ").map(Number)),
      };
    }
  }
  list.scrollTop = 0;
  list.dispatchEvent(new Event("scroll"));
  return rows;
})()"""


def plain(label: str) -> str:
    """Without what the JSON has in other fields."""
    return re.sub(r"( \(inlined\))?( \{tid .*\})?$", "", label)


class PageCase(Case):
    @needs("chromium")
    def setUp(self) -> None:
        super().setUp()
        self.browser = Browser()
        self.addCleanup(self.browser.close)

    def make(self, *words: Word, **selection: Any) -> None:
        self.opstack(*words, "-o", "report.html")
        self.visit(**selection)

    def visit(self, **selection: Any) -> None:
        self.browser.open(self.dir / "report.html", urlencode(selection, doseq=True))

    def text(self, selector: str) -> str:
        return " ".join(self.browser.each(selector))

    def rows(self, selector: str) -> list[dict[str, Any]]:
        return list(self.browser.ask(ALL_ROWS % selector))

    def weights(self, selector: str, column: int = 0) -> list[tuple[str, int]]:
        return [(row["text"].strip(), row["figures"][column][0]) for row in self.rows(selector)]

    def answer_of_command(self) -> Report:
        """What the page's command gives as JSON. The table must be the view, in its usual order."""
        words = shlex.split(self.text("#command"), comments=True)
        self.assertEqual((words[0], words[-1]), ("opstack", "-l"))
        return Report(self.opstack(*words[1:-1], "--format=json"))

    def assert_figures_are_opstacks(self) -> Report:
        """Those of the table, and the arcs of the function that is beside it."""
        report = self.answer_of_command()
        sides = ["", "base_"] if "base_weight" in report.data else [""]
        shown: Counter[Any] = Counter()
        for row in self.rows("#functions"):
            for kind, figure in zip(("self", "total"), row["figures"]):
                shown.update({(plain(row["name"]), f"{side}{kind}"): weight for side, weight in zip(sides, figure)})
        known: Counter[Any] = Counter()
        for node in report.nodes:
            for side in sides:
                total = "self" if node["image"] == node["name"] == "[unknown]" else "total"
                known[node["name"], f"{side}self"] += node[f"{side}self_weight"]
                known[node["name"], f"{side}total"] += node[f"{side}{total}_weight"]
        self.assertEqual(dict(+shown), dict(+known), self.text("#command"))
        self.assert_arcs_are(report)
        self.assertEqual(self.browser.complaints(), [])
        return report

    def assert_arcs_are(self, report: Report) -> None:
        names = {node["id"]: node["name"] for node in report.nodes}
        centre = plain(self.browser.each("#centre .name", "e.title")[0].removesuffix("  in total"))
        for selector, own, other in ("#callers", "callee", "caller"), ("#callees", "caller", "callee"):
            known = [(names[arc[other]], arc["weight"]) for arc in report.data["arcs"] if names[arc[own]] == centre]
            if list(names.values()).count(centre) == 1:
                self.assertCountEqual([(plain(row["name"]), row["figures"][0][0]) for row in self.rows(selector)], known)
