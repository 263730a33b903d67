//! A rewrite that is written out in one file, as `@src` and `@tgt`, or `@src_X` and `@tgt_X`.

use irlens_ir::{Module, Name};

use crate::compare::compare_functions;
use crate::{CompareOptions, Comparison, Error, License};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub source: Name,
    /// The module may not define it.
    pub target: Name,
}

/// One for each function that is called `src` or `src_X`, or as Alive2 also allows, `src1`.
pub fn rewrites(module: &Module) -> Vec<Rewrite> {
    let rewrite = |source: &Name| {
        let suffix = source.text()?.strip_prefix("src")?;
        let target = Name::Text(format!("tgt{suffix}").into());
        let is_meant = suffix.is_empty()
            || suffix.starts_with('_')
            || module.function_definition(&target).is_some();
        is_meant.then(|| Rewrite { source: source.clone(), target })
    };
    module.functions().filter_map(|it| rewrite(&it.entity.global()?.name)).collect()
}

impl Rewrite {
    /// A rewrite must be right for any caller and any callee.
    pub fn compare(&self, module: &Module, options: &CompareOptions) -> Result<Comparison, Error> {
        let options = CompareOptions { license: License::default(), ..options.clone() };
        compare_functions([module; 2], [&self.source, &self.target], &options)
    }
}
