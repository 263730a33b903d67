//! Metadata: definitions, attachments, tuples and specialised nodes.

use crate::SyntaxKind::*;
use crate::parser::{Parsed, Parser};
use crate::{Keyword as K, KeywordClass};

impl Parser<'_> {
    pub(super) fn metadata_definition(&mut self) -> Parsed {
        self.named()?;
        self.eat_word(K::Distinct);
        if self.at(MetadataId) {
            self.expected("a metadata node", &[])
        } else {
            self.metadata_node()
        }
    }

    pub(super) fn named_metadata(&mut self) -> Parsed {
        self.named()?;
        self.node(MetadataTuple, |parser| {
            parser.expect(Bang)?;
            parser.braced(Self::metadata_node)
        })
    }

    pub(super) fn attachment(&mut self) -> Parsed {
        self.node(Attachment, |parser| {
            parser.bump();
            parser.metadata_node()
        })
    }

    /// A node, a string or a typed value.
    pub(super) fn metadata(&mut self) -> Parsed {
        match self.token.kind {
            MetadataString => self.expect(MetadataString),
            _ if self.at_type() => self.operand(),
            _ => self.metadata_node(),
        }
    }

    #[inline]
    pub(super) fn metadata_node(&mut self) -> Parsed {
        match self.token.kind {
            MetadataId => self.expect(MetadataId),
            Bang => self.node(MetadataTuple, |parser| {
                parser.bump();
                parser.nested(|parser| parser.braced(Self::tuple_element))
            }),
            MetadataName => self.node(SpecializedNode, |parser| {
                parser.bump();
                parser.expect(LeftParen)?;
                parser.nested(|parser| parser.list(RightParen, Self::field))
            }),
            _ => self.expected("a metadata node", &[KeywordClass::Type]),
        }
    }

    fn tuple_element(&mut self) -> Parsed {
        if self.eat_word(K::Null) { Ok(()) } else { self.metadata() }
    }

    /// `name: value`, or a bare value in `!DIExpression` and `!DIArgList`.
    fn field(&mut self) -> Parsed {
        if !self.at(Label) {
            return self.field_value();
        }
        self.node(MetadataField, |parser| {
            parser.bump();
            parser.field_value()?;
            while parser.eat(Bar) {
                parser.field_value()?;
            }
            Ok(())
        })
    }

    #[inline]
    fn field_value(&mut self) -> Parsed {
        match self.token.kind {
            Integer | MetadataId | String => {}
            Word if !self.at_type() && !self.at_class(KeywordClass::Opcode) => {}
            // The operands of a `!GenericDINode`, as opposed to a constant of struct type.
            LeftBrace
                if matches!(
                    self.peek().kind,
                    MetadataId | MetadataString | MetadataName | Bang | RightBrace
                ) || self.peek().keyword == K::Null =>
            {
                return self.node(MetadataTuple, |parser| parser.braced(Self::tuple_element));
            }
            _ => return self.metadata(),
        }
        self.bump();
        Ok(())
    }
}
