"""Stripped Go programs, against the DWARF of the same build."""
from lib.elf import Binary
from lib.harness import Case, needs, x86_64_only
from lib.perfdata import BASE, Recording

PROGRAM = """package main

import "os"

func square(n int) int { return n * n }

func twice(n int) int {
\treturn square(n) + square(n+len(os.Args))
}

//go:noinline
func crunch(n int) (sum int) {
\tfor i := 0; i < n; i++ {
\t\tsum += twice(i)
\t}
\treturn
}

func main() { os.Exit(crunch(3)) }
"""


@x86_64_only
class Go(Case):
    def check(self, *flags, sources=("app.go",)):
        self.write("app.go", PROGRAM)
        self.write("c.go", 'package main\n// int one(void) { return 1; }\nimport "C"\nvar _ = C.one()\n')
        (self.dir / "whole").mkdir()
        self.call("go", "build", *flags, "-o", "whole/app", *sources)
        binary = Binary(self.dir / "whole/app")
        recording = Recording()
        recording.mmap("/app")
        start, size = binary.key("main.crunch", 0), binary.symbols["main.crunch"][0][1]
        for into in range(size):
            recording.sample(BASE + start + into)
        (self.dir / "stripped").mkdir()
        self.call("objcopy", "--strip-all", "whole/app", "stripped/app")
        recording.save(self.dir / "perf.data")
        self.assertEqual(self.folded("--root=stripped"), {"main.crunch": size})
        self.assertIn("main.crunch;main.twice;main.square", self.folded("--root=stripped", "--inline"))
        for words in ["--inline"], ["--group-by=line"], ["--inline", "--group-by=line"]:
            self.assertEqual(self.folded("--root=stripped", *words), self.folded("--root=whole", *words))
        self.assertNotIn("missing-dwarf", self.report("--root=stripped", "--inline").kinds)

    @needs("go")
    def test_names_lines_and_inlined_calls(self):
        self.check()

    @needs("go", "ld.lld")
    def test_with_cgo_and_pointers_that_only_relocations_hold(self):
        self.check("-buildmode=pie", "-ldflags=-linkmode=external -extldflags=-fuse-ld=lld", sources=("app.go", "c.go"))
