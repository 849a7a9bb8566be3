"""Short names, and names as they are shown in the filters."""
from __future__ import annotations

import random
import re

from lib.elf import Elf
from lib.harness import OPSTACK, Case
from lib.perfdata import BASE, Recording

FILTERS = ("-i", "-e", "--focus", "--ignore", "--hide", "--show")
LONG = "std::pair<" + ", ".join(["some::long_name"] * 5) + ", %s>"

SHORT = {
    "bool std::operator< <char>(std::string const&, std::string const&)": "std::operator<",
    "bool std::operator==<char const*>(std::span<char const*>, int)": "std::operator==",
    "std::ostream& io::operator<< <char>(std::ostream&, char const*)": "io::operator<<",
    "auto cmp::operator<=><int>(A<int>, A<int>)": "cmp::operator<=>",
    "Parser::{unnamed type#1}::reset()": "Parser::{unnamed type#1}::reset",
    "int checked<int>(int) requires Small<main::{lambda()#1}> [clone .cold]": "checked",
    "int sum<int>(int) requires (Big<int>)&&((sizeof (int))<(99))::{lambda(int)#1}::operator()(int) const": "sum::{lambda#1}::operator()",
    "decltype(auto) std::__do_visit<int>(int&&)": "std::__do_visit",
    "decltype ({parm#1}.size()) size_of<int>(int)": "size_of",
    "ns::parse[abi:cxx11](int) const & [clone .isra.0]": "ns::parse",
    "std::vector<int>::operator[](unsigned long)": "std::vector::operator[]",
    "main::{lambda(int)#1}::operator()(int) const": "main::{lambda#1}::operator()",
    "std::_Function_handler<int (int), X>::_M_invoke": "std::_Function_handler::_M_invoke",
    "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop": "<alloc::vec::Vec as core::ops::drop::Drop>::drop",
    "core::ptr::drop_in_place::<(u8, alloc::vec::Vec<u8>)>": "core::ptr::drop_in_place",
    "core::slice::<impl [T]>::sort": "core::slice::<impl [T]>::sort",
    "main.(*Tree[go.shape.[]int]).Add": "main.(*Tree).Add",
    "void java.util.HashMap.<init>(int)": "java.util.HashMap.<init>",
    "JS:*hot /srv/my app/a.js:3:15": "JS:*hot a.js:3:15",
    "JS:~get size node:internal/util:1:1": "JS:~get size node:internal/util:1:1",
    "py::run.<locals>.step:/usr/lib/job.py": "py::run.<locals>.step:job.py",
    "block (2 levels) in <main>": "block (2 levels) in <main>",
    "[libfoo.so]": "[libfoo.so]",
}

NAMESAKES = {
    "f(int)": "f(int)", "f(int) const": "f(int) const", "f(std::vector<int, std::allocator<int> >&)": "f(std::vector<>&)",
    "long g<long>(int)": "g<long>", "int g<int>(int)": "g<int>(int)", "int g<int>(char)": "g<>(char)",
    f"h({LONG % 'int'})": "h#", f"h({LONG % 'long'})": "h#",
    "k(int) [clone .cold]": "k [clone .cold]", "k(int)": "k",
    "py::load:/a/json/__init__.py": "py::load:json/__init__.py", "py::load:/a/yaml/__init__.py": "py::load:yaml/__init__.py",
}


