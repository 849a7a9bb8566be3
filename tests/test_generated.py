"""Generated code: jitdumps, perf maps, copied text, stacks through it, and the advice for each runtime."""
import struct

from lib.elf import Elf
from lib.harness import Case, x86_64_only
from lib.jitdump import V8, Dump
from lib.perfdata import BASE, DATA, USER, USUAL, Event, Recording

CODE, SP = 0x7000_0000, 0x7fff_0000
MONOTONIC = {"flags": (25,), "clock": 1}
DUMPS = Event(fields=USUAL | 1 << 12 | 1 << 13, registers=1 << 6 | 1 << 7 | 1 << 8, flags=(25,), clock=1)


class Generated(Case):
    def start(self, event=None, program="app", dump=None):
        """A process with a program and room for generated code."""
        self.recording = Recording(event or Event(**MONOTONIC))
        self.program = Elf().text(0x1000, ["main", "work", "last"])
        self.recording.mmap("/" + self.program.save(self.dir / "root" / program).name)
        self.recording.mmap("//anon", CODE, 0x10000)
        if dump:
            self.write("root/run/jit-1.dump", dump.data)
            self.recording.mmap("/run/jit-1.dump", 0x1000, 0x1000)
        return self.recording

    def words(self):
        return "--root=root", self.recording.save(self.dir / "perf.data")

    def result(self, *words):
        return self.report(*self.words(), *words)


class Dumps(Generated):
    def reused(self, event=None, **options):
        dump = Dump(**options)
        dump.load("early", CODE, time=10000)
        dump.load("steady", CODE + 0x100, time=10000)
        dump.load("late", CODE + 8, time=20000)
        recording = self.start(event, dump=dump)
        for address, time, count in ((CODE + 9, 15000, 1), (CODE + 9, 25000, 2), (CODE + 0x100, 26000, 4), (CODE + 20, 27000, 8)):
            recording.sample(address, time=time, count=count)
        return self.result()

    def test_an_address_has_the_name_of_its_time(self):
        for order in "<>":
            self.assertEqual(self.reused(order=order).selfs, {"early": 1, "late": 10, "steady": 4})

    def test_another_clock_names_only_what_is_certain(self):
        for report in self.reused(Event()), self.reused(flags=1):
            self.assertEqual(report.selfs, {"[anon]": 3, "late": 8, "steady": 4})
            self.assertIn("-k mono", report.messages)

    def test_moved_code_keeps_its_name_and_lines(self):
        dump = Dump()
        dump.lines(CODE, (0, 3, b"a.src"), (8, 4, b"\xff"))
        dump.move(dump.load("f", CODE, time=10000), CODE, CODE + 0x200, 20000)
        dump.load("g", CODE, time=21000)
        recording = self.start(dump=dump)
        recording.sample(CODE + 1, time=15000)
        recording.sample(CODE + 0x209, time=25000, count=2)
        recording.sample(CODE + 1, time=25000, count=4)
        self.assertEqual(self.result().selfs, {"f": 3, "g": 4})
        self.assertEqual(self.result("--group-by=line").selfs, {"a.src:3": 1, "a.src:4": 2, "[unknown]": 4})

    def test_v8_shifts_its_lines_and_garbles_their_file(self):
        for own, other, name in ((b"\xe1\0\0\x88b", b"\0\1\2", "[unknown]"), (b"/a.js", b"/lib.js", "lib.js:9")):
            dump = Dump(padding=V8)
            dump.lines(CODE, (0x40, 3, own), (0x44, 9, other), (0x48, 4, own), (0x4c, 5, own))
            dump.load("JS:*f /a.js:1:2", CODE)
            recording = self.start(dump=dump)
            for offset in range(4):
                recording.sample(CODE + 4 * offset + 1, count=1 << offset)
            self.assertEqual(self.result("--group-by=line").selfs, {"a.js:3": 1, name: 2, "a.js:4": 4, "a.js:5": 8})

    def test_damage_costs_only_the_damaged_records(self):
        dump, ends = Dump(), []
        for number, name in enumerate("abcd"):
            dump.load(name, CODE + 16 * number)
            ends.append(len(dump.data))
        dump.data = dump.data[:ends[0] + 4] + b"\xff\1\0\0" + dump.data[ends[0] + 8:-20]
        recording = self.start(dump=dump)
        for number in range(4):
            recording.sample(CODE + 16 * number)
        report = self.result()
        self.assertEqual(report.selfs, {"a": 1, "c": 1, "[anon]": 2})
        self.assertIn("cut short or damaged", report.messages)

    def test_a_dump_is_found_beside_the_recording_and_missed_by_name(self):
        dump = Dump()
        dump.load("f", CODE)
        self.start(dump=dump).sample(CODE)
        (self.dir / "root/run/jit-1.dump").rename(self.dir / "jit-1.dump")
        self.assertEqual(self.result().selfs, {"f": 1})
        (self.dir / "jit-1.dump").unlink()
        self.assertIn("/run/jit-1.dump was not found", self.result().messages)

    def test_the_dump_of_an_earlier_run_names_nothing(self):
        dump = Dump()
        dump.load("stale", CODE, time=1)
        recording = self.start()
        recording.now = 10 ** 10
        self.write("root/jit-1.dump", dump.data)
        recording.mmap("/jit-1.dump", 0x1000, 0x1000)
        recording.sample(CODE)
        self.assertEqual(self.result().selfs, {"[anon]": 1})

    def test_a_child_has_the_code_that_its_parent_had_at_the_fork(self):
        dump = Dump()
        dump.load("before", CODE)
        dump.load("after", CODE, time=50000)
        recording = self.start(dump=dump)
        recording.fork(2, 1)
        recording.sample(CODE, time=60000)
        recording.sample(CODE, time=60000, pid=2, count=2)
        self.assertEqual(self.result().selfs, {"after": 1, "before": 2})

    def test_a_pipe_reads_like_a_file(self):
        expected = self.reused().selfs
        self.assertEqual(self.report("--root=root", "-", stdin=self.recording.to_stream()).selfs, expected)

    @x86_64_only
    def test_instructions_are_at_their_run_time_addresses(self):
        dump = Dump()
        dump.load("f", CODE, b"\x55\xe8\x30\0\0\0\xeb\xf8")
        dump.load("neighbour_in_the_dump", CODE + 0x800, bytes(200))
        self.start(dump=dump).sample(CODE + 1)
        self.assertRegex(self.opstack(*self.words(), "--format=asm"), r"70000001: call 70000036\b[^<]*<== hottest\n.*70000006: jmp 70000000")


