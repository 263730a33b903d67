"""Runs inside gdb, for lines.py: types `step` until `subject` returns, and notes each stop."""

import json

import gdb

MOST_STEPS = 400


def place() -> list[int] | None:
    """The line, then those of the calls that it is inlined at. None outside `subject`."""
    frame, lines = gdb.newest_frame(), []
    while frame.type() == gdb.INLINE_FRAME:
        lines.append(frame.find_sal().line)
        frame = frame.older()
    return [*lines, frame.find_sal().line] if frame.function() else None


def record(path: str) -> None:
    for setting in ("language c", "auto-solib-add off", "displaced-stepping off", "startup-with-shell off"):
        gdb.execute(f"set {setting}")
    gdb.execute("handle SIGVTALRM stop")
    signals, stops = [], []
    gdb.events.stop.connect(lambda event: isinstance(event, gdb.SignalEvent) and signals.append(event))
    gdb.execute("tbreak *subject")
    gdb.execute("run")
    while len(stops) < MOST_STEPS and not signals and gdb.selected_thread() and (here := place()):
        stops.append(here)
        # From code without a line, `step` would run to the return.
        gdb.execute("step" if here[0] else "nexti", to_string=True)
    with open(path, "w") as out:
        json.dump({"stops": [it for it in stops if it[0]], "returned": len(stops) < MOST_STEPS and not signals}, out)
