"""The HTML report, in Chromium."""
from __future__ import annotations

import random
import re
from collections import Counter

from lib.browser import CONTROL, SHIFT
from lib.harness import OPSTACK, SOURCE, Case, x86_64_only
from lib.page import PageCase
from lib.perfdata import BASE, Event, Recording
from lib.switches import CLOCK, CYCLES, MS, SWITCH, WAKING, Scene

FUNCTIONS = "main parse lex emit walk visit"
STACKS = ["main;parse;lex", "main;parse", "main;emit;walk;visit;walk;visit;lex", "main;emit;walk;walk", "main;emit"]


def busy_threads(case: Case, *events: Event) -> list[str]:
    """Three threads for a second. Early on they mostly parse, and later they emit."""
    scene, chance = Scene(case.dir, FUNCTIONS, *events), random.Random(1)
    for time in range(1000):
        for tid in 10, 11, 12:
            stack = chance.choice(STACKS[:3] if time < 400 else STACKS[1:])
            for event in events:
                scene.take(event, time + tid / 100, tid, stack, period=MS if event is CLOCK else chance.randrange(1, 10**6))
    return scene.words_for()


class Selections(PageCase):
    def test_it_opens_on_the_answer(self) -> None:
        self.make(*busy_threads(self, CLOCK))
        self.assertIn("3,000 samples of cpu-clock", self.text("#facts"))
        self.assertEqual(self.weights("#hottest-list"), Counter(self.report("perf.data").by("self_weight", "name")).most_common())
        self.assertEqual(len(self.browser.each("#track-names button")), 3)
        self.assertEqual([text[0] for text in self.browser.each("#axis button")], ["A", "B"])
        self.assertEqual(self.browser.each("#tabs [aria-selected=true]"), ["Flame graph"])
        self.assertGreater(self.browser.place("#frames")["width"], 1560)

    def test_every_narrowing_gives_opstacks_figures(self) -> None:
        self.make(*busy_threads(self, CLOCK, CYCLES), view="functions")
        browser = self.browser

        def apply(button: str, function: str) -> None:
            browser.click("#functions .row", function)
            browser.click(button)

        def switch_event() -> None:
            browser.click("#event")
            browser.press("ArrowDown", "Enter")

        for act, word in (
            (lambda: browser.drag("#lanes", 0.3, 0.8), " time:0.3-0.7995 "),
            (lambda: browser.click("#track-names button", "tid 11"), " tid:11 "),
            (lambda: browser.click("#track-names button", "tid 12", modifiers=CONTROL), " tid:11,12 "),
            (lambda: apply("#focus", "walk"), " '--focus=^walk$' "),
            (lambda: apply("#hide", "visit"), " '--hide=^visit$' "),
            (switch_event, " --event=cycles "),
            (lambda: apply("#ignore", "lex"), " '--ignore=^lex$' "),
            (lambda: browser.click("#axis button", "B"), " time:0.4- "),
        ):
            act()
            self.assertIn(word, self.text("#command"))
            report = self.assert_figures_are_opstacks()
        self.assertIn(f"Selected: {report.samples} samples", self.text("#selected"))

    def test_options_of_the_command_line_stay_in_force(self) -> None:
        self.make(*busy_threads(self, CLOCK), "time:0.2-0.9", "tid:10,11", "--hide=emit", "-e", "visit", view="functions")
        self.assert_figures_are_opstacks()
        self.browser.drag("#lanes", 0.5, 1.01)
        self.browser.click("#track-names button", "tid 11")
        self.assertRegex(self.text("#command"), r"visit perf.data time:0.55-0.9 tid:11 --allow-no-match -l")
        self.assert_figures_are_opstacks()

    def test_a_list_of_events_opens_on_the_first_and_omits_none(self) -> None:
        self.make(*busy_threads(self, CLOCK, CYCLES), "--event=cycles,cpu-clock")
        self.assertEqual(self.browser.each("#event option"), ["cycles", "cpu-clock"])
        self.assertNotIn("Only", self.text("#facts"))

    def test_a_filter_takes_the_namesakes_that_opstacks_does(self) -> None:
        names = ["_Z1fi", "_Z1fd", "_Z1fi.cold", "f", "_Z1gIiEvT_", "_Z1gIlEvT_", "JS:*hot /srv/app.js:3:15"]
        self.make(self.write("in.folded", "".join(f"main;{name};leaf {2**n}\n" for n, name in enumerate(names))), view="functions")
        for row in range(2, 2 + len(names)):
            self.visit(view="functions", sort="total")
            self.browser.click(f"#functions-{row}")
            self.browser.press("f")
            self.browser.click("#functions .titles button", "Self")
            self.assertLess(self.assert_figures_are_opstacks().samples, 2**len(names) - 1)

    def test_a_stack_with_no_frame_left_is_still_counted(self) -> None:
        self.make(self.write("in.folded", "a 3\na;b 2\n"), view="functions", hide="a")
        self.assertEqual(self.assert_figures_are_opstacks().selfs, {"[hidden]": 3, "b": 2})

    def test_back_forward_and_a_link(self) -> None:
        self.make(*busy_threads(self, CLOCK))
        seen = [self.text("#command, #selected, #chosen")]
        for act in (lambda: self.browser.drag("#lanes", 0.1, 0.6), lambda: self.browser.click("#hottest .row", "lex"),
                    lambda: self.browser.press("f"), lambda: self.browser.press("4"), lambda: self.browser.press("i")):
            act()
            seen.append(self.text("#command, #selected, #chosen"))
        self.assertEqual(len(set(seen)), len(seen))
        for steps, place in (-1, 4), (-3, 1), (-1, 0), (5, 5):
            self.browser.travel(steps)
            self.assertEqual(self.text("#command, #selected, #chosen"), seen[place])
        self.browser.open(self.dir / "report.html", self.browser.ask("location.hash.slice(1)"))
        self.assertEqual(self.text("#command, #selected, #chosen"), seen[-1])

    def test_a_stale_link_shows_what_it_can(self) -> None:
        self.make(*busy_threads(self, CLOCK), view="gone", event="gone", domain=7, time="x-y", thread="gone", fn="gone", zoom="9.x", sort="?")
        self.assertEqual((self.text("#selected"), self.browser.complaints()), ("All: 3.00 s", []))
        self.visit(focus="gone")
        self.assertEqual(self.browser.each("#nothing:not([hidden])"), ["No samples are in this selection."])

    def test_search_and_sorting(self) -> None:
        self.make(self.write("in.folded", "main;walk;Walker::step 5\nmain;walk 2\nmain;operator[] 3\n"), view="functions")
        self.browser.press("/", *"walk")
        self.assertEqual((self.weights("#functions"), self.text("#matched")), ([("Walker::step", 5), ("walk", 2)], "Matches: 7 samples (70.0%)"))
        self.browser.click("#functions .titles button", "Total")
        self.assertEqual(self.weights("#functions", 1), [("walk", 7), ("Walker::step", 5)])
        self.visit(view="functions", search="r[", sort="-brief")
        self.assertEqual(self.weights("#functions"), [("operator[]", 3)])

    def test_the_keyboard_alone(self) -> None:
        self.make(*busy_threads(self, CLOCK))

        def tab_to(selector: str) -> None:
            for _ in range(40):
                if self.browser.each(f"{selector}:focus"):
                    return
                self.browser.press("Tab")
            self.fail(f"Tab does not reach {selector}")

        tab_to("#track-names button")
        self.browser.press("Enter")
        self.assertEqual(len(self.browser.each("#track-names [aria-pressed=true]:focus")), 1)
        tab_to("#lanes")
        self.browser.press("ArrowRight", "ArrowRight")
        self.browser.press("ArrowRight", modifiers=SHIFT)
        self.assertIn(" time:0.02-0.14 ", self.text("#command"))
        tab_to("#flame")
        self.browser.press("ArrowDown", "ArrowDown", "ArrowRight", "Enter")
        self.assertEqual((self.text("#chosen strong"), self.browser.each(".chip")[-1]), ("emit", "zoomed"))
        self.browser.press("Escape", "Escape", "Escape")
        self.assertEqual((self.browser.each(".chip"), self.browser.each("#chosen strong")), ([], []))

    def test_it_fits_narrow_and_wide_windows_in_both_themes(self) -> None:
        self.opstack(*busy_threads(self, CLOCK, CYCLES), "--base=perf.data", "-o", "report.html")
        for size, scheme, paper in ((900, 600), "light", "rgb(255, 255, 255)"), ((2560, 1440), "dark", "rgb(21, 24, 30)"):
            self.browser.open(self.dir / "report.html", "time=0.1-0.5&search=a&fn=lex+in+app", size, scheme)
            self.assertEqual(self.browser.each("body", "getComputedStyle(e).backgroundColor"), [paper])
            for view in "1234567":
                self.browser.press(view)
                self.assertEqual(set(self.browser.each("body, body > *", "e.scrollWidth > e.clientWidth && e.id")), {False})
                self.assertEqual(self.browser.place("footer")["bottom"], size[1])
            self.assertEqual(self.browser.complaints(), [])


