"""Runs the tools in a scratch directory, and reads what they print."""
from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from typing import Any, Callable, TypeVar

from .elf import Binary, Elf
from .oprofile import Session
from .perfdata import BASE, Recording

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPSTACK_BUILD", SOURCE / "build")).resolve()
OPSTACK, OPGPROF = BUILD / "opstack/opstack", BUILD / "opgprof/opgprof"
SANITIZED = bool(os.environ.get("OPSTACK_SANITIZERS"))
Word = Any  # a string, a path or a number
Test = TypeVar("Test", bound=Callable[..., None])

x86_64_only = unittest.skipUnless(platform.machine() == "x86_64", "it compiles and inspects x86-64 code")


def needs(*programs: str) -> Callable[[Test], Test]:
    """Skips a test whose tools are missing, except in CI, which installs them."""
    missing = [program for program in programs if not shutil.which(program)]
    return unittest.skipIf(bool(missing) and not os.environ.get("CI"), f"{', '.join(missing)} is not installed")


def keep_seed(path: Path) -> None:
    """`make fuzz` starts from the inputs that the tests make."""
    if "OPSTACK_SEEDS" in os.environ and path.is_file() and not path.is_symlink() and path.stat().st_size < 65536:
        data = path.read_bytes()
        Path(os.environ["OPSTACK_SEEDS"], hashlib.sha1(data).hexdigest()).write_bytes(data)


