//! The prover against the interpreter, run on every input of generated functions.

use irlens_ir::Module;

use crate::pair::{License, Pair};
use crate::random::Dice;
use crate::{Observation, Side, observe};

const OPERATORS: [&str; 22] = [
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "shl",
    "shl nuw",
    "lshr",
    "lshr exact",
    "ashr",
    "and",
    "or",
    "or disjoint",
    "xor",
    "udiv",
    "sdiv",
    "urem",
    "srem",
];
const INTRINSICS: [&str; 5] = ["smin", "umax", "uadd.sat", "ssub.sat", "sshl.sat"];
const PREDICATES: [&str; 6] = ["eq", "ne", "ult", "sle", "sgt", "samesign ugt"];
const EXPRESSIONS: [&str; 3] =
    ["", "DW_OP_plus_uconst, 1, DW_OP_stack_value", "DW_OP_not, DW_OP_stack_value"];

/// Each of `choices` decides one part, so that changing one is a small mutation.
fn function(choices: &[u64], has_records: bool) -> Module {
    let mut choices = choices.iter().map(|&it| it as usize);
    let mut next = || choices.next().unwrap();
    let (mut text, mut count) = (String::new(), 0);
    let mut block = |values: &mut Vec<String>, text: &mut String| {
        for _ in 0..2 {
            let [a, b, c] =
                [(); 3].map(|()| values[values.len() - 1 - next() % values.len().min(5)].clone());
            let (kind, which, name) = (next() % 8, next(), format!("%v{count}"));
            count += 1;
            *text += &match kind {
                0 => {
                    format!("{name} = call i3 @llvm.{}.i3(i3 {a}, i3 {b})\n", INTRINSICS[which % 5])
                }
                1 => format!(
                    "{name}c = icmp {} i3 {a}, {b}\n{name} = select i1 {name}c, i3 {c}, i3 {a}\n",
                    PREDICATES[which % 6]
                ),
                2 => format!(
                    "store i8 0, ptr %slot\n{name}w = zext i3 {a} to i8\nstore i8 {name}w, ptr %slot\n{name}l = load i8, ptr %slot\n{name} = trunc i8 {name}l to i3\n"
                ),
                _ => format!("{name} = {} i3 {a}, {b}\n", OPERATORS[which % 22]),
            };
            values.push(name);
            let (shown, expression) =
                (&values[values.len() - 1 - next() % 3], EXPRESSIONS[next() % 3]);
            if has_records {
                *text += &format!("#dbg_value(i3 {shown}, !3, !DIExpression({expression}), !4)\n");
            }
        }
    };
    let mut values: Vec<String> = ["1", "-1", "%a", "%b"].map(String::from).into();
    block(&mut values, &mut text);
    text += "%c = icmp ult i3 %a, %v1\nbr i1 %c, label %yes, label %join\nyes:\n";
    let mut inner = values.clone();
    block(&mut inner, &mut text);
    text += "call void @use(i3 %v2), !dbg !4\nbr label %join\njoin:\n%p = phi i3 [ %v3, %yes ], [ %v0, %entry ]\n";
    values.push("%p".to_owned());
    block(&mut values, &mut text);
    let declared: String =
        INTRINSICS.map(|it| format!("declare i3 @llvm.{it}.i3(i3, i3)\n")).concat();
    Module::parse(format!(
        "define i3 @f(i3 noundef %a, i3 noundef %b) !dbg !1 {{\nentry:\n%slot = alloca i8\n{text}ret i3 %v5, !dbg !4\n}}\n\
         declare void @use(i3)\n{declared}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
         !1 = distinct !DISubprogram(name: \"f\")\n!2 = !DIBasicType(name: \"t\", size: 3, encoding: DW_ATE_unsigned)\n\
         !3 = !DILocalVariable(name: \"x\", scope: !1, type: !2)\n!4 = !DILocation(line: 1, scope: !1)\n"
    ))
}

fn agree(old: &Observation, new: &Observation) -> bool {
    let is_free = old.stop.contains("poison") && old.stop[..3] == new.stop[..3];
    (is_free || old.stop == new.stop)
        && old.variables.iter().zip(&new.variables).all(|(old, new)| old == new)
}

#[test]
fn nothing_wrong_is_proved_and_most_that_is_right_is() {
    let (mut right, mut proved, mut wrong) = (0, 0, 0);
    for seed in 0..if std::env::var_os("IRLENS_THOROUGH").is_some() { 20_000 } else { 400 } {
        let mut dice = Dice(seed);
        let choices: Vec<u64> = (0..42).map(|_| dice.roll() >> 8).collect();
        let mut mutated = choices.clone();
        if seed % 10 != 0 {
            mutated[dice.below(42)] = dice.roll() >> 8;
        }
        let modules = [choices, mutated].map(|it| function(&it, seed % 2 == 1));
        let functions = modules.each_ref().map(|it| it.function(&"f".into()).unwrap());
        assert_eq!(functions[1].diagnostics, []);
        let [before, after] =
            [0, 1].map(|at| Side { module: &modules[at], function: &functions[at] });
        let is_right = (0..64).all(|input| {
            match [before, after].map(|it| observe(it, &[input % 8, input / 8])) {
                [Err(_), _] => true,
                [Ok(old), new] => new.is_ok_and(|new| {
                    old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| agree(old, new))
                }),
            }
        });
        let is_proved =
            super::prove(&Pair::new(before, after, License::default()), 5000, None).is_ok();
        assert!(
            is_right || !is_proved,
            "seed {seed}\n{}\n{}",
            functions[0].text(),
            functions[1].text()
        );
        (right, proved, wrong) = (
            right + u32::from(is_right),
            proved + u32::from(is_proved),
            wrong + u32::from(!is_right),
        );
    }
    assert!(
        wrong > right / 5 && proved * 10 > right * 8,
        "{right} right, {proved} proved, {wrong} wrong"
    );
}
