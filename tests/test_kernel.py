"""Kernels, modules, Xen and its domains."""
from __future__ import annotations

import gzip
import lzma
import os
import random
import struct
import time
from pathlib import Path

from lib import elf
from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import Case, needs
from lib.oprofile import Layout, Session
from lib.perfdata import BASE, Recording
from lib.pprof import Pprof, field

LINKED, SLIDE, MODULE, XEN = 0xFFFFFFFF81000000, 0x2D200000, 0xFFFFFFFFC0400000, 0xFFFF82D040200000
KERNEL_NAMES = ["syscall", "vfs_read", "asm_sysvec_timer", "tick"]
OLD = Layout(0x11, 88)


class KernelCase(Case):
    def setUp(self) -> None:
        super().setUp()
        kernel = Elf(build_id=b"k" * 20).text(LINKED, KERNEL_NAMES)
        kernel.symbol("_text", LINKED, kind=elf.NOTYPE)
        kernel.symbol("after_frame", LINKED + 0x20, kind=elf.NOTYPE)
        kernel.text(LINKED + 0x200000, ["start_kernel"], name=".init.text").save(self.dir / "root/boot/vmlinux")
        self.module = Elf(relocatable=True).text(0, ["net_poll"], 0x31)
        self.module.text(0, ["net_init"], name=".init.text").text(0, ["net_poll.cold"], name=".text.unlikely")
        xen = Elf()
        xen.section(".text", XEN, bytes(0x100))
        xen.symbol("lstar_enter", XEN, kind=elf.NOTYPE)
        xen.symbol("do_mmu_update", XEN + 0x40, 0x40)
        xen.symbol("last", XEN + 0x80, 0x40)
        xen.save(self.dir / "root/boot/xen-syms")

    def kallsyms(self, slide: int, name: str = "kallsyms") -> Path:
        lines = [(0, "T _text"), (0x20, "T after_frame"), (0x100, "T _etext"), (0x200000, "t start_kernel"),
                 *((0x40 * i, f"T {symbol}") for i, symbol in enumerate(KERNEL_NAMES))]
        modules = f"{MODULE + 0x40:x} t net_poll.cold\t[my_net]\n{MODULE:x} t net_poll\t[my_net]\n"
        return self.write(name, "".join(f"{LINKED + slide + at:x} {text}\n" for at, text in lines) + modules)

    def recording(self) -> Recording:
        recording, text = Recording(), LINKED + SLIDE
        recording.map_kernel(text, 0x100)
        recording.mmap("[my_net]", MODULE, 0x1000, 0, -1, pd.KERNEL)
        recording.sample(MODULE + 0x44, MODULE + 8, text + 0x48, text + 0x28, mode=pd.KERNEL, count=3)
        recording.sample(text + 0xC4, text + 0x88, text + 0x40, text + 0x200008, mode=pd.KERNEL)
        recording.sample(text + 0xC4, text + 0x80, mode=pd.KERNEL, count=2)
        return recording


NAMED = {"after_frame;vfs_read;net_poll;net_poll.cold": 3, "start_kernel;vfs_read;asm_sysvec_timer;tick": 1, "vfs_read;tick": 2}


