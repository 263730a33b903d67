"""Run by gdb: prints what it shows for each variable, at breakpoints and in the frames of calls.

JOB is JSON: `file`, the `lines` to stop on, the most `hits` at each address, and `throughout`,
which stops all along each line rather than where `break` does.
"""

import collections
import json
import os

import gdb

job = json.loads(os.environ["JOB"])
seen, last_line, hits = {}, {}, collections.Counter()
JUNK = 0x5A5A5A5A5A5A5A5A
UNSET = 0xAAAAAAAAAAAAAAAA  # What -ftrivial-auto-var-init=pattern leaves.
CONSTANTS = (gdb.SYMBOL_LOC_CONST, gdb.SYMBOL_LOC_CONST_BYTES)
NUMBERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_FLT)


def numbers(value, path=""):
    """The fields that two builds must agree on. An address is only judged when it is junk, or near null."""
    kind = value.type.strip_typedefs()
    if kind.code != gdb.TYPE_CODE_STRUCT and value.is_optimized_out:
        return
    if kind.code in NUMBERS:
        is_unset = kind.code == gdb.TYPE_CODE_INT and int(value) % 256**kind.sizeof == UNSET % 256**kind.sizeof
        yield path, "unset" if is_unset else repr(float(value)) if kind.code == gdb.TYPE_CODE_FLT else str(int(value))
    elif kind.code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF):
        address = int(value if kind.code == gdb.TYPE_CODE_PTR else value.referenced_value().address)
        yield path, "junk" if abs(address - JUNK) < 4096 else str(address) if address < 4096 else "address"
    elif kind.code == gdb.TYPE_CODE_STRUCT:
        for field in kind.fields():
            if hasattr(field, "bitpos") and not field.artificial:
                yield from numbers(value[field], f"{path}.{field.name}")


def read(symbol, frame):
    """Whether any of it is lost, and the numbers that are shown."""
    try:
        value = symbol.value(frame)
        text = value.format_string(raw=True, deref_refs=False, static_members=False, max_elements=16)
        return "<optimized out>" in text, list(numbers(value))
    except gdb.MemoryError:
        return False, [("", "junk")]
    except gdb.error:
        return True, []


def record(moment, line, frame, only_known=False):
    variables = seen.setdefault((moment, line), {})
    block, names = frame.block(), set()
    while True:
        for symbol in block:
            is_data = symbol.is_variable or symbol.is_argument or symbol.addr_class in CONSTANTS
            if is_data and symbol.name not in names:
                names.add(symbol.name)
                if only_known and symbol.name not in variables:
                    continue
                entry = variables.setdefault(symbol.name, {"lost": False, "shown": False, "values": set()})
                is_lost, values = read(symbol, frame)
                entry["lost"] |= is_lost
                entry["shown"] |= not is_lost or bool(values)
                # Until its declaration has run, a variable has no true value.
                if symbol.is_argument or symbol.line < line:
                    entry["values"].update(values)
        if block.function:
            return
        block = block.superblock


class Watcher(gdb.Breakpoint):
    def __init__(self, place, line):
        super().__init__(place)
        self.line = line

    def stop(self):
        frame = gdb.newest_frame()
        if self.line:
            record("breakpoint", self.line, frame)
            if job["throughout"]:
                # A line's last instruction often makes its assignment, which only the next stop sees.
                record("breakpoint", last_line.get(frame.name(), self.line), frame, only_known=True)
                last_line[frame.name()] = self.line
        in_call = False
        # The true values have their own stop in `look`, and need no others.
        for _ in range(0 if job["throughout"] and self.line else 12):
            in_call |= frame.type() != gdb.INLINE_FRAME
            frame = frame.older()
            if frame is None:
                break
            place = frame.find_sal()
            is_ours = place.symtab and os.path.basename(place.symtab.filename) == job["file"]
            if in_call and is_ours and frame.type() != gdb.TAILCALL_FRAME:
                record("call", place.line, frame)
        address = gdb.newest_frame().pc()
        hits[address] += 1
        return hits[address] == job["hits"]


def addresses(line):
    """Where `break` goes, unless the line has no code and it would go to another."""
    place = f"{job['file']}:{line}"
    try:
        if "starts at address" not in gdb.execute(f"info line {place}", to_string=True):
            return set()
    except gdb.error:
        return set()
    probe = gdb.Breakpoint(place, internal=True)
    found = {location.address for location in probe.locations}
    probe.delete()
    return found


def run(watchers):
    hits.clear()
    at_address = collections.defaultdict(list)
    for watcher in watchers:
        for location in watcher.locations:
            at_address[location.address].append(watcher)
    gdb.execute("run > /dev/null", to_string=True)
    while gdb.selected_inferior().pid:
        address = gdb.newest_frame().pc()
        assert hits[address] == job["hits"], "the program has crashed"
        for watcher in at_address[address]:
            for location in watcher.locations:
                location.enabled &= location.address != address
        gdb.execute("continue", to_string=True)
    for watcher in watchers:
        watcher.delete()


gdb.execute("set breakpoint always-inserted on")
gdb.execute("set print frame-arguments none")
gdb.execute("starti > /dev/null", to_string=True)
lines = {line: found for line in job["lines"] if (found := addresses(line))}
watchers = [Watcher("look", None)] if gdb.lookup_global_symbol("look") else []
if job["throughout"]:
    tables = {id(s.symtab): s.symtab for line in lines for s in gdb.decode_line(f"{job['file']}:{line}")[1]}
    rows = {(row.pc, row.line) for table in tables.values() for row in table.linetable() if row.line in lines}
    # Before the end of its prologue, a function's variables are not in place.
    starts = {line: min(found) for line, found in lines.items()}
    run(watchers + [Watcher(f"*{pc}", line) for pc, line in rows if pc >= starts[line]])
    lines = {}
# The frame that gdb shows depends on the breakpoint, so two at one address go in different runs.
while lines:
    taken = set()
    for line in list(lines):
        if taken.isdisjoint(lines[line]):
            taken |= lines.pop(line)
            watchers.append(Watcher(f"{job['file']}:{line}", line))
    run(watchers)
    watchers = []
for (moment, line), variables in seen.items():
    for name, entry in variables.items():
        row = dict(entry, moment=moment, line=line, name=name, values=sorted(entry["values"]))
        print("SEEN", json.dumps(row))
print("DONE")
