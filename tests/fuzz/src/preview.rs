//! Every pass, and the audit of its result, takes any text. What had no error gets none.
#![no_main]

use irlens_driver::{CompareOptions, Engine, Settings, builtin_passes, preview_each, survey};
use irlens_ide::Document;
use irlens_ir::Severity;
use irlens_verify::CheckOptions;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let document = Document::new(text.to_owned(), 0).unwrap();
    let errors = |module: &irlens_ir::Module| {
        let findings = survey(module, None, CheckOptions::default()).findings;
        findings.into_iter().find(|finding| finding.severity() == Severity::Error)
    };
    let was_valid = errors(document.module()).is_none();
    let pass = builtin_passes()[text.len() % builtin_passes().len()].name;
    let engine = Engine::select(&Settings::default(), &format!("mem2reg,{pass}"), None).unwrap();
    let previews =
        preview_each(document.module(), &engine, None, &CompareOptions::default(), |preview| {
            preview.after
        });
    if let Some(after) = previews.ok().and_then(|mut previews| previews.pop()).filter(|_| was_valid)
    {
        assert_eq!(errors(&after), None, "after {pass}:\n{}", after.text());
    }
});
