//! The loop forest against the definition of a natural loop, on random graphs.

use std::collections::BTreeSet;

use irlens_analysis::{Cfg, Dominators, Loops};
use irlens_ir::{BlockId, Module};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn natural_loop(cfg: &Cfg, dominators: &Dominators, header: BlockId) -> BTreeSet<BlockId> {
    let sources = |block| cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
    let mut work: Vec<_> = sources(header).filter(|&&f| dominators.dominates(header, f)).collect();
    let mut blocks = BTreeSet::from_iter((!work.is_empty()).then_some(header));
    while let Some(&block) = work.pop() {
        if blocks.insert(block) {
            work.extend(sources(block));
        }
    }
    blocks
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn agrees_with_the_definition(edges in prop::collection::vec((0..4usize, 0..99usize), 1..24)) {
        let mut text = "define void @f(i1 %c) {\n  br label %b0\n".to_owned();
        for (index, (near, far)) in edges.iter().enumerate() {
            let (near, far) = ((index + near.div_ceil(2)) % edges.len(), far % (index + 2) % edges.len());
            text += &format!("b{index}:\n  br i1 %c, label %b{near}, label %b{far}\n");
        }
        let function = Module::parse(text + "}\n").function(&"f".into()).unwrap();
        let cfg = Cfg::new(&function);
        let dominators = Dominators::new(&function, &cfg);
        let loops = Loops::new(&function, &cfg, &dominators);
        for block in function.blocks() {
            let found = loops.headed_by(block).map_or(&[][..], |id| loops.blocks(id));
            prop_assert_eq!(BTreeSet::from_iter(found.iter().copied()), natural_loop(&cfg, &dominators, block));
            let around: Vec<_> = loops.all().filter(|&id| loops.blocks(id).contains(&block)).collect();
            prop_assert_eq!(loops.loop_of(block), around.last().copied());
            for (depth, &id) in around.iter().enumerate() {
                prop_assert_eq!(loops.depth(id) as usize, depth + 1);
                prop_assert_eq!(loops.parent(id), depth.checked_sub(1).map(|outer| around[outer]));
            }
            prop_assert!(loops.all().all(|id| loops.contains(id, block) == around.contains(&id)));
        }
    }
}