class Rarer(KernelCase):
    def test_a_kvm_guest(self) -> None:
        recording = Recording()
        recording.mmap("[guest.kernel.kallsyms]_text", LINKED + SLIDE, 0x100, LINKED + SLIDE, 77, pd.GUEST_KERNEL)
        recording.sample(LINKED + SLIDE + 0x44, pid=77, mode=pd.GUEST_KERNEL, count=2)
        recording.sample(0x400000, pid=77, mode=pd.GUEST_USER)
        report = self.report(recording.save(self.dir / "perf.data"), "--domain-image=4=root/boot/vmlinux")
        self.assertEqual(report.by("self", "name", "domain"), {("vfs_read", 4): 2, ("[domain4-apps]", 4): 1})

    def test_kernel_addresses_in_pprof(self) -> None:
        profile, text = Pprof("samples/count"), LINKED + SLIDE
        profile.fields += [field(3, field(1, 1), field(2, text), field(3, text + 0x100), field(4, text),
                                 field(5, profile.string("[kernel.kallsyms]_text"))),
                           field(4, field(1, 1), field(2, 1), field(3, text + 0x44)), field(2, field(1, 1), field(2, 4))]
        self.assertEqual(self.report(self.write("in", profile.data()), "--vmlinux=root/boot/vmlinux").by("self", "name", "layer"),
                         {("vfs_read", "kernel"): 4})

    def test_a_debug_copy_that_is_filed_by_name(self) -> None:
        kernel = Elf(build_id=b"v" * 20).text(LINKED, KERNEL_NAMES)
        kernel.symbol("_text", LINKED, kind=elf.NOTYPE)
        kernel.save(self.dir / "root/usr/lib/debug/boot/vmlinux-6")
        kernel.stripped = True
        kernel.save(self.dir / "root/boot/vmlinux-6")
        session = Session(self.dir / "session", OLD)
        session.samples("/boot/vmlinux-6", {0x44: 2}, kernel=True)
        self.assertEqual(self.report("session", "--root=root").selfs, {"vfs_read": 2})

    def test_calls_tell_a_slide_on_each_machine(self) -> None:
        calls = {(64, "<", elf.AARCH64): b"\1\0\0\x94", (64, ">", elf.PPC64): b"\x48\0\0\5", (64, ">", elf.S390): b"\xc0\xe5\0\0\0\1",
                 (64, "<", elf.X86_64): b"\xff\x50\x08"}
        for machine, call in calls.items():
            dice, image, code, returns = random.Random(1), Elf(*machine), bytearray(b"\x11" * 0x40000), []
            text = image.section(".text", LINKED, b"")
            for number in range(0x400):
                returns.append(number * 0x100 + dice.randrange(4, 60) * 4)
                code[returns[-1] - len(call):returns[-1]] = call
                image.symbol(f"f{number}", LINKED + number * 0x100, 0x100)
            text.data = bytes(code)
            image.save(self.dir / "vmlinux")
            for shift, expected in ((0, 0x3FF), (8, 0)):
                self.write("in", "".join(f"{LINKED + SLIDE + at + shift:#x};{LINKED + SLIDE + 4:#x} 1\n" for at in returns[1:]))
                self.assertEqual(self.report("in", "--vmlinux=vmlinux").selfs.get("f0", 0), expected, machine)


