//! Operands, constants and constant expressions.

use crate::SyntaxKind::*;
use crate::parser::{Parsed, Parser};
use crate::{Keyword as K, KeywordClass};

impl Parser<'_> {
    /// A `%` name that is not the `%name =` of the next line, which an unfinished line must not
    /// swallow.
    #[inline]
    pub(super) fn at_local_use(&self) -> bool {
        self.at(LocalName) && !(self.token.starts_line && self.peek().kind == Equals)
    }

    /// `type value`
    pub(super) fn operand(&mut self) -> Parsed {
        self.node(Operand, |parser| {
            parser.ty()?;
            parser.value()
        })
    }

    /// A value whose type follows from its place.
    pub(super) fn untyped_operand(&mut self) -> Parsed {
        self.node(Operand, Self::value)
    }

    /// `type attributes value`, or `metadata` and any metadata.
    pub(super) fn argument(&mut self) -> Parsed {
        self.node(Operand, |parser| {
            let is_metadata = parser.at_word(K::Metadata);
            parser.ty()?;
            if is_metadata {
                return parser.metadata();
            }
            parser.attributes()?;
            parser.value()
        })
    }

    #[inline]
    pub(super) fn value(&mut self) -> Parsed {
        if self.at_local_use()
            || matches!(self.token.kind, GlobalName | Integer | Float)
            || self.at_class(KeywordClass::Constant)
        {
            self.bump();
            return Ok(());
        }
        self.nested(Self::composite_value)
    }

    fn composite_value(&mut self) -> Parsed {
        let bracketed = |parser: &mut Self, close| {
            parser.bump();
            parser.list(close, Self::operand)
        };
        match (self.token.kind, self.token.keyword) {
            (LeftBracket, _) => self.node(ArrayConstant, |parser| bracketed(parser, RightBracket)),
            (LeftBrace, _) => self.node(StructConstant, |parser| parser.braced(Self::operand)),
            (Less, _) if self.peek().kind == LeftBrace => {
                self.node(PackedStructConstant, |parser| parser.packed(Self::operand))
            }
            (Less, _) => self.node(VectorConstant, |parser| bracketed(parser, Greater)),
            (_, K::C) => self.node(StringConstant, |parser| {
                parser.bump();
                parser.expect(String)
            }),
            (_, K::Asm) => self.node(InlineAsm, Self::inline_asm),
            (_, keyword) if is_constant_operator(keyword) => {
                self.node(ConstantExpression, Self::constant_expression)
            }
            _ => self.expected("a value", &[KeywordClass::Constant]),
        }
    }

    fn inline_asm(&mut self) -> Parsed {
        self.bump();
        for keyword in [K::Sideeffect, K::Alignstack, K::Inteldialect, K::Unwind] {
            self.eat_word(keyword);
        }
        self.expect(String)?;
        self.expect(Comma)?;
        self.expect(String)
    }

    fn constant_expression(&mut self) -> Parsed {
        let operator = self.token.keyword;
        self.bump();
        self.flags(operator);
        match operator {
            K::DsoLocalEquivalent | K::NoCfi => return self.expect(GlobalName),
            K::ICmp | K::FCmp => self.predicate()?,
            K::GetElementPtr if self.at_word(K::Inrange) => self.modifier()?,
            _ => {}
        }
        self.parenthesized(|parser| {
            match operator {
                K::Blockaddress => {
                    parser.expect(GlobalName)?;
                    parser.expect(Comma)?;
                    return parser.expect(LocalName);
                }
                _ if operator.is_cast() => return parser.cast_operands(),
                K::GetElementPtr => parser.ty()?,
                _ => parser.operand()?,
            }
            while parser.eat(Comma) {
                parser.eat_word(K::Inrange);
                if !(matches!(operator, K::ExtractValue | K::InsertValue) && parser.eat(Integer)) {
                    parser.operand()?;
                }
            }
            Ok(())
        })
    }
}

fn is_constant_operator(keyword: K) -> bool {
    keyword.is_cast()
        || keyword.is_binary_operator()
        || (K::ExtractElement..=K::InsertValue).contains(&keyword)
        || matches!(keyword, K::GetElementPtr | K::ICmp | K::FCmp | K::Select | K::FNeg)
        || matches!(keyword, K::Blockaddress | K::DsoLocalEquivalent | K::NoCfi)
        || matches!(keyword, K::Ptrauth | K::Splat)
}
