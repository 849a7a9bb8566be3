"""Unwinding stack dumps on each machine, from tables and stacks that are written out here."""
from __future__ import annotations

import glob
import itertools
from dataclasses import dataclass, replace

from lib import elf
from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import Case, needs
from lib.perfdata import Event, Recording

TEXT, SP, LOADED_AT = 0x10000, 0x7000_0000, 0x4000_0000
NAMES = ["start", "main", "work", "leaf", "stub", "trampoline", "no_rules"]


@dataclass
class Machine:
    arch: str
    image: tuple[int, str, int]
    mask: int
    perf_sp: int
    perf_pc: int
    sp: int
    link: int
    perf_link: int | None = None
    cfa_above_sp: int = 0


MACHINES = [
    Machine("x86_64", (64, "<", elf.X86_64), 0xFF0FFF, 7, 8, 7, 16),
    Machine("x86_64", (32, "<", elf.I386), 0xFF0FFF, 7, 8, 4, 8),
    Machine("i686", (32, "<", elf.I386), 0xFFF, 7, 8, 4, 8),
    Machine("aarch64", (64, "<", elf.AARCH64), 2**33 - 1, 31, 32, 31, 30, 30),
    Machine("armv7l", (32, "<", elf.ARM), 0xFFFF, 13, 15, 13, 14, 14),
    Machine("s390x", (64, ">", elf.S390), 2**34 - 1, 15, 33, 15, 14, 14, 160),
]


def leb(number: int) -> bytes:
    """Two bytes, which mean the same signed or unsigned."""
    return bytes([number & 0x7F | 0x80, number >> 7])


def eh_frame(image: Elf, link: int, programs: dict[str, bytes], signal: str = "") -> bytes:
    def entry(body: bytes) -> bytes:
        body += bytes(-(len(body) + 4) % 8)
        return image.pack("I", len(body)) + body

    table = b""
    for name, program in programs.items():
        common = entry(bytes(4) + b"\x01" + (b"zRS" if name == signal else b"zR") + bytes([0, 1, 0x7F, link, 1, 0]))
        start = image.addresses[name] - (name == signal)
        table += common + entry(image.pack("IWW", len(common) + 4, start, 0x3F) + b"\0" + program)
    return table + bytes(4)


