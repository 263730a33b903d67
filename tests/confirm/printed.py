"""Reads a module just as LLVM 22 prints it, with every value named."""

import re
from dataclasses import dataclass
from typing import Iterator

NAME = r'(?:"[^"]*"|[-\w$.]+)'
TYPE_START = re.compile(rf"(?:void|ptr|half|bfloat|float|double|x86_fp80|fp128|i\d+|metadata)\b|%{NAME}|[<\[{{]")
Blocks = dict[str, list[str]]


def depths(text: str) -> Iterator[tuple[int, str, int]]:
    """Each character outside quotes, with its index and the depth of brackets after it."""
    depth = 0
    for match in re.finditer(r'"[^"]*"|.', text, re.S):
        depth += (match[0] in "([{<") - (match[0] in ")]}>")
        yield match.start(), match[0], depth


def split(text: str) -> list[str]:
    commas = [at for at, character, depth in depths(text) if character == "," and depth == 0]
    parts = (text[start + 1 : end].strip() for start, end in zip([-1, *commas], [*commas, len(text)]))
    return [part for part in parts if part]


def bracketed(text: str) -> int:
    """The length of the bracketed part that `text` starts with."""
    return next(at for at, _, depth in depths(text) if depth == 0) + 1


def typed(text: str) -> tuple[str, str]:
    """The first type in `text`, past any flags and attributes, and what follows it."""
    while not (match := TYPE_START.match(text := text.lstrip())):
        word = re.match(r'"[^"]*"|[^\s(]+', text)
        if not word:
            raise ValueError(f"no type in `{text}`")
        text = text[word.end() :]
        text = text[bracketed(text) :] if text.startswith("(") else text
    end = bracketed(text) if match[0] in "<[{" else match.end()
    return text[:end], text[end:].strip()


@dataclass
class Record:
    text: str
    kind: str
    operands: list[tuple[str, str]]
    variable: str
    expression: list[str]
    inlined_at: str | None


class Module:
    def __init__(self, text: str) -> None:
        self.text = text
        self.nodes = dict(re.findall(r"^(![\w.]+) = (.*)", text, re.M))
        self.groups = dict(re.findall(r"^attributes (#\d+) = (.*)", text, re.M))
        self.headers = {it[1].strip('"'): it[0] for it in re.finditer(rf"^de(?:fine|clare) [^@]*@({NAME}).*", text, re.M)}
        bodies = re.finditer(rf"^define [^@]*@({NAME}).*?^}}\n", text, re.M | re.S)
        self.functions = {it[1].strip('"'): it[0] for it in bodies}

    def field(self, node: str | None, name: str) -> str | None:
        match = re.search(rf'[( ]{name}: ("[^"]*"|[^,)]+)', self.nodes.get(node or "", ""))
        return match[1].strip('"') if match else None

    def attributes(self, line: str) -> str:
        return " ".join(self.groups.get(group, "") for group in re.findall(r"#\d+", line))

    def parameters(self, function: str) -> list[str]:
        rest = re.split(rf"@{NAME}", self.headers[function], maxsplit=1)[1]
        return [it for it in split(rest[1 : bracketed(rest) - 1]) if it != "..."]

    def position(self, location: str | None) -> list[tuple[str | None, str | None]]:
        """The line and column of a location, and of each call that it is inlined at."""
        own = self.field(location, "line"), self.field(location, "column")
        return [own, *self.position(self.field(location, "inlinedAt"))] if location else []

    def record(self, line: str) -> Record:
        kind, _, rest = line.strip().removeprefix("#dbg_").partition("(")
        location, variable, expression, *others = split(rest[:-1])
        listed = split(location[len("!DIArgList(") : -1]) if location.startswith("!DIArgList") else [location]
        operands = [("i8", "poison") if it.startswith("!") else typed(it) for it in listed]
        elements = split(expression[len("!DIExpression(") : -1])
        return Record(line, kind, operands, variable, elements, self.field(others[-1], "inlinedAt"))

    def records(self, function: str, variable: str) -> list[Record]:
        if function not in self.functions:
            raise ValueError(f"@{function} is not defined")
        lines = re.findall(r"^ +#dbg_(?!label).*", self.functions[function], re.M)
        return [it for it in map(self.record, lines) if (self.field(it.variable, "name") or "") == variable]

    def anchors(self, function: str, variable: str) -> str:
        """A line that lists the variable's instances, so that they are known after renumbering."""
        pairs = dict.fromkeys((it.variable, it.inlined_at or it.variable) for it in self.records(function, variable))
        return f"!instances = !{{{', '.join(node for pair in pairs for node in pair)}}}\n"

    def instances(self) -> list[tuple[str, str | None]]:
        nodes = re.findall(r"!\d+", self.nodes["!instances"])
        return [(it, None if at == it else at) for it, at in zip(nodes[::2], nodes[1::2])]

    def is_in_scope(self, instance: tuple[str, str | None], location: str | None) -> bool:
        while location and self.field(location, "inlinedAt") != instance[1]:
            location = self.field(location, "inlinedAt")
        scope = self.field(location, "scope")
        while scope and scope != self.field(instance[0], "scope") and "DILexicalBlock" in self.nodes[scope]:
            scope = self.field(scope, "scope")
        return scope is not None and scope == self.field(instance[0], "scope")

    def bits(self, variable: str) -> int:
        ty = self.field(variable, "type")
        while ty and not self.field(ty, "size") and "pointer" not in (self.field(ty, "tag") or ""):
            ty = self.field(ty, "baseType")
        return int(self.field(ty, "size") or 64)

    def blocks(self, function: str) -> Blocks:
        """The lines of each block, with each instruction on one line."""
        body = re.sub(r"\n(?= {4,}[^ #]|  \])", " ", self.functions[function])
        blocks: Blocks = {}
        for line in body.splitlines()[1:-1]:
            if label := re.match(rf"({NAME}):", line):
                lines = blocks["%" + label[1]] = []
            elif line.strip():
                lines.append(line.strip())
        return blocks


def predecessors(blocks: Blocks) -> dict[str, list[str]]:
    """Of the blocks that the entry reaches, in the order of a search from it."""
    order = [next(iter(blocks))]
    found: dict[str, list[str]] = {order[0]: []}
    for block in order:
        for target in re.findall(rf"label (%{NAME})", blocks[block][-1]):
            order += [] if target in found else [target]
            found.setdefault(target, []).append(block)
    return found


def dominators(blocks: Blocks) -> dict[str, set[str]]:
    edges = predecessors(blocks)
    sets = {block: set(edges) if sources else {block} for block, sources in edges.items()}
    while True:
        sizes = sum(map(len, sets.values()))
        for block, sources in edges.items():
            if sources:
                sets[block] = set.intersection(*(sets[source] for source in sources)) | {block}
        if sizes == sum(map(len, sets.values())):
            return sets
