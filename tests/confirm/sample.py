#!/usr/bin/env python3
"""Measures how many warnings of a hunt hold up.

usage: sample.py COUNT SEED IN_GDB REPORT...

Draws from the warnings of `irlens blame --save FOLDER --format json`, and confirms each. They also go
to gdb, in the order drawn, until IN_GDB have been seen there.
"""

import json
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import confirm
import debugger


def main(count: str, seed: str, in_gdb: str, *reports: str) -> None:
    warnings = [it for report in reports for it in json.loads(Path(report).read_text())["findings"] if it["test"]]
    drawn = random.Random(seed).sample(warnings, min(int(count), len(warnings)))
    totals: Counter[str] = Counter()

    def tell(warning: dict, outcome: str) -> None:
        totals[outcome.split(":")[0]] += 1
        print(f"{warning['test']}: {warning['message']}\n  {outcome}", flush=True)

    with confirm.compiled_runtime() as runtime, ThreadPoolExecutor(3) as pool:
        judge = lambda it: confirm.verdict(Path(it["test"]).read_text(), runtime, it["counterexample"])
        for warning, outcome in zip(drawn, pool.map(judge, drawn)):
            tell(warning, outcome)
    for warning in drawn:
        if warning["counterexample"] and totals["seen in gdb"] < int(in_gdb):
            tell(warning, debugger.verdict(warning))
    print(f"{len(drawn)} of {len(warnings)}:", dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
