"""Graphs through the real dot, and the flame graph in a real browser."""
from __future__ import annotations

import json
import os
import random
import re
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from lib.elf import Elf
from lib.harness import OPSTACK, SOURCE, Case, needs

ODD_NAMES = [b'quote"d', b"back\\slash\\", b"\\N\\n\\G", b"<b>&amp;&foo;</b>", b"semi;colon", b"ctl\x01\x1b[31m\n\t", b"bad\xff\xc0\xaf",
             b"%7", b"#hash", b"]]><script>", b"(3) x", "\u00e9\u4e2d".encode(), b"x" * 20_000, b"f<" + b"a<b>, " * 3400 + b">()"]

SVG, LINK_TITLE = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}title"
RED = "#c00000"
XEN, KERNEL = 0xFFFF82D040200000, 0xFFFFFFFF81000000

# Runs the statements in a page, and leaves what they push onto `facts` where --dump-dom shows it.
PROBE = """<script><![CDATA[
const facts = [], byId = (id) => document.getElementById(id);
const frame = (name) => document.querySelector(`[data-n="${name}"]`);
const place = (name) => frame(name).querySelector("rect").getBoundingClientRect();
const width = (name) => Math.round(100 * place(name).width / place("all").width);
%s
byId("matched").textContent = "FACTS" + JSON.stringify(facts);
]]></script></svg>"""


def shown(name: bytes) -> str:
    return re.sub("[\x00-\x1f]", lambda match: f"\\x{ord(match[0]):02x}", name.decode(errors="backslashreplace"))


def tangle(functions: int, depth: int, stacks: int) -> str:
    """Deep stacks, in which any function calls any other."""
    chance = random.Random(1)
    return "".join(";".join(f"f{int(chance.random() * functions)}" for _ in range(1 + n % depth)) + f" {1 + n % 7}\n" for n in range(stacks))


def fan(leaves: int, root: str = "main;") -> str:
    return "".join(f"{root}a_function_with_a_long_name_{n} {1000 + n}\n" for n in range(leaves))


def points_of(shape: ElementTree.Element) -> list[complex]:
    return [complex(float(x), float(y)) for x, y in re.findall(r"(-?[\d.]+),(-?[\d.]+)", shape.get("d") or shape.get("points") or "")]


def along(curve: list[complex]) -> list[complex]:
    return [a * (1 - t)**3 + 3 * b * t * (1 - t)**2 + 3 * c * t * t * (1 - t) + d * t**3
            for a, b, c, d in zip(curve[::3], curve[1::3], curve[2::3], curve[3::3]) for t in (n / 100 for n in range(101))]


@dataclass
class Graph:
    """A box goes by its last function."""
    boxes: dict[str, list[str]]  # the lines of each
    arcs: dict[tuple[str, str], dict[str, Any]]
    functions: set[str]
    notes: str

    def path(self) -> set[tuple[str, str]]:
        return {ends for ends, arc in self.arcs.items() if arc["color"] == RED}

    def leads(self, caller: str, callee: str) -> bool:
        reached = {caller}
        for _ in self.boxes:
            reached |= {to for start, to in self.arcs if start in reached}
        return callee in reached


