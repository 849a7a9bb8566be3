"""The perf.data container, time order, address spaces, call chains and events."""
from __future__ import annotations

import gzip
import itertools
import random

from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import Case
from lib.perfdata import BASE, Event, Recording


class PerfCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.red = Elf().text(0x401000, ["main", "work", "leaf", "spare"])
        self.blue = Elf().text(0x9000, ["blue_main", "blue_work", "blue_leaf"])
        self.red.save(self.dir / "red")
        self.blue.save(self.dir / "blue")
        self.main, self.work, self.leaf = (BASE + self.red.key(name) for name in ("main", "work", "leaf"))

    def simple(self, *events: Event, order: str = "<", attr_size: int = 128) -> Recording:
        recording = Recording(*events, order=order, attr_size=attr_size)
        recording.comm("red", execs=True)
        recording.mmap(self.dir / "red")
        recording.sample(self.leaf, self.work, self.main, count=3)
        recording.sample(self.work, self.main, count=2)
        return recording

    def stacks(self, recording: Recording, *words: str) -> dict[str, int]:
        return self.folded(recording.save(self.dir / "perf.data"), *words)


SIMPLE = {"main;work;leaf": 3, "main;work": 2}


class Container(PerfCase):
    def test_files_and_streams_in_both_byte_orders_and_all_attribute_sizes(self) -> None:
        for order in "<>":
            for size in (64, 96, 136, 144, 200):
                recording = self.simple(order=order, attr_size=size)
                for data in (recording.to_file(), recording.to_stream()):
                    self.assertEqual(self.folded(self.write("input", data)), SIMPLE)
                    self.assertEqual(self.folded("-", stdin=data), SIMPLE)

    def test_a_compressed_file(self) -> None:
        self.assertEqual(self.folded(self.write("perf.data.gz", gzip.compress(self.simple().to_file()))), SIMPLE)

    def test_records_that_span_compressed_records(self) -> None:
        for kind in (81, 83):
            recording = self.simple()
            recording.compress(37, kind)
            self.assertEqual(self.stacks(recording), SIMPLE)

    def test_a_threads_directory_has_mappings_and_samples_in_different_files(self) -> None:
        recording = self.simple()
        self.write("perf.data/data.0", b"".join(recording.records[2:]))
        self.write("perf.data/data.1", b"".join(recording.records[:2]))
        recording.records = [recording.record(68)]
        self.write("perf.data/data", recording.to_file())
        self.assertEqual(self.folded(), SIMPLE)

    def test_payloads_and_unknown_records_are_skipped(self) -> None:
        recording = self.simple()
        fake_sample = recording.records[-1]
        recording.records[3:3] = [recording.record(71, recording.words([len(fake_sample) * 9000]) + bytes(32)) + fake_sample * 9000,
                                  recording.record(66, recording.pack("I", 5)) + b"12345678",
                                  recording.record(200, b"odd"), recording.record(40)]
        self.assertEqual(self.stacks(recording), SIMPLE)
        self.assertEqual(self.folded("-", stdin=recording.to_stream()), SIMPLE)
        problems = self.report().data["problems"]
        self.assertEqual([(p["kind"], p["count"]) for p in problems], [("unknown-records", 2)])

    def test_a_killed_perf(self) -> None:
        report = self.report(self.write("killed", self.simple().to_file(killed=True)[:-9]))
        self.assertEqual((report.samples, report.data["event"]), (4, "cycles"))
        self.assertEqual(report.kinds, {"unfinished-input", "damaged-input"})

    def test_a_stream_that_ends_in_perfs_messages(self) -> None:
        self.assertEqual(self.folded("-", stdin=self.simple().to_stream() + b"[ perf record: Woken up 1 times ]\n"), SIMPLE)

    def test_a_summary_of_losses_is_not_added_to_them(self) -> None:
        recording = self.simple()
        recording.side_band(2, recording.words([1, 7]))
        recording.side_band(13, recording.words([7]), time=0)
        recording.side_band(13, recording.words([2]))
        self.assertEqual(self.report(recording.save(self.dir / "perf.data")).data["lost"], 9)