class Kernels(KernelCase):
    def test_vmlinux_with_a_slide_and_modules_found_under_the_root(self) -> None:
        self.recording().save(self.dir / "perf.data")
        plain = self.module.to_bytes()
        zstd = b"\x28\xb5\x2f\xfd\x00\x58" + (len(plain) << 3 | 1).to_bytes(3, "little") + plain
        for place, data in (("lib/modules/6.1.0-test/net/my-net.ko", plain), ("lib/modules/6.1.0-test/my_net.ko.xz", lzma.compress(plain)),
                            ("usr/lib/modules/6.1.0-test/my_net.ko.gz", gzip.compress(plain)),
                            ("usr/lib/debug/lib/modules/6.1.0-test/my_net.ko.zst", zstd)):
            path = self.write(f"root/{place}", data)
            os.utime(path, (1, 1))
            self.assertEqual(self.folded("--root=root", "--vmlinux=root/boot/vmlinux"), NAMED, place)
            self.assertEqual(self.gprof("--root=root", path)[0], {"net_poll.cold": 3})
            path.unlink()

    def test_kallsyms_of_another_boot_names_no_module(self) -> None:
        self.recording().save(self.dir / "perf.data")
        self.assertEqual(self.folded("--kallsyms", self.kallsyms(SLIDE)), NAMED)
        self.assertEqual(self.report("--kallsyms", self.kallsyms(0)).selfs, {"[my_net]": 3, "tick": 3})

    def test_a_kcore_directory_brings_its_kallsyms(self) -> None:
        self.write("perf.data/data", self.recording().to_file())
        self.kallsyms(SLIDE, "perf.data/kcore_dir/kallsyms")
        self.assertEqual(self.folded(), NAMED)

    def test_a_vmlinux_of_another_build_is_not_used(self) -> None:
        recording = self.recording()
        recording.build_id("[kernel.kallsyms]", b"x" * 20, pd.KERNEL)
        report = self.report(recording.save(self.dir / "perf.data"), "--vmlinux=root/boot/vmlinux")
        self.assertEqual(report.selfs, {"[my_net]": 3, "[vmlinux]": 3})
        self.assertIn("wrong-build-id", report.kinds)

    def test_useless_lists_are_refused(self) -> None:
        self.recording().save(self.dir / "perf.data")
        self.assertIn("kptr_restrict", self.refusal("--kallsyms", self.write("zeros", "0000000000000000 T _text\n00000000 t a\n")))
        self.assertIn("debug package", self.refusal("--kallsyms", self.write("map", "ffffffffffffffff B The real System.map is in\n")))

    def running_kernel(self) -> tuple[int, int]:
        symbols = {words[2]: int(words[0], 16) for words in map(str.split, Path("/proc/kallsyms").read_text().splitlines())}
        if not symbols.get("_stext") or not symbols.get("vfs_read"):
            self.skipTest("this kernel hides its addresses")
        return symbols["_stext"], symbols["vfs_read"] + 1

    def test_only_this_kernels_recording_borrows_its_names(self) -> None:
        start, address = self.running_kernel()
        recording = Recording(arch=os.uname().machine)
        recording.mmap("[kernel.kallsyms]_stext", start, 1 << 26, start, -1, pd.KERNEL)
        recording.sample(address, mode=pd.KERNEL)
        self.assertEqual(self.folded(recording.save(self.dir / "perf.data")), {"[vmlinux]": 1})
        recording.from_this_host()
        self.assertEqual(self.folded(recording.save(self.dir / "perf.data")), {"vfs_read": 1})
        self.assertEqual(self.folded("--root=root"), {"[vmlinux]": 1})

    def test_perfs_copy_of_this_kernels_symbols_goes_first_unless_it_is_useless(self) -> None:
        start, address = self.running_kernel()
        notes = Path("/sys/kernel/notes").read_bytes() if Path("/sys/kernel/notes").exists() else b""
        build_id = notes.partition(struct.pack("=III4s", 4, 20, 3, b"GNU"))[2][:20]
        if not build_id:
            self.skipTest("this kernel has no build id")
        recording = Recording(arch=os.uname().machine)
        recording.mmap("[kernel.kallsyms]_stext", start, 1 << 26, start, -1, pd.KERNEL)
        recording.build_id("[kernel.kallsyms]", build_id, pd.KERNEL)
        recording.sample(address, mode=pd.KERNEL)
        recording.from_this_host()
        recording.save(self.dir / "perf.data")
        copy = f".debug/.build-id/{build_id[:1].hex()}/{build_id[1:].hex()}/kallsyms"
        self.write(copy, f"{start - 0x200000:x} T _stext\n{address - 0x200001:x} T of_another_boot\n")
        self.assertEqual(self.folded(), {"of_another_boot": 1})
        self.write(copy, "0000000000000000 T _stext\n0000000000000000 T hidden\n")
        report = self.report()
        self.assertEqual((report.selfs, report.kinds), ({"vfs_read": 1}, set()))

    def test_only_this_kernels_session_borrows_its_names(self) -> None:
        start, address = self.running_kernel()
        Session(self.dir / "session").samples("/proc/kallsyms", {address - start: 1}, kernel=True)
        for age, name in ((0, "vfs_read"), (3600, "[vmlinux]")):
            self.write("session/samples/operf.log", f"Profiling stopped at {time.ctime(time.time() - age)}\n")
            self.assertEqual(self.folded("session"), {name: 1})

    def test_no_vmlinux_is_named_afterwards(self) -> None:
        Session(self.dir / "session", OLD).stacks([([("no-vmlinux", MODULE + 4), ("no-vmlinux", LINKED + SLIDE + 0x48)], 3)], kernel=True)
        self.assertEqual(self.folded("session"), {"[no-vmlinux]": 3})
        for option in ("--root=root", "--vmlinux=root/boot/vmlinux"):
            report = self.report("session", "--kallsyms", self.kallsyms(SLIDE), option)
            self.assertEqual((report.arcs, report.by("self", "image")), ({("vfs_read", "net_poll"): 3}, {"my_net": 3}))

    def test_bpf_programs(self) -> None:
        recording = self.recording()
        recording.side_band(17, recording.pack("QIHH", MODULE + 0x9000, 0x40, 1, 0) + b"bpf_prog_1_filter\0")
        recording.sample(MODULE + 0x9010, mode=pd.KERNEL)
        self.assertEqual(self.report(recording.save(self.dir / "perf.data")).selfs["bpf_prog_1_filter"], 1)

    @needs("ld")
    def test_the_dwarf_of_a_module_is_relocated(self) -> None:
        self.write("rx.c", "int rx(int x)\n{\n\treturn x + 1;\n}\n")
        self.write("tx.c", '__attribute__((section(".text.unlikely"))) int tx(int x)\n{\n\treturn x + 2;\n}\n')
        self.call("gcc", "-g", "-c", "-falign-functions=64", "-O2", "rx.c", "tx.c")
        (self.dir / "root/lib/modules/1").mkdir(parents=True)
        self.call("ld", "-r", "-o", "root/lib/modules/1/net.ko", "rx.o", "tx.o")
        Session(self.dir / "session", OLD).samples("net", {0: 1, 64: 2}, kernel=True)
        self.assertEqual(self.folded("session", "-Rroot"), {"rx": 1, "tx": 2})
        self.assertEqual(self.folded("session", "-Rroot", "--group-by=object"), {"rx.c": 1, "tx.c": 2})


