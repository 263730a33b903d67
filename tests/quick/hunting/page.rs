//! The HTML report.

use std::fs;

use irlens_harness::irlens;

use super::{DOMINANCE, NAIVE, SINK, folder_of, sink};

const LOST: &str = "\
define i32 @g(i32 %a) !dbg !4 {
  %gone = call i32 @pure(i32 %a), !dbg !6
    #dbg_value(i32 %gone, !5, !DIExpression(), !6)
  call void @use(i32 %a), !dbg !7
  ret i32 %a, !dbg !7
}
declare i32 @pure(i32) nounwind willreturn memory(none)
declare void @use(i32)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: \"g.c\", directory: \".\")
!2 = !{i32 2, !\"Debug Info Version\", i32 3}
!3 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: \"g\", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: \"v\", scope: !4, file: !1, line: 2, type: !3)
!6 = !DILocation(line: 2, scope: !4)
!7 = !DILocation(line: 3, scope: !4)
";

fn page(arguments: &[&str], input: &str) -> String {
    irlens!().run(&[arguments, &["--format", "html"]].concat(), input).stdout
}

/// What stands between each `open` and the next `close`.
fn between<'a>(page: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    page.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

fn marked(page: &str) -> Vec<&str> {
    between(page, "<mark>", "</mark>")
}

#[test]
fn the_top_names_the_input_the_pipeline_and_the_engine() {
    for command in ["blame", "preview"] {
        let page = page(&[command, SINK, "-p", "dce,mem2reg"], "");
        assert_eq!(between(&page, "<dd>", "</dd>")[..3], [SINK, "dce,mem2reg", "built-in"]);
        assert!(page.contains(&format!("<title>irlens: dce,mem2reg on {SINK}</title>")), "{page}");
    }
    let audit = page(&["audit", SINK, "-"], &sink());
    assert_eq!(between(&audit, "<dt>", "</dt>"), ["Input", "Result"]);
    assert_eq!(between(&audit, "<dd>", "</dd>")[0], format!("{SINK}, &lt;stdin&gt;"));
}

#[test]
fn one_warning_outranks_many_losses_and_each_has_examples() {
    let folder = folder_of(LOST, 5);
    fs::write(folder.path().join("sink.ll"), sink()).unwrap();
    let page = page(&["blame", folder.path().to_str().unwrap(), "-p", NAIVE], "");
    assert_eq!(between(&page, "<summary><b>", "</b>"), ["instcombine-sink", "dce"]);
    let losses = between(&page, "<b>dce</b>", ">2 more<")[0];
    assert!(losses.contains(">5 lost variables<"), "{losses}");
    assert_eq!(marked(losses), ["#dbg_value(i32 poison, !5, !DIExpression(), !6)"; 3]);
    assert!(losses.contains("<del>-  %gone = call"), "{losses}");
}

#[test]
fn the_guilty_record_is_marked_in_the_example_and_in_the_whole_diff() {
    for command in ["blame", "preview"] {
        let page = page(&[command, SINK, "-p", NAIVE], "");
        let (findings, changes) = page.split_once("<h2>Changes</h2>").unwrap();
        for part in [findings, changes] {
            let [line] = between(part, "<ins class=\"guilty warning\">", "</ins>")[..] else {
                panic!("{part}")
            };
            assert!(line.contains("i32 %prod, ") && line.contains("<code>state</code>"), "{line}");
        }
    }
}

#[test]
fn a_guilty_record_far_from_the_change_is_shown_with_it() {
    let (definition, calls) =
        ("  %gone = add i32 %a, 1, !dbg !6\n", "  call void @use(i32 0), !dbg !7\n".repeat(30));
    let rest = LOST.splitn(3, '\n').nth(2).unwrap();
    let version =
        |definition: &str| format!("define i32 @g(i32 %a) !dbg !4 {{\n{definition}{calls}{rest}");
    let folder = folder_of(&version(definition), 1);
    let before = folder.path().join("00 a.ll");
    let page = page(
        &["audit", before.to_str().unwrap(), "-"],
        &version(&definition.replace("add", "sub")),
    );
    assert_eq!(marked(&page)[0], "#dbg_value(i32 %gone, !5, !DIExpression(), !6)");
    assert!(page.contains("<ins>+  %gone = sub") && page.contains("<i>⋯</i>"), "{page}");
}

#[test]
fn a_finding_of_one_version_is_marked_on_its_line() {
    let page = page(&["check", "-"], DOMINANCE);
    assert!(marked(&page)[0].starts_with("#dbg_value(i32 %product"), "{page}");
    assert!(page.contains("<code>%product</code> is defined here"), "{page}");
}
