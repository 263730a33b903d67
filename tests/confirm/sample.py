#!/usr/bin/env python3
"""Measures how many warnings of a hunt hold up.

usage: sample.py IRLENS COUNT SEED FOLDER...

Draws from the tests that `irlens blame --save` wrote, and confirms each as it is. Where the blind
search of confirm.py does not reach the fault, the test is reduced and tried again.
"""

import random
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from confirm import compiled_runtime, header, verdict


def judge(irlens: str, path: Path, runtime: Path) -> str:
    test = path.read_text()
    if verdict(test, runtime).startswith("confirmed"):
        return "confirmed as saved"
    arguments, code, function, variable = header(test)
    command = [irlens, "reduce", str(path), "--opt=opt-22", "-" + arguments[-1], f"--code={code}", f"--function={function}"]
    command += [f"--variable={variable}"] if variable else []
    reduced = subprocess.run(command, capture_output=True, text=True)
    if reduced.returncode != 0:
        print(shlex.join(command), reduced.stderr, file=sys.stderr)
        return "not reduced"
    path.with_suffix(".reduced").write_text(reduced.stdout)
    return "confirmed once reduced" if verdict(reduced.stdout, runtime).startswith("confirmed") else "not confirmed"


def main(irlens: str, count: str, seed: str, *folders: str) -> None:
    tests = sorted(path for folder in folders for path in Path(folder).glob("*.ll"))
    drawn = random.Random(seed).sample(tests, min(int(count), len(tests)))
    totals: Counter[str] = Counter()
    with compiled_runtime() as runtime, ThreadPoolExecutor(4) as pool:
        for path, outcome in zip(drawn, pool.map(lambda path: judge(irlens, path, runtime), drawn)):
            totals[outcome] += 1
            print(f"{path}: {outcome}", flush=True)
    print(f"{len(drawn)} of {len(tests)}:", dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
