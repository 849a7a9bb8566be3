"""Bad and damaged input, untrusted paths, outputs and limits."""
from __future__ import annotations

import os
import random
import subprocess
import unittest
import zlib

from lib.elf import Elf
from lib.harness import BUILD, OPGPROF, OPSTACK, SANITIZED, SOURCE, Case, Report
from lib.oprofile import Session
from lib.perfdata import BASE, Recording

STACKS = {"main;a": 3, "main;b": 2}


class BadInput(Case):
    def test_one_line_names_the_file_and_leaves_no_output(self) -> None:
        self.write("empty", "")
        self.write("foreign", b"\x89PNG\r\n\x1a\n" + bytes(99))
        self.write("folder/file", "")
        self.write("begun/data", "")
        for tool in (OPSTACK, OPGPROF):
            for name, cause in (("missing", "o such file"), ("empty", "empty"), ("foreign", "a profile"), ("folder", "neither")):
                for word in (name, f"--input={name}"):
                    self.assertRegex(self.refusal(word, "-o", "out", tool=tool), f"{name}: .*{cause}")
        self.assertIn("begun/data: it is empty", self.refusal("begun"))
        self.assertIn("./perf.data, ./oprofile_data or /var/lib/oprofile", self.refusal())
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["begun", "empty", "folder", "foreign"])

    def test_no_samples_says_what_there_is(self) -> None:
        self.both_inputs(STACKS)
        self.assertRegex(self.refusal("perf.data", "/bin/absent"), r"perf.data: no samples match /bin/absent; events: cycles \(5\); images: app")

    def test_wrong_usage(self) -> None:
        for words in ("--nonsense", "-Z", "--format=x", "-t 200", "-j 0", "tid:x", "time:3-1", "--focus=(", "{ a }", "-o", "--domain-image=x"):
            self.assertIn(words.split("=")[0].split()[0], self.refusal(*words.split(), status=2))
        self.assertIn("type: opstack perf.data", self.refusal("-i", "perf.data", status=2))


