"""Which functions and lines are the same in two builds, and in two kinds of input."""
import os

from lib.elf import Elf
from lib.harness import Case, x86_64_only
from lib.perfdata import BASE, Recording


class Matching(Case):
    def record(self, name, images):
        """IMAGES has, for each path, a list of symbols with their samples."""
        recording = Recording()
        for number, (path, functions) in enumerate(images.items(), 1):
            image = Elf().text(0x1000, [symbol for symbol, _ in functions] + ["last"])
            recording.mmap(image.save(self.dir / name / path), BASE * number)
            for place, (_, count) in enumerate(functions):
                recording.sample(BASE * number + image.offset_of(0x1004 + 0x40 * place), count=count)
        return recording.save(self.dir / f"{name}.data").name

    def pairs(self, *words):
        return sorted((node["name"], node["base_self"], node["self"]) for node in self.report(*words).nodes if node["self"] + node["base_self"])

    def compared(self, old, new):
        return self.pairs("--base", self.record("old", old), self.record("new", new))

    def added(self, *words):
        return sorted((node["name"], node["self"]) for node in self.report(*words).nodes if node["self"])


class Domains(Matching):
    def test_one_program_in_two_domains_stays_two(self):
        image = Elf(build_id=bytes(range(1, 21))).text(0x1000, ["work", "last"])
        self.perf_of(image.save(self.dir / "app"), ([image.key("work")], 1), build_id=bytes(range(1, 21)))
        report = self.report("perf.data", "--domain-input=1=perf.data")
        self.assertEqual(report.by("self", "name", "domain"), {("work", 0): 1, ("work", 1): 1})


