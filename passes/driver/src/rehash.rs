//! Two builds of a Rust crate give the same symbol different hashes. This gives the second build the
//! names of the first, so that functions, callees and scopes correspond.

use std::collections::BTreeMap;

use irlens_ir::tokens::{rewrite, significant};
use irlens_ir::{EntityKind, FieldName, Module, Name, NodeKind};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::demangle::rust_path;

/// What is left of a symbol without its hash.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Stem {
    path: String,
    /// The name in the debug info, whose generic arguments tell instances apart.
    instance: Option<String>,
}

type Stems = FxHashMap<String, Stem>;

/// `after` under the hashes of `before`, and how many symbols that renamed. `None` if it is none.
pub fn with_hashes_of(before: &Module, after: &Module) -> Option<(Module, usize)> {
    let is_new_hash =
        |name: &Name| before.global(name).is_none() && name.text().and_then(rust_path).is_some();
    let mut globals = after.definitions_among_code().filter_map(|it| it.entity.global());
    if !globals.any(|global| is_new_hash(&global.name)) {
        return None;
    }
    let (mut old, mut new) = (stems(before), stems(after));
    let shared: Vec<String> = old.keys().filter(|it| new.contains_key(*it)).cloned().collect();
    for name in &shared {
        old.remove(name);
        new.remove(name);
    }

    let mut groups: BTreeMap<&Stem, [Vec<&String>; 2]> = BTreeMap::new();
    for (side, stems) in [&old, &new].into_iter().enumerate() {
        stems.iter().for_each(|(name, stem)| groups.entry(stem).or_default()[side].push(name));
    }
    let sole = groups.into_values().filter(|group| group.iter().all(|names| names.len() == 1));
    let mut pairs: Vec<[&String; 2]> = sole.map(|group| group.map(|names| names[0])).collect();
    let mut paired: FxHashSet<&String> = pairs.iter().flatten().copied().collect();

    // What has no stem of its own corresponds by its place in entities that do.
    let mut users: Vec<[&String; 2]> = pairs.clone();
    let kept = before.functions().filter_map(|it| Some(it.entity.global()?.name.plain()));
    let kept: Vec<String> = kept.collect();
    users.extend(kept.iter().map(|name| [name, name]));
    while let Some([old_user, new_user]) = users.pop() {
        let mut groups: BTreeMap<&str, [Vec<&String>; 2]> = BTreeMap::new();
        for (side, module, user, stems) in [(0, before, old_user, &old), (1, after, new_user, &new)]
        {
            for (name, stem) in mentions(module, user, stems).filter(|it| !paired.contains(it.0)) {
                let names = &mut groups.entry(&stem.path).or_default()[side];
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        for [olds, news] in groups.into_values().filter(|[olds, news]| olds.len() == news.len()) {
            for (one, other) in olds.into_iter().zip(news) {
                let instances = old[one].instance.as_ref().zip(new[other].instance.as_ref());
                if instances.is_none_or(|(one, other)| one == other) {
                    paired.extend([one, other]);
                    pairs.push([one, other]);
                    users.push([one, other]);
                }
            }
        }
    }

    let names: FxHashMap<&str, &str> =
        pairs.iter().map(|[old, new]| (&new[..], &old[..])).collect();
    let text = rewrite(&after.text(), |token, text| match token.kind {
        SyntaxKind::GlobalName | SyntaxKind::ComdatName => {
            let old = names.get(Name::parse(&text[1..]).text()?)?;
            Some(format!("{}{}", &text[..1], Name::from(*old)))
        }
        SyntaxKind::String => Some(format!("\"{}\"", names.get(text.trim_matches('"'))?)),
        _ => None,
    });
    (!names.is_empty()).then(|| (Module::parse(text), names.len()))
}

/// Of each global and linkage name that has a hash.
fn stems(module: &Module) -> Stems {
    let mut stems = Stems::default();
    for found in module.definitions() {
        match &found.entity.kind {
            EntityKind::Global(global) => {
                let name = global.name.plain();
                let content = || {
                    let value = &found.segment.text.as_str()[global.value.as_ref()?.1];
                    Some(without_hashes(value)).filter(|_| is_anonymous(&name))
                };
                if let Some(path) = rust_path(&name).or_else(content) {
                    stems.entry(name).or_insert(Stem { path, instance: None });
                }
            }
            EntityKind::Metadata(_, node) if node.kind == NodeKind::Subprogram => {
                let [name, instance] = [FieldName::LinkageName, FieldName::Name]
                    .map(|field| node.get(field).as_str().map(str::to_owned));
                if let Some((path, name)) = name.as_deref().and_then(rust_path).zip(name) {
                    stems.insert(name, Stem { path, instance });
                }
            }
            _ => {}
        }
    }
    stems
}

/// rustc calls a constant `anon.HASH.NUMBER` or `alloc_HASH`, so only its content tells it.
fn is_anonymous(name: &str) -> bool {
    let rest = name.strip_prefix("anon.").or(name.strip_prefix("alloc_"));
    let hash = rest.and_then(|rest| rest.split('.').next());
    hash.is_some_and(|it| it.len() == 32 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn without_hashes(text: &str) -> String {
    rewrite(text, |token, text| {
        let name =
            (token.kind == SyntaxKind::GlobalName).then(|| Name::parse(&text[1..]).plain())?;
        rust_path(&name).or_else(|| is_anonymous(&name).then(String::new))
    })
}

/// Those of `stems` that the global called `user` names, in text order.
fn mentions<'a>(
    module: &'a Module,
    user: &str,
    stems: &'a Stems,
) -> impl Iterator<Item = (&'a String, &'a Stem)> + use<'a> {
    let text = module.lookup(&irlens_ir::Symbol::Global(user.into())).map_or("", |it| it.text());
    let names = significant(text).filter(|token| token.kind == SyntaxKind::GlobalName);
    names.filter_map(|token| stems.get_key_value(Name::parse(&text[token.span][1..]).text()?))
}
