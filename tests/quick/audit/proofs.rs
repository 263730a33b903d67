//! Proofs as users meet them, and proofs of the built-in rules.

use irlens_harness::{Output, Value, irlens, json};

const URI: &str = "file:///a.ll";
const REWRITE: &str = "\
define i32 @src(i32 %x) {
  %r = mul i32 %x, 8
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %r = shl i32 %x, 3
  ret i32 %r
}
";
const RARELY_WRONG: &str = "%m = mul i32 %x, 77777\n  %rare = icmp eq i32 %m, 123456789\n  %s = shl i32 %x, 3\n  %r = select i1 %rare, i32 1, i32 %s";

fn audit(text: &str, more: &[&str]) -> Output {
    irlens!().run(&[&["audit", "-", "--format", "json"], more].concat(), text)
}

#[test]
fn a_rewrite_in_one_file_is_proved_or_refuted() {
    let right = audit(REWRITE, &["--prove"]);
    assert_eq!((right.status, &right.json()["proved"]), (0, &json!(1)));
    let named = REWRITE
        .replace("@src", "@src_b")
        .replace("@tgt", "@tgt_b")
        .replace("%r = shl i32 %x, 3", RARELY_WRONG);
    let both = audit(&format!("{REWRITE}{named}"), &[]);
    let (report, status) = (both.json(), both.status);
    assert_eq!(
        (status, &report["proved"], &report["findings"][0]["function"]),
        (1, &json!(1), &json!("src_b"))
    );
    let input: i32 =
        report["findings"][0]["counterexample"]["arguments"][0].as_str().unwrap().parse().unwrap();
    assert_eq!(input.wrapping_mul(77777), 123456789);
}

#[test]
fn half_a_rewrite_is_not_called_fine() {
    assert_eq!(audit(&REWRITE.replace("@tgt", "@other"), &[]).status, 2);
    let none = audit(&REWRITE.replace("@src", "@other"), &[]);
    assert!(none.status == 2 && none.stderr.contains("has no `@src`"), "{}", none.stderr);
}

#[test]
fn what_is_only_tested_says_why_and_fails_when_a_proof_is_demanded() {
    let wide = REWRITE.replace("i32", "i256");
    let tested = audit(&wide, &[]);
    let function = &tested.json()["functions"][0];
    assert_eq!((tested.status, &function["verdict"]), (0, &json!("tested")));
    assert_eq!(function["noProof"], "the prover does not cover one of its types");
    assert_eq!(audit(&wide, &["--prove"]).status, 1);
}

#[test]
fn choices_of_the_second_version_are_not_taken_for_one_value() {
    for (old, new, is_right) in [
        ("%f = freeze i8 %x\n%r = sub i8 %f, %f", "%r = add i8 0, 0", true),
        ("%r = freeze i8 poison", "%r = add i8 %y, 1", true),
        ("%r = add i8 undef, %y", "%r = add i8 %y, 7", true),
        ("%r = add i8 0, 0", "%u = add i8 undef, 0\n%r = sub i8 %u, %u", false),
        ("%r = freeze i8 undef", "%r = add i8 undef, 0", false),
        (
            "%f = freeze i8 %x\n%r = sub i8 %f, %f",
            "%f = freeze i8 %x\n%g = freeze i8 %x\n%r = sub i8 %f, %g",
            false,
        ),
    ] {
        let define = |name: &str, body: &str| {
            format!("define i8 @{name}(i8 %x, i8 noundef %y) {{\n{body}\nret i8 %r\n}}\n")
        };
        let report = audit(&(define("src", old) + &define("tgt", new)), &[]).json();
        assert_eq!(report["proved"], u8::from(is_right), "{old} => {new}");
    }
}

