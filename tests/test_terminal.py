"""Colour, width, progress and the pager on a terminal, and --help."""
from __future__ import annotations

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

from lib.harness import OPGPROF, OPSTACK, Case


class OnTerminal(Case):
    def on_terminal(self, command: str, **environment: str) -> str:
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        variables = {**self.environment, "TERM": "xterm", "NO_COLOR": "", "PAGER": "cat", **environment}
        text = b""
        with subprocess.Popen(command, shell=True, cwd=self.dir, env=variables, stdout=theirs, stderr=theirs):
            os.close(theirs)
            try:
                while data := os.read(ours, 65536):
                    text += data
            except OSError:  # how a terminal says that its other end is closed
                os.close(ours)
        return text.decode()


class Terminal(OnTerminal):
    def test_colour_only_on_a_terminal(self) -> None:
        self.write("in", "main;work 1\n")
        self.assertIn("\x1b[31m", self.on_terminal("opstack in"))
        self.assertNotIn("\x1b", self.on_terminal("opstack in", NO_COLOR="1") + self.opstack("in"))
        self.assertIn("name a file", self.on_terminal("opstack in --format=png"))

    def test_columns_fit(self) -> None:
        self.both_inputs({";".join(["main", *(f"lib{n}_" + "long" * 40 for n in range(30))]): 1, "main": 2})
        for words in ("", "-l", "--format=tree", "--format=paths", "-f", "--base=perf.data", "--format=timeline", "--format=asm"):
            lines = re.sub(r"\x1b\[\d+m", "", self.on_terminal(f"opstack perf.data {words}")).splitlines()
            self.assertLessEqual(max(map(len, lines)), 80, (words, max(lines, key=len)))

    def test_a_narrow_column_keeps_the_function_s_own_name(self) -> None:
        for scope in "::", ".", "/":
            self.write("in", scope.join(["some_scope"] * 9 + ["Parser", "parse 1\n"]))
            name = self.on_terminal("opstack in -ln", NO_COLOR="1").split()[-1]
            self.assertRegex(name, r"^\.\.some_scope.*Parser\W+parse$")
            for option in "-i", "--focus":
                self.assertIn("100.00", self.opstack("in", "-ln", option, name))
        self.write("in", f"<{'scope::' * 9}Map as core::iter::Iterator>::next 1\n")
        self.assertIn(" ..Map as core::iter::Iterator>::next\r", self.on_terminal("opstack in -ln", NO_COLOR="1"))

    def test_wide_characters_line_up(self) -> None:
        def width(text: str) -> int:
            return sum(0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) == "W") for letter in text)

        images = ("图书馆.so", "plain.so", "e\u0301te\u0301.so", "图" * 15 + ".so")
        self.write("in", "".join(f"a 5 1.5: cycles: 10 f{'数' * 30 * n} (/{image})\n" for n, image in enumerate(images)))
        for text in self.opstack("in", "-ln"), self.on_terminal("opstack in -ln", NO_COLOR="1"):
            self.assertEqual(len({width(line[:line.index(" f")]) for line in text.splitlines()}), 1, text)
        self.assertIn(max(map(width, text.splitlines())), (79, 80))

    def test_several_events_fit(self) -> None:
        self.write("in", "".join(f"a 5 1.5: {event}: 10 {'long' * 40} (/a)\n" for event in ("cycles", "L1-dcache-load-misses", "faults")))
        for view in ("flat", "calls", "tree"):
            text = self.on_terminal(f"opstack in --event=cycles,L1-dcache-load-misses,faults --format={view}", NO_COLOR="1")
            self.assertRegex(text, r"\n cycles L1-dc..  faults(.*\n)* 100.00  100.00  100.00 ")
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_progress_after_a_second(self) -> None:
        self.assertRegex(self.on_terminal("(sleep 1.6; echo a 1) | opstack - -ln"), r"^\ropstack: reading.*\r\x1b\[K.* 1 100.00")
        self.assertEqual(self.call("sh", "-c", "(sleep 1.2; echo a 1) | opstack -").stderr, b"")

    def test_the_everyday_options_fit_on_one_screen(self) -> None:
        text = self.opstack("--help")
        screen = text[:text.index("\n\n", text.index("Everyday options:"))]
        self.assertLessEqual(len(screen.splitlines()), 23)
        for option in "--run", "--format", "--output", "--event", "--focus", "--show", "--sort", "--base":
            self.assertIn(option, screen)
        self.assertNotRegex(screen, "(?i)oprofile|xen")
        for view in self.refusal("--format=?", status=2).split("one of ")[1].strip().split(", "):
            self.assertRegex(text, rf"\b{view}\b")

    def test_help_opens_with_examples(self) -> None:
        for tool in (OPSTACK, OPGPROF):
            text = self.output(tool, "--help")
            self.assertTrue(text.startswith("Examples:\n"))
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            self.assertEqual(self.output(tool, "-?"), text)
            self.assertRegex(self.output(tool, "-v"), rf"^{tool.name} \d")


