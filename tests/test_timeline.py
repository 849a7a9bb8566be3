"""Threads over time, and phases."""
from __future__ import annotations

import random
import re
from typing import Callable

from lib.harness import Case

Moment = list[tuple[str, int, str]]  # what runs: a thread's name, its id and a stack


class Timeline(Case):
    def script(self, ticks: int, milliseconds: int, running: Callable[[int], Moment]) -> None:
        lines = []
        for tick in range(ticks):
            for comm, tid, stack in running(tick):
                frames = "".join(f"\t10 {name} (/app)\n" for name in reversed(stack.split(";")))
                lines.append(f"{comm} 1/{tid} {100 + tick * milliseconds / 1000:.6f}: {milliseconds}000000 cpu-clock:\n{frames}\n")
        self.write("in", "".join(lines))

    def phases(self, *words: str) -> list[tuple[str, str]]:
        text = self.opstack("in", "--format=timeline", *words)
        return re.findall(r"(?m)^[A-L]  (time:\S+) .*(?:\n +\S+ +\S+ +app +(\S+))?", text)

    def test_phases_and_the_words_that_select_them(self) -> None:
        self.script(3000, 1, lambda t: [] if 1700 <= t < 2200
                    else [("app", 1, "main;" + ("read" if t < 600 else "compute" if t < 1700 else "write"))])
        self.assertEqual(self.phases(), [("time:0-0.6", "read"), ("time:0.6-1.704", "compute"), ("time:1.704-2.196", ""), ("time:2.196-", "write")])
        self.assertEqual([self.report("in", word).selfs for word, name in self.phases() if name], [{"read": 600}, {"compute": 1100}, {"write": 800}])
        self.assertEqual(self.phases("time:0.5-1"), [("time:0.5-0.6", "read"), ("time:0.6-1", "compute")])
        self.assertEqual([name for _, name in self.phases("--ignore=compute")], ["read", "", "write"])

    def test_a_phase_is_known_by_its_callers_too(self) -> None:
        self.script(2000, 1, lambda t: [("app", 1, f"main;{'parse' if t < 1000 else 'emit'};helper;malloc")])
        self.assertRegex(self.opstack("in", "--format=timeline"), r"\nA  time:0-1 .* 100% under parse\n.*\nB  time:1- .* 100% under emit\n")

    def test_noise_makes_no_phases(self) -> None:
        for seed, ticks in enumerate((20, 100, 400, 2000, 20_000)):
            dice = random.Random(seed)
            self.script(ticks, 1, lambda _: [("app", 1, f"main;f{dice.randrange(3)};g{dice.randrange(2)}")] * (dice.random() < 0.7))
            self.assertEqual(len(self.phases()), 1, ticks)

    def test_rows(self) -> None:
        self.script(1000, 1, lambda t: [("ui", 2, "main")] + [("io", 3, "main")] * (t >= 500))
        rows = re.findall(r"(?m)^.{16}(\w+).* {5}(.{50})$", self.opstack("in", "--format=timeline", "-n").replace("▇", "█"))
        self.assertEqual(rows[:2], [("ui", "█" * 50), ("io", " " * 25 + "█" * 25)])

    def test_a_thousand_threads_for_an_hour_fit_a_page(self) -> None:
        self.script(3600, 1000, lambda t: [("main", 1, "main;poll")]
                    + [(f"worker-{n}", n, f"run;job{t // 200}") for n in (2 + t % 999, 2 + (t * 7 + 1) % 999)])
        text = self.opstack("in", "--format=timeline")
        self.assertRegex(text, r"main \(tid 1\) .*\n.* worker-\* \(999 threads\) ")
        self.assertLessEqual((text.count("\n"), max(map(len, text.splitlines()))), (60, 100))
        self.assertEqual({self.opstack("in", "--format=timeline", f"-j{jobs}") for jobs in (1, 5)}, {text})
        self.assertEqual(self.opstack("in", "--format=timeline", "--nodes=0").count("(tid "), 1000)

    def test_many_kinds_of_light_threads(self) -> None:
        self.script(400, 1, lambda t: [("abcdefgh"[t % 8] + "x", t, "main")])
        self.assertRegex(self.opstack("in", "--format=timeline"), r"ex \(50 threads\) .*\n.* 150 others ")

    def test_one_sample(self) -> None:
        self.script(1, 1, lambda _: [("app", 1, "main")])
        self.assertEqual(self.phases(), [("time:0-", "main")])

    def test_an_input_without_times_is_refused(self) -> None:
        self.assertIn("does not record when", self.refusal(self.write("in", "main 1\n"), "--format=timeline"))
