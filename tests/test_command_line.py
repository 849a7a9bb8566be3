"""Options, refusals and signals that no one view or input is about."""
from __future__ import annotations

import os
import re
import signal
import subprocess
import time

from lib.elf import Elf
from lib.harness import OPGPROF, OPSTACK, Case
from lib.perfdata import BASE, Recording


class CommandLine(Case):
    def test_a_named_pipe(self) -> None:
        os.mkfifo(self.dir / "pipe")
        self.assertEqual(self.output("sh", "-c", "echo 'a;b 2' >pipe & opstack pipe --format=folded"), "a;b 2\n")

    def test_verbose_says_which_file_named_each_image(self) -> None:
        self.both_inputs({"main": 1})
        self.assertIn(f"/app: named by {self.dir}/app\n", self.call(OPSTACK, "-V", "all").stderr.decode())

    def test_options_that_name_nothing_usable(self) -> None:
        self.write("in", "a 1\n")
        self.write("empty", "# nothing\n")
        for word, cause in (("--root=none", "no such directory"), ("-pnone", "no such directory"), ("--classes=none", "No such file"),
                            ("--classes=empty", "no class is defined"), (f"--classes={OPSTACK}", "not a text file"),
                            ("--domain-image=1=none", "--domain-image"), (f"--input={OPSTACK}", "a binary, not a profile")):
            self.assertIn(cause, self.refusal("in", word), word)
        self.assertIn("grouping of its own", self.refusal("in", "--classes=empty", "--group-by=line", status=2))

    def test_opgprof_refuses_what_gmon_cannot_hold(self) -> None:
        recording = Recording()
        for number, folder in enumerate("ab", 1):
            image = Elf().text(0x401000, ["main", "last"])
            recording.mmap(image.save(self.dir / folder / "app"), pid=number)
            recording.sample(BASE + image.key("main"), pid=number)
        recording.save(self.dir / "perf.data")
        self.assertIn("matches both", self.refusal("app", tool=OPGPROF))
        self.assertIn("comparison", self.refusal("{", "}", "{", "}", tool=OPGPROF, status=2))
        self.assertIn("a file name", self.refusal("-o", "-", tool=OPGPROF, status=2))

    def test_an_ending_chooses_the_format(self) -> None:
        self.write("in", "main;work 1\n")
        for view, names in {"flame": "a.flame.svg flame.svg cpu-flamegraph.SVG", "svg": "a.svg inflame.svg", "html": "a.html a.HTM",
                            "markdown": "a.md", "pprof": "a.pb.gz a.pb a.pprof", "callgrind": "callgrind.out.7",
                            "calls": "a.txt a a.1 svg"}.items():
            for name in names.split():
                self.opstack("in", "-o", name)
                self.assertEqual((self.dir / name).read_bytes(), self.call(OPSTACK, "in", f"--format={view}").stdout, name)
        for view, name in ("flame", "b.svg"), ("pprof", "b.gz"), ("pprof", "b.prof"), ("json", "b.txt"), ("png", "b"):
            self.opstack("in", f"--format={view}", "-o", name)

    def test_an_ending_that_would_lie_is_refused(self) -> None:
        self.both_inputs({"main": 1})
        for words in ("a.flame.png", "a.flame.pdf", "a.JPG", "a.csv", "a.json.gz", "a.gz", "a.speedscope.json", "a.data", "a.png --format=flame",
                      "a.html -l", "a.html --format=flame", "a.svg -c", "a.svg --format=dot", "a.flame.svg --format=svg", "a.txt --format=png",
                      "a.md --format=tree", "a.svg -l --run touch a.ran"):
            self.assertIn(f"-o {words.split()[0]}: ", self.refusal("-o", *words.split(), status=2 if " -" in words else 1))
        self.assertIn("the ending says svg", self.refusal("-o", "a.svg", tool=OPGPROF, status=2))
        self.assertEqual(list(self.dir.glob("a.*")), [])

    def test_sorting_by_program_and_by_place(self) -> None:
        recording = Recording()
        for number, name in enumerate(["zed", "abe"], 1):
            binary = self.compile(name, {f"{name}.c": "\n" * number + "int main(void) { return 0; }"}, "-g")
            recording.mmap(binary.path, pid=number)
            recording.sample(BASE + binary.key("main"), pid=number, count=3 - number)
        recording.save(self.dir / "perf.data")
        for key, order in (("sample", "zed(.*\n).*abe"), ("app-name", "abe(.*\n).*zed"), ("debug", "abe.c:3(.*\n).*zed.c:2")):
            self.assertRegex(self.opstack("-lng", "--separate=app", "-s", key), order, key)
        self.assertRegex(self.opstack("--format=opreport", "-agw", "--separate=app"),
                         r"\nvma +samples +% +cum. samples +cum. % +linenr info +image name +app name +symbol name\n"
                         r"(.*\n)*[0-9a-f]{8} 1 +33.3333 +3 +100.000 +abe.c:3 +abe +abe +main")

    def test_an_interrupt_leaves_no_unfinished_file(self) -> None:
        self.write("in", "".join(f"main;f{n % 300};g{n % 299};h{n % 301} 1\n" for n in range(3000)))
        with subprocess.Popen([OPSTACK, "in", "--nodes=0", "-t0", "-o", "out.svg"], cwd=self.dir, env=self.environment) as process:
            while len(os.listdir(self.dir)) == 1 and process.poll() is None:
                time.sleep(0.01)
            time.sleep(0.05)
            process.send_signal(signal.SIGTERM)
        self.assertEqual((process.returncode, os.listdir(self.dir)), (-signal.SIGTERM, ["in"]))

    def test_short_names_keep_operators(self) -> None:
        for name, brief in (("bool a::operator<(a const&) const", "a::operator<"), ("(anonymous namespace)::f::operator()(int)", "f::operator()"),
                            ("a<int>::operator new(unsigned long)", "a::operator new")):
            self.assertRegex(self.opstack(self.write("in", f"main;{name} 1\n")).split("\n")[3], f"  {re.escape(brief)}$")