class Pager(OnTerminal):
    def rows(self, count: int, name: str = "in") -> None:
        self.write(name, "".join(f"f{n} 1\n" for n in range(count)))

    def is_paged(self, words: str, **environment: str) -> bool:
        return "paged " in self.on_terminal(f"opstack {words}", **{"PAGER": "sed 's/^/paged /'", **environment})

    def test_only_what_does_not_fit(self) -> None:
        self.rows(23, "short")
        self.rows(24)
        self.write("wide", "a" * 80 * 23 + " 1\n")
        for words in "in -ln", "in --format=json", "wide --format=folded", "--help":
            self.assertTrue(self.is_paged(words), words)
        for words in "short -ln", "in --no-pager", "in | cat", "in -o out", "--help --no-pager":
            self.assertFalse(self.is_paged(words), words)

    def test_which_one(self) -> None:
        self.rows(30)
        self.assertFalse(self.is_paged("in", OPSTACK_PAGER=""))
        self.assertTrue(self.is_paged("in", OPSTACK_PAGER="X=1 sed 's/^/paged /'", PAGER="false"))
        self.write("bin/less", '#!/bin/sh\necho "less $LESS"\n').chmod(0o755)
        command = f"env -u PAGER PATH=bin {OPSTACK} in"
        self.assertEqual([self.on_terminal(command), self.on_terminal(command, LESS="-S")], ["less FRX\r\n", "less -S\r\n"])
        self.assertNotIn("less", self.on_terminal(command, TERM="dumb"))

    def test_it_gets_what_the_terminal_would(self) -> None:
        self.write("in", "".join(f"main;{'long' * 40}{n} 1\n" for n in range(3000)))
        self.assertEqual(self.on_terminal("opstack in -t0", PAGER="sleep 0.2; cat"), self.on_terminal("opstack in -t0 --no-pager"))

    def test_a_missing_one_loses_nothing(self) -> None:
        self.rows(30)
        plain = self.on_terminal("opstack in")
        self.assertEqual(self.on_terminal(f"env -u PAGER PATH=/none {OPSTACK} in"), plain)
        message, rest = self.on_terminal("opstack in", PAGER="no-such-pager -R").split("\r\n", 1)
        self.assertEqual((rest, "cannot run the pager 'no-such-pager -R'" in message), (plain, True))

    def test_the_status_is_the_report_s(self) -> None:
        self.rows(9000)
        self.rows(100, "old")
        self.assertEqual(self.on_terminal("opstack in -t0; echo $?", PAGER="exit 5"), "0\r\n")
        self.assertRegex(self.on_terminal("opstack --base=old in -t0 --fail-above=1; echo $?", PAGER="sleep 0.2; echo left"),
                         r"^left\r\nopstack: Gate failed.*\n3\r\n$")

    def test_an_interrupt_waits_for_it(self) -> None:
        for count in 30, 9000:
            self.rows(count)
            # A shell's background job, as the tests may be, inherits an ignored SIGINT.
            text = self.on_terminal("env --default-signal=INT opstack in -t0; echo $?",
                                    PAGER="read -r line; kill -INT $PPID; sleep 0.2; cat >/dev/null; echo left")
            self.assertEqual(text, "left\r\n130\r\n")