class Names(Case):
    def shown(self, *words: str) -> dict[int, str]:
        """The flat view's names by their selfs."""
        rows = re.findall(r"(?m)^ *(\d+) +[\d.]+ +\d+ +[\d.]+  (?:(?:\[unknown\]|app|libx.so) +)?(\S.*)$", self.opstack("-ln", *words))
        return {int(count): name for count, name in rows if count != "0"}

    def profile(self, names: list[str]) -> None:
        self.write("in", "".join(f"start;{name} {count}\n" for count, name in enumerate(names, 1)))

    def check_filters(self, name: str, count: int, *words: str) -> None:
        self.assertEqual(list(self.shown(*words, "-i", name)), [count], name)
        self.assertNotIn(count, self.shown(*words, "-e", name))
        self.assertEqual(self.report(*words, "-i", name).samples, count, name)
        for pattern in name, "^" + re.sub(r"[][(){}*+?|^$.\\]", r"\\\g<0>", name) + "$":
            self.assertEqual(self.report(*words, f"--focus={pattern}").samples, count, pattern)

    def test_short_names_of_each_language(self) -> None:
        self.profile(list(SHORT))
        self.assertEqual(self.shown("in"), dict(enumerate(SHORT.values(), 1)))
        self.assertEqual(self.shown("in", "-D", "normal"), dict(enumerate(SHORT, 1)))
        for count, name in enumerate(SHORT.values(), 1):
            self.check_filters(name, count, "in")
        self.assertIn("JS:*hot /srv/my app/a.js:3:15", self.shown("in", "-f").values())

    def test_cxx20_constraints(self) -> None:
        """Which of these libiberty knows depends on its release."""
        short = {"_ZNK1AIiE1mEvQsr3stdE5is_okITL0__E.cold": "A::m",
                 "_ZN2ns8Pipeline3RunITkNS_5PhaseENS_5EarlyEJEEEDaDpOT0_": "ns::Pipeline::Run",
                 "_ZN2ns5Table4GrowIiQsr3stdE5is_okITL0__EEEvT_": "ns::Table::Grow",
                 "_ZNSt4spanIcLm1EEC2ITkSt19contiguous_iteratorPcQsr2okITL0__EE5valueEET_m": "std::span::span",
                 "_Z4wrapIiTnPFT_S0_EXadL_Z3absiEEEvm": "wrap"}
        inner = "_ZZ3RunITkN2ns5PhaseEiEvT_ENKUlvE_clEv"
        image = Elf().text(0x1000, [*short, inner])
        self.perf_of(image.save(self.dir / "app"), *(([image.key(symbol)], count) for count, symbol in enumerate([*short, inner], 1)))
        shown = self.shown()
        self.assertIn(shown.pop(len(short) + 1), (inner, "Run::{lambda#1}::operator()"))
        self.assertEqual(shown, dict(enumerate(short.values(), 1)))
        self.assertEqual(self.report().selfs["A<int>::m() const [clone .cold]"], 1)

    def test_instances_with_constraints_stay_apart(self) -> None:
        symbols = [f"_ZN8Pipeline3RunITkN2ns5PhaseE{name}QsrTL0__2okEEvv" for name in ("5Early", "4Late")]
        image = Elf().text(0x1000, symbols)
        self.perf_of(image.save(self.dir / "app"), *(([image.key(symbol)], count) for count, symbol in enumerate(symbols, 1)))
        self.write("folded", self.opstack("--format=folded"))
        self.assertEqual(sorted(self.report("folded").selfs.values()), [1, 2])
        for count, name in self.shown().items():
            self.assertRegex(name, "^Pipeline::Run")
            self.check_filters(name, count)

    def test_every_view_for_people_has_them(self) -> None:
        self.write("in", "a 5 1.5: cycles:\n\t10 long ns::work<long>(int) (/app)\n\t20 main (/app)\n")
        for view in "calls", "flat", "tree", "paths", "timeline", "markdown", "source", "asm":
            self.assertEqual(set(re.findall(r"ns::work(?!</)\S*", self.opstack("in", f"--format={view}").replace("</", " "))), {"ns::work"}, view)
        for view in "json", "folded", "opreport", "callgrind":
            self.assertIn("long ns::work<long>(int)", self.opstack("in", f"--format={view}"))

    def test_namesakes_are_told_apart(self) -> None:
        self.profile(list(NAMESAKES))
        shown = self.shown("in")
        self.assertEqual(len(set(shown.values())), len(NAMESAKES))
        for count, expected in enumerate(NAMESAKES.values(), 1):
            self.assertEqual(re.sub(r"#\w{6}$", "#", shown[count]), expected)
            self.assertIn(f" {shown[count]}\n", self.opstack("in", "--format=tree"))
            if expected != "k":
                self.check_filters(shown[count], count, "in")
        self.assertEqual((sorted(self.shown("in", "-i", "g")), self.report("in", "--focus=^f$").samples), ([4, 5, 6], 6))

    def test_statics_of_one_name(self) -> None:
        image = Elf()
        image.section(".text", 0x1000, bytes(0x100))
        for address in 0x1000, 0x1040:
            image.symbol("init", address, 0x40, local=True)
        self.perf_of(image.save(self.dir / "app"), ([image.offset_of(0x1004)], 1), ([image.offset_of(0x1044)], 2))
        for count, name in self.shown().items():
            self.assertRegex(name, r"^init#\w{6}$")
            self.check_filters(name, count)

    def test_a_name_needs_no_tier_place_or_suffix(self) -> None:
        self.profile(["JS:*hot /a.js:1:2", "py::work:/a.py", "scan.isra.0", "JS:hotter /a.js:5:2", "bad\x01", "emit", "emit.cold"])
        for name, count in (("hot", 1), ("JS:hot", 1), ("work", 2), ("py::work", 2), ("scan", 3),
                            ("..hotter a.js..", 4), ("bad\\x01", 5), ("emit", 6)):
            self.assertEqual((self.report("in", "-i", name).samples, list(self.shown("in", "--group-by=layer", "-i", name))), (count, [count]))
            self.assertEqual(list(self.shown("in", "-i", name)), [count], name)

    def test_a_plain_name_is_still_a_pattern(self) -> None:
        self.profile(["parse", "parse_body", "[unknown]", "now"])
        self.assertEqual([self.report("in", f"--focus={pattern}").samples for pattern in ("parse", "[unknown]", "[w]$")], [3, 3, 4])
        self.assertIn("not a regular expression", self.refusal("in", "--focus=x[]", status=2))

    def test_any_bytes(self) -> None:
        chance = random.Random(1)
        pieces = [*"<>()[]:./ &a", "::", "operator", " const", " [clone ", "decltype (", "JS:", "py::", ", std::less<", "[go.shape.", "数", ".."]
        self.profile(["x" * (n % 2) + "".join(chance.choices(pieces, k=chance.randrange(1, 12))) + "y" * (n % 3 == 0) for n in range(3000)])
        for view in "flat", "flame":
            self.opstack("in", f"--format={view}", "-t0", "--hide=a\\(|::<")
        self.refusal("in", "-i", "no such name in there")

    def test_any_grouping(self) -> None:
        source = "inline __attribute__((always_inline)) int twice(int x) { return 2 * x; }\n" \
                 "template <class T> T work(T x) {\n return x + 1;\n}\nint main(int c, char **) {\n return twice(work(c));\n}\n"
        binary = self.compile("app", {"a.cpp": source}, "-g", compiler="g++")
        recording = Recording()
        recording.mmap(binary.path)
        recording.comm("worker")
        recording.sample(BASE + binary.key("_Z4workIiET_S0_", 0), BASE + binary.key("main", 4), count=7)
        recording.sample(BASE + binary.key("main", 0), count=2)
        recording.save(self.dir / "perf.data")
        for grouping in "function", "instruction", "line", "file", "object", "directory", "image", "layer", "thread":
            group = f"--group-by={grouping}"
            for words in ["-i", "work"], ["-e", "main"], ["--focus=^work$"]:
                self.assertEqual(list(self.shown(group, *words)), [7], (grouping, words))
            count, name = max(self.shown(group).items())
            self.assertEqual(list(self.shown(group, "-i", name)), [count], name)
            if grouping != "thread":
                self.check_filters(name, count, group)
        self.assertEqual(self.shown("--group-by=line")[7], "a.cpp:2 in work")
        self.assertEqual(list(self.shown("--separate=tid", "-i", self.shown("--separate=tid")[7])), [7])
        inlined = next(address for address in range(64) if "twice" in self.output("addr2line", "-fe", "app", hex(binary.address("main", address))))
        self.perf_of(binary.path, ([binary.key("main", inlined)], 3), ([binary.key("main", 0)], 1), name="inline.data")
        self.assertEqual(self.shown("inline.data", "--inline")[3], "twice (inlined)")
        self.check_filters("twice (inlined)", 3, "inline.data", "--inline")
        self.assertIn("a thread, for comm:worker", self.refusal("--group-by=thread", "--focus=worker (tid 1)"))
        self.assertIn("an image, for lib-image:app", self.refusal("-i", "app"))


