//! The interpreter computes what `lli` does.

use irlens_audit::{Side, observe};
use irlens_harness::tool;
use irlens_ir::{Function, Module, Type};

use crate::{compile, generate, read};

const ARGUMENTS: [[i64; 2]; 5] = [[0, 0], [5, 3], [99, -2], [-7, 1 << 40], [0x1234_5678_9ABC, 63]];

/// A call in IR, and the result that the interpreter gives for it if it runs to the return alone.
fn call(module: &Module, function: &Function, arguments: [i64; 2]) -> Option<(String, String)> {
    let result = function.header.result().int_bits().filter(|bits| (8..=64).contains(bits))?;
    let values: Vec<i64> = arguments.into_iter().cycle().take(function.arguments.len()).collect();
    let stops = observe(
        Side { module, function },
        &values.iter().map(|&value| value as u64).collect::<Vec<_>>(),
    )
    .ok()?;
    let [only] = &stops[..] else { return None };
    // The optimiser may choose such a result, as when it may fuse a multiplication.
    if only.stop.ends_with("undef") || only.stop.ends_with("poison") {
        return None;
    }
    let passed = function.arguments.iter().zip(values).map(|(argument, value)| {
        let constant = irlens_ir::Constant::int(argument.ty.int_bits()?, value.into());
        Some(constant.typed().to_string())
    });
    let passed = passed.collect::<Option<Vec<_>>>()?.join(", ");
    let convention =
        if function.text().lines().next()?.contains(" fastcc ") { "fastcc " } else { "" };
    let call = format!("call {convention}i{result} @{}({passed})", function.name());
    Some((call, only.stop.rsplit(' ').next()?.to_owned()))
}

/// Makes the same calls under `lli`, and gives their number.
fn agree(text: &str, is_wanted: impl Fn(&Function) -> bool) -> usize {
    let module = Module::parse(text);
    let functions = module.functions().filter_map(|found| module.lower(found)).filter(is_wanted);
    let calls = functions
        .flat_map(|function| ARGUMENTS.map(|arguments| call(&module, &function, arguments)));
    let calls: Vec<(String, String)> = calls.flatten().collect();
    let mut driver = "@line = constant [6 x i8] c\"%lld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @drive() {\n".to_owned();
    for (index, (call, _)) in calls.iter().enumerate() {
        let ty = call.split(' ').find(|word| word.starts_with('i')).unwrap();
        let cast = if ty == "i64" { "bitcast" } else { "sext" };
        driver += &format!("%r{index} = {call}\n%w{index} = {cast} {ty} %r{index} to i64\n");
        driver += &format!("call i32 (ptr, ...) @printf(ptr @line, i64 %w{index})\n");
    }
    let whole = format!("{text}\n{driver}ret i32 0\n}}\n");
    let passes = [
        "-S",
        "-strip-debug",
        "-passes=internalize,globaldce",
        "-internalize-public-api-list=drive",
    ];
    let needed = tool("opt-22", &passes, whole).success();
    let printed = tool("lli-22", &["-O0", "-entry-function=drive"], needed).success();
    assert_eq!(printed.lines().count(), calls.len());
    for ((call, ours), theirs) in calls.iter().zip(printed.lines()) {
        assert_eq!(ours, theirs, "{call}");
    }
    calls.len()
}

#[test]
fn on_generated_programs() {
    for (seed, level) in [(1, "-O0"), (2, "-O2")] {
        let text = compile(&generate::program(seed, 60), &[level, "-ffp-contract=off"]);
        let is_generated = |function: &Function| {
            function.name().plain().trim_start_matches('f').parse::<u32>().is_ok()
        };
        assert_eq!(agree(&text, is_generated), 60 * ARGUMENTS.len(), "{level}");
    }
}

#[test]
fn on_real_functions() {
    let takes_numbers = |function: &Function| {
        !function.arguments.is_empty()
            && function.arguments.iter().all(|argument| matches!(argument.ty, Type::Int(8..=64)))
    };
    let count: usize =
        ["sqlite.O0", "lua.O0"].iter().map(|name| agree(&read(name), takes_numbers)).sum();
    println!("{count} calls agree");
    assert!(count >= 80, "{count}");
}