class WhichKernel(Case):
    """A kernel of 3,000 functions, each of which has a call, over 6 MiB."""

    def build(self, name: str, seed: int = 1) -> list[tuple[int, int]]:
        dice, image, code, functions = random.Random(seed), Elf(), bytearray(b"\x90" * (6 << 20)), []
        text, start = image.section(".text", LINKED, b""), 0
        for number in range(3000):
            size = dice.randrange(4, 200) * 16 - 3
            call = start + dice.randrange(size - 8)
            code[call] = 0xE8
            image.symbol(f"f{number}", LINKED + start, size)
            functions.append((LINKED + start, LINKED + call + 5))
            start += size + 3
        text.data = bytes(code)
        markers = {"_text": LINKED, "_stext": LINKED, "_etext": LINKED + len(code)}
        self.write(f"{name}.map", "".join(f"{at:x} T {symbol}\n" for symbol, at in {**image.addresses, **markers}.items()))
        for marker, at in markers.items():
            image.symbol(marker, at, kind=elf.NOTYPE)
        image.save(self.dir / name)
        return functions

    def stacks(self, slide: int, step: int = 4) -> tuple[list[list[int]], dict[str, int]]:
        """Leaf first, and what they are called."""
        functions, numbers = self.build("vmlinux"), range(0, 2990, step)
        return ([[functions[n][0] + slide + at, functions[n + 1][1] + slide] for n in numbers for at in range(n % 7, 60, 15)],
                {f"f{n + 1};f{n}": 4 for n in numbers})

    def raw(self, stacks: list[list[int]]) -> Path:
        return self.write("in", "".join(f"{caller:#x};{leaf:#x} 1\n" for leaf, caller in stacks))

    def test_a_slide_that_was_not_recorded_is_found(self) -> None:
        for slide in (0, 2 << 20, SLIDE):
            stacks, named = self.stacks(slide)
            hidden = Recording()
            for stack in stacks:
                hidden.sample(*stack, mode=pd.KERNEL)
            for profile in (self.raw(stacks), hidden.save(self.dir / "perf.data")):
                for words in (["--vmlinux=vmlinux"], ["--kallsyms=vmlinux.map"], ["--vmlinux=vmlinux", "--kallsyms=vmlinux.map"]):
                    self.assertEqual(self.folded(profile, *words), named, (slide, profile, words))

    def test_nothing_is_named_if_no_slide_fits_or_several_do(self) -> None:
        self.build("other", seed=2)
        for slide, step, option in ((0, 4, "--vmlinux=other"), (0, 4, "--kallsyms=other.map"), (SLIDE + 4096, 4, "--vmlinux=vmlinux"),
                                    (SLIDE, 2990, "--kallsyms=vmlinux.map")):
            report = self.report(self.raw(self.stacks(slide, step)[0]), option)
            self.assertEqual((set(list(report.totals)[:3]), report.kinds), ({"[vmlinux]"}, {"wrong-kernel"}), option)

    def test_a_kernel_that_disagrees_with_the_recording_names_nothing(self) -> None:
        self.build("other", seed=2)
        stacks, named = self.stacks(SLIDE)
        for size, version, name, is_right in ((6 << 20, "6.1", "vmlinux", True), (6 << 20, "6.1", "other", False), (5 << 20, "6.1", "vmlinux", False),
                                              (7 << 20, "6.1", "vmlinux", False), (7 << 20, "6.12", "vmlinux", True),
                                              (1 << 29, "3.4", "vmlinux", True)):
            recording = Recording()
            recording.strings[5] = version
            recording.map_kernel(LINKED + SLIDE, size)
            for stack in stacks:
                recording.sample(*stack, mode=pd.KERNEL)
            for option in (f"--vmlinux={name}", f"--kallsyms={name}.map"):
                self.assertEqual(self.folded(recording.save(self.dir / "perf.data"), option) == named, is_right, (size, option))
                self.assertEqual("wrong-kernel" in self.report(option).kinds, not is_right)

    def test_the_addresses_of_programs_are_no_kernels(self) -> None:
        self.write("in", "0x401008;0x7f3a10002040 6\n0x401008;0x55d0c0001200 3\n0x401008;0xffffffff81000004 1\n")
        self.assertEqual(self.report("in").by("total", "name", "layer"), {
            ("0x401008", "apps"): 10, ("0x7f3a10002040", "apps"): 6, ("0x55d0c0001200", "apps"): 3, ("[vmlinux]", "kernel"): 1})


