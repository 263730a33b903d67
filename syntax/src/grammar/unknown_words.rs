//! Words that a later LLVM or a fork may have. Each becomes an `Attribute` node, wherever it stands.
//!
//! Taking a word for one is a guess. If its statement then fails, that is read again without any.

use crate::SyntaxKind::*;
use crate::parser::{Parsed, Parser};
use crate::{Keyword as K, did_you_mean, excerpt};

impl Parser<'_> {
    /// A word that starts a line is rather a misspelt start of the next statement.
    #[inline]
    pub(super) fn at_new_word(&self) -> bool {
        self.at_unknown_word() && !self.token.starts_line && self.may_guess()
    }

    /// The current word, with its arguments.
    #[cold]
    pub(super) fn new_word(&mut self) -> Parsed {
        self.guessed(self.unknown_word_message(), Self::any_arguments)
    }

    /// A word after a comma, whose argument may be bare, as in `, align 4` or `, section "a"`.
    #[cold]
    pub(super) fn new_property(&mut self) -> Parsed {
        self.guessed(self.unknown_word_message(), |parser| {
            let is_bare = !parser.token.starts_line && (parser.eat(Integer) || parser.eat(String));
            if is_bare { Ok(()) } else { parser.any_arguments() }
        })
    }

    /// A word that we know, but not as a flag of `opcode`. LLVM often extends one to more opcodes.
    #[cold]
    pub(super) fn new_flag(&mut self, opcode: K) -> Parsed {
        self.guessed(format!("`{}` is no flag of `{opcode}`", self.token.keyword), |_| Ok(()))
    }

    pub(super) fn unknown_word_message(&self) -> std::string::String {
        let word = &self.text[self.token.span];
        let known = K::ALL.iter().map(|keyword| keyword.text());
        format!("unknown word `{}`{}", excerpt(word), did_you_mean(word, known))
    }

    fn guessed(
        &mut self,
        message: std::string::String,
        arguments: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let start = self.token.span.start;
        let result = self.node(Attribute, |parser| {
            parser.bump();
            arguments(parser)
        });
        self.guess(start, message);
        result
    }

    fn any_arguments(&mut self) -> Parsed {
        match self.token.kind {
            LeftParen => return self.balanced(),
            Equals => {
                self.bump();
                return if self.eat(String) { Ok(()) } else { self.expect(Integer) };
            }
            _ if self.token.starts_line => {}
            // In `(i32 word 4)` the number is the value.
            Integer if !matches!(self.peek().kind, Comma | RightParen | RightBracket) => {
                self.bump()
            }
            _ => {}
        }
        Ok(())
    }

    /// Any tokens in parentheses.
    fn balanced(&mut self) -> Parsed {
        self.parenthesized(|parser| {
            loop {
                match parser.token.kind {
                    LeftParen => parser.nested(Self::balanced)?,
                    RightParen | Invalid | EndOfText => return Ok(()),
                    _ if parser.token.starts_line && parser.at_statement() => return Ok(()),
                    _ => parser.bump(),
                }
            }
        })
    }
}
