//! What the two versions have that the interpreter gives no meaning, or not all of its meaning:
//! unknown words, the scopes of atomics, the byte type with its poison in single bits, and a null
//! that is not zero.

use irlens_ir::{AttributeKey, Function, InstructionId, Span, Type, UnknownWord, excerpt};

use crate::changes::Changes;
use crate::meaning::routine::is_library_function;
use crate::pair::{Pair, is_internal};
use crate::program::Program;
use crate::verdict::Gap;

/// The `syncscope(…)` of an atomic instruction, as it is written.
pub fn scope_of(function: &Function, id: InstructionId) -> Option<&str> {
    function[id].memory()?.ordering?;
    let text = function
        .source
        .as_str()
        .get(function[id].span.start as usize..function[id].span.end as usize)?;
    text[text.find("syncscope")?..].split_inclusive(')').next()
}

/// Whether both versions have the same unknown words and scopes, in the same places.
pub fn has_same_words(pair: &Pair<'_>) -> bool {
    let [old, new] = programs(pair).map(|program| {
        let words = program.function.all_instructions().map(|id| words_of(program, id));
        let all = [header_words(program)].into_iter().chain(words).enumerate();
        all.flat_map(|(at, words)| words.into_iter().map(move |word| (at, word.text)))
            .collect::<Vec<(usize, &str)>>()
    });
    old == new && has_same_scopes(pair)
}

fn has_same_scopes(pair: &Pair<'_>) -> bool {
    let [old, new] = programs(pair).map(|Program { function, .. }| {
        let is_atomic =
            |&id: &InstructionId| function[id].memory().is_some_and(|it| it.ordering.is_some());
        function
            .all_instructions()
            .filter(is_atomic)
            .map(|id| scope_of(function, id))
            .collect::<Vec<_>>()
    });
    old == new || old.iter().chain(&new).all(|scope| scope == old.first().unwrap_or(scope))
}

/// Why runs that agree do not vouch for the change. A word that both versions have, on code that
/// did not change, means the same in both.
pub fn gap(pair: &Pair<'_>, changes: &Changes) -> Option<Gap> {
    let programs = programs(pair);
    let words = programs.map(all_words);
    let of_side = |side: usize| {
        let (program, touched) = (programs[side], &changes.touched[side]);
        let count =
            |side: usize, text: &str| words[side].iter().filter(|it| it.text == text).count();
        let differs = |word: &&UnknownWord<'_>| count(0, word.text) != count(1, word.text);
        let word = words[side].iter().find(differs).copied();
        let word = word.or_else(|| touched.iter().flat_map(|&id| words_of(program, id)).next());
        word.map(|word| of_word(side, word))
            .or_else(|| of_types(side, program, touched.iter().copied()))
    };
    let of_scopes =
        || (!has_same_scopes(pair)).then(|| Gap::new("a change of `syncscope` is not modelled"));
    of_side(1).or_else(|| of_side(0)).or_else(of_scopes)
}

/// Why runs that differ do not show that the change is wrong. Any unknown word may be a promise
/// that the pass relied on.
pub fn doubt(pair: &Pair<'_>) -> Option<Gap> {
    programs(pair)
        .into_iter()
        .enumerate()
        .find_map(|(side, program)| doubt_in(side, program))
        .or_else(|| of_vector_variants(pair))
}

/// A call can name functions that do its work for several lanes at once, as in `_ZGVnN2v_f(f_two)`.
fn of_vector_variants(pair: &Pair<'_>) -> Option<Gap> {
    let [old, new] = programs(pair);
    let (function, module) = (&*old.function, old.target.module);
    let attributes = function.all_instructions().flat_map(|id| {
        let declared = function.callee(id).and_then(|name| module.global(name));
        function[id]
            .call()
            .map(|it| &it.attributes)
            .into_iter()
            .chain(declared.map(|it| &it.attributes))
    });
    let lists = attributes.flat_map(|it| it.of_function(module)).filter(
        |it| matches!(&it.key, AttributeKey::Text(key) if key == "vector-function-abi-variant"),
    );
    let mut names = lists
        .filter_map(|it| it.text())
        .flat_map(|list| list.split(','))
        .map(|it| it.split_once('(').map_or(it, |(_, name)| name.trim_end_matches(')')));
    let calls = |function: &Function, name: &str| {
        function
            .all_instructions()
            .any(|id| function.callee(id).and_then(|it| it.text()) == Some(name))
    };
    let name = names.find(|name| calls(&new.function, name) && !calls(function, name))?;
    Some(Gap::new(format!(
        "the runs differ, but `@{name}` is a vector variant, which is not modelled"
    )))
}

pub fn doubt_in(side: usize, program: &Program<'_>) -> Option<Gap> {
    let word = all_words(program).first().map(|&word| of_word(side, word));
    word.or_else(|| of_types(side, program, program.function.all_instructions()))
        .or_else(|| of_own_library(program))
}

/// LLVM takes a function with a name from the library at its name's word, whatever its body does.
fn of_own_library(program: &Program<'_>) -> Option<Gap> {
    let function = &*program.function;
    let callees = function.all_instructions().filter_map(|id| function.callee(id));
    let name = callees.chain([function.name()]).find(|name| {
        let global = program.target.module.global(name);
        name.text().is_some_and(is_library_function)
            && global.is_some_and(|it| it.body.is_some() && !is_internal(it))
    })?;
    Some(Gap::new(format!(
        "the runs differ, but LLVM may take `@{name}` for the library's function"
    )))
}

fn programs<'p, 'a>(pair: &'p Pair<'a>) -> [&'p Program<'a>; 2] {
    [&pair.before.subject, &pair.after.subject]
}

fn header_words<'p>(program: &'p Program<'_>) -> Vec<UnknownWord<'p>> {
    program.function.unknown_header_words(program.target.module)
}

fn words_of<'p>(program: &'p Program<'_>, id: InstructionId) -> Vec<UnknownWord<'p>> {
    program.function.unknown_words(program.target.module, id)
}

fn all_words<'p>(program: &'p Program<'_>) -> Vec<UnknownWord<'p>> {
    let words = program.function.all_instructions().flat_map(|id| words_of(program, id));
    header_words(program).into_iter().chain(words).collect()
}

fn of_word(side: usize, word: UnknownWord<'_>) -> Gap {
    placed(side, word.span, format!("what `{}` means is not known", excerpt(word.text)))
}

fn of_types(
    side: usize,
    program: &Program<'_>,
    mut instructions: impl Iterator<Item = InstructionId>,
) -> Option<Gap> {
    let (function, odd_spaces) =
        (&*program.function, &program.target.layout.data.all_ones_null_spaces);
    let fault = |ty: Type| match ty.address_space() {
        Some(space) if odd_spaces.contains(&space) => Some("a null pointer that is not zero"),
        _ => ty.scalar().is_byte().then_some("poison in single bits of the byte type"),
    };
    instructions.find_map(|id| {
        let operands = function[id].values().map(|value| function.type_of(value));
        let what = operands.chain([function[id].ty]).find_map(fault)?;
        Some(placed(side, function[id].span, format!("{what} is not modelled")))
    })
}

fn placed(side: usize, span: Span, reason: String) -> Gap {
    let [before_span, span] = [0, 1].map(|own| (own == side).then_some(span));
    Gap { reason, before_span, span }
}
