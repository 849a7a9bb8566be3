"""From an address in a program or a library to a name, and never to a wrong one."""
from __future__ import annotations

import os
import re
import shutil
import unittest
from ctypes.util import find_library
from pathlib import Path

from lib import elf
from lib.elf import Binary, Elf
from lib.harness import Case, needs, x86_64_only
from lib.oprofile import Session
from lib.perfdata import BASE, Recording

PROGRAM = {"a.c": "static int step(int x) { return x * 3; }\nint other(int);\nint main(int c, char **v) { return step(c) + other(c); }\n",
           "b.c": "static int step(int x) { return x * 5; }\nint other(int x) { return step(x); }\n"}


class Rules(Case):
    def names_at(self, image: Elf, *addresses: int) -> list[str]:
        self.perf_of(image.save(self.dir / "app"), *(([image.offset_of(a)], 1 << i) for i, a in enumerate(addresses)))
        selfs = self.report().selfs
        return [next(name for name, mask in selfs.items() if mask >> i & 1) for i in range(len(addresses))]

    def test_which_symbol_covers_an_address(self) -> None:
        image = Elf()
        image.section(".text", 0x1000, bytes(0x200))
        image.symbol("outer", 0x1000, 0x80)
        image.symbol("label", 0x1010, kind=elf.NOTYPE)
        image.symbol("nested", 0x1020, 0x10)
        image.symbol("__marker", 0x1100, kind=elf.NOTYPE)
        image.symbol("__alias", 0x1100, 0x20)
        image.symbol("plain@@V_1", 0x1100, 0x8)
        image.symbol("table", 0x1140, 0x10, elf.OBJECT)
        image.symbol("unsized", 0x1180, kind=elf.NOTYPE)
        self.assertEqual(self.names_at(image, 0x1014, 0x1024, 0x1034, 0x1080, 0x111F, 0x1144, 0x11FF),
                         ["outer", "nested", "outer", "[app]", "plain", "[app]", "unsized"])

    def test_demangling(self) -> None:
        names = {"_ZN3geo5scaleEd": "geo::scale(double)", "_ZN3geo5scaleEi.cold": "geo::scale(int) [clone .cold]",
                 "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write", "_RNvCs1234_5crate4main": "crate::main",
                 "_D3std5stdio7writelnFZv": "std.stdio.writeln()", "i": "i", "_Zbroken": "_Zbroken",
                 "_Z1f" + "P" * 9000 + "i": "_Z1f" + "P" * 9000 + "i",
                 f"_Z2000{'n' * 2000}v": "n" * 2000 + "()"}
        image = Elf().text(0x1000, list(names))
        self.assertEqual(self.names_at(image, *(image.addresses[name] for name in names)), list(names.values()))
        self.assertEqual(set(self.report("-D", "none").selfs), set(names))

    def test_smart_demangling(self) -> None:
        self.write("in", "_Z1fSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE 1\n")
        self.assertEqual(self.report("in", "-D", "smart").selfs, {"f(std::vector<std::string>)": 1})

    def test_stubs_of_other_machines_follow_the_slots(self) -> None:
        image = Elf(machine=elf.AARCH64).text(0x1000, ["puts", "exit"])
        image.section(".plt", 0x2000, bytes(32 + 2 * 16))
        slots = image.section(".rela.plt", 0x3000, image.pack("6Q", 0x5008, 1 << 32 | 1026, 0, 0x5000, 2 << 32 | 1026, 0), elf.ALLOC, elf.RELA, 8)
        slots.link, slots.entry_size = 4, 24
        self.assertEqual(self.names_at(image, 0x2004, 0x2024, 0x2034), ["[app]", "exit@plt", "puts@plt"])

    def test_an_image_whose_code_was_not_hit_is_described_alike_by_any_number_of_threads(self) -> None:
        Elf(build_id=b"b" * 20, stripped=True).text(0x1000, ["f"]).save(self.dir / "root/app")
        debug = Elf(build_id=b"b" * 20).text(0x1000, ["f"]).save(self.dir / f"root/usr/lib/debug/.build-id/62/{'62' * 19}.debug")
        recording = Recording()
        recording.mmap("/app", 0x7000, 0x1000)
        recording.sample(0x7004)
        recording.save(self.dir / "perf.data")
        for jobs in ("-j1", "-j2"):
            self.assertIn(debug.name, self.opstack("--root=root", "--format=info", jobs))

    def test_a_map_of_generated_code(self) -> None:
        self.write("root/tmp/perf-1.map", "7f00 20 old\r\n0x7000 0x10 JS:*f a;b \r\nnot a line\n7f00 20 new")
        recording = Recording()
        recording.mmap("//anon", 0x7000, 0x1000)
        for address in (0x7004, 0x7F04, 0x7800):
            recording.sample(address)
        report = self.report(recording.save(self.dir / "perf.data"), "--root=root")
        self.assertEqual(report.by("self", "image", "symbol"), {("anon", "JS:*f a;b"): 1, ("anon", "new"): 1, ("anon", None): 1})


