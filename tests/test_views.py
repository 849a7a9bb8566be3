"""Counting, the text views, filters and comparison, on stacks and on arcs."""
from __future__ import annotations


from lib.harness import Case

STACKS = {"main;parse;lib_read": 30, "main;emit;lib_write": 50, "main;emit": 15, "main": 5}


def rows(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip("- ")]


class Counting(Case):
    def test_recursion_counts_once_a_sample_and_cycles_are_bounded(self) -> None:
        recording, session = self.both_inputs({"main;a;b;a;b;a;a;leaf": 10, "main;a;b": 5, "main": 1})
        exact, bound = self.report(recording), self.report(session)
        for report in (exact, bound):
            self.assertEqual(report.totals, {"main": 16, "a": 15, "b": 15, "leaf": 10})
        self.assertEqual((exact.arcs["a", "b"], exact.arcs["a", "a"], bound.arcs["a", "b"]), (15, 10, 25))
        self.assertEqual([sorted(n["name"] for n in r.nodes if n.get("estimated")) for r in (exact, bound)], [[], ["a", "b"]])
        self.assertIn("25 93.75 app b [3]", rows(self.opstack(session, "-n")))

    def test_filters_with_every_grouping(self) -> None:
        for profile in self.both_inputs(STACKS):
            self.assertEqual(self.folded(profile), STACKS)
            self.assertEqual(self.folded(profile, "--focus=^emit$"), {"main;emit;lib_write": 50, "main;emit": 15})
            self.assertEqual(self.folded(profile, "--ignore=lib_", "--ignore=nothing"), {"main;emit": 15, "main": 5})
            self.assertEqual(self.folded(profile, "--hide=emit|read"), {"main;parse": 30, "main;lib_write": 50, "main": 20})
            self.assertEqual(self.folded(profile, "--hide=."), {"[hidden]": 100})
            self.assertEqual(self.folded(profile, "-e", "lib_write,parse"), {"main;lib_read": 30, "main;emit": 15, "main": 5})
            self.assertEqual(self.folded(profile, "--group-by=image"), {"app;libx.so": 80, "app": 20})
            self.assertEqual(self.folded(profile, "--group-by=image", "--focus=parse"), {"app;libx.so": 30})
            self.assertEqual(self.report(profile, "--focus=emit").data.get("estimated", False), profile.is_dir())
            self.assertIn("no samples are left of 100", self.refusal(profile, "--focus=emit", "--ignore=main"))

    def test_arcs_are_shared_out_by_their_weight(self) -> None:
        session = self.both_inputs({"main;a;mid;x": 30, "main;b;mid;y": 10})[1]
        self.assertEqual(sum(self.folded(session).values()), 40)
        self.assertAlmostEqual(self.folded(session)["main;a;mid;x"], 22.5, delta=0.5)


class TextViews(Case):
    def test_calls(self) -> None:
        recording = self.both_inputs(STACKS)[0]
        lines = rows(self.opstack(recording.name))
        self.assertEqual(lines[0], "perf.data: 100 samples of cycles in 1 process, none lost; 101 us elapsed")
        first = lines.index("50 50.00 libx.so lib_write")
        self.assertEqual(lines[first + 1:first + 4], ["100% <- emit <- main", "30 30.00 libx.so lib_read", "100% <- parse <- main"])
        self.assertEqual(rows(self.opstack(recording, "-n", "-i", "emit")),
                         ["65 65.00 app main", "65 65.00 15 15.00 app emit [1]", "50 50.00 libx.so lib_write"])
        self.assertIn("Left out: 2 below 40%, with 30 self samples", self.opstack(recording, "-t", "40"))

    def test_flat_and_oprofiles_options(self) -> None:
        for profile in self.both_inputs(STACKS):
            def names(*words: str) -> list[str]:
                return [line.split()[-1] for line in rows(self.opstack(profile, "-ln", *words))]

            self.assertEqual(names("--merge=all", "-%"), ["lib_write", "lib_read", "emit", "main"])
            self.assertEqual(names("-r", "-t", "10"), ["emit", "lib_read", "lib_write"])
            self.assertEqual(names("-s", "image,symbol"), ["emit", "main", "lib_read", "lib_write"])
            self.assertEqual(names("-s", "vma", "-e", "lib_read"), ["lib_write", "emit", "main"])
            self.assertEqual(rows(self.opstack(profile, "-lnawf"))[1], f"30 30.00 80 80.00 30 30.00 00008000 {self.dir}/libx.so lib_read")

    def test_tree_and_paths(self) -> None:
        for profile in self.both_inputs(STACKS):
            def view(*words: str) -> list[str]:
                text = self.opstack(profile, "-n", *words)
                self.assertEqual("~" in text, profile.is_dir())
                return rows(text.replace("~", " "))

            self.assertEqual(view("--format=tree"), [
                "100 100.00 5 5.00 main (app)", "65 65.00 15 15.00 emit", "50 50.00 50 50.00 lib_write (libx.so)",
                "30 30.00 parse", "30 30.00 30 30.00 lib_read (libx.so)"])
            self.assertEqual(view("--format=tree", "--inverted", "-t", "40"),
                             ["50 50.00 lib_write (libx.so)", "50 50.00 emit (app)", "50 50.00 main"])
            self.assertEqual(view("--format=paths", "--nodes=3"), ["50 50.00 main (app) > emit > lib_write (libx.so)",
                                                                   "30 30.00 main (app) > parse > lib_read (libx.so)", "15 15.00 main (app) > emit"])

    def test_folding_recursion(self) -> None:
        self.write("in", "main;walk;visit;walk;leaf 3\nmain;walk;walk;leaf 2\n")
        self.assertEqual(rows(self.opstack("in", "-n", "--format=paths", "--fold-recursion")), ["5 100.00 main > walk > leaf"])

    def test_the_layout_of_opreport(self) -> None:
        text = self.opstack(self.both_inputs(STACKS)[1], "--format=opreport")
        self.assertIn("\nsamples  %        image name               symbol name\n" + "-" * 79 + "\n", text)
        self.assertEqual(text.split("-" * 79 + "\n")[3], "  65       100.000  app                      main\n"
                                                         "15       15.0000  app                      emit\n"
                                                         "  50       76.9231  libx.so                  lib_write\n"
                                                         "  15       23.0769  app                      emit [self]\n")
        self.assertIn("\n0              0  app                      parse\n", text)