class Damage(Case):
    def test_a_recording_cut_anywhere_gives_its_whole_samples(self) -> None:
        image, recording = Elf().text(0x1000, ["main"]), Recording()
        recording.mmap(image.save(self.dir / "app"))
        recording.sample(BASE + image.key("main"), BASE + image.key("main"), count=4)
        for data in (recording.to_file(), recording.to_stream()):
            ends = [data.index(record) + len(record) for record in recording.records[1:]]
            for size in [*range(0, len(data), 13), *(end - 1 for end in ends)]:
                whole = sum(end <= size for end in ends)
                done = self.call(OPSTACK, "--format=json", "--input", self.write("cut", data[:size]), status=0 if whole else 1)
                if whole:
                    report = Report(done.stdout.decode())
                    self.assertEqual(report.selfs, {"main": whole})
                    self.assertTrue(report.kinds or size in ends, size)

    def test_a_sample_file_cut_anywhere_gives_its_whole_entries(self) -> None:
        session = Session(self.dir / "session")
        path = session.samples("/gone", {key: 1 for key in range(10)})
        data = path.read_bytes()
        for size in range(0, 320, 7):
            path.write_bytes(data[:size])
            whole = min(max(size - 120, 0) // 16, 10)
            if whole:
                self.assertRegex(self.opstack("session"), f"^session: {whole} samples? of CYCLES, from damaged input")
            else:
                self.assertIn("cut short", self.refusal("session"))

    def test_a_cut_pprof_gives_its_whole_samples(self) -> None:
        text = "".join(f"main;f{a};f{b} 1\n" for a in range(40) for b in range(40))
        data = self.call(OPSTACK, "-", "--format=pprof", stdin=text.encode()).stdout
        report = self.report(self.write("cut", data[:len(data) * 3 // 4]))
        self.assertTrue(0 < report.samples < 1600 and "damaged-input" in report.kinds)

    def test_a_damaged_binary_costs_only_its_own_names(self) -> None:
        binary = self.compile("bad", {"a.c": "static int f(int x) { return x; }\nint main(int c) { return f(c); }\n"}, "-g", "-O1")
        good, recording, rng = Elf().text(0x1000, ["good"]), Recording(), random.Random(3)
        recording.mmap(binary.path)
        recording.mmap(good.save(self.dir / "good"), 2 * BASE)
        recording.sample(2 * BASE + good.key("good"), BASE + binary.key("main"))
        recording.save(self.dir / "perf.data")
        data = binary.path.read_bytes()
        for turn in range(60):
            broken = bytearray(data[:rng.randrange(len(data))] if turn % 4 == 0 else data)
            for _ in range(30 if turn % 4 else 0):
                broken[rng.choice([rng.randrange(800), -rng.randrange(1, 5000)])] = rng.randrange(256)
            binary.path.write_bytes(broken)
            self.assertEqual(self.report("--ignore-mtime", "--inline", "-g").selfs, {"good": 1})

    def test_a_file_that_shrinks_or_grows_while_it_is_read(self) -> None:
        recording = Recording()
        recording.sample(*range(1, 100))
        recording.records *= 60_000
        data = recording.to_file(killed=True)
        for delay in range(6):
            path = self.write("perf.data", data)
            with subprocess.Popen([OPSTACK, "--format=json", path], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as running:
                self.call("sleep", delay / 300)
                os.truncate(path, len(data) // 2 + 3 if delay % 2 else len(data) * 2)
                report = Report(running.communicate()[0].decode())
            self.assertTrue(29_999 <= report.samples <= 60_000 and report.kinds & {"damaged-input", "unfinished-input"})

    def test_what_fuzzing_found(self) -> None:
        findings = sorted((SOURCE / "tests/fuzz/findings").glob("*/*"))
        self.assertTrue(findings)
        for path in findings:
            self.environment["FUZZ_TARGET"] = path.parent.name
            self.assertIn("1 replayed", self.output(BUILD / "tests/fuzz/replay", path))


class Paths(Case):
    def test_pipes_and_devices_are_not_opened(self) -> None:
        os.mkfifo(self.dir / "pipe")
        for path in (f"{self.dir}/pipe", "/dev/tty", "/dev/null", str(self.dir)):
            self.assertEqual(self.report(self.perf_of(path, ([4], 1))).samples, 1)
        session = Session(self.dir / "session")
        session.samples("/gone", {1: 1})
        os.mkfifo(session.samples("/gone", {1: 1}).with_name("CYCLES.5.0.all.all.all"))
        (session.directory / "{root}/loop").symlink_to("..")
        (session.directory / "stats").symlink_to("stats")
        self.assertIn("not a regular file", self.report("session").messages)

    def test_nothing_leads_out_of_the_root(self) -> None:
        image = Elf().text(0x1000, ["secret"])
        outside = image.save(self.dir / "outside")
        self.write("root/bin/placeholder", "")
        for name, target in (("absolute", str(outside)), ("relative", "../../outside"), ("loop", "loop"), ("up", "../..")):
            (self.dir / "root/bin" / name).symlink_to(target)
        for path in ("/../outside", "/bin/absolute", "/bin/relative", "/bin/loop", "/bin/up/outside", str(outside)):
            self.perf_of(path, ([image.key("secret")], 1))
            self.assertNotIn("secret", self.report("--root=root", "-p", "root").selfs, path)

    def test_inputs_are_never_overwritten(self) -> None:
        self.both_inputs(STACKS)
        (self.dir / "link").symlink_to("perf.data")
        sample = str(next((self.dir / "session").rglob("CYCLES*")))
        for profile, target in (("perf.data", "perf.data"), ("perf.data", "link"), ("perf.data", "app"), ("session", sample)):
            before = (self.dir / target).read_bytes()
            for tool in (OPSTACK, OPGPROF):
                self.assertIn("an input", self.refusal(profile, "-o", target, tool=tool))
            self.assertEqual((self.dir / target).read_bytes(), before)


class Output(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", "".join(f"main;function_{n} 1\n" for n in range(20_000)))

    def test_a_full_disk_is_an_error_and_keeps_the_old_file(self) -> None:
        self.assertIn("No space left", self.refusal("in", "-o", "/dev/full"))
        self.write("out.json", "old")
        self.assertIn(b"cannot write out.json", self.call("sh", "-c", "ulimit -f 8; opstack in -o out.json", status=1).stderr)
        self.assertEqual(((self.dir / "out.json").read_text(), len(list(self.dir.iterdir()))), ("old", 2))

    def test_a_closed_pipe_is_a_quiet_exit(self) -> None:
        done = self.call("bash", "-c", "set -o pipefail; opstack -t0 in | head -n 1")
        self.assertEqual((done.stdout, done.stderr), (b"in: 20,000 samples, none lost\n", b""))


class Limits(Case):
    VIEWS = ["calls", "flat", "tree", "paths", "info", "opreport", "dot", "svg", "flame", "folded", "callgrind", "pprof", "json"]

    def test_deep_stacks_and_long_names_in_every_view(self) -> None:
        depth = 10_000 if SANITIZED else 100_000  # they check all that memrchr() may read, for each frame
        self.write("in", ";".join(f"f{n}" for n in range(depth)) + ";f0 2\nmain;" + "n" * 1_000_000 + " 1\n")
        for view in self.VIEWS:
            self.assertTrue(self.call("sh", "-c", f"ulimit -s 1024; opstack in --format={view}").stdout, view)
        self.assertEqual(len(self.report("in").nodes), depth + 2)

    def test_any_thread_can_demangle_the_deepest_names(self) -> None:
        names = ["_Z1f" + "P" * 9980 + "i", "_Z1fIX" + "ng" * 4900 + "Li1EEEv", "_Z1f" + "F" * 4900 + "v" + "E" * 4900]
        self.write("in", "".join(f"main;{names[n % 3] if n % 20 == 0 else 'f'}.{n} 1\n" for n in range(2000)))
        self.assertEqual(self.opstack("in", "-t0", "-j8"), self.opstack("in", "-t0", "-j1"))

    def test_a_cycle_of_100000_functions_in_every_view(self) -> None:
        count = 100_000
        self.write("root/tmp/perf-1.map", "".join(f"{16 * n:x} 10 f{n}\n" for n in range(count)))
        session, code = Session(self.dir / "session"), "{anon:anon}/1.0x0.0xffffff"
        session.samples(code, {4: 3}, app="/app")
        session.arcs(code, code, {(16 * n + 4, 16 * ((n + 1) % count) + 4): 3 for n in range(count)}, app="/app")
        for view in self.VIEWS:
            self.assertTrue(self.call("sh", "-c", f"ulimit -s 1024; opstack session -Rroot --format={view}").stdout, view)
        self.assertEqual(set(self.report("session", "-Rroot").totals.values()), {3})

    @unittest.skipIf(SANITIZED, "sanitizers reserve more address space than the limit")
    def test_many_threads_leave_the_address_space_to_the_work(self) -> None:
        image, recording = Elf().text(0x1000, ["work"]), Recording()
        for number in range(300):
            recording.mmap(image.save(self.dir / f"app{number}"), BASE + (number << 24))
            recording.sample(BASE + (number << 24) + image.key("work"))
        os.truncate(self.dir / "app299", 400 << 20)
        recording.save(self.dir / "perf.data")
        self.assertEqual(self.output("sh", "-c", "ulimit -v 1000000; opstack -j256 --format=folded"), "work 300\n")

    @unittest.skipIf(SANITIZED, "sanitizers reserve more address space than the limit")
    def test_past_a_limit_the_refusal_is_clear_in_1_gb(self) -> None:
        packer = zlib.compressobj(1, wbits=31)
        self.write("bomb", (packer.compress(bytes(1 << 24)) + packer.flush()) * 128)
        self.write("deep", "a;" * 1_000_001 + "b 1\n")
        self.write("long", "a 1\n" + "b" * (130 << 20))
        for name, limit in (("bomb", "512 MiB"), ("deep", "1,000,000 frames"), ("long", "64 MiB")):
            self.assertIn(limit.encode(), self.call("sh", "-c", f"ulimit -v 1000000; opstack {name}", status=1).stderr)
