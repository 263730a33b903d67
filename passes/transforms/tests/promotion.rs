//! `mem2reg` and the SSA updater on arbitrary graphs, irreducible and unreachable parts included.

use std::collections::HashMap;
use std::fmt::Write;

use irlens_ir::{Code, Function, Module, Numbering, Opcode, Value};
use irlens_transforms::{Options, Pipeline, run};
use irlens_verify::{CheckOptions, check_function};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SLOTS: usize = 3;

#[derive(Clone, Debug)]
enum Step {
    Set(usize),
    Copy(usize, usize),
    Use(usize),
}

type Block = (Vec<Step>, Vec<usize>);

fn blocks() -> impl Strategy<Value = Vec<Block>> {
    let step = prop_oneof![
        (0..SLOTS).prop_map(Step::Set),
        (0..SLOTS, 0..SLOTS).prop_map(|(from, to)| Step::Copy(from, to)),
        (0..SLOTS).prop_map(Step::Use),
    ];
    let block = (prop::collection::vec(step, 0..3), prop::collection::vec(0..64usize, 1..4));
    prop::collection::vec(block, 1..12)
}

fn source(blocks: &[Block]) -> String {
    let mut text = String::from("declare void @use(i32)\ndefine void @f(i32 %c) !dbg !10 {\n");
    for slot in 0..SLOTS {
        writeln!(
            text,
            "%s{slot} = alloca i32\n#dbg_declare(ptr %s{slot}, !{slot}, !DIExpression(), !11)"
        )
        .unwrap();
        writeln!(text, "store i32 -1, ptr %s{slot}").unwrap();
    }
    text.push_str("br label %b0\n");
    for (block, (steps, targets)) in blocks.iter().enumerate() {
        writeln!(text, "b{block}:").unwrap();
        for (step, id) in steps.iter().zip(10 * block..) {
            match step {
                Step::Set(slot) => writeln!(text, "store i32 {id}, ptr %s{slot}"),
                Step::Copy(from, to) => {
                    writeln!(text, "%v{id} = load i32, ptr %s{from}\nstore i32 %v{id}, ptr %s{to}")
                }
                Step::Use(slot) => {
                    writeln!(text, "%v{id} = load i32, ptr %s{slot}\ncall void @use(i32 %v{id})")
                }
            }
            .unwrap();
        }
        let label = |target: &usize| format!("label %b{}", target % blocks.len());
        let cases = targets[1..]
            .iter()
            .zip(0..)
            .map(|(target, case)| format!("i32 {case}, {} ", label(target)));
        writeln!(text, "switch i32 %c, {} [ {}]", label(&targets[0]), cases.collect::<String>())
            .unwrap();
    }
    text.push_str(
        "}\n!10 = distinct !DISubprogram(name: \"f\")\n!11 = !DILocation(line: 1, scope: !10)\n",
    );
    (0..SLOTS).for_each(|slot| {
        writeln!(text, "!{slot} = !DILocalVariable(name: \"s{slot}\", scope: !10)").unwrap()
    });
    text
}

/// Along `path`, the argument of each call and the values that the variables then have.
fn trace(function: &Function, path: &[usize]) -> Vec<(i128, Vec<i128>)> {
    let (mut values, mut variables, mut calls) = (HashMap::new(), HashMap::new(), Vec::new());
    let read = |values: &HashMap<Value, i128>, value: Value| {
        function
            .as_constant(value)
            .map_or_else(|| values[&value], |constant| constant.as_signed().unwrap())
    };
    let (mut previous, mut block) = (function.entry(), function.entry());
    let mut declared = HashMap::new();
    for choice in path {
        let entering = values.clone();
        for id in function.entries(block) {
            let instruction = &function[id];
            match (instruction.opcode, instruction.record()) {
                (Opcode::Phi, _) => {
                    let edge = instruction.incoming().find(|edge| edge.1 == previous).unwrap();
                    values.insert(id.into(), read(&entering, edge.0));
                }
                (Opcode::Load, _) => _ = values.insert(id.into(), values[&instruction.operand(0)]),
                (Opcode::Store, _) => {
                    let (value, slot) =
                        (read(&values, instruction.operand(0)), instruction.operand(1));
                    values.insert(slot, value);
                    variables.insert(String::clone(&declared[&slot]), value);
                }
                (Opcode::Call, _) => {
                    let shown = (0..SLOTS).map(|slot| variables[&format!("!{slot}")]).collect();
                    calls.push((read(&values, instruction.operand(1)), shown));
                }
                (_, Some(record)) if record.assigns() => {
                    variables.insert(
                        record.variable.to_string(),
                        read(&values, record.locations[0].value),
                    );
                }
                (_, Some(record)) => {
                    _ = declared.insert(record.locations[0].value, record.variable.to_string())
                }
                _ => {}
            }
        }
        let targets: Vec<_> = function.successors(block).collect();
        (previous, block) = (block, targets[choice % targets.len()]);
    }
    calls
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn promotion_keeps_values_and_variables(blocks in blocks(), path in prop::collection::vec(0..6usize, 40)) {
        let before = Module::parse(source(&blocks));
        let options = Options { numbering: Numbering::Keep, explain: false };
        let after = before.edited(&run(&before, &Pipeline::parse("mem2reg").unwrap(), None, options).edits);
        let [old, new] = [&before, &after].map(|module| module.function(&"f".into()).unwrap());
        prop_assert!(!new.text().contains("alloca"));
        let found = check_function(&after, &new, CheckOptions::default());
        prop_assert!(!found.iter().any(|found| found.is_error() || found.code == Code::DbgDominance), "{found:?}");
        prop_assert_eq!(trace(&new, &path), trace(&old, &path), "{}", new.text());
    }
}
