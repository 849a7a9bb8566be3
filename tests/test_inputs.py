"""Getting at an input's bytes: compression, encodings, pipes, failures, and kinds that are not read."""
from __future__ import annotations

import gzip
import io
import lzma
import os
import socket
import struct
import subprocess
import tarfile
import time
from typing import Callable

from lib.elf import Elf
from lib.harness import OPSTACK, Case, Report
from lib.perfdata import BASE, Recording

BOTH = {"a;b": 1, "a;c": 99}


def zstd(data: bytes) -> bytes:
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


class Bytes(Case):
    def test_every_member_of_a_compressed_file_is_read(self) -> None:
        skipped = b"\x5e\x2a\x4d\x18\4\0\0\0abcd"
        ways: list[tuple[Callable[[bytes], bytes], bytes, bytes]] = [
            (gzip.compress, b"", b""), (gzip.compress, b"", bytes(8)), (lzma.compress, b"", bytes(8)), (zstd, b"", b""), (zstd, skipped, skipped)]
        for pack, before, between in ways:
            self.write("in", before + pack(b"a;b 1\n") + between + pack(b"a;c 99\n") + between)
            self.assertEqual((self.folded("in"), self.report("in").kinds), (BOTH, set()))

    def test_utf16_in_either_order(self) -> None:
        for encoding in ("utf-16-le", "utf-16-be"):
            text = "\ufeffa;b 1\r\na;\u00e9\U0001f525 99\r\n".encode(encoding)
            for data in (text, gzip.compress(text)):
                self.assertEqual(self.folded(self.write("in", data)), {"a;b": 1, "a;\u00e9\U0001f525": 99})
            self.assertIn("damaged-input", self.report(self.write("in", text + b"a")).kinds)
            self.write("classes", "\ufeffmine b\n".encode(encoding))
            self.assertEqual(self.report("in", "--classes=classes").selfs, {"mine": 1, "other": 99})
            self.write("list", "\ufeffffffffff81000000 T work\n".encode(encoding))
            self.assertEqual(self.folded("-", "--kallsyms=list", stdin=b"0xffffffff81000004 1"), {"work": 1})

    def test_an_input_that_would_block_has_not_ended(self) -> None:
        source, sink = os.pipe()
        os.set_blocking(source, False)
        with subprocess.Popen([OPSTACK, "-", "--format=folded"], stdin=source, stdout=subprocess.PIPE) as running:
            for line in (b"a;b 1\n", b"a;c 99\n"):
                os.write(sink, line)
                time.sleep(0.1)
            os.close(sink)
            self.assertEqual(running.communicate()[0], b"a;b 1\na;c 99\n")
        os.close(source)

    def test_an_output_that_would_block_gets_everything(self) -> None:
        text = "".join(f"a;f{n:05} 1\n" for n in range(50_000))
        source, sink = os.pipe()
        os.set_blocking(sink, False)
        with subprocess.Popen([OPSTACK, self.write("in", text), "--format=folded"], stdout=sink), open(source) as reading:
            os.close(sink)
            time.sleep(0.2)
            self.assertEqual(reading.read(), text)

    def test_a_failed_read_is_reported(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            with ours:
                ours.sendall(b"a;b 1\n")
                theirs.sendall(b"closing with this unread resets the connection")
            done = subprocess.run([str(OPSTACK), "-", "--format=json"], stdin=theirs.fileno(), capture_output=True, check=True)
        report = Report(done.stdout.decode())
        self.assertEqual((report.samples, report.kinds), (1, {"unreadable-input"}))

    def test_an_empty_input_among_others_adds_nothing(self) -> None:
        for nothing in (b"", b"\n", gzip.compress(b"")):
            report = self.report(self.write("idle", nothing), self.write("busy", "a;b 4\n"))
            self.assertEqual((report.samples, report.kinds), (4, {"empty-profile"}))

    def test_compressed_images_hold_no_descriptors(self) -> None:
        image, recording = Elf().text(0x1000, ["work"]), Recording()
        for number in range(40):
            recording.mmap(self.write(f"z{number}", gzip.compress(image.to_bytes())), BASE + (number << 24))
            recording.sample(BASE + (number << 24) + image.key("work"))
        recording.save(self.dir / "perf.data")
        self.assertEqual(self.output("sh", "-c", "ulimit -n 32; opstack -j1 --format=folded"), "work 40\n")

    def test_other_tools_files_are_refused_with_their_kind_and_a_cure(self) -> None:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            tar.add(self.write("perf.data", "x"), "perf.data")
        files: list[tuple[str | bytes, str]] = [
            *((struct.pack(f"{order}5{word}", 0, 3, 0, 10000, 0), "gperftools.*-proto") for order in "<>" for word in "IQ"),
            ("heap profile: 1: 8 [1: 8] @ heap_v2/524288\n1: 8 [1: 8] @ 0x401000\n", "heap profile.*-proto"),
            ("goroutine profile: total 4\n1 @ 0x42 0x43\n", "Go.*-proto"),
            ("\n\n              unix`i86_mwait+0xd\n              unix`idle+0x114\n             1523\n", "DTrace.*stackcollapse"),
            ("# Samples: 9\n# Overhead  Command  Symbol\n  9.00%  app  [.] f\n", "perf report.*perf script"),
            ('{"nodes":[{"id":1}], "x": 1', "JSON"), (b"FLR\0\0\2", "Flight Recorder"), (archive.getvalue(), "tar archive.*unpack")]
        for data, message in files:
            self.assertRegex(self.refusal(self.write("in", data)), message)
