//! Where the cursor is.

use irlens_driver::Settings;
use irlens_ir::Span;

use crate::Document;
use crate::features::statement::Statement;

/// The statement before the word that is being typed.
pub(super) struct Context<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    pub statement: Statement,
    /// The word, and what of it follows the cursor.
    pub word: Span,
    pub sigil: Option<char>,
}
