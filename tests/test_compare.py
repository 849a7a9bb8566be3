"""Comparisons: amounts, noise, causes, the gate, and the views that show them."""
import random
import re

from lib.harness import OPSTACK, Case
from lib.perfdata import Event, Recording
from lib.pprof import Pprof, field
from lib.switches import SWITCH, Scene

MS = 10**6


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


class Sides(Case):
    def timed(self, name, period=1, **milliseconds):
        profile = Pprof("samples/count", "cpu/nanoseconds")
        for stack, time in milliseconds.items():
            profile.add("main;" + stack.replace("__", ";"), time // period, time * MS)
        return self.write(name, profile.data()).name

    def counted(self, name, stacks):
        return self.write(name, "".join(f"{stack} {count}\n" for stack, count in stacks.items())).name

    def sides(self, old, new):
        return [f"--base={self.timed('old.pb', **old)}", self.timed("new.pb", **new)]

    def runs(self, old, new):
        names = [[self.timed(f"{side}{i}.pb", **run) for i, run in enumerate(runs)] for side, runs in (("old", old), ("new", new))]
        return ["--runs", "{", *names[0], "}", "{", *names[1], "}"]

    def significant(self, *words):
        return {node["name"] for node in self.report(*words).nodes if node["significant"]}

    def status(self, *words):
        return self.call(OPSTACK, *words, status=None).returncode


class Amounts(Sides):
    def test_untouched_code_has_not_changed(self):
        words = self.sides({"parse": 6000, "emit": 3000}, {"parse": 1500, "emit": 3000})
        text = self.opstack(*words, "-l")
        self.assertIn("total -50% (9.00 s to 4.50 s)\n", text)
        self.assertEqual(rows(text)[-2:], ["-4.50s -50.00 6.00s 1.50s -4.50s -50.00 6.00s 1.50s [unknown] parse",
                                           "0 +0.00 3.00s 3.00s 0 +0.00 3.00s 3.00s [unknown] emit"])
        self.assertIn("+33.33 33.33 66.67 3.00s 3.00s +33.33 33.33 66.67 3.00s 3.00s [unknown] emit", rows(self.opstack(*words, "-l", "--normalize")))

    def test_rates_and_decimals_do_not_matter(self):
        self.assertIn("total +0% (6.00 s to 6.00 s)", self.opstack("--base", self.timed("a", 4, f=6000), self.timed("b", 1, f=6000)))
        self.assertIn("total +100% (1.25 to 2.5)", self.opstack("--base", self.counted("a", {"f": 1.25}), self.counted("b", {"f": 2.5})))

    def recorded(self, name, event, count, period=MS):
        recording = Recording(Event(event, type=1 if "clock" in event else 0))
        recording.sample(1, count=count, period=period)
        return recording.save(self.dir / name).name

    def test_spellings_of_one_event(self):
        plain = self.recorded("plain", "cpu-clock", 100)
        for name in "cpu-clock:ppp", "cpu-clock/freq=999/", "task-clock":
            self.assertIn("total +100% (100 ms to 200 ms)\n", self.opstack("--base", plain, self.recorded("other", name, 200)))
        self.assertEqual(self.report(plain, self.recorded("precise", "cpu-clock:ppp", 5), "--event=cpu-clock:ppp").samples, 105)
        user = self.recorded("user", "cpu-clock:u", 200)
        self.assertIn("the base has user code and the kernel, and the new side user code only", self.opstack("--base", plain, user))
        self.assertIn("no event in common", self.refusal(plain, user))
        self.assertIn("no event in common",
                      self.refusal(self.recorded("a", "cpu/event=1,umask=1/", 1), self.recorded("b", "cpu/event=1,umask=2/", 1)))

    def test_events_go_by_weight(self):
        self.assertIn("total +100% (500M to 1.00G)",
                      self.opstack("--base", self.recorded("a", "cycles", 500), self.recorded("b", "cycles:P", 250, 4 * MS)))

    def test_no_unit_in_common(self):
        for base in self.counted("a", {"main;f": 500, "main;g": 500}), self.recorded("b", "cycles", 1):
            words = ["--base", base, self.timed("new", f=300, g=100)]
            self.assertIn("no unit in common, so shares are compared", self.opstack(*words))
            self.assertTrue(self.report(*words).data["normalized"])
        self.assertRegex(self.opstack("--base=a", "new"), r"\+25.00 +50.00 +75.00 .* f grew")

    def test_inputs_that_are_added_up_are_pointed_out(self):
        words = self.runs([{"f": 1000}] * 2, [{"f": 1000}] * 3)
        self.assertIn("--runs compares their means", self.opstack(*words[1:]))
        self.assertIn("total +0% (1.00 s to 1.00 s), in means of 2 and 3 runs", self.opstack(*words))


class Noise(Sides):
    def test_noise_is_marked_and_comes_last(self):
        words = self.sides({"steady": 90_000, "small": 10}, {"steady": 90_300, "small": 200})
        self.assertEqual(self.significant(*words), {"small"})
        self.assertRegex(self.opstack(*words, "-ln"), r"^ *\+190ms .* 200ms +\[unknown\] +small\n *\+300ms .* 90.3s\? .* steady\n")
        self.assertIn("which is within the noise", self.opstack(*words))
        self.assertRegex(self.opstack(*words, "--format=flame"), r"steady\n.*\+0.3% \(90.0 s to 90.3 s\), within the noise")

    def test_with_runs_it_is_their_spread(self):
        wobbly = self.runs([{"f": t, "g": 1000 + t % 7} for t in (9000, 11000, 10000)], [{"f": t, "g": 1040 + t % 7} for t in (11900, 9400, 11300)])
        self.assertEqual((self.significant(*wobbly), self.significant(*wobbly[1:])), ({"g"}, {"f", "main"}))
        self.assertEqual(self.significant(*self.runs([{"f": 900, "rare": 1}] * 3, [{"f": 900}] * 3)), set())
        self.assertIn("several runs", self.refusal(*self.runs([{"f": 1}], [{"f": 2}]), status=2))

    def test_one_slow_run_hides_nothing(self):
        old = [{"f": t} for t in (1000, 1010, 990, 1005, 995)]
        for first, status in (1300, 3), (1000, 0):
            self.assertEqual(self.status(*self.runs(old, [{"f": t} for t in (first, 1310, 1290, 1305, 4000)]), "--fail-above=5"), status)

    def test_the_limits_of_significance_are_the_textbooks(self):
        """Binomial: 61 of 100 is, and 60 is not. Student: t is 2.78 at 4 degrees of freedom."""
        for old, new, expected in (39, 61, True), (40, 60, False):
            self.assertEqual(self.report(*self.sides({"f": old}, {"f": new})).data["significant"], expected)
        for step, expected in (228, True), (225, False):
            self.assertEqual(self.report(*self.runs(*([{"f": t + more} for t in (900, 1000, 1100)] for more in (0, step)))).data["significant"],
                             expected)

    def test_exact_amounts_have_no_noise_unless_they_were_sampled(self):
        def heap(name, size, period):
            profile = Pprof("space/bytes").add("main;f", size).set(12, period)
            profile.fields.append(field(11, field(2, profile.string("bytes"))))
            return self.write(name, profile.data()).name
        for period, expected in (0, True), (1 << 19, False):
            self.assertEqual(self.report("--base", heap("a", 4 << 20, period), heap("b", 5 << 20, period)).data["significant"], expected)

    def draw(self, rng, name, weights, mean):
        """Poisson counts: arrivals on a line that the functions share by weight."""
        count, time = 0, rng.expovariate(1)
        while time < mean:
            count, time = count + 1, time + rng.expovariate(1)
        counts = dict.fromkeys(range(len(weights)), 0)
        for number in rng.choices(range(len(weights)), weights, k=count):
            counts[number] += 1
        return self.counted(name, {f"main;g{number % 30};f{number}": n for number, n in counts.items() if n})

    def test_a_gate_on_one_distribution_seldom_fails(self):
        rng = random.Random(1)
        failures = [self.status("--base", self.draw(rng, "a", [3, 2, 1], mean), self.draw(rng, "b", [3, 2, 1], mean), "--fail-above=0") == 3
                    for mean in (20, 200, 2000) for _ in range(60)]
        self.assertTrue(1 <= sum(failures) <= len(failures) * 0.05, sum(failures))

    def test_nor_on_runs_that_wobble(self):
        rng = random.Random(2)
        failures = [self.status(*self.runs(*([{"f": round(rng.gauss(10_000, 800))} for _ in range(count)] for _ in "ab")), "--fail-above=0") == 3
                    for count in (2, 3, 5) for _ in range(60)]
        self.assertTrue(1 <= sum(failures) <= len(failures) * 0.05, sum(failures))

    def test_thousands_of_functions_raise_few_alarms(self):
        rng, weights = random.Random(3), [1 / (number + 1) for number in range(3000)]
        alarms = [len(self.significant("--base", self.draw(rng, "a", weights, 50_000), self.draw(rng, "b", weights, 50_000))) for _ in range(10)]
        self.assertLessEqual(max(alarms), 2, alarms)


class Causes(Sides):
    def causes(self, old, new):
        return [row.split(" ", 4)[4] for row in rows(self.opstack(*self.sides(old, new)).split("\n\n")[1])[1:]]

    def test_a_shared_function_is_named_with_its_caller(self):
        old = {"parse__parse_header__malloc": 100, "parse__parse_body__malloc": 900, "emit__malloc": 800, "emit": 2000}
        self.assertEqual(self.causes(old, {**old, "parse__parse_header__malloc": 1100}), ["malloc grew, under parse_header <- parse <- main"])

    def test_a_change_that_is_spread_below_has_one_cause(self):
        old = {**{f"sort__step{n}": 100 for n in range(10)}, "emit": 4000}
        self.assertEqual(self.causes(old, {name: time * (1 + name.startswith("sort")) for name, time in old.items()}), ["sort grew, under main"])

    def test_so_has_one_that_is_spread_above(self):
        old = {**{f"user{n}__hash": 100 for n in range(10)}, **{f"user{n}": 400 for n in range(10)}}
        self.assertEqual(self.causes(old, {name: time * (1 + 2 * name.endswith("hash")) for name, time in old.items()}), ["hash grew"])

    def test_changes_that_cancel_and_changes_side_by_side(self):
        self.assertEqual(self.causes({"a": 1000, "b": 1000, "c": 1000, "old": 1500}, {"a": 1900, "b": 1600, "c": 1000}),
                         ["old is gone, under main", "a grew, under main", "b grew, under main"])
        self.assertIn("No function has changed beyond the noise", self.opstack(*self.sides({"a": 1000}, {"a": 1010})))

    def test_tree_and_paths_put_the_change_first(self):
        words = self.sides({"big": 9000, "a__x": 100, "b__x": 100}, {"big": 9010, "a__x": 100, "b__x": 900})
        self.assertEqual([row.split()[-1] for row in rows(self.opstack(*words, "-n", "--format=tree"))], ["main", "b", "x", "big", "a", "x"])
        self.assertEqual(rows(self.opstack(*words, "-n", "--format=paths", "--nodes=1")), ["+800ms +8.70 100ms 900ms main > b > x"])
        self.assertIn("+8.7% (100 ms to 900 ms)", re.sub(r"\\\n", "", self.opstack(*words, "--format=dot")))
        self.assertIn("cannot show a comparison", self.refusal(*words, "--format=folded", status=2))

    def test_waits_and_threads(self):
        scene = Scene(self.dir, "main take nap", SWITCH)
        opening = scene.records
        for name, tid, time in ("old.data", 11, 100), ("new.data", 21, 400):
            scene.records = opening[:]
            scene.start(0, tid, "clerk")
            scene.wait(1, 201, tid, "main;nap;nanosleep;do_nanosleep")
            scene.wait(300, 300 + time, tid, "main;take;pthread_mutex_lock;futex_wait")
            words = scene.words_for(name=name)
            self.opstack(*words, "--event=off-cpu", "-o", name + ".pb.gz")
        for more in ["--base=old.data", "--event=off-cpu"], ["--base=old.data", "--event=wall"], ["--base=old.data.pb.gz"]:
            self.assertRegex(self.opstack(*words, *more), r"\+300ms .* take grew, under main\n\n")
        for more in "--group-by=thread", "--separate=tid":
            nodes = self.report(*words, "--base=old.data", "--event=off-cpu", more).nodes
            self.assertEqual((nodes[0]["comm"], nodes[0]["total_weight"] - nodes[0]["base_total_weight"]), ("clerk", 300 * MS))


class Gate(Sides):
    def test_the_whole(self):
        words = self.sides({"parse": 6000, "emit": 3000}, {"parse": 9000, "emit": 4500})
        done = self.call(OPSTACK, *words, "--fail-above=10", status=3)
        self.assertTrue(b"Gate failed: total +50%" in done.stderr and done.stdout.endswith(b"emit [3]\n"), done)
        self.assertIn("Gate passed", self.opstack(*words, "--fail-above=50"))
        self.assertEqual(self.status(*self.sides({"f": 20}, {"f": 24}), "--fail-above=5"), 0)
        self.assertEqual(self.status(*self.sides({"f": 2000}, {"f": 1000}), "--fail-above=0"), 0)

    def test_named_functions_in_every_view(self):
        words = [*self.sides({"parse__lex": 1000, "emit": 9000}, {"parse__lex": 1500, "emit": 8000, "check": 500}), "--fail-above=20"]
        for view in "calls", "json", "tree", "markdown":
            self.assertEqual([self.status(*words, f"--format={view}", "-i", names) for names in ("emit", "parse,emit", "check")], [0, 3, 3])
        self.assertIn("called prase", self.refusal(*words, "-i", "emit,prase"))

    def test_shares(self):
        words = [*self.sides({"f": 1000, "g": 1000}, {"f": 1500, "g": 500}), "--normalize"]
        self.assertEqual([self.status(*words, f"--fail-above={limit}") for limit in (20, 30)], [3, 0])

    def test_wrong_usage(self):
        self.assertIn("two sides", self.refusal(self.timed("a", f=1), "--fail-above=5", status=2))
        self.assertIn("not a percentage", self.refusal("a", "--base=a", "--fail-above=-1", status=2))


class Markdown(Sides):
    def test_a_comparison(self):
        words = self.sides({"parse__malloc": 1000, "emit": 1000}, {"parse__malloc": 2500, "emit": 1010})
        self.call(OPSTACK, *words, "--fail-above=10", "-o", "out.md", status=3)
        lines = (self.dir / "out.md").read_text().splitlines()
        self.assertEqual(lines[0], "**Change: total +75.5% (2.00 s to 3.51 s)**")
        self.assertTrue(lines[2].startswith("**Gate failed"))
        self.assertEqual([line for line in lines if line.startswith("| +")], [
            "| +1.50 s | +150% | 1.00 s | 2.50 s | <code>malloc</code> grew, under <code>parse</code> ← <code>main</code> |",
            "| +1.50 s | +150% | 1.00 s | 2.50 s | <code>malloc</code> | <code>&#91;unknown&#93;</code> |"])

    def test_one_profile_is_short(self):
        text = self.opstack(self.timed("a", **{f"f{n}": 100 + n for n in range(30)}), "--format=markdown")
        self.assertEqual((len(text.splitlines()), text.splitlines()[4][:38]), (16, "| 129 ms | 3.8% | 129 ms | 3.8% | <cod"))
        self.assertIn("And 20 more", text)

    def test_names_stay_text(self):
        name = "a|b\\|`c` <img src=x> **d** __e__ [f](g) @h #1 &amp ~i~ $j$ snake_case"
        text = self.opstack(self.counted("*x*.folded", {name: 5}), "--format=markdown")
        cell = re.findall("<code>(.*?)</code>", text)[0]
        self.assertEqual(re.sub(r"&#(\d+);", lambda match: chr(int(match[1])), cell), name)
        self.assertRegex(re.sub(r"&#\d+;|snake_case", "", cell), r"^[a-z0-9 =()]*$")
        self.assertIn("**&#42;x&#42;.folded", text)
