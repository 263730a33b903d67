//! Top-level entities.

use crate::SyntaxKind::*;
use crate::extent::{body_end, starts_entity};
use crate::flat::FlatTree;
use crate::parser::{Bodies, Parsed, Parser};
use crate::{Keyword as K, KeywordClass, Lexer, Span, SyntaxKind, did_you_mean};

impl FlatTree {
    /// Parses the item at `span` of `text`. All spans in the result are offsets into `text`.
    pub fn parse(&mut self, text: &str, span: Span, bodies: Bodies) {
        Parser::new(self, text, span, bodies).item(span);
    }
}

impl Parser<'_> {
    pub fn item(&mut self, span: Span) {
        self.root(span, |parser| {
            while !parser.at(EndOfText) {
                parser.entity();
            }
        });
    }

    fn at_entity(&self) -> bool {
        starts_entity(Lexer::within(self.text, self.rest()))
    }

    fn entity(&mut self) {
        let (kind, rule): (SyntaxKind, fn(&mut Self) -> Parsed) =
            match (self.token.kind, self.token.keyword) {
                (MetadataId, _) => (MetadataDefinition, Self::metadata_definition),
                (MetadataName, _) => (NamedMetadata, Self::named_metadata),
                (GlobalName, _) => (Global, Self::global),
                (LocalName, _) => (TypeDefinition, Self::type_definition),
                (ComdatName, _) => (ComdatDefinition, Self::comdat_definition),
                (SummaryId, _) => (SummaryEntry, Self::summary_entry),
                (_, K::Define) => (Function, Self::definition),
                (_, K::Declare) => (Function, Self::declaration),
                (_, K::Attributes) => (AttributeGroup, Self::attribute_group),
                (_, K::Target) => (Target, Self::target),
                (_, K::SourceFilename) => (SourceFilename, Self::string_setting),
                (_, K::Module) => (ModuleAsm, Self::module_asm),
                (_, K::Uselistorder | K::UselistorderBb) => (UseListOrder, Self::use_list_order),
                _ => (Error, Self::stray_text),
            };
        self.statement(kind, Self::at_entity, rule);
    }

    fn stray_text(&mut self) -> Parsed {
        let found = &self.text[self.token.span];
        let starters = ["define", "declare", "attributes", "target", "source_filename", "module"];
        if !self.at(Invalid) {
            let (hint, found) = (did_you_mean(found, starters), crate::excerpt(found));
            self.report(
                self.token.span,
                format!("expected a top-level entity, found `{found}`{hint}"),
            );
        }
        self.expected("a top-level entity", &[])
    }

    /// `name =`, which most entities start with.
    pub(super) fn named(&mut self) -> Parsed {
        self.bump();
        self.expect(Equals)
    }

    fn string_setting(&mut self) -> Parsed {
        self.named()?;
        self.expect(String)
    }

    fn target(&mut self) -> Parsed {
        self.bump();
        match self.token.keyword {
            K::Triple | K::Datalayout => self.string_setting(),
            _ => self.expected("`triple` or `datalayout`", &[KeywordClass::Structure]),
        }
    }

    fn module_asm(&mut self) -> Parsed {
        self.bump();
        self.expect_word(K::Asm)?;
        if self.eat(LeftParen) {
            self.assembly_property()?;
            while self.eat(Comma) {
                self.assembly_property()?;
            }
            self.expect(RightParen)?;
        }
        self.expect(String)?;
        while self.eat(String) {}
        Ok(())
    }

    fn assembly_property(&mut self) -> Parsed {
        if !matches!(&self.text[self.token.span], "target_features:" | "target_cpu:") {
            return self.expected("`target_features:` or `target_cpu:`", &[]);
        }
        self.bump();
        self.expect(String)
    }

    fn type_definition(&mut self) -> Parsed {
        self.named()?;
        self.expect_word(K::Type)?;
        if self.eat_word(K::Opaque) { Ok(()) } else { self.ty() }
    }

    fn comdat_definition(&mut self) -> Parsed {
        self.named()?;
        self.expect_word(K::Comdat)?;
        self.expect_class(KeywordClass::SelectionKind, "a selection kind such as `any`")
    }

    fn attribute_group(&mut self) -> Parsed {
        self.bump();
        self.expect(AttributeGroupId)?;
        self.expect(Equals)?;
        self.expect(LeftBrace)?;
        self.attributes()?;
        while self.at_unknown_word() && self.may_guess() {
            self.new_word()?;
            self.attributes()?;
        }
        self.expect(RightBrace)
    }

    fn global(&mut self) -> Parsed {
        self.named()?;
        let is_declaration = matches!(self.token.keyword, K::External | K::ExternWeak);
        while self.at_class(KeywordClass::Linkage)
            || self.at_class(KeywordClass::Property)
            || self.at_word(K::Addrspace)
            || self.at_new_word()
        {
            self.modifier_or_new_word()?;
        }
        match self.token.keyword {
            K::Global | K::Constant => {
                self.bump();
                self.ty()?;
                if !is_declaration {
                    self.untyped_operand()?;
                }
            }
            K::Alias | K::Ifunc => {
                self.bump();
                self.ty()?;
                self.expect(Comma)?;
                let is_expression = self.at_class(KeywordClass::Opcode);
                if is_expression { self.untyped_operand()? } else { self.operand()? }
            }
            _ => {
                let classes =
                    [KeywordClass::Linkage, KeywordClass::Property, KeywordClass::Structure];
                return self.expected("`global`, `constant`, `alias` or `ifunc`", &classes);
            }
        }
        while self.eat(Comma) {
            match self.token.keyword {
                K::Section | K::Partition | K::CodeModel | K::Comdat | K::Align => self.modifier(),
                K::NoSanitizeAddress | K::NoSanitizeHwaddress => self.modifier(),
                K::SanitizeAddressDyninit | K::SanitizeMemtag => self.modifier(),
                _ if self.at(MetadataName) => self.attachment(),
                _ if self.at_new_word() => self.new_property(),
                _ => self.expected("a property such as `align`", &[KeywordClass::Structure]),
            }?;
        }
        self.attributes()
    }

    fn modifier_or_new_word(&mut self) -> Parsed {
        if self.at_unknown_word() { self.new_word() } else { self.modifier() }
    }

    fn declaration(&mut self) -> Parsed {
        self.bump();
        while self.at(MetadataName) {
            self.attachment()?;
        }
        self.signature()
    }

    fn definition(&mut self) -> Parsed {
        let start = self.token.span.start;
        self.bump();
        let header = self.signature().and_then(|()| {
            while self.at(MetadataName) {
                self.attachment()?;
            }
            if self.at(LeftBrace) { Ok(()) } else { self.expected("`{`", &[]) }
        });
        if header.is_err() {
            // The body still gets a tree: its brace is the one that ends a line.
            self.recover(start, |parser| {
                parser.at_entity() || (parser.at(LeftBrace) && parser.peek().starts_line)
            });
        }
        if self.at(LeftBrace) {
            let rest = self.rest();
            let end = body_end(self.text, rest);
            self.node(Body, |parser| {
                if parser.bodies == Bodies::Parse {
                    parser.resume(Span::new(rest.start, end));
                    parser.body();
                }
                parser.resume(Span::new(end, rest.end));
            });
        }
        Ok(())
    }

    fn signature(&mut self) -> Parsed {
        while self.at_class(KeywordClass::Linkage)
            || self.at_class(KeywordClass::Property)
            || self.at_class(KeywordClass::CallingConvention)
            || self.at_new_word()
        {
            self.modifier_or_new_word()?;
        }
        self.attributes()?;
        self.ty()?;
        self.expect(GlobalName)?;
        self.node(ParameterList, |parser| {
            parser.expect(LeftParen)?;
            parser.list_with_ellipsis(|parser| parser.node(Parameter, Self::parameter))
        })?;
        loop {
            self.attributes()?;
            match self.token.keyword {
                K::UnnamedAddr | K::LocalUnnamedAddr | K::Addrspace | K::Section | K::Partition => {
                }
                K::Comdat | K::Prefalign | K::Gc | K::Prefix | K::Prologue | K::Personality => {}
                _ => return Ok(()),
            }
            self.modifier()?;
        }
    }

    fn parameter(&mut self) -> Parsed {
        self.ty()?;
        self.attributes()?;
        self.eat(LocalName);
        Ok(())
    }

    pub(super) fn use_list_order(&mut self) -> Parsed {
        let of_block = self.at_word(K::UselistorderBb);
        self.bump();
        if of_block {
            self.expect(GlobalName)?;
            self.expect(Comma)?;
            self.expect(LocalName)?;
        } else {
            self.operand()?;
        }
        self.expect(Comma)?;
        self.expect(LeftBrace)?;
        self.list(RightBrace, |parser| parser.expect(Integer))
    }

    fn summary_entry(&mut self) -> Parsed {
        self.named()?;
        if !(self.at(Label) || (self.at(Word) && self.peek().kind == Colon)) {
            return self.expected("a summary such as `gv:`", &[]);
        }
        self.summary_value()
    }

    /// Summaries are nested lists of optionally labelled values.
    fn summary_value(&mut self) -> Parsed {
        if self.at(Word) && self.peek().kind == Colon {
            self.bump();
            self.bump();
            return self.nested(Self::summary_value);
        }
        match self.token.kind {
            Label => self.node(MetadataField, |parser| {
                parser.bump();
                parser.nested(Self::summary_value)
            }),
            LeftParen | LeftBracket => {
                let close = if self.at(LeftParen) { RightParen } else { RightBracket };
                self.bump();
                self.nested(|parser| parser.list(close, Self::summary_value))
            }
            Word | Integer | String | SummaryId => {
                let is_word = self.at(Word);
                self.bump();
                if is_word {
                    self.eat(SummaryId);
                }
                Ok(())
            }
            _ => self.expected("a summary value", &[]),
        }
    }
}
