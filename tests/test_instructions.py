"""The asm view and grouping by instruction, on each machine."""
from __future__ import annotations

import os
import random
import re
import struct
from pathlib import Path

from lib import elf
from lib import perfdata as pd
from lib.elf import Binary, Elf
from lib.harness import Case, needs, x86_64_only
from lib.oprofile import Layout, Session
from lib.perfdata import BASE, Recording

KERNEL = 0xFFFFFFFF81000000
PROGRAM = """    .text
    .type main,@function; .globl main
main:    .cfi_startproc
    xor %ecx, %ecx
outer:    xor %eax, %eax
inner:    imul %eax, %edx
    inc %eax
    jne inner
    js rare
joined:    call leaf
back:    call *%rax
    jg outer
    test %eax, %eax
    je rare
tail:    .rept 40; nop; .endr
    ret
rare:    vpternlogd $0xfe, %ymm17, %ymm18, %ymm19
    jmp tail
    .cfi_endproc
    .size main, . - main
    .type leaf,@function
leaf:    .cfi_startproc
    ret
    .cfi_endproc
    .size leaf, . - leaf
    .section .note.GNU-stack,"",@progbits
"""


def instructions(listing: str) -> dict[int, str]:
    return {int(address, 16): text for address, text in re.findall(r"(?m)(?:^|\s)([0-9a-f]{3,16}):\s+([.a-z].*)", listing)}


@x86_64_only
class Listing(Case):
    def setUp(self) -> None:
        super().setUp()
        self.binary = binary = self.compile("app", {"app.s": PROGRAM})
        self.call("objcopy", *(f"-N{label}" for label in ("outer", "inner", "joined", "back", "tail", "rare")), "app")
        self.stacks = [([binary.key("inner", 3)], 6), ([binary.key("outer", 0)], 2), ([binary.key("leaf", 0), binary.key("back", 0)], 12),
                       ([binary.key("leaf", 0), binary.key("back", 2)], 5)]
        self.perf_of(binary.path, *self.stacks)

    def rows(self, *words: str) -> list[str]:
        """Without the addresses."""
        listing = re.sub(r"\b[0-9a-f]{4}(: | (?=<))", "", self.opstack("--format=asm", "-n", *words))
        return [" ".join(row.split()) for row in listing.splitlines()[3:]]

    def test_figures_targets_and_loops(self) -> None:
        self.assertEqual(self.rows("-i", "main"), [
            f"6 75.00 6 24.00 the hottest instruction is at {self.binary.address('inner', 3):x}",
            "xor %ecx, %ecx",
            "2 25.00 2 8.00 / xor %eax, %eax",
            "|/ imul %eax, %edx",
            "6 75.00 6 24.00 || inc %eax <== hottest",
            "|\\ jne <+0x4> # loop with 75.0% of self",
            "| js <+0x43>",
            "12 48.00 | call <leaf>",
            "5 20.00 | call *%rax",
            "5 20.00 -> leaf",
            "\\ jg <+0x2> # loop with 100.0% of self",
            "test %eax, %eax",
            "je <+0x43>",
            "nop",
            "... 42 instructions"])

    def test_a_jump_back_from_a_rare_case_is_no_loop(self) -> None:
        self.assertEqual(self.rows("-i", "main", "-t0")[-2:], ["vpternlogd $0xfe, %ymm17, %ymm18, %ymm19", "jmp <+0x1a>"])

    def test_stripped_code(self) -> None:
        named = instructions(self.opstack("--format=asm", "-t0"))
        self.call("strip", "app")
        self.perf_of(self.binary.path, *self.stacks)
        stripped = instructions(self.opstack("--format=asm", "-t0"))
        self.assertEqual(stripped.keys(), named.keys())
        self.assertIn(f"<app+{self.binary.address('leaf', 0):#x}>", stripped[self.binary.address("joined", 0)])

    def test_other_views_by_instruction(self) -> None:
        session = Session(self.dir / "session")
        session.stacks([([(str(self.binary.path), key) for key in keys], count) for keys, count in self.stacks])
        for profile in ("perf.data", "session"):
            totals = self.report(profile, "--group-by=instruction").by("total", "name", "function", "address")
            self.assertEqual({(name, function, int(address, 16)): total for (name, function, address), total in totals.items()}, {
                (f"{function}+{into:#x}", function, self.binary.address(function, into)): total
                for function, into, total in (("main", 2, 2), ("main", 7, 6), ("main", 13, 12), ("main", 18, 5), ("leaf", 0, 17))})
        self.assertEqual(self.folded("perf.data", "--group-by=instruction", "--focus=leaf"), {"main+0xd;leaf+0x0": 12, "main+0x12;leaf+0x0": 5})

    def test_only_instructions_have_their_form(self) -> None:
        binary = self.compile("app", {"bad.c": "int main(int c)\n{\n\tswitch (c) { case 100: return 5; }\n\tadd: return c + 1;\n}\n"}, "-g")
        self.perf_of(binary.path, ([binary.key("main", 0)], 1))
        listing = self.opstack("--format=asm", "-t0")
        self.assertRegex(listing, "case 100(?s:.*)add ?: return")
        self.assertEqual(list(instructions(listing)),
                         list(instructions("\n".join(binary.tool("objdump", "--no-show-raw-insn", "--disassemble=main")))))


