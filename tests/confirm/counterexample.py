"""Reads the `counterexample` of a finding in irlens's JSON as numbers that a driver can use."""

import re
import struct
from dataclasses import dataclass
from typing import Iterable

# Where the made-up objects lie. The range is free in a Linux process, so a driver can map it.
OBJECTS, OBJECT_BYTES = 1 << 44, 1 << 20


@dataclass(frozen=True, order=True)
class Word:
    """A number, added to the address of `symbol` if there is one."""

    symbol: str
    number: int


@dataclass
class Outcome:
    """What one call returns, stores or throws. A callee without side effects has `call` 0."""

    kind: str
    callee: Word
    call: int
    value: Word
    size: int
    # Where it stores: behind this argument, from 1.
    argument: int | None
    offset: int | None


class Counterexample:
    def __init__(self, data: dict, symbols: Iterable[str]) -> None:
        self.symbols = sorted(symbols)
        self.arguments: list[list[str]] = [it.strip("{}").split(", ") for it in data["arguments"]]
        self.held: dict[Word, tuple[int, Word]] = {}
        self.outcomes: list[Outcome] = []
        for it in data["assumptions"]:
            size = ((it["bits"] or 0) + 7) // 8
            value = self.word(it["value"] or "0", size)
            for subject in self.words(it["subject"]):
                if it["kind"] == "holds":
                    self.held.setdefault(subject, (size, value))
                else:
                    self.outcomes.append(Outcome(it["kind"], subject, it["call"] or 0, value, size, it["argument"], it["offset"]))

    def words(self, text: str, size: int = 8) -> list[Word]:
        """All that `text` may mean: none for poison or a stack slot, and several for a name cut short."""
        base, offset = re.fullmatch(r"(.+?)((?<!e)[-+]\d+|(?<=e)(?<!\de)[-+]\d+)?", text).groups("0")
        if base.startswith("@"):
            name = base[1:].strip('"')
            is_meant = lambda it: it.startswith(name[:-1]) if name.endswith("…") else it == name
            return [Word(it, int(offset)) for it in self.symbols if is_meant(it)]
        if base.startswith("object"):
            return [Word("", OBJECTS + int(base[6:]) * OBJECT_BYTES + int(offset))]
        if re.fullmatch(r"-?\d+|0x\w+|null|false|true", text):
            return [Word("", int({"null": "0", "false": "0", "true": "1"}.get(text, text), 0))]
        try:
            return [Word("", int.from_bytes(struct.pack("<f" if size == 4 else "<d", float(text)), "little"))]
        except (ValueError, OverflowError):
            return []

    def word(self, text: str, size: int = 8) -> Word:
        return next(iter(self.words(text, size)), Word("", 0))

    def memory(self) -> list[tuple[Word, int, Word]]:
        """The address, size and value of what memory holds."""
        return [(place, size, value) for place, (size, value) in sorted(self.held.items())]
