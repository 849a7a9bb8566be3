"""OProfile sessions: versions, machines, keys, specifications and losses."""
from __future__ import annotations

import os
import shutil

from lib import elf
from lib.elf import Elf
from lib.harness import Case
from lib.oprofile import LAYOUTS, Layout, Session, sample_file

STAMP = 1_200_000_000


class SessionCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.app = Elf().text(0x401000, ["main", "work", "leaf", "spare"])
        os.utime(self.app.save(self.dir / "root/bin/app"), (STAMP, STAMP))
        self.session = Session(self.dir / "session")
        self.words = ["session", "--root=root"]


class Versions(SessionCase):
    def test_every_layout_in_both_byte_orders(self) -> None:
        Elf().text(0xC0100000, ["schedule", "printk"]).save(self.dir / "root/boot/vmlinux")
        for numbers in LAYOUTS:
            for order in "<>":
                with self.subTest(layout=numbers, order=order):
                    session = Session(self.dir / f"s{numbers}{order}", Layout(*numbers, order))
                    session.samples("/bin/app", {self.app.key("leaf"): 5}, mtime=STAMP)
                    session.samples("/boot/vmlinux", {0x44: 2}, kernel=True)
                    if numbers[0] >= 0x10:
                        session.arcs("/boot/vmlinux", "/boot/vmlinux", {(8, 0x44): 2}, kernel=(True, True))
                    report = self.report(session.top, "--root=root")
                    self.assertEqual(report.selfs, {"leaf": 5, "printk": 2})
                    self.assertEqual(report.arcs, {("schedule", "printk"): 2} if numbers[0] >= 0x10 else {})

    def test_flat_names_and_timer_mode(self) -> None:
        self.write("old/samples/}bin}sh}}}bin}app#0", sample_file(Layout(0x8, 128, 40, 4), {self.app.key("work"): 4}, period=0))
        report = self.report("old", "--root=root", "image:sh")
        self.assertEqual((report.selfs, report.data["event"]), ({"work": 4}, "TIMER"))
        self.assertIn("version 0x8, little-endian, timer mode", self.opstack("old", "--root=root", "--format=info"))

    def test_a_stray_file_called_data_does_not_make_a_session_perfs(self) -> None:
        self.session.samples("/bin/app", {self.app.key("leaf"): 5})
        self.write("session/data", "")
        self.assertEqual(self.report(*self.words).samples, 5)

    def test_other_versions_are_refused_by_number(self) -> None:
        for version in (0x7, 0x14):
            Session(self.dir / "session", Layout(version)).samples("/bin/app", {1: 1})
            self.assertIn(f"version {version:#x} is not supported", self.refusal(*self.words))

    def test_a_damaged_file_is_named_and_skipped(self) -> None:
        self.session.samples("/bin/app", {self.app.key("leaf"): 5})
        self.session.samples("/bin/other", {1: 1}).write_bytes(b"DAE\n\x13" + bytes(3000))
        self.assertRegex(self.opstack(*self.words), r"5 samples of CYCLES, from damaged input.*\n(.*\n)*.*/bin/other/.*damaged")

    def test_thumb_and_function_descriptors(self) -> None:
        thumb = Elf(32, ">", elf.ARM)
        thumb.section(".text", 0x8000, bytes(0x30))
        for number, name in enumerate(["first", "second", "third"]):
            thumb.symbol(name, 0x8001 + 0x10 * number, 0x10)
        thumb.symbol("$t", 0x8010, kind=elf.NOTYPE, local=True)
        thumb.save(self.dir / "root/bin/thumb")
        power = Elf(64, ">", elf.PPC64)
        power.section(".text", 0x10000, bytes(0x40))
        power.section(".opd", 0x20000, power.pack("6Q", 0x10000, 0, 0, 0x10020, 0, 0), 3)
        power.symbol("alpha", 0x20000, 0x20)
        power.symbol("beta", 0x20018, 0x20)
        power.save(self.dir / "root/bin/power")
        session = Session(self.dir / "session", Layout(0x11, 88, 40, 4, ">"))
        session.samples("/bin/thumb", {thumb.offset_of(0x8010): 3})
        session.samples("/bin/power", {power.offset_of(0x10024): 2})
        self.assertEqual(self.report(*self.words).selfs, {"second": 3, "beta": 2})
        self.assertEqual(self.gprof(*self.words, "thumb")[0], {"second": 3})
        self.assertEqual(self.gprof(*self.words, "power")[0], {"beta": 2})


