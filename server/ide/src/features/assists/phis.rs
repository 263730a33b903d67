//! Adding the entries that a phi lacks.

use irlens_analysis::Cfg;
use irlens_ir::{BlockId, Code, Edit, InstructionId, Opcode, Span, Value, excerpt};
use irlens_syntax::{Lexer, SyntaxKind};
use rustc_hash::FxHashMap;

use super::offers::Assists;
use crate::features::locals::Body;

pub(super) fn offer(assists: &mut Assists<'_>, body: &Body<'_>, entries: &[InstructionId]) {
    let function = &*body.function;
    let mut cfg = None;
    for &id in entries.iter().filter(|&&id| function[id].opcode == Opcode::Phi) {
        let (phi, Some(block)) = (&function[id], function.block_of(id)) else { continue };
        // For each block, its value and how many of its entries no edge has taken yet.
        let mut listed: FxHashMap<BlockId, (Value, usize)> = FxHashMap::default();
        phi.incoming().for_each(|(value, from)| listed.entry(from).or_insert((value, 0)).1 += 1);
        let mut missing: Vec<(String, BlockId)> = Vec::new();
        for &from in cfg.get_or_insert_with(|| Cfg::new(function)).predecessors(block) {
            match listed.get_mut(&from) {
                Some((value, 0)) => missing.push((function.display(*value).to_string(), from)),
                Some((_, count)) => *count -= 1,
                None => missing.push(("poison".to_owned(), from)),
            }
        }
        let title = match &missing[..] {
            [] => continue,
            [(_, only)] => format!(
                "Add a phi entry for `{}`",
                excerpt(&function.display((*only).into()).to_string())
            ),
            _ => format!("Add {} missing phi entries", missing.len()),
        };
        let added: Vec<String> = missing
            .iter()
            .map(|(value, from)| format!("[ {value}, {} ]", function.display((*from).into())))
            .collect();
        let after = phi.operands.last().map(|last| {
            Lexer::within(&function.source, Span::new(last.span.end, phi.span.end)).significant()
        });
        let (end, separator) = match after {
            Some(bracket) if bracket.kind == SyntaxKind::RightBracket => (bracket.span.end, ", "),
            None if phi.attachments.is_empty() && phi.debug_location.is_null() => {
                (phi.span.end, " ")
            }
            _ => continue,
        };
        let edit = Edit::insertion(end + body.base, format!("{separator}{}", added.join(", ")));
        assists.fix(title, Code::InvalidIr, phi.span.shifted(body.base), vec![edit]);
    }
}
