//! The verdicts on the `@src` and `@tgt` of a document, which its lenses, diagnostics and inlay
//! hints share.

use std::collections::HashMap;
use std::sync::Arc;

use irlens_driver::{Cancel, Error, JudgedRewrite, Rewrite};

use super::lock::lock;
use super::open_document::Verdicts;
use super::server::Snapshot;

impl Snapshot {
    /// Judges `rewrite`, unless that has been done for this text.
    pub fn judge(&self, rewrite: &Rewrite, cancel: &Cancel) -> Result<Arc<JudgedRewrite>, Error> {
        let module = self.document.module();
        let slot = self.server.open_document(&self.uri).map(|open| {
            let (mut verdicts, module) = (lock(&open.verdicts), Arc::downgrade(module));
            if !verdicts.module.ptr_eq(&module) {
                *verdicts = Verdicts { module, by_target: HashMap::new() };
            }
            verdicts.by_target.entry(rewrite.target.clone()).or_default().clone()
        });
        let slot = slot.unwrap_or_default();
        let mut known = lock(&slot);
        match &*known {
            Some(judged) => Ok(judged.clone()),
            None => Ok(known.insert(Arc::new(rewrite.judge(module, cancel)?)).clone()),
        }
    }
}