class Unwinding(Case):
    def record(self, machine: Machine, image: Elf, samples: list[tuple[int, int, list[int]]]) -> None:
        """Each sample is a pc, a link register and the words of the stack."""
        recording = Recording(Event(fields=pd.USUAL | pd.REGS | pd.STACK, registers=machine.mask), order=image.order, arch=machine.arch)
        recording.mmap(image.save(self.dir / "app"), LOADED_AT + TEXT, offset=image.offset_of(TEXT))
        for pc, link, words in samples:
            values = {machine.perf_link: link, machine.perf_sp: SP, machine.perf_pc: pc}
            registers = [values.get(bit, 0) for bit in range(64) if machine.mask >> bit & 1]
            recording.sample(pc, raw_chain=[], tail=recording.dump(registers, image.pack("W" * len(words), *words), image.bits // 32))
        recording.save(self.dir / "perf.data")

    def test_every_machine(self) -> None:
        for machine in MACHINES:
            with self.subTest(machine):
                self.check_machine(machine)

    def check_machine(self, machine: Machine) -> None:
        image = Elf(*machine.image).text(TEXT, NAMES)
        word, above, link = image.bits // 8, machine.cfa_above_sp, machine.link
        at = {name: LOADED_AT + address for name, address in image.addresses.items()}

        def frame(words: int) -> bytes:
            """A frame whose last word is the return address."""
            return bytes([0x0C, machine.sp]) + leb(words * word + above) + bytes([0x80 + link]) + leb(word + above)

        # As in a PLT: the frame is one word larger from the stub's ninth byte on.
        size = bytes([0x70 + machine.sp]) + leb(word + above) + bytes([0x80, 0, 0x3F, 0x1A, 0x38, 0x2A, 0x30 + word, 0x1E, 0x22])
        size = size.replace(b"\x80\0", bytes([0x92, {16: 16, 8: 8}.get(link, machine.perf_pc if machine.perf_pc < 32 else 32), 0]))
        programs = {"start": frame(2) + bytes([0x07, link]), "main": frame(4), "work": frame(2),
                    "leaf": frame(2) if machine.perf_link is None else bytes([0x0C, machine.sp]) + leb(above),
                    "stub": frame(1) + bytes([0x0F, len(size)]) + size, "trampoline": frame(2)}
        image.section(".eh_frame", 0x20000, eh_frame(image, link, programs, "trampoline"), elf.ALLOC)
        from_main = [0, 0, 0, at["start"] + 8]
        from_work = [0, at["work"] - 0x38, *from_main]
        self.record(machine, image, [
            (at["leaf"] + 4, at["work"] + 8, ([0, at["work"] + 8] if machine.perf_link is None else []) + from_work),
            (at["stub"] + 2, 0, [at["main"] + 8, *from_main]),
            (at["stub"] + 12, 0, [0, at["main"] + 8, *from_main]),
            (at["work"] + 4, 0, [0, at["trampoline"], 0, at["work"], *from_work]),
            (at["work"] + 4, 0, [0, at["no_rules"] + 8, *from_work]),
            (at["work"] + 4, 0, [0, 0x1234, *from_work]),
            (at["work"] + 4, 0, from_work[:4]),
        ])
        self.assertEqual(self.folded(), {"start;main;work;leaf": 1, "start;main;stub": 2, "start;main;work;trampoline;work": 1,
                                         "no_rules;work": 1, "work": 1, "main;work": 1})
        self.assertRegex(self.opstack(), r"1 sample \(14.3%\).*--call-graph dwarf,65528")

    def test_the_rules_of_each_libc_are_those_of_libdw(self) -> None:
        paths = glob.glob("/usr/*-linux-gnu/lib/libc.so.6") + glob.glob("/usr/lib*/libc.so.6") + glob.glob("/usr/lib/*-linux-*/libc.so.6")
        self.assertGreater(sum(self.answers_like_libdws("rules", path, 23) for path in paths), 10_000)

    @needs("ld.gold", "ld.lld")
    def test_the_rules_are_those_of_libdw_however_the_program_is_linked(self) -> None:
        source = {"a.c": "#include <stdio.h>\nint main(int n, char **v) { _Alignas(64) char a[64]; char b[n]; return n > 1 ? puts(a) : puts(b); }"}
        for flags in (["-fuse-ld=gold"], ["-fuse-ld=lld"], ["-Wl,--no-eh-frame-hdr"], ["-g", "-gz", "-fno-asynchronous-unwind-tables"]):
            self.assertGreater(self.answers_like_libdws("rules", self.compile("a", source, "-O2", *flags).path), 80)

    def test_a_return_address_may_be_in_any_register(self) -> None:
        image = Elf(64, "<", elf.AARCH64).text(TEXT, NAMES)
        image.section(".eh_frame", 0x20000, eh_frame(image, 15, {"leaf": bytes([0x0C, 31, 0])}), elf.ALLOC)
        self.record(replace(MACHINES[3], perf_link=15), image, [(LOADED_AT + image.addresses["leaf"], LOADED_AT + image.addresses["work"] + 8, [0])])
        self.assertEqual(self.folded(), {"work;leaf": 1})

    def test_an_empty_function_may_take_the_row_of_the_next(self) -> None:
        image = Elf().text(TEXT, NAMES)
        whole = eh_frame(image, 16, {"work": bytes([0x0C, 7, 8, 0x90, 8])})[:-4]
        empty = whole.replace(image.pack("Q", 0x3F), bytes(8))
        header = bytes([1, 3, 3, 0x3B]) + image.pack("IIii", 0x20014, 1, image.addresses["work"] - 0x20000, 0x14 + 24)
        image.frame_index = image.section(".tables", 0x20000, header + empty + whole + bytes(4), elf.ALLOC).address
        self.record(MACHINES[0], image, [(LOADED_AT + image.addresses["work"] + 4, 0, [LOADED_AT + image.addresses["main"] + 8])])
        self.assertEqual(self.folded(), {"main;work": 1})

    def test_expressions(self) -> None:
        def lit(number: int) -> bytes:
            return bytes([0x30 + number])

        # Each leaves 16, the size of the frame.
        sizes = [lit(20) + lit(4) + b"\x1c", lit(16) + lit(0) + b"\x21", lit(17) + lit(1) + b"\x27", lit(1) + lit(4) + b"\x24", lit(31) + lit(1)
                 + b"\x25\x23\x01",
                 lit(16) + b"\x1f\x1f\x20\x20\x96", lit(8) + b"\x12\x22", lit(16) + lit(3) + b"\x14\x13\x13", lit(8) + b"\x15\x00\x22", b"\x08\x10",
                 b"\x77\x00\x06",
                 *(lit(a) + lit(b) + bytes([test]) + lit(16) + b"\x1e" for a, b,
                   test in ((1, 1, 0x29), (1, 2, 0x2E), (1, 2, 0x2D), (2, 2, 0x2C), (2, 1, 0x2B)))]
        for size in [*sizes, b"\x13\x13", b"\x80\x00\x06\x06"]:
            image = Elf().text(TEXT, NAMES)
            expression = b"\x77\x00" + size + b"\x22"
            image.section(".eh_frame", 0x20000, eh_frame(image, 16, {"work": bytes([0x0F, len(expression)]) + expression + b"\x90" + leb(8)}),
                          elf.ALLOC)
            self.record(MACHINES[0], image, [(LOADED_AT + image.addresses["work"] + 4, 0, [16, LOADED_AT + image.addresses["main"] + 8])])
            self.assertEqual(self.folded(), {"main;work" if size in sizes else "work": 1}, size)

    def test_each_instruction_of_arms_tables(self) -> None:
        # With the words that lie below the saved link register.
        programs = {b"\x02\x40\x84\x00": 2, b"\xb1\x05\x84\x00": 2, b"\xb2\x01\x84\x00": 130, b"\xb3\x01\x84\x00": 5, b"\xb9\x84\x00": 5,
                    b"\xc9\x01\x84\x00": 4, b"\xd1\x84\x00": 4, b"\xaa": 3}
        for (program, below), has_personality in itertools.product(programs.items(), (False, True)):
            image = Elf(32, "<", elf.ARM).text(TEXT, NAMES)
            packed = ((b"\0\0\0\0\x01" if has_personality else b"\x81\x01") + program).ljust(12 if has_personality else 8, b"\xb0")
            image.section(".ARM.extab", 0x30000, b"".join(packed[at:at + 4][::-1] for at in range(0, len(packed), 4)), elf.ALLOC)
            image.section(".ARM.exidx", 0x20000, image.pack("II", image.addresses["work"] - 0x20000 & 0x7FFFFFFF, 0x10000 - 4), elf.ALLOC)
            self.record(MACHINES[4], image, [(LOADED_AT + image.addresses["work"] + 8, 0, [0] * below + [LOADED_AT + image.addresses["main"] + 8])])
            self.assertEqual(self.folded(), {"main;work": 1}, program)

    def test_stubs_need_no_tables(self) -> None:
        # The sizes of the header and of a stub, and the type of its relocation.
        layouts = {elf.X86_64: (16, 16, 7), elf.I386: (16, 16, 7), elf.AARCH64: (32, 16, 1026), elf.ARM: (20, 12, 22), elf.S390: (32, 32, 11)}
        for machine in MACHINES:
            image = Elf(*machine.image).text(TEXT, ["main", "puts"])
            header, size, kind = layouts[image.machine]
            stub, slot, caller = TEXT + 0x1000 + header, 0x50000, LOADED_AT + TEXT + 8
            jump = b"\xff\x25" + image.pack("I", slot - (stub + 6 if image.bits == 64 else 0)) + b"\x68"
            image.section(".plt", stub - header, bytes(header) + jump.ljust(size, b"\0"))
            entry = image.pack("WWW", slot, 2 << (32 if image.bits == 64 else 8) | kind, 0)
            slots = image.section(".rela.plt", 0x30000, entry, elf.ALLOC, elf.RELA, image.bits // 8)
            slots.link, slots.entry_size = 4, len(entry)
            pushes = machine.perf_link is None
            self.record(machine, image, [(LOADED_AT + stub, caller, [caller * pushes, 0]),
                                         (LOADED_AT + stub + (11 if pushes else 8), caller, [0, caller * pushes]),
                                         (LOADED_AT + stub - 4, caller, [caller, caller])])
            self.assertEqual(self.folded(), {"main;puts@plt": 2, "[app]": 1}, machine)

    def test_the_signal_trampoline_of_aarch64_needs_no_tables(self) -> None:
        image = Elf(machine=elf.AARCH64).text(TEXT, NAMES[:4])
        image.section(".text.return", TEXT + 0x1000, image.pack("3I", 0xD503201F, 0xD2801168, 0xD4000001))
        image.symbol("sigreturn", TEXT + 0x1004, 8)
        at = {name: LOADED_AT + address for name, address in image.addresses.items()}
        programs = {"leaf": b"\x0c\x1f\0", "work": b"\x0c\x1f\0", "main": b"\x0c\x1f\x10\x9e\x08"}
        image.section(".eh_frame", 0x20000, eh_frame(image, 30, programs), elf.ALLOC)
        # x30, sp and pc end the kernel's frame. The signal came at the first instruction of a leaf.
        stack = [0] * 69 + [at["main"] + 8, SP + 72 * 8, at["work"]] + [0, at["start"] + 8]
        self.record(MACHINES[3], image, [(at["leaf"], at["sigreturn"], stack), (at["sigreturn"], 0, stack), (at["sigreturn"] + 4, 0, stack)])
        self.assertEqual(self.folded(), {"start;main;work;sigreturn;leaf": 1, "start;main;work;sigreturn": 2})

    def test_arm_exception_tables(self) -> None:
        image = Elf(32, "<", elf.ARM).text(TEXT, NAMES[:4])
        at = {name: LOADED_AT + address for name, address in image.addresses.items()}
        # main: sp += 8, pop {d8}, pop {r4, r5, lr}, from the table; work: pop {r4, lr}; leaf: nothing.
        words = [1, 0x30000 - 0x2000C, 0x80A8B0B0, 0x80B0B0B0]
        index = b"".join(image.pack("II", (TEXT + 0x40 * i - 0x20000 - 8 * i) & 0x7FFFFFFF, w) for i, w in enumerate(words))
        image.section(".ARM.exidx", 0x20000, index, elf.ALLOC)
        image.section(".ARM.extab", 0x30000, image.pack("II", 0x810101D0, 0xA9B0B0B0), elf.ALLOC)
        self.record(MACHINES[4], image, [(at["leaf"], at["work"] + 9, [0, at["main"] + 9, 0, 0, 0, 0, 0, 0, at["start"] + 8])])
        self.assertEqual(self.folded(), {"start;main;work;leaf": 1})

    def test_the_link_register_restores_the_caller_of_a_leaf(self) -> None:
        image = Elf(machine=elf.AARCH64).text(TEXT, NAMES)
        at = {name: LOADED_AT + address + 8 for name, address in image.addresses.items()}
        image.section(".eh_frame", 0x20000, eh_frame(image, 30, {"leaf": b"\x0c\x1f\0", "work": b"\x0c\x1f\x10\x9e\x08"}), elf.ALLOC)
        recording = Recording(Event(fields=pd.USUAL | pd.REGS, registers=1 << 30), arch="aarch64")
        recording.mmap(image.save(self.dir / "app"), LOADED_AT + TEXT, offset=image.offset_of(TEXT))
        for name in ("leaf", "work"):
            recording.sample(at[name], at["main"], tail=recording.words([2, at["work"] + 4]))
        self.assertEqual(self.folded(recording.save(self.dir / "perf.data")), {"main;work;leaf": 1, "main;work": 1})

    def test_an_epilogue_keeps_the_register_that_it_popped(self) -> None:
        image = Elf().text(TEXT, NAMES)
        at = {name: LOADED_AT + address + 8 for name, address in image.addresses.items()}
        # At leaf's `ret`, the rule for rbp points below the dump. work's frame is found through rbp.
        programs = {"leaf": b"\x0c\x07\x08\x90\x08\x86\x10", "work": b"\x0c\x06\x10\x90\x08\x86\x10"}
        image.section(".eh_frame", 0x20000, eh_frame(image, 16, programs), elf.ALLOC)
        recording = Recording(Event(fields=pd.USUAL | pd.REGS | pd.STACK, registers=0b111 << 6))
        recording.mmap(image.save(self.dir / "app"), LOADED_AT + TEXT, offset=image.offset_of(TEXT))
        stack = image.pack("WWWW", at["work"], 0, 0, at["main"])
        recording.sample(at["leaf"], raw_chain=[], tail=recording.dump([SP + 16, SP, at["leaf"]], stack, 2))
        self.assertEqual(self.folded(recording.save(self.dir / "perf.data")), {"main;work;leaf": 1})

    def test_another_machine_still_gives_selfs(self) -> None:
        image = Elf(machine=243).text(TEXT, NAMES)
        self.record(Machine("riscv64", (64, "<", 243), 2**32 - 1, 2, 0, 2, 1), image, [(LOADED_AT + TEXT + 0x44, 0, [0, 0])])
        self.assertEqual(self.folded(), {"main": 1})
