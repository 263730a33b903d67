"""Steps through both versions of a function in gdb, to see whether one stops on a line that the other does not."""

import json
import re
import tempfile
from itertools import groupby
from pathlib import Path

from native import build, tool
from printed import split


def stops(text: str, function: str, counterexample: dict, level: str) -> tuple[list[list[int]], bool]:
    """Each stop as its line and those of its inlined calls, and whether the function returned."""
    with tempfile.TemporaryDirectory() as folder:
        program, log = Path(folder, "program"), Path(folder, "stops.json")
        build(text, function, counterexample, program, level)
        script, command = Path(__file__).with_name("gdb_lines.py"), f"python record({str(log)!r})"
        # Without the C library's debug info, `step` goes over its functions.
        settings = "-iex", "set auto-load off", "-iex", "set debug-file-directory"
        tool("gdb", "-nx", "-batch", "-readnow", *settings, "-x", script, "-ex", command, program)
        run = json.loads(log.read_text())
        return [place for place, _ in groupby(run["stops"])], run["returned"]


def counterexample_of(test: str) -> dict:
    """The counterexample in the header of a test, which may have only arguments and an outermost line."""
    found = re.search(r"^; (?:warning|info).*?: with [^(]*\(([-\w., ]*)\), a debugger .* (?:never|has line) (\d+)", test, re.M)
    if not found:
        raise ValueError("its counterexample has more than arguments")
    return {"arguments": split(found[1]), "assumptions": [], "stepping": {"line": {"line": int(found[2]), "calls": []}}}


def sight(before: str, after: str, function: str, counterexample: dict, is_lost: bool) -> str | None:
    """Only the second version stops on a wrong line, and only the first on a lost one."""
    line = counterexample["stepping"]["line"]
    # gdb keeps 16 bits of the line of an inlined call.
    place = [line["line"], *(it % (1 << 16) for it in line["calls"])]
    was, returned = stops(before, function, counterexample, "-O0")
    now, returns = stops(after, function, counterexample, "-O0")
    has, lacks, is_whole = (was, now, returns) if is_lost else (now, was, returned)
    if place not in has or place in lacks or not is_whole:
        return None
    now_lines, old_lines = (", ".join(str(it[0]) for it in run) for run in (now, was))
    return f"gdb steps through lines {now_lines}, and before the pass {old_lines}"
