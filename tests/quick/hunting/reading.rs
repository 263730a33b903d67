//! Blame as a person reads it, and functions under the names that people know.

use std::fs;

use irlens_harness::{irlens, json};

use crate::{NAIVE, folder_of, sink};

#[test]
fn the_summary_comes_first_and_has_wrong_before_lost() {
    let folder = folder_of(include_str!("../../examples/count.ll"), 8);
    fs::write(folder.path().join("last.ll"), sink()).unwrap();
    let pipeline = format!("mem2reg,loop-rotate,{NAIVE}");
    let arguments = ["blame", folder.path().to_str().unwrap(), "-p", &pipeline];
    let output = irlens!().run(&arguments, "").stdout;
    let lines: Vec<&str> = output.lines().map(str::trim).collect();
    assert_eq!(lines[0], "passes, the most harmful first:");
    assert!(lines[1].starts_with("instcombine-sink  1 warning"), "{output}");
    assert!(lines[2].starts_with("loop-rotate       8 lost values"), "{output}");
    let variables = &lines[lines.iter().position(|it| *it == "variables:").unwrap() + 1..];
    assert!(variables[0].starts_with("wrong  `state` in f "), "{output}");
    assert!(
        variables[1].starts_with("lost ") && variables[1].ends_with(": loop-rotate"),
        "{output}"
    );
    assert!(!output.contains("info[dbg-lost]") && lines.len() < 40, "{output}");

    let all = irlens!().run(&[&arguments[..], &["--all"]].concat(), "").stdout;
    assert_eq!(all.matches("info[dbg-lost]").count(), 8, "{all}");
    assert_eq!(all.matches("= pass: loop-rotate").count(), all.matches("info[").count(), "{all}");
}

#[test]
fn a_redundant_record_is_left_out_unless_all_is_asked_for() {
    let text = sink();
    let record = text
        .lines()
        .find(|line| line.contains("dbg.value(") || line.contains("#dbg_value"))
        .unwrap();
    let text = text.replacen(record, &format!("{record}\n{record}"), 1);
    let arguments = ["blame", "-", "-p", "dce", "--format=json"];
    assert!(!irlens!().run(&arguments, &text).stdout.contains("dbg-redundant"));
    let all = irlens!().run(&[&arguments[..], &["--all"]].concat(), &text).stdout;
    assert!(all.contains("dbg-redundant"), "{all}");
}

#[test]
fn a_function_is_sought_in_every_file_of_a_folder() {
    let folder = folder_of(include_str!("../../examples/count.ll"), 1);
    fs::write(folder.path().join("last.ll"), sink()).unwrap();
    let path = folder.path().to_str().unwrap();
    let blame = |name| irlens!().run(&["blame", path, "-p", NAIVE, "--function", name], "");
    assert_eq!((blame("f").status, blame("f").stderr.as_str()), (1, ""));
    assert!(blame("g").status == 2 && blame("g").stderr.contains("no file defines"));
}

#[test]
fn a_function_goes_by_its_name_in_the_source() {
    let rust = "_ZN5shape4grow17h0123456789abcdefE";
    let method = "_ZN46_$LT$shape..Ring$u20$as$u20$core..ops..Neg$GT$3neg17h0123456789abcdefE";
    let symbols = ["_ZN3geo4areaEi", "_ZN3geo4areaEl", "_ZNK3geo5StackIlE3sumEv", rust, method];
    let text = symbols.map(|it| format!("define void @\"{it}\"() {{\n  ret void\n}}\n")).concat();
    let preview = |name| {
        irlens!().run(&["preview", "-", "-p", "dce", "--format=json", "--function", name], &text)
    };
    for (name, symbol) in [
        ("geo::area(long)", symbols[1]),
        ("area(int)", symbols[0]),
        ("Stack::sum", symbols[2]),
        ("geo::Stack<long>::sum", symbols[2]),
        ("grow", rust),
        ("shape::grow", rust),
        ("shape::grow::h0123456789abcdef", rust),
        ("_ZN5shape4grow", rust),
        ("Ring::neg", method),
    ] {
        assert_eq!(preview(name).json()["functions"][0]["function"], symbol, "{name}");
    }
    let several = preview("area").stderr;
    assert!(
        several.contains("fits 2 functions") && several.contains("_ZN3geo4areaEl  geo::area(long)")
    );
    assert!(preview("row").stderr.contains("no function `row` is defined"));
}

#[test]
fn two_builds_of_a_crate_match_despite_their_hashes() {
    let build = |hashes: [char; 3], step: u32| {
        let [own, one, other] = hashes.map(|digit| format!("17h{}E", digit.to_string().repeat(16)));
        format!(
            "define i32 @_ZN1a1f{own}(i32 %x) {{
               call void @_ZN1b1g{one}(i32 %x)
               call void @_ZN1b1g{other}(i32 0)
               %y = add i32 %x, {step}
               ret i32 %y
             }}
             declare void @_ZN1b1g{one}(i32)
             declare void @_ZN1b1g{other}(i32)\n"
        )
    };
    let folder = folder_of(&build(['1', '2', '3'], 1), 1);
    let before = folder.path().join("00 a.ll");
    let audit = |after| {
        irlens!().run(&["audit", before.to_str().unwrap(), "-", "--format=json"], after).json()
    };
    let same = audit(build(['4', '6', '5'], 1));
    assert_eq!((&same["proved"], &same["findings"]), (&json!(1), &json!([])));
    assert_eq!(audit(build(['4', '6', '5'], 2))["findings"][0]["code"], "behaviour-differs");
}