#[test]
fn the_lens_the_warning_and_the_values_follow_the_typing() {
    let mut client = irlens!().server();
    client.open(URI, REWRITE);
    let verdict = |client: &mut irlens_harness::Client| {
        let lenses = client.request("textDocument/codeLens", json!({"textDocument": {"uri": URI}}));
        assert_eq!(client.text(URI).slice(&lenses[0]["range"]), "@tgt");
        client.request("codeLens/resolve", lenses[0].clone())["command"]["title"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(verdict(&mut client), "proved against @src");
    client.replace(URI, "%x, 3", "%x, 2");
    assert_eq!(verdict(&mut client), "wrong: with src(7), `ret i32 56` becomes `ret i32 28`");
    let is_warned = |params: &Value| params["diagnostics"][0]["code"] == "behaviour-differs";
    let warning = &client.wait_for("textDocument/publishDiagnostics", is_warned)["diagnostics"][0];
    assert_eq!(warning["range"]["start"]["line"], 6);
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 8, "character": 0}});
    let hints = client
        .request("textDocument/inlayHint", json!({"textDocument": {"uri": URI}, "range": range}));
    let values = hints
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["label"].as_str().unwrap().starts_with('='));
    let values: Vec<Value> =
        values.map(|it| json!([it["position"]["line"], it["label"]])).collect();
    assert_eq!(values, [json!([1, "= 56"]), json!([5, "= 28"])]);
    client.replace(URI, "%x, 2", "%x, %nothing");
    assert_eq!(verdict(&mut client), "unchecked: the new version has errors");
}

fn widths() -> Vec<u32> {
    if std::env::var_os("IRLENS_THOROUGH").is_some() {
        (1..=64).collect()
    } else {
        vec![1, 7, 32, 33, 64]
    }
}

/// Each body has the argument `%a`, and gives `%v`, whose width is that of its variable.
fn unproved(pass: &str, bodies: &[(u32, String, u32)]) -> Vec<String> {
    let mut text = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\ndeclare void @use(...)\n".to_owned();
    for (index, (from, body, to)) in bodies.iter().enumerate() {
        let [scope, variable, at] = [1, 2, 3].map(|offset| 3 * index + offset);
        text += &format!(
            "define void @f{index}(i{from} %a, i{from} %b, i1 %c) !dbg !{scope} {{\n{body}\n#dbg_value(i{to} %v, !{variable}, !DIExpression(), !{at})\n\
             call void (...) @use(), !dbg !{at}\nbr i1 %c, label %use, label %done\nuse:\ncall void (...) @use(i{to} %v), !dbg !{at}\nret void\ndone:\nret void\n}}\n\
             !{scope} = distinct !DISubprogram(name: \"f{index}\")\n!{at} = !DILocation(line: 1, scope: !{scope})\n\
             !{variable} = !DILocalVariable(name: \"v\", scope: !{scope}, type: !DIBasicType(name: \"t\", size: {to}, encoding: DW_ATE_unsigned))\n"
        );
    }
    let report =
        irlens!().run(&["preview", "-", "-p", pass, "--prove", "--format", "json"], text).json();
    let functions = report["functions"].as_array().unwrap();
    let changed = functions.iter().filter(|it| it["diff"] != "").count();
    assert!(
        functions.len() == bodies.len() && 2 * changed > bodies.len(),
        "{changed} of {}: {report}",
        bodies.len()
    );
    let unproved = functions.iter().zip(bodies).filter(|it| it.0["verdict"] != "proved");
    unproved.map(|(function, body)| format!("{}: {}", body.1, function["noProof"])).collect()
}

#[test]
fn salvaged_records_are_proved() {
    let mut bodies = Vec::new();
    for width in widths() {
        let constant = 3.min(width - 1).max(1) - u32::from(width == 1);
        for right in ["%b".to_owned(), constant.to_string()] {
            for operator in ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"] {
                bodies.push((width, format!("%v = {operator} i{width} %a, {right}"), width));
            }
            for predicate in ["eq", "ne", "ult", "uge", "slt", "sge"] {
                bodies.push((width, format!("%v = icmp {predicate} i{width} %a, {right}"), 1));
            }
        }
        for to in widths().into_iter().filter(|&to| to != width) {
            for cast in if to < width { &["trunc"][..] } else { &["zext", "sext"] } {
                bodies.push((width, format!("%v = {cast} i{width} %a to i{to}"), to));
            }
        }
    }
    assert_eq!(unproved("instcombine-sink", &bodies), [""; 0]);
}

