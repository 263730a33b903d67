#!/usr/bin/env python3
"""Shows the warnings of `irlens blame --save FOLDER --format json` in gdb.

usage: debugger.py REPORT [FINGERPRINT...]

Both versions are compiled with a driver that plays the counterexample. A warning is seen if, at the
line that it names and after as many calls, gdb prints its true value in the first version and its
wrong value in the second. Exits with 1 unless all were seen.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from confirm import header, output
from counterexample import Counterexample
from native import build, tool


@dataclass
class Step:
    """One machine instruction, before it runs."""

    file: str | None
    line: int
    instruction: str
    calls: int
    values: dict[str, list[int | str]]


def steps(
    text: str, function: str, counterexample: dict, expressions: list[str], level: str = "-O0", lines: list[int] | None = None
) -> list[Step]:
    """What gdb shows on the way through `function`, or at its `lines`. An expression is a variable or a field of one."""
    with tempfile.TemporaryDirectory() as folder:
        program, log = Path(folder, "program"), Path(folder, "steps.json")
        build(text, function, counterexample, program, level)
        script, command = Path(__file__).with_name("gdb_steps.py"), f"python record({expressions!r}, {lines!r}, {str(log)!r})"
        tool("gdb", "-nx", "-batch", "-readnow", "-iex", "set auto-load off", "-x", script, "-ex", command, program)
        return [Step(**it) for it in json.loads(log.read_text())]


def at_line(run: list[Step], at: dict) -> dict[int, list[int | str]]:
    """The values shown at the line of `at`, by the number of calls so far."""
    found: dict[int, list[int | str]] = {}
    for step in run:
        if step.instruction.startswith(("call", "jmp")) or not at["instruction"].startswith("call @"):
            found.setdefault(step.calls, []).extend(step.values[at["subject"]])
    return found


def sight(finding: dict) -> str | None:
    example, test = finding["counterexample"], Path(finding["test"]).read_text()
    at = example and example["at"]
    if not (at and at["source"] and finding["variable"]):
        raise ValueError("it names no variable at a line")
    passes, _, function, _ = header(test)
    reader = Counterexample(example, [])
    spellings = lambda text: {text, *(it.number for it in reader.words(text or "poison"))}
    # At -O0 the back end moves least, but it also drops the most locations.
    truths, wrongs, after, lines = {}, {}, output(test, *passes), [at["source"]["line"]]
    for level in ("-O0", "-O1"):
        for found, text in ((truths, test), (wrongs, after)):
            for calls, values in at_line(steps(text, function, example, [at["subject"]], level, lines), at).items():
                found[calls] = found.get(calls) or values
        for calls, values in wrongs.items():
            true = set(truths.get(calls, []))
            wrong = set(values) - true
            # Memory that was never written may hold anything.
            wrong &= spellings(example["actual"]) if example["actual"] else wrong
            if wrong and true & spellings(example["expected"]):
                place = f"{Path(at['source']['file']).name}:{at['source']['line']}"
                return f"at {place} `{at['subject']}` is {example['expected']}, and {example['actual'] or wrong.pop()} after the pass (llc {level})"
    return None


def verdict(finding: dict) -> str:
    try:
        evidence = sight(finding)
        return f"seen in gdb: {evidence}" if evidence else "not seen in gdb"
    except (ValueError, subprocess.TimeoutExpired) as error:
        return f"not run in gdb: {error}"


def main(report: str, *fingerprints: str) -> int:
    status = 0
    for finding in json.loads(Path(report).read_text())["findings"]:
        if finding["test"] and (not fingerprints or finding["fingerprint"] in fingerprints):
            outcome = verdict(finding)
            status |= not outcome.startswith("seen")
            print(f"{finding['test']}: {outcome}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