class AddressSpaces(PerfCase):
    def test_time_order_not_file_order(self) -> None:
        recording = Recording()
        recording.mmap(self.dir / "red", time=10)
        recording.sample(self.main, time=30)
        recording.add(68)
        recording.mmap(self.dir / "blue", time=20)
        recording.sample(self.main, time=15, count=2)
        self.assertEqual(self.stacks(recording), {"blue_main": 1, "main": 2})

    def test_fork_copies_and_exec_overlays(self) -> None:
        recording = self.simple()
        recording.fork(2, 1)
        recording.mmap(self.dir / "blue", pid=1)
        recording.sample(self.main, pid=1)
        recording.sample(self.main, pid=2, count=2)
        recording.comm("blue", pid=2, execs=True)
        recording.sample(self.leaf, pid=2)
        recording.mmap(self.dir / "blue", pid=2)
        recording.sample(self.leaf, pid=2, count=4)
        self.assertEqual(self.stacks(recording), {**SIMPLE, "blue_main": 1, "main": 2, "leaf": 1, "blue_leaf": 4})
        self.assertEqual(self.folded("comm:blue"), {"leaf": 1, "blue_leaf": 4})

    def test_overlapping_mappings_agree_with_a_list(self) -> None:
        rng, recording, mapped = random.Random(1), Recording(), []
        expected: dict[str, int] = {}
        for number in range(400):
            start, size = rng.randrange(200), rng.randrange(1, 12)
            mapped.append((start, size, f"file{number}"))
            recording.mmap(f"/gone/file{number}", BASE + start * 4096, size * 4096, misc=pd.USER | rng.choice([0, 1 << 13]))
            for page in rng.choices(range(220), k=8):
                name = next((name for at, n, name in reversed(mapped) if at <= page < at + n), "unknown")
                expected[f"[{name}]"] = expected.get(f"[{name}]", 0) + 1
                recording.sample(BASE + page * 4096)
        self.assertEqual(self.stacks(recording), expected)

    def test_a_long_stream_is_decoded_in_turns(self) -> None:
        recording = Recording()
        for turn in range(60):
            recording.sample(self.leaf, *[self.work] * 900, self.main, time=turn * 100 + 50)
            recording.records += recording.records[-1:] * 99
            recording.add(68)
            recording.mmap(self.dir / ("red" if turn % 3 else "blue"), time=turn * 100 + 10)
        self.assertEqual(self.report("-", stdin=recording.to_stream()).selfs, {"leaf": 4000, "blue_leaf": 2000})