#[test]
fn salvaged_divisions_are_proved() {
    let mut bodies = Vec::new();
    for width in widths() {
        for right in ["%b", "3", "4"].into_iter().take(if width > 3 { 3 } else { 1 }) {
            // Other signed remainders are salvaged as `a - a / b * b`, which is past the budget.
            let has_remainder = width <= 4 || right == "4";
            for operator in
                ["udiv", "urem", "sdiv"].into_iter().chain(has_remainder.then_some("srem"))
            {
                bodies.push((width, format!("%v = {operator} i{width} %a, {right}"), width));
            }
        }
    }
    assert_eq!(unproved("instcombine-sink", &bodies), [""; 0]);
}

#[test]
fn folded_cast_pairs_are_proved() {
    let casts = |from: u32, to: u32| match to.cmp(&from) {
        std::cmp::Ordering::Less => &["trunc"][..],
        std::cmp::Ordering::Equal => &[],
        std::cmp::Ordering::Greater => &["zext", "sext"],
    };
    let mut bodies = Vec::new();
    for from in widths() {
        for (middle, to) in
            widths().into_iter().flat_map(|middle| [1, from, 32, 64].map(|to| (middle, to)))
        {
            for (first, second) in casts(from, middle)
                .iter()
                .flat_map(|first| casts(middle, to).iter().map(move |it| (first, it)))
            {
                bodies.push((
                    from,
                    format!(
                        "%m = {first} i{from} %a to i{middle}\n%v = {second} i{middle} %m to i{to}"
                    ),
                    to,
                ));
            }
        }
    }
    assert_eq!(unproved("instcombine-casts", &bodies), [""; 0]);
}

/// A loop with `before` ahead of it, and `body` in it.
fn in_loop(before: &str, body: &str) -> String {
    format!(
        "entry:\n{before}\nbr label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %next, %loop ]\n{body}\n\
         %next = add i32 %i, 1\n%more = icmp ult i32 %next, %x\nbr i1 %more, label %loop, label %done\ndone:"
    )
}

#[test]
fn subtly_wrong_changes_are_not_proved() {
    let (load, pass, divide) =
        ("%v = load i32, ptr %p", "call void @use(i32 %v)", "%v = udiv i32 1, %y");
    let of_undef = |it: &str| {
        in_loop("", &format!("%u = phi i32 [ undef, %entry ], [ %i, %loop ]\n{it}\n{pass}"))
    };
    let moved = |it: &str| (in_loop(it, pass), in_loop("", &format!("{it}\n{pass}")));
    let plain = |old: &str, new: &str| (old.to_owned(), new.to_owned());
    for ((old, new), is_right) in [
        (moved("%v = mul i32 %y, 3"), true),
        (moved("%v = freeze i32 %y"), false),
        (moved(load), false),
        ((of_undef("%v = mul i32 %u, 2"), of_undef("%v = shl i32 %u, 1")), true),
        ((of_undef("%v = mul i32 %u, 2"), of_undef("%v = add i32 %u, %u")), false),
        (
            (
                format!("call void @use(i32 1)\n{divide}"),
                format!("{divide}\ncall void @use(i32 1)"),
            ),
            false,
        ),
        (plain(load, &format!("{load}\nstore i32 %v, ptr %p")), false),
        (plain("fence seq_cst", "fence syncscope(\"singlethread\") seq_cst"), false),
        (plain("store i8 undef, ptr %p", "store i8 poison, ptr %p"), false),
    ] {
        let define = |name: &str, body: &str| {
            format!("define void @{name}(i32 %x, i32 %y, ptr %p) {{\n{body}\nret void\n}}\n")
        };
        let text = define("src", &old) + &define("tgt", &new) + "declare void @use(i32)\n";
        assert_eq!(audit(&text, &[]).json()["proved"], u8::from(is_right), "{text}");
    }
}
