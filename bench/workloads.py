"""Builds and records the benchmark's inputs. Each function writes one, at the path that it is given."""
from __future__ import annotations

import random
import shutil
import subprocess
import time
from pathlib import Path
from typing import Callable

from lib.elf import Elf
from lib.oprofile import Session
from lib.perfdata import BASE, Recording

HERE = Path(__file__).resolve().parent
DUMPS = ["--call-graph", "dwarf,8192"]
TEMPLATES = ["g++", "-std=c++23", "-O2", "-g", "-fno-omit-frame-pointer", str(HERE / "templates.cpp")]


def record(path: Path, rate: int, *words: str) -> None:
    limit = int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text()) * 4 // 5
    subprocess.run(["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock", "-F", str(min(rate, limit)),
                    "-m", "16M", "-o", str(path), *words], cwd=path.parent, check=True, stdout=subprocess.DEVNULL)


def record_dumps(path: Path, *command: str) -> None:
    """About 30,000 stack dumps for each core that it keeps busy. A first run tells at which rate."""
    start = time.monotonic()
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    record(path, int(30_000 / (time.monotonic() - start)), *DUMPS, *command)


def build_maze(folder: Path) -> None:
    """4,800 functions in six libraries. Each calls one of four in the next layer, with a skewed choice."""
    layers, width, libraries, rng = 24, 200, 6, random.Random(1)
    sources = ["typedef unsigned long word;\nint getppid(void);\n"] * libraries
    for layer in range(layers):
        for number in range(width):
            callees = [f"f{layer + 1}_{rng.randrange(rng.choice([12, width, width]))}" for _ in range(4)]
            call = " : ".join(f"x >> 56 < {limit} ? {name}(x)" for limit, name in zip((190, 235, 250, 256), callees))
            tail = f"({call} : 0)" if layer + 1 < layers else "(x >> 60 ? 0 : getppid())"
            sources[layer % libraries] += "".join(f"word {name}(word);" for name in callees) + (
                f"\nword f{layer}_{number}(word x) {{ volatile word v = x; for (int i = 0; i < {rng.randrange(4, 44)}; i++)"
                f" v = v * 2862933555777941757 + {rng.randrange(999)}; x = v; return 1 + {tail}; }}\n")
    flags = ["gcc", "-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-inline", "-x", "c", "-"]
    for number, text in enumerate(sources):
        subprocess.run([*flags, "-fPIC", "-shared", "-o", f"libmaze{number}.so"], input=text, text=True, cwd=folder, check=True)
    main = ("#include <stdlib.h>\n#include <sys/wait.h>\n#include <time.h>\n#include <unistd.h>\nunsigned long f0_0(unsigned long);\n"
            "int main(int argc, char **argv) { for (int w = 0; w < 4; w++) if (!fork()) {\n"
            "for (unsigned long x = w; clock() < atol(argv[1]) * CLOCKS_PER_SEC;) for (int i = 0; i < 999; i++) f0_0(x += 4); return 0; }\n"
            "while (wait(0) > 0); }\n")
    subprocess.run([*flags, "-o", "maze", "-L.", "-Wl,--no-as-needed,-rpath,$ORIGIN", *(f"-lmaze{n}" for n in range(libraries))],
                   input=main, text=True, cwd=folder, check=True)


def maze(seconds: int, *options: str) -> Callable[[Path], None]:
    def make(path: Path) -> None:
        if not (path.parent / "maze").exists():
            build_maze(path.parent)
        record(path, 25_000, "-g", *options, "./maze", str(seconds))
    return make


def templates(path: Path) -> None:
    subprocess.run([*TEMPLATES, "-o", str(path.parent / "templates")], check=True)
    record(path, 10_000, "-g", "./templates")


def relay(*command: str) -> Callable[[Path], None]:
    def make(path: Path) -> None:
        if not (path.parent / "relay").exists():
            subprocess.run(["gcc", "-O0", "-pthread", str(HERE / "relay.c"), "-o", str(path.parent / "relay")], check=True)
        subprocess.run(["perf", *command, "-q", "-N", "--no-bpf-event", "-g", "-m", "32M", "-o", str(path), "./relay"], cwd=path.parent, check=True)
    return make


def interpreter(*command: str) -> Callable[[Path], None]:
    def make(path: Path) -> None:
        if shutil.which(command[0]):
            record(path, 10_000, "-g", *command)
    return make