class Chains(PerfCase):
    def test_a_return_address_belongs_to_the_byte_before_it(self) -> None:
        recording, first_byte = self.simple(), BASE + self.red.key("leaf", 0)
        recording.sample(first_byte, first_byte)
        self.assertEqual(self.stacks(recording)["work;leaf"], 1)

    def test_a_precise_ip_replaces_the_first_entry_and_skid_is_dropped(self) -> None:
        recording = Recording()
        recording.mmap(self.dir / "red")
        recording.sample(self.leaf, raw_chain=[pd.IN_KERNEL, 2**64 - 2**31, pd.IN_USER, self.work, self.main])
        recording.sample(self.work, raw_chain=[])
        self.assertEqual(self.stacks(recording), {"main;leaf": 1, "work": 1})

    def test_deferred_chains(self) -> None:
        recording = Recording()
        recording.mmap(self.dir / "red")
        recording.sample(self.leaf, raw_chain=[pd.DEFERRED, 77], count=2)
        recording.sample(self.work, raw_chain=[pd.DEFERRED, 78])
        recording.side_band(22, recording.words([77, 3, self.leaf, self.work, self.main]), tid=1)
        self.assertEqual(self.stacks(recording), {"main;work;leaf": 2, "work": 1})

    def test_deferred_chains_in_a_threads_directory(self) -> None:
        recording = Recording()
        recording.mmap(self.dir / "red")
        self.write("perf.data/data", recording.to_file())
        for cookie in (1, 0):
            recording.records = []
            recording.sample(self.leaf, raw_chain=[pd.DEFERRED, cookie])
            recording.side_band(22, recording.words([cookie, 2, self.leaf, self.main]), tid=1)
            self.write(f"perf.data/data.{cookie}", b"".join(recording.records))
        self.assertEqual(self.folded(), {"main;leaf": 2})

    def test_only_a_call_stack_branch_stack_is_a_stack(self) -> None:
        for branch_type, expected in ((1 << 11, "main;work;leaf"), (8, "leaf")):
            recording = Recording(Event(fields=pd.USUAL | pd.BRANCHES, branch_type=branch_type))
            recording.mmap(self.dir / "red")
            recording.sample(self.leaf, tail=recording.words([2, BASE + self.red.key("work", 0), 0, 0, self.main, 0, 0]))
            self.assertEqual(self.stacks(recording), {expected: 1})

    def test_broken_and_cut_stacks_are_in_the_header(self) -> None:
        recording = self.simple()
        recording.sample(self.leaf, 0xDEAD, count=4)
        recording.sample(*[self.work] * 127)
        text = self.opstack(recording.save(self.dir / "perf.data"))
        self.assertRegex(text, r"4 samples \(40.0%\) with broken stacks.*--call-graph dwarf")
        self.assertRegex(text, r"1 sample \(10.0%\).*perf_event_max_stack")
        self.assertNotIn("[unknown]", text)

    def test_junk_beyond_main_breaks_nothing(self) -> None:
        recording = self.simple()
        recording.sample(self.leaf, self.main, 0xDEAD)
        self.assertEqual(self.report(recording.save(self.dir / "perf.data")).kinds, set())

    def test_a_profile_without_chains_is_shown_flat(self) -> None:
        text = self.opstack(self.simple(Event(fields=pd.USUAL & ~pd.CALLCHAIN)).save(self.dir / "perf.data"))
        self.assertIn("no call chains", text)
        self.assertRegex(text, r"3 +60.00 +3 +60.00 +red +leaf")


