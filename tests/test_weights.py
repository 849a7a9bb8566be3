"""Nothing is lost, invented or misweighed; faults and losses belong to the samples that are reported."""
from __future__ import annotations

import re
import struct
from pathlib import Path

from lib import elf
from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import OPGPROF, Case
from lib.perfdata import BASE, Event, Recording

APP = Elf().text(0x1000, ["main", "work", "leaf", "last"])
MAIN, WORK, LEAF = (BASE + APP.key(name) for name in ("main", "work", "leaf"))
INHERIT, NO_USER_CHAIN, BACKWARD = 1, 22, 27
SECOND = 10**9


class Weights(Case):
    def recording(self, *events: Event) -> Recording:
        recording = Recording(*events)
        recording.mmap(APP.save(self.dir / "app"))
        return recording

    def save(self, recording: Recording, name: str = "perf.data") -> Path:
        return recording.save(self.dir / name)

    def faults(self, *words: str) -> dict[str, int]:
        return {problem["kind"]: problem["count"] for problem in self.report(*words).data["problems"]}

    def test_no_sum_wraps(self) -> None:
        self.write("half", f"a;b {2**53}\n" * 512)
        self.assertEqual(self.report("half").samples, 2**62)
        self.assertIn("2^63", self.refusal("half", "half"))
        self.assertIn("2^63", self.refusal(self.write("all", "".join(f"a;b{n} {2**53}\n" for n in range(2048)) + "a 5\n")))
        recording = self.recording()
        recording.sample(WORK, MAIN, period=2**62, count=4)
        self.assertIn("2^63", self.refusal(self.save(recording)))

    def test_losses_belong_to_their_input_time_cpu_and_event(self) -> None:
        recording = self.recording(Event("cycles"), Event("faults"))
        for second in range(1, 4):
            recording.sample(WORK, MAIN, time=second * SECOND, cpu=second % 2)
        recording.sample(WORK, MAIN, time=SECOND, event=1)
        self.save(recording, "whole.data")
        recording.side_band(2, recording.words([1, 700]), time=SECOND + 5, cpu=1)
        recording.side_band(2, recording.words([1, 70]), time=2 * SECOND + 5, cpu=0)
        recording.side_band(13, recording.words([7]), time=SECOND + 5, cpu=1, event=1)
        self.save(recording)
        for words, lost in (("", 770), ("time:0.5-", 70), ("cpu:1", 700), ("--event=faults", 777), ("--base=perf.data", 770)):
            self.assertEqual(self.report("perf.data", *words.split()).data["lost"], lost, words)
        self.assertEqual(self.report("--base=perf.data", "whole.data").data["lost"], 0)
        for event, count in enumerate((600, 170)):
            recording.side_band(13, recording.words([count]), time=0, event=event)
        self.assertEqual([self.report(self.save(recording), f"--event={name}").data["lost"] for name in ("cycles", "faults")], [600, 177])

    def test_stack_faults_are_counted_among_the_selected_samples(self) -> None:
        library, recording = Elf().text(0x8000, ["in_library"]), self.recording()
        recording.mmap(library.save(self.dir / "libx.so"), 2 * BASE)
        recording.sample(LEAF, 0xDEAD, count=50)
        recording.sample(2 * BASE + library.key("in_library"), MAIN, count=5)
        self.save(recording)
        self.assertEqual((self.faults(), self.faults("lib-image:libx.so")), ({"broken-stacks": 50}, {}))

    def test_user_stacks_that_were_not_asked_for_are_not_broken(self) -> None:
        recording = self.recording(Event(flags=(NO_USER_CHAIN,)))
        recording.sample(LEAF, raw_chain=[])
        self.assertEqual(self.report(self.save(recording)).kinds, set())

    def test_chains_are_cut_where_the_kernel_stops(self) -> None:
        for limit in (127, 300):
            recording = self.recording()
            recording.sample(*[WORK] * limit, count=3)
            recording.sample(*[WORK] * (limit - 1), MAIN)
            recording.sample(*[WORK] * 127, count=limit > 127)
            self.save(recording)
            self.assertEqual(self.faults(), {"cut-by-depth": 3})

    def test_a_counter_that_is_read_weighs_its_increment(self) -> None:
        recording = self.recording(Event(fields=pd.USUAL | pd.READ, read_format=4, flags=(INHERIT,)))
        for address, tid, value in ((WORK, 1, 10), (LEAF, 2, 100), (LEAF, 1, 13)):
            recording.sample(address, MAIN, tid=tid, counters=[value])
        self.assertEqual(self.report(self.save(recording)).by("self_weight", "name"), {"work": 10, "leaf": 103})

    def test_increments_follow_time_in_a_buffer_that_runs_backwards(self) -> None:
        leader = Event("clock", pd.USUAL | pd.READ, read_format=4 | pd.GROUP, flags=(BACKWARD,))
        for overwritten, first in ((0, 7), (10**6, 0)):
            recording = self.recording(leader, Event("faults"))
            for address, clock, faults in ((LEAF, 30, 57), (WORK, 20, 12), (MAIN, 10, 7)):
                recording.sample(address, MAIN, time=clock * SECOND, period=10, counters=[clock + overwritten, faults + overwritten])
            self.assertEqual(self.report(self.save(recording)).by("self_weight", "name"), {"main": 10, "work": 10, "leaf": 10})
            weights = self.report("--event=faults").by("self_weight", "name")
            self.assertEqual([weights.get(name, 0) for name in ("main", "work", "leaf")], [first, 5, 45])

    def gprof_percentages(self, *words: str) -> dict[str, tuple[float, float]]:
        """Self and total."""
        flat, _, graph = self.output("sh", "-c", self.output(OPGPROF, *words).splitlines()[-1] + " -b").partition("Call graph")
        totals = {name: float(share) for share, name in re.findall(r"(?m)^\[\d+\] +([\d.]+) .* (\w+) \[\d+\]$", graph)}
        return {name: (float(share), totals[name]) for share, name in re.findall(r"(?m)^ *([\d.]+) +[\d.]+ .* (\w+)$", flat)}

    def test_gprofs_percentages_are_ours(self) -> None:
        recording = self.recording()
        recording.sample(LEAF, WORK, MAIN, count=9, period=1)
        recording.sample(LEAF, MAIN, period=791)
        recording.sample(WORK, MAIN, period=200)
        self.save(recording)
        self.write("large", f"main;work;leaf {9 * 10**11}\nmain;leaf {791 * 10**11}\nmain;work {200 * 10**11}\n")
        for words in (["perf.data"], ["perf.data", "--all-images"], ["large", "--all-images"]):
            shares = self.gprof_percentages(*words)
            self.assertEqual((shares["leaf"], shares["work"]), ((80, 80), (20, 20.9)), words)