class Names(Generated):
    def test_a_child_has_its_own_map_and_then_its_parents(self):
        self.write("root/tmp/perf-1.map", f"{CODE:x} 100 parents\n")
        self.write("root/tmp/perf-3.map", f"{CODE + 16:x} 10 own\n")
        recording = self.start()
        recording.fork(2, 1)
        recording.fork(3, 2)
        for pid, offset, count in ((1, 16, 1), (2, 16, 2), (3, 0, 4), (3, 16, 8)):
            recording.sample(CODE + offset, pid=pid, count=count)
        self.assertEqual(self.result().selfs, {"parents": 7, "own": 8})

    def test_a_function_is_one_node_in_all_tiers(self):
        names = ["JS:~f a.js:1:1", "JS:^f a.js:1:1", "JS:*f a.js:1:1", "JS:+'f a.js:1:1", "JS:o+f a.js:1:1", "JS:o*'f a.js:1:1",
                 "JS:of a.js:1:1", "JS:*f a.js:9:1", "void A::B()[QuickJitted]", "void A::B()[OptimizedTier1]"]
        self.write("root/tmp/perf-1.map", "".join(f"{CODE + 16 * i:x} 10 {name}\n" for i, name in enumerate(names)))
        recording = self.start()
        for i in range(len(names)):
            recording.sample(CODE + 16 * i)
        self.assertEqual(self.result().by("self", "symbol"), {"JS:f a.js:1:1": 6, "JS:of a.js:1:1": 1, "JS:*f a.js:9:1": 1, "void A::B()": 2})
        self.assertIn(">generated<", self.opstack(*self.words(), "--format=flame"))

    def test_java_signatures_read_as_java(self):
        names = {"Ljava/util/Map$E;put([[ILa/B;Z)[J": "long[] java.util.Map$E.put(int[][], a.B, boolean)", "LA;f()V": "void A.f()",
                 "LA;f(Q)V": "LA;f(Q)V", "LA;f(La)V": "LA;f(La)V", "Lookup;me": "Lookup;me"}
        for symbol, name in names.items():
            self.write("root/tmp/perf-1.map", f"{CODE:x} 10 {symbol}\n")
            self.start().sample(CODE)
            self.assertEqual(self.result().selfs, {name: 1})

    def test_runs_that_reached_different_tiers_compare(self):
        for name, mark in (("old", "^"), ("new", "*")):
            self.write(name, f"app 1 1.0: 1 cycles:\n\t7000 JS:{mark}f a.js:1:1 (/tmp/perf-1.map)\n\n")
        self.assertEqual([(node["base_self"], node["self"]) for node in self.report("--base=old", "new").nodes], [(1, 1)])

    def test_injected_files_are_one_image_with_whole_names(self):
        recording = self.start()
        for number in 1, 2:
            image = Elf().text(0x80 * number, ["f @acme/a.js"])
            image.save(self.dir / f"root/jitted-1-{number}.so")
            recording.mmap(f"/jitted-1-{number}.so", CODE + 0x40 * number, 0x40, image.offset_of(0x80 * number), identity=(1, 1, 7))
            recording.sample(CODE + 0x40 * number)
        self.assertEqual([(node["name"], node["image"], node["self"]) for node in self.result().nodes], [("f @acme/a.js", "anon", 2)])

    def copied(self, path, start, size, misc=USER):
        recording = self.start()
        self.program.save(self.dir / "root/libplugin.so")
        recording.mmap("/libplugin.so", BASE * 2)
        base = BASE if path == "app" else BASE * 2
        recording.mmap("//anon", base + start, size, misc=misc)
        recording.mmap("//anon", base + start, size)
        recording.sample(base + self.program.key("work"))
        return self.result().selfs

    def test_copied_text_keeps_its_names(self):
        self.assertEqual(self.copied("app", 0, 0x4000), {"work": 1})
        self.assertEqual(self.copied("app", 0, 0x4000, USER | DATA), {"work": 1})
        self.assertEqual(self.copied("plugin", 0, 2 << 20), {"work": 1})

    def test_code_in_an_unloaded_librarys_place_does_not_get_its_names(self):
        self.assertEqual(self.copied("plugin", 0, 0x4000), {"[anon]": 1})


