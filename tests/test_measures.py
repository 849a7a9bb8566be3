"""Units, several events side by side, differences, and threads by name."""
from __future__ import annotations

import gzip
import json
import re

from lib.elf import Elf
from lib.harness import OPGPROF, SOURCE, Case, needs
from lib.oprofile import Session
from lib.perfdata import BASE, Event, Recording
from lib.pprof import Pprof

APP = Elf().text(0x401000, ["main", "spin", "touch", "last"])
MS = 1_000_000


def at(*names: str) -> list[int]:
    return [BASE + APP.key(name) for name in names]


class WithApp(Case):
    def recording(self, *events: str) -> Recording:
        recording = Recording(*(Event(name) for name in events))
        recording.mmap(APP.save(self.dir / "app"), time=5 * MS)
        recording.now = 5 * MS
        return recording


class Units(WithApp):
    def test_a_clock_gives_time(self) -> None:
        recording = self.recording("cpu-clock:u")
        for number in range(1, 1501):
            recording.sample(*at("spin" if number % 3 else "touch", "main"), period=MS, time=(5 + 2 * number) * MS)
        recording.save(self.dir / "perf.data")
        data = self.report().data
        self.assertEqual((data["unit"], data["weight"], data["duration"]), ("nanoseconds", 1500 * MS, 3000 * MS))
        self.assertRegex(self.opstack("-l"),
                         r"1,500 samples of cpu-clock:u .*; 1.50 s of CPU, 3.00 s elapsed\n(.*\n)* +1.00s +66.67 .* spin\n +500ms +33.33")
        self.assertEqual(self.report("time:1-9").data["duration"], 1998 * MS)
        self.assertIn("only 3.00 s long", self.refusal("time:4-5"))
        for view, text in (("dot", "(500 ms)"), ("flame", "500 ms, 33.33%"), ("tree", " 500ms "), ("paths", " 500ms "),
                           ("callgrind", " 500 500000000\n")):
            self.assertIn(text, self.opstack(f"--format={view}"), view)

    def test_other_events_are_counted_beside_their_samples(self) -> None:
        recording = self.recording("cycles")
        recording.sample(*at("spin", "main"), period=4000, count=3)
        self.assertRegex(self.opstack(recording.save(self.dir / "perf.data"), "-l"), r"3 samples of cycles .*; 12,000 events.*\n\n.*\n +3 100.00")

    def test_fractions_give_way_to_large_counts(self) -> None:
        report = self.report(self.write("in", "a 0.123456789\n" + f"b {2**53}\n"))
        self.assertEqual(report.by("self_weight", "name")["a"], 0.123)

    def test_a_clock_without_periods_is_not_time(self) -> None:
        for period, unit in (("", "events"), ("    250000 ", "nanoseconds")):
            report = self.report(self.write("in", f"a 5 1.5: {period}cpu-clock: 10 f (/a)\na 5 1.75: {period}cpu-clock: 10 f (/a)\n"))
            self.assertEqual((report.data["unit"], report.data["duration"]), (unit, 250 * MS))

    @needs("go")
    def test_bytes_are_not_called_samples(self) -> None:
        self.write("in", Pprof("inuse_objects/count", "inuse_space/bytes").add("main;load", 7, 80 << 20).add("main", 2, 1000).data())
        self.assertEqual(self.opstack("in", "-l").split("\n\n")[0], "in: 80.0 MiB of inuse_space\nOther events, for --event: inuse_objects")
        self.assertTrue(self.opstack("in", "--event=inuse_objects", "--ignore=load").startswith("in: 2 of 9 inuse_objects\n"))
        for view in ("calls", "flat", "tree", "paths", "flame", "dot", "opreport", "callgrind"):
            self.assertNotIn("sample", self.opstack("in", f"--format={view}").split("<script>")[0].lower(), view)
        self.assertEqual(self.folded("in"), {"main;load": 80 << 20, "main": 1000})
        self.assertIn("0.98KiB", self.opstack("in", "-l", "-t0"))
        self.opstack("in", "-o", "out.pb.gz")
        self.assertEqual(self.report("out.pb.gz").data, self.report("in").data)
        self.assertRegex(self.output("go", "tool", "pprof", "-top", "out.pb.gz"), r"Type: inuse_space(.*\n)* +(80MB|81920kB) .* load")
        self.assertIn("80.0 MiB of 80.0 MiB", self.output(OPGPROF, "in", "--all-images"))
        self.assertIn("1 bytes", self.output("gprof", "-b", "gmon.elf", "gmon.out"))