class Views(PageCase):
    FOLDED = "main;a;b;a;c 50\nmain;a;b 30\nmain;d;c 20\n"

    def test_the_tree_is_opstacks(self) -> None:
        self.write("in.folded", self.FOLDED)
        self.make("in.folded", view="tree")
        for keys, expected in (
            ("", "main 100, a 80, b 80, a 50, c 50, d 20, c 20"),
            ("r", "main 100, a 80, c 50, b 30, d 20, c 20"),
            ("i", "c 70, a 50, main 50, d 20, main 20, b 30, a 30, main 30"),
            ("r", "c 70, a 50, b 50, a 50, main 50, d 20, main 20, b 30, a 30, main 30"),
        ):
            self.browser.press(*keys)
            self.assertEqual(", ".join(f"{name} {weight}" for name, weight in self.weights("#tree")), expected)
            text = self.output("sh", "-c", self.text("#command") + " -n")
            self.assertEqual(", ".join(f"{row.split()[-1]} {row.split()[0]}" for row in text.splitlines()), expected)

    def test_light_branches_share_a_row_until_it_is_opened(self) -> None:
        self.make(self.write("in.folded", "main;heavy 997\nmain;a 2\nmain;b;c 1\n"), view="tree")
        self.assertEqual(self.weights("#tree"), [("main", 1000), ("heavy", 997), ("2 lighter ones", 3)])
        self.browser.click("#tree .row", "lighter")
        self.browser.press("ArrowDown", "ArrowRight")
        self.assertEqual([name for name, _ in self.weights("#tree")], ["main", "heavy", "a", "b", "c"])

    def test_the_flame_graph_has_its_roots_at_the_top(self) -> None:
        self.make(self.write("in.folded", self.FOLDED))
        area = self.browser.place("#frames")

        def tip(part: float, row: int) -> str:
            self.browser.mouse("Moved", area["x"] + area["width"] * part, area["y"] + 19 * row + 9, button="none")
            return self.text("#tip > *")

        self.assertEqual(tip(0.79, 3), "b [unknown] Here: 80 samples (80.0%) Of that in itself: 30 samples (30.0%)")
        self.assertRegex(tip(0.81, 2), "^d .* Here: 20 ")
        self.browser.click_at(area["x"] + area["width"] * 0.9, area["y"] + 19 * 2 + 9, times=2)
        self.assertRegex(tip(0.1, 3), "^c .* Here: 20 ")

    def test_a_long_trunk_leaves_the_fork_in_sight(self) -> None:
        trunk = ";".join(f"f{n}" for n in range(300))
        self.make(self.write("in.folded", f"{trunk};left 6\n{trunk};right 4\n"))
        self.assertEqual(self.browser.each("#flame", "e.scrollHeight > e.clientHeight"), [False])
        area = self.browser.place("#frames")
        self.browser.click_at(area["right"] - 9, area["bottom"] - 9)
        self.assertEqual(self.text("#chosen strong"), "right")
        self.browser.click_at(area["x"] + 9, area["y"] + 100)
        self.assertEqual(self.browser.each("#flame", "e.scrollHeight"), [302 * 19])

    def test_the_graphs_figures_follow(self) -> None:
        self.make(*busy_threads(self, CLOCK), view="graph", time="0.1-0.3")
        report = self.report("perf.data", "time:0.1-0.3")
        names = dict(self.browser.each("#graph [data-fn]", "[e.dataset.fn, e.firstChild.textContent.split(' ')[0]]"))
        arcs = {tuple(map(names.get, ends.split())): int(figure.split()[0]) // MS
                for ends, figure in self.browser.each("#graph .arc", "[e.dataset.ends, e.dataset.figure]")}
        self.assertEqual({ends: samples for ends, samples in arcs.items() if samples}, report.arcs)
        self.browser.click("#graph [data-fn]", "parse")
        self.assertEqual(self.text("#chosen strong"), "parse")

    def test_who_holds_the_lock(self) -> None:
        scene = Scene(self.dir, "main deposit audit", CLOCK, SWITCH, WAKING)
        scene.start(0, 11, "teller")
        scene.start(0, 12, "auditor")
        for start in range(0, 500, 50):
            scene.take(CLOCK, start + 4.03, 11, "main;deposit", period=3 * MS)
            scene.go_out(start + 5.07, 11, "main;deposit;pthread_mutex_lock;entry_SYSCALL_64;futex_wait")
            scene.take(CLOCK, start + 30, 12, "main;audit", period=20 * MS)
            scene.wake(start + 45, 12, "main;audit;pthread_mutex_unlock;entry_SYSCALL_64;futex_wake", 11)
            scene.come_in(start + 45.07, 11)
        self.make(*scene.words_for(), view="functions")
        self.assertEqual(self.browser.each("#event option"), ["cpu-clock", "off-cpu", "off-cpu with wakers", "wall"])
        self.assertIn("running", self.text("#legend"))
        for event in "wall", "off-cpu", "off-cpu with wakers":
            for time in "", "-0.1234", "0.02-0.03", "0.2202-":
                self.visit(view="functions", event=event, time=time)
                self.assert_figures_are_opstacks()
        self.visit(event="off-cpu with wakers")
        self.assertEqual([row["all"] for row in self.rows("#hottest-list")],
                         ["400 ms100.0%lockdepositapp", "400 ms100.0%↳ woken byauditapp"])

    def test_a_comparison_shows_its_changes_everywhere(self) -> None:
        self.write("old.folded", "main;steady 1000\nmain;parse;lex 300\nmain;gone 200\n")
        self.write("new.folded", "main;steady 1010\nmain;parse;lex 900\n")
        for more in "-n", "--normalize":
            self.make("--base=old.folded", "new.folded", more, view="functions")
            report = self.assert_figures_are_opstacks()
            self.assertEqual({row["text"] for row in self.rows("#functions") if re.search("[▲▼]", row["all"])},
                             {node["name"] for node in report.nodes if node["significant"]})
        self.make("--base=old.folded", "new.folded", view="tree")
        self.assertRegex(self.rows("#hottest-list")[0]["all"], r"^\+600▲ \+40.0%300 → 900lex  grew, under parse")
        self.assertEqual([re.findall("[▲▼≈]", row["all"])[0] + row["text"] for row in self.rows("#tree")],
                         ["▲main", "▲parse", "▲lex", "▼gone", "≈steady"])
        self.browser.press("5")
        self.assertIn("self ▲+40.0%", self.text("#graph .box"))

    def test_xen_domains_and_estimates(self) -> None:
        self.call(SOURCE / "examples/stand-in/make-inputs")
        self.make("passive", "--root=root", "--domain-image=2=root/boot/vmlinux", view="functions")
        self.assertEqual((self.browser.each("#domain option"), self.browser.each("#timeline[hidden]", "1")), (["all", "0", "2"], [1]))
        for domain in "", "0", "2":
            self.visit(view="functions", domain=domain)
            self.assert_figures_are_opstacks()
        self.assertNotIn("~", self.text("#functions .figure"))
        self.browser.press("4")
        self.assertIn("~", self.text("#tree .row .figure"))
        self.visit(view="functions", hide="get_page_type")
        self.assertIn("~", self.text("#selected"))
        self.assert_figures_are_opstacks()

    def test_threads_kept_apart(self) -> None:
        self.make(*busy_threads(self, CLOCK), "--separate=tid", view="functions", time="0.5-", hide="walk")
        self.assertEqual(len(self.assert_figures_are_opstacks().nodes), len(self.rows("#functions")))

    def test_groups_cannot_be_filtered(self) -> None:
        self.make(*busy_threads(self, CLOCK), "--group-by=image", view="functions", fn="app in app", time="0.5-")
        self.assertEqual((self.text("#chosen strong"), self.browser.each("#choice button:enabled")), ("app", []))
        self.assert_figures_are_opstacks()


