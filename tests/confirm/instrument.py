"""Makes one program of two versions of a function, which tells runtime.c all that they do.

Arguments, memory and the results of calls come from the runtime, so any function can run.
"""

import re
import zlib

from counterexample import Counterexample, Word
from printed import NAME, Module, Record, bracketed, dominators, predecessors, split, typed

OPERATIONS = (
    "LLVM_arg constu consts plus_uconst deref_size LLVM_convert LLVM_extract_bits_sext LLVM_extract_bits_zext deref "
    "stack_value dup not neg swap plus minus mul div mod and or xor shl shr shra eq ne lt le gt ge"
).split()
IGNORED = ("experimental.noalias", "va_", "stackrestore", "prefetch", "invariant.end", "fake.use", "sideeffect")
DECLARATIONS = """
declare void @rt_main(ptr, ptr, ptr, ptr, i64, ptr, i64)
declare void @rt_constant(ptr, i64)
declare ptr @rt_input(i64, i64)
declare ptr @rt_slot(i64, i64)
declare ptr @rt_access(ptr, i64, i64)
declare void @rt_copy(ptr, ptr, i64)
declare void @rt_fill(ptr, i64, i64)
declare void @rt_lifetime(ptr)
declare void @rt_argument(i64, i64)
declare ptr @rt_call(i64, i64, i64)
declare i64 @rt_strlen(ptr)
declare i1 @rt_throws()
declare void @rt_require(i1 zeroext)
declare void @rt_block()
declare ptr @rt_operand(i64)
declare void @rt_record(i64, i64, i64, i64, ptr, i64)
declare void @rt_observe(i64)
declare void @rt_step(i64)
"""
KILL, VALUE, DECLARE = range(3)
INTEGER, POINTER, STORE = range(3)
GIVEN = ["argument", "holds", "returns", "stores", "throws"]
INDIRECT = 1