class Differences(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", Pprof("alloc/bytes", "live/bytes").add("main;grow", 400, 300).add("main;shrink", 0, -100).data())

    def test_views_give_net_amounts(self) -> None:
        self.assertTrue(self.opstack("in").startswith("in: a difference in live of +200 B: 300 B added and 100 B taken away\n"))
        for view in ("calls", "flat", "tree", "paths"):
            self.assertRegex(self.opstack("in", f"--format={view}"), r"\+300B +\+75.00 .*grow(.*\n)* +-100B +-25.00 .*shrink", view)
        self.assertIn("-25.0% (-100 B)", self.opstack("in", "--format=dot"))
        self.assertIn("-100 B, -25.00%", self.opstack("in", "--format=flame"))

    def test_exports_keep_both_sides(self) -> None:
        self.assertEqual(self.opstack("in", "--format=folded"), "main;grow 0 300\nmain;shrink 100 0\n")
        self.assertIn("events: BytesAdded BytesTakenAway\nsummary: 300 100\n", self.opstack("in", "--format=callgrind"))
        self.opstack("in", "-o", "out.pb.gz")
        self.assertEqual(self.report("out.pb.gz").data, self.report("in").data)

    def test_an_event_that_only_grew_is_a_plain_profile(self) -> None:
        report = self.report("in", "--event=alloc")
        self.assertEqual((report.data["weight"], "difference" in report.data, report.kinds), (400, False, set()))

    def test_a_view_with_no_place_for_it_says_so(self) -> None:
        self.assertIn(b"only its new side", self.call("opstack", "in", "--format=opreport").stderr)

    def test_the_default_event_may_only_have_shrunk(self) -> None:
        data = self.report(self.write("in", Pprof("alloc/bytes", "live/bytes").add("main", 4, -1).data())).data
        self.assertEqual((data["event"], data["weight"], data["base_weight"]), ("live", 0, 1))


class SeveralEvents(WithApp):
    def inputs(self) -> list[str]:
        recording, session = self.recording("CYCLES", "FAULTS", "sched:idle"), Session(self.dir / "session")
        for number, (event, counts) in enumerate((("CYCLES", {"spin": 400, "touch": 1}), ("FAULTS", {"touch": 9}))):
            session.event = event
            session.stacks([([(str(self.dir / "app"), APP.key(n)) for n in (name, "main")], count) for name, count in counts.items()])
            for name, count in counts.items():
                recording.sample(*at(name, "main"), event=number, count=count, period=1000)
        recording.save(self.dir / "perf.data")
        return ["perf.data", "session"]

    def test_each_column_is_the_report_of_its_event(self) -> None:
        for profile in self.inputs():
            for words in map(str.split, ("", "--focus=touch", "--separate=app")):
                both = self.report(profile, "--event=FAULTS,CYCLES", *words)
                names = {node["id"]: node["name"] for node in both.nodes}
                for number, event in enumerate(["FAULTS", "CYCLES"]):
                    alone = self.report(profile, f"--event={event}", *words)
                    self.assertEqual(both.data["measures"][number], {key: alone.data[key] for key in ("event", "unit", "samples", "weight", "lost")})
                    self.assertEqual({n["name"]: n["measures"][number]["total"] for n in both.nodes if n["measures"][number]["total"]}, alone.totals)
                    self.assertEqual({(names[a["caller"]], names[a["callee"]]): a["measures"][number]["samples"]
                                      for a in both.data["arcs"] if a["measures"][number]["samples"]}, alone.arcs)

    def test_what_is_hot_in_any_event_is_shown(self) -> None:
        for profile in self.inputs():
            for view in ("flat", "calls", "tree"):
                text = self.opstack(profile, "--event=CYCLES,FAULTS", f"--format={view}", "-t5")
                self.assertRegex(text, r"And 9 samples of FAULTS(.*\n)* +CYCLES +FAULTS(.*\n)* +1 +0.25.? +9 100.00.* touch", view)

    @needs("go", "callgrind_annotate")
    def test_exports(self) -> None:
        for profile in self.inputs():
            for name in ("out.pb.gz", "callgrind.out"):
                self.opstack(profile, "--event=CYCLES,FAULTS", "-o", name)
            self.assertEqual(self.report("out.pb.gz", "--event=CYCLES,FAULTS").data, self.report(profile, "--event=CYCLES,FAULTS").data)
            self.assertRegex(self.output("go", "tool", "pprof", "-top", "-sample_index=FAULTS", "out.pb.gz"), r"9000 +100% .* touch")
            self.assertRegex(self.output("callgrind_annotate", "--threshold=100", "callgrind.out"), r" 1 .* 9 \(100.0%\) +\?\?\?:touch")

    def test_lists(self) -> None:
        self.inputs()
        self.assertEqual([m["samples"] for m in self.report("perf.data", "--event=idle,FAULTS,FAULTS").data["measures"]], [0, 9])
        self.assertIn("events: CYCLES (401), FAULTS (9)", self.refusal("perf.data", "--event=CYCLES,nothing"))
        self.assertIn("limit of 16", self.refusal("perf.data", "--event=" + "a," * 16 + "a", status=2))
        done = self.call("opstack", "perf.data", "--event=FAULTS,CYCLES", "--format=folded")
        self.assertEqual((done.stdout, done.stderr[:30]), (b"main;touch 9\n", b"opstack: Only FAULTS is shown;"))

    def test_a_name_may_hold_commas(self) -> None:
        recording = self.recording("cpu/event=1,umask=2/", "a,b", "a")
        for number in range(3):
            recording.sample(*at("spin"), event=number, count=number + 1)
        recording.save(self.dir / "perf.data")
        self.assertEqual(self.report("--event=a,b").samples, 2)
        self.assertEqual([m["samples"] for m in self.report("--event=a,cpu/event=1,umask=2/").data["measures"]], [3, 1])


class Threads(WithApp):
    def save(self, name: str = "perf.data", first: int = 2) -> None:
        recording = self.recording("cycles")
        recording.comm("server")
        recording.sample(*at("main"))
        for tid, comm, count in ((first, "audio", 5), (first + 1, "video", 3)):
            recording.comm("server", tid=tid)
            recording.sample(*at("touch", "main"), tid=tid)
            recording.comm(comm, tid=tid)
            recording.sample(*at("spin", "main"), tid=tid, count=count)
        recording.save(self.dir / name)

    def test_a_renamed_thread_is_one(self) -> None:
        self.save()
        self.assertEqual(self.report("--group-by=thread").by("self", "comm", "tid", "tgid"),
                         {("server", 1, 1): 1, ("audio", 2, 1): 6, ("video", 3, 1): 4})
        self.assertEqual(self.report("--group-by=process").by("self", "name", "tid", "tgid"), {("server", None, 1): 11})
        self.assertRegex(self.opstack("--group-by=thread", "-ln", "-i", "video"), r"^ +4 .* video \(tid 3\)\n$")
        self.assertEqual(self.report("--group-by=thread", "--focus=touch", "--hide=.").selfs, {"audio": 1, "video": 1})
        self.assertIn(" spin {tid 2 audio}\n", self.opstack("--separate=tid", "-l"))
        self.assertRegex(self.opstack("--format=info"), r"Threads:\n +5  2 audio\n +3  3 video\n")

    def test_whole_chains_start_at_their_owner(self) -> None:
        self.save()
        self.assertEqual(self.folded("--separate=tid", "tid:3"), {"video (tid 3);main;spin": 3, "video (tid 3);main;touch": 1})
        self.assertEqual(self.folded("--separate=tgid,cpu", "--inverted", "tid:3", "-e", "touch"), {"server (cpu 0, tgid 1);spin;main": 3})
        self.assertRegex(self.opstack("--separate=tid", "--format=tree", "-n"), r"^ +6 +54.55 +audio \(tid 2\)\n +6 +54.55 +main \(app\)\n")
        self.assertIn('data-d="1" data-n="audio (tid 2)"', self.opstack("--separate=tid", "--format=flame"))

    def test_a_comparison_matches_threads_by_name(self) -> None:
        self.save()
        self.save("old.data", first=7)
        report = self.report("--base=old.data", "perf.data", "--group-by=thread")
        self.assertEqual([(n["name"], n["self"], n["base_self"]) for n in report.nodes if n["name"] == "audio"], [("audio", 6, 6)])
        self.assertEqual(len(report.nodes), 3)

    def test_other_inputs(self) -> None:
        self.write("in", Pprof("samples/count").add("a", 1, labels={"thread": "io"}).add("a", 2, labels={"thread": "ui"}).data())
        self.assertEqual(self.folded("in", "--group-by=thread"), {"io": 1, "ui": 2})
        session = self.both_inputs({"main;f": 2})[1]
        self.assertEqual(self.folded(session, "--group-by=process"), {"app": 2})
        self.assertEqual(self.folded(session, "--separate=app"), {"app;main;f": 2})
        self.assertIn("does not record which thread", self.refusal(session, "--group-by=thread"))

    def test_layers(self) -> None:
        self.write("in", "a 5 1.5: cycles:\n\tffffffff81000010 copy ([kernel.kallsyms])\n\t10 f (/a)\n\t20 main (/a)\n\n"
                         "a 5 1.6: cycles:\n\t20 main (/a)\n")
        self.assertEqual(self.folded("in", "--group-by=layer"), {"apps;kernel": 1, "apps": 1})
        self.assertEqual(self.folded("in", "--layer=user"), {"main": 1})


class Stored(Case):
    def test_exports_of_the_first_release(self) -> None:
        """Each is of an example, with what that release read from it."""
        for name in ("demo", "passive"):
            then = json.loads(gzip.decompress((SOURCE / f"tests/stored/{name}.json.gz").read_bytes()))
            now = self.report(SOURCE / f"tests/stored/{name}.pb.gz").data
            self.assertEqual({key: now[key] for key in then}, then)

    @needs("go")
    def test_our_notes_are_hidden_from_pprof(self) -> None:
        self.opstack(self.both_inputs({"main;f": 2})[1], "-o", "out.pb.gz")
        for option in ("-top", "-raw", "-comments", "-tags", "-traces"):
            text = self.output("go", "tool", "pprof", "-symbolize=none", option, "out.pb.gz")
            self.assertEqual(re.findall(r"opstack[\t.]", text), [], option)
