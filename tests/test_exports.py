"""The exports, as their real consumers read them."""
from __future__ import annotations

import re

from lib.harness import Case, needs

STACKS = {"main;parse;lib_read": 30, "main;emit;emit;lib_write": 50, "main;emit": 15, "main": 5, "parse;lib_read": 7}
SELFS = {"lib_write": 50, "lib_read": 37, "emit": 15, "main": 5}
TOTALS = {"main": 100, "emit": 65, "lib_write": 50, "parse": 37, "lib_read": 37}


class Exports(Case):
    @needs("callgrind_annotate")
    def test_callgrind(self) -> None:
        for profile in self.both_inputs(STACKS):
            self.opstack(profile, "-o", "callgrind.out")
            for inclusive, expected in (("no", SELFS), ("yes", TOTALS)):
                text = self.output("callgrind_annotate", "--threshold=100", f"--inclusive={inclusive}", "callgrind.out")
                self.assertRegex(text, r"107 .*PROGRAM TOTALS")
                self.assertEqual({name: int(n) for n, name in re.findall(r"(?m)^ *(\d+) .*\?\?\?:(\w+)", text) if int(n)}, expected)

    @needs("go")
    def test_pprof(self) -> None:
        for profile in self.both_inputs(STACKS):
            self.opstack(profile, "-o", "out.pb.gz")
            text = self.output("go", "tool", "pprof", "-top", "out.pb.gz")
            table = re.findall(r"(?m)^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\w+)$", text)
            self.assertEqual({name: int(own) for own, _, name in table if int(own)}, SELFS)
            self.assertEqual({name: int(total) for _, total, name in table}, TOTALS)

    def test_a_named_profile_travels_alone(self) -> None:
        reports = []
        for number, profile in enumerate(self.both_inputs(STACKS)):
            reports.append(self.opstack(profile, "--format=json"))
            self.opstack(profile, "-o", f"{number}.pb.gz")
        (self.dir / "app").unlink()
        (self.dir / "libx.so").unlink()
        self.assertEqual([self.opstack(f"{number}.pb.gz", "--format=json") for number in range(2)], reports)

    @needs("parallel")
    def test_a_thousand_files_in_one_call_or_in_batches(self) -> None:
        kinds = []
        for number in range(7):
            self.opstack(self.write("in", f"main;f{number};g{number % 3} {number + 1}\nmain 1\n"), "-o", "one.pb.gz")
            kinds.append((self.dir / "one.pb.gz").read_bytes())
        files = [self.write(f"hosts/{number}.pb.gz", kinds[number % 7]) for number in range(1000)]
        self.call("parallel", "--will-cite", "-N", "128", "opstack", "-o", "batch-{#}.pb.gz", "{}", ":::", *files)
        whole = self.opstack("--format=json", *files)
        self.assertEqual(self.opstack("--format=json", *self.dir.glob("batch-*")), whole)
        self.assertIn(f'"samples": {sum(number % 7 + 2 for number in range(1000))},', whole)
