"""Lines, inlined calls and objects, from each form of DWARF."""
from __future__ import annotations

import os
import re
import shutil
from itertools import product
from pathlib import Path
from typing import Callable

from lib.elf import Binary
from lib.harness import Case, needs, x86_64_only
from lib.oprofile import Session
from lib.perfdata import BASE, REGS, STACK, USUAL, Event, Recording

SOURCES = {
    "inner.h": "extern volatile int sink;\n"
               "static inline __attribute__((always_inline)) void inner(void)\n{\n"
               '\t__asm__ volatile(".globl spot\\nspot: nop");\n}\n',
    "src/work.c": '#include "../inner.h"\n'
                  "static inline __attribute__((always_inline)) void middle(void)\n{\n\tsink++;\n\tinner();\n\tsink++;\n}\n"
                  "__attribute__((noinline)) void work(void)\n{\n\tsink++;\n\tmiddle();\n}\n",
    "main.c": "volatile int sink;\nvoid work(void);\nint main(void)\n{\n\twork();\n"
              '\t__asm__ volatile(".globl back\\nback: nop");\n\treturn 0;\n}\n',
}


@x86_64_only
class ExportedLines(Case):
    def profiles(self) -> list[Path]:
        binary = self.compile("app", SOURCES, "-O1", "-g")
        work, spot, back = binary.key("work", 0), binary.key("spot", 0), binary.key("back", 0)
        session = Session(self.dir / "session")
        session.stacks([([(str(binary.path), key) for key in keys], count) for keys, count in (([spot, back], 3), ([work, back], 2))])
        return [self.perf_of(binary.path, ([spot, back], 3), ([work, back], 2)), session.top]

    @needs("go")
    def test_pprof(self) -> None:
        for profile in self.profiles():
            self.opstack(profile, "-g", "-o", "out.pb.gz")
            self.assertRegex(self.output("go", "tool", "pprof", "-top", "-lines", "-sample_index=0", "out.pb.gz"),
                             r"\n +3 .* work \S*inner.h:4\n +2 .* work \S*work.c:10\n +0 .* 5 +100% +main \S*main.c:5\n")
            self.opstack(profile, "--inline", "-o", "inlined.pb.gz")
            self.assertEqual(self.opstack("inlined.pb.gz", "--inline", "-ln"), self.opstack(profile, "--inline", "-ln"))
            for words in (["-g"], ["--group-by=line"]):
                self.assertEqual(self.report("out.pb.gz", *words).by("total", "name", "line"),
                                 self.report(profile, *words).by("total", "name", "line"))

    @needs("callgrind_annotate")
    def test_callgrind(self) -> None:
        for profile in self.profiles():
            self.opstack(profile, "-g", "-o", "callgrind.out")
            text = self.output("callgrind_annotate", "--auto=yes", "--threshold=100", "callgrind.out")
            for pattern in (r"\n3 .*globl spot", r"\n2 .*sink\+\+;\n.*middle", r"work\(\);\n5 .*=> \S*work.c:work"):
                self.assertRegex(text, pattern)


