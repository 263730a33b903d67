//! A pass plugin, built here, whose passes misplace records, assert, hang and hoard memory.

use std::fs;

use irlens_harness::{Client, Value, irlens, json};

use crate::plugin_build::PLUGIN;
use crate::{assert_has, case, each, on_f, server};

fn client(mut settings: Value) -> Client {
    settings["opt"] = json!("opt-22");
    settings["plugins"] = json!([*PLUGIN]);
    server(settings, &case("sink-leaves-record"))
}

#[test]
fn its_pass_is_previewed_and_blamed_by_name() {
    let arguments = ["preview", "-", "-p", "late-multiply", "--opt", "opt-22", "--plugin", &PLUGIN];
    let output = irlens!().run(&arguments, case("sink-leaves-record"));
    assert_eq!(output.status, 1);
    assert_has(&output.stdout, "warning[dbg-dominance]");
    assert_has(&output.stdout, "printed:\nmoved 1");
    let result = client(json!({})).request("irlens/blame", on_f("dce,late-multiply,globaldce"));
    assert_eq!(each(&result["steps"], "pass"), ["late-multiply"]);
    assert_eq!(result["findings"][0]["pass"], "late-multiply");
}

#[test]
fn a_failure_names_the_pass_and_keeps_the_earlier_steps() {
    for (pass, settings, words) in [
        ("asserting", json!({}), "expected no blocks"),
        ("spinning", json!({"optTimeout": 2}), "timed out after 2 s"),
        ("greedy", json!({"optMemory": 256}), "over 256 MiB"),
    ] {
        // With no debug info, there is no run for variance to sit through as well.
        let mut client = client(settings);
        client.replace(
            crate::URI,
            &case("sink-leaves-record"),
            "define i8 @f() {\n  %x = add i8 1, 2\n  ret i8 0\n}",
        );
        let result = client.request("irlens/blame", on_f(&format!("dce,{pass},gvn")));
        assert_eq!(each(&result["steps"], "pass"), ["dce"]);
        assert_has(&result["failure"], &format!("in the pass `{pass}`"));
        assert_has(&result["failure"], words);
        assert_has(&result["failure"], "to reproduce: ");
        assert_has(&client.request("irlens/preview", on_f("dce"))["diff"], "-  %x = add");
    }
    let refusal =
        client(json!({})).try_request("irlens/preview", on_f("sink,asserting,gvn")).unwrap_err();
    assert_has(&refusal["message"], "in the pass `asserting`, LLVM 22");
}

#[test]
fn a_broken_plugin_is_named_and_its_rebuild_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plugin.so");
    fs::write(&path, "half written").unwrap();
    for opt in ["opt-15", "opt-22"] {
        let mut client =
            server(json!({"opt": opt, "plugins": [path]}), &case("sink-leaves-record"));
        let refusal = client.try_request("irlens/preview", on_f("late-multiply")).unwrap_err();
        assert_has(&refusal["message"], "could not load a plugin");
        if opt == "opt-22" {
            client.inbox.clear();
            fs::copy(&*PLUGIN, folder.path().join("new.so")).unwrap();
            fs::rename(folder.path().join("new.so"), &path).unwrap();
            client.wait_for("irlens/refresh", |_| true);
            assert_has(
                &client.request("irlens/preview", on_f("late-multiply"))["diff"],
                "+  %area = mul",
            );
        }
    }
}