class Report:
    def __init__(self, text: str) -> None:
        self.data = json.loads(text)
        self.nodes: list[dict[str, Any]] = self.data["nodes"]
        self.samples: int = self.data["samples"]
        self.kinds = {problem["kind"] for problem in self.data["problems"]}
        self.messages = " ".join(problem["message"] for problem in self.data["problems"])

    def by(self, figure: str, *keys: str) -> dict[Any, int]:
        sums: Counter[Any] = Counter()
        for node in self.nodes:
            sums[tuple(node[key] for key in keys) if len(keys) > 1 else node[keys[0]]] += node[figure]
        return dict(+sums)

    @property
    def selfs(self) -> dict[str, int]:
        return self.by("self", "name")

    @property
    def totals(self) -> dict[str, int]:
        return self.by("total", "name")

    @property
    def arcs(self) -> dict[tuple[str, str], int]:
        names = {node["id"]: node["name"] for node in self.nodes}
        return {(names[arc["caller"]], names[arc["callee"]]): arc["samples"] for arc in self.data["arcs"]}


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.dir = Path(tempfile.mkdtemp(prefix="opstack-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.dir)
        self.environment = {**os.environ, "HOME": str(self.dir), "LC_ALL": "C", "ASAN_OPTIONS": "exitcode=99",
                            "UBSAN_OPTIONS": "exitcode=99", "LSAN_OPTIONS": f"suppressions={SOURCE}/tests/lib/leaks.txt:print_suppressions=0",
                            "PATH": f"{OPSTACK.parent}:{OPGPROF.parent}:{os.environ['PATH']}"}
        for name in "OPSTACK_PAGER", "PAGER", "LESS":
            self.environment.pop(name, None)

    def tearDown(self) -> None:
        for folder, _, names in os.walk(self.dir):
            for name in names:
                keep_seed(Path(folder, name))

    def call(self, *command: Word, stdin: bytes = b"", status: int | None = 0) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run([str(word) for word in command], cwd=self.dir, input=stdin, capture_output=True,
                              env=self.environment, timeout=240, check=False)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace")[-3000:])
        return done

    def output(self, *command: Word, stdin: bytes = b"") -> str:
        return self.call(*command, stdin=stdin).stdout.decode()

    def opstack(self, *words: Word, stdin: bytes = b"") -> str:
        return self.output(OPSTACK, *words, stdin=stdin)

    def report(self, *words: Word, stdin: bytes = b"") -> Report:
        """The JSON, checked against the rules that hold for every profile."""
        report = Report(self.opstack("--format=json", *words, stdin=stdin))
        self.assertEqual(sum(report.selfs.values()), report.samples)
        for node in report.nodes:
            self.assertTrue(node["self"] <= node["total"] <= report.samples, node)
        return report

    def folded(self, *words: Word, stdin: bytes = b"") -> dict[str, int]:
        lines = self.opstack("--format=folded", *words, stdin=stdin).split("\n")[:-1]
        return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}

    def refusal(self, *words: Word, status: int = 1, tool: Path = OPSTACK) -> str:
        """The one line with which the tool gives up."""
        done = self.call(tool, *words, status=status)
        self.assertEqual((done.stdout, done.stderr.count(b"\n")), (b"", 1), done.stderr)
        return done.stderr.decode()

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        keep_seed(path)
        return path

    def compile(self, name: str, sources: dict[str, str], *flags: Word, compiler: str = "gcc") -> Binary:
        for file, text in sources.items():
            self.write(file, text)
        # Whether a program gets a build id by default depends on how its compiler was configured.
        self.call(compiler, "-Wl,--build-id", "-o", name, *(file for file in sources if not file.endswith(".h")), *flags)
        return Binary(self.dir / name)

    def answers_like_libdws(self, kind: str, path: Path | str, step: int = 1) -> int:
        """At how many addresses the file has a rule or a line. All must be those that libdw gives."""
        *differences, answers = self.output(BUILD / "tests/compare-libdw", kind, step, path).splitlines()
        self.assertEqual(differences, [], path)
        return int(answers)

    def perf_of(self, path: Path | str, *stacks: tuple[list[int], int], build_id: bytes = b"",
                name: str = "perf.data") -> Path:
        """A recording of stacks of file offsets, leaf first, in one binary."""
        recording = Recording()
        recording.mmap(path, build_id=build_id)
        for keys, count in stacks:
            recording.sample(*(BASE + key for key in keys), count=count)
        return recording.save(self.dir / name)

    def both_inputs(self, stacks: dict[str, int]) -> list[Path]:
        """Folded STACKS as a perf recording and as an OProfile session. A name that starts with `lib` is
        in a shared library, and any other in the program."""
        names = sorted({name for stack in stacks for name in stack.split(";")})
        program = Elf().text(0x401000, [n for n in names if not n.startswith("lib")] + ["last"])
        library = Elf().text(0x8000, [n for n in names if n.startswith("lib")] + ["last"])
        images = [(program, str(program.save(self.dir / "app")), BASE), (library, str(library.save(self.dir / "libx.so")), BASE * 2)]
        recording, session = Recording(), Session(self.dir / "session")
        for _, path, start in images:
            recording.mmap(path, start)
        stored = []
        for stack, count in stacks.items():
            frames = [(images[name.startswith("lib")], name) for name in reversed(stack.split(";"))]
            recording.sample(*(start + elf.key(name) for (elf, _, start), name in frames), count=count)
            stored.append(([(path, elf.key(name)) for (elf, path, _), name in frames], count))
        session.stacks(stored, app=images[0][1])
        return [recording.save(self.dir / "perf.data"), session.top]

    def gprof(self, *words: Word) -> tuple[dict[str, int], dict[str, float], str]:
        """Runs opgprof and the command that it prints. Returns gprof's selfs and totals, and the message."""
        message = self.output(OPGPROF, *words)
        flat, _, graph = self.output("sh", "-c", message.splitlines()[-1] + " -b").partition("Call graph")
        selfs: Counter[str] = Counter()
        for row in re.finditer(r"(?m)^ *[\d.]+ +[\d.]+ +([\d.]+) +(?:\d+ +[\d.]+ +[\d.]+ +)?(\S.*)$", flat):
            selfs[row[2]] += round(float(row[1]))
        rows = re.finditer(r"(?m)^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) +(?:[\d+]+ +)?(\S.*) \[\d+\]$", graph)
        return dict(+selfs), {row[3]: float(row[1]) + float(row[2]) for row in rows}, message
