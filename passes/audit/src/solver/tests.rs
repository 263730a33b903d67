//! Random terms, simplified and spelled out in gates, give what the same operations give on numbers.

use irlens_ir::Opcode::{self, *};

use super::{Answer, Budget, Solver, Store, Term};
use crate::meaning::bits::Bits;
use crate::meaning::number::Number;
use crate::random::Dice;

const OPERATORS: [Opcode; 13] =
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];

fn edge(dice: &mut Dice) -> u128 {
    let power = 1u128 << dice.below(9);
    dice.pick(&[0, 1, u128::MAX, power, power - 1, power.wrapping_neg(), 3, 0xA5A5_5A5B]).unwrap()
}

fn grow<B: Bits>(dice: &mut Dice, pool: &[B]) -> B {
    let [a, b, c] = [(); 3].map(|()| pool[pool.len() - 1 - dice.below(pool.len().min(6))].clone());
    let b = if dice.below(3) == 0 { b.like(edge(dice)) } else { b };
    let (width, is_signed) = (a.width(), dice.below(2) == 0);
    let (part, opcode) = (1 + dice.below(width as usize) as u32, dice.pick(&OPERATORS).unwrap());
    let truth = match dice.below(3) {
        0 => a.equals(&b),
        1 => a.less(&b, is_signed),
        _ => a.product_overflows(&b, is_signed),
    };
    match dice.below(12) {
        0 => {
            a.extract(dice.below((width - part + 1) as usize) as u32, part).extend(width, is_signed)
        }
        1 => a.of_truth(truth).extend(width, is_signed),
        2 => B::select(truth, &b, &c),
        3 => B::select(!truth, &b.like(edge(dice)), &b.like(edge(dice))),
        4 => a.inverted(),
        _ if matches!(opcode, SDiv | SRem) => a.apply(opcode, &B::select(b.is(0), &b.ones(), &b)),
        _ => a.apply(opcode, &b),
    }
}

#[test]
fn terms_agree_with_numbers() {
    for seed in 0..3000 {
        let (store, mut dice) = (Store::default(), Dice(seed));
        let width = dice.pick(&[1, 2, 3, 4, 5, 8, 8, 13]).unwrap();
        let value =
            |dice: &mut Dice| if dice.below(2) == 0 { edge(dice) } else { dice.roll().into() };
        let mut numbers: Vec<Number> =
            (0..3).map(|_| Number::new(value(&mut dice), width)).collect();
        let mut terms: Vec<Term<'_>> = (0..3).map(|_| store.variable(width)).collect();
        for _ in 0..8 {
            let step = dice.roll();
            numbers.push(grow(&mut Dice(step), &numbers));
            terms.push(grow(&mut Dice(step), &terms));
        }
        let budget = Budget::new(u64::MAX, None);
        let mut solver = Solver::new(&store, &budget);
        let inputs = (0..3).map(|at| (terms[at].id, store.constant(width, numbers[at].bits)));
        let are_given = inputs.clone().map(|(id, value)| store.term(id).equals(&value));
        assert_eq!(solver.solve(are_given.reduce(|a, b| a & b).unwrap()), Answer::Possible);
        for (term, number) in terms.iter().zip(&numbers) {
            assert_eq!(solver.value(*term), Some(number.bits), "seed {seed}");
            assert_eq!(term.substitute(&inputs.clone().collect()).value(), Some(number.bits));
        }
        assert_eq!(
            solver.solve(!terms[10].is(numbers[10].bits)),
            Answer::Impossible,
            "seed {seed}"
        );
    }
}

#[test]
fn a_division_of_extended_operands_agrees_with_numbers() {
    let store = Store::default();
    let (a, b) = (store.variable(3), store.variable(4));
    for (opcode, is_signed) in
        [UDiv, URem, SDiv, SRem].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let term = a.extend(8, is_signed).apply(opcode, &b.extend(8, is_signed));
        for (x, y) in (0..8).flat_map(|x| (0..16).map(move |y| (x, y))) {
            let inputs = [(a.id, store.constant(3, x)), (b.id, store.constant(4, y))];
            let [x, y] = [(x, 3), (y, 4)].map(|it| Number::new(it.0, it.1).extend(8, is_signed));
            if y.bits != 0 || matches!(opcode, UDiv | URem) {
                let found = term.substitute(&inputs.into_iter().collect()).value();
                assert_eq!(found, Some(x.apply(opcode, &y).bits));
            }
        }
    }
}

#[test]
fn an_unknown_function_gives_equal_results_for_equal_arguments() {
    let store = Store::default();
    let (a, b) = (store.variable(8), store.variable(8));
    let differ = !store.unknown("f", &[a], 4).equals(&store.unknown("f", &[b], 4));
    let budget = Budget::new(1000, None);
    let mut solver = Solver::new(&store, &budget);
    assert_eq!(solver.solve(differ), Answer::Possible);
    assert_eq!(solver.solve(!a.less(&b, false) & !b.less(&a, false)), Answer::Impossible);
}
