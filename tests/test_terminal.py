"""Colour, width and progress on a terminal, and --help."""
from __future__ import annotations

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios

from lib.harness import OPGPROF, OPSTACK, Case


class Terminal(Case):
    def on_terminal(self, command: str, **environment: str) -> str:
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        variables = {**self.environment, "TERM": "xterm", "NO_COLOR": "", **environment}
        text = b""
        with subprocess.Popen(command, shell=True, cwd=self.dir, env=variables, stdout=theirs, stderr=theirs):
            os.close(theirs)
            try:
                while data := os.read(ours, 65536):
                    text += data
            except OSError:  # how a terminal says that its other end is closed
                os.close(ours)
        return text.decode()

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

    def test_several_events_fit(self) -> None:
        self.write("in", "".join(f"a 5 1.5: {event}: 10 {'long' * 40} (/a)\n" for event in ("cycles", "L1-dcache-load-misses", "faults")))
        for view in ("flat", "calls", "tree"):
            text = self.on_terminal(f"opstack in --event=cycles,L1-dcache-load-misses,faults --format={view}", NO_COLOR="1")
            self.assertRegex(text, r"\n cycles L1-dc..  faults(.*\n)* 100.00  100.00  100.00 ")
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_progress_after_a_second(self) -> None:
        self.assertRegex(self.on_terminal("(sleep 1.6; echo a 1) | opstack - -ln"), r"^\ropstack: reading.*\r\x1b\[K.* 1 100.00")
        self.assertEqual(self.call("sh", "-c", "(sleep 1.2; echo a 1) | opstack -").stderr, b"")

    def test_help_opens_with_examples(self) -> None:
        for tool in (OPSTACK, OPGPROF):
            text = self.output(tool, "--help")
            self.assertTrue(text.startswith("Examples:\n"))
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            self.assertEqual(self.output(tool, "-?"), text)
            self.assertRegex(self.output(tool, "-v"), rf"^{tool.name} \d")
