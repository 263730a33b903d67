use super::*;

fn read(text: &str) -> Vec<Result<Invocation, String>> {
    let lines = RunLine::find(text.lines().enumerate());
    lines.iter().map(|line| line.invocation(&PassList::sample())).collect()
}

#[track_caller]
fn check(command: &str, pipeline: &str, options: &[&str], ignored: &[&str]) {
    let [Ok(found)] = &read(&format!("; RUN: {command}"))[..] else { panic!("no invocation") };
    assert_eq!(found.pipeline.as_str(), pipeline);
    assert_eq!(found.options, options);
    assert_eq!(found.ignored, ignored);
}

#[test]
fn reads_the_pipeline_however_it_is_quoted() {
    check("opt -S -passes=dce < %s | FileCheck %s", "dce", &[], &[]);
    check("opt %s --passes='default<O2>' -o - 2>&1|FileCheck %s", "default<O2>", &[], &[]);
    check("not opt <%s -p \"loop(licm<a;b>),dce\" > %t", "loop(licm<a;b>),dce", &[], &[]);
    check("llvm-as < %s | opt-19 -passes dce | llvm-dis", "dce", &[], &[]);
    check("%if x86 %{ opt -passes=dce %s %}", "dce", &[], &[]);
}

#[test]
fn translates_old_flags() {
    check("opt < %s -loop-rotate -verify-dom-info -enable-new-pm=0", "loop-rotate", &[], &[]);
    check("opt -basic-aa -mem2reg -functionattrs %s", "mem2reg,function-attrs", &[], &[]);
    check("opt -O2 -S %s", "default<O2>", &[], &[]);
    check("opt -debugify -passes=dce", "debugify,dce", &[], &[]);
    let separate = "function(loop(loop-rotate)),function(loop-mssa(licm))";
    check("opt -loop-rotate -licm", separate, &[], &[]);
}

#[test]
fn keeps_options_that_only_tune() {
    let options = ["-mtriple=x86_64--", "-unroll-count=4", "-unroll-runtime", "-mattr=+avx,-sse"];
    let command = "opt -dce -mtriple x86_64-- -unroll-count 4 -unroll-runtime -mattr=+avx,-sse";
    check(command, "dce", &options, &[]);
}

#[test]
fn passes_on_no_program_plugin_or_file() {
    for option in [
        "-load-pass-plugin=./plugin.so",
        "-load=./plugin.so",
        "-plugin-arg=Mine,-threshold=3",
        "-o=victim",
        "-exec-on-ir-change=program",
        "-print-changed-diff-path=program",
        "-info-output-file=1",
        "-inline-replay=1",
        "-loop-view-cfg",
        "-unroll-count=$(program)",
        "-mtriple=../x",
        "-enable-ml-inliner=development",
    ] {
        check(&format!("opt -passes=dce {option} @arguments"), "dce", &[], &[option]);
    }
    check("opt -passes=dce -o victim; touch x && touch y", "dce", &[], &["-o=victim"]);
    assert_eq!(read("; RUN: ./opt -passes=dce\n; RUN: sh -c 'opt -dce'\n; RUN: llc -O2"), []);
}

#[test]
fn refuses_a_pipeline_that_reaches_outside() {
    for arguments in [
        "-passes='function(dot-cfg)'",
        "-dot-cfg",
        "-passes=view-cfg",
        "-passes=insert-gcov-profiling",
        "-passes='memprof-use<profile-filename=x>'",
        "-passes=`program`",
        "-passes='$(program)'",
    ] {
        let found = read(&format!("; RUN: opt {arguments} %s"));
        assert!(matches!(found[..], [Err(_)]), "{arguments}: {found:?}");
    }
    check("opt -passes=loop-load-elim", "loop-load-elim", &[], &[]);
}

#[test]
fn joins_continued_lines() {
    let text = "; intro\r\n\t;RUN: opt %s \\\r\n; RUN:   -passes=dce\r\n; NORUN: opt -dce\r\n";
    let lines = RunLine::find(text.lines().enumerate());
    assert_eq!(lines.iter().map(|line| line.lines).collect::<Vec<_>>(), [(1, 2)]);
    assert_eq!(lines[0].invocation(&PassList::sample()).unwrap().pipeline.as_str(), "dce");
}
