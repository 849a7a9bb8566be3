"""`perf script` output and folded stacks as input."""
from __future__ import annotations

import gzip
import lzma
import random

from lib.harness import Case

FOLDED = "main;parse it;leaf_[k] 3\nmain;parse it 2\nmain;parse it 1\n"
SCRIPT = """\
Web Content 12/13 [001] 100.500000:       10 cycles:u:
\tffffffff81000010 copy+0x10 ([kernel.kallsyms])
\t          401000 std::f<int (*)(int)>(int) const+0x2 (inlined)
\t          401000 run(int, char)+0x2 (/opt/my app (deleted))
\t          400500 [unknown] (/opt/my app (deleted))

kworker/0:1 7/7 [000] 101.600000:       30 cycles:u:
\tffffffffc0000010 poll+0x1 (/lib/modules/1/net.ko.xz)
\t    7f0000000010 JS:*f (/tmp/perf-7.map)

dd 9/9 [000] 102.000000:       1 faults:
\t          401000 other (/bin/dd)
"""


def as_people_save_it(text: str) -> list[str]:
    lines = text.splitlines()
    return [text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text, "\n\n" + text.replace("\n", "\n\n"), text.rstrip(),
            "# a comment 1\n" + text + "# the end\n", "".join(line + " \n" for line in lines), text.replace("\t", "        ")]


class Text(Case):
    def test_folded(self) -> None:
        self.assertEqual(self.folded("-", stdin=FOLDED.encode()), {"main;parse it": 3, "main;parse it;leaf_[k]": 3})

    def test_offsets_are_dropped_unless_they_are_our_own(self) -> None:
        self.assertEqual(self.folded("-", stdin=b"main+0x1f;f+0x4300 1\nmain+0x2a;f+0x8 1\n"), {"main;f": 2})
        self.assertEqual(self.folded("-", stdin=b"main;gzip+0x4300 1\n"), {"main;gzip+0x4300": 1})

    def test_script(self) -> None:
        report = self.report(self.write("script", SCRIPT))
        self.assertEqual(report.by("total", "name", "image", "layer"), {
            ("copy", "vmlinux", "kernel"): 1, ("std::f<int (*)(int)>(int) const", "my app (deleted)", "apps"): 1,
            ("run(int, char)", "my app (deleted)", "apps"): 1, ("[my app (deleted)]", "my app (deleted)", "apps"): 1,
            ("poll", "net", "modules"): 1, ("JS:*f", "anon", "apps"): 1})
        self.assertEqual((report.data["event"], report.data["weight"]), ("cycles:u", 40))
        for tag, leaf in (("comm:Web Content", "copy"), ("tid:7", "poll"), ("cpu:1", "copy"), ("time:1-1.2", "poll"), ("event:faults", "other")):
            self.assertEqual(self.report("script", tag).selfs, {leaf: 1}, tag)

    def test_script_with_other_fields_or_no_chains(self) -> None:
        for heading in ("cc1 5 1.5: cycles:", "cc1 5 cycles:", "cc1 5 77 cycles:", "cc1 5 [002] 1.5:", "cc1 5"):
            self.assertEqual(self.folded("-", "comm:cc1", "tid:5", stdin=f"{heading}\n\t10 leaf (/a)\n\t20 main (/a)\n".encode()), {"main;leaf": 1})
        flat = b"      dd 5 1.5:   9 cycles:   4010 read+0x1 (/bin/dd)\n     cc1 6 1.6:   9 cycles:   4020 parse (/cc1)\n"
        self.assertEqual(self.folded("-", stdin=flat), {"read": 1, "parse": 1})

    def test_saved_files_read_like_clean_ones(self) -> None:
        for text in (FOLDED, SCRIPT):
            clean = self.opstack("--format=json", self.write("input", text))
            for variant in as_people_save_it(text):
                self.assertEqual(self.opstack("--format=json", self.write("input", variant)), clean, variant)
                self.assertEqual(self.opstack("--format=json", "-", stdin=variant.encode()), clean, variant)

    def test_a_large_compressed_file_is_known_by_its_start_and_read_whole(self) -> None:
        dice = random.Random(1)
        stacks = {f"main;f{dice.getrandbits(128):x}": 2 for _ in range(30_000)}
        text = "".join(f"{stack} {count}\n" for stack, count in stacks.items()).encode()
        for packed in (gzip.compress(text, 1), lzma.compress(text, preset=0)):
            self.assertEqual(self.folded(self.write("input", packed)), stacks)

    def test_a_bad_line_is_reported_by_number_in_any_block(self) -> None:
        report = self.report(self.write("input", "a;b 1\n" * 300_000 + "no count here\n" + "a 1\n"))
        self.assertEqual(report.samples, 300_001)
        self.assertIn("line 300001,", report.messages)
        self.assertIn("line 4,", self.report(self.write("input", SCRIPT.replace("\t          401000 run", "\tnonsense"))).messages)

    def test_samples_are_not_split_between_blocks(self) -> None:
        report = self.report(self.write("input", (SCRIPT + "\n") * 20_000))
        self.assertEqual((report.selfs, set(report.totals.values()), report.kinds), ({"copy": 20_000, "poll": 20_000}, {20_000}, set()))
