//! Stable numbers, fingerprints and variance.

use irlens_ir::{Definition, Module};
use irlens_llvm::{ContentHashes, FreeNumbers, Renumbered, StableNumbers, variance};

fn first(module: &Module) -> Definition<'_> {
    module.functions().next().unwrap()
}

#[test]
fn values_keep_their_numbers_when_others_go_or_move() {
    let before = "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  %3 = mul i8 %0, 3\n  \
                  %4 = xor i8 %0, 5\n  br label %5\n5:\n  ret i8 %4\n}";
    let after = "define i8 @f(i8 %0) {\n  %2 = xor i8 %0, 5\n  %3 = shl i8 %2, 1\n  br label %4\n\
                 4:\n  %5 = mul i8 %0, 3\n  ret i8 %2\n}";
    let shown = Renumbered::values(before, after);
    assert_eq!(
        shown.text,
        "define i8 @f(i8 %0) {\n  %4 = xor i8 %0, 5\n  %6 = shl i8 %4, 1\n  br label %5\n\
         5:\n  %3 = mul i8 %0, 3\n  ret i8 %4\n}"
    );
    assert_eq!(shown.apply("`%5` is 100% wrong!"), "`%3` is 100% wrong!");
}

fn located(group: u32, numbers: [u32; 2], lines: [u32; 2]) -> Module {
    let ([a, b], [line_a, line_b]) = (numbers, lines);
    Module::parse(format!(
        "define void @f() #{group} {{\n  call void @f(), !dbg !{a}\n  ret void, !dbg !{b}\n}}\n\
         attributes #{group} = {{ nounwind }}\n\
         !{a} = !DILocation(line: {line_a}, scope: null)\n!{b} = !DILocation(line: {line_b}, scope: null)\n"
    ))
}

#[test]
fn metadata_is_told_by_content() {
    let (original, renumbered) = (located(3, [10, 11], [1, 2]), located(0, [1, 0], [1, 2]));
    let changed = located(0, [1, 0], [1, 9]);
    let fingerprint = |module| ContentHashes::new(module).fingerprint(first(module));
    assert_eq!(fingerprint(&original), fingerprint(&renumbered));
    assert_ne!(fingerprint(&original), fingerprint(&changed));

    let text = first(&original).text();
    let mut numbers = StableNumbers::new(&original, text, FreeNumbers::of(&original));
    assert_eq!(numbers.renumber(&changed, first(&changed).text()).text, text.replace("!11", "!12"));
    assert_eq!(numbers.renumber(&renumbered, first(&renumbered).text()).text, text);
}

#[test]
fn variance_sees_code_and_operands_but_no_names_or_debug_info() {
    let function = |body: &str| Module::parse(format!("define i8 @f(i8 %a, i8 %b) {{\n{body}\n}}"));
    let with = function(
        "  %x = sub i8 %a, %b, !dbg !1\n    #dbg_value(i8 %x, !2, !DIExpression(), !1)\n  ret i8 %x",
    );
    let differences = |body: &str| {
        let without = function(body);
        let found = variance((&with, first(&with)), (&without, first(&without)))?;
        Some((found.with_debug_info, found.without_debug_info))
    };
    assert_eq!(differences("  %y = sub i8 %a, %b\n  ret i8 %y"), None);
    assert_eq!(
        differences("  %x = sub i8 %b, %a\n  ret i8 %x"),
        Some((vec!["%x = sub i8 %a, %b".into()], vec!["%x = sub i8 %b, %a".into()]))
    );
    assert_eq!(
        differences("  %0 = freeze i8 %a\n  %x = sub i8 %a, %b\n  ret i8 %x"),
        Some((vec![], vec!["%0 = freeze i8 %a".into()]))
    );
}