class Xen(KernelCase):
    def test_raw_stacks_from_each_source_of_symbols(self) -> None:
        self.write("in", f"{LINKED + 0x48:#x};{XEN + 0x40:#x};{XEN + 0x40:#x} 5\n{XEN - 0x1000:#x} 1\n{LINKED + 4:#x} 2\n")
        self.write("xensyms", f"{XEN:x} T lstar_enter\n{XEN + 0x40:x} t arch/x86/mm.c#do_mmu_update\n")
        self.write("xen.map", f"{XEN:#x} T lstar_enter\r\n{XEN + 0x40:#x} t mm.c#do_mmu_update\r\n")
        for symbols in ("root/boot/xen-syms", "xensyms", "xen.map"):
            words = ["in", f"--xen={symbols}", "--vmlinux=root/boot/vmlinux"]
            self.assertEqual(self.folded(*words), {"vfs_read;lstar_enter;do_mmu_update": 5, "[xen-syms]": 1, "syscall": 2})
            self.assertEqual(self.folded(*words, "--layer=xen"), {"lstar_enter;do_mmu_update": 5, "[xen-syms]": 1})

    def test_perf_finds_xen_by_address_and_guests_by_mode(self) -> None:
        recording = self.recording()
        recording.mmap("/app")
        recording.sample(XEN + 0x44, raw_chain=[pd.IN_USER, BASE + 8, BASE + 80], count=5)
        recording.sample(XEN + 4, mode=pd.HYPERVISOR)
        recording.sample(LINKED + 0x44, mode=pd.GUEST_KERNEL, count=7)
        recording.sample(0x400000, mode=pd.GUEST_USER)
        report = self.report(recording.save(self.dir / "perf.data"), "--xen=root/boot/xen-syms", "--domain-image=4=root/boot/vmlinux")
        self.assertEqual(report.by("self", "name", "domain"), {
            ("do_mmu_update", None): 5, ("lstar_enter", None): 1, ("vfs_read", 4): 7, ("[domain4-apps]", 4): 1,
            ("[vmlinux]", 0): 3, ("[my_net]", 0): 3})
        self.assertNotIn("do_mmu_update", [callee for _, callee in report.arcs])

    def test_an_arm64_kernel_is_not_xen(self) -> None:
        recording = Recording(arch="aarch64")
        recording.sample(0xFFFF800008010000, mode=pd.KERNEL)
        self.assertEqual(self.report(recording.save(self.dir / "perf.data")).by("self", "layer"), {"kernel": 1})

    def dom0(self, name: str = "session") -> Session:
        session = Session(self.dir / name, OLD)
        session.samples("/boot/vmlinux", {0x44: 1}, kernel=True)
        session.samples("/boot/xen-syms", {0x44: 2}, kernel=True)
        return session

    def test_passive_guests(self) -> None:
        session = self.dom0()
        Elf().text(LINKED, ["guest_idle", "guest_work"]).save(self.dir / "root/guests/vmlinux")
        for image, count in (("/boot/domain2-kernel", 4), ("/boot/domain2-xen", 8), ("domain2-apps", 16), ("domain2-modules", 32)):
            session.samples(image, {0x44: count}, kernel=True)
        words = ["session", "--root=root"]
        self.assertEqual(self.report(*words, "--group-by=domain").by("self", "domain", "layer"), {
            (0, "kernel"): 1, (0, "xen"): 2, (2, "kernel"): 4, (2, "xen"): 8, (2, "apps"): 16, (2, "modules"): 32})
        self.assertEqual(self.report(*words, "domain:2").samples, 60)
        self.assertEqual([self.report(*words).selfs[name] for name in ("do_mmu_update", "[domain2-kernel]")], [10, 4])
        self.assertEqual(self.report(*words, "--domain-image=2=root/guests/vmlinux").selfs["guest_work"], 4)
        (self.dir / "root/boot/domain2-kernel").symlink_to("/guests/vmlinux")
        self.assertEqual(self.report(*words).selfs["guest_work"], 4)
        self.assertRegex(self.refusal(*words, "domain:3"), "domain: 0, 2.*--passive-domains")

    def test_gprof_on_a_kernel_and_on_xen(self) -> None:
        self.dom0()
        self.assertEqual(self.gprof("session", "-Rroot", "root/boot/xen-syms")[0], {"do_mmu_update": 2})
        self.assertEqual(self.gprof("session", "-Rroot", "vmlinux")[0], {"vfs_read": 1})

    def test_a_session_without_guests_says_why(self) -> None:
        self.dom0()
        self.assertRegex(self.opstack("session", "-Rroot"), "no guest samples.*--passive-domains")

    def test_active_domains_share_only_the_hypervisor(self) -> None:
        self.dom0()
        self.dom0("guest")
        words = ["session", "--domain-input=5=guest", "-Rroot"]
        self.assertEqual(self.report(*words).by("self", "name", "domain"), {("vfs_read", 0): 1, ("vfs_read", 5): 1, ("do_mmu_update", None): 4})
        picture = self.opstack(*words, "--format=dot")
        for title in ("Xen hypervisor", "domain 0 kernel", "domain 5 kernel"):
            self.assertIn(f'label="{title}"', picture)
