//! Removing, adding and renumbering entities.

use irlens_ir::{Module, Section};

#[test]
fn unnamed_globals_are_numbered_in_text_order() {
    let text = |[first, second]: [u32; 2]| {
        format!(
            "@{first} = global ptr @{second} ; @4\n@\"\" = global [2 x i8] c\"@4\"\n\
             define ptr @{second}() {{\n  ret ptr @{first}\n}}\n"
        )
    };
    let module = Module::parse(text([4, 3]));
    assert_eq!(module.edited(&module.close_global_gaps()).text(), text([0, 2]));
}

#[test]
fn an_entity_can_be_added_where_another_is_removed() {
    let exchanged = |text: &str, section: Section| {
        let module = Module::parse(text);
        let mut edits = module.additions(&[(section, "new".to_owned())]);
        edits.push(module.removal(module.definitions().next().unwrap()));
        edits.sort_by_key(|edit| edit.span);
        module.edited(&edits).text()
    };
    assert_eq!(exchanged("  @a = global i8 0\n", Section::Types), "\nnew\n");
    assert_eq!(exchanged("@a = global i8 0 \r!0 = !{}\r", Section::Variables), "new\r!0 = !{}\r");
    assert_eq!(exchanged("@a = global i8 0 ; why\n", Section::Variables), "; why\nnew\n");
    assert_eq!(exchanged("@a = global i8 0 !0 = !{}\n", Section::Metadata), "!0 = !{}\nnew\n");
}
