"""The source view, and which text it may show."""
from __future__ import annotations

import os
import re
import shutil
import time
from pathlib import Path

from lib.elf import Binary
from lib.harness import Case, needs, x86_64_only
from lib.oprofile import Session
from lib.perfdata import BASE, Event, Recording

FILLER = "\tsink++; /* cold */\n" * 30
SOURCES = {
    "src/step.h": "extern volatile int sink;\nstatic inline __attribute__((always_inline)) void step(void)\n{\n"
                  '\t__asm__ volatile(".globl in_step\\nin_step: nop"); /* inlined */\n}\n',
    "src/work.c": '#include "step.h"\nvolatile int sink;\n__attribute__((noinline)) void leaf(void) { sink++; }\n'
                  'int main(void)\n{\n\t__asm__ volatile(".globl own\\nown: nop"); /* own */\n' + FILLER +
                  '\tstep(); /* brings it in */\n\tleaf(); /* calls */\n\t__asm__ volatile(".globl back\\nback: nop");\n\treturn 0;\n}\n',
}


@x86_64_only
class SourceCase(Case):
    def build(self, *flags: str, compiler: str = "gcc") -> Binary:
        binary = self.compile("app", SOURCES, "-O1", "-g", *flags, compiler=compiler)
        self.call("objcopy", "-N", "own", "-N", "in_step", "-N", "back", "app")
        self.stacks = [([binary.key("own", 0)], 2), ([binary.key("in_step", 0)], 6), ([binary.key("leaf", 0), binary.key("back", 0)], 12)]
        self.perf_of(binary.path, *self.stacks)
        return binary

    def listing(self, *words: str | Path) -> str:
        return self.opstack("--format=source", "-i", "main", *words)


class Lines(SourceCase):
    def test_figures_calls_and_inlined_lines(self) -> None:
        binary = self.build()
        session = Session(self.dir / "session")
        session.stacks([([(str(binary.path), key) for key in keys], count) for keys, count in self.stacks])
        for profile in ("perf.data", "session"):
            rows = [" ".join(row.split()) for row in self.listing(profile, "-n").splitlines()]
            self.assertEqual([row for row in rows if re.match(r"\d+ \d+\.\d\d ", row)], [
                "8 40.00 20 100.00 main in app",
                '2 25.00 2 10.00 6 __asm__ volatile(".globl own\\nown: nop"); /* own */',
                "6 75.00 6 30.00 37 step(); /* brings it in */",
                '6 75.00 6 30.00 | step.h:4 in step __asm__ volatile(".globl in_step\\nin_step: nop"); /* inlined */',
                "12 60.00 38 leaf(); /* calls */",
                "12 60.00 -> leaf"], profile)
            self.assertIn("... 26 lines", rows)

    def test_a_profile_that_brings_its_own_lines(self) -> None:
        self.build()
        self.opstack("--inline", "-g", "-o", "out.pb.gz")
        self.assertRegex(self.listing("out.pb.gz", "--source-path=."), r"6 +30.00 +37 .*brings it in \*/\n +6 +30.00 +-> step\n +12 +60.00 +38 ")

    def test_nothing_is_folded_without_a_threshold(self) -> None:
        self.build()
        self.assertEqual(self.listing("-t0").count("cold"), 30)
        self.assertRegex(self.listing("-t0"), r"int main\(void\)\n(?s:.*) 41  }\n$")

    def test_the_choice_of_functions(self) -> None:
        self.build()
        for words, names in (("", ["leaf", "main"]), ("--nodes=1", ["leaf"]), ("-e leaf", ["main"]), ("-i step", ["main"]),
                             ("-i main,leaf", ["main", "leaf"]), ("--ignore=leaf", ["main"]), ("-t 50", ["leaf"])):
            self.assertEqual(re.findall(r"(\w+) in app\n", self.opstack("--format=source", *words.split())), names, words)
        self.assertIn("like it: main", self.refusal("--format=source", "-i", "MAI"))
        self.assertIn("lists functions", self.refusal("--format=source", "--group-by=file", status=2))

    def test_a_hidden_callee_falls_to_its_line(self) -> None:
        self.build()
        self.assertRegex(self.listing("--hide=leaf"), r"12 +60.00 +12 +60.00 +38 .*calls \*/\n +39 ")

    def test_a_column_for_each_event(self) -> None:
        binary = self.build()
        recording = Recording(Event("cycles"), Event("misses"))
        recording.mmap(binary.path)
        for event, (keys, count) in enumerate(self.stacks[:2]):
            recording.sample(BASE + keys[0], event=event, count=count)
        recording.save(self.dir / "perf.data")
        self.assertRegex(self.listing("--event=cycles,misses"),
                         r"\n +(2 100.00 +0 +0.00 +){2}6 .*own(?s:.*)\n +(0 +0.00 +6 100.00 +){2}37 ")

    def test_lines_name_their_function(self) -> None:
        self.build()
        self.assertEqual(self.report("--group-by=line").by("self", "name", "function"),
                         {("work.c:3", "leaf"): 12, ("step.h:4", "main"): 6, ("work.c:6", "main"): 2})
        self.assertIn("work.c:3 in leaf\n", self.opstack("--group-by=line", "-l"))

    def test_the_first_screen_leads_to_a_listing(self) -> None:
        binary = self.build()
        self.assertRegex(self.opstack("-g"), r" main  75% at step.h:4\n")
        self.assertRegex(self.opstack("--inline"), r" step \(inlined\)  100% at step.h:4\n")
        self.assertNotIn("% at", self.opstack())
        shutil.move(self.dir / "perf.data", self.dir / "it's here.data")
        self.perf_of(binary.path, ([binary.key("leaf", 0)], 1), name="flat.data")
        for words in (["it's here.data", "-t", "2", "-g", "--focus", "le af|leaf"], ["flat.data"]):
            command = re.findall(r"(?m)^Look inside: (.*)", self.opstack(*words))[0]
            self.assertRegex(self.output("sh", "-c", command), r"100.00 +3 .*void leaf")
        self.call("strip", "-g", "app")
        self.perf_of(binary.path, *self.stacks)
        self.assertIn("opstack --format=asm -i leaf\n", self.opstack())
        self.assertRegex(self.listing(), "No lines: .*-g.*--format=asm")


