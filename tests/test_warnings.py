"""What the header and standard error say, and what they keep for --format=info."""
from __future__ import annotations

from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import OPSTACK, Case
from lib.perfdata import BASE, Recording

LIBRARY = 2 * BASE


class Warnings(Case):
    def start(self, *events: pd.Event) -> None:
        self.program = Elf().text(0x401000, ["main", "work", "last"])
        self.recording = Recording(*events)
        self.recording.mmap(self.program.save(self.dir / "app"))
        self.recording.mmap("/gone/libx.so", LIBRARY)
        self.main, self.work = (BASE + self.program.key(name) for name in ("main", "work"))

    def said(self, *words: str) -> list[str]:
        """The header after its first line, and standard error."""
        self.recording.save(self.dir / "perf.data")
        done = self.call(OPSTACK, *words)
        lines = done.stdout.decode().split("\n\n")[0].splitlines()[1:] + done.stderr.decode().splitlines()
        return [line for line in lines if ": " in line]

    def test_unnamed_code_from_one_percent(self) -> None:
        for count, lines in (9, 0), (10, 1):
            self.start()
            self.recording.sample(self.work, self.main, count=1000 - count)
            self.recording.sample(LIBRARY + 64, self.main, count=count)
            for words in map(str.split, ("", "-l", "--format=tree", "-o out.svg", "-o out.json")):
                self.assertEqual(len(self.said(*words)), lines, words)
            self.assertEqual(self.call(OPSTACK, "-n").stderr.count(b"libx.so"), lines)
            self.assertEqual(self.opstack("--format=info").count(f"libx.so: {count} samples"), 1)
            self.assertEqual(self.report().kinds, {"missing-file"})

    def test_what_is_slight_in_the_profile_may_be_grave_in_the_report(self) -> None:
        self.start()
        self.recording.sample(self.main, self.main, count=1000)
        self.recording.sample(LIBRARY + 64, self.work, self.main)
        self.assertEqual((len(self.said()), len(self.said("--focus=work"))), (0, 1))

    def test_a_missing_caller_counts_by_what_is_below_it(self) -> None:
        for count, lines in (1, 0), (100, 1):
            self.start()
            self.recording.sample(self.work, self.main, count=1000)
            self.recording.sample(self.work, LIBRARY + 64, self.main, count=count)
            self.assertEqual(len(self.said()), lines)

    def test_stacks_count_by_their_weight_too(self) -> None:
        for count, period, lines in (19, 1, 0), (20, 1, 1), (1, 500, 1):
            self.start()
            self.recording.sample(self.work, self.main, count=1000 - count)
            self.recording.sample(self.work, count=count, period=period)
            self.assertEqual(["broken stacks" in line for line in self.said()], [True] * lines)

    def test_loss_is_always_said_and_once(self) -> None:
        self.start()
        self.recording.sample(self.work, self.main, count=1000)
        self.recording.side_band(2, self.recording.words([1, 3]))
        self.assertEqual(self.said(), [])
        self.assertIn(", 3 lost", self.opstack())
        self.assertRegex("".join(self.said("-o", "out.json")), "3 lost samples")
        self.recording.side_band(2, self.recording.words([1, 30]))
        self.assertRegex("\n".join(self.said()), "^perf.data: 33 lost samples.*larger -m.*$")

    def test_damage_is_always_said_and_once(self) -> None:
        done = self.call(OPSTACK, self.write("in", "main;work 1\n" * 5000 + "?\n"))
        self.assertEqual((done.stdout.count(b"line 5001"), done.stderr), (1, b""))

    def test_binaries_are_asked_for_only_if_one_is_missing(self) -> None:
        for address, is_missing in (BASE + 0x1048, False), (LIBRARY + 64, True):
            self.start(pd.Event(fields=pd.USUAL | pd.REGS | pd.STACK, registers=0x180))
            self.recording.sample(address, raw_chain=[], tail=self.recording.dump([0x7000, address], bytes(8), 2))
            self.assertEqual(["supply the binaries" in line for line in self.said() if "cut short" in line], [is_missing])

    def test_bare_addresses_get_a_cure(self) -> None:
        self.assertIn("stop the tracer first", self.opstack(self.write("in", "@[\n    0x55d0c0de1234\n    0x55d0c0de2345\n]: 5\n")))

    def test_a_slight_mismatch_is_not_said(self) -> None:
        self.write("old", "main;work 1000\n")
        for count in 1, 50:
            self.assertEqual("No match" in self.opstack("--base=old", self.write("new", f"main;work 1000\nmain;new {count}\n")), count == 50)