class Graphs(Case):
    def graph(self, folded: str, *words: str) -> Graph:
        self.opstack(self.write("in", folded), "-o", "graph.dot", *words)
        data = json.loads(self.output("dot", "-Tdot_json", "graph.dot"))
        boxes = {item["_gvid"]: item for item in data["objects"] if not item["name"].startswith("cluster")}
        names = {number: box["tooltip"].split("\\n") for number, box in boxes.items()}
        arcs = {}
        for arc in data.get("edges", []):
            upper, lower = names[arc["tail"]][-1], names[arc["head"]][-1]
            if arc.get("style") != "invis":
                arcs[(lower, upper) if arc.get("dir") == "back" else (upper, lower)] = arc
        return Graph({names[number][-1]: box["label"].split("\\n") for number, box in boxes.items()}, arcs,
                     {name for run in names.values() for name in run}, data["label"])

    def picture(self, folded: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.opstack(self.write("in", folded), "--format=svg"))

    def test_pruning_keeps_the_heaviest_selfs_and_the_fork(self) -> None:
        deep = ";".join(f"wrapper{n}" for n in range(100))
        folded = "".join(f"{deep};via{n};hot{n} {1000 + n}\n" for n in range(60)) + "tiny 1\n"
        graph = self.graph(folded)
        for n in range(45, 60):
            self.assertIn(("wrapper99", f"hot{n}"), graph.arcs)
        self.assertIn(f"Showing {len(graph.functions)} of 221 nodes", graph.notes)
        self.assertIn("--nodes and -t show what is left out", graph.notes)
        self.assertEqual([len(self.graph(folded, word).functions) for word in ("--nodes=7", "--nodes=100", "-t1", "--nodes=0")], [7, 100, 80, 220])
        self.assertEqual(len(self.graph("a;b 1000\na;c 1\n").functions), 2)
        self.assertEqual(len(self.graph("a;b 1000\na;c 1\n", "-t", "0").functions), 3)

    def test_an_indirect_arc_counts_each_sample_once(self) -> None:
        graph = self.graph("".join(f"main;via{n};hot;back{n};main;again{n};hot 1\n" for n in range(600)) + "main 400\n")
        self.assertEqual({ends: (arc["style"], arc["tooltip"]) for ends, arc in graph.arcs.items()},
                         {("main", "hot"): ("dashed", "60.0% (600)"), ("hot", "main"): ("dashed", "60.0% (600)")})

    def test_functions_that_only_pass_the_call_on_share_a_box(self) -> None:
        folded = "start;main;run;a;b;leaf 60\nstart;main;run;busy;other 30\nstart;main;run;busy 10\n"
        self.assertEqual(self.graph(folded).boxes, {
            "run": ["start", "main", "run", "total 100.0% (100)"], "leaf": ["a", "b", "leaf", "total 60.0% (60)", "self 60.0% (60)"],
            "busy": ["busy", "total 40.0% (40)", "self 10.0% (10)"], "other": ["other", "total 30.0% (30)", "self 30.0% (30)"]})
        self.assertEqual(len(self.graph(folded, "-t0").boxes), 8)

    def test_a_long_run_says_that_it_skips(self) -> None:
        lines = self.graph(";".join(f"f{n:02}" for n in range(50)) + " 1\n").boxes["f49"]
        self.assertEqual((len(lines), lines[0], lines[5]), (8, "f00", "\u2026 f49"))

    def test_a_run_ends_where_its_totals_drift_apart(self) -> None:
        run = [f"f{n:02}" for n in range(40)]
        graph = self.graph("".join(f"{';'.join(run[:n + 1])} 4\n" for n in range(39)) + f"{';'.join(run)} 844\n", "--nodes=0")
        self.assertEqual({name: lines[0] for name, lines in graph.boxes.items()}, {"f39": "f28", "f27": "f16", "f15": "f03", "f02": "f00"})

    def test_a_ring_of_functions_that_pass_the_call_on(self) -> None:
        graph = self.graph("".join(f"a;b;c;a;b;c;leaf{n} 1\n" for n in range(1000)))
        self.assertEqual((graph.functions, len(graph.boxes), len(graph.arcs)), ({"a", "b", "c"}, 1, 1))

    def test_the_lightest_arc_of_a_cycle_points_up(self) -> None:
        arcs = self.graph("b;c;a 10\na;b 50\na;b;c 40\n").arcs
        self.assertEqual([ends for ends, arc in arcs.items() if arc.get("dir") == "back"], [("c", "a")])

    def test_a_path_is_marked_as_far_as_it_carries_weight(self) -> None:
        graph = self.graph("main;wide;a 19\nmain;wide;b 18\nmain;wide;c 18\nmain;narrow 45\n")
        self.assertEqual(graph.path(), {("main", "wide")})
        self.assertIn("55.0% runs along all of the red path", graph.notes)
        self.assertNotIn("red path", self.graph(fan(10)).notes)

    def test_a_path_is_of_the_same_samples_throughout(self) -> None:
        graph = self.graph("main;a;hub;x 18\nmain;a;hub;y 17\nmain;a 20\nmain;b;hub;z 30\nmain;b 15\n")
        self.assertEqual(graph.path(), {("main", "a"), ("a", "hub")})

    def test_what_changed_comes_first_in_a_comparison(self) -> None:
        self.write("old", fan(60) + "main;work;small 100\n")
        graph = self.graph(fan(60) + "main;work;small 700\n", "--base=old")
        self.assertRegex(graph.boxes["small"][-1], r"self \+.*100 to 700")
        self.assertFalse(graph.path())

    def test_xen_keeps_its_heaviest_selfs_and_the_guest_code_that_led_there(self) -> None:
        """Each is far below the threshold, and all enter through one function."""
        for name, base, prefix in ("xen.map", XEN, "xen"), ("kallsyms", KERNEL, "guest"):
            self.write(name, f"{base:x} T _text\n" + "".join(f"{base + 0x40 * (n + 1):x} T {prefix}{n}\n" for n in range(100)))

        def stack(guests: list[int], xens: list[int]) -> str:
            return ";".join(f"{base + 0x40 * n + 0x44:#x}" for base, numbers in ((KERNEL, guests), (XEN, xens)) for n in numbers)

        folded = "".join(f"{stack([0, n], [])} 1000\n" for n in range(20, 80))
        folded += "".join(f"{stack([0, 1 + n % 2], [0, n])} {10 + n}\n" for n in range(1, 16))
        graph = self.graph(folded, "--xen=xen.map", "--kallsyms=kallsyms")
        self.assertEqual({name for name in graph.boxes if name.startswith("xen")}, {f"xen{n}" for n in range(6, 16)})
        for n in range(6, 16):
            self.assertTrue(graph.leads(f"guest{1 + n % 2}", f"xen{n}"), n)

    def test_a_default_graph_is_readable_whole_on_a_screen(self) -> None:
        steps = "".join(";".join(f"f{n}" for n in range(depth)) + " 1\n" for depth in range(1, 100))
        for folded in fan(150), fan(150, root=""), steps, tangle(80, 200, 400), tangle(20, 5, 2000):
            picture = self.picture(folded)
            width, height = (float(picture.attrib[side].removesuffix("pt")) / 0.75 for side in ("width", "height"))
            scale = float(re.findall(r"scale\(([\d.]+)", picture[0].attrib["transform"])[0]) / 0.75
            self.assertTrue(width <= 1901 and height <= 1081, (width, height))
            self.assertGreaterEqual(scale * min(float(text.attrib["font-size"]) for text in picture.iter(SVG + "text")), 10)

    def test_graphviz_gets_little_of_any_profile_and_always_the_same(self) -> None:
        """That is what bounds its time."""
        for folded in tangle(80, 200, 2000), tangle(30, 1000, 300), tangle(400, 60, 3000):
            graph = self.graph(folded)
            self.assertTrue(10 <= len(graph.boxes) <= 32 and len(graph.arcs) <= 60, (len(graph.boxes), len(graph.arcs)))
            self.assertEqual(self.opstack("in", "--format=svg", "--jobs=1"), self.opstack("in", "--format=svg", "--jobs=5"))

    def test_labels_are_clear_of_arcs(self) -> None:
        for folded in fan(20), tangle(12, 4, 300):
            arcs = [group for group in self.picture(folded).iter(SVG + "g") if group.get("class") == "edge"]
            dots = [dot for arc in arcs for path in arc.iter(SVG + "path") for dot in along(points_of(path))]
            labels = [text for arc in arcs for text in arc.iter(SVG + "text")]
            self.assertGreater(len(labels), len(arcs) / 2)
            for label in labels:
                x, y, half = float(label.attrib["x"]), float(label.attrib["y"]) - 4, 3 * len(label.text or "")
                self.assertFalse([dot for dot in dots if abs(dot.real - x) < half and abs(dot.imag - y) < 5], label.text)

    def test_images_and_threads_are_named_where_they_begin(self) -> None:
        self.opstack(SOURCE / "examples/demo/perf.data", f"--root={SOURCE}/examples/demo/root", "--separate=tid", "-o", "graph.svg")
        lines = [text.text or "" for text in ElementTree.parse(self.dir / "graph.svg").iter(SVG + "text")]
        self.assertLessEqual({"words_split (libwords.so)", "count_word (wordcount)", "word_length"}, set(lines))
        self.assertEqual([line.split()[0] for line in lines if "{tid" in line], ["_start"])

    def test_rendering_by_the_ending(self) -> None:
        self.write("in", "main;_ZNSt6vectorIiSaIiEE9push_backERKi 1\n")
        for ending, magic in (("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")):
            self.opstack("in", "-o", f"graph.{ending}")
            self.assertTrue((self.dir / f"graph.{ending}").read_bytes().startswith(magic))
        self.assertIn(">std::vector::push_back<", (self.dir / "graph.svg").read_text())