class WhichText(SourceCase):
    def edit(self, text: str | bytes, later_by: int = 100, name: str = "src/work.c") -> None:
        os.utime(self.write(name, text), (time.time() + later_by,) * 2)

    def assert_no_text(self, reason: str, *words: str) -> None:
        listing = self.listing(*words)
        self.assertRegex(listing, rf"No text: .*{reason}(?s:.*)\n +6 +75.00 +6 +30.00 +37\n")
        self.assertNotIn("brings", listing)

    def test_a_newer_file_is_not_shown(self) -> None:
        self.build()
        self.edit("\n" + SOURCES["src/work.c"])
        self.assert_no_text(r"work\.c \(it has changed")

    @needs("clang")
    def test_a_checksum_outranks_the_time(self) -> None:
        self.build("-gdwarf-5", compiler="clang")
        self.edit(SOURCES["src/work.c"])
        self.assertIn("brings", self.listing())
        self.edit("\n" + SOURCES["src/work.c"], -100)
        self.assert_no_text("checksum")
        self.assertIn("Take care: its checksum", self.listing("--source-path=src"))

    def test_a_tree_is_trusted_and_searched_by_the_longest_end(self) -> None:
        self.build()
        shutil.rmtree(self.dir / "src")
        self.assert_no_text(re.escape(f"tried {self.dir}/src/work.c"))
        self.edit("wrong\n" * 50, name="tree/tests/work.c")
        self.assert_no_text("below tree", "--source-path=tree")
        self.edit(SOURCES["src/work.c"], name="tree/v1/src/work.c")
        self.assertIn("brings", self.listing("--source-path=tree"))
        self.edit(SOURCES["src/work.c"], name="tree/v2/src/work.c")
        self.assert_no_text("fit equally well", "--source-path=tree")
        self.assertIn("brings", self.listing(f"--source-path={self.dir}=tree/v2"))
        self.assertIn("nowhere: no such directory", self.refusal("--format=source", "--source-path=nowhere"))

    def test_a_file_that_is_too_short_is_another(self) -> None:
        self.build()
        self.edit("brings\n" * 10)
        self.assert_no_text("only 10 lines", "--source-path=src")

    def test_only_regular_files_of_a_bounded_size(self) -> None:
        self.build()
        path = self.dir / "src/work.c"
        os.truncate(path, 65 << 20)
        self.assert_no_text("limit of 64 MiB")
        path.unlink()
        os.mkfifo(path)
        self.assert_no_text("regular file")

    def test_nothing_outside_the_root(self) -> None:
        self.build(f"-fdebug-prefix-map={self.dir}=/../../../..{self.dir}")
        inside = Path(f"{self.dir}/root{self.dir}")
        (inside / "src").mkdir(parents=True)
        shutil.copy2(self.dir / "app", inside)
        self.assert_no_text("root", "--root=root")
        (inside / "src/work.c").symlink_to(self.dir / "src/work.c")
        self.assert_no_text("root", "--root=root")
        (inside / "src/work.c").unlink()
        shutil.copy2(self.dir / "src/work.c", inside / "src")
        self.assertIn("brings", self.listing("--root=root"))

    def test_files_as_editors_save_them(self) -> None:
        self.build()
        text, clean = SOURCES["src/work.c"], self.listing("--source-path=src", "-t0")
        for data in (text.replace("\n", "\r\n").encode(), text.encode("utf-8-sig"), text.encode("utf-16"), text[:-1].encode()):
            self.edit(data)
            self.assertEqual(self.listing("--source-path=src", "-t0"), clean)

    def test_bytes_stay_text(self) -> None:
        self.build()
        self.edit(SOURCES["src/work.c"].encode().replace(b"brings", b"\x1b[2J \xe9 \xc2\x9b \xc3\xa9 %s"), -100)
        self.assertIn("\\x1b[2J \\xe9 \\xc2\\x9b é %s", self.listing())

    def test_no_source(self) -> None:
        self.build()
        for view in ("source", "asm"):
            self.assertNotRegex(self.listing("--no-source", f"--format={view}"), "brings|inlined|No text")

    def test_debuginfod_has_sources_too(self) -> None:
        digits = self.build().build_id.hex()
        self.write(f"server/buildid/{digits}/source{self.dir}/src/work.c", SOURCES["src/work.c"])
        shutil.rmtree(self.dir / "src")
        self.environment.update(DEBUGINFOD_URLS=f"file://{self.dir}/server", DEBUGINFOD_CACHE_PATH=str(self.dir / "cache"))
        self.assert_no_text("tried")
        self.assertIn("brings", self.listing("--debuginfod"))
