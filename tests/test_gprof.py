"""gmon.out, as the real gprof reads it."""
from __future__ import annotations

from lib import elf
from lib.elf import Elf
from lib.harness import OPGPROF, Case
from lib.oprofile import Layout, Session

STACKS = {"main;cheap;leaf": 10, "main;costly;leaf": 70, "main;costly;lib_sort;compare": 12, "main;lib_sort": 5, "main": 3}


class Gprof(Case):
    def session_of(self, image: Elf, counts: dict[int, int]) -> None:
        Session(self.dir / "oprofile_data", Layout(0x12, 88)).samples(
            image.save(self.dir / "app"), {image.offset_of(address): count for address, count in counts.items()})

    def test_one_image(self) -> None:
        for profile in self.both_inputs(STACKS):
            selfs, totals, message = self.gprof(profile, "app")
            self.assertEqual(selfs, {"leaf": 80, "compare": 12, "main": 3})
            self.assertEqual((totals["cheap"], totals["costly"]), (10, 70))
            self.assertRegex(message, r'5.0% lie outside app.*"calls" are samples.*\ngprof app gmon.out\n$')
            self.assertEqual(self.gprof(profile)[0], selfs)

    def test_with_no_image_named_it_takes_the_one_with_the_samples(self) -> None:
        for own, expected in (0, {"lib_work": 100}), (49, {"lib_work": 100}), (50, {"main": 50}):
            for profile in self.both_inputs({"main;lib_work": 100, **({"main": own} if own else {})}):
                self.assertEqual(self.gprof(profile)[0], expected)
        (self.dir / "libx.so").unlink()
        self.assertEqual(self.gprof("perf.data")[0], {"main": 50})

    def test_gprof_is_never_sent_to_nothing(self) -> None:
        self.both_inputs({"main;lib_work": 60, "main;lib_rest": 40})
        self.assertIn("app has no samples of its own, and libx.so has the most", self.refusal("perf.data", "app", tool=OPGPROF))
        for word in "libx.so", "--all-images":
            self.assertIn("reaches -t 70", self.refusal("perf.data", "-t70", word, tool=OPGPROF))
        self.both_inputs({"main;last": 1})
        self.assertIn("gprof cannot name; use --all-images", self.refusal("perf.data", tool=OPGPROF))
        self.assertFalse((self.dir / "gmon.out").exists())

    def test_all_images_have_exact_totals_though_stacks_are_cut(self) -> None:
        stacks = {**STACKS, "costly;leaf": 40, "lib_sort;compare": 9, "main;even;odd;even;leaf": 6, "odd;even": 2}
        for profile in self.both_inputs(stacks):
            selfs, totals, _ = self.gprof("--all-images", profile)
            report = self.report(profile)
            self.assertEqual({name.split("@")[0]: count for name, count in selfs.items()}, report.selfs)
            for name in ("main", "cheap", "costly", "leaf", "compare"):
                self.assertAlmostEqual(totals[name], report.totals[name], 1, name)
            self.assertEqual(totals["lib_sort@libx.so"], 26)

    def test_more_than_a_bin_holds_in_each_byte_order_and_word_size(self) -> None:
        for bits in (32, 64):
            for order in "<>":
                image = Elf(bits, order, elf.ARM if bits == 32 else elf.S390).text(0x8000, ["hot", "warm", "last"])
                self.session_of(image, {0x8004: 200_000, 0x8006: 65_535, 0x8040: 65_536})
                self.assertEqual(self.gprof("app")[0], {"hot": 265_535, "warm": 65_536})

    def test_odd_addresses_and_the_last_symbol(self) -> None:
        image = Elf()
        image.section(".text", 0x1000, bytes(0x40))
        for name, start, size in (("first", 0x1000, 0x11), ("odd", 0x1011, 0xF), ("last", 0x1020, 0x20)):
            image.symbol(name, start, size)
        self.session_of(image, {0x1010: 5, 0x1011: 7, 0x1024: 8})
        selfs, _, message = self.gprof("app")
        self.assertEqual(selfs, {"first": 5, "odd": 7})
        self.assertIn("40.0% are in code that gprof cannot name", message)

    def test_clones_go_to_their_origin_and_never_to_a_neighbour(self) -> None:
        image = Elf().text(0x1000, ["neighbour"])
        image.section(".text.more", 0x1040, bytes(0x200))
        for number, name in enumerate(["f.cold", "orphan.isra.0", "f.part.0", "g.part.0.cold", "g", "f", "last"]):
            image.symbol(name, 0x1040 + 0x40 * number, 0x40, local=name not in ("f", "last"))
        self.session_of(image, {0x1004 + 0x40 * number: 1 << number for number in range(7)})
        self.assertEqual(self.gprof("app")[0], {"neighbour": 1, "f": 2 + 8 + 64, "g": 16 + 32})

    def test_clones_that_gprof_may_or_may_not_accept(self) -> None:
        for following in ("plain", "dotted.part.0"):
            image = Elf().text(0x1000, ["neighbour"])
            image.section(".text.more", 0x1040, bytes(0x100))
            for number, name in enumerate(["f.constprop.0", following, "f", "last"]):
                image.symbol(name, 0x1040 + 0x40 * number, 0x40, local=number < 2)
            self.session_of(image, {0x1004: 1, 0x1044: 2})
            self.assertIn(self.gprof("app")[0], [{"neighbour": 1, "f.constprop.0": 2}, {"neighbour": 1, "f": 2}])

    def test_a_stripped_binary_gets_a_symbol_file(self) -> None:
        binary = self.compile("my app", {"a.c": "static int hidden(int x) { return x; }\nint main(int c) { return hidden(c); }\n"},
                              "-rdynamic", "-pie", "-fPIE")
        self.call("strip", "my app")
        self.perf_of(binary.path, ([binary.key("hidden"), binary.key("main", 4)], 5), ([binary.key("main")], 1))
        selfs, totals, message = self.gprof("my app", "-o", "it's.out")
        self.assertEqual((selfs, totals["main"]), ({f"my app+{binary.address('hidden', 0):#x}": 5, "main": 1}, 6))
        self.assertTrue(message.endswith("gprof 'it'\\''s.elf' 'it'\\''s.out'\n"), message)

    def test_refusals_leave_no_file(self) -> None:
        self.both_inputs(STACKS)
        self.assertIn("no sampled image", self.refusal("perf.data", "absent", tool=OPGPROF))
        self.assertIn("one image", self.refusal("perf.data", "app", "libx.so", tool=OPGPROF, status=2))
        (self.dir / "app").unlink()
        self.assertIn("--image-path", self.refusal("perf.data", "app", tool=OPGPROF))
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["libx.so", "perf.data", "session"])
