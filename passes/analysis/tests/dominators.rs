use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{BlockId, Function, Module};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn function_of(edges: &[Vec<usize>]) -> Function {
    let mut text = "define void @f(ptr %p) {\n".to_owned();
    for (index, targets) in edges.iter().enumerate() {
        let labels: Vec<String> = targets
            .iter()
            .map(|target| format!("label %b{}", 1 + target % (edges.len() - 1)))
            .collect();
        text += &format!("b{index}:\n  indirectbr ptr %p, [{}]\n", labels.join(", "));
    }
    Module::parse(text + "}").function(&"f".into()).unwrap()
}

/// By the definition: no path from the entry reaches `block` without passing `dominator`.
fn dominates(function: &Function, dominator: BlockId, block: BlockId) -> bool {
    let (mut seen, mut stack) = (vec![dominator], vec![function.entry()]);
    while let Some(next) = stack.pop() {
        if !seen.contains(&next) {
            seen.push(next);
            stack.extend(function.successors(next));
        }
    }
    !seen[1..].contains(&block)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_tree_agrees_with_the_definition(edges in prop::collection::vec(prop::collection::vec(0..64usize, 0..4), 2..16)) {
        let function = function_of(&edges);
        let dominators = Dominators::new(&function, &Cfg::new(&function));
        for dominator in function.blocks() {
            for block in function.blocks() {
                prop_assert_eq!(dominators.dominates(dominator, block), dominates(&function, dominator, block));
            }
        }
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let function = function_of(&(0..30_000).map(|index| vec![index, 0]).collect::<Vec<_>>());
    let dominators = Dominators::new(&function, &Cfg::new(&function));
    assert_eq!(dominators.depth(function.blocks().last().unwrap()), 29_999);
}