class Names(Case):
    def test_names_stay_text_in_every_format(self) -> None:
        image = Elf().text(0x1000, ["main"])
        image.section(".text.more", 0x2000, bytes(0x40 * len(ODD_NAMES)))
        for number, name in enumerate(ODD_NAMES):
            image.symbol(name, 0x2000 + 0x40 * number, 0x40)
        self.perf_of(image.save(self.dir / 'a"<&\x1b'),
                     *(([image.offset_of(0x2004 + 0x40 * n), image.key("main")], 1) for n in range(len(ODD_NAMES))))
        expected = {shown(name) for name in ODD_NAMES}
        self.assertEqual(set(self.report().selfs), {name.decode(errors="backslashreplace") for name in ODD_NAMES})
        for view in ("calls", "flat", "tree", "paths", "opreport", "callgrind", "info"):
            text = self.opstack(f"--format={view}", "-Dnormal")
            self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f]")
            self.assertTrue(view == "info" or all(name in text for name in expected), view)
        self.assertEqual(self.report("-", stdin=self.opstack("--format=folded").encode()).totals["main"], len(ODD_NAMES))
        self.assertEqual(set(self.report("-", stdin=self.call(OPSTACK, "--format=pprof").stdout).selfs), expected)
        flame = ElementTree.fromstring(self.opstack("--format=flame"))
        self.assertLessEqual(expected, {(e.text or "").split("\n")[0] for e in flame.iter() if e.tag.endswith("title")})
        through_dot = self.call("dot", "-Tsvg", stdin=self.opstack("--format=dot").encode())
        self.assertEqual(through_dot.stderr, b"")
        for svg, longest in ((self.opstack("--format=svg"), 30_000), (through_dot.stdout.decode(), 1000)):
            elements = list(ElementTree.fromstring(svg).iter())
            self.assertLessEqual({n for n in expected if len(n) < longest}, {e.get(LINK_TITLE) for e in elements})
            self.assertLessEqual({n for n in expected if len(n) < 36 and "(" not in n}, {e.text for e in elements})
        self.assertEqual(len(self.gprof("--all-images")[0]), len(ODD_NAMES))


