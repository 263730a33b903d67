"""Builds a program that calls one function as a counterexample says, with a stub for each callee.

The function's code and debug info go to `llc` as they are, so a debugger sees what a user would.
For x86-64 Linux.
"""

import re
import subprocess
from pathlib import Path

from counterexample import OBJECT_BYTES, OBJECTS, Counterexample, Word
from printed import Module, typed

# The audit computes these, so a counterexample does not say what they return.
COMPUTED = set("memcpy memmove memset memcmp bcmp memchr strlen strcmp strncmp strchr strcpy malloc calloc".split())
FLOATS = {"float": 4, "double": 8}
PRELUDE = f"""
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
typedef unsigned long word;
typedef struct {{ word at[2]; }} pair;
word calls;
static void put(word address, word value, word size) {{ memcpy((void *)address, &value, size); }}
#define AS(type, bits) ((union {{ word from; type to; }}){{bits}}.to)
#define PARAMETERS word a, word b, word c, word d, word e, word f
static void start(void) {{
  // Past the place that a counterexample is about, the function may never end.
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{.it_value.tv_usec = 200000}}, 0);
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  mmap((void *){OBJECTS}, 4096ul * {OBJECT_BYTES}, PROT_READ | PROT_WRITE, flags, -1, 0);
}}
"""


def tool(*command: str | Path, text: str = "") -> str:
    run = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", timeout=120)
    if run.returncode != 0:
        raise ValueError(f"{command[0]}: {run.stderr.strip()[:300]}")
    return run.stdout


class Driver:
    """The C half of the program. Symbols get new names, so that none clashes with the C library's."""

    def __init__(self, module: Module, function: str, data: dict, symbols: dict[str, str]) -> None:
        self.module, self.function, self.symbols = module, function, symbols
        self.example = Counterexample(data, symbols)
        self.names = {it: f"symbol{index}" for index, it in enumerate(symbols)} | {function: "subject"}
        callees = dict.fromkeys(it.callee for it in self.example.outcomes)
        self.pointers = {it: f"pointer{index}" for index, it in enumerate(callees) if not it.symbol}

    def word(self, word: Word) -> str:
        if word in self.pointers:
            return f"(word){self.pointers[word]}"
        return (f"(word){self.names[word.symbol]} + " if word.symbol else "") + f"{word.number % (1 << 64)}ul"

    def stub(self, name: str, callee: Word) -> tuple[str, str]:
        """Its head and its body."""
        ty = typed(self.module.headers.get(callee.symbol, "void"))[0]
        own = [it for it in self.example.outcomes if it.callee == callee]
        body, results = "static word call; pair result = {0}; calls++, call++;\n", {}
        for index, it in enumerate(own):
            if it.kind == "throws":
                raise ValueError("a callee throws")
            if it.kind == "stores":
                if it.argument > 6:
                    raise ValueError("a callee stores through an argument that is passed on the stack")
                place = f"{'abcdef'[it.argument - 1]} + {it.offset}"
                body += f"if (call == {it.call}) put({place}, {self.word(it.value)}, {it.size});\n"
            else:
                results.setdefault(it.call or index + 1, []).append(self.word(it.value))
        body += "".join(f"if (call >= {call}) result = (pair){{{{{', '.join(it[:2])}}}}};\n" for call, it in results.items())
        if ty in FLOATS:
            return f"{ty} {name}(PARAMETERS)", body + "return AS(double, result.at[0]);"
        return f"pair {name}(PARAMETERS)", body + "return result;"

    def source(self) -> str:
        lines, stubs = [PRELUDE], [self.stub(name, it) for it, name in self.pointers.items()]
        for symbol, kind in self.symbols.items():
            if kind == "U" and symbol in self.module.headers:
                stubs.append(self.stub(self.names[symbol], Word(symbol, 0)))
            elif symbol != self.function:
                lines.append(f"{'_Alignas(64)' if kind == 'U' else 'extern'} char {self.names[symbol]}[4096];")
        types, arguments = [], []
        for parameter, leaves in zip(self.module.parameters(self.function), self.example.arguments):
            ty = typed(parameter)[0]
            for word in (self.word(self.example.word(it, FLOATS.get(ty, 8))) for it in leaves):
                types.append(ty if ty in FLOATS else "word")
                arguments.append(f"AS({types[-1]}, {word})")
        lines += [f"void subject({', '.join(types)});", *(f"{head};" for head, _ in stubs)]
        lines += [f"{head} {{\n{body}\n}}" for head, body in stubs]
        lines.append("int main(void) {\nstart();")
        lines += [f"put({self.word(place)}, {self.word(value)}, {size});" for place, size, value in self.example.memory()]
        return "\n".join([*lines, f"subject({', '.join(arguments)});\n}}\n"])


def build(text: str, function: str, counterexample: dict, program: Path, level: str = "-O0") -> None:
    """In `program` the function is the symbol `subject`, and `calls` counts the calls of stubs."""
    variables = ["--rglob=.*"] if re.search(r"^@.* (global|constant) ", text, re.M) else []
    alone = tool("llvm-extract-22", "-S", f"--func={function}", *variables, text=text)
    code = program.with_suffix(".o")
    tool("llc-22", level, "-relocation-model=pic", "-filetype=obj", "-o", code, text=alone)
    listed = (line.split() for line in tool("llvm-nm-22", "--extern-only", "--portability", code).splitlines())
    symbols = {name: kind for name, kind, *_ in listed if name not in COMPUTED and name != "_GLOBAL_OFFSET_TABLE_"}
    driver = Driver(Module(alone), function, counterexample, symbols)
    tool("llvm-objcopy-22", *(f"--redefine-sym={old}={new}" for old, new in driver.names.items()), code)
    tool("clang-22", "-w", "-no-pie", code, "-xc", "-", "-o", program, text=driver.source())