class Images(Case):
    def test_a_long_stretch_without_symbols(self) -> None:
        image = Elf(stripped=True)
        image.section(".text", 0x401000, b"\xff\xc0" * 50000 + b"\x75\xfc" + b"\xff\xc0" * 50000)
        self.perf_of(image.save(self.dir / "app"), ([image.offset_of(0x401000 + 99998)], 1))
        self.assertRegex(self.opstack("--format=asm"), r"/ 41969e: inc %eax  <== hottest\n.*\\ 4196a0: jne 41969e")
        shown = list(instructions(self.opstack("--format=asm", "-t0")))
        self.assertEqual(shown, list(range(shown[0], 0x41969E + 2048, 2)))
        self.assertIn(0x41969E - shown[0], range(512, 1024))

    def test_instructions_far_from_any_symbol_start_where_a_pass_from_the_start_finds_them(self) -> None:
        """A pass that starts at a wrong byte of these falls into step late, or never."""
        rng, code, starts = random.Random(1), b"", []
        while len(code) < 300_000:
            for instruction in [rng.choice([b"\x90", b"\0\0", b"\xb8" * 5, b"\x48\xb8" * 5, b"\xe8\x90\x90\0\0"])] * rng.choice([1, 2, 3, 300]):
                starts.append(len(code))
                code += instruction
        image = Elf(stripped=True)
        image.section(".text", 0x401000, code)
        chosen = rng.sample(range(len(starts) - 1), 300)
        self.perf_of(image.save(self.dir / "app"), *(([image.offset_of(0x401000 + starts[n + 1] - 1)], 1) for n in chosen))
        selfs = self.report("--group-by=instruction", "-t0").by("self", "address")
        self.assertEqual({int(address, 16) - 0x401000 for address in selfs}, {starts[n] for n in chosen})

    def test_light_samples_between_functions_are_summed_up(self) -> None:
        image = Elf(stripped=True)
        image.section(".text", 0x401000, b"\xff\xc0" * 100_000)
        counts = {100: 1, 90_000: 2, 100_000: 1000, 100_002: 3, 100_100: 4, 190_000: 1}
        self.perf_of(image.save(self.dir / "app"), *(([image.offset_of(0x401000 + at)], count) for at, count in counts.items()))
        listing = self.opstack("--format=asm", "-t1")
        self.assertRegex(listing, r"\n +3 .*\.\.\. 2 sampled instructions\n(.*\n){5} +3 .*inc %eax\n(.*\n){3} +5 .*\.\.\. 2 sampled instructions\n")

    def test_calls_and_loops_on_each_machine(self) -> None:
        """A loop around a call of the next function."""
        for machine, layout, words, call in (((64, "<", elf.AARCH64), "4I", (0xD503201F, 0x94000003, 0x54FFFFC1, 0xD65F03C0), "bl"),
                                             ((32, "<", elf.ARM), "4I", (0xE1A00000, 0xEB000001, 0x1AFFFFFC, 0xE12FFF1E), "bl"),
                                             ((32, ">", elf.ARM), "4I", (0xE1A00000, 0xEB000001, 0x1AFFFFFC, 0xE12FFF1E), "bl"),
                                             ((64, ">", elf.PPC64), "4I", (0x60000000, 0x4800000D, 0x4082FFF8, 0x4E800020), "bl"),
                                             ((64, ">", elf.S390), "4I", (0xB9040011, 0xA7E50006, 0xA774FFFC, 0x07FE0707), "bras %r14,"),
                                             ((32, "<", elf.I386), "4I", (0x90909090, 0x000007E8, 0x90F57500, 0x909090C3), "call")):
            image = Elf(*machine)
            image.section(".text", 0x1000, struct.pack(machine[1] + layout, *words) * 2)
            image.symbol("first", 0x1000, 16)
            image.symbol("next", 0x1010, 16)
            self.perf_of(image.save(self.dir / "app"), ([image.key("first", 4)], 1))
            self.assertRegex(self.opstack("--format=asm"),
                             rf"/ 1000: (?s:.*)\| 1004: {call} 1010 <next>  <== hottest\n.*\\ 100\w: .* 1000 <first>  # loop")

    @x86_64_only
    def test_a_module_names_what_it_will_call(self) -> None:
        self.write("net.c", 'void printk(void);\nstatic __attribute__((noinline, section(".text.unlikely"))) void rare(void) { printk(); }\n'
                            "void poll(void) { printk(); rare(); }\n")
        (self.dir / "root/lib/modules/1").mkdir(parents=True)
        self.call("gcc", "-g", "-c", "-fno-pic", "-o", "root/lib/modules/1/net.ko", "net.c")
        Session(self.dir / "session", Layout(0x11, 88)).samples("net", {4: 1}, kernel=True)
        self.assertRegex(self.opstack("session", "-Rroot", "--format=asm"),
                         r"net.c:3\n(?s:.*) 4: call <printk>  <== hottest\n.* 9: call \w+ <rare>\n")

    def test_a_kernel_from_its_file_or_its_core(self) -> None:
        slide, code = 0x200000, b"\x90\xe8\x0a\0\0\0\xc3".ljust(32, b"\xcc")
        recording = Recording()
        recording.map_kernel(KERNEL + slide, 32)
        recording.sample(KERNEL + slide + 1, mode=pd.KERNEL)
        self.write("perf.data/data", recording.to_file())
        kernel = Elf()
        kernel.section(".text", KERNEL, code)
        symbols = (("_text", 0), ("first", 0), ("next", 16), ("_etext", 32))
        for name, at in symbols:
            kernel.symbol(name, KERNEL + at, 16, elf.NOTYPE if name[0] == "_" else elf.FUNC)
        self.assertIn(f"{KERNEL + 1:x}: call {KERNEL + 16:x} <next>", self.opstack("--format=asm", "--vmlinux", kernel.save(self.dir / "vmlinux")))
        self.write("perf.data/kcore_dir/kallsyms", "".join(f"{KERNEL + slide + at:x} T {name}\n" for name, at in symbols))
        self.assertRegex(self.opstack("--format=asm"), r"first\+0x1\nNo instructions: .*--kcore")
        core = Elf()
        core.section(".text", KERNEL + slide, code)
        self.write("perf.data/kcore_dir/kcore", core.to_bytes()[:16] + b"\4" + core.to_bytes()[17:])
        self.assertRegex(self.opstack("--format=asm"), rf"{KERNEL + slide + 1:x}: call \w+ <next>")

    def test_what_has_no_code_says_so(self) -> None:
        self.write("in", "main;work 3\n")
        self.assertIn("No instructions: the profile has only its name", self.opstack("in", "--format=asm"))
        self.assertIn("No lines", self.opstack("in", "--format=source"))
        self.assertIn("[hidden]", self.opstack("in", "--format=source", "--hide=."))
        self.perf_of("/gone", ([0x1234], 1))
        self.assertRegex(self.opstack("--format=asm"), r"gone\+0x1234\nNo instructions: ")
        self.assertNotIn("Look inside", self.opstack() + self.opstack("in"))


