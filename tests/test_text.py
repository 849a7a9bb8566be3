"""`perf script` output and folded stacks as input."""
from __future__ import annotations

import gzip
import itertools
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

    def test_any_fields_and_any_thread_name(self) -> None:
        fields = ["    5/6", "[002]", "U     2020-01-02 14:24:32.975181", "   1.500000:", "        77", "cycles:u:"]
        comms = ["cc1", "Web Content", "worker 12", "12", "#1 pool", "a: b", "[x] 1.5", "ffff", "Thread-3 (run)"]
        for mask, comm in zip(range(64), itertools.cycle(comms)):
            chosen = [text for bit, text in enumerate(fields) if mask >> bit & 1 or bit == 0]
            heading = " ".join([comm, *chosen])
            for sample, stack in ((f"{heading} \n\t    10 leaf+0x1 (/a)\n\t    20 main+0x2 (/a)\n\n", "main;leaf"),
                                  (f"{comm:>16} {' '.join(chosen)}             4010 leaf+0x1 (/a)\n", "leaf")):
                self.write("in", sample * 2)
                self.assertEqual(self.folded("in", "tgid:5", "tid:6", f"comm:{comm.replace('[', '[[]')}"), {stack: 2}, sample)
                self.assertEqual(self.report("in").data["weight"], 154 if mask & 16 else 2, sample)

    def test_what_follows_a_heading_or_a_frame(self) -> None:
        heading = "app 5 [000] 1.5: 1 faults:"
        for sample in (f"{heading}     55960c223030 data+0x0 (/a)\n\t10 leaf (/a)\n\t20 main (/a)\n",
                       f"{heading}   0   1e05080021 |OP N/A|LVL N/A or N/A|SNP N/A|TLB N/A|LCK N/A|BLK  N/A    0\n\t10 leaf (/a)\n\t20 main (/a)\n",
                       f"{heading}\n\t10 leaf+0x1 (/a+0x10)\n  a.c:4\n\t20 main (/a+0x20)\n  a.c:9\n|4        int leaf(void) {{ }}\n",
                       f"{heading}\n\t10 leaf (/a)\n\t20 main (/a)\n ABI:2    AX:0x0    BX:0x1 \n",
                       f"{heading}\n10 leaf (/a)\n20 main (/a)\n",
                       "\n\t10 leaf\n\t20 main\n"):
            report = self.report(self.write("in", (sample + "\n") * 3))
            self.assertEqual((report.samples, report.arcs, report.kinds), (3, {("main", "leaf"): 3}, set()), sample)

    def test_chains_without_headings_are_not_split_between_blocks(self) -> None:
        self.assertEqual(self.folded(self.write("in", "\n\t    10 leaf\n\t    20 main\n\n" * 100_000)), {"main;leaf": 100_000})

    def test_script_tells_of_losses(self) -> None:
        text = "app 5 1.4: PERF_RECORD_LOST lost 7\napp 5 1.5: PERF_RECORD_COMM: app:5/5\napp 5 1.6: 1 cycles: 10 leaf (/a)\n"
        report = self.report(self.write("in", text))
        self.assertEqual((report.selfs, report.data["lost"]), ({"leaf": 1}, 7))

    def test_a_lone_id_is_the_threads(self) -> None:
        self.write("in", "a 5 1.5: cycles: 10 f (/a)\na 6 1.6: cycles: 10 f (/a)\n")
        self.assertNotIn("process", self.opstack("in").splitlines()[0])
        self.assertIn("not recorded", self.refusal("in", "tgid:5"))

    def test_fractions_keep_their_proportions(self) -> None:
        self.write("in", "main;a 0.25\nmain;b 1.5\nmain;a 2.5e-1\n")
        self.opstack("in", "-o", "out.pb.gz")
        for profile in ("in", "out.pb.gz"):
            self.assertEqual(self.report(profile).by("self_weight", "name"), {"a": 0.5, "b": 1.5})
            self.assertEqual(self.opstack(profile, "--format=folded"), "main;a 0.5\nmain;b 1.5\n")
        self.assertEqual(self.report("in", self.write("whole", "main;a 2\n")).data["weight"], 4)

    def test_two_counts_are_a_comparison(self) -> None:
        report = self.report(self.write("in", "main;a 5 2\nmain;b 0 3\n"))
        self.assertEqual((report.selfs, report.by("base_self", "name")), ({"a": 2, "b": 3}, {"a": 5}))
        self.assertEqual(self.folded(self.write("in", "main;worker 1 2\nmain;b 3\n")), {"main;worker 1": 2, "main;b": 3})

    def test_a_root_may_start_with_a_hash(self) -> None:
        self.assertEqual(self.folded(self.write("in", "# note 1\n#<Class:Foo>#run;f 2\n")), {"#<Class:Foo>#run;f": 2})

    def test_a_programs_addresses_stay_apart(self) -> None:
        self.assertEqual(self.folded(self.write("in", "main;0x401000 2\nmain;0x402000 3\n")), {"main;0x401000": 2, "main;0x402000": 3})

    def test_short_names_keep_a_methods_receiver(self) -> None:
        self.assertIn("json.(*state).object", self.opstack(self.write("in", "main;encoding/json.(*state).object;move 5\n")).split("\n\n")[1])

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