class Events(PerfCase):
    def test_the_default_is_the_first_with_samples(self) -> None:
        recording = Recording(Event("dummy:HG"), Event("cycles:u"), Event("cycles:k"), Event("cpu/faults,period=9/"))
        recording.mmap(self.dir / "red")
        for event in (3, 2, 1):
            recording.sample(self.main, event=event, count=event)
        recording.save(self.dir / "perf.data")
        self.assertEqual(self.report().data["event"], "cycles:u")
        self.assertIn("cycles:k (2), cpu/faults,period=9/ (3)", self.opstack())
        for choice, samples in (("--event=cycles:k", 2), ("--event=faults", 3), ("event:cpu/faults,period=9/", 3)):
            self.assertEqual(self.report(choice).samples, samples)
        self.assertIn("more than one", self.refusal("--event=cycles"))
        self.assertIn("cycles:u (1)", self.refusal("--event=branches"))

    def test_any_fixed_fields_and_ids_in_any_order(self) -> None:
        ids = {"first": [40, 42, 900], "second": [43, 41, 7]}
        choices = itertools.product((pd.IDENTIFIER, pd.ID, pd.IDENTIFIER | pd.ID), (0, pd.ADDR), (0, pd.STREAM_ID), (0, pd.CPU), (0, pd.PERIOD))
        for order, chosen in zip(itertools.cycle("<><"), choices):
            fields = pd.IP | pd.TID | pd.TIME | pd.CALLCHAIN | sum(chosen)
            recording = Recording(order=order)
            word, task, cpu = lambda n: recording.words([n]), recording.pack("II", 1, 5), recording.pack("II", 3, 0)

            def present(*parts: tuple[int, bytes]) -> bytes:
                return b"".join(data for field, data in parts if fields & field)

            for name, own in ids.items():
                recording.add(64, recording.attr(Event(name, fields)) + recording.words(own))
                recording.add(78, recording.words([2, own[0]]) + name.encode().ljust(8, b"\0"))
            for number, each in enumerate(ids["first"] + ids["second"] * 2):
                recording.add(9, present((pd.IDENTIFIER, word(each)), (pd.IP, word(self.leaf)), (pd.TID, task), (pd.TIME, word(20 + number)),
                                         (pd.ADDR, word(1)), (pd.ID, word(each)), (pd.STREAM_ID, word(2)), (pd.CPU, cpu), (pd.PERIOD, word(9)))
                              + recording.words([3, pd.IN_USER, self.leaf, self.main]), pd.USER)
            path = bytes(self.dir / "red") + b"\0"
            recording.add(1, task + recording.words([BASE, 1 << 24, 0]) + path + bytes(-len(path) % 8)
                          + present((pd.TID, task), (pd.TIME, word(21)), (pd.ID, word(7)), (pd.STREAM_ID, word(2)), (pd.CPU, cpu),
                                    (pd.IDENTIFIER, word(7))), pd.USER)
            stream = b"".join([recording.magic(), word(16), *recording.records])
            words = ["-", "tid:5", *(["cpu:3"] if fields & pd.CPU else [])]
            self.assertEqual(self.report(*words, "--event=first", stdin=stream).selfs.get("leaf"), 1, "only one follows the mapping")
            second = self.report(*words, "--event=second", stdin=stream)
            self.assertEqual(second.arcs, {("main", "leaf"): 6})
            self.assertEqual(second.by("self_weight", "name")["leaf"], 54 if fields & pd.PERIOD else 6)

    def test_one_event_on_two_kinds_of_core(self) -> None:
        recording = self.simple(Event("cpu_atom/cycles/P"), Event("cpu_core/cycles/P"))
        recording.sample(self.main, event=1)
        report = self.report(recording.save(self.dir / "perf.data"))
        self.assertEqual((report.data["event"], report.samples), ("cycles:P", 6))

    def test_members_of_a_group_weigh_by_their_increments(self) -> None:
        group = [Event(name, pd.USUAL | pd.READ, read_format=12) for name in ("cycles", "misses")]
        recording = Recording(*group)
        recording.mmap(self.dir / "red")
        for place, counters in ((self.main, [100, 5]), (self.work, [200, 5]), (self.leaf, [300, 45])):
            recording.sample(place, counters=counters)
        self.assertEqual(self.stacks(recording, "--event=misses"), {"main": 5, "leaf": 40})

    def test_percentages_weigh_by_period(self) -> None:
        recording = self.simple()
        recording.sample(self.main, period=95)
        self.assertRegex(self.opstack("-l", recording.save(self.dir / "perf.data")), r" 1 +95.00 +6 +100.00 +red +main")
        self.assertEqual(self.folded()["main"], 95)

    def test_tags_and_separation(self) -> None:
        recording = Recording()
        recording.mmap(self.dir / "red")
        for second, (tid, cpu) in enumerate([(1, 0), (7, 0), (7, 1), (7, 1)]):
            recording.sample(self.leaf, self.main, tid=tid, cpu=cpu, time=(5 + second) * 10**9)
        recording.save(self.dir / "perf.data")
        for tags, samples in (("tid:7", 3), ("tid:7 cpu:0", 1), ("tgid:1", 4), ("cpu:0,1", 4), ("time:0.5-2.5", 2), ("time:3-", 1)):
            self.assertEqual(self.report(*tags.split()).samples, samples, tags)
        self.assertEqual(self.report("--separate=tid,cpu").by("self", "tid", "cpu"), {(1, 0): 1, (7, 0): 1, (7, 1): 2})
        self.assertIn("tid: 1, 7", self.refusal("tid:9"))

    def test_profiles_with_no_event_in_common_are_not_added_up(self) -> None:
        self.simple(Event("cycles")).save(self.dir / "a")
        self.simple(Event("faults")).save(self.dir / "b")
        self.assertIn("no event in common", self.refusal("a", "b"))
        self.assertEqual(self.report("a", "a").samples, 10)
