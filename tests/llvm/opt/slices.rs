//! A slice gives what the whole module gives, and LLVM accepts what Apply leaves.

use std::fs;

use irlens_driver::{Cancel, Engine, EngineKind, Purpose, Settings};
use irlens_harness::{corpus, input, irlens, tool};
use irlens_ir::{Module, Name, Symbol};
use irlens_llvm::ContentHashes;
use rayon::prelude::*;

const PIPELINES: [&str; 5] = [
    "sroa,instcombine<no-verify-fixpoint>",
    "mem2reg,simplifycfg,early-cse<memssa>,adce",
    "sroa,loop-mssa(loop-rotate,licm),loop(indvars),loop-unroll",
    "sroa,gvn,jump-threading,correlated-propagation,dse",
    "sroa,reassociate,sccp,memcpyopt,loop(loop-reduce),sink",
];
const INPUTS: [&str; 5] =
    ["lua.O2-unoptimised", "rust.O0", "cpp.O2-unoptimised", "sqlite.O0", "rust.O2-unoptimised"];
const FUNCTIONS_EACH: usize = 40;

/// LLVM's print of `text` after `pipeline`. New atom groups are numbered by a counter that runs
/// through the whole module, though the numbers mean something only within a function.
fn printed(text: &str, pipeline: &str) -> Result<Module, String> {
    let text = text.replace(" optnone", " noinline");
    let output = tool("opt-22", &["-S", &format!("-passes={pipeline}")], text);
    if output.status != 0 || output.stderr.contains("ignoring") {
        return Err(output.stderr);
    }
    let parts = output
        .stdout
        .split("atomGroup: ")
        .map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
    Ok(Module::parse(parts.collect::<Vec<_>>().join("atomGroup: 1")))
}

fn differing(names: &[Name], one: &Module, other: &Module) -> Vec<String> {
    let fingerprint = |module: &Module, name: &Name| {
        Some(ContentHashes::new(module).fingerprint(module.lookup(&Symbol::Global(name.clone()))?))
    };
    // LLVM renumbers these, or deletes them as internal.
    let named = names.iter().filter(|name| name.text().is_some());
    named
        .filter(|name| fingerprint(one, name) != fingerprint(other, name))
        .map(Name::to_string)
        .collect()
}

fn names(module: &Module) -> Vec<Name> {
    module.functions().map(|found| found.entity.global().unwrap().name.clone()).collect()
}

fn engine(pipeline: &str) -> Engine {
    let settings = Settings { opt: Some("opt-22".into()), ..Settings::default() };
    Engine::select(&settings, pipeline, Some(EngineKind::Opt)).unwrap()
}

/// Each input gets one pipeline, or with `IRLENS_THOROUGH` all five.
#[test]
fn two_hundred_real_functions() {
    let is_thorough = std::env::var_os("IRLENS_THOROUGH").is_some();
    let pairs = (0..5).flat_map(|input| (0..5).map(move |pipeline| (input, pipeline)));
    let pairs: Vec<_> =
        pairs.filter(|(input, pipeline)| is_thorough || input == pipeline).collect();
    pairs.into_par_iter().for_each(|(index, pipeline)| {
        let (name, pipeline) = (INPUTS[index], PIPELINES[pipeline]);
        let text = fs::read_to_string(input(name)).unwrap();
        let (mut module, engine) = (Module::parse(text.clone()), engine(pipeline));
        let all = names(&module);
        let chosen: Vec<Name> =
            all.iter().step_by(all.len() / FUNCTIONS_EACH).take(FUNCTIONS_EACH).cloned().collect();
        for function in &chosen {
            let result =
                engine.transform(&module, Some(function), Purpose::Apply, &Cancel::default());
            module = result.unwrap().module();
        }
        assert!(module.len() as usize != text.len());
        let (applied, whole) =
            (printed(&module.text(), "verify").unwrap(), printed(&text, pipeline).unwrap());
        assert_eq!(differing(&chosen, &applied, &whole), [""; 0], "{name} after {pipeline}");
    });
}

#[test]
fn o2_on_a_sample_of_the_corpus_keeps_every_comment() {
    let valid = corpus().into_iter().filter(|(_, verdict)| verdict[0] == "valid");
    let sample: Vec<_> = valid.map(|(path, _)| path).step_by(16).collect();
    let check = |path: &std::path::PathBuf| {
        let text = fs::read_to_string(path).ok()?;
        let whole = printed(&text, "default<O2>").ok()?;
        let module = Module::parse(text.clone());
        let result =
            engine("default<O2>").transform(&module, None, Purpose::Apply, &Cancel::default());
        let applied = result.unwrap().module().text();
        let checks = |text: &str| text.matches("CHECK").count();
        assert_eq!(checks(&applied), checks(&text), "{path:?}");
        let applied =
            printed(&applied, "verify").unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert_eq!(differing(&names(&module), &applied, &whole), [""; 0], "{path:?}");
        Some(())
    };
    assert!(sample.par_iter().filter_map(check).count() > sample.len() * 3 / 4);
}

#[test]
fn a_callee_with_another_caller_does_not_hold_up_unrolling() {
    let text = |others: &str| {
        "define internal void @step() {\n  ret void\n}\ndefine void @f() {\nentry:\n  br label %loop\n\
         loop:\n  %i = phi i8 [0, %entry], [%next, %loop]\n  call void @step()\n  %next = add i8 %i, 1\n  \
         %more = icmp ult i8 %next, 3\n  br i1 %more, label %loop, label %done\ndone:\n  ret void\n}\n"
            .to_owned()
            + others
    };
    let calls = |text: &str| {
        let arguments = ["apply", "-", "-p", "loop-unroll", "--function", "f", "--opt", "opt-19"];
        let sliced = irlens!().run(&arguments, text).success();
        let whole = tool("opt-19", &["-S", "-passes=loop-unroll"], text).success();
        let [sliced, whole] = [sliced, whole].map(|it| it.matches("call void @step").count());
        assert_eq!(sliced, whole);
        sliced
    };
    assert_eq!(calls(&text("")), 1);
    assert_eq!(calls(&text("define void @g() {\n  call void @step()\n  ret void\n}\n")), 4);
}