@x86_64_only
class Listings(PageCase):
    def setUp(self) -> None:
        super().setUp()
        marks = '\t__asm__ volatile(".globl {0}\\n{0}: nop"); /* </script>{0} */\n'
        source = ("volatile int sink;\n__attribute__((noinline)) void leaf(void) { sink++; }\nint main(void)\n{\n" + marks.format("early") +
                  "\tsink++;\n" * 15 + "\tsink++; /* secret */\n" + "\tsink++;\n" * 15 + marks.format("late") + "\tleaf();\n" +
                  marks.format("back") + "}\n")
        binary = self.compile("app", {"work.c": source}, "-O1", "-g")
        self.call("objcopy", "-N", "early", "-N", "late", "-N", "back", "app")
        recording = Recording()
        recording.mmap(binary.path, time=0)
        for time, names in enumerate([["early"]] * 6 + [["late"]] * 3 + [["leaf", "back"]]):
            recording.sample(*(BASE + binary.key(name, 0) for name in names), time=(1 + time) * 10**8, period=1)
        recording.save(self.dir / "perf.data")

    def sampled(self) -> list[tuple[str, int, int]]:
        return [(" ".join(row["text"].split()), row["figures"][0][0], row["figures"][1][0]) for row in self.rows("#listing") if row["figures"][1][0]]

    def test_which_line_is_hot_in_which_phase(self) -> None:
        self.make(view="source")
        self.assertRegex(self.text("#listing .hottest"), r" 5 .*</script>early")
        self.visit(view="source", time="0.55-")
        self.assertRegex(str(self.sampled()), r"^\[\('37 [^']*late \*/', 3, 3\), \('38 leaf\(\);', 0, 1\), \('-> leaf', 0, 1\)\]$")
        self.browser.press("7")
        self.assertRegex(str(self.sampled()), r"^\[\('\w+: nop', 3, 3\), \('\w+: call \w+ <leaf>', 0, 1\)\]$")
        self.browser.press("6")
        self.browser.click("#listing .callee")
        self.assertEqual((self.text("#chosen strong"), self.browser.complaints()), ("leaf", []))

    def test_only_source_near_samples_is_embedded_and_opstack_says_so(self) -> None:
        for more, said in ("perf.data", b"opstack: the page embeds source lines of work.c; --no-source leaves them out\n"), ("--no-source", b""):
            self.assertEqual(self.call(OPSTACK, "-o", "report.html", more).stderr, said)
            self.visit()
            facts = self.browser.ask("""new Response(
                new Blob([Uint8Array.from(atob(document.querySelector('[type^=app]').text), (c) => c.charCodeAt())])
                .stream().pipeThrough(new DecompressionStream("gzip"))).text()""")
            self.assertEqual(("</script>early" in facts, "secret" in facts, ": nop" in facts), (bool(said), False, True))


