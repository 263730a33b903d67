//! Function bodies: blocks, instructions and debug records.

use crate::SyntaxKind::*;
use crate::parser::{Failed, Parsed, Parser};
use crate::{Keyword as K, KeywordClass, Span, did_you_mean, excerpt};

impl Parser<'_> {
    /// Parses up to the end of the text, which the caller has set to the end of the body.
    pub(super) fn body(&mut self) {
        let open = self.token.span;
        self.bump();
        while !self.at_body_end() {
            self.block();
        }
        if !self.eat(RightBrace) {
            self.statement(
                Error,
                |_| true,
                |parser| {
                    parser.report(open, "this `{` is never closed".to_owned());
                    Ok(())
                },
            );
        }
    }

    fn at_body_end(&self) -> bool {
        self.at(EndOfText) || (self.at(RightBrace) && self.peek().kind == EndOfText)
    }

    pub fn block(&mut self) {
        self.node(Block, |parser| {
            parser.eat(Label);
            while !parser.at(Label) && !parser.at_body_end() {
                let resumes = |parser: &Self| {
                    (parser.token.starts_line && parser.at_statement()) || parser.at_body_end()
                };
                if parser.at(RecordName) {
                    parser.statement(DebugRecord, resumes, Self::debug_record);
                } else if parser.at_word(K::Uselistorder) {
                    parser.statement(UseListOrder, resumes, Self::use_list_order);
                } else {
                    parser.statement(Instruction, resumes, Self::instruction);
                }
            }
        });
    }

    /// Whether the current token looks like the start of a line of a function body.
    pub fn at_statement(&self) -> bool {
        match self.token.kind {
            Label | RecordName | RightBrace => true,
            LocalName => self.peek().kind == Equals,
            _ => self.at_class(KeywordClass::Opcode) || self.at_tail_marker(),
        }
    }

    fn at_tail_marker(&self) -> bool {
        matches!(self.token.keyword, K::Tail | K::Musttail | K::Notail)
    }

    fn debug_record(&mut self) -> Parsed {
        const RECORDS: [(&str, usize); 5] = [
            ("#dbg_value", 4),
            ("#dbg_declare", 4),
            ("#dbg_assign", 7),
            ("#dbg_label", 2),
            ("#dbg_declare_value", 4),
        ];
        let name = &self.text[self.token.span];
        let Some(&(_, operands)) = RECORDS.iter().find(|record| record.0 == name) else {
            let hint = did_you_mean(name, RECORDS.map(|record| record.0));
            self.report(self.token.span, format!("unknown debug record `{}`{hint}", excerpt(name)));
            return Err(Failed);
        };
        self.bump();
        self.parenthesized(|parser| {
            for index in 0..operands {
                if index > 0 {
                    parser.expect(Comma)?;
                }
                let is_location = operands > 2 && (index == 0 || index == 4);
                if is_location { parser.metadata()? } else { parser.metadata_node()? }
            }
            Ok(())
        })
    }

    fn instruction(&mut self) -> Parsed {
        if self.at(LocalName) {
            self.named()?;
        }
        if self.at_tail_marker() {
            self.bump();
            if !self.at_word(K::Call) {
                return self.expect_word(K::Call);
            }
        }
        let opcode = self.token.keyword;
        if !self.at_class(KeywordClass::Opcode) {
            return self.not_an_instruction();
        }
        self.bump();
        self.flags(opcode);
        if self.at(Word) && !self.at_class(KeywordClass::Type) {
            self.new_flags(opcode)?;
        }
        self.operands_of(opcode)?;
        let takes_align =
            matches!(opcode, K::Alloca | K::Load | K::Store | K::CmpXchg | K::AtomicRmw);
        // Nothing but attachments follows an attachment or an address space.
        let mut is_late = false;
        while self.eat(Comma) {
            is_late |= self.at(MetadataName);
            match self.token.keyword {
                _ if self.at(MetadataName) => self.attachment(),
                K::Align if takes_align && !is_late => self.modifier(),
                K::Addrspace if opcode == K::Alloca && !is_late => {
                    self.modifier().map(|()| is_late = true)
                }
                _ if self.at_new_word() && !is_late => self.new_property(),
                _ => self.expected("a metadata attachment", &[KeywordClass::Attribute]),
            }?;
        }
        if self.token.starts_line || self.at_statement() || self.at(EndOfText) {
            return Ok(());
        }
        self.expected("the end of the instruction", &[])
    }

    #[cold]
    fn not_an_instruction(&mut self) -> Parsed {
        if self.at(RightBrace) {
            self.report(self.token.span, "expected an instruction, found `}`".to_owned());
        }
        if self.at(Word) && self.at_unknown_word() {
            let word = &self.text[self.token.span];
            let hint = did_you_mean(word, KeywordClass::Opcode.keywords().map(K::text));
            let span: Span = self.token.span;
            self.report(span, format!("unknown instruction `{}`{hint}", excerpt(word)));
        }
        self.expected("an instruction", &[])
    }

    #[inline]
    pub(super) fn flags(&mut self, opcode: K) {
        while self.at(Word) && takes_flag(opcode, self.token.keyword) {
            self.bump();
        }
    }

    /// The flags from the first that we do not know on.
    fn new_flags(&mut self, opcode: K) -> Parsed {
        let is_call = matches!(opcode, K::Call | K::Invoke | K::CallBr);
        loop {
            let is_borrowed = !is_call
                && matches!(
                    self.token.keyword.class(),
                    KeywordClass::Flag | KeywordClass::Attribute
                )
                && !self.token.starts_line;
            if self.at_new_word() {
                self.new_word()?;
            } else if is_borrowed && self.may_guess() {
                self.new_flag(opcode)?;
            } else {
                return Ok(());
            }
            self.flags(opcode);
        }
    }

    fn operands_of(&mut self, opcode: K) -> Parsed {
        match opcode {
            K::Load => {
                self.ty()?;
                self.more_operands(1)?;
                self.orderings()
            }
            K::Store | K::AtomicRmw | K::CmpXchg => {
                if opcode == K::AtomicRmw {
                    self.atomic_operation()?;
                }
                self.operand()?;
                self.more_operands(if opcode == K::CmpXchg { 2 } else { 1 })?;
                self.orderings()
            }
            K::Fence => self.orderings(),
            K::Alloca | K::GetElementPtr => {
                self.ty()?;
                while self.eat_list_comma() {
                    self.operand()?;
                }
                Ok(())
            }
            K::Call | K::Invoke | K::CallBr => self.call(opcode),
            K::Br => {
                let is_conditional = !self.at_word(K::Label);
                self.operand()?;
                self.more_operands(if is_conditional { 2 } else { 0 })
            }
            K::Ret if self.at_word(K::Void) && self.peek().kind != LeftParen => self.ty(),
            K::Ret | K::Resume | K::FNeg | K::Freeze => self.operand(),
            K::Unreachable => Ok(()),
            K::Switch => {
                self.operand()?;
                self.more_operands(1)?;
                self.expect(LeftBracket)?;
                while !self.eat(RightBracket) {
                    self.operand()?;
                    self.more_operands(1)?;
                }
                Ok(())
            }
            K::IndirectBr => {
                self.operand()?;
                self.expect(Comma)?;
                self.bracketed(Self::operand)
            }
            K::Phi => {
                self.ty()?;
                let mut more = self.at(LeftBracket);
                while more {
                    self.expect(LeftBracket)?;
                    self.untyped_operand()?;
                    self.expect(Comma)?;
                    self.untyped_operand()?;
                    self.expect(RightBracket)?;
                    more = self.eat_list_comma();
                }
                Ok(())
            }
            K::ExtractElement => self.operand().and_then(|()| self.more_operands(1)),
            K::BitExtract => self.ty().and_then(|()| self.more_operands(2)),
            K::Select | K::InsertElement | K::ShuffleVector | K::BitInsert => {
                self.operand().and_then(|()| self.more_operands(2))
            }
            K::ExtractValue | K::InsertValue => {
                self.operand()?;
                self.more_operands(usize::from(opcode == K::InsertValue))?;
                self.expect(Comma)?;
                self.expect(Integer)?;
                while self.eat_list_comma() {
                    self.expect(Integer)?;
                }
                Ok(())
            }
            K::VaArg => {
                self.operand()?;
                self.expect(Comma)?;
                self.ty()
            }
            _ if opcode.is_cast() => self.cast_operands(),
            _ if opcode.is_binary_operator() || matches!(opcode, K::ICmp | K::FCmp) => {
                if !opcode.is_binary_operator() {
                    self.predicate()?;
                }
                self.operand()?;
                self.expect(Comma)?;
                self.untyped_operand()
            }
            _ => self.exception_operands(opcode),
        }
    }

    fn exception_operands(&mut self, opcode: K) -> Parsed {
        if opcode == K::LandingPad {
            self.ty()?;
            self.eat_word(K::Cleanup);
            while self.eat_word(K::Catch) || self.eat_word(K::Filter) {
                self.operand()?;
            }
            return Ok(());
        }
        let is_return = matches!(opcode, K::CatchRet | K::CleanupRet);
        self.expect_word(if is_return { K::From } else { K::Within })?;
        self.untyped_operand()?;
        match opcode {
            K::CatchPad | K::CleanupPad => return self.bracketed(Self::argument),
            K::CatchRet => return self.expect_word(K::To).and_then(|()| self.operand()),
            K::CatchSwitch => self.bracketed(Self::operand)?,
            _ => {}
        }
        self.expect_word(K::Unwind)?;
        if self.eat_word(K::To) { self.expect_word(K::Caller) } else { self.operand() }
    }

    fn call(&mut self, opcode: K) -> Parsed {
        if self.at_class(KeywordClass::CallingConvention) {
            self.modifier()?;
        }
        self.attributes()?;
        if self.at_word(K::Addrspace) {
            self.modifier()?;
        }
        self.ty()?;
        self.untyped_operand()?;
        self.node(ArgumentList, |parser| {
            parser.expect(LeftParen)?;
            parser.list_with_ellipsis(Self::argument)
        })?;
        self.attributes()?;
        if self.at(LeftBracket) {
            self.bracketed(|parser| {
                parser.node(OperandBundle, |parser| {
                    parser.expect(String)?;
                    parser.expect(LeftParen)?;
                    parser.list(RightParen, Self::argument)
                })
            })?;
        }
        if opcode == K::Call {
            return Ok(());
        }
        self.expect_word(K::To)?;
        self.operand()?;
        if opcode == K::CallBr {
            return self.bracketed(Self::operand);
        }
        self.expect_word(K::Unwind)?;
        self.operand()
    }

    fn bracketed(&mut self, element: fn(&mut Self) -> Parsed) -> Parsed {
        self.expect(LeftBracket)?;
        self.list(RightBracket, element)
    }

    #[inline]
    fn more_operands(&mut self, count: usize) -> Parsed {
        (0..count).try_for_each(|_| self.expect(Comma).and_then(|()| self.operand()))
    }

    /// Eats a comma that continues a list, but not one that starts the instruction's trailer.
    fn eat_list_comma(&mut self) -> bool {
        self.at(Comma) && {
            let next = self.peek();
            next.kind != MetadataName
                && !matches!(next.keyword, K::Align | K::Addrspace)
                && !(next.kind == Word && next.keyword == K::Unknown && self.may_guess())
                && self.eat(Comma)
        }
    }

    pub(super) fn cast_operands(&mut self) -> Parsed {
        self.operand()?;
        self.expect_word(K::To)?;
        self.ty()
    }

    pub(super) fn predicate(&mut self) -> Parsed {
        if self.eat_word(K::True) || self.eat_word(K::False) {
            return Ok(());
        }
        self.expect_class(KeywordClass::Predicate, "a predicate such as `eq`")
    }

    fn atomic_operation(&mut self) -> Parsed {
        let shared = [K::Add, K::Sub, K::And, K::Or, K::Xor, K::FAdd, K::FSub];
        if shared.into_iter().any(|keyword| self.eat_word(keyword)) {
            return Ok(());
        }
        self.expect_class(KeywordClass::AtomicOperation, "an atomic operation such as `xchg`")
    }

    #[inline]
    fn orderings(&mut self) -> Parsed {
        if self.at_word(K::Syncscope) {
            self.modifier()?;
        }
        for _ in 0..2 {
            if self.at_class(KeywordClass::Ordering) {
                self.bump();
            }
        }
        Ok(())
    }
}

