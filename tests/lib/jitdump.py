"""Writes jitdumps."""
from __future__ import annotations

import struct

V8 = 0xdeadbeef


class Dump:
    def __init__(self, pid: int = 1, order: str = "<", padding: int = 0, flags: int = 0) -> None:
        self.pid, self.order, self.count = pid, order, 0
        self.data = self.pack("6I2Q", 0x4A695444, 1, 40, 62, padding, pid, 0, flags)

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def add(self, kind: int, time: int, body: bytes) -> None:
        self.data += self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, name: str, start: int, code: bytes = b"\x90" * 16, time: int = 0) -> int:
        """Returns the code's number."""
        self.count += 1
        self.add(0, time, self.pack("II4Q", self.pid, self.pid, start, start, len(code), self.count) + name.encode() + b"\0" + code)
        return self.count

    def move(self, number: int, old: int, new: int, time: int) -> None:
        self.add(1, time, self.pack("II5Q", self.pid, self.pid, new, old, new, 16, number))

    def lines(self, start: int, *rows: tuple[int, int, bytes]) -> None:
        """Each row is an offset, a line and a file."""
        entries = b"".join(self.pack("QII", start + offset, line, 0) + file + b"\0" for offset, line, file in rows)
        self.add(2, 0, self.pack("QQ", start, len(rows)) + entries + bytes(-len(entries) % 8))

    def frame(self, code_size: int, size: int) -> None:
        """Says that the next code has SIZE bytes below its return address."""
        common = self.pack("II", 20, 0) + b"\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0"
        own = self.pack("IIiI", 16, 28, -(32 + (code_size + 7) // 8 * 8), code_size) + bytes([0, 0x0e, size + 8, 0])
        tables = common + own + bytes(4 + 20)
        self.add(4, 0, self.pack("3Q", len(tables), 20, 0) + tables)