class Sources(Case):
    def check(self, binary: Binary, *words: str) -> None:
        spot, back = binary.key("spot", 0), binary.key("back", 0)
        session = Session(self.dir / "session")
        session.stacks([([(str(binary.path), spot), (str(binary.path), back)], 3)])
        for profile in (self.perf_of(binary.path, ([spot, back], 3)), session.top):
            self.assertEqual(self.folded(profile, *words), {"main;work": 3})
            self.assertEqual(self.folded(profile, "--inline", *words), {"main;work;middle;inner": 3})
            self.assertEqual(self.folded(profile, "--group-by=line", *words), {"main.c:5;inner.h:4": 3})
            self.assertEqual(self.folded(profile, "--group-by=line", "--inline", *words), {"main.c:5;work.c:11;work.c:5;inner.h:4": 3})
            self.assertEqual(self.folded(profile, "--group-by=object", *words), {"main.c;src/work.c": 3})
            self.assertEqual(self.folded(profile, "--group-by=directory", *words), {f"{self.dir};src": 3})
            self.assertRegex(next(iter(self.folded(profile, "--group-by=file", *words))), r"main\.c;.*inner\.h$")
            self.assertRegex(self.opstack(profile, "-lg", *words), r"work\.c:(9|10) +app +work")

    def test_gcc(self) -> None:
        for flags in ("-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-g -gz", "-g -gz=zlib-gnu", "-g -flto",
                      "-gdwarf-4 -gsplit-dwarf", "-gdwarf-5 -gsplit-dwarf", "-g -ffunction-sections -Wl,--gc-sections"):
            with self.subTest(flags):
                self.check(self.compile("app", SOURCES, "-O2", *flags.split()))

    @needs("clang")
    def test_every_line_is_that_of_libdw(self) -> None:
        sources = {"sort.cpp": "#include <algorithm>\n#include <map>\nint main(int n, char **v) { std::map<int, char *> all;\n"
                               "std::sort(v, v + n); for (int i = 0; i < n; i++) all[*v[i]] = v[i]; return all.size(); }\n"}
        for compiler, flags in (("g++", "-gdwarf-2"), ("g++", "-gdwarf-4 -gz"), ("g++", "-gdwarf-5 -ffunction-sections"), ("g++", "-g -flto"),
                                ("clang++", "-gdwarf-5 -gdwarf-aranges")):
            with self.subTest(flags):
                binary = self.compile("app", sources, "-O2", *flags.split(), compiler=compiler)
                self.assertGreater(self.answers_like_libdws("lines", binary.path), 1000)

    def test_threads_share_out_the_units_of_a_large_file(self) -> None:
        """Half of the units are not in .debug_aranges, and each has a function inside a function."""
        units, functions, objects = 8, 200, []
        for unit in range(units):
            text = "".join(f"static inline __attribute__((always_inline)) void in{unit}_{n}(void) {{ __asm__ volatile(\"at{unit}_{n}: nop\"); }}\n"
                           f"void f{unit}_{n}(void) {{ in{unit}_{n}(); }}\n" for n in range(functions))
            text = text.replace(f"{{ in{unit}_0(); }}", f"{{ __attribute__((noinline)) void nested(void) {{ in{unit}_0(); }} nested(); }}")
            objects.append(self.compile(f"{unit}.o", {f"{unit}.c": text}, "-c", "-O1", "-g").path)
            self.call("objcopy", *["-R", ".debug_aranges"] * (unit % 2), objects[-1])
        binary = self.compile("app", {"main.c": "char ballast[4 << 20] = {1};\nint main(void) { return 0; }"}, *objects)
        places = list(product(range(units), range(functions)))
        self.perf_of(binary.path, *(([binary.key(f"at{unit}_{n}", 0)], 1) for unit, n in places))
        for jobs in 1, 7:
            self.assertEqual(self.folded("--inline", "--group-by=line", f"-j{jobs}"), {f"{u}.c:{2 * n + 2};{u}.c:{2 * n + 1}": 1 for u, n in places})

    def test_split_dwarf_is_not_sought_outside_the_root(self) -> None:
        for version in ("-gdwarf-4", "-gdwarf-5"):
            binary = self.compile("app", SOURCES, "-O2", version, "-gsplit-dwarf")
            copy = self.write(f"root{binary.path}", binary.path.read_bytes())
            profile = self.perf_of(binary.path, ([binary.key("spot", 0)], 3))
            split, = self.dir.glob("*work.dwo")
            beside = copy.with_name(split.name)
            decoys: list[Callable[[], object]] = [lambda: None, lambda: beside.symlink_to(split), lambda: os.mkfifo(beside),
                                                  lambda: shutil.copy(next(self.dir.glob("*main.dwo")), beside)]
            for place in decoys:
                place()
                report = self.report(profile, "--inline", "--root=root")
                self.assertEqual(report.selfs, {"work": 3})
                self.assertIn(".dwo file", report.messages)
                beside.unlink(missing_ok=True)
            shutil.copy(split, beside)
            self.assertEqual(self.folded(profile, "--inline", "--root=root"), {"work;middle;inner": 3})
            beside.unlink()

    @needs("clang")
    def test_clang(self) -> None:
        for flags in ("-gdwarf-4", "-gdwarf-5"):
            with self.subTest(flags):
                self.check(self.compile("app", SOURCES, "-O2", flags, compiler="clang"))

    def test_sections_compressed_with_zstd(self) -> None:
        binary = self.compile("app", SOURCES, "-O2", "-g")
        if self.call("objcopy", "--compress-debug-sections=zstd", "app", status=None).returncode:
            self.skipTest("this objcopy has no zstd")
        self.check(binary)

    @needs("dwz")
    def test_dwz(self) -> None:
        for form, twin in product(("", "-5"), ("-O2", "-O1")):
            binary = self.compile("app", SOURCES, "-O2", "-g")
            self.compile("twin", SOURCES, twin, "-g")
            self.call("dwz", *form.split(), "-m", "common.debug", "app", "twin")
            self.check(binary)
            for name in ("one", "two"):
                self.compile(name, {"other.c": "int a_long_name;\nint main(void) { return a_long_name; }\n"}, "-g")
            self.call("dwz", *form.split(), "-m", "common.debug", "one", "two")
            self.assertIn("dwz file", self.report("perf.data", "--inline").messages)
            (self.dir / "common.debug").unlink()
            self.assertIn("dwz file", self.report("perf.data", "--inline").messages)

    @x86_64_only
    def test_the_lines_and_unwind_rules_of_discarded_code_are_ignored(self) -> None:
        unused = "void unused(void)\n{\n\tvolatile char pad[200];\n" + "".join(f"\tsink += pad[{n % 200}];\n" for n in range(600)) + "}\n"
        for flags in ("-gdwarf-4", "-gdwarf-5", "-g -gz", "-g -gz=zlib-gnu", "-g -gsplit-dwarf", "-g -gdwarf64", "-g -fuse-ld=gold"):
            binary = self.compile("app", {**SOURCES, "src/work.c": SOURCES["src/work.c"] + unused}, "-O2", "-fPIE", "-pie", "-ffunction-sections",
                                  "-fno-asynchronous-unwind-tables", "-Wl,--gc-sections", *flags.split())
            self.check(binary)
            size = binary.symbols["work"][0][1]
            self.perf_of(binary.path, *(([binary.key("work", at)], 1) for at in range(size)))
            self.assertLess(max(node["line"] for node in self.report("perf.data", "--group-by=line").nodes), 13, flags)
            recording = Recording(Event(fields=USUAL | REGS | STACK, registers=0x180))
            recording.mmap(binary.path)
            spot = BASE + binary.key("spot", 0)
            recording.sample(spot, raw_chain=[], tail=recording.dump([0x7000, spot], recording.words([BASE + binary.key("back", 0)] + [0] * 60)))
            self.assertEqual(self.folded(recording.save(self.dir / "perf.data")), {"main;work": 1}, flags)

    def test_without_dwarf_nothing_is_guessed(self) -> None:
        binary = self.compile("app", SOURCES, "-O2")
        report = self.report(self.perf_of(binary.path, ([binary.key("work")], 2)), "--group-by=object")
        self.assertEqual(report.selfs, {"[unknown]": 2})
        self.assertIn("no DWARF", report.messages)

    def test_classes(self) -> None:
        binary = self.compile("app", SOURCES, "-O2", "-g")
        self.perf_of(binary.path, ([binary.key("work")], 4), ([binary.key("main")], 2), ([binary.key("_start")], 1))
        self.write("classes", '\ufeff# mine\r\n"real work"\tobject:src/*  # why\r\n\r\nsetup ma?n image:libc*')
        rows = re.findall(r"(?m)^ +(\d+) +[\d.]+ +\d+ +[\d.]+ +(.*)$", self.opstack("-l", "--classes=classes"))
        self.assertEqual(rows, [("4", "real work"), ("2", "setup"), ("1", "other"), ("7", "total")])
        self.write("classes", "fine a\nlonely\n")
        self.assertIn("line 2", self.refusal("--classes=classes"))