class Misses(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", "main;serve;ns::Parser::parse(int) 90\nmain;serve;log 10\n")

    def test_each_filter_offers_near_names(self) -> None:
        for option in FILTERS:
            for view in "calls", "tree", "json", "source":
                self.assertRegex(self.refusal("in", f"--format={view}", option, "srve"), f"^opstack: {option}: .*srve.*like it: serve\n")
        for word in "prase", "PARSE", "parse", "Parser::parse(long)", "pars*":
            self.assertIn("like it: ns::Parser::parse\n", self.refusal("in", "-i", word))
        self.assertIn("like it: serve\n", self.refusal("in", "--focus=^sevre.*$"))
        self.assertIn("like it: JS:hot a.js:1:2\n", self.refusal(self.write("js", "tolower;JS:hot /a.js:1:2 1\n"), "-i", "hto"))
        for word in "zzz", "":
            self.assertIn("-l -t 0 lists the names", self.refusal("in", "-i", word))
        self.assertIn("other filters", self.refusal("in", "-i", "log", "--ignore=log"))

    def test_one_word_of_several_is_a_warning(self) -> None:
        for words in ["-i", "log,srve"], ["-e", "log", "-e", "srve"], ["--hide=log", "--hide=srve"]:
            for view in "flat", "folded":
                self.assertRegex(self.call(OPSTACK, "in", f"--format={view}", *words).stderr, b"^[^\n]*srve.*like it: serve\n$")

    def test_a_script_may_allow_it(self) -> None:
        done = self.call(OPSTACK, "in", "--ignore=idle", "-e", "idle", "--allow-no-match")
        self.assertEqual((done.stdout.decode(), done.stderr), (self.opstack("in"), b""))
        self.assertIn("called idle", self.refusal("--base=in", "in", "--fail-above=1", "-i", "idle", "--allow-no-match"))


class Ranking(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", "main;py::handle;eval 90\nmain;py::handle;py::log;eval 5\nmain;quit 10\n")

    def names(self, *words: str) -> list[str]:
        return [line.split()[-1] for line in self.opstack("in", "-ln", *words).splitlines()]

    def test_by_total(self) -> None:
        self.assertEqual(self.names("--sort=total"), ["main", "py::handle", "eval", "quit", "py::log"])
        self.assertEqual(self.names("--sort=total", "-r", "-t9"), ["quit", "eval", "py::handle", "main"])
        self.assertRegex(self.opstack("in", "-n", "--sort=self"), r"eval \[1\](.*\n)*.*quit \[2\]")
        self.assertRegex(self.opstack("in", "-n", "--sort=total", "--format=markdown"), r"^(.*\n){2}.*>main<")

    def test_functions_without_a_self(self) -> None:
        self.assertEqual(self.names(), ["eval", "quit"])
        self.assertEqual(self.names("-t0"), ["eval", "quit", "main", "py::handle", "py::log"])
        self.assertEqual(self.names("-i", "main"), ["main"])
        self.write("in", "[unknown];main 1\n")
        self.assertEqual(self.names("-t0"), ["main"])

    def test_show(self) -> None:
        self.assertIn("\nOnly Python's functions: opstack in --show=py::\n", self.opstack("in"))
        self.assertNotIn("Python", self.opstack("in", "--show=py::"))
        self.assertEqual(self.folded("in", "--show=^py::"), {"py::handle": 90, "py::handle;py::log": 5, "[hidden]": 10})
        self.assertEqual(self.folded("in", "--show=^py::", "--show=main", "--hide=log", "--focus=eval"), {"main;py::handle": 95})
