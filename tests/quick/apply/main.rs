//! The previewed diff is what Apply writes. tests/llvm/apply does the same through `opt`.

use std::fs;

use irlens_harness::{irlens, numbering_aside, patched, root};

const PASSES: [&str; 11] = [
    "mem2reg",
    "instcombine-sink",
    "instcombine-casts",
    "loop-simplify",
    "lcssa",
    "loop-rotate",
    "loop-rotate<naive>",
    "loop-reduce",
    "dce",
    "redundant-dbg-inst-elim",
    "strip-debug",
];

#[test]
fn the_diff_of_random_pipelines_is_what_apply_writes() {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries(root().join("tests/passes")).flat_map(entries).collect();
    files.retain(|path| path.extension().is_some_and(|it| it == "ll"));
    files.retain(|path| !path.ends_with("declines.ll"));
    files.sort();
    let (mut random, mut changed, mut beyond) = (fastrand::Rng::with_seed(13), 0, 0);
    for _ in 0..150 {
        let path = random.choice(&files).unwrap();
        let text = fs::read_to_string(path).unwrap();
        let text = if random.bool() { text.replace('\n', "\r\n") } else { text };
        let own = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let mut passes: Vec<&str> =
            (0..random.usize(1..3)).map(|_| PASSES[random.usize(..11)]).collect();
        passes.insert(random.usize(1..=passes.len()), own);
        let pipeline = passes.join(",");
        let defined = text.lines().filter(|line| line.starts_with("define"));
        let names: Vec<&str> = defined.map(|it| it.split(['@', '(']).nth(1).unwrap()).collect();
        let mut arguments = vec!["-", "-p", &pipeline];
        if random.bool() {
            arguments.extend(["--function", random.choice(names).unwrap()]);
        }

        let preview =
            irlens!().run(&[&["preview", "--format", "json"], &arguments[..]].concat(), &text);
        let applied = irlens!().run(&[&["apply"], &arguments[..]].concat(), &text);
        // A preview that the audit could not judge exits 2 as well, but has its diff.
        assert_eq!(
            preview.stdout.is_empty(),
            applied.status == 2,
            "{path:?} {arguments:?} {applied:?}"
        );
        if applied.status == 2 {
            continue;
        }
        let report = preview.json();
        let functions = report["functions"].as_array().unwrap().iter();
        let diff: String = functions.map(|it| it["diff"].as_str().unwrap()).collect();
        let shown = numbering_aside(&patched(&text, &diff));
        assert_eq!(shown, numbering_aside(&applied.stdout), "{path:?} {arguments:?}");
        changed += usize::from(!diff.is_empty());
        beyond += usize::from(diff.contains("the rest of the module"));
    }
    assert!(changed > 100 && beyond > 5, "{changed} {beyond}");
}