class AllOfLibc(Case):
    def compare(self, path: Path) -> None:
        """Every instruction is at one of objdump's, except just after padding and data, where objdump may lose step."""
        if not path.exists() and not os.environ.get("CI"):
            self.skipTest(f"{path} is not installed")
        binary = Binary(path.resolve())
        theirs = instructions("\n".join(binary.tool("objdump", "-dz", "-j.text", "--no-show-raw-insn")))
        unsure = {address + i for address, text in theirs.items() for i in range(64 if text.startswith(".long") else 16 * text.startswith("nop"))}
        sampled = [address for address, text in theirs.items() if address not in unsure and text[0] != "."][::4]
        recording = Recording()
        recording.mmap(binary.path)
        for address in sampled:
            recording.sample(BASE + binary.offset_of(address))
        ours = instructions(self.opstack(recording.save(self.dir / "perf.data"), "--format=asm", "-t0", "--no-source"))
        section = range(min(theirs), max(theirs))
        self.assertEqual([hex(address) for address in ours.keys() - theirs.keys() - unsure if address in section], [])
        self.assertEqual(set(sampled) - ours.keys(), set())
        self.assertGreater(len(ours), 0.95 * len(theirs))

    @x86_64_only
    def test_x86_64(self) -> None:
        self.compare(Path("/lib/x86_64-linux-gnu/libc.so.6"))

    def test_i386(self) -> None:
        self.compare(Path("/usr/i686-linux-gnu/lib/libc.so.6"))

    def test_aarch64(self) -> None:
        self.compare(Path("/usr/aarch64-linux-gnu/lib/libc.so.6"))

    def test_powerpc(self) -> None:
        self.compare(Path("/usr/powerpc-linux-gnu/lib/libc.so.6"))

    def test_powerpc64le(self) -> None:
        self.compare(Path("/usr/powerpc64le-linux-gnu/lib/libc.so.6"))

    def test_s390x(self) -> None:
        self.compare(Path("/usr/s390x-linux-gnu/lib/libc.so.6"))

    @needs("ld.lld")
    def test_arm_and_thumb(self) -> None:
        """In the stripped library, objdump cannot tell the two from each other and from data."""
        self.call("ld.lld", "-o", "libc", "--whole-archive", "/usr/arm-linux-gnueabihf/lib/libc.a", "--unresolved-symbols=ignore-all",
                  "-z", "muldefs", "--noinhibit-exec", status=None)
        self.compare(self.dir / "libc")
