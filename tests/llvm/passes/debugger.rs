//! What gdb shows for a salvaged variable is what the erased instructions computed.

use std::fmt::Write;

use irlens_harness::tool;
use irlens_ir::Module;

use crate::applied;

const FUNCTIONS: usize = 600;
const WIDTHS: [u32; 4] = [8, 16, 32, 64];

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.next() >> 8) as usize % choices.len()]
    }
}

fn resize(random: &mut Random, value: &str, from: u32, to: u32) -> String {
    let opcode = match from.cmp(&to) {
        std::cmp::Ordering::Less => random.pick(&["zext", "sext"]),
        std::cmp::Ordering::Equal => "bitcast",
        std::cmp::Ordering::Greater => "trunc",
    };
    format!("{opcode} i{from} {value} to i{to}")
}

/// A few instructions over `%aN` and `%bN`, which end in `%r`. Returns them and its width. Neither
/// operand is ever 0 or -1, so nothing divides by those.
fn computation(random: &mut Random) -> (String, u32) {
    let mut bits = random.pick(&WIDTHS);
    let (mut text, mut value) = (String::new(), format!("%a{bits}"));
    for step in 0..random.pick(&[1, 2, 3]) {
        let constant = random.pick(&[2, 3, 8, 100, -2, -77]).to_string();
        let other = if random.pick(&[true, false]) { format!("%b{bits}") } else { constant };
        let line = match random.pick(&[0, 0, 0, 1, 2, 3, 4]) {
            0 => {
                let opcode = random.pick(&[
                    "add", "sub", "mul", "and", "or", "xor", "sdiv", "srem", "udiv", "urem",
                ]);
                format!("{opcode} i{bits} {value}, {other}")
            }
            1 => format!(
                "{} i{bits} {value}, {}",
                random.pick(&["shl", "lshr", "ashr"]),
                random.pick(&[1, 5, 7])
            ),
            2 => {
                let from = std::mem::replace(&mut bits, random.pick(&WIDTHS));
                resize(random, &value, from, bits)
            }
            3 => {
                let predicate = random
                    .pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]);
                writeln!(text, "  %c{step} = icmp {predicate} i{bits} {value}, {other}").unwrap();
                match random.pick(&[true, false]) {
                    true => format!("select i1 %c{step}, i{bits} %b{bits}, i{bits} 5"),
                    false => resize(random, &format!("%c{step}"), 1, bits),
                }
            }
            _ => {
                writeln!(text, "  %p{step} = inttoptr i64 %b64 to ptr").unwrap();
                let element = "{ i8, [3 x i32] }";
                writeln!(text, "  %q{step} = getelementptr {element}, ptr %p{step}, i{bits} {value}, i32 1, i8 -2").unwrap();
                format!("ptrtoint ptr %q{step} to i{bits}")
            }
        };
        value = format!("%v{step}");
        writeln!(text, "  {value} = {line}").unwrap();
    }
    (format!("{text}  %r = bitcast i{bits} {value} to i{bits}\n"), bits)
}

/// Each function computes `%r` and then prints it, or else only stops. The narrow operands share
/// their registers with the wide ones, so their high bits are not clean.
fn program(prints: bool) -> String {
    let mut random = Random(0x1234_5678_9ABC_DEF1);
    let mut text = String::from(
        "target triple = \"x86_64-pc-linux-gnu\"\n@format = constant [12 x i8] c\"shown %llu\\0A\\00\"\n\
         declare i32 @printf(ptr, ...)\ndeclare i32 @getpid()\n@sink = global i64 0\n",
    );
    let mut main = String::from("define i32 @main() {\n");
    for index in 0..FUNCTIONS {
        let ((body, bits), mut keep) = (computation(&mut random), String::new());
        writeln!(text, "define void @f{index}(i64 %a64, i64 %b64) noinline {{").unwrap();
        for (name, width) in WIDTHS.into_iter().flat_map(|width| [("a", width), ("b", width)]) {
            if width < 64 {
                writeln!(text, "  %{name}{width} = trunc i64 %{name}64 to i{width}").unwrap();
            }
            writeln!(keep, "  store volatile i{width} %{name}{width}, ptr @sink").unwrap();
        }
        let widened = if bits < 64 { format!("zext i{bits}") } else { "bitcast i64".to_owned() };
        let stop = match prints {
            true => format!(
                "%wide = {widened} %r to i64\n  call i32 (ptr, ...) @printf(ptr @format, i64 %wide)"
            ),
            false => "call i32 @getpid()".to_owned(),
        };
        writeln!(text, "{body}  {stop}\n{keep}  ret void\n}}").unwrap();
        let mut argument = || (random.next() & !3 | 2) as i64;
        let (first, second) = (argument(), argument());
        let second = if index % 5 == 0 { first } else { second };
        writeln!(main, "  call void @f{index}(i64 {first}, i64 {second})").unwrap();
    }
    format!("{text}{main}  ret i32 0\n}}\n")
}

#[test]
fn gdb_shows_the_right_value_of_salvaged_variables() {
    let truth = tool("lli-22", &["-O0", "-"], program(true)).success();
    let folder = tempfile::tempdir().unwrap();
    let (binary, script) = (folder.path().join("program"), folder.path().join("script"));
    let (binary, script) = (binary.to_str().unwrap(), script.to_str().unwrap());
    let commands = "set breakpoint pending on\nbreak getpid\ncommands\nsilent\nup-silently\n\
                    echo shown \noutput/u r\necho \\n\ncontinue\nend\nrun\n";
    std::fs::write(script, commands).unwrap();
    // The producer decides the spelling, and the spelling how a comparison is salvaged.
    for release in [16, 22] {
        let ident = format!("!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {release}.0.0\"}}\n");
        let salvaged = applied(&Module::parse(program(false) + &ident), "debugify,dce").text();
        let assembly = tool("llc-22", &["-O2", "-relocation-model=pic"], salvaged).success();
        tool("clang-22", &["-x", "assembler", "-", "-o", binary], assembly).success();
        let session = tool("gdb", &["-nx", "-batch", "-x", script, binary], "");
        let shown: Vec<&str> =
            session.stdout.lines().filter_map(|line| line.strip_prefix("shown")).collect();
        assert_eq!(shown.len(), FUNCTIONS, "{}", session.stderr);
        let pairs =
            shown.iter().map(|shown| shown.trim()).zip(truth.lines().map(|line| &line[6..]));
        let known: Vec<_> =
            pairs.enumerate().filter(|(_, pair)| pair.0 != "<optimized out>").collect();
        let wrong: Vec<_> = known.iter().filter(|(_, pair)| pair.0 != pair.1).collect();
        assert!(wrong.is_empty(), "LLVM {release}: function, shown and true value: {wrong:?}");
        assert!(
            known.len() * 10 >= FUNCTIONS * 8,
            "LLVM {release}: only {} have a value",
            known.len()
        );
    }
}
