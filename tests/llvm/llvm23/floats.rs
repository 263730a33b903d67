//! Float literals of every form and type have the bits that LLVM 23 gives them.

use fastrand::Rng;
use irlens_harness::llvm_23;
use irlens_ir::{Constant, ConstantKind, FloatLiteral, Module, Type};
use rayon::prelude::*;

use crate::{complaints, is_thorough};

/// Each type, its width, and a binary exponent just beyond its smallest denormal.
const TYPES: [(&str, usize, i32); 7] = [
    ("half", 16, 27),
    ("bfloat", 16, 137),
    ("float", 32, 153),
    ("double", 64, 1078),
    ("x86_fp80", 80, 16450),
    ("fp128", 128, 16500),
    ("ppc_fp128", 128, 1078),
];

fn digits(random: &mut Rng, radix: u32, count: usize) -> String {
    // Runs of zeros and of the highest digit make ties and carries.
    let fill = [None, None, Some(0), Some(radix - 1)][random.usize(..4)];
    let digit = |_| {
        let value = fill.filter(|_| random.u8(..8) > 0).unwrap_or_else(|| random.u32(..radix));
        char::from_digit(value, radix).unwrap().to_ascii_uppercase()
    };
    (0..count).map(digit).collect()
}

fn literal(random: &mut Rng, width: usize, reach: i32) -> String {
    let (sign, signed) = (["", "+", "-"][random.usize(..3)], ["+", "-"][random.usize(..2)]);
    let exponent = match random.u8(..3) {
        0 => random.i32(-12..12),
        1 => random.i32(-reach..reach),
        _ => (reach - random.i32(0..width as i32)) * [1, -1][random.usize(..2)],
    };
    let (short, long) = (random.usize(1..4), random.usize(..40));
    let some = random.usize(1..=width / 4);
    match random.u8(..12) {
        0..=2 => {
            let (whole, fraction) = (digits(random, 10, short), digits(random, 10, long));
            format!("{sign}{whole}.{fraction}e{}", exponent * 3 / 10)
        }
        3 => format!("{sign}{}.{}", digits(random, 10, short), ["", "5", "125", "1"][long % 4]),
        4 | 5 => {
            let (whole, fraction) = (digits(random, 16, short), digits(random, 16, long));
            format!("{sign}0x{whole}.{fraction}p{exponent:+}")
        }
        6 => format!("f0x{}", digits(random, 16, if short == 1 { some } else { width / 4 })),
        7 => format!("{signed}{}", ["inf", "qnan"][long % 2]),
        8 => format!("{signed}{}(0x{})", ["nan", "snan"][long % 2], digits(random, 16, some)),
        9 => format!(
            "0x{:016X}",
            f64::from(f32::from_bits(random.u32(..) << (long % 3 * 8))).to_bits()
        ),
        _ => {
            let letter = match width {
                16 => ["H", "R"][long % 2],
                80 => "K",
                128 => ["L", "M"][long % 2],
                _ => "",
            };
            format!("0x{letter}{}", digits(random, 16, if short == 1 { some } else { width / 4 }))
        }
    }
}

/// The value of `global`, which ends with `literal`, if irlens takes it that LLVM 23 reads it.
fn read(global: &str, literal: &str) -> Option<Constant> {
    let module = Module::parse(global);
    let value = module.global(&"g".into())?.value.as_ref()?.0.clone();
    let Type::Float(kind) = value.ty else { return None };
    let is_read = FloatLiteral::read(literal, kind).is_some_and(|it| it.releases.contains(23));
    (is_read && complaints(&module).is_empty()).then_some(value)
}

#[test]
fn every_form_has_the_bits_of_llvm_23() {
    let (count, most_refused) = if is_thorough() { (20_000, 400) } else { (2_000, 30) };
    TYPES.par_iter().for_each(|&(ty, width, reach)| {
        let mut random = Rng::with_seed(23);
        let (mut lines, mut refused) = (Vec::new(), Vec::new());
        for index in 0..count {
            let literal = literal(&mut random, width, reach);
            let global = format!("@g = global {ty} {literal}\n");
            let Some(value @ Constant { kind: ConstantKind::Float(bits), .. }) =
                read(&global, &literal)
            else {
                refused.push(global);
                continue;
            };
            // LLVM prints a vector as a `splat` only if all its lanes have the same bits.
            let (bits, printed) = (format!("f0x{bits:0count$X}", count = width / 4), value.typed());
            lines.push(format!(
                "@g{index} = global <3 x {ty}> <{ty} {literal}, {ty} {bits}, {printed}>\n"
            ));
        }
        let printed = llvm_23(lines.concat()).success();
        let globals: Vec<&str> = printed.lines().filter(|line| line.starts_with('@')).collect();
        assert!(globals.len() == lines.len() && lines.len() > count / 2, "{ty}");
        let is_uniform = |line: &str| line.contains("splat (") || line.ends_with("zeroinitializer");
        let differing: Vec<_> = lines.iter().zip(globals).filter(|it| !is_uniform(it.1)).collect();
        assert!(
            differing.is_empty(),
            "{}: {:#?}",
            differing.len(),
            &differing[..differing.len().min(4)]
        );
        for global in refused.iter().take(most_refused) {
            assert_ne!(llvm_23(global).status, 0, "{global}");
        }
        println!("{ty}: {} read alike, {} refused", lines.len(), refused.len());
    });
}
