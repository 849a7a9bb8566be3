"""Writes OProfile sessions of any version and machine."""
from __future__ import annotations

import struct
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Layout:
    version: int = 0x13
    size: int = 72
    mtime_at: int = 40
    mtime_size: int = 8
    order: str = "<"


# Version, header size, and the place and width of the time stamp.
LAYOUTS = [
    (0x8, 128, 40, 4), (0x8, 136, 40, 8), (0x9, 64, 36, 4), (0x9, 72, 40, 4), (0x9, 72, 40, 8),
    (0x10, 64, 36, 4), (0x10, 72, 40, 4), (0x10, 72, 40, 8), (0x10, 80, 40, 8), (0x10, 76, 36, 4),
    (0x10, 88, 40, 4), (0x10, 88, 40, 8), (0x11, 76, 36, 4), (0x11, 88, 40, 4), (0x11, 88, 40, 8),
    (0x12, 80, 36, 8), (0x12, 88, 40, 8), (0x13, 64, 36, 8), (0x13, 72, 40, 8),
]


def sample_file(layout: Layout, entries: dict[int, int], period: int = 1000, kernel: bool = False,
                callee_kernel: bool = False, mtime: int = 0) -> bytes:
    header, order, first = bytearray(layout.size), layout.order, layout.version == 0x8
    struct.pack_into(order + "4sI", header, 0, b"DAE\n", layout.version)
    struct.pack_into(order + "I", header, 24 if first else 8, 0 if period else 4)
    struct.pack_into(order + "I", header, 28 if first else 20, period)
    struct.pack_into(order + ("B" if first else "I"), header, 8 if first else 24, kernel)
    struct.pack_into(order + ("QI" if layout.mtime_size == 8 else "II"), header, layout.mtime_at, mtime, callee_kernel)
    slots, node = max(128, 1 << len(entries).bit_length()), struct.Struct(order + ("QII" if layout.version > 9 else "III"))
    nodes = b"".join(node.pack(key, count, 0) for key, count in [(0, 0), *entries.items()])
    return bytes(header) + struct.pack(order + "II24x", slots, len(entries) + 1) + nodes.ljust(slots * (node.size + 4), b"\0")


def marked(image: str | Path) -> str:
    """A path is a file, a name in braces stands as it is, and any other name is the kernel's."""
    text = str(image)
    return text if text[0] == "{" else "{root}" + text if text[0] == "/" else "{kern}/" + text


class Session:
    def __init__(self, top: Path, layout: Layout = Layout(), name: str = "current") -> None:
        self.top, self.layout, self.directory = top, layout, top / "samples" / name
        self.event, self.period, self.owner = "CYCLES", 1000, "all.all.all"

    def write(self, parts: str, entries: dict[int, int], kernel: bool, callee_kernel: bool, mtime: int) -> Path:
        path = self.directory / parts / f"{self.event}.{self.period}.0.{self.owner}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sample_file(self.layout, entries, self.period, kernel, callee_kernel, mtime))
        return path

    def samples(self, image: str | Path, entries: dict[int, int], app: str | Path | None = None,
                kernel: bool = False, mtime: int = 0) -> Path:
        return self.write(f"{marked(app or image)}/{{dep}}/{marked(image)}", entries, kernel, False, mtime)

    def arcs(self, caller: str | Path, callee: str | Path, entries: dict[tuple[int, int], int],
             app: str | Path | None = None, kernel: tuple[bool, bool] = (False, False)) -> Path:
        keys = {(a & 0xFFFFFFFF) << 32 | b & 0xFFFFFFFF: count for (a, b), count in entries.items()}
        return self.write(f"{marked(app or caller)}/{{dep}}/{marked(caller)}/{{cg}}/{marked(callee)}", keys, *kernel, 0)

    def stacks(self, stacks: list[tuple[list[tuple[str, int]], int]], app: str | None = None,
               kernel: bool = False) -> None:
        """Stores stacks of (image, key), leaf first, as the recorder does: as selfs and arcs."""
        selfs: dict[str, dict[int, int]] = {}
        arcs: dict[tuple[str, str], dict[tuple[int, int], int]] = {}
        for frames, count in stacks:
            own = selfs.setdefault(frames[0][0], {})
            own[frames[0][1]] = own.get(frames[0][1], 0) + count
            for (callee, to), (caller, origin) in zip(frames, frames[1:]):
                pairs = arcs.setdefault((caller, callee), {})
                pairs[origin, to] = pairs.get((origin, to), 0) + count
        for image, entries in selfs.items():
            self.samples(image, entries, app, kernel)
        for (caller, callee), pairs in arcs.items():
            self.arcs(caller, callee, pairs, app, (kernel, kernel))
