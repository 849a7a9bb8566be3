"""Writes pprof's profile.proto, as other writers do."""
from __future__ import annotations


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, *parts: int | bytes) -> bytes:
    """One number, or the bytes of the parts."""
    if isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0])
    body = b"".join(part for part in parts if isinstance(part, bytes))
    return varint(number << 3 | 2) + varint(len(body)) + body


class Pprof:
    """Each of TYPES is `name/unit`. In a stack, `;` is a call and `+` an inlined one."""

    def __init__(self, *types: str) -> None:
        self.strings = [""]
        self.fields = [field(1, field(1, self.string(name)), field(2, self.string(unit))) for name, unit in (t.split("/") for t in types)]
        self.functions: dict[str, int] = {}
        self.locations: dict[str, int] = {}

    def string(self, text: str) -> int:
        if text not in self.strings:
            self.strings.append(text)
        return self.strings.index(text)

    def set(self, number: int, value: str | int) -> Pprof:
        self.fields.append(field(number, self.string(value) if isinstance(value, str) else value))
        return self

    def function(self, name: str) -> int:
        if name not in self.functions:
            self.functions[name] = len(self.functions) + 1
            self.fields.append(field(5, field(1, self.functions[name]), field(2, self.string(name))))
        return self.functions[name]

    def location(self, names: str) -> int:
        if names not in self.locations:
            lines = [field(4, field(1, self.function(name))) for name in reversed(names.split("+"))]
            self.locations[names] = len(self.locations) + 1
            self.fields.append(field(4, field(1, self.locations[names]), *lines))
        return self.locations[names]

    def add(self, stack: str, *values: int, labels: dict[str, str | int] | None = None) -> Pprof:
        ids = b"".join(varint(self.location(names)) for names in reversed(stack.split(";")))
        notes = [field(3, field(1, self.string(key)), field(2, self.string(value)) if isinstance(value, str) else field(3, value))
                 for key, value in (labels or {}).items()]
        self.fields.append(field(2, field(1, ids), field(2, b"".join(map(varint, values))), *notes))
        return self

    def data(self, backwards: bool = False) -> bytes:
        strings = [field(6, text.encode()) for text in self.strings]
        return b"".join(strings + self.fields[::-1] if backwards else self.fields + strings)
