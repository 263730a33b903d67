//! The evaluator shows what gdb does, for the expressions that the built-in passes write.

use std::collections::BTreeMap;

use irlens_audit::{Side, observe};
use irlens_harness::tool;
use irlens_ir::Module;

use crate::{compile, through_builtin};

const COMMANDS: &str =
    "break see\ncommands\nsilent\nup-silently\necho stop\\n\ninfo locals\ncontinue\nend\nrun\n";
const ARGUMENTS: [[i64; 4]; 4] =
    [[5, 3, 9, 2], [-64, 7, -100, 3], [1 << 40, -1, 70000, -5], [-1, -9, -1, 31]];
const OPERATORS: [&str; 14] =
    ["+", "-", "*", "&", "|", "^", "<", ">=", "==", "!=", "<< 3 ^", ">> 2 ^", "/ 3 -", "% 5 +"];
const TYPES: [&str; 6] = ["long", "unsigned long", "int", "unsigned", "short", "unsigned short"];

/// A function whose variables are all dead, so that `dce` turns each into an expression.
fn source() -> String {
    let mut text = "void see(void);\nvoid keep(long, long, int, int);\nvoid f(long a, long b, int c, int d) {\n".to_owned();
    for (row, operator) in OPERATORS.iter().enumerate() {
        for (column, ty) in TYPES.iter().enumerate() {
            let (left, right) = if column < 2 { ("a", "b") } else { ("c", "d") };
            let wide = TYPES[(row + column) % 4];
            text += &format!("{wide} v{row}_{column} = ({ty}){left} {operator} ({ty}){right};\n");
        }
    }
    text + "see();\nkeep(a, b, c, d);\n}\n"
}

#[test]
fn gdb_agrees_on_salvaged_arithmetic() {
    let module = through_builtin(
        &Module::parse(compile(&source(), &["-O0", "-fwrapv"])),
        "mem2reg,instcombine-casts,dce",
    );
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (object, program, commands) = (path("f.o"), path("f"), path("commands"));
    tool(
        "llc-22",
        &["-O2", "-relocation-model=pic", "-filetype=obj", "-o", &object],
        module.text(),
    )
    .success();
    let calls = ARGUMENTS.map(|[a, b, c, d]| format!("f({a}, {b}, {c}, {d});")).concat();
    let main = format!(
        "void f(long, long, int, int); void see(void) {{}} void keep() {{}} int main() {{ {calls} }}"
    );
    tool("clang-22", &["-g", &object, "-xc", "-", "-o", &program], main).success();
    std::fs::write(&commands, COMMANDS).unwrap();
    let printed = tool("gdb", &["-nx", "-batch", "-x", &commands, &program], "").success();

    let function = module.function(&"f".into()).unwrap();
    let (mut compared, mut differences) = (0, Vec::new());
    for (arguments, locals) in ARGUMENTS.iter().zip(printed.split("stop\n").skip(1)) {
        let theirs: BTreeMap<&str, &str> =
            locals.lines().filter_map(|line| line.split_once(" = ")).collect();
        let stops = observe(
            Side { module: &module, function: &function },
            &arguments.map(|value| value as u64),
        )
        .unwrap();
        for (name, ours) in stops[0].variables.iter().filter(|variable| variable.0.starts_with('v'))
        {
            compared += 1;
            if theirs[name.as_str()] != ours {
                differences.push(format!(
                    "{arguments:?}: {name} is {ours}, and {} in gdb",
                    theirs[name.as_str()]
                ));
            }
        }
    }
    println!("{compared} values compared");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared >= 250, "{compared}");
}
