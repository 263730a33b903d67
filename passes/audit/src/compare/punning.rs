//! Worlds that break what `!tbaa` says, as when a made-up index leads from an array to the field
//! beside it. The first version is undefined in such a world, so it shows nothing about the second.

use irlens_ir::{Field, Metadata, Module};
use rustc_hash::FxHashSet;

use super::runs::Runs;
use crate::trace::Access;

/// A path through types is followed no further.
const LONGEST_PATH: usize = 64;

impl Runs<'_, '_> {
    /// Whether the first version writes bytes with one tag, and accesses them with another that is
    /// said not to alias it.
    pub fn breaks_type_claims(&self) -> bool {
        let target = &self.pair.before.target;
        let tagged = self.before.footprint.accesses.iter().filter(|it| it.tag.is_some());
        let mut accesses: Vec<&Access> = FxHashSet::from_iter(tagged).into_iter().collect();
        accesses.sort_unstable_by_key(|access| access.address);
        accesses.iter().enumerate().any(|(at, one)| {
            let bytes = one.ty.and_then(|ty| target.layout.size(ty)).unwrap_or(1);
            let later = accesses[at + 1..].iter();
            later.take_while(|other| other.address - one.address < bytes).any(|other| {
                (one.writes || other.writes)
                    && one.which == other.which
                    && are_apart(self.pair.version(one.which).target.module, [one.tag, other.tag])
            })
        })
    }
}

/// By the Language Reference, two tags of one root alias only if the path of one passes the start of
/// the other's.
fn are_apart(module: &Module, tags: [Option<u32>; 2]) -> bool {
    let [one, other] = tags.map(|tag| path(module, tag).unwrap_or_default());
    !one.is_empty()
        && one.last() == other.last()
        && !one.contains(&other[0])
        && !other.contains(&one[0])
}

/// Each type, with the offset in it, from a tag's base type through its fields up to the root.
fn path(module: &Module, tag: Option<u32>) -> Option<Vec<(&Metadata, u64)>> {
    let tag = module.metadata(tag?)?;
    let start = (tag.elements().next()?, tag.elements().nth(2)?.as_unsigned()?);
    let parent = |&(ty, offset): &(&Metadata, u64)| {
        let Metadata::Id(id) = ty else { return None };
        let members = module.metadata(*id)?.fields.get(1..)?.chunks(2);
        let start = |member: &[Field]| member.get(1)?.value.as_unsigned();
        let members = members.map(|member| (&member[0].value, start(member).unwrap_or(0)));
        let (member, start) = members.take_while(|member| member.1 <= offset).last()?;
        Some((member, offset - start))
    };
    Some(std::iter::successors(Some(start), parent).take(LONGEST_PATH).collect())
}
