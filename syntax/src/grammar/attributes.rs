//! Attributes, and the modifiers that are spelled like them.

use crate::SyntaxKind::*;
use crate::keyword_info::ArgumentKind;
use crate::parser::{Parsed, Parser};
use crate::{Keyword as K, KeywordClass};

impl Parser<'_> {
    /// Any number of attributes. An unknown word among them is reported and kept.
    #[inline]
    pub(super) fn attributes(&mut self) -> Parsed {
        loop {
            match self.token.kind {
                Word if self.at_class(KeywordClass::Attribute) => {}
                Word if self.at_new_word() => {
                    self.new_word()?;
                    continue;
                }
                Word if self.at_unknown_word() && !self.token.starts_line => {
                    self.report(self.token.span, self.unknown_word_message())
                }
                String | AttributeGroupId => {}
                _ => return Ok(()),
            }
            self.node(Attribute, Self::attribute)?;
        }
    }

    fn attribute(&mut self) -> Parsed {
        let (kind, keyword) = (self.token.kind, self.token.keyword);
        self.bump();
        let info = keyword.info();
        match info.argument {
            _ if kind == String && self.eat(Equals) => self.expect(String),
            _ if kind != Word => Ok(()),
            _ if matches!(keyword, K::Align | K::Alignstack) && !self.at(LeftParen) => {
                self.eat(Equals);
                self.expect(Integer)
            }
            None => Ok(()),
            Some(_) if !info.needs_argument && !self.at(LeftParen) => Ok(()),
            Some(ArgumentKind::Bytes) => self.parenthesized(|parser| parser.expect(Integer)),
            Some(ArgumentKind::Type) => self.parenthesized(Self::ty),
            Some(ArgumentKind::Range) => self.parenthesized(|parser| {
                parser.ty()?;
                parser.expect(Integer)?;
                parser.expect(Comma)?;
                parser.expect(Integer)
            }),
            Some(_) => self.free_arguments(),
        }
    }

    /// Words, numbers and strings in parentheses, which lowering gives a meaning.
    pub(super) fn free_arguments(&mut self) -> Parsed {
        self.parenthesized(|parser| {
            loop {
                match parser.token.kind {
                    LeftParen => parser.nested(Self::free_arguments)?,
                    _ if parser.token.starts_line && parser.at_statement() => return Ok(()),
                    Word | Label | Colon | Integer | String | Comma | Bar => parser.bump(),
                    _ => return Ok(()),
                }
            }
        })
    }

    pub(super) fn parenthesized(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.expect(LeftParen)?;
        rule(self)?;
        self.expect(RightParen)
    }

    /// The current word, with the arguments that it takes.
    pub(super) fn modifier(&mut self) -> Parsed {
        self.node(Modifier, |parser| {
            let keyword = parser.token.keyword;
            parser.bump();
            match keyword {
                K::Align if !parser.at(LeftParen) => parser.expect(Integer),
                K::Align | K::Prefalign => parser.parenthesized(|parser| parser.expect(Integer)),
                K::Cc => parser.expect(Integer),
                K::Section | K::Partition | K::CodeModel | K::Gc => parser.expect(String),
                K::Prefix | K::Prologue | K::Personality => parser.operand(),
                K::Syncscope => parser.parenthesized(|parser| parser.expect(String)),
                K::Addrspace => parser.parenthesized(|parser| {
                    if parser.eat(String) { Ok(()) } else { parser.expect(Integer) }
                }),
                K::Comdat if parser.at(LeftParen) => {
                    parser.parenthesized(|parser| parser.expect(ComdatName))
                }
                K::ThreadLocal | K::RiscvVlsCc | K::Inrange if parser.at(LeftParen) => {
                    parser.free_arguments()
                }
                _ => Ok(()),
            }
        })
    }
}
