//! Circuits of `and`, `xor` and multiplexers, with each gate held once, and the arithmetic that is
//! built from them. Bits are listed from the lowest.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// Twice the index of a gate, and one more for its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Wire = Wire(0);
    pub const TRUE: Wire = Wire(1);

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, condition: bool) -> Wire {
        Wire(self.0 ^ u32::from(condition))
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And(Wire, Wire),
    Xor(Wire, Wire),
    Select(Wire, Wire, Wire),
}

pub struct Gates {
    /// A gate comes after those that it reads.
    pub all: Vec<Gate>,
    known: FxHashMap<Gate, Wire>,
}

impl Default for Gates {
    fn default() -> Gates {
        Gates { all: vec![Gate::False], known: FxHashMap::default() }
    }
}

impl Gates {
    pub fn input(&mut self) -> Wire {
        self.all.push(Gate::Input);
        Wire(2 * (self.all.len() as u32 - 1))
    }

    fn add(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.all.push(gate);
            Wire(2 * (self.all.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::TRUE, other) => other,
            (a, b) if a == Wire::FALSE || a == !b => Wire::FALSE,
            (a, b) if a == b => a,
            (a, b) => self.add(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let [x, y] = [a, b].map(|wire| wire.negated_if(wire.is_negated()));
        let plain = match (x.min(y), x.max(y)) {
            (Wire::FALSE, other) => other,
            (x, y) if x == y => Wire::FALSE,
            (x, y) => self.add(Gate::Xor(x, y)),
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }

    pub fn select(&mut self, condition: Wire, yes: Wire, no: Wire) -> Wire {
        match (yes, no) {
            _ if condition.is_negated() => self.select(!condition, no, yes),
            _ if condition == Wire::FALSE || yes == no => no,
            _ if yes == Wire::TRUE || yes == condition => self.or(condition, no),
            _ if yes == Wire::FALSE || yes == !condition => self.and(!condition, no),
            _ if no == Wire::FALSE || no == condition => self.and(condition, yes),
            _ if no == Wire::TRUE || no == !condition => self.or(!condition, yes),
            _ if yes == !no => self.xor(condition, no),
            _ if yes.is_negated() => !self.select(condition, !yes, !no),
            _ => self.add(Gate::Select(condition, yes, no)),
        }
    }

    pub fn choose(&mut self, condition: Wire, yes: &[Wire], no: &[Wire]) -> Vec<Wire> {
        yes.iter().zip(no).map(|(&yes, &no)| self.select(condition, yes, no)).collect()
    }

    pub fn any(&mut self, wires: &[Wire]) -> Wire {
        wires.iter().fold(Wire::FALSE, |any, &wire| self.or(any, wire))
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences: Vec<Wire> = a.iter().zip(b).map(|(&a, &b)| self.xor(a, b)).collect();
        !self.any(&differences)
    }

    pub fn less(&mut self, a: &[Wire], b: &[Wire], is_signed: bool) -> Wire {
        a.iter().zip(b).enumerate().fold(Wire::FALSE, |less, (index, (&x, &y))| {
            let differ = self.xor(x, y);
            self.select(differ, if is_signed && index + 1 == a.len() { x } else { y }, less)
        })
    }

    /// Adds `b` to `a`, or takes it away, and gives the carry.
    pub fn add_to(&mut self, a: &mut [Wire], b: &[Wire], subtracts: bool) -> Wire {
        a.iter_mut().zip(b).fold(Wire::FALSE.negated_if(subtracts), |carry, (a, &b)| {
            let b = b.negated_if(subtracts);
            let differ = self.xor(*a, b);
            let next = self.select(differ, carry, b.min(*a));
            *a = self.xor(differ, carry);
            next
        })
    }

    /// Adds `factor` times `b` to `a`. A run of ones in the factor costs two rows.
    pub fn add_multiple(&mut self, a: &mut [Wire], b: &[Wire], mut factor: u128) {
        for shift in 0..a.len() {
            if factor & 1 == 1 {
                let subtracts = factor & 2 == 2 && shift + 1 < a.len();
                self.add_to(&mut a[shift..], b, subtracts);
                factor = factor.wrapping_add(subtracts.into());
            }
            factor >>= 1;
        }
    }

    pub fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        let (a, b) = (a.min(b), a.max(b));
        let mut product = vec![Wire::FALSE; a.len()];
        for (shift, &bit) in b.iter().enumerate() {
            let row: Vec<Wire> = a[..a.len() - shift].iter().map(|&it| self.and(it, bit)).collect();
            self.add_to(&mut product[shift..], &row, false);
        }
        product
    }

    /// A product fits if the leading bits of its factors leave room, and one more bit of it agrees.
    pub fn product_overflows(&mut self, a: &[Wire], b: &[Wire], is_signed: bool) -> Wire {
        let width = a.len();
        let sign = |bits: &[Wire]| if is_signed { bits[width - 1] } else { Wire::FALSE };
        let significant = width - usize::from(is_signed);
        let [x, y] = [a, b].map(|bits| {
            bits[..significant].iter().map(|&bit| self.xor(bit, sign(bits))).collect::<Vec<Wire>>()
        });
        let (mut is_large, mut overflows) = (Wire::FALSE, Wire::FALSE);
        for index in 1..significant {
            is_large = self.or(is_large, x[significant - index]);
            let is_too_large = self.and(is_large, y[index]);
            overflows = self.or(overflows, is_too_large);
        }
        let product = self.multiply(&[a, &[sign(a)]].concat(), &[b, &[sign(b)]].concat());
        let spills = self.xor(product[width], sign(&product));
        self.or(overflows, spills)
    }

    /// The quotient and the remainder, without signs. Dividing by zero gives ones, and `a`.
    pub fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Vec<Wire>, Vec<Wire>) {
        let (mut quotient, mut remainder) = (vec![Wire::FALSE; a.len()], Vec::new());
        for index in (0..a.len()).rev() {
            remainder.insert(0, a[index]);
            let mut difference = remainder.clone();
            let covers = self.add_to(&mut difference, b, true);
            let is_too_large = self.any(&b[remainder.len()..]);
            quotient[index] = self.and(covers, !is_too_large);
            remainder = self.choose(quotient[index], &difference, &remainder);
        }
        (quotient, remainder)
    }

    /// Shifts toward the lowest bit, with `fill` coming in.
    pub fn shift_down(&mut self, a: &[Wire], amount: &[Wire], fill: Wire) -> Vec<Wire> {
        let stages = (usize::BITS - (a.len() - 1).leading_zeros()) as usize;
        let mut bits = a.to_vec();
        for (stage, &is_set) in amount.iter().enumerate().take(stages) {
            let moved = |index: usize| bits.get(index + (1 << stage)).copied().unwrap_or(fill);
            let moved: Vec<Wire> = (0..a.len()).map(moved).collect();
            bits = self.choose(is_set, &moved, &bits);
        }
        let is_far = self.any(&amount[stages..]);
        self.choose(is_far, &vec![fill; a.len()], &bits)
    }
}
