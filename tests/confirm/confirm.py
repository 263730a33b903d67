#!/usr/bin/env python3
"""Confirms findings of `irlens reduce` and `irlens blame --save` without irlens.

usage: confirm.py TEST...

A record that does not dominate is turned into a real use, for LLVM's verifier to judge. For a wrong
value, both versions get calls that report each record, and run under `lli` on random inputs, after
those of the counterexample if sample.py gives one.
For a line, gdb steps through both versions on the counterexample.
Prints a line for each test, and exits with 1 unless all were confirmed.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from instrument import program
from lines import counterexample_of, sight
from printed import NAME, Module, bracketed, split, typed


def opt(text: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["opt-22", "-S", *arguments], input=text, capture_output=True, text=True)


def output(text: str, *arguments: str) -> str:
    result = opt(text, *arguments)
    if result.returncode != 0:
        raise ValueError(result.stderr.strip()[:300])
    return result.stdout


def escapes(module: Module, function: str, variable: str) -> int:
    """How many operands of the variable's records LLVM would not accept as operands of code."""
    text = module.text
    for line in {it.text for it in module.records(function, variable)}:
        record = module.record(line)
        uses = "".join(f"  freeze {ty} {value}\n" for ty, value in record.operands if value[0] == "%")
        body = module.functions[function]
        edited = body.replace(line + "\n", uses + line + "\n")
        text, module.functions[function] = text.replace(body, edited), edited
    names = iter(range(1 << 30))
    text = re.sub(r"^  freeze ", lambda _: f"  %.use{next(names)} = freeze ", text, flags=re.M)
    return opt(text, "-disable-output").stderr.count("Instruction does not dominate all uses")


def result(text: str, function: str, arguments: list[str]) -> str:
    """What LLVM's folding makes of a call with these integer arguments."""
    head, _, rest = Module(text).headers[function].partition(f"@{function}")
    ty, parameters = typed(head.removeprefix("define"))[0], split(rest[1 : bracketed(rest) - 1])
    passed = ", ".join(f"{typed(it)[0]} {value}" for it, value in zip(parameters, arguments, strict=True))
    caller = f"define {ty} @.caller() {{\n%r = call {ty} @{function}({passed}) alwaysinline\nret {ty} %r\n}}\n"
    folded = output(text + caller, "-passes=always-inline,function(sccp,simplifycfg,instsimplify)")
    return Module(folded).functions[".caller"].splitlines()[-2].split(",")[0].strip()


def header(test: str) -> tuple[list[str], str, str, str]:
    """The arguments for opt, and the code, function and variable of the finding."""
    pattern = r"^; RUN: opt (.*?) (?:-S|<) %s.*?^; \w+\[(.*?)\].*?^; in @(.*?)(?:, `(.*?)`)?$"
    found = re.search(pattern, test, re.M | re.S)
    if not found:
        raise ValueError("it does not start as a test of irlens does")
    return shlex.split(found[1]), found[2], found[3], found[4] or ""


def confirm(test: str, runtime: Path, counterexample: dict | None) -> str | None:
    """The evidence, if there is any."""
    passes, code, function, variable = header(test)
    if len(passes) != 1 or not passes[0].startswith("-passes="):
        raise ValueError("its RUN line gives opt more than a pipeline")
    if code == "dbg-variance":
        results = [output(output(test, *strip, *passes), "-strip-debug") for strip in ([], ["-strip-debug"])]
        return "the code differs without debug info" if results[0] != results[1] else None

    if code in ("dbg-line-wrong", "dbg-line-lost"):
        return sight(output(test), output(test, *passes), function, counterexample or counterexample_of(test), code == "dbg-line-lost")

    if code == "behaviour-differs":
        quoted = re.search(r"^; warning.*?: with [^(]*\(([-\w, ]*)\), ", test, re.M)
        if not quoted:
            raise ValueError("its counterexample has more than arguments")
        # Poison may be anything, and folding would choose what hides the fault.
        versions = output(test), output(test, *passes).replace("[ poison,", "[ zeroinitializer,")
        was, now = (result(it, function, split(quoted[1])) for it in versions)
        is_folded = "%" not in was + now and was.startswith("ret ") and "poison" not in was
        return f"`{was}` becomes `{now}`" if is_folded and was != now else None

    before = Module(output(test, "-passes=instnamer"))
    before = Module(output(before.text + before.anchors(function, variable)))
    after = Module(output(output(before.text, *passes), "-passes=instnamer"))
    if code == "dbg-dominance":
        had, has = (escapes(module, function, variable) for module in (before, after))
        # More of them might be mere copies of those that were there.
        return f"LLVM's verifier rejects {has} operands, and none before" if has and not had else None

    parameters = [re.findall(rf"%{NAME}(?=[,)])", module.headers[function]) for module in (before, after)]
    if not set(parameters[1]) <= set(parameters[0]):
        raise ValueError("the pass gave the function other parameters")
    command = ["lli-22", "-O0", f"--extra-object={runtime}", "-"]
    text = program(before, after, function, variable, counterexample)
    run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    if run.returncode != 0:
        raise ValueError(run.stderr.strip()[:300])
    return run.stdout.strip() or None


def verdict(test: str, runtime: Path, counterexample: dict | None = None) -> str:
    try:
        evidence = confirm(test, runtime, counterexample)
        return f"confirmed: {evidence}" if evidence else "not confirmed"
    except (ValueError, subprocess.TimeoutExpired) as error:
        return f"could not be run: {error}"


@contextmanager
def compiled_runtime() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        runtime, source = Path(folder, "runtime.o"), Path(__file__).with_name("runtime.c")
        subprocess.run(["clang-22", "-O2", "-fPIC", "-c", source, "-o", runtime], check=True)
        yield runtime


def main() -> int:
    status = 0
    with compiled_runtime() as runtime:
        for path in sys.argv[1:]:
            outcome = verdict(Path(path).read_text(), runtime)
            status |= not outcome.startswith("confirmed")
            print(f"{path}: {outcome}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