class Stacks(Generated):
    def unwound(self, pointer, *words):
        stack = struct.pack(f"<{len(words)}Q", *words)
        self.recording.sample(CODE + 4, raw_chain=[], tail=self.recording.dump([pointer, SP, CODE + 4], stack))
        return list(self.folded(*self.words()))

    def mapped(self, program="app", text=f"{CODE:x} 10 inner\n{CODE + 16:x} 10 outer\n"):
        self.write("root/tmp/perf-1.map", text)
        self.start(DUMPS, program)
        return BASE + self.program.key("main")

    def test_frame_pointers_lead_through_generated_code(self):
        main = self.mapped()
        self.assertEqual(self.unwound(SP + 8, 0, SP + 24, CODE + 20, 0, main), ["main;outer;inner"])
        self.assertEqual(self.result().kinds, set())

    def test_a_chain_that_cannot_be_verified_ends(self):
        for pointer, words, expected in ((SP - 16, [0, CODE + 20], "inner"), (SP + 1, [0, CODE + 20], "inner"), (SP, [0, 0x1234], "inner"),
                                         (SP, [SP, CODE + 20], "outer;inner")):
            self.mapped()
            self.assertEqual(self.unwound(pointer, *words), [expected])
            self.assertEqual(self.result().kinds, {"cut-by-rules"})

    def test_a_dumps_tables_need_no_frame_pointer(self):
        dump = Dump()
        dump.frame(13, 16)
        dump.load("f", CODE, bytes(13))
        self.start(DUMPS, dump=dump)
        self.assertEqual(self.unwound(0, 1, 2, BASE + self.program.key("main")), ["main;f"])

    def test_pythons_trampolines_need_neither_even_in_a_child(self):
        main = self.mapped("python3.12", f"{CODE + 64:x} b py::own:a.py\n")
        self.write("root/tmp/perf-9.map", f"{CODE:x} b py::f:a.py\n")
        self.recording.mmap("/python3.12", pid=9)
        self.recording.mmap("//anon", CODE, 0x1000, pid=9)
        self.recording.fork(1, 9)
        self.assertEqual(self.unwound(0, 1, main), ["main;py::f:a.py"])


class Advice(Generated):
    def test_each_runtime_gets_its_own_recipe(self):
        for program, address, expected in (("node", CODE, "node --perf-prof"), ("java", CODE, "DumpPerfMapAtExit"), ("lua", CODE, "perf-PID.map")):
            self.start(program=program).sample(address)
            self.assertIn(expected, self.result().messages)

    def test_the_recipe_comes_before_the_stacks_that_it_cures(self):
        for program in "node", "python3.12":
            self.start(program=program).sample(CODE if program == "node" else BASE + self.program.key("work"))
            self.result()
            self.assertRegex(self.opstack("--root=root"), r"\n.*record with `perf record.*\n.*broken stacks.*the runtime's recipe.*\n\n")

    def test_python_is_told_only_while_it_names_nothing(self):
        for program, expected in (("python3.12", "^Python's own.*-X perf"), ("python3.11", "3.12 or later"), ("python3", "^Python's own")):
            self.start(program=program).sample(BASE + self.program.key("work"), BASE + self.program.key("main"))
            self.assertRegex(self.result().messages, expected)
        self.write("root/tmp/perf-1.map", f"{CODE:x} b py::f:a.py\n")
        self.recording.sample(BASE + self.program.key("work"), CODE + 6, BASE + self.program.key("main"))
        self.assertEqual(self.result().kinds, set())
