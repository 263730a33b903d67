//! Types.

use crate::SyntaxKind::*;
use crate::parser::{Parsed, Parser};
use crate::{Keyword as K, KeywordClass};

impl Parser<'_> {
    pub(super) fn at_type(&self) -> bool {
        matches!(
            self.token.kind,
            IntegerType | ByteType | LocalName | LeftBracket | LeftBrace | Less
        ) || self.at_class(KeywordClass::Type)
            || self.at_word(K::Target)
    }

    #[inline]
    pub(super) fn ty(&mut self) -> Parsed {
        let start = self.checkpoint();
        if matches!(self.token.kind, IntegerType | ByteType)
            || self.at_class(KeywordClass::Type)
            || self.at_local_use()
        {
            self.node(SimpleType, |parser| {
                let is_pointer = parser.at_word(K::Ptr);
                parser.bump();
                if is_pointer && parser.at_word(K::Addrspace) { parser.modifier() } else { Ok(()) }
            })?;
        } else {
            self.nested(Self::composite_type)?;
        }
        if self.at_type_suffix() { self.type_suffix(start) } else { Ok(()) }
    }

    #[inline]
    fn at_type_suffix(&self) -> bool {
        self.at(Star) || self.at(LeftParen) || self.at_word(K::Addrspace)
    }

    fn type_suffix(&mut self, start: usize) -> Parsed {
        self.nested(|parser| {
            if parser.at(LeftParen) {
                parser.wrap(start, FunctionType, |parser| {
                    parser.bump();
                    parser.list_with_ellipsis(Self::ty)
                })?;
            } else {
                parser.wrap(start, PointerType, |parser| {
                    if parser.at_word(K::Addrspace) {
                        parser.modifier()?;
                    }
                    parser.expect(Star)
                })?;
            }
            if parser.at_type_suffix() { parser.type_suffix(start) } else { Ok(()) }
        })
    }

    /// The rest of a parenthesised list whose last element may be `...`.
    pub(super) fn list_with_ellipsis(&mut self, rule: impl Fn(&mut Self) -> Parsed) -> Parsed {
        self.list(RightParen, |parser| match parser.eat(Ellipsis) {
            true if parser.at(RightParen) => Ok(()),
            true => parser.expected("`)`", &[]),
            false => rule(parser),
        })
    }

    fn composite_type(&mut self) -> Parsed {
        match self.token.kind {
            LeftBracket => self.node(ArrayType, |parser| {
                parser.bump();
                parser.length_and_element()?;
                parser.expect(RightBracket)
            }),
            LeftBrace => self.node(StructType, |parser| parser.braced(Self::ty)),
            Less if self.peek().kind == LeftBrace => {
                self.node(PackedStructType, |parser| parser.packed(Self::ty))
            }
            Less => self.node(VectorType, |parser| {
                parser.bump();
                if parser.eat_word(K::Vscale) {
                    parser.expect_word(K::X)?;
                }
                parser.length_and_element()?;
                parser.expect(Greater)
            }),
            _ if self.at_word(K::Target) => self.node(TargetType, |parser| {
                parser.bump();
                parser.parenthesized(|parser| {
                    parser.expect(String)?;
                    while parser.eat(Comma) {
                        if !parser.eat(Integer) {
                            parser.ty()?;
                        }
                    }
                    Ok(())
                })
            }),
            _ => self.expected("a type", &[KeywordClass::Type, KeywordClass::Flag]),
        }
    }

    fn length_and_element(&mut self) -> Parsed {
        self.expect(Integer)?;
        self.expect_word(K::X)?;
        self.ty()
    }

    /// `{ element, … }`
    pub(super) fn braced(&mut self, element: fn(&mut Self) -> Parsed) -> Parsed {
        self.expect(LeftBrace)?;
        self.list(RightBrace, element)
    }

    /// `<{ element, … }>`
    pub(super) fn packed(&mut self, element: fn(&mut Self) -> Parsed) -> Parsed {
        self.bump();
        self.braced(element)?;
        self.expect(Greater)
    }
}
