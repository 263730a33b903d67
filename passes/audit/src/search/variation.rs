//! Worlds at the edges: boundary values, poison, null, aliases and callees that write.

use std::collections::BTreeSet;

use irlens_debuginfo::mask;
use irlens_ir::{Constant, ConstantKind, GlobalKind, Opcode};

use super::state::Search;
use super::steer::solve;
use crate::shape::Class;
use crate::trace::{Probe, Run};
use crate::world::{Input, Plan, Source, World};

/// Arguments of no more bits than this, together, are given every value.
const FEW_BITS: u32 = 8;
/// So many arguments are put to their extremes together.
const MOST_EXTREMES: usize = 3;

fn is_number(input: &Input) -> bool {
    matches!(input.leaf.class, Class::Integer | Class::Float)
        && !matches!(input.source, Source::Throws(_))
}

/// The integers inside a constant that is a vector or wider than 64 bits, by their lowest 64 bits.
fn hidden_integers(constant: &Constant, is_inside: bool, found: &mut Vec<u64>) {
    match &constant.kind {
        ConstantKind::WideInt(value) => found.push(value.iter_u64_digits().next().unwrap_or(0)),
        ConstantKind::Int(value) if is_inside || constant.ty.int_bits() > Some(64) => {
            found.push(*value as u64)
        }
        _ => constant.operands().iter().for_each(|part| hidden_integers(part, true, found)),
    }
}

impl Search<'_, '_> {
    /// A specimen with some of its numbers at boundaries.
    pub(super) fn variation(&mut self, round: usize) -> Option<Plan> {
        let count = self.specimens.len();
        let mut all = (0..count).map(|skipped| &self.specimens[(round + skipped) % count]);
        let specimen = all.find(|specimen| specimen.inputs.iter().any(is_number))?;
        let mut plan = Plan::keeping(&specimen.inputs, self.dice.roll());
        // Changing only what steers nothing keeps the path, and so reaches deep code.
        let is_free = |(input, steers): (&Input, &bool)| is_number(input) && !steers;
        let keeps_path =
            self.dice.below(2) == 0 && specimen.inputs.iter().zip(&specimen.steers).any(is_free);
        let steering = specimen.steers.iter().filter(|&&steers| steers).count();
        for (input, &steers) in specimen.inputs.iter().zip(&specimen.steers) {
            let changes = if steers {
                !keeps_path && self.dice.below(steering + 1) < 2
            } else {
                self.dice.below(4) > 0
            };
            if changes && is_number(input) {
                plan.values.insert(input.key, input.boundary(&self.constants, &mut self.dice));
            }
        }
        Some(plan)
    }

    /// A specimen with one thing odd about it. The rounds take turns among the kinds.
    pub(super) fn oddity(&mut self, round: usize) -> Option<Plan> {
        let inputs = self.specimens[self.dice.below(self.specimens.len())].inputs.clone();
        let mut plan = Plan::keeping(&inputs, self.dice.roll());
        let mut pick = |test: &dyn Fn(&Input) -> bool| {
            let fitting: Vec<&Input> = inputs.iter().filter(|input| test(input)).collect();
            self.dice.pick(&fitting)
        };
        let calls = self.roots.iter().any(|root| {
            root.function.all_instructions().any(|id| root.function[id].call().is_some())
        });
        // LLVM copies bytes as integers, though that spreads poison, so none is put in their way.
        let is_given = |input: &Input| match input.source {
            Source::Argument(_) | Source::Result(_) => true,
            Source::Memory(_) => !calls,
            _ => false,
        };
        let is_pointer = |input: &Input| input.leaf.class == Class::Pointer;
        let may_alias = |input: &Input| match input.source {
            Source::Argument(index) => {
                is_pointer(input) && !self.facts.parameter(index as usize).exclusive
            }
            source => is_pointer(input) && matches!(source, Source::Memory(_)),
        };
        // An internal global may be known to have its address taken nowhere.
        let globals = (0..).map_while(|index| Some((index, self.pair.global(index)?)));
        let globals = globals.filter(|(index, global)| {
            global.is(GlobalKind::Variable)
                && !global.is_internal()
                && self.pair.global_size(*index).is_some()
        });
        match round % 6 {
            0 | 2 | 4 => {
                plan.poison.push(pick(&|input| is_given(input) && !input.promise.defined)?.key);
                // The poison may matter only beside another value than the specimen has.
                let other = pick(&is_number).filter(|_| round > 0).copied();
                plan.values
                    .extend(other.map(|it| (it.key, it.boundary(&self.constants, &mut self.dice))));
            }
            1 => {
                plan.values.insert(
                    pick(&|input| {
                        is_pointer(input)
                            && input.value != 0
                            && input.promise.admits(0, input.leaf.width)
                    })?
                    .key,
                    0,
                );
            }
            3 => {
                let one = pick(&may_alias)?;
                let other = pick(&|input| may_alias(input) && input.key != one.key);
                let globals: Vec<u64> =
                    globals.filter_map(|it| self.pair.space.global(it.0)).collect();
                let global = self.dice.pick(&globals).filter(|_| other.is_none() || round % 12 > 6);
                let distance = self.dice.pick(&[0, 0, 0, 4, 8, 1])?;
                let address = global.or_else(|| Some(other?.value.wrapping_add(distance)))?;
                plan.values.insert(one.key, address);
                plan.has_aliases = true;
            }
            _ if calls => plan.callees_write = true,
            _ => return None,
        }
        Some(plan)
    }