class Flame(Case):
    STACKS = "main;parse;read 30\nmain;emit;write 25\nmain;emit 25\nmain 20\n"

    def probe(self, svg: str, statements: str, window: int = 1000) -> Any:
        page = self.write("flame.svg", svg.removesuffix("</svg>\n") + PROBE % statements)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync",
                 "--disable-component-update", f"--user-data-dir={self.dir}/browser", f"--window-size={window},800",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        return json.loads(re.findall(r"FACTS(\[.*?\])<", self.output("chromium", *flags, "--dump-dom", page.as_uri()))[0])

    def flame(self, folded: str, *words: str) -> str:
        return self.opstack("--format=flame", self.write("in", folded), *words)

    def test_roots_are_at_the_top_and_notes_at_the_bottom(self) -> None:
        plain = ElementTree.fromstring(self.flame(self.STACKS))
        noted = ElementTree.fromstring(self.flame(self.STACKS, "-t28", "--base=in"))
        parts = {element.get("id"): element for element in noted.iter()}
        self.assertEqual([(frame.get("data-n"), frame.get("y")) for frame in parts["frames"]][:3], [("all", "0"), ("main", "17"), ("emit", "34")])
        self.assertEqual(parts["frames"].get("y"), plain.findall(SVG + "svg")[0].get("y"))
        self.assertRegex(parts["notes"][-1].text or "", "Left out: 1 branch")
        self.assertGreater(int(parts["notes"][0].attrib["y"]), int(parts["frames"].attrib["y"]) + 4 * 17)
        self.assertRegex(parts["details"].text or "", "^Change")
        self.assertIn('data-n="all, inverted', self.flame(self.STACKS, "--inverted"))

    @needs("chromium")
    def test_it_fits_the_window_and_parts_its_frames_without_script(self) -> None:
        svg = re.sub(r"(?s)<script>.*</script>", "", self.flame(self.STACKS))
        statements = """
            const gap = frame("parse").querySelector("rect + rect").getBoundingClientRect().left - place("emit").right;
            facts.push(Math.round(100 * place("all").width / innerWidth), width("emit"), Math.round(gap));
            facts.push(frame("emit").querySelector("text").textContent);"""
        for window in 700, 2400:
            self.assertEqual(self.probe(svg, statements, window), [99, 50, 1, "emit"])

    @needs("chromium")
    def test_it_opens_on_the_first_fork_of_a_deep_stack(self) -> None:
        trunk = "".join(f"wrapper{n};" for n in range(200))
        svg = self.flame(f"{trunk}a 60\n{trunk}b 39\n{trunk}{trunk}spike 1\n")
        self.assertEqual(self.probe(svg, """const bar = byId("bar").getBoundingClientRect();
            facts.push(Math.round(bar.top), bar.bottom < place("a").top, place("a").bottom < innerHeight / 2);"""), [0, True, True])

    @needs("chromium")
    def test_zoom_and_search(self) -> None:
        statements = """
            frame("emit").dispatchEvent(new MouseEvent("click"));
            facts.push(width("emit"), width("write"), getComputedStyle(frame("parse")).display);
            byId("reset").dispatchEvent(new MouseEvent("click"));
            byId("search").value = "^(emit|write|read)$";
            byId("search").dispatchEvent(new Event("input"));
            facts.push(width("emit"), byId("matched").textContent, document.querySelectorAll(".match").length);"""
        self.assertEqual(self.probe(self.flame(self.STACKS), statements), [100, 50, "none", 50, "Matched: 80.00%", 3])