class LinkRegisters(Case):
    def image(self, machine: int, return_column: int, rules: dict[str, bytes]) -> Elf:
        image = Elf(machine=machine).text(0x10000, ["main", "work", "leaf", "framed", "last"])
        frames = struct.pack("<IIB3s5B3x", 16, 0, 1, b"zR\0", 1, 0x78, return_column, 1, 4)
        for name, rule in rules.items():
            frames += struct.pack("<IIQQB7s", 28, len(frames) + 4, image.addresses[name], 0x40, 0, rule)
        image.section(".eh_frame", 0x20000, frames + bytes(4), elf.ALLOC)
        image.save(self.dir / "app")
        return image

    def test_powerpc_stores_it_whether_or_not_it_is_a_caller(self) -> None:
        image = self.image(elf.PPC64, 65, {"leaf": b"\x0c\x01\0", "framed": b"\x0c\x01\x30"})
        kernel = 0xC << 60
        self.write("kallsyms", "".join(f"{kernel + 256 * n:x} T {name}\n" for n, name in enumerate("_stext inner outer entry _etext".split())))
        main, work, leaf, framed = (BASE + image.key(name, 16) for name in ("main", "work", "leaf", "framed"))
        inner, outer, entry = (kernel + 256 * n + 16 for n in (1, 2, 3))
        for chain, expected in (([work, work + 8, main], "main;work"), ([work, main, main], "main;work"), ([leaf, work, main], "main;work;leaf"),
                                ([work, work + 8, work + 8, main], "main;work;work"), ([framed, work, 0xBAD0, main], "main;work;framed"),
                                ([inner, outer, 0, entry], "entry;outer;inner"), ([inner, 0, outer], "outer;inner"),
                                ([inner, inner + 8, outer], "outer;inner")):
            recording = Recording(arch="ppc64le")
            recording.mmap("[kernel.kallsyms]_stext", kernel, 1024, kernel, -1, pd.KERNEL, 0)
            recording.mmap(self.dir / "app")
            recording.sample(*chain, mode=pd.KERNEL if chain[0] > kernel else pd.USER)
            self.assertEqual(self.folded(recording.save(self.dir / "perf.data"), "--kallsyms=kallsyms"), {expected: 1})

    def test_aarch64_signs_the_bits_that_its_address_space_leaves_free(self) -> None:
        image = self.image(elf.AARCH64, 30, {"leaf": b"\x0c\x1f\0\x44\x2d"})
        for bits in (39, 42, 48, 52):
            base, signature = 0xAA << bits - 8, (0x5A5B << bits) % (1 << 55)
            leaf, work, main = (base + image.key(name, 12) for name in ("leaf", "work", "main"))
            chained = Recording(Event(fields=pd.USUAL | pd.REGS, registers=1 << 30), arch="aarch64")
            chained.mmap(self.dir / "app", base)
            chained.sample(leaf, signature | main, tail=chained.words([2, signature | work]))
            chained.sample(leaf, work, main, tail=chained.words([2, signature | work]))
            self.assertEqual(self.folded(chained.save(self.dir / "perf.data")), {"main;work;leaf": 2}, bits)
            dumped = Recording(Event(fields=pd.USUAL | pd.REGS | pd.STACK, registers=7 << 30), arch="aarch64")
            dumped.mmap(self.dir / "app", base)
            dumped.sample(leaf, raw_chain=[], tail=dumped.dump([signature | work, 0x7000, leaf], bytes(8)))
            self.assertEqual(self.folded(dumped.save(self.dir / "perf.data")), {"work;leaf": 1}, bits)
