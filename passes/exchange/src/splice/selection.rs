//! Choosing the changes that must come with those of the functions that were asked for.
//!
//! An interprocedural pass changes both sides of a contract: it drops a parameter and its
//! arguments, or a store and the loads. One side alone would be a miscompile. It can do that only
//! to what no other module sees, so the closure runs through local globals.

use irlens_ir::{EntityKind, Keyword, Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Change;
use super::common_names::{CommonNames, Side};
use crate::tokens::symbols;

pub(super) fn needed_by<'a>(
    wanted: &[Name],
    changes: Vec<Change<'a>>,
    names: &CommonNames<'_>,
) -> Vec<Change<'a>> {
    let by_symbol: FxHashMap<&Symbol, &Change<'_>> =
        changes.iter().map(|change| (&change.symbol, change)).collect();
    let mut users: FxHashMap<Symbol, Vec<&Symbol>> = FxHashMap::default();
    for change in &changes {
        for used in symbols(&change.before).filter(|it| matches!(it, Symbol::Global(_))) {
            users.entry(used).or_default().push(&change.symbol);
        }
    }

    let named = changes.iter().filter(|it| matches!(it.symbol, Symbol::NamedMetadata(_)));
    let mut pending: Vec<Symbol> = named.map(|change| change.symbol.clone()).collect();
    pending.extend(wanted.iter().cloned().map(Symbol::Global));
    let mut chosen = FxHashSet::default();
    while let Some(symbol) = pending.pop() {
        if !chosen.insert(symbol.clone()) {
            continue;
        }
        let mut follow = |text: &str| {
            pending.extend(symbols(text).filter(|used| match by_symbol.get(used) {
                Some(change) => is_needed_by_users(change),
                None => matches!(used, Symbol::Global(_)) && names.is_created(used),
            }));
        };
        let Some(change) = by_symbol.get(&symbol) else {
            if let Some(created) = names.in_result(&symbol).filter(|_| names.is_created(&symbol)) {
                follow(&names.text(Side::Result, created));
            }
            continue;
        };
        follow(&change.before);
        follow(change.after.as_deref().unwrap_or_default());
        let takes_addresses = |user: &&Symbol| by_symbol[*user].before.contains("blockaddress(");
        let binds_users = change.after.is_none() || is_local(change);
        let users = users.get(&symbol).into_iter().flatten().copied();
        pending.extend(users.filter(|user| binds_users || takes_addresses(user)).cloned());
    }
    drop((by_symbol, users));
    changes.into_iter().filter(|change| chosen.contains(&change.symbol)).collect()
}

fn is_local(change: &Change<'_>) -> bool {
    let linkage = change.original.entity.global().map(|global| global.linkage());
    matches!(linkage, Some(Keyword::Private | Keyword::Internal))
}

fn is_needed_by_users(change: &Change<'_>) -> bool {
    let EntityKind::Global(global) = &change.original.entity.kind else { return true };
    let promises = |text: &str| {
        let header = text.lines().next().unwrap_or_default();
        header.split_once('@').map_or(0, |(_, parameters)| parameters.matches("noundef").count())
    };
    match &change.after {
        // What was inlined everywhere, or is no longer called, can as well stay.
        None => global.body.is_none() && is_local(change),
        Some(_) if global.body.is_none() || is_local(change) => true,
        // Callers pass poison for a parameter that even a public function turns out not to use.
        Some(after) => promises(after) < promises(&change.before),
    }
}