class Compiled(Case):
    def inputs(self, binary: Binary, keys: dict[int, int], build_id: bool = False) -> list[Path]:
        session = Session(self.dir / "session")
        session.samples(binary.path, keys, mtime=int(binary.path.stat().st_mtime))
        stacks = (([key], count) for key, count in keys.items())
        return [self.perf_of(binary.path, *stacks, build_id=binary.build_id if build_id else b""), session.top]

    def test_two_statics_of_one_name_stay_apart_however_it_is_linked(self) -> None:
        for flags in ("-pie -fPIE", "-no-pie", "-static", "-shared -fPIC", "-no-pie -Wl,-Ttext-segment=0x3000000"):
            binary = self.compile("app", PROGRAM, *flags.split())
            for profile in self.inputs(binary, {binary.key("step"): 3, binary.key("step", which=1): 4}):
                nodes = self.report(profile, "--operf-keys=file").nodes
                self.assertEqual([(n["name"], n["self"]) for n in nodes], [("step", 4), ("step", 3)], flags)

    def test_a_rebuilt_binary_names_nothing(self) -> None:
        binary = self.compile("app", PROGRAM)
        for with_id in (False, True):
            profiles = self.inputs(binary, {binary.key("other"): 3}, with_id)
            original = shutil.copy2(binary.path, self.dir / "kept")
            self.compile("app", PROGRAM, "-Wl,--build-id=0x" + "ab" * 20)
            later = profiles[0].stat().st_mtime + 5
            os.utime(binary.path, (later, later))
            for profile in profiles:
                report = self.report(profile)
                self.assertEqual(report.selfs, {"[app]": 3})
                self.assertEqual(report.kinds - {"broken-stacks"}, {"wrong-build-id" if with_id and profile.is_file() else "stale-file"})
            self.assertEqual(self.report(profiles[0], "--ignore-mtime").selfs, {"[app]" if with_id else "other": 3})
            shutil.copy2(original, binary.path)

    def test_a_replaced_binary_with_an_old_time_stamp_names_nothing(self) -> None:
        binary, recording = self.compile("app", PROGRAM), Recording()
        status = binary.path.stat()
        recording.mmap(binary.path, identity=(os.major(status.st_dev), os.minor(status.st_dev), status.st_ino))
        recording.sample(BASE + binary.key("other"))
        self.assertEqual(self.report("-", stdin=recording.to_stream()).selfs, {"other": 1})
        os.replace(shutil.copy2(binary.path, self.dir / "copy"), binary.path)
        self.assertIn("--ignore-mtime", self.report("-", stdin=recording.to_stream()).messages)

    def test_a_moved_binary_is_found(self) -> None:
        binary = self.compile("app", PROGRAM)
        recording, session = self.inputs(binary, {binary.key("other"): 3}, build_id=True)
        (self.dir / "deep/down").mkdir(parents=True)
        moved = binary.path.rename(self.dir / "deep/down/app")
        self.assertRegex(self.opstack(recording, "--format=info"), f"unnamed; tried {binary.path}")
        for profile in (recording, session):
            self.assertEqual(self.report(profile, "--image-path=deep").selfs, {"other": 3})
            self.assertEqual(self.report(profile, moved).selfs, {"other": 3})
        self.assertEqual(self.report(recording, moved.rename(self.dir / "renamed")).selfs, {"other": 3})
        digits = binary.build_id.hex()
        self.write(f".debug/.build-id/{digits[:2]}/{digits[2:]}/elf", (self.dir / "renamed").read_bytes())
        self.assertEqual(self.report(recording).selfs, {"other": 3})
        self.assertEqual(self.report(recording, "--root=deep").selfs, {"[app]": 3})
        self.assertEqual(self.report(recording, "--root=deep", "-p", ".debug").selfs, {"other": 3})

    def test_stripped_code_is_split_by_its_unwind_tables(self) -> None:
        binary = self.compile("app", PROGRAM, "-pie", "-fPIE")
        self.call("strip", "app")
        keys = {binary.key("step"): 1, binary.key("step", 6): 2, binary.key("other"): 4}
        for profile in self.inputs(binary, keys):
            self.assertEqual(self.report(profile).by("self", "name", "symbol"),
                             {(f"app+{binary.address('step', 0):#x}", None): 3, (f"app+{binary.address('other', 0):#x}", None): 4})

    def split(self) -> Binary:
        binary = self.compile("app", PROGRAM, "-g")
        self.call("objcopy", "--only-keep-debug", "app", "app.debug")
        self.call("strip", "app")
        self.perf_of("/app", ([binary.key("other")], 1), build_id=binary.build_id)
        return binary

    def is_named(self, *words: str) -> bool:
        return self.report("--root=.", *words).selfs == {"other": 1}

    def test_debug_files_by_build_id_and_by_link(self) -> None:
        digits = self.split().build_id.hex()
        self.call("objcopy", "--add-gnu-debuglink=app.debug", "app")
        content = (self.dir / "app.debug").read_bytes()
        self.assertTrue(self.is_named())
        self.write("app.debug", content + b"changed")
        self.assertFalse(self.is_named())
        for place in (".debug/app.debug", "usr/lib/debug/app.debug", f"usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug"):
            path = self.write(place, content)
            self.assertTrue(self.is_named(), place)
            path.unlink()

    def test_a_debug_file_is_not_taken_for_the_binary(self) -> None:
        self.split()
        self.call("objcopy", "--add-gnu-debuglink=app.debug", "app")
        for name, place in (("app.debug", "found/.debug/app"), ("app.debug", "found/app.debug"), ("app", "found/app")):
            self.write(place, (self.dir / name).read_bytes())
        (self.dir / "app").unlink()
        self.assertTrue(self.is_named("-p", "found"))

    @needs("xz")
    def test_mini_debug_info(self) -> None:
        self.split()
        self.call("xz", "app.debug")
        self.call("objcopy", "--add-section", ".gnu_debugdata=app.debug.xz", "app")
        self.assertTrue(self.is_named())

    @unittest.skipUnless(find_library("debuginfod"), "libdebuginfod is not installed")
    def test_debuginfod_only_on_request(self) -> None:
        digits = self.split().build_id.hex()
        for file, kind in (("app.debug", "debuginfo"), ("app", "executable")):
            self.write(f"server/buildid/{digits}/{kind}", (self.dir / file).read_bytes())
            (self.dir / file).unlink()
        self.environment.update(DEBUGINFOD_URLS=f"file://{self.dir}/server", DEBUGINFOD_CACHE_PATH=str(self.dir / "cache"))
        self.assertFalse(self.is_named("--inline"))
        self.assertFalse((self.dir / "cache").exists())
        self.assertTrue(self.is_named("--debuginfod"))

    @x86_64_only
    def test_stubs_are_named_as_objdump_names_them(self) -> None:
        source = {"a.c": "int puts(const char *), atoi(const char *);\nvoid *volatile keep;\n"
                         "int main(int c, char **v) { keep = atoi; return puts(v[0]) + atoi(v[0]); }\n"}
        for flags in ("-pie -fPIE", "-no-pie", "-fcf-protection -Wl,-z,ibtplt", "-Wl,-z,now"):
            binary = self.compile("app", source, *flags.split())
            stubs = {name: int(at, 16) for at, name in re.findall(r"(\w+) <(\w+@plt)>:", "\n".join(binary.tool("objdump", "-d")))}
            self.assertIn("puts@plt", stubs)
            self.perf_of(binary.path, *(([binary.offset_of(at + 1)], at % 997) for at in stubs.values()))
            self.assertEqual(self.report("perf.data").selfs, {name: at % 997 for name, at in stubs.items()}, flags)
