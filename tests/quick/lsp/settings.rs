//! How `initializationOptions` and the `irlens` section combine.

use irlens_harness::{Client, Value, irlens, json};

const MISSING: &str = "no-such-opt";

fn start(can_be_asked: bool) -> Client {
    irlens!().server_with(json!({
        "capabilities": {"workspace": {"configuration": can_be_asked}},
        "initializationOptions": {"opt": MISSING},
    }))
}

fn change(client: &mut Client, settings: Value) {
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
}

fn uses(client: &mut Client, opt: &str) -> bool {
    let problem = client.request("irlens/passes", Value::Null)["optProblem"].take();
    problem.as_str().is_some_and(|problem| problem.contains(opt))
}

#[test]
fn a_cleared_setting_overrides_the_initial_one_and_an_absent_one_does_not() {
    let mut client = start(false);
    for (section, is_kept) in [
        (json!({"opt": ""}), false),
        (json!({"pipelines": ["dce"]}), true),
        (json!({"opt": null}), false),
        (Value::Null, true),
    ] {
        change(&mut client, json!({"irlens": section}));
        assert_eq!(uses(&mut client, MISSING), is_kept, "{section}");
    }
}

#[test]
fn a_client_with_only_initial_options_keeps_them() {
    let mut client = start(true);
    client.wait_for("workspace/configuration", |_| true);
    for sent in [Value::Null, json!({}), json!({"opt": MISSING})] {
        change(&mut client, sent);
        client.wait_for("workspace/configuration", |_| true);
        assert!(uses(&mut client, MISSING));
    }
}

#[test]
fn settings_hold_while_the_client_is_asked_and_a_late_answer_changes_nothing() {
    let mut client = start(true);
    // The question of `initialized` is answered after this, with no settings.
    change(&mut client, json!({"irlens": {"opt": "pushed-opt"}}));
    client.wait_for("workspace/configuration", |_| true);
    assert!(uses(&mut client, "pushed-opt") && uses(&mut client, "pushed-opt"));

    client.settings = json!({"opt": "pulled-opt"});
    change(&mut client, Value::Null);
    assert!(uses(&mut client, "pushed-opt"));
    client.wait_for("window/showMessage", |it| {
        it["message"].as_str().unwrap().contains("pulled-opt")
    });
    assert!(uses(&mut client, "pulled-opt"));
}
