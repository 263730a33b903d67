//! A baseline of a real module.

use irlens_harness::{input, irlens, tool};

/// Every `!N` becomes `!1N`.
fn with_metadata_renumbered(text: &str) -> String {
    let mut pieces = text.split('!');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        let is_number = piece.starts_with(|it: char| it.is_ascii_digit());
        text + if is_number { "!1" } else { "!" } + piece
    })
}

/// Moves the record of the `nth` call that has one to just above that call.
fn with_early_record(text: &str, nth: usize) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let is_described_call = |pair: &[&str]| {
        let value = pair[0].trim_start().split_once(" = call ").map(|it| it.0);
        value.is_some_and(|it| {
            pair[1].contains("#dbg_value(") && pair[1].contains(&format!(" {it},"))
        })
    };
    let (at, _) =
        lines.windows(2).enumerate().filter(|it| is_described_call(it.1)).nth(nth).unwrap();
    lines.swap(at, at + 1);
    lines.join("\n") + "\n"
}

#[test]
fn a_shifted_and_renumbered_module_passes_and_one_new_fault_fails() {
    let module = std::fs::read_to_string(input("lua.O2")).unwrap();
    let module = (0..20).fold(module, |text, nth| with_early_record(&text, nth));
    let first = irlens!().run(&["check", "-", "--format", "json"], &module);
    assert_eq!(first.status, 1);
    let folder = tempfile::tempdir().unwrap();
    let (baseline, moved) = (folder.path().join("known.json"), folder.path().join("moved.ll"));
    std::fs::write(&baseline, &first.stdout).unwrap();
    let check = |text: &str| {
        std::fs::write(&moved, text).unwrap();
        let [moved, baseline] = [&moved, &baseline].map(|path| path.to_str().unwrap());
        irlens!().run(&["check", moved, "--baseline", baseline], "")
    };

    let named = tool("opt-22", &["-S", "-passes=instnamer"], &module).success();
    let later = with_metadata_renumbered(&named)
        .replace("\ndefine ", "\n; one more line\ndefine ")
        .replace("line: 1", "line: 11");
    let passed = check(&later).success();
    assert!(passed.contains("0 errors, 0 warnings"), "{passed}");
    let failed = check(&with_early_record(&later, 0));
    assert_eq!((failed.status, failed.stdout.matches("warning[").count()), (1, 1), "{failed:?}");
}
