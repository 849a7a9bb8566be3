"""What the perf reader remembers, to be fast, must not show in its results."""
import random

from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import Case
from lib.perfdata import BASE, Event, Recording
from lib.switches import MS, SWITCH, Scene


class RememberedChains(Case):
    def setUp(self):
        super().setUp()
        for colour in "red", "blue":
            image = Elf().text(0x1000, [f"{colour}_{name}" for name in ("main", "left", "right", "end")])
            image.save(self.dir / colour)
        self.main, self.left, self.right = (BASE + image.key(f"blue_{name}") for name in ("main", "left", "right"))
        self.recording = Recording(Event("cycles"), Event("instructions", config=1))
        self.recording.mmap(self.dir / "red")

    def stacks(self, *words):
        return self.folded(self.recording.save(self.dir / "perf.data"), "-j1", *words)

    def test_one_chain_in_other_mappings_is_another_stack(self):
        self.recording.mmap(self.dir / "blue", pid=2)
        self.recording.sample(self.left, self.main, count=3)
        self.recording.sample(self.left, self.main, count=4, pid=2)
        self.recording.mmap(self.dir / "blue")
        self.recording.sample(self.left, self.main, count=5)
        self.assertEqual(self.stacks(), {"red_main;red_left": 3, "blue_main;blue_left": 9})

    def test_junk_is_junk_only_where_and_while_nothing_is_mapped(self):
        late = self.main + BASE
        self.recording.mmap(self.dir / "blue", 2 * BASE, pid=2)
        for leaf in self.left, self.right:
            self.recording.sample(leaf, 0x10, late, self.main)
        self.recording.sample(0x18, 0x10, late, pid=2)
        self.recording.mmap(self.dir / "blue", 2 * BASE)
        self.recording.sample(self.left, 0x10, late, self.main)
        self.assertEqual(self.stacks(), {"red_main;[unknown];[unknown];red_left": 1, "red_main;[unknown];[unknown];red_right": 1,
                                         "blue_main;[unknown];[unknown]": 1, "red_main;blue_main;[unknown];red_left": 1})

    def test_more_chains_than_are_remembered(self):
        """They fill the cache with few hits, outlast its pause, and fill it again."""
        expected = {}
        for number in range(24000):
            turns = [number >> bit & 1 for bit in range(10)] * 12
            self.recording.sample(*((self.left, self.right)[turn] for turn in turns), self.main)
            stack = ";".join(["red_main", *(("red_left", "red_right")[turn] for turn in reversed(turns))])
            expected[stack] = expected.get(stack, 0) + 1
        self.assertEqual(self.stacks(), expected)

    def test_samples_that_are_only_counted_keep_their_thread(self):
        self.recording.sample(self.left, self.main, count=2)
        for tid in range(2, 3000):
            self.recording.sample(self.right, self.main, tid=tid, event=1)
        self.assertEqual(self.stacks("--event=cycles"), {"red_main;red_left": 2})
        self.assertIn("instructions (2,998)", self.opstack(self.dir / "perf.data", "--event=cycles"))
        self.assertEqual(self.stacks("--event=instructions", "tid:7"), {"red_main;red_right": 1})


class GuessedBoundaries(Case):
    def test_records_inside_records_are_never_taken_for_real(self):
        """Threads guess where the records of each piece of a file start, and here most guesses are wrong."""
        image, rng = Elf().text(0x1000, ["main", "real", "fake"]), random.Random(1)
        main, real, fake = (BASE + image.key(name) for name in ("main", "real", "fake"))
        recording = Recording(Event(fields=pd.USUAL | pd.RAW))
        recording.sample(fake, main, tail=bytes(8))
        decoy = recording.records.pop()
        recording.mmap(image.save(self.dir / "app"))
        for number in range(12_000):
            raw = bytes(4) + decoy * rng.choice([0, 0, 5, 30, 30, 30, 30, 600 * (number % 7 == 0)])
            recording.sample(real, main, tail=recording.pack("I", len(raw)) + raw)
            if number % 500 == 0:
                recording.add(68)
            if number % 3000 == 1:
                recording.side_band(2, recording.words([1, 5]))
                recording.add(71, recording.words([len(decoy) * 4000, 0, 0, 0, 0]))
                recording.records.append(decoy * 4000)
        for content in recording.to_file(), recording.to_stream():
            for jobs in 1, 5:
                report = self.report(self.write("perf.data", content), f"-j{jobs}")
                self.assertEqual((report.arcs, report.data["lost"], len(report.data["problems"])), ({("main", "real"): 12_000}, 20, 1))


