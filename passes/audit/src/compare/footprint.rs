//! What the second version does on its way that no stop shows, and that a right pass needs a reason
//! for. The reason may lie where no run can see it, so each is a gap and no warning.

use std::collections::BTreeSet;
use std::rc::Rc;

use irlens_ir::{Keyword as K, Metadata, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs::Runs;
use super::wording::Words;
use crate::address::Object;
use crate::memory::{Word, WordKey};
use crate::trace::{Access, MOST_READINGS, Run, Stop};
use crate::verdict::Gap;
use crate::world::Exposure;

/// A chain of types is followed no further.
const DEEPEST_TYPE: usize = 16;

impl Runs<'_, '_> {
    /// For two runs whose stops are the same.
    pub(super) fn reservation(&self) -> Option<Gap> {
        // A run that was cut short may have been about to do what the other has done already.
        if !self.world.is_complete {
            return self.changed_slot();
        }
        let checks = [
            Self::new_store,
            Self::new_weak_access,
            Self::new_type,
            Self::new_freeze,
            Self::new_leap,
        ];
        let reason = checks.into_iter().find_map(|check| check(self));
        reason.map(Gap::new).or_else(|| self.moved_reading()).or_else(|| self.changed_slot())
    }

    fn place(&self, address: u64) -> String {
        Words { pair: self.pair, world: self.world, run: self.after }.address(address)
    }

    /// Even a store of the value that is there already can fault, or race with another thread.
    fn new_store(&self) -> Option<String> {
        let space = self.pair.space;
        let is_shared = |key: &WordKey| match space.object(8 * key.0) {
            Object::Global(index) => self.pair.global(index).is_some_and(|it| !it.is_internal()),
            object => object == Object::MadeUp,
        };
        let mut written: FxHashMap<u64, u8> = FxHashMap::default();
        for (key, word) in self.before.memory.words.iter().filter(|it| is_shared(it.0)) {
            *written.entry(key.0).or_default() |= word.present | word.pending;
        }
        let header = &self.pair.before.subject.function.header;
        let has_writable =
            header.attributes.0.iter().any(|it| matches!(it.keyword(), K::Writable | K::Sret));
        let is_own = |base: u64| {
            self.world.private.contains(&base)
                || has_writable && self.world.exclusive.contains(&base)
        };
        let new = |(key, word): (&WordKey, &Word)| {
            let bytes = word.present & !written.get(&key.0).copied().unwrap_or(0);
            (bytes != 0 && is_shared(key) && !is_own(space.base(8 * key.0)))
                .then(|| 8 * key.0 + u64::from(bytes.trailing_zeros()))
        };
        let place = self.place(self.after.memory.words.iter().filter_map(new).min()?);
        Some(format!("only the new version writes to `{place}`, which may be read-only or shared"))
    }

    fn new_weak_access(&self) -> Option<String> {
        let space = self.pair.space;
        let is_new = |&base: &u64| {
            let Object::Global(index) = space.object(base) else { return false };
            self.pair.global(index).is_some_and(|it| it.may_be_null())
                && self.before.footprint.accesses.iter().all(|it| space.base(it.address) != base)
        };
        let mut objects = self.after.footprint.accesses.iter().map(|it| space.base(it.address));
        let place = self.place(objects.find(is_new)?);
        Some(format!(
            "only the new version accesses `{place}`, which is `extern_weak` and may be null"
        ))
    }

    /// An access may be given a wider type than one of the old version had there, but no other.
    fn new_type(&self) -> Option<String> {
        let accesses = |run: &Run<'_>| FxHashSet::from_iter(run.footprint.accesses.iter().copied());
        if !self.after.has_type_claims {
            return None;
        }
        let module = |access: &Access| self.pair.version(access.which).target.module;
        let mut had: FxHashMap<u64, Vec<Access>> = FxHashMap::default();
        accesses(self.before)
            .into_iter()
            .for_each(|it| had.entry(it.address).or_default().push(it));
        let mut chains: FxHashMap<_, Rc<[&str]>> = FxHashMap::default();
        let mut chain = |access: &Access| {
            let of_tag = || access.tag.map(|tag| types(module(access), tag)).unwrap_or_default();
            chains.entry((access.which, access.tag)).or_insert_with(|| of_tag().into()).clone()
        };
        let is_new = |new: &Access| {
            let claimed = chain(new);
            claimed.len() > 1
                && had
                    .get(&new.address)
                    .is_some_and(|old| !old.iter().any(|old| chain(old).ends_with(&claimed)))
        };
        let address = accesses(self.after).into_iter().filter(is_new).map(|it| it.address).min()?;
        Some(format!("its new `!tbaa` for `{}` could not be checked", self.place(address)))
    }

    /// Each `freeze` that runs may choose anew, while the uses of one all see the same.
    fn new_freeze(&self) -> Option<String> {
        let [old, new] = [self.before, self.after].map(|run| &run.footprint.freezes);
        let count = |all: &[_], origin| all.iter().filter(|&&it| it == origin).count();
        let origins: BTreeSet<_> = old.iter().copied().collect();
        origins.into_iter().any(|origin| count(new, origin) > count(old, origin)).then(|| {
            "the new version freezes the same poison more often, and each time may differ".into()
        })
    }

    fn new_leap(&self) -> Option<String> {
        (self.after.footprint.leaps && !self.before.footprint.leaps).then(|| {
            "the new version reaches an object from a pointer that is not based on it".into()
        })
    }

    fn moved_reading(&self) -> Option<Gap> {
        let [old, new] = [self.before, self.after].map(|run| &run.footprint.readings);
        let moved = new.iter().filter(|_| old.len() < MOST_READINGS).find(|new| {
            let mut alike = old.iter().filter(|old| old.key == new.key).peekable();
            alike.peek().is_some() && alike.all(|old| old.memory != new.memory)
        })?;
        let (after, callee) = (&self.pair.after, self.place(moved.target));
        let span = moved.id.and_then(|id| after.span_of(&after.subject, id));
        let reason = format!("`{callee}` may read memory that is written at another time now");
        Some(Gap { span, ..Gap::new(reason) })
    }

    /// A callee can tell two live objects apart, and may use all of each.
    fn changed_slot(&self) -> Option<Gap> {
        let space = self.pair.space;
        let parameter = |exposure: &Exposure| {
            let stop = self.before.stops.get(exposure.stop)?;
            Some(stop.program.facts_of_call(stop.id)?.parameter(exposure.operand as usize))
        };
        let room = |run: &Run<'_>, address: u64| match space.object(address) {
            Object::Local(index) => {
                Some(run.memory.locals.get(index)?.size as i64 - space.offset(address))
            }
            _ => None,
        };
        let fault = |((old, new), exposures): ((&Stop<'_>, &Stop<'_>), &[Exposure])| {
            let addresses = old.exposed.iter().zip(&new.exposed).map(|(was, is)| (was.0, is.0));
            let kept = addresses.zip(exposures).filter(|(_, exposure)| {
                parameter(exposure).is_some_and(|it| !it.is_not_kept && it.copied.is_none())
            });
            let kept: Vec<(u64, u64)> = kept.map(|it| it.0).filter(|it| it.1 != 0).collect();
            let is_merged = |one: &(u64, u64)| kept.iter().any(|it| it.0 != one.0 && it.1 == one.1);
            let is_smaller = |&(was, is): &(u64, u64)| {
                room(self.before, was).zip(room(self.after, is)).is_some_and(|(was, is)| is < was)
            };
            let what = match (kept.iter().any(is_merged), kept.iter().any(is_smaller)) {
                (true, _) => "one object where it had two",
                (_, true) => "a smaller object than it had",
                _ => return None,
            };
            Some((what, old.program.key == self.pair.before.subject.key, old.id))
        };
        let exposures = self.world.exposed.iter().map(|it| &it[..]);
        let (what, is_own, id) =
            self.before.stops.iter().zip(&self.after.stops).zip(exposures).find_map(fault)?;
        let before = &self.pair.before;
        let before_span = is_own.then(|| before.span_of(&before.subject, id)).flatten();
        Some(Gap { before_span, ..Gap::new(format!("a callee can reach {what}")) })
    }
}

/// The names of the type that a `!tbaa` tag accesses, and of its ancestors up to the root.
fn types(module: &Module, tag: u32) -> Vec<&str> {
    let accessed = module.metadata(tag).and_then(|tag| module.node(tag.elements().nth(1)?));
    let chain = std::iter::successors(accessed, |ty| ty.elements().find_map(|it| module.node(it)));
    let names = chain.take(DEEPEST_TYPE).map(|ty| ty.elements().find_map(Metadata::as_str));
    names.map(Option::unwrap_or_default).collect()
}
