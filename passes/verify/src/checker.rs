//! What every rule needs: the module, the chosen release, and a place for findings.

use std::cell::OnceCell;
use std::fmt::Display;

use irlens_ir::{
    Code, ConstantKind, Diagnostic, Metadata, Module, Node, NodeKind, Place, Span, Symbol, Type,
};
use irlens_syntax::releases::{NEWEST, OLDEST, Releases};
use rustc_hash::FxHashMap;

use crate::release_words;

/// Reports an error at a span unless a condition holds, and is whether it holds. The error can be
/// limited to the releases that have the rule.
macro_rules! require {
    ($checker:expr, $holds:expr, $span:expr, $message:literal) => {
        $holds || $checker.error($span, format_args!($message))
    };
    ($checker:expr, $releases:expr, $holds:expr, $span:expr, $message:literal) => {
        $holds || $checker.error_in($releases, $span, format_args!($message))
    };
}

/// [`require`] as a statement.
macro_rules! ensure {
    ($($arguments:tt)*) => {{
        let _ = require!($($arguments)*);
    }};
}

/// Warns of `dbg-malformed` at a span unless a condition holds.
macro_rules! well_formed {
    ($checker:expr, $holds:expr, $span:expr, $message:literal) => {
        match $holds {
            true => {}
            false => $checker.malformed($span, format_args!($message)),
        }
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckOptions {
    /// The release of LLVM that must accept the text. With none, any from 13 to 24 will do.
    pub llvm_version: Option<u32>,
}

/// What a type holds at any depth. A part that has an error counts as an ordinary one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contents {
    pub is_unsized: bool,
    pub is_scalable: bool,
}

pub(crate) struct Checker<'a> {
    pub module: &'a Module,
    /// The text of the segment.
    pub text: &'a str,
    pub release: Option<u32>,
    pub found: Vec<Diagnostic>,
    pub contents: FxHashMap<Type, Contents>,
    program_space: OnceCell<u32>,
    /// The entity being checked, and once asked for, the oldest release that can read it.
    entity: (Span, Option<u32>),
}

impl<'a> Checker<'a> {
    pub fn new(module: &'a Module, text: &'a str, options: CheckOptions) -> Checker<'a> {
        let release = options.llvm_version.map(|release| release.clamp(OLDEST, NEWEST));
        let (found, contents, program_space, entity) = Default::default();
        Checker { module, text, release, found, contents, program_space, entity }
    }

    pub fn enter(&mut self, entity: Span) {
        self.entity = (entity, None);
    }

    pub fn program_space(&self) -> u32 {
        *self.program_space.get_or_init(|| self.module.data_layout().program_space)
    }

    /// Always false, so that it can stand for the rule that failed.
    #[cold]
    pub fn error(&mut self, span: Span, message: impl Display) -> bool {
        self.found.push(Diagnostic::invalid(span, message.to_string()));
        false
    }

    #[cold]
    pub fn unknown_word(&mut self, code: Code, span: Span, message: impl Display) {
        self.found.push(Diagnostic::unknown_word(code, span, message.to_string()));
    }

    /// An error that only some releases make. Returns whether it was let pass.
    #[cold]
    pub fn error_in(&mut self, releases: Releases, span: Span, message: impl Display) -> bool {
        !self.is_read_by(releases) || self.error(span, format_args!("{message}{releases}"))
    }

    /// Whether whichever release reads the entity is sure to be among `releases`.
    fn is_read_by(&mut self, releases: Releases) -> bool {
        if let Some(release) = self.release {
            return releases.contains(release);
        }
        let (span, oldest) = &mut self.entity;
        releases.contains(NEWEST)
            && releases
                .contains(*oldest.get_or_insert_with(|| release_words::oldest(self.text, *span)))
    }

    /// Whether the chosen release, or else the newest, is `release` or later.
    pub fn is_at_least(&self, release: u32) -> bool {
        self.release.unwrap_or(NEWEST) >= release
    }

    #[cold]
    pub fn malformed(&mut self, span: Span, message: impl Display) {
        self.found.push(Diagnostic::new(Code::DbgMalformed, span, message.to_string()));
    }

    /// Points the findings from `first` on to the definition of `metadata`, where the fault lies.
    pub fn relate(&mut self, first: usize, metadata: &Metadata) {
        if let Metadata::Id(id) = metadata {
            self.relate_to(first, Symbol::Metadata(*id));
        }
    }

    #[inline]
    pub fn relate_to(&mut self, first: usize, symbol: Symbol) {
        for found in self.found[first..].iter_mut().filter(|found| found.related.is_none()) {
            let place = Place::DefinitionOf(symbol.clone());
            *found = found.clone().with_related(place, format!("`{symbol}` is defined here"));
        }
    }

    /// The node that `metadata` is or names, unless that has an error of its own.
    #[inline]
    pub fn node<'b>(&self, metadata: &'b Metadata) -> Option<&'b Node>
    where
        'a: 'b,
    {
        self.module.node(metadata).filter(|node| node.kind != NodeKind::Unknown)
    }

    /// Whether `metadata` is a node that passes `test`, or one that is undefined or has an error.
    #[inline]
    pub fn may_be(&self, metadata: &Metadata, test: impl FnOnce(&Node) -> bool) -> bool {
        matches!(metadata, Metadata::Id(_) | Metadata::Node(_))
            && self.node(metadata).is_none_or(test)
    }

    #[inline]
    pub fn may_be_kind(&self, metadata: &Metadata, kind: NodeKind) -> bool {
        self.may_be(metadata, |node| node.kind == kind)
    }
}

/// Whether a constant is an integer literal, or may fold to one.
pub(crate) fn may_be_integer(constant: &irlens_ir::Constant) -> bool {
    match constant.kind {
        ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Invalid => true,
        ConstantKind::Expression(_) => constant.ty.is_int(),
        _ => false,
    }
}

/// Whether `metadata` is an integer constant such as `i32 1`.
pub(crate) fn holds_integer(metadata: &Metadata) -> bool {
    matches!(metadata, Metadata::Value(constant) if may_be_integer(constant))
}

pub(crate) fn is_string(metadata: &Metadata) -> bool {
    matches!(metadata, Metadata::String(_))
}