class Keys(SessionCase):
    def test_a_callee_on_a_first_byte_is_what_it_mostly_is(self) -> None:
        after_work, first_of_spare = self.app.key("leaf", 0), self.app.key("spare", 0)
        self.session.stacks([([("/bin/app", first_of_spare), ("/bin/app", after_work), ("/bin/app", self.app.key("main"))], 6)])
        self.assertEqual(self.report(*self.words).arcs, {("main", "work"): 6, ("work", "spare"): 6})

    def test_keys_of_operf_1_0_count_from_the_mapping(self) -> None:
        self.session.samples("/bin/app", {0x44: 3})
        self.assertEqual(self.report(*self.words).selfs, {"work": 3})

    def test_keys_that_fit_both_readings_stay_unnamed_until_something_decides(self) -> None:
        Elf().text(0x401000, ["low", "high"], size=0x1000).save(self.dir / "root/bin/big")
        self.session.samples("/bin/big", {0x1010: 3})
        report = self.report(*self.words)
        self.assertEqual(report.selfs, {"[big]": 3})
        self.assertIn("--operf-keys", report.messages)
        self.assertEqual(self.report(*self.words, "--operf-keys=file").selfs, {"low": 3})
        self.assertEqual(self.report(*self.words, "--operf-keys=mapping").selfs, {"high": 3})
        self.session.samples("/bin/app", {self.app.key("leaf"): 1})
        self.assertEqual(self.report(*self.words).selfs, {"low": 3, "leaf": 1})

    def test_generated_code_and_the_vdso(self) -> None:
        code, vdso = "{anon:anon}/9.0x7000.0x7fff", "9.0xa000.0xafff"
        self.session.samples(code, {0x44: 3}, app="/bin/app")
        self.session.samples("{anon:[vdso]}/" + vdso, {0x10: 1}, app="/bin/app")
        self.session.arcs(code, "{anon:anon}/" + vdso, {(8, 0x10): 1}, app="/bin/app")
        symbols = Elf(relocatable=True)
        symbols.section(".text.0", 0x7000, bytes(0x80))
        symbols.symbol("outer", 0)
        symbols.symbol("inner", 0x40)
        symbols.save(self.session.directory / "{root}/bin/app/{dep}/{anon:anon}/9.jo")
        report = self.report(*self.words)
        self.assertEqual((report.selfs, report.arcs), ({"inner": 3, "[vdso]": 1}, {("outer", "[vdso]"): 1}))


class Specifications(SessionCase):
    def setUp(self) -> None:
        super().setUp()
        library = Elf().text(0x1000, ["in_library"])
        library.save(self.dir / "root/lib/libx.so")
        self.session.owner = "10.11.0"
        self.session.samples("/bin/app", {self.app.key("work"): 1})
        self.session.samples("/lib/libx.so", {library.key("in_library"): 2}, app="/bin/app")
        self.session.owner = "20.20.1"
        self.session.samples("/lib/libx.so", {library.key("in_library"): 4}, app="/bin/sh")
        Session(self.dir / "session", name="previous").samples("/bin/app", {self.app.key("work"): 8})

    def test_tags(self) -> None:
        for words, samples in {"": 7, "app": 3, "/bin/app": 3, "root/bin/app": 3, "lib*": 6, "image:/bin/sh": 4, "lib-image:*/app": 1,
                               "image-exclude:libx.so": 1, "tid:11": 3, "cpu:1": 4, "tgid:10,20": 7, "count:1000 unit-mask:0": 7,
                               "session:previous": 8, "session:current,previous": 15, "session:* session-exclude:current": 8,
                               "-x": 1}.items():
            self.assertEqual(self.report(*self.words, *words.split()).samples, samples, words)
        self.assertEqual(self.report(*self.words, "--separate=app").by("self", "app"), {"app": 3, "sh": 4})

    def test_tags_that_a_session_cannot_answer(self) -> None:
        self.assertIn("time:", self.refusal(*self.words, "time:0-1"))
        self.assertIn("comm:", self.refusal(*self.words, "comm:app"))
        self.assertIn("current, previous", self.refusal(*self.words, "session:other"))

    def test_archives_have_their_own_binaries(self) -> None:
        for name in ("old", "new"):
            shutil.copytree(self.dir / "root", self.dir / name)
            shutil.copytree(self.session.top, self.dir / name / "var/lib/oprofile")
        Elf().text(0x401000, ["main", "rewritten"]).save(self.dir / "new/bin/app")
        self.assertEqual(self.report("archive:old").selfs, {"work": 1, "in_library": 6})
        report = self.report("{", "archive:old", "}", "{", "archive:new", "}", "-x")
        self.assertEqual((report.by("base_self", "name"), report.selfs), ({"work": 1}, {"rewritten": 1}))

    def test_losses_come_from_stats_or_the_last_block_of_the_log(self) -> None:
        self.write("session/samples/current/stats/lost_no_mapping", "12")
        self.write("session/samples/current/stats/lost_bt_no_mapping", "10")
        block = "Nr. non-backtrace samples: 7\nNr. samples lost reported by perf_events kernel: {}\n"
        self.write("session/samples/operf.log", block.format(500) + block.format(30))
        self.assertEqual(self.report(*self.words).data["lost"], 32)
        self.assertRegex(self.opstack(*self.words, "--format=info"), r"30 +the kernel's buffer")

    def test_the_newer_of_the_default_profiles_is_read(self) -> None:
        self.session.top.rename(self.dir / "oprofile_data")
        recording = self.perf_of("/bin/app", ([self.app.key("main")], 99))
        os.utime(recording, (2**31 - 1, 2**31 - 1))
        self.assertTrue(self.opstack("-Rroot").startswith("perf.data: 99 samples"))
        os.utime(recording, (STAMP, STAMP))
        self.assertTrue(self.opstack("-Rroot").startswith("oprofile_data: 7 samples"))
