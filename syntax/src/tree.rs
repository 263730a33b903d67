//! The lossless rowan tree of one item, and its incremental reparse.

use rowan::{GreenNode, GreenNodeBuilder, NodeOrToken};

use crate::extent::body_end;
use crate::parser::Parser;
use crate::{Bodies, Element, FlatTree, Lexer, Span, SyntaxKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LlvmIr {}

impl rowan::Language for LlvmIr {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        SyntaxKind::ALL[raw.0 as usize]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        rowan::SyntaxKind(kind as u16)
    }
}

pub type SyntaxNode = rowan::SyntaxNode<LlvmIr>;
pub type SyntaxToken = rowan::SyntaxToken<LlvmIr>;
pub type SyntaxElement = rowan::SyntaxElement<LlvmIr>;

/// The tree of one item. Its text is exactly the item's, and its offsets start at 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemTree(GreenNode);

impl ItemTree {
    pub fn parse(text: &str) -> ItemTree {
        let mut flat = FlatTree::default();
        flat.parse(text, Span::from(0..text.len()), Bodies::Parse);
        ItemTree(green(text, flat.root()))
    }

    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.0.clone())
    }

    /// The tree of `new`, given that this is the tree of `old`. When they differ only inside one
    /// block, only that block is parsed and all others are shared.
    pub fn reparse(&self, old: &str, new: &str) -> ItemTree {
        self.reparse_block(old, new).unwrap_or_else(|| ItemTree::parse(new))
    }

    fn reparse_block(&self, old: &str, new: &str) -> Option<ItemTree> {
        let (removed, inserted) = Span::difference(old, new);
        if removed.is_empty() && inserted.is_empty() {
            return Some(self.clone());
        }
        // A quote or a comment can change how text before the block is lexed.
        let reaches_back = |text: &str, span: Span| {
            text[span].contains('"') || memchr::memmem::find(text.as_bytes(), b"/*").is_some()
        };
        if reaches_back(old, removed) || reaches_back(new, inserted) {
            return None;
        }
        let around = self.syntax().covering_element(removed.into());
        let block = around.ancestors().find(|node| node.kind() == SyntaxKind::Block)?;
        let (span, body) =
            (Span::from(block.text_range()), Span::from(block.parent()?.text_range()));
        // The parse before the block looks up to two tokens into it.
        let mut lookahead = Lexer::within(old, span);
        lookahead.significant();
        if lookahead.significant().span.end >= removed.start {
            return None;
        }
        let moved = |offset: u32| offset - removed.end + inserted.end;
        if body_end(new, Span::new(body.start, new.len() as u32)) != moved(body.end) {
            return None;
        }
        let mut flat = FlatTree::default();
        Parser::new(&mut flat, new, Span::new(span.start, moved(body.end)), Bodies::Parse).block();
        let parsed = flat.root();
        (parsed.span().end == moved(span.end))
            .then(|| ItemTree(block.replace_with(green(new, parsed))))
    }
}

fn green(text: &str, root: Element<'_>) -> GreenNode {
    let mut builder = GreenNodeBuilder::new();
    build(&mut builder, text, root);
    builder.finish()
}

fn build(builder: &mut GreenNodeBuilder<'_>, text: &str, element: Element<'_>) {
    let raw = <LlvmIr as rowan::Language>::kind_to_raw;
    if !element.kind().is_node() {
        return builder.token(raw(element.kind()), &text[element.span()]);
    }
    let gap = |builder: &mut GreenNodeBuilder<'_>, start: u32, end: u32| {
        for token in Lexer::within(text, Span::new(start, end)) {
            builder.token(raw(token.kind), &text[token.span]);
        }
    };
    builder.start_node(raw(element.kind()));
    let mut position = element.span().start;
    for child in element.children() {
        gap(builder, position, child.span().start);
        build(builder, text, child);
        position = child.span().end;
    }
    gap(builder, position, element.span().end);
    builder.finish_node();
}

impl std::fmt::Display for ItemTree {
    /// Shows the shape of the tree on one line, without trivia.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut separator = "";
        for event in self.syntax().preorder_with_tokens() {
            match event {
                rowan::WalkEvent::Enter(NodeOrToken::Node(node)) => {
                    write!(formatter, "{separator}{:?}⟨", node.kind())?;
                    separator = "";
                }
                rowan::WalkEvent::Enter(NodeOrToken::Token(token)) if !token.kind().is_trivia() => {
                    write!(formatter, "{separator}{}", token.text())?;
                    separator = " ";
                }
                rowan::WalkEvent::Leave(NodeOrToken::Node(_)) => formatter.write_str("⟩")?,
                _ => {}
            }
        }
        Ok(())
    }
}
