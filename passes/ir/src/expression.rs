//! `DIExpression`.

use std::fmt::{self, Display};

use smallvec::SmallVec;

use crate::print::commas;
use crate::{Metadata, Node, NodeKind, dwarf};

/// Operations, each followed by its arguments, as LLVM stores them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression(pub SmallVec<[u64; 4]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation<'a> {
    pub code: u64,
    /// Fewer than the operation takes only at the end of a malformed expression.
    pub arguments: &'a [u64],
}

/// A range of a variable's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fragment {
    pub offset: u64,
    pub size: u64,
}

impl Fragment {
    /// Stands for a whole variable of any size.
    pub const WHOLE: Fragment = Fragment { offset: 0, size: u64::MAX };

    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.size)
    }

    pub fn overlaps(self, other: Fragment) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }

    pub fn covers(self, other: Fragment) -> bool {
        self.offset <= other.offset && other.end() <= self.end()
    }
}

impl Expression {
    pub fn new(elements: &[u64]) -> Expression {
        Expression(SmallVec::from_slice(elements))
    }

    /// The expression that `node` is, if it is one.
    pub fn of_node(node: &Node) -> Option<Expression> {
        let element =
            |element: &Metadata| element.as_unsigned().or_else(|| dwarf::code(element.as_str()?));
        let elements = (node.kind == NodeKind::Expression).then(|| node.elements().map(element))?;
        elements.collect::<Option<_>>().map(Expression)
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation<'_>> + Clone {
        let mut rest: &[u64] = &self.0;
        std::iter::from_fn(move || {
            let (&code, after) = rest.split_first()?;
            let (arguments, after) = after.split_at(dwarf::argument_count(code).min(after.len()));
            rest = after;
            Some(Operation { code, arguments })
        })
    }

    pub fn has(&self, code: u64) -> bool {
        self.operations().any(|operation| operation.code == code)
    }

    pub fn fragment(&self) -> Option<Fragment> {
        self.operations().find_map(|operation| match (operation.code, operation.arguments) {
            (dwarf::OP_LLVM_FRAGMENT, &[offset, size]) => Some(Fragment { offset, size }),
            _ => None,
        })
    }

    /// The elements before the fragment, if there is one.
    pub fn without_fragment(&self) -> &[u64] {
        let kept =
            self.operations().take_while(|operation| operation.code != dwarf::OP_LLVM_FRAGMENT);
        &self.0[..kept.map(|operation| 1 + operation.arguments.len()).sum()]
    }
}

impl Display for Operation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match dwarf::operation_name(self.code) {
            Some(name) => name.fmt(out),
            None => self.code.fmt(out),
        }?;
        self.arguments.iter().enumerate().try_for_each(|(index, &argument)| {
            let is_encoding = self.code == dwarf::OP_LLVM_CONVERT && index == 1;
            match dwarf::encoding_name(argument).filter(|_| is_encoding) {
                Some(name) => write!(out, ", {name}"),
                None => write!(out, ", {argument}"),
            }
        })
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "!DIExpression({})", commas(self.operations()))
    }
}
