#!/usr/bin/env python3
"""Runs each valid test of a corpus through the pipeline of its own RUN line, and audits the result.

LLVM's tests are right but for a few, so a `behaviour-differs` is a fault of the audit unless it is
listed in run_lines_confirmed.txt. Exits 1 on any other, or if too many functions are unchecked.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# Options that decide what the passes do. The others only say what to print, or where.
KEPT = re.compile(r"--?(mtriple|mattr|mcpu|data-layout|aa-pipeline|force-vector-\w+|force-target-[\w-]+|unroll-[\w-]+|slp-[\w-]+)=")


def first_run(text: str) -> tuple[str, list[str]] | None:
    """The pipeline and the options of the first RUN line that gives the file itself to `opt`."""
    lines = re.sub(r"\\\n; *RUN:", " ", text)
    for command in re.findall(r"^; *RUN: *opt (.*)", lines, re.M):
        try:
            words = shlex.split(command)
        except ValueError:
            continue
        words = words[: words.index("|")] if "|" in words else words
        pipelines = [word.split("=", 1)[1] for word in words if re.match(r"--?passes=.", word)]
        if pipelines and any(word in ("%s", "<%s") for word in words):
            return pipelines[0], [word for word in words if KEPT.match(word)]
    return None


def preview(irlens: Path, opt: str, file: Path, run: tuple[str, list[str]]) -> dict[str, Any] | None:
    """The report, or None if this `opt` refuses the pipeline or the file."""
    command = [str(irlens.resolve()), "preview", str(file.resolve()), "--opt", opt, "--format", "json", f"--passes={run[0]}"]
    command += [f"--opt-arg={word}" for word in run[1]]
    # Some passes write files where they run.
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, capture_output=True, cwd=folder)
    if done.returncode not in (0, 1, 2) or b"panicked" in done.stderr:
        sys.exit(f"irlens crashed on {file}: {done.stderr.decode(errors='replace')}")
    return json.loads(done.stdout) if done.stdout.strip() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("irlens", type=Path)
    parser.add_argument("corpus", type=Path, help="a folder with a verdicts.tsv")
    parser.add_argument("names", nargs="*", help="only these files of the corpus")
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--every", type=int, default=1, help="take every Nth test")
    parser.add_argument("--most-unchecked", type=float, default=4, help="in percent")
    options = parser.parse_args()

    rows = (line.split("\t") for line in (options.corpus / "verdicts.tsv").read_text().splitlines())
    names = options.names or [row[0] for row in rows if row[1] == "valid"]
    runs = ((name, first_run((options.corpus / name).read_text(errors="replace"))) for name in names)
    tests = [(name, run) for name, run in runs if run][:: options.every]
    listed = Path(__file__).with_name("run_lines_confirmed.txt").read_text().splitlines()
    confirmed = {tuple(line.split()[:2]) for line in listed if not line.startswith("#")}

    refused = functions = unchecked = partial = alarms = 0
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(lambda test: preview(options.irlens, options.opt, options.corpus / test[0], test[1]), tests)
        for (name, run), report in zip(tests, reports):
            if report is None:
                refused += 1
                continue
            functions += report["checked"] + len(report["unchecked"]) + len(report.get("partial", []))
            unchecked += len(report["unchecked"])
            partial += len(report.get("partial", []))
            for entry in report["unchecked"]:
                print("unchecked", name, entry["function"], entry["reason"], sep="\t", flush=True)
            for finding in report["findings"]:
                if finding["code"] == "behaviour-differs" and (name, finding["function"]) not in confirmed:
                    alarms += 1
                    print("differs", name, finding["function"], run[0], finding["message"], sep="\t", flush=True)
    print(f"{len(tests)} tests, {refused} refused; {functions} functions, {partial} partial, {unchecked} unchecked; {alarms} unconfirmed warnings")
    return int(alarms > 0 or functions == 0 or 100 * unchecked > options.most_unchecked * functions)


if __name__ == "__main__":
    sys.exit(main())
