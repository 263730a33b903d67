//! Comparing the code that a pipeline emits with and without debug info.

use std::hash::{Hash, Hasher};

use irlens_ir::tokens::significant;
use irlens_ir::{Definition, Module, Span};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHasher};

use crate::content_hashes::ContentHashes;
use crate::matching::pairs;

/// The instructions that only one of the two runs emitted, without their attachments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variance {
    pub with_debug_info: Vec<String>,
    pub without_debug_info: Vec<String>,
}

struct Instruction<'a> {
    text: &'a str,
    /// With each local name masked.
    shape: String,
    /// Its local names, each as the count of those that appeared before it.
    locals: Vec<usize>,
}

/// Both functions must be as LLVM prints them.
pub fn variance(
    with: (&Module, Definition<'_>),
    without: (&Module, Definition<'_>),
) -> Option<Variance> {
    let (with, without) = (instructions(with.0, with.1), instructions(without.0, without.1));
    let is_same =
        |(a, b): (&Instruction<'_>, &Instruction<'_>)| a.shape == b.shape && a.locals == b.locals;
    let common = with.iter().zip(&without).take_while(|pair| is_same(*pair)).count();
    if common == with.len() && common == without.len() {
        return None;
    }
    let keys =
        |side: &[Instruction<'_>]| side.iter().map(|it| it.shape.clone()).collect::<Vec<_>>();
    let mut paired = pairs(&keys(&with), &keys(&without));
    if paired.len() == with.len() && paired.len() == without.len() {
        paired.retain(|&(one, other)| with[one].text == without[other].text || one < common);
    }
    let unpaired = |side: &[Instruction<'_>], paired: Vec<usize>| {
        let all = side.iter().enumerate().filter(|(index, _)| paired.binary_search(index).is_err());
        all.map(|(_, instruction)| instruction.text.to_owned()).collect()
    };
    let (ones, others) = paired.into_iter().unzip();
    Some(Variance {
        with_debug_info: unpaired(&with, ones),
        without_debug_info: unpaired(&without, others),
    })
}

/// A hash of a function's code, which leaves out its debug info and its names.
pub fn code_fingerprint(module: &Module, function: Definition<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    for instruction in instructions(module, function) {
        (instruction.shape, instruction.locals).hash(&mut hasher);
    }
    hasher.finish()
}

fn instructions<'a>(module: &Module, function: Definition<'a>) -> Vec<Instruction<'a>> {
    let mut contents = ContentHashes::new(module);
    let mut order: FxHashMap<&str, usize> = FxHashMap::default();
    let mut found = Vec::new();
    for (line, text) in function.text().lines().map(str::trim).enumerate() {
        if text.starts_with("#dbg_") || text.contains("call void @llvm.dbg.") {
            continue;
        }
        let (mut shape, mut locals, mut end) = (String::new(), Vec::new(), 0);
        let mut previous = "";
        for token in significant(text) {
            let written = &text[token.span];
            let local = match token.kind {
                // An attachment is no code, and all that follows one is attachments.
                SyntaxKind::MetadataName if previous != "metadata" => break,
                SyntaxKind::Label => Some(&written[..written.len() - 1]),
                SyntaxKind::LocalName => Some(&written[1..]).filter(|name| {
                    !module.defines(&irlens_ir::Symbol::Type(irlens_ir::Name::parse(name)))
                }),
                _ => None,
            };
            if let Some(name) = local {
                let count = order.len();
                locals.push(*order.entry(name).or_insert(count));
                shape.push('%');
            } else if token.kind == SyntaxKind::AttributeGroupId {
                shape += &contents.of_token(token.kind, written).unwrap_or(0).to_string();
            } else if !matches!(token.kind, SyntaxKind::Comma | SyntaxKind::MetadataId)
                && (line, written) != (0, "{")
            {
                shape.extend([written, " "]);
            }
            end = if token.kind == SyntaxKind::Comma { end } else { token.span.end };
            previous = written;
        }
        if !shape.is_empty() {
            found.push(Instruction { text: &text[Span::new(0, end)], shape, locals });
        }
    }
    found
}
