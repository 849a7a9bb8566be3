"""pprof files of other writers mean what `go tool pprof` takes them to mean."""
from __future__ import annotations

import gzip
import re

from lib.elf import Elf
from lib.harness import Case, needs
from lib.pprof import Pprof, field

DROP, KEEP, DEFAULT_TYPE = 7, 8, 14


class Foreign(Case):
    def test_inlined_calls_and_lines(self) -> None:
        strings = [b"", b"samples", b"cpu", b"main.run", b"main.inlined", b"/bin/srv", b"run.go"]
        message = b"".join([
            field(1, field(1, 1)), field(1, field(1, 2)), field(3, field(1, 9), field(5, 5)),
            field(2, field(1, 4), field(2, 3), field(2, 30)),
            field(4, field(1, 4), field(2, 9), field(4, field(1, 2), field(2, 7)), field(4, field(1, 1), field(2, 21))),
            field(5, field(1, 1), field(2, 3), field(4, 6)), field(5, field(1, 2), field(2, 4), field(4, 6)),
            *(field(6, text) for text in strings)])
        report = self.report(self.write("cpu.pprof", gzip.compress(message)))
        self.assertEqual((report.data["event"], report.data["weight"], report.arcs), ("cpu", 30, {("main.run", "main.inlined"): 3}))
        self.assertEqual(self.folded(self.write("plain", message), "--group-by=line"), {"run.go:21;run.go:7": 3})

    def test_fields_come_in_any_order_and_unknown_ones_are_skipped(self) -> None:
        profile = Pprof("samples/count").add("main;work", 3).set(15, "https://example.org/").set(99, 5)
        for backwards in (False, True):
            self.assertEqual(self.folded(self.write("in", profile.data(backwards))), {"main;work": 3})

    def test_the_default_column_is_the_named_one_or_the_last(self) -> None:
        profile = Pprof("alloc_space/bytes", "inuse_space/bytes").add("main", 9, 4)
        self.assertEqual(self.report(self.write("in", profile.data())).data["weight"], 4)
        self.assertEqual(self.report(self.write("in", profile.set(DEFAULT_TYPE, "alloc_space").data())).data["weight"], 9)
        self.assertEqual(self.report("in", "--event=inuse_space").data["weight"], 4)

    def test_files_in_different_units_add_up(self) -> None:
        files = [self.write(unit, Pprof(f"wall/{unit}").add("main", 2).data()) for unit in ("seconds", "microseconds", "nanoseconds")]
        self.assertEqual(self.report(*files).data["weight"], 2_000_002_002)

    @needs("go")
    def test_frames_are_dropped_as_pprof_drops_them(self) -> None:
        stacks = ["main;new;malloc;brk", "main;load+malloc;brk", "malloc;main;work", "main;malloc_trim", "main;tc_alloc(int);x"]
        for drop, keep in (("malloc|new", ""), (r"(?:m|tc_)\w*alloc.*", "malloc_trim"), ("ain", ""), ("tc_alloc", ""), (r"[m\d\.]a[k-m]+oc", "")):
            profile = Pprof("samples/count").set(DROP, drop).set(KEEP, keep)
            for number, stack in enumerate(stacks):
                profile.add(stack, 1 << number)
            self.write("in.pb", profile.data())
            table = re.findall(r"(?m)^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\w+)",
                               self.output("go", "tool", "pprof", "-top", "-nodefraction=0", "in.pb"))
            self.assertEqual({name.split("(")[0]: n for name, n in self.report("in.pb").totals.items()}, {name: int(n) for _, n, name in table}, drop)

    def test_an_intricate_pattern_is_not_followed_and_says_so(self) -> None:
        report = self.report(self.write("in", Pprof("samples/count").set(DROP, "((a{99}){99}){99}|f").add("main;f", 1).data()))
        self.assertEqual((report.selfs, report.kinds), ({"f": 1}, {"unknown-records"}))

    def test_negative_values_are_the_base_of_a_comparison(self) -> None:
        report = self.report(self.write("in", Pprof("inuse_space/bytes").add("main;grow", 300).add("main;shrink", -100).data()))
        self.assertEqual((report.by("self_weight", "name"), report.by("base_self_weight", "name"), report.kinds),
                         ({"grow": 300}, {"shrink": 100}, set()))

    def test_labels_select(self) -> None:
        profile = Pprof("samples/count").add("a", 1, labels={"tid": 5, "thread name": "io"}).add("b", 2, labels={"thread_id": "6"})
        self.write("in", profile.data())
        self.assertEqual([self.report("in", tag).selfs for tag in ("tid:5", "tid:6", "comm:io")], [{"a": 1}, {"b": 2}, {"a": 1}])

    def test_what_is_not_there_stays_unnamed(self) -> None:
        profile = Pprof("samples/count").add("main", 1)
        profile.fields += [field(4, field(1, 7), field(4, field(1, 99))), field(2, field(1, 7), field(2, 2))]
        report = self.report(self.write("in", profile.data()))
        self.assertEqual((report.selfs, report.kinds), ({"main": 1, "[unknown]": 2}, {"damaged-records"}))

    def test_joined_files_are_refused(self) -> None:
        self.assertIn("uses an id twice", self.refusal(self.write("in.pb", Pprof("samples/count").add("main", 1).data() * 2)))

    def test_bare_addresses_are_named_from_the_binary(self) -> None:
        elf = Elf().text(0x401000, ["first", "second", "last"])
        path = str(elf.save(self.dir / "app"))
        for start, limit, address in ((0x7000_0000, 0x7100_0000, 0x7000_0000 + elf.key("second")), (0, -1, 0x401044)):
            profile = Pprof("samples/count")
            profile.fields += [field(3, field(1, 1), field(2, start), field(3, limit), field(5, profile.string(path))),
                               field(4, field(1, 1), field(2, 1), field(3, address)), field(2, field(1, 1), field(2, 4))]
            self.assertEqual(self.report(self.write("in", profile.data())).selfs, {"second": 4})
