"""What must hold for any profile, tried on seeded random ones."""
from __future__ import annotations

import random

from lib.harness import BUILD, OPSTACK, Case

NAMES = [f"f{n}" for n in range(12)] + [f"lib_g{n}" for n in range(6)]
VIEWS = ["calls", "flat", "tree", "paths", "info", "opreport", "dot", "flame", "folded", "callgrind", "pprof", "json"]


def random_stacks(seed: int, count: int = 60) -> dict[str, int]:
    rng = random.Random(seed)
    return {";".join(rng.choices(NAMES, k=rng.randint(1, 9))): rng.randint(1, 9) for _ in range(count)}


class Properties(Case):
    def test_figures_equal_a_plain_count(self) -> None:
        for seed in range(4):
            stacks = random_stacks(seed)
            recording, session = self.both_inputs(stacks)
            exact, bound = self.report(recording), self.report(session)
            self.assertEqual(bound.selfs, exact.selfs)
            for name, total in exact.totals.items():
                self.assertEqual(total, sum(count for stack, count in stacks.items() if name in stack.split(";")))
            for (caller, callee), samples in exact.arcs.items():
                self.assertEqual(samples, sum(count for stack, count in stacks.items() if f";{caller};{callee};" in f";{stack};"))
            self.call("rm", "-r", session)

    def test_no_filter_or_grouping_invents_a_sample(self) -> None:
        for profile in self.both_inputs(random_stacks(5)):
            whole = self.report(profile).samples
            for grouping in ("function", "line", "object", "image", "domain"):
                def samples(*words: str) -> int:
                    return self.report(profile, f"--group-by={grouping}", *words).samples

                self.assertEqual([samples(), samples("--hide=f1|g2"), samples("--separate=cpu,app"), samples("--layer=apps")], [whole] * 4)
                self.assertEqual(samples("--focus=f3") + samples("--ignore=f3"), whole)
                self.assertEqual(samples("-x") + samples("lib-image:libx.so"), whole)

    def test_folded_and_pprof_survive_a_round_trip(self) -> None:
        for seed in range(3):
            stacks = random_stacks(seed)
            recording = self.both_inputs(stacks)[0]
            for view in ("folded", "pprof"):
                once = self.call(OPSTACK, recording, f"--format={view}").stdout
                self.assertEqual(self.folded("-", stdin=once), stacks)
                self.assertEqual(self.call(OPSTACK, "-", f"--format={view}", stdin=once).stdout, once)

    def test_adding_is_associative(self) -> None:
        for kind in range(2):
            for seed, name in enumerate("abc"):
                self.opstack(self.both_inputs(random_stacks(seed))[kind], "-o", f"{name}.pprof")
                self.call("rm", "-r", "session")
            self.opstack("a.pprof", "b.pprof", "-o", "ab.pprof")
            self.opstack("c.pprof", "b.pprof", "-o", "bc.pprof")
            sums = {self.opstack("--format=json", *(f"{part}.pprof" for part in parts.split())) for parts in ("a b c", "ab c", "bc a")}
            self.assertEqual(len(sums), 1)

    def test_two_queries_on_one_load_equal_two_runs(self) -> None:
        self.both_inputs(random_stacks(1, 3000))
        rng = random.Random(2)
        self.write("a.folded", "".join(f"{stack} {count / 4}\n" for stack, count in random_stacks(3).items()))
        self.write("b.folded", "".join(f"{stack} {count}\n" for stack, count in random_stacks(4).items()))
        self.write("script", "".join(f"t{n % 3} 1/{n % 3} [{n % 2}] 1.{n:03}000: {n + 1} {event}:\n"
                                     + "".join(f"\t10 {name} (/{name[0]})\n" for name in stack.split(";")) + "\n"
                                     for n, stack in enumerate(random_stacks(5, 900)) for event in ("cycles", "faults")[:1 + n % 5 // 4]))
        selections = ["perf.data", "session", "a.folded b.folded", "b.folded", "b.folded b.folded", "perf.data script", "perf.data -x",
                      "session lib-image:libx.so",
                      "script --event=faults", "script --event=faults,cycles", "script time:0.2-0.5", "script cpu:1 comm:t2", "script lib-image:f"]
        options = ["", "--separate=tid", "--separate=cpu,app", "--focus=3", "--hide=f1", "--group-by=image", "--group-by=layer", "-t2"]
        for jobs in (1, 2, 5, 3):
            lines = [f"{selection} {rng.choice(options)} --format={rng.choice(VIEWS)}" for selection in selections]
            lines += ["script --format=timeline", "script --group-by=thread", "script { tid:1 } { tid:2 } --format=json"]
            rng.shuffle(lines)
            self.call(BUILD / "tests/ask-together", f"-j{jobs}", *" + ".join(f"{line} -o {n}.out" for n, line in enumerate(lines)).split())
            for n, line in enumerate(lines):
                self.call(OPSTACK, *line.split(), "-o", "alone.out")
                self.assertEqual((self.dir / f"{n}.out").read_bytes(), (self.dir / "alone.out").read_bytes(), line)

    def test_long_tables_keep_their_order_and_running_totals(self) -> None:
        text = self.write("in.folded", "".join(f"main;f{n} {n}\n" for n in range(1, 5001)))
        rows = [line.split() for line in self.opstack(text, "--format=flat", "-t0", "-a", "-n", "-j7").splitlines()][:5000]
        self.assertEqual([(row[-1], int(row[2])) for row in rows], [(f"f{n}", (5000 + n) * (5001 - n) // 2) for n in range(5000, 0, -1)])

    def test_any_number_of_threads_gives_the_same_bytes(self) -> None:
        stacks = random_stacks(9, 12_000)
        text = self.write("in.folded", "".join(f"{stack} {count}\n" for stack, count in stacks.items()) * 8)
        for profile in (*self.both_inputs(stacks), text):
            for view in VIEWS:
                outputs = {self.call(OPSTACK, profile, f"--format={view}", f"-j{jobs}").stdout for jobs in (1, 2, 7)}
                self.assertEqual(len(outputs), 1, (profile, view))
