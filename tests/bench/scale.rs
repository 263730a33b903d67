//! Inputs of one shape at two sizes, ten times apart. Here the baseline is irlens on the smaller,
//! so linear growth shows as 0.1x in time and 10 in memory.

use std::fmt::Write;

use irlens_syntax::{Lexer, SyntaxKind};

use crate::measure::{IRLENS, command, cost_rows, median, time_row};
use crate::server;
use crate::subject::Subject;

const EXAMPLE: &str = include_str!("../examples/count.ll");
const SMALL_FUNCTION: &str = "define void @small() {\n  ret void\n}\n";

pub fn run() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let pair = |name: &str, make: &dyn Fn(usize) -> String| {
        [10, 1].map(|factor| {
            let path = folder.path().join(format!("{name}-x{factor}.ll"));
            std::fs::write(&path, make(factor) + SMALL_FUNCTION).expect("the input can be written");
            path.display().to_string()
        })
    };
    let sqlite =
        std::fs::read_to_string(irlens_harness::input("sqlite.O0")).expect("the input is text");
    let shapes = [
        ("Module of 360 MB", pair("module", &|factor| copies(&sqlite, factor))),
        (
            "100,000 blocks",
            pair("blocks", &|factor| {
                in_loop(factor * 10_000, |index| {
                    format!(
                        "br i1 %cmp, label %b{index}, label %for.end\nb{index}:\n  store i32 {index}, ptr %i, !dbg !12"
                    )
                })
            }),
        ),
        (
            "100,000 records",
            pair("records", &|factor| {
                in_loop(factor * 10_000, |index| {
                    format!(
                        "%v{index} = add i32 %0, {index}, !dbg !12\n  #dbg_value(i32 %v{index}, !8, !DIExpression(), !10)"
                    )
                })
            }),
        ),
        (
            "Line of 50 MB",
            pair("line", &|factor| {
                let count = factor * 500_000;
                format!(
                    "{EXAMPLE}@table = constant [{count} x i32] [{}]\n",
                    vec!["i32 1234"; count].join(", ")
                )
            }),
        ),
    ];
    let works: [&[&str]; 3] = [
        &["check"],
        &["apply", "-p", "mem2reg,instcombine-sink,loop-rotate,loop-reduce,dce"],
        &["preview", "-p", "mem2reg"],
    ];
    for (index, (name, paths)) in shapes.iter().enumerate() {
        for work in &works[..if index == 0 { 2 } else { 3 }] {
            let [large, small] = paths
                .each_ref()
                .map(|path| command(IRLENS, &[work, &[path.as_str()][..]].concat(), 3));
            cost_rows(name, &format!("`{}`, beside a tenth", work[0]), large, small);
        }
        let [large, small] = paths.each_ref().map(|path| {
            let subject = Subject::new(path);
            let cost = median((0..3).map(|_| server::opened(&subject).1).collect());
            let mut client = server::opened(&subject).0;
            let smallest = subject.functions[..1].iter().cycle().take(10);
            (cost, server::type_into(&mut client, &subject, smallest))
        });
        cost_rows(name, "Open to diagnostics, beside a tenth", large.0, small.0);
        time_row(name, "Keystroke, beside a tenth", large.1, small.1);
    }
}

/// The example, with `count` pieces added to the body of its loop.
fn in_loop(count: usize, piece: impl Fn(usize) -> String) -> String {
    let pieces: String = (0..count).map(|index| piece(index) + "\n  ").collect();
    EXAMPLE.replace("call void @use", &(pieces + "call void @use"))
}

/// A module made of `count` copies of `text`, each with globals and metadata of its own.
fn copies(text: &str, count: usize) -> String {
    let mut all = text.to_owned();
    let is_shared = |line: &&str| {
        ["%", "target ", "source_filename", "attributes ", "!llvm.module"]
            .iter()
            .any(|start| line.starts_with(start))
            || (line.starts_with("declare") && line.contains("@llvm."))
    };
    let own: String = text.split_inclusive('\n').filter(|line| !is_shared(line)).collect();
    for copy in 1..count {
        for token in Lexer::new(&own) {
            let word = &own.as_str()[token.span];
            match token.kind {
                SyntaxKind::MetadataId => {
                    write!(all, "!{}", word[1..].parse::<usize>().unwrap_or(0) + copy * 1_000_000)
                }
                SyntaxKind::GlobalName if !word.starts_with("@llvm.") => {
                    write!(all, "{word}.copy{copy}")
                }
                _ => all.write_str(word),
            }
            .expect("a string takes any text");
        }
    }
    all
}