def dumping_node(path: Path) -> None:
    """Thousands of small functions, each of which becomes hot and is compiled more than once."""
    script = ("const all = Array.from({length: 3000}, (_, n) => new Function('rows', `let sum = 0;"
              " for (const row of rows) sum = (sum * ${n + 3} + row.name.length + row.n) % 1000003; return sum;`));"
              "for (let round = 0; round < 60; round++) {"
              " const rows = JSON.parse(JSON.stringify(Array.from({length: 2000}, (_, n) => ({n, name: 'row ' + n}))));"
              " all.forEach(each => each(rows)); }")
    if shutil.which("node"):
        path.parent.mkdir(exist_ok=True)
        record(path, 10_000, "-k", "mono", "-g", "node", "--perf-prof", "--no-logfile-per-isolate", "--logfile=/dev/null", "-e", script)


def short_processes(path: Path) -> None:
    loop = "for i in $(seq 700); do echo 'int f(void);' | gcc -x c -c -o /dev/null - & ls /usr/bin | sort | wc; wait; done"
    record(path, 10_000, "-a", "-g", "sh", "-c", loop)


def many_files(path: Path) -> None:
    """A made-up session of 20,000 sample files, as --separate-thread gives."""
    names, rng, session = [f"f{n}" for n in range(2000)], random.Random(2), Session(path)
    image = Elf().text(0x1000, names)
    keys, program = [image.key(name) for name in names], image.save(path.parent / "threads")
    for thread in range(10_000):
        session.owner = f"{thread}.{thread}.all"
        session.samples(program, dict.fromkeys(rng.choices(keys, k=20), 3))
        session.arcs(program, program, {(keys[n // 3], keys[n]): 3 for n in rng.choices(range(1, 2000), k=40)})


def steady(megabytes: int) -> Callable[[Path], None]:
    """A made-up stream that repeats the same 20,000 stacks."""
    def make(path: Path) -> None:
        names, rng, recording = [f"f{n}" for n in range(500)], random.Random(3), Recording()
        image = Elf().text(0x1000, names)
        recording.mmap(image.save(path.parent / f"steady{megabytes}"))
        opening, recording.records = recording.to_stream(), []
        for _ in range(20_000):
            recording.sample(*(BASE + image.key(name) for name in rng.choices(names, k=20)), time=5000)
        recording.add(68)
        turn = b"".join(recording.records)
        with path.open("wb") as file:
            file.writelines([opening, *[turn] * (megabytes * 10**6 // len(turn))])
    return make


def converted(*command: str) -> Callable[[Path], None]:
    def make(path: Path) -> None:
        with path.open("wb") as file:
            subprocess.run(command, cwd=path.parent, stdout=file, stderr=subprocess.DEVNULL, check=True)
    return make


MAKERS: dict[str, Callable[[Path], None]] = {
    "fp.data": maze(10),
    "dwarf.data": lambda path: record_dumps(path, *TEMPLATES, "-S", "-o", "/dev/null"),
    "inline.data": templates,
    "sched.data": relay("sched", "record"),
    "switches.data": relay("record", "-e", "cpu-clock", "-e", "sched:sched_switch", "--switch-events"),
    "bank.data": converted("cat", str(HERE.parent / "examples/lock/bank.data")),
    "small.data": lambda path: record(path, 1000, "--all-user", "-g", "./maze", "1"),
    "node.data": interpreter("node", "--perf-basic-prof", "--no-logfile-per-isolate", "--logfile=/dev/null", "-e",
                             "for (let i = 0; i < 600; i++)"
                             " JSON.parse(JSON.stringify(Array.from({length: 9999}, (_, n) => ({n, s: '' + n})))).sort()"),
    "jit/node.data": dumping_node,
    "python.data": interpreter("python3", "-c", "import json\nfor _ in range(300): json.loads(json.dumps([{str(n): n / 3} for n in range(9999)]))"),
    "build.data": short_processes,
    "files": many_files,
    "zstd.data": maze(5, "-z"),
    "pipe.data": converted("perf", "inject", "-i", "fp.data", "-o", "-"),
    "fp.script": converted("perf", "script", "--no-inline", "-i", "fp.data"),
    "fp.folded": converted("opstack", "--format=folded", "fp.data"),
    "fp.pprof": converted("opstack", "--format=pprof", "fp.data"),
    "steady-300MB": steady(300),
    "steady-3GB": steady(3000),
}
