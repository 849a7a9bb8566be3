"""Graphs through the real dot, and the flame graph in a real browser."""
from __future__ import annotations

import json
import os
import re
from typing import Any
from xml.etree import ElementTree

from lib.elf import Elf
from lib.harness import OPSTACK, Case, needs

ODD_NAMES = [b'quote"d', b"back\\slash\\", b"\\N\\n\\G", b"<b>&amp;&foo;</b>", b"semi;colon", b"ctl\x01\x1b[31m\n\t", b"bad\xff\xc0\xaf",
             b"%7", b"#hash", b"]]><script>", b"(3) x", "\u00e9\u4e2d".encode(), b"x" * 20_000, b"f<" + b"a<b>, " * 3400 + b">()"]

PROBE = """<script>
const width = (name) => Math.round(+frames.find((f) => f.name === name).rect.getAttribute("width"));
const facts = [width("emit")];
frames.find((f) => f.name === "emit").g.dispatchEvent(new MouseEvent("click"));
facts.push(width("emit"), width("write"), getComputedStyle(frames.find((f) => f.name === "parse").g).display);
byId("reset").dispatchEvent(new MouseEvent("click"));
byId("search").value = "^(emit|write|read)$";
byId("search").dispatchEvent(new Event("input"));
facts.push(width("emit"), byId("matched").textContent, document.querySelectorAll(".match").length);
byId("details").textContent = "FACTS" + JSON.stringify(facts);
</script></svg>"""


def shown(name: bytes) -> str:
    return re.sub("[\x00-\x1f]", lambda match: f"\\x{ord(match[0]):02x}", name.decode(errors="backslashreplace"))


class Graphs(Case):
    def graph(self, folded: str, *words: str) -> tuple[set[str], dict[tuple[str, str], dict[str, Any]]]:
        self.opstack(self.write("in", folded), "-o", "graph.dot", *words)
        data = json.loads(self.output("dot", "-Tdot_json", "graph.dot"))
        names = {item["_gvid"]: item["tooltip"] for item in data["objects"] if not item["name"].startswith("cluster")}
        return set(names.values()), {(names[edge["tail"]], names[edge["head"]]): edge for edge in data.get("edges", [])}

    def test_pruning_keeps_the_heaviest_selfs_and_bridges_the_gaps(self) -> None:
        deep = ";".join(f"wrapper{n}" for n in range(100))
        nodes, arcs = self.graph("".join(f"{deep};via{n};hot{n} {1000 + n}\n" for n in range(60)) + "tiny 1\n")
        self.assertEqual(len(nodes), 80)
        self.assertLessEqual({f"hot{n}" for n in range(20, 60)}, nodes)
        self.assertEqual([edge.get("style") for (_, callee), edge in arcs.items() if callee == "hot30"], ["dotted"])
        self.assertEqual(len(self.graph("a;b 1000\na;c 1\n")[0]), 2)
        self.assertEqual(len(self.graph("a;b 1000\na;c 1\n", "-t", "0")[0]), 3)

    def test_the_heaviest_whole_chain_stands_out(self) -> None:
        arcs = self.graph("main;wide;a 20\nmain;wide;b 20\nmain;wide;c 20\nmain;narrow;d 40\n")[1]
        self.assertEqual({pair for pair, edge in arcs.items() if edge["color"] == "#c00000"}, {("main", "narrow"), ("narrow", "d")})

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
            text = self.opstack(f"--format={view}")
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
            self.assertLessEqual({n for n in expected if len(n) < longest}, {e.get("{http://www.w3.org/1999/xlink}title") for e in elements})
            self.assertLessEqual({n for n in expected if len(n) < 40 and "(" not in n}, {e.text for e in elements})
        self.assertEqual(len(self.gprof("--all-images")[0]), len(ODD_NAMES))


class Flame(Case):
    @needs("chromium")
    def test_zoom_and_search(self) -> None:
        svg = self.opstack("--format=flame", self.write("in", "main;parse;read 30\nmain;emit;write 25\nmain;emit 25\nmain 20\n"))
        page = self.write("flame.svg", svg.replace("</svg>", PROBE))
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync",
                 "--disable-component-update", f"--user-data-dir={self.dir}/browser", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        facts = re.findall(r"FACTS(\[.*?\])<", self.output("chromium", *flags, "--dump-dom", page.as_uri()))
        self.assertEqual(json.loads(facts[0]), [590, 1180, 590, "none", 590, "Matched: 80.00%", 3])
