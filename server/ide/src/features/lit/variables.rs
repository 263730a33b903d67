//! Which mentions of a FileCheck variable belong together.
//!
//! In each run of FileCheck, a use reads the last definition before it among that run's prefixes.
//! A use that several runs share ties their definitions together.

use irlens_ir::{Module, Span};
use rustc_hash::FxHashMap;

use super::directives::{Directive, Piece, check_runs, comments_with};

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    pub is_definition: bool,
    prefix: &'a str,
}

pub(super) struct Variables<'a> {
    /// In text order.
    pub mentions: Vec<Variable<'a>>,
    runs: Vec<Vec<String>>,
}

impl<'a> Variables<'a> {
    pub fn of(module: &'a Module) -> Variables<'a> {
        let mut comments = comments_with(module, "[[");
        comments.extend(comments_with(module, " -D"));
        comments.sort_unstable();
        comments.dedup();
        let (mut mentions, mut runs) = (Vec::new(), check_runs(module));
        for (start, comment) in comments {
            let Some(directive @ Directive { prefix, .. }) = Directive::parse(comment) else {
                continue;
            };
            let names = directive.pieces().into_iter().filter(|piece| piece.0 != Piece::Pattern);
            mentions.extend(names.map(|(piece, span)| Variable {
                name: &comment[span],
                span: span.shifted(start),
                is_definition: piece == Piece::Definition,
                prefix,
            }));
            if !directive.is_for_lit() && !runs.iter().flatten().any(|known| known == prefix) {
                runs.push(vec![prefix.to_owned()]);
            }
        }
        Variables { mentions, runs }
    }

    /// For each mention, the index of the first that belongs with it.
    pub fn groups(&self) -> Vec<usize> {
        fn root(parents: &mut [usize], mut index: usize) -> usize {
            while parents[index] != index {
                parents[index] = parents[parents[index]];
                index = parents[index];
            }
            index
        }
        let mut parents: Vec<usize> = (0..self.mentions.len()).collect();
        for run in &self.runs {
            let mut current: FxHashMap<&str, usize> = FxHashMap::default();
            for (index, mention) in self.mentions.iter().enumerate() {
                if mention.prefix != "RUN" && !run.iter().any(|it| it == mention.prefix) {
                    continue;
                }
                if mention.is_definition {
                    current.insert(mention.name, index);
                }
                let read = *current.entry(mention.name).or_insert(index);
                let (one, other) = (root(&mut parents, read), root(&mut parents, index));
                parents[one.max(other)] = one.min(other);
            }
        }
        (0..parents.len()).map(|index| root(&mut parents, index)).collect()
    }
}