    /// Every combination of the arguments, if there are few.
    pub(super) fn all_arguments(&self) -> Vec<Plan> {
        let Some(specimen) = self.specimens.first() else { return Vec::new() };
        let is_argument =
            |input: &&Input| matches!(input.source, Source::Argument(_)) && is_number(input);
        let arguments: Vec<&Input> = specimen.inputs.iter().filter(is_argument).collect();
        let bits: u32 = arguments.iter().map(|input| input.leaf.width).sum();
        let plan = |mut combination: u64| {
            let mut plan = Plan::keeping(&specimen.inputs, combination);
            for input in &arguments {
                plan.values.insert(input.key, combination & mask(input.leaf.width));
                combination >>= input.leaf.width;
            }
            plan
        };
        if (1..=FEW_BITS).contains(&bits) { (0..1 << bits).map(plan).collect() } else { Vec::new() }
    }

    /// Every combination of extremes for the first few arguments.
    pub(super) fn extreme_arguments(&self) -> Vec<Plan> {
        let Some(specimen) = self.specimens.first() else { return Vec::new() };
        let is_argument = |input: &&Input| {
            matches!(input.source, Source::Argument(_))
                && matches!(input.leaf.class, Class::Integer | Class::Pointer)
        };
        let compares = self.roots.iter().any(|root| {
            let function = &*root.function;
            function.all_instructions().any(|id| function[id].opcode == Opcode::ICmp)
        });
        let mut plans = vec![Plan::keeping(&specimen.inputs, 0)];
        for input in specimen.inputs.iter().filter(is_argument).take(MOST_EXTREMES) {
            let (all, least) = (mask(input.leaf.width), 1 << (input.leaf.width - 1));
            let mut values = match input.leaf.class {
                Class::Pointer if compares => vec![0, input.value, input.value | least],
                Class::Pointer => continue,
                _ => vec![0, 1, least - 1, least, all],
            };
            values.sort_unstable();
            values.dedup();
            let with = |plan: &Plan, value: u64| {
                let mut plan = plan.clone();
                plan.values.insert(input.key, value);
                plan
            };
            plans = plans
                .iter()
                .flat_map(|plan| values.iter().map(move |&it| with(plan, it)))
                .collect();
        }
        plans
    }

    /// The search cannot steer by a lane or a limb, so these worlds put all of an argument on and
    /// beside the constants of such types.
    pub(super) fn arguments_at_constants(&self) -> Vec<Plan> {
        let Some(specimen) = self.specimens.first() else { return Vec::new() };
        let mut constants = Vec::new();
        let all = self.roots.iter().flat_map(|root| root.function.constants());
        all.for_each(|(_, constant)| hidden_integers(constant, false, &mut constants));
        let near = constants.iter().flat_map(|it| [it.wrapping_sub(1), *it, it.wrapping_add(1)]);
        let near: BTreeSet<u64> = near.flat_map(|it| [it, it.wrapping_neg()]).collect();
        let arguments = self.roots[0].function.arguments.iter().zip(0..).take(MOST_EXTREMES);
        let mut plans = Vec::new();
        for (argument, index) in arguments {
            let Some(bits) = argument.ty.scalar().int_bits() else { continue };
            for &value in &near {
                let mut plan = Plan::keeping(&specimen.inputs, value);
                let leaves =
                    specimen.inputs.iter().filter(|it| it.source == Source::Argument(index));
                for (input, limb) in leaves.zip((0..bits.div_ceil(64)).cycle()) {
                    let part = if limb == 0 { value } else { (value as i64 >> 63) as u64 };
                    plan.values.insert(input.key, part & mask(input.leaf.width));
                }
                plans.push(plan);
            }
        }
        plans
    }

    /// Plans worlds in which the changed instructions of `run` meet their edge cases, and in which
    /// an object is aligned no better than the first version needs.
    pub(super) fn plan_challenges(&mut self, world: &World, run: &Run<'_>) {
        const MOST_EACH: usize = 2;
        for &Probe { site, compares, is_of_pointers, width, operands } in &run.probes {
            let count = self.challenged.entry(site).or_default();
            *count += 1;
            for side in (0..2).filter(|&side| *count <= MOST_EACH && operands[side].1.is_some()) {
                let ((own, origin), other, least) =
                    (operands[side], operands[1 - side].0, 1 << (width - 1));
                let edges: &[u64] = match compares {
                    true if is_of_pointers => &[other],
                    true => &[
                        other,
                        other.wrapping_add(1),
                        other.wrapping_sub(1),
                        u64::MAX,
                        other ^ least,
                    ],
                    // The least step that wraps or leaves a remainder is the likeliest to keep the path.
                    false => &[
                        if side == 0 { other.wrapping_sub(1) } else { other.wrapping_add(1) },
                        own.wrapping_add(u64::from(side == 0)),
                        least - 1,
                        least,
                        u64::MAX,
                        if side == 0 { other | 1 } else { width.into() },
                    ],
                };
                let edges = edges.iter().map(|edge| edge & mask(width)).filter(|&edge| edge != own);
                for (index, value) in
                    edges.filter_map(|edge| solve(world, origin, own, edge, &mut self.dice))
                {
                    let mut plan = world.replan();
                    plan.values.insert(world.inputs[index].key, value);
                    plan.has_aliases |= is_of_pointers && other != 0;
                    self.challenges.push(plan);
                }
            }
        }
        for &base in &run.overaligned {
            let needed = world.needs.get(&base).map_or(0, |needs| needs.alignment);
            let mut plan = world.replan();
            let given = world.inputs.iter().filter(|input| input.value == base);
            plan.values.extend(given.map(|input| (input.key, base + (1 << needed))));
            self.challenges.push(plan);
        }
    }
}