class DecodedAhead(Case):
    """Waits in a large file are decoded before it is known that nothing changes. A pipe's never are."""
    WAITS, LATE = 3200, 2700

    def setUp(self):
        super().setUp()
        self.filler = Event("filler", pd.USUAL | pd.RAW, config=1)
        self.scene = Scene(self.dir, "main", SWITCH, self.filler)
        self.scene.start(0, 11)

    def check(self, late, expected, padding=bytes(60_000), switches=WAITS):
        """LATE adds records, at the end of a long round."""
        for number in range(self.WAITS):
            self.scene.take(self.filler, 3 * number + 0.5, 11, "main", raw=padding)
            self.scene.wait(3 * number + 1, 3 * number + 3, 11, "main;read")
            if number == self.LATE:
                late(self.scene)
            if number % 10 == 0 and not self.LATE - 300 < number < self.LATE:
                self.scene.add(68)
        words = self.scene.words_for("--event=off-cpu")
        reports = [self.report(*words, "-j1"), self.report(*words, "-j5"), self.report("-", *words[1:], stdin=(self.dir / words[0]).read_bytes())]
        for report in reports:
            self.assertEqual({name: total for name, total in report.totals.items() if name in ("main", "other")}, expected)
            self.assertEqual((report.data["nodes"], report.data["threads"]), (reports[-1].data["nodes"], reports[-1].data["threads"]))
        self.assertIn(f"sched:sched_switch ({switches:,}), filler ({self.WAITS:,})", self.opstack(*words))
        return reports[0]

    def test_a_mapping_that_comes_after_its_samples(self):
        path = Elf().text(0x1000, ["other", "last"]).save(self.dir / "plugin")
        changed = self.LATE - 250
        self.check(lambda scene: scene.mmap(path, BASE, pid=10, time=scene.at(3 * changed)), {"main": changed, "other": self.WAITS - changed})

    def test_a_fork_that_comes_after_its_samples(self):
        path = Elf().text(0x1000, ["other", "last"]).save(self.dir / "plugin")
        self.scene.mmap(path, BASE, pid=20, time=0)
        changed = self.LATE - 250

        def use_the_id_again(scene):
            scene.side_band(7, scene.pack("IIIIQ", 10, 20, 10, 20, 0), 0, 20, scene.at(3 * changed))

        self.check(use_the_id_again, {"main": changed, "other": self.WAITS - changed})

    def test_a_module_that_comes_after_its_samples(self):
        self.scene.addresses["read"] = start = 0xffffffffc0000000
        changed = self.LATE - 250
        routine = self.scene.pack("QIHH", start - 8, 16, 1, 0) + b"other\0\0\0"
        self.check(lambda scene: scene.tell(17, 3 * changed, 10, routine), {"main": self.WAITS, "other": self.WAITS - changed})

    def test_a_damaged_sample_counts_once(self):
        report = self.check(lambda scene: scene.add(9, scene.words([1])), {"main": self.WAITS})
        self.assertEqual([problem["count"] for problem in report.data["problems"] if problem["kind"] == "damaged-records"], [1])

    def test_a_chain_that_is_deferred(self):
        path = Elf().text(0x1000, ["other", "last"]).save(self.dir / "plugin")
        self.scene.mmap(path, 3 * BASE, pid=10, time=0)
        self.scene.start(0, 12)
        other = self.scene.addresses["main"] + 2 * BASE

        def wait_in_other(scene):
            start = 3 * self.LATE
            raw = scene.pack("IHxBiiii", 20, 31, 0, 12, 0, 12, 1)
            scene.sample(other, pid=10, tid=12, time=scene.at(start - 0.001), raw_chain=[pd.DEFERRED, 77], tail=raw)
            scene.wait(start, start + 1, 12)
            scene.tell(22, start + 1.5, 12, scene.words([77, 1, other]))

        self.check(wait_in_other, {"main": self.WAITS, "other": 1}, switches=self.WAITS + 1)

    def test_records_inside_records(self):
        self.scene.wait(1, 2, 12, "main;send")
        decoys = b"".join(self.scene.records[-3:])
        del self.scene.records[-3:]
        self.check(lambda scene: None, {"main": self.WAITS}, bytes(4) + decoys * (60_000 // len(decoys)))


class RememberedThreads(Case):
    def test_threads_whose_ids_end_alike(self):
        scene = Scene(self.dir, "main", SWITCH)
        tids = [11 + (number << 16) for number in range(3)]
        for tid in tids:
            scene.start(0, tid)
        for length, tid in enumerate(tids, 1):
            scene.wait(1, 1 + length, tid, "main;read")
        threads = self.report(*scene.words_for("--event=off-cpu")).data["threads"]
        self.assertEqual({t["tid"]: t["blocked"] / MS for t in threads if t["tid"] in tids}, dict(zip(tids, (1, 2, 3))))
