"""Profiles opstack with itself, to tell how much of its work only one thread can do."""
from __future__ import annotations

import shlex
import subprocess
from collections import Counter
from dataclasses import dataclass

RUNS, PERIOD = 5, 250_000
# Each runs beside the other work, but on one thread. The innermost one names a sample's job.
JOBS = {"pf_scan": "scanning", "pf_waits_replay": "replay of threads", "sym_locate_kernel": "kernel symbols", "sym_dwarf_load": "DWARF indexes",
        "load_image": "symbol tables"}
SHARED = {"ut_parallel", "start_thread", "ut_help_background"}


@dataclass
class Split:
    """Seconds of CPU in one run."""

    total: float
    serial: float
    longest_job: str
    job: float

    def speed_up(self, cores: int) -> float:
        """Over one core, if the cores do not slow each other down."""
        return self.total / (self.serial + max(self.job, (self.total - self.serial) / cores))


def split_work(words: str, home: str) -> Split:
    runs = f"for run in $(seq {RUNS}); do HOME={shlex.quote(home)} opstack -j2 {words}; done"
    subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-c", str(PERIOD), "-m", "64M", "--call-graph", "dwarf,32768", "-o", "self.data",
                    "sh", "-c", runs], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    stacks = subprocess.run(shlex.split("opstack self.data comm:opstack --format=folded"), capture_output=True, text=True, check=True).stdout
    seconds: Counter[str] = Counter()
    for line in stacks.splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = [frame.split(".")[0] for frame in stack.split(";")]
        job = next((JOBS[frame] for frame in reversed(frames) if frame in JOBS), None)
        seconds[job or ("shared" if SHARED.intersection(frames) else "serial")] += int(count)
    longest, scale = max(JOBS.values(), key=lambda job: seconds[job]), PERIOD / 1e9 / RUNS
    return Split(seconds.total() * scale, seconds["serial"] * scale, longest, seconds[longest] * scale)