class Functions(Matching):
    def test_by_name_and_by_place_among_namesakes(self):
        self.assertEqual(self.compared({"app": [("main", 1), ("step", 6), ("step", 2), ("gone", 1)]},
                                       {"app": [("added", 5), ("main", 2), ("step", 4), ("step", 9)]}),
                         [("added", 0, 5), ("gone", 1, 0), ("main", 1, 2), ("step", 2, 9), ("step", 6, 4)])
        self.assertIn("No match among the other side's samples: 10.0% of the base, and 25.0% of the new side",
                      self.opstack("--base=old.data", "new.data"))
        self.assertEqual(self.added("old.data", "new.data"), [("added", 5), ("gone", 1), ("main", 3), ("step", 10), ("step", 11)])

    def test_clones_and_hashes(self):
        old = [("f.isra.0", 1), ("f.part.0.cold", 2), ("_Z1gi.constprop.3", 3), ("_ZN1m4work17h0123456789abcdefE", 4), ("pkg.init.0", 5),
               ("h.cold.1", 1)]
        new = [("f", 6), ("_Z1gi", 7), ("_Z1gl", 1), ("_ZN1m4work17hfedcba9876543210E.llvm.123", 8), ("pkg.init.1", 9), ("h", 2)]
        self.assertEqual(self.compared({"app": old}, {"app": new}),
                         [("f", 3, 6), ("g(int)", 3, 7), ("g(long)", 0, 1), ("h", 1, 2), ("m::work", 4, 8), ("pkg.init.0", 5, 0),
                          ("pkg.init.1", 0, 9)])
        self.assertEqual(self.added("old.data", "old.data")[:2], [("f.isra.0", 2), ("f.part.0.cold", 4)])
        self.write("old.folded", "main;m::work::h0123456789abcdef 1\nmain;g(int) [clone .cold] 2\n")
        self.write("new.folded", "main;m::work::hfedcba9876543210 3\nmain;g(int) 4\n")
        self.assertEqual([pair[1:] for pair in self.pairs("--base=old.folded", "new.folded")], [(2, 4), (1, 3)])

    def test_a_program_that_was_renamed_and_libraries_that_moved(self):
        old = {"before": [("f", 1)], "libx.so.1.2": [("x", 2)], "libstd-0123456789abcdef.so": [("s", 3)], "libm0.so": [("m", 4)],
               "libm1.so": [("m", 5)]}
        new = {"after": [("f", 6)], "libx.so.2": [("x", 7)], "libstd-fedcba9876543210.so": [("s", 8)], "libm0.so": [("m", 9)], "libm1.so": [("m", 1)]}
        self.assertEqual(self.compared(old, new), [("f", 1, 6), ("m", 4, 9), ("m", 5, 1), ("s", 3, 8), ("x", 2, 7)])
        self.assertEqual(set(self.report("--base=old.data", "new.data").by("base_self", "image")), set(new))

    def test_several_renamed_programs_go_by_their_functions(self):
        self.assertEqual(self.compared({"a": [("serve", 1)], "b": [("ask", 2)]}, {"c": [("ask", 3)], "d": [("serve", 4)]}),
                         [("ask", 2, 3), ("serve", 1, 4)])

    def test_different_programs_are_not_added_into_one(self):
        server, client = self.record("s", {"server": [("main", 1), ("log", 2)]}), self.record("c", {"client": [("main", 3), ("log", 4)]})
        self.assertEqual(self.added(server, client), [("log", 2), ("log", 4), ("main", 1), ("main", 3)])
        self.assertEqual(self.added(server, self.record("n", {"server-new": [("log", 5)]})), [("log", 7), ("main", 1)])

    def test_names_alone_match_where_they_are_unambiguous(self):
        new = self.record("new", {"app": [("init", 1), ("init", 2), ("_ZN1a1fEi", 3), ("_ZN1a1gEi", 4), ("_ZN1a1gEl", 5), ("twin", 6)],
                                  "libx.so": [("twin", 7)]})
        self.write("old.folded", "init 10\na::f 20\na::g(long) 30\na::g 40\ntwin 50\n")
        self.assertEqual([pair for pair in self.pairs("--base=old.folded", new) if pair[1]],
                         [("a::f(int)", 20, 3), ("a::g", 40, 0), ("a::g(long)", 30, 5), ("init", 10, 0), ("twin", 50, 0)])
        self.write("old.txt", "app 1 1.0: 1 cycles:\n\t1004 a::f+0x4 (/opt/app)\n\napp 1 2.0: 1 cycles:\n\t1004 twin+0x4 (/opt/libx.so)\n\n")
        self.assertEqual([pair for pair in self.pairs("--base=old.txt", new) if pair[1]], [("a::f(int)", 1, 3), ("twin", 1, 7)])
        self.assertIn(("a::f(int)", 4), self.added("old.txt", new))

    def test_an_ambiguous_name_is_no_cause(self):
        recording, addresses = Recording(), {}
        for number, (path, names) in enumerate({"app": ["_start", "main", "parse", "emit", "copy"], "ld.so": ["_start", "copy"]}.items(), 1):
            image = Elf().text(0x1000, names + ["last"])
            recording.mmap(image.save(self.dir / path), BASE * number)
            addresses[path] = {name: BASE * number + image.key(name) for name in names}
        app = addresses["app"]
        for leaf, count in (["copy", "parse"], 3000), (["emit"], 1000):
            recording.sample(*(app[name] for name in [*leaf, "main", "_start"]), count=count)
        recording.sample(*addresses["ld.so"].values())
        recording.save(self.dir / "new.data")
        self.write("old.folded", "_start;main;parse;copy 1000\n_start;main;emit 3000\n")
        for words, verbs in (["--base=old.folded", "new.data"], ("grew", "shrank")), (["--base=new.data", "old.folded"], ("shrank", "grew")):
            causes = self.opstack(*words).split("what explains the change\n")[1].split("\n\n")[0]
            self.assertEqual(sorted(line.split("  ")[-1] for line in causes.splitlines()),
                             [f"emit {verbs[1]}, under main", f"parse {verbs[0]}, under main"])

    def test_an_export_is_a_base_without_binaries(self):
        self.opstack(self.record("old", {"app": [("step", 1), ("step", 2), ("f.isra.0", 3)]}), "-o", "old.pb.gz")
        (self.dir / "old/app").unlink()
        new = self.record("new", {"app-2": [("f", 4), ("step", 5), ("step", 6)]})
        self.assertEqual(self.pairs("--base=old.pb.gz", new), [("f", 3, 4), ("step", 1, 5), ("step", 2, 6)])
        self.opstack(new, "-o", "new.pb.gz")
        self.assertEqual(self.pairs("--base=old.pb.gz", "new.pb.gz"), [("f", 3, 4), ("step", 1, 5), ("step", 2, 6)])

    def test_a_base_whose_binary_was_rebuilt_says_so(self):
        words = ["--base", self.record("old", {"app": [("f", 1)]}), self.record("new", {"app": [("f", 2)]})]
        os.utime(self.dir / "old/app", (2**32, 2**32))
        self.assertRegex(self.opstack(*words), r"Base \S+/old/app: 1 sample \(100.0%\) unnamed: .* has changed")

    def test_two_programs_of_one_recording(self):
        both = self.record("both", {"before": [("f", 1)], "after": [("g", 0), ("f", 2)]})
        self.assertEqual(self.pairs(both, "{", "lib-image:before", "}", "{", "lib-image:after", "}"), [("f", 1, 2)])