class Safety(PageCase):
    def test_names_stay_text(self) -> None:
        names = ["</script><img src=x onerror=alert(1)>", "<!--", "a'b\"c $(touch ran) `x` [*]\\", "caf\u00e9 \u6f22"]
        self.write("<b>.folded", "".join(f"main;{name} {10 + n}\n" for n, name in enumerate(names)))
        self.make("<b>.folded", view="functions")
        for name in names:
            self.visit(view="functions", focus=name)
            self.assertEqual(self.assert_figures_are_opstacks().selfs.keys(), {name})
        self.visit()
        self.browser.press(*"1234567")
        self.assertEqual((self.browser.each("img, b"), self.browser.complaints()), ([], []))
        self.assertEqual(self.browser.ask("document.title"), "<b>.folded - opstack")

    def test_the_policy_forbids_requests_and_other_scripts(self) -> None:
        self.make(self.write("in.folded", "main 1\n"))
        self.assertEqual(self.browser.ask("fetch('data:,x').then(() => 'fetched', () => 'refused')"), "refused")
        self.assertIsNone(self.browser.ask("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'})), window.ran"))

    def test_a_page_that_is_cut_short_says_so(self) -> None:
        self.opstack(self.write("in.folded", "main 1\n"), "-o", "report.html")
        self.write("report.html", (self.dir / "report.html").read_bytes()[:-60])
        self.visit()
        self.assertIn("cut short or damaged", self.text("#facts"))

    def test_a_page_with_other_line_endings_still_runs(self) -> None:
        self.opstack(self.write("in.folded", "main 1\n"), "-o", "report.html")
        self.write("report.html", b"\xef\xbb\xbf" + (self.dir / "report.html").read_bytes().replace(b"\n", b"\r\n"))
        self.visit()
        self.assertEqual(self.weights("#hottest-list"), [("main", 1)])


class Writing(Case):
    def test_the_same_bytes_for_any_jobs(self) -> None:
        words = busy_threads(self, CLOCK, CYCLES)
        self.assertEqual(len({self.opstack(*words, "--format=html", f"-j{jobs}") for jobs in (1, 2, 7)}), 1)

    def test_the_modules_names_are_distinct(self) -> None:
        script = "".join(path.read_text() for path in (SOURCE / "opstack/page/script").glob("*.js"))
        names = re.findall(r"(?m)^(?:export )?(?:async )?(?:function|class|const|let) (\w+)", script)
        self.assertEqual({name for name in names if names.count(name) > 1}, set())
