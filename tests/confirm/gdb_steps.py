"""Runs inside gdb, for debugger.py: notes what is shown at the instructions of `subject`."""

import json
import re

import gdb

MOST_STEPS = 60
NUMBERS = gdb.TYPE_CODE_INT, gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_CHAR


def shown(symbol: gdb.Symbol, fields: list[str]) -> int | str | None:
    try:
        value = symbol.value(gdb.newest_frame())
        for field in fields:
            value = value[int(field) if value.type.strip_typedefs().code == gdb.TYPE_CODE_ARRAY else field]
        if value.is_optimized_out:
            return None
        code = value.type.strip_typedefs().code
        if code == gdb.TYPE_CODE_FLT:
            return repr(float(value))
        return int(value) if code in NUMBERS else str(value)
    except gdb.MemoryError:
        return "unreadable"
    except gdb.error:
        return None


def values(pc: int, expression: str) -> list[int | str]:
    """Of each variable of that name in scope, in the function and in those inlined into it."""
    name, *fields = re.findall(r"[^.\[\]]+", expression)
    block, found = gdb.block_for_pc(pc), []
    while block and not block.is_static:
        found += [shown(it, fields) for it in block if it.name == name]
        block = block.superblock
    return [it for it in found if it is not None]


class Watch(gdb.Breakpoint):
    """Stepping would stop at every instruction, which takes far longer."""

    def __init__(self, pc: int, step: dict, expressions: list[str], steps: list[dict]) -> None:
        super().__init__(f"*{pc}", internal=True)
        self.pc, self.step, self.expressions, self.steps = pc, step, expressions, steps

    def stop(self) -> bool:
        calls = int(gdb.parse_and_eval("*(unsigned long *)&calls"))
        self.steps.append(self.step | {"calls": calls, "values": {it: values(self.pc, it) for it in self.expressions}})
        return len(self.steps) >= MOST_STEPS


def record(expressions: list[str], lines: list[int] | None, path: str) -> None:
    gdb.execute("set language c")
    gdb.execute("set auto-solib-add off")
    gdb.execute("handle SIGVTALRM stop")
    gdb.execute("set displaced-stepping off")
    gdb.execute("set breakpoint always-inserted on")
    gdb.execute("set auto-load libthread-db off")
    gdb.execute("set startup-with-shell off")
    own, steps = gdb.block_for_pc(int(gdb.parse_and_eval("(unsigned long)&subject"))), []
    if own is None:
        raise gdb.GdbError("the function has no debug info")
    while not own.superblock.is_static:
        own = own.superblock
    for instruction in gdb.selected_inferior().architecture().disassemble(own.start, own.end - 1):
        place = gdb.find_pc_line(instruction["addr"])
        if lines is None or place.line in lines:
            step = {"file": place.symtab and place.symtab.filename, "line": place.line, "instruction": instruction["asm"]}
            Watch(instruction["addr"], step, expressions, steps)
    gdb.execute("run")
    with open(path, "w") as out:
        json.dump(steps, out)