SOURCE = """volatile int sink;
void work(void)
{
    sink = 1;
    sink = 2;
    sink = 3;
}
int main(void) { work(); }
"""


@x86_64_only
class Code(Matching):
    def build(self, name, text, counts, *flags):
        """COUNTS are for the lines of `work` that store."""
        self.write(f"{name}/a.c", text)
        binary = self.compile(f"{name}/app", {}, f"{self.dir}/{name}/a.c", "-g", "-O0", *flags)
        stacks = (([binary.key("work", 4 + 10 * number)], count) for number, count in enumerate(counts))
        return self.perf_of(self.dir / name / "app", *stacks, name=f"{name}.data").name

    def test_lines_match_by_their_text(self):
        changed = "/* Two */\n/* more. */\n" + SOURCE.replace("sink = 2", "sink = 7").replace("    sink = 3", "  sink = 3")
        words = ["--base", self.build("old", SOURCE, (100, 200, 300)), self.build("new", changed, (100, 900, 600))]
        self.assertEqual(self.pairs(*words, "--group-by=line"),
                         [("[changed lines]", 200, 0), ("a.c:6", 100, 100), ("a.c:7", 0, 900), ("a.c:8", 300, 600)])
        self.assertEqual(self.pairs(*words, "--group-by=file"), [(f"{self.dir}/new/a.c", 600, 1600)])
        self.assertRegex(self.opstack(*words, "--format=source"), r"\+300 +\+50.00 +300 +600 +8 +sink = 3;\n(.*\n)+ *-200 .* lines that have changed")

    def test_no_line_matches_once_the_old_text_is_gone(self):
        words = ["--base", self.build("old", SOURCE, (1, 2, 3)), self.build("new", "\n" + SOURCE, (4, 5, 6))]
        os.utime(self.dir / "old/a.c", (2**32, 2**32))
        self.assertEqual(self.pairs(*words, "--group-by=line"), [("[changed lines]", 6, 0), ("a.c:5", 0, 4), ("a.c:6", 0, 5), ("a.c:7", 0, 6)])

    def test_offsets_into_stripped_code_match_only_within_a_build(self):
        for name, text in ("old", SOURCE), ("new", SOURCE.replace("= 2", "= 7")):
            binary = self.compile(f"{name}/app", {f"{name}/a.c": text})
            key = binary.key("work", 4)
            self.call("strip", f"{name}/app")
            self.perf_of(self.dir / name / "app", ([key], 5), name=f"{name}.data")
        self.assertEqual([pair[1:] for pair in self.pairs("--base=old.data", "new.data")], [(0, 5), (5, 0)])
        self.assertEqual([pair[1:] for pair in self.pairs("--base=old.data", "old.data")], [(5, 5)])