fn takes_flag(opcode: K, flag: K) -> bool {
    match flag {
        K::Nsw => matches!(opcode, K::Add | K::Sub | K::Mul | K::Shl | K::Trunc),
        K::Nuw => takes_flag(opcode, K::Nsw) || opcode == K::GetElementPtr,
        K::Inbounds | K::Nusw => opcode == K::GetElementPtr,
        K::Exact => matches!(opcode, K::UDiv | K::SDiv | K::LShr | K::AShr),
        K::Disjoint => opcode == K::Or,
        K::Nneg => matches!(opcode, K::ZExt | K::UiToFp),
        K::Samesign => opcode == K::ICmp,
        K::Atomic => matches!(opcode, K::Load | K::Store),
        K::Volatile => matches!(opcode, K::Load | K::Store | K::CmpXchg | K::AtomicRmw),
        K::Elementwise => matches!(opcode, K::AtomicRmw | K::Load | K::Store),
        K::Nonnull => opcode == K::AddrSpaceCast,
        K::Weak => opcode == K::CmpXchg,
        K::Inalloca | K::Swifterror => opcode == K::Alloca,
        _ => {
            flag.is_fast_math_flag()
                && (matches!(opcode, K::FNeg | K::FAdd | K::FSub | K::FMul | K::FDiv | K::FRem)
                    || matches!(opcode, K::FCmp | K::FpTrunc | K::FpExt | K::UiToFp | K::SiToFp)
                    || matches!(opcode, K::Phi | K::Select | K::Call))
        }
    }
}
