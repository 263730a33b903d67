//! What real LLVM refuses, and how that is told.

use irlens_harness::{irlens, json};

use crate::{RELEASES, URI, assert_has, case, server};

#[track_caller]
fn failure(text: &str, arguments: &[&str]) -> String {
    let output = irlens!().run(&[&["preview", "-"], arguments].concat(), text);
    assert_eq!((output.status, output.stdout.as_str()), (2, ""), "{output:?}");
    output.stderr
}

#[test]
fn an_unknown_pass_gets_the_nearest_name() {
    for opt in RELEASES {
        let message =
            failure(&case("sink-leaves-record"), &["-p", "sink,reasociate", "--opt", opt]);
        assert_has(&message, "did you mean `reassociate`?");
        assert_has(&message, &format!("{opt} -passes="));
    }
}

#[test]
fn an_opt_too_old_for_the_file_is_quoted_at_the_line_of_the_document() {
    let text = "; one\n; two\n@unused = global i8 0\ndefine i8 @f(i8 %a) {\n  \
                %x = or disjoint i8 %a, 1\n  ret i8 %x\n}\n";
    let message = failure(text, &["-p", "gvn", "--function", "f", "--opt", "opt-15"]);
    assert_has(&message, "LLVM 15");
    assert_has(&message, "cannot read this IR");
    assert_has(&message, "-:5:11: error: expected type");
}

#[test]
fn debug_info_that_llvm_strips_is_never_called_clean() {
    let good = case("sink-leaves-record");
    for opt in RELEASES {
        let unversioned = good.replace("!{!2, !3}", "!{!2}");
        assert_has(
            failure(&unversioned, &["-p", "sink", "--opt", opt]),
            "\"Debug Info Version\" is missing",
        );
        let invalid = good.replace(", unit: !0", "");
        let message = failure(&invalid, &["-p", "sink", "--opt", opt]);
        assert_has(&message, "stripped all debug info, because it is invalid");
        assert_has(&message, "must have a compile unit");
    }
}

#[test]
fn an_invalid_node_that_nothing_names_is_no_concern() {
    let text =
        case("sink-leaves-record") + "!99 = distinct !DISubprogram(spFlags: DISPFlagDefinition)\n";
    assert_has(irlens!().run(&["preview", "-", "-p", "sink"], &text).stdout, "+  %area = mul");
}

#[test]
fn an_error_in_another_function_does_not_stop_a_preview() {
    let text = case("sink-leaves-record") + "define void @g() {\n  %half = ad\n}\n";
    let output = irlens!().run(&["preview", "-", "-p", "sink", "--function", "f"], &text);
    assert_has(output.stdout, "+  %area = mul");
}

#[test]
fn the_verdict_of_opt_is_added_on_save() {
    let text = "define void @f(ptr %p) {\n  call void @llvm.trap(ptr %p)\n  ret void\n}\n\
                declare void @llvm.trap(ptr)\n";
    let mut client = server(json!({"opt": "opt-22"}), text);
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": URI}}));
    let published = client.wait_for("textDocument/publishDiagnostics", |params| {
        params.to_string().contains("LLVM 22.")
    });
    assert_has(published, "ntrinsic");
}