def size(ty: str) -> str:
    if re.fullmatch(r"i\d+", ty):
        return str((int(ty[1:]) + 7) // 8)
    return f"ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)"


def kind(ty: str) -> int:
    return POINTER if "ptr" in ty else INTEGER


def last_value(argument: str) -> str:
    """The value of an argument or a parameter, past its type and attributes."""
    rest = typed(argument)[1]
    while word := re.match(r"(?!getelementptr|inttoptr|ptrtoint|splat|sub|add)(align \d+|[a-z_]+)(?=[ (])", rest):
        rest = rest[word.end() :]
        rest = (rest[bracketed(rest) :] if rest.startswith("(") else rest).lstrip()
    return rest


class Version:
    def __init__(self, module: Module, before: Module, function: str, variable: str) -> None:
        self.module, self.before, self.is_after = module, before, module is not before
        self.parameters, self.blocks = module.parameters(function), module.blocks(function)
        self.instances = module.instances()
        known = (it for it in module.records(function, variable) if (it.variable, it.inlined_at) in self.instances)
        self.records = {it.text.strip(): it for it in known}
        self.lines: list[str] = []
        self.tables: list[str] = []

    def value(self, text: str) -> str:
        self.lines.append(f"%rt.{len(self.lines)} = {text}")
        return f"%rt.{len(self.lines) - 1}"

    def require(self, condition: str) -> None:
        """Ends a run of the first version that has poison or undefined behaviour."""
        if not self.is_after:
            self.lines.append(f"call void @rt_require(i1 {self.value(condition)})")

    def receive(self, name: str, ty: str, source: str, text: str) -> None:
        if ty == "i1":
            self.lines.append(f"{name} = trunc i8 {self.value(f'load i8, ptr {source}')} to i1")
        else:
            self.lines.append(f"{name} = load {ty}, ptr {source}, align 1")
        self.promises(name, ty, text)

    def promises(self, name: str, ty: str, text: str) -> None:
        node = re.search(r"!range (!\d+)", text)
        pattern = r"(?:range\(|^!{)i\d+ (-?\d+), (?:i\d+ )?(-?\d+)[)}]"
        if bounds := re.search(pattern, self.module.nodes[node[1]] if node else text):
            offset = self.value(f"sub {ty} {name}, {bounds[1]}")
            self.require(f"icmp ult {ty} {offset}, {self.value(f'sub {ty} {bounds[2]}, {bounds[1]}')}")
        if ty == "ptr" and re.search(r"nonnull|dereferenceable\(", text):
            self.require(f"icmp ne ptr {name}, null")

    def print(self, name: str) -> str:
        edges, dominating = predecessors(self.blocks), dominators(self.blocks)
        homes = {line.split(" = ")[0]: block for block, lines in self.blocks.items() for line in lines}
        ended = self.disagreements() if self.is_after else {}
        self.lines.append(".start:")
        for parameter in self.parameters:
            ty, own = typed(parameter)[0], last_value(parameter)
            key = zlib.crc32(own.encode())
            self.receive(own, ty, self.value(f"call ptr @rt_input(i64 {key}, i64 {kind(ty)})"), parameter)
        self.lines.append(f"br label {next(iter(self.blocks))}")
        for block, lines in self.blocks.items():
            phis = [line for line in lines if re.match(rf"%{NAME} = phi ", line)]
            self.lines += [block[1:] + ":", *map(plain, phis), "call void @rt_block()"]
            for record in ended.get(block, []):
                self.record(record, is_readable=False)
            defined = {line.split(" = ")[0] for line in phis}
            for line in lines[len(phis) :]:
                if record := self.records.get(line):
                    above = dominating.get(block, set()) - {block}
                    reaches = (it not in homes or it in defined or homes[it] in above for _, it in record.operands)
                    self.record(record, block in edges and all(reaches))
                elif not line.startswith("#dbg_"):
                    self.observe(line)
                    self.instruction(line)
                    defined.add(line.split(" = ")[0])
        return f"define void @{name}() {{\n" + "\n".join(self.lines) + "\n}\n" + "\n".join(self.tables) + "\n"

    def disagreements(self) -> dict[str, list[Record]]:
        """The parts of variables that a debugger loses at each join, since no phi merges them."""
        edges, ended = predecessors(self.blocks), {}
        part = lambda it: (it.variable, it.inlined_at, fragment(it.expression))
        parts = {part(it): it for it in self.records.values() if it.kind != "declare"}
        for key, sample in parts.items():
            last = {}
            for block in edges:
                for record in filter(None, map(self.records.get, self.blocks[block])):
                    if part(record) == key:
                        last[block] = (tuple(it for _, it in record.operands), tuple(record.expression))
            entering: dict[str, tuple | None] = {next(iter(edges)): None}
            for block in list(edges)[1:] * 8:
                leaving = {it: last.get(it, entering[it]) for it in edges[block] if it in entering}
                entering[block] = merged(self.blocks[block], leaving)
            for block, location in entering.items():
                if location is None and len(set(edges[block])) > 1:
                    ended.setdefault(block, []).append(sample)
        return ended

    def record(self, record: Record, is_readable: bool) -> None:
        offset, bits = fragment(record.expression) or (0, self.module.bits(record.variable))
        elements = record.expression[: -3 if fragment(record.expression) else None]
        codes = [code for element in elements for code in encoded(element)]
        is_defined = not any(re.search(r"\b(poison|undef)\b", it) for _, it in record.operands)
        how = DECLARE if record.kind == "declare" else VALUE
        if not (is_readable and is_defined) or None in codes or offset % 8 or len(record.operands) > 16:
            how, codes = KILL, []
        for index, (ty, value) in enumerate(record.operands if how != KILL else []):
            if ty == "i1":
                ty, value = "i8", self.value(f"zext i1 {value} to i8")
            elif codes and value.startswith("-") and ty in ("i8", "i16", "i32"):
                ty = "i64"
            self.lines.append(f"store {ty} {value}, ptr {self.value(f'call ptr @rt_operand(i64 {index})')}, align 1")
            if not codes and how == VALUE and re.fullmatch(r"i\d+", ty) and int(ty[1:]) < bits:
                self.record(record, is_readable=False)
                bits = int(ty[1:])
        table = f"@.expression.{self.is_after}.{len(self.tables)}"
        self.tables.append(f"{table} = private constant [{len(codes)} x i64] [{', '.join(f'i64 {it}' for it in codes)}]")
        instance = self.instances.index((record.variable, record.inlined_at))
        numbers = ", ".join(f"i64 {it}" for it in (instance, how, offset // 8, (bits + 7 * (how == KILL)) // 8))
        self.lines.append(f"call void @rt_record({numbers}, ptr {table}, i64 {len(codes)})")
        if not self.is_after:
            self.lines.append(f"call void @rt_observe(i64 {1 << instance & (1 << 63) - 1})")

    def observe(self, line: str) -> None:
        location = re.search(r"!dbg (!\d+)", line)
        is_seen = lambda it: not self.is_after or self.module.is_in_scope(it, location and location[1])
        seen = sum(1 << index for index, it in enumerate(self.instances[:63]) if is_seen(it))
        self.lines.append(f"call void @rt_observe(i64 {seen})")
        position = self.module.position(location and location[1])
        if position and position[0][0] != "0" and "@llvm.lifetime" not in line:
            self.lines.append(f"call void @rt_step(i64 {zlib.crc32(repr(position).encode())})")

    def instruction(self, line: str) -> None:
        match = re.match(rf"(?:(%{NAME}) = )?(?:\w*tail )?(\w+) ?(.*)", plain(line))
        assert match
        name, opcode, rest = match.groups()
        parts = split(rest)
        if opcode in ("call", "invoke"):
            self.call(name, rest, line)
        elif opcode == "alloca":
            self.lines.append(f"{name} = call ptr @rt_slot(i64 {zlib.crc32(name.encode())}, i64 {size(typed(rest)[0])})")
        elif opcode == "load":
            ty = typed(parts[0])[0]
            self.receive(name, ty, self.access(parts[1], ty, kind(ty)), line)
        elif opcode == "store":
            ty, value = typed(parts[0])
            self.lines.append(f"store {ty} {value}, ptr {self.access(parts[1], ty, STORE)}, align 1")
        elif opcode in ("atomicrmw", "cmpxchg"):
            address = "ptr " + typed(parts[0])[1]
            real = self.access(address, typed(parts[1])[0], INTEGER)
            self.lines.append(plain(line).replace(address, f"ptr {real}", 1))
        elif opcode in ("landingpad", "va_arg"):
            ty = typed(parts[-1] if opcode == "va_arg" else rest)[0]
            self.receive(name, ty, self.value(f"call ptr @rt_input(i64 0, i64 {kind(ty)})"), "")
        elif opcode in ("ret", "resume"):
            self.lines += ["call ptr @rt_call(i64 0, i64 1, i64 0)", "ret void"]
        elif opcode in ("unreachable", "indirectbr"):
            self.lines.append("call void @rt_require(i1 false)")
            self.lines.append(plain(line) if opcode == "indirectbr" else "ret void")
        else:
            self.lines.append(plain(line))
            self.guard(name, opcode, rest)

    def access(self, pointer: str, ty: str, how: int) -> str:
        address = re.sub(r" (syncscope\S*|unordered|monotonic|acquire|release|seq_cst)\b", "", pointer)
        return self.value(f"call ptr @rt_access({address}, i64 {size(ty)}, i64 {how})")

    def guard(self, name: str, opcode: str, rest: str) -> None:
        match = re.fullmatch(rf"([a-z ]*?) ?(i\d+) (%{NAME}|-?\w+)(?:, (%{NAME}|-?\w+)| to (i\d+))", rest)
        if not match:
            return
        flags, ty, left, right, target = match[1].split(), *match.groups()[1:]
        is_same = lambda text: self.require(f"icmp eq {ty} {self.value(text)}, {left}")
        if opcode in ("shl", "lshr", "ashr"):
            self.require(f"icmp ult {ty} {right}, {ty[1:]}")
        for flag, extend, shift in (("nsw", "sext", "ashr"), ("nuw", "zext", "lshr")):
            if flag in flags and opcode == "trunc":
                is_same(f"{extend} {target} {name} to {ty}")
            elif flag in flags and opcode == "shl":
                is_same(f"{shift} {ty} {name}, {right}")
            elif flag in flags:
                wide = [self.value(f"{extend} {ty} {it} to i256") for it in (left, right, name)]
                self.require(f"icmp eq i256 {self.value(f'{opcode} i256 {wide[0]}, {wide[1]}')}, {wide[2]}")
        if "exact" in flags:
            is_same(f"{'mul' if 'div' in opcode else 'shl'} {ty} {name}, {right}")
        if "disjoint" in flags:
            self.require(f"icmp eq {ty} {self.value(f'and {ty} {left}, {right}')}, 0")
        if "samesign" in flags:
            self.require(f"icmp sge {ty} {self.value(f'xor {ty} {left}, {right}')}, 0")
        if "nneg" in flags:
            self.require(f"icmp sge {ty} {left}, 0")

    def call(self, name: str | None, rest: str, line: str) -> None:
        ty, tail = typed(rest)
        match = re.search(rf'([@%]{NAME}|null|"[^"]*")\(', tail)
        if not match:
            raise ValueError(f"no callee in `{line}`")
        callee, tail = match[1].lstrip("@").strip('"'), tail[match.end() - 1 :]
        arguments = [(typed(it)[0], last_value(it)) for it in split(tail[1 : bracketed(tail) - 1])]
        wide = lambda it: it[1] if it[0] == "i64" else self.value(f"zext {it[0]} {it[1]} to i64")
        intrinsic = callee.removeprefix("llvm.") if callee.startswith("llvm.") else ""
        if intrinsic.startswith(("memcpy", "memmove")):
            self.lines.append(f"call void @rt_copy(ptr {arguments[0][1]}, ptr {arguments[1][1]}, i64 {wide(arguments[2])})")
        elif intrinsic.startswith("memset"):
            self.lines.append(f"call void @rt_fill(ptr {arguments[0][1]}, i64 {wide(arguments[1])}, i64 {wide(arguments[2])})")
        elif intrinsic.startswith("lifetime"):
            self.lines.append(f"call void @rt_lifetime(ptr {arguments[-1][1]})")
        elif intrinsic in ("assume", "trap"):
            self.require(f"or i1 {arguments[0][1] if arguments else 'false'}, false")
        elif callee == "strlen" and name:
            self.lines.append(f"{name} = call i64 @rt_strlen(ptr {arguments[0][1]})")
        elif intrinsic.startswith(IGNORED):
            pass
        elif intrinsic:
            self.lines.append(re.sub(r" #\d+", "", plain(line)))
        else:
            attributes = self.before.attributes(self.before.headers.get(callee, ""))
            is_stop = not re.search(r"memory\((?![^)]*write)", attributes)
            promises = line + attributes + self.before.headers.get(callee, "")
            use = POINTER if re.search(r"readonly|readnone|byval|memory\(", promises) else STORE
            for argument in arguments:
                if argument[0] == "ptr":
                    self.lines.append(f"call void @rt_argument(i64 {self.value(f'ptrtoint ptr {argument[1]} to i64')}, i64 {use})")
                elif argument[0] in ("i1", "i8", "i16", "i32", "i64"):
                    self.lines.append(f"call void @rt_argument(i64 {wide(argument)}, i64 {INTEGER})")
            key = INDIRECT if callee.startswith("%") else zlib.crc32(callee.encode())
            result = self.value(f"call ptr @rt_call(i64 {key}, i64 {int(is_stop)}, i64 {kind(ty)})")
            if name:
                self.receive(name, ty, result, re.split("[@%]", rest)[0])
        if targets := re.search(rf"to (label %{NAME}) unwind (label %{NAME})", line):
            self.lines.append(f"br i1 {self.value('call i1 @rt_throws()')}, {targets[2]}, {targets[1]}")


def plain(line: str) -> str:
    return re.sub(r", ![\w.]+ !\d+", "", line)


def fragment(expression: list[str]) -> tuple[int, int] | None:
    return (int(expression[-2]), int(expression[-1])) if expression[-3:-2] == ["DW_OP_LLVM_fragment"] else None


def encoded(element: str) -> list[int | None]:
    name = element.removeprefix("DW_OP_")
    if element.startswith("DW_ATE_"):
        return [int(element == "DW_ATE_signed")]
    if name.startswith("lit"):
        return [OPERATIONS.index("constu"), int(name[3:])]
    if element.isdigit():
        return [(int(element) + (1 << 63)) % (1 << 64) - (1 << 63)]
    return [OPERATIONS.index(name) if name in OPERATIONS else None]


def merged(lines: list[str], leaving: dict[str, tuple | None]) -> tuple | None:
    """The location at the top of a block, given those at the ends of its predecessors."""
    locations = [it for it in leaving.values() if it]
    if len(locations) < len(leaving) or len({(len(it[0]), it[1]) for it in locations}) != 1:
        return None
    phis = {}
    for line in (line for line in lines if re.match(rf"%{NAME} = phi ", line)):
        phis[line.split(" = ")[0]] = {block: it for it, block in re.findall(rf"\[ (.*?), (%{NAME}) \]", line)}
    operands = []
    for index, first in enumerate(locations[0][0]):
        values = {block: location[0][index] for block, location in zip(leaving, locations)}
        merging = (name for name, pairs in phis.items() if all(it in (pairs.get(block), name) for block, it in values.items()))
        operands.append(first if len(set(values.values())) == 1 else next(merging, None))
    return None if None in operands else (tuple(operands), locations[0][1])


def script(example: Counterexample, parameters: list[str]) -> list[str]:
    """The rows of `Given` in runtime.c."""

    def constant(word: Word) -> str:
        number = (word.number + (1 << 63)) % (1 << 64) - (1 << 63)
        return f'ptrtoint (ptr getelementptr (i8, ptr @"{word.symbol}", i64 {number}) to i64)' if word.symbol else str(number)

    rows = [("holds", constant(place), size, value) for place, size, value in example.memory()]
    for parameter, leaves in zip(parameters, example.arguments):
        key, size = zlib.crc32(last_value(parameter).encode()), 4 if typed(parameter)[0] == "float" else 8
        rows += [("argument", key, 0, example.word(it, size)) for it in leaves]
    for it in example.outcomes:
        key = zlib.crc32(it.callee.symbol.encode()) if it.callee.symbol else INDIRECT
        rows.append((it.kind, key, it.call if it.callee.symbol else 0, it.value))
    return [f"[4 x i64] [i64 {GIVEN.index(how)}, i64 {key}, i64 {count}, i64 {constant(value)}]" for how, key, count, value in rows]


def program(before: Module, after: Module, function: str, variable: str, counterexample: dict | None) -> str:
    code = "".join(Version(module, before, function, variable).print(name) for module, name in ((before, ".before"), (after, ".after")))
    code = re.sub(r"blockaddress\([^)]*\)", "null", code)
    both = after.text + before.text
    types = dict(re.findall(rf"^(%{NAME}) = (type .*)", both, re.M))
    lines, setup = [f"{name} = {body}" for name, body in types.items()], []
    for name, rest in dict(re.findall(rf"^(@{NAME}) = (.*)", both, re.M)).items():
        match = re.search(r"\bconstant (.*)", rest)
        ty, value = typed(split(match[1])[0]) if match else ("", "")
        if value and "blockaddress" not in value:
            lines.append(f"{name} = private constant {ty} {value}, align 16")
            setup.append(f"call void @rt_constant(ptr {name}, i64 {size(ty)})\n")
        else:
            lines.append(f"{name} = private global [1024 x i8] zeroinitializer, align 16")
    for name, header in (after.headers | before.headers).items():
        is_intrinsic = name.startswith("llvm.")
        lines.append(re.sub(r" #\d+", "", header) if is_intrinsic else f'@"{name}" = private global i8 0')
    numbers = sorted({int(it) for it in re.findall(r"(?<=[ (])-?\d{1,18}\b", re.sub(r", align \d+", "", before.functions[function]))} | {0})
    lines += re.findall(r"^target datalayout.*", before.text, re.M)
    lines.sort(key=lambda line: not line.startswith("target"))
    lines.append(f"@.numbers = private constant [{len(numbers)} x i64] [{', '.join(f'i64 {it}' for it in numbers)}]")
    lines.append(f"define void @.setup() {{\n{''.join(setup)}ret void\n}}")
    symbols = {it.strip('"') for it in re.findall(rf"^@({NAME}) = ", both, re.M)} | set(before.headers) - {"main"}
    rows = script(Counterexample(counterexample, symbols), before.parameters(function)) if counterexample else []
    lines.append(f"@.script = private constant [{len(rows)} x [4 x i64]] [{', '.join(rows)}]")
    start = f"call void @rt_main(ptr @.setup, ptr @.before, ptr @.after, ptr @.numbers, i64 {len(numbers)}, ptr @.script, i64 {len(rows)})"
    lines.append(f"define i32 @main() {{\n{start}\nret i32 0\n}}")
    return "\n".join(lines).replace('@"main" = private global i8 0', "") + DECLARATIONS + code
