//! What the grammar wants after the statement so far.

use irlens_ir::{Keyword, Module, Type};
use irlens_syntax::ast::{self, AstNode};
use irlens_syntax::{ItemTree, SyntaxKind as S};

use crate::features::cursor::token_holding;
use crate::features::statement::Statement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Value(Type),
    /// The value in a `[ value, block ]` of a phi.
    Incoming(Type),
    Block {
        of_phi: bool,
    },
    /// With the result type or the function type that the call states.
    Callee(Type),
    Type {
        of_call: bool,
    },
    Other,
}

impl Statement {
    /// Text that parses as this statement does, to which a word can be added.
    pub(super) fn parsable(&self) -> String {
        format!("{}{} ", if self.is_in_body { "define void @f() {\n" } else { "" }, self.text)
    }
}

impl Place {
    pub fn after(statement: &Statement) -> Place {
        // A `%` name can be a value, a block or a type.
        let text = statement.parsable() + "%cursor";
        let parent = token_holding(&ItemTree::parse(&text).syntax(), text.len() as u32 - 1)
            .and_then(|token| token.parent());
        let Some(parent) = parent else { return Place::Other };
        let instruction = parent.parent().and_then(ast::Instruction::cast);
        let opcode = instruction.as_ref().and_then(ast::Instruction::opcode);
        let is_call = matches!(opcode, Some(Keyword::Call | Keyword::Invoke | Keyword::CallBr));
        let Some(operand) = ast::Operand::cast(parent.clone()) else {
            return if parent.kind() == S::SimpleType {
                Place::Type { of_call: is_call }
            } else {
                Place::Other
            };
        };
        let stated = || lower(instruction.as_ref().and_then(ast::Instruction::ty));
        let ty = match (operand.ty(), &instruction) {
            (ty @ Some(_), _) => lower(ty),
            (_, None) => {
                lower(parent.parent().and_then(ast::Global::cast).and_then(|global| global.ty()))
            }
            _ if operand.is_incoming_block() => return Place::Block { of_phi: true },
            _ if opcode == Some(Keyword::Phi) => return Place::Incoming(stated()),
            _ if is_call => return Place::Callee(stated()),
            (_, Some(instruction)) => instruction
                .operands()
                .next()
                .and_then(|first| first.ty())
                .map_or(Type::Token, |ty| lower(Some(ty))),
        };
        if ty == Type::Label { Place::Block { of_phi: false } } else { Place::Value(ty) }
    }
}

fn lower(ty: Option<ast::Type>) -> Type {
    let read = |ty: ast::Type| {
        let module = Module::parse(format!("@of = alias {}, ptr null", ty.syntax()));
        Some(module.global(&"of".into())?.ty)
    };
    ty.and_then(read).unwrap_or(Type::Unknown)
}
