//! Seeded C functions without undefined behaviour: `unsigned long fN(unsigned long, unsigned long)`.

use fastrand::Rng;

const TYPES: &[&str] = &[
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "__int128",
    "unsigned _BitInt(77)",
    "_BitInt(200)",
];

const PRELUDE: &str = "
typedef unsigned long word;
typedef unsigned lanes __attribute__((vector_size(16)));
struct record { short tag; unsigned low : 3; int high : 17; word rest[2]; };
struct halves { word first; double second; };
static const unsigned char table[] = { 3, 1, 4, 1, 5, 9, 2, 6 };
static const char *const names[] = { \"lens\", \"pass\", \"\", \"record\" };
unsigned long strlen(const char *);
__attribute__((noinline)) static struct halves split(word x) { return (struct halves){ x >> 7, x & 127 }; }
static word weigh(struct record r) { r.tag++; return r.tag + r.low + r.high + r.rest[1]; }
static word fold(word x, int depth) { return depth ? fold(x * 31 + 7, depth - 1) ^ x : x; }
";

const VARIABLES: usize = 5;

fn expression(random: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return match random.u8(..6) {
            0 => format!("{}", random.i32(-9..300)),
            1 => ["a", "b"][random.usize(..2)].to_owned(),
            _ => format!("v{}", random.usize(..VARIABLES)),
        };
    }
    let [x, y] = [(); 2].map(|()| {
        let depth = random.u32(..depth);
        expression(random, depth)
    });
    let (ty, pick) = (TYPES[random.usize(..TYPES.len())], random.usize(..60));
    match random.u8(..19) {
        0..4 => format!("((word){x} {} (word){y})", ["+", "-", "*"][pick % 3]),
        4 => format!("({x} {} {y})", ["&", "|", "^"][pick % 3]),
        5 => format!("(({ty}){x} {} ({ty})(1 + ({y} & 63)))", ["/", "%"][pick % 2]),
        6 => format!("(({ty}){x} >> ({y} & 7))"),
        7 => format!("((unsigned __int128){x} * (word){y} >> {pick})"),
        8 => format!("({x} {} {y})", ["<", "<=", "==", "!=", "&&", "||"][pick % 6]),
        9 => format!("({x} < {y} ? {x} : {y})"),
        10 => format!("(({ty}){x})"),
        11 => format!(
            "__builtin_{}((word){x} | 4096)",
            ["popcountl", "clzl", "ctzl", "bswap64"][pick % 4]
        ),
        12 => format!("__builtin_rotateleft32({x}, {y})"),
        13 => format!(
            "(long)(({})(short){x} / (1 + (unsigned char){y}) * 3)",
            ["float", "double", "long double"][pick % 3]
        ),
        14 => format!("(table[{x} & 7] + strlen(names[{y} & 3]))"),
        15 => format!("(split({x}).first + (word)split({y}).second)"),
        16 => format!(
            "__builtin_{}_overflow((int){x}, (int){y}, &spare)",
            ["add", "sub", "mul"][pick % 3]
        ),
        17 => format!("((lanes){{ {x}, 2, {y}, 4 }} * (lanes){{ 3, b, 5, a }})[{x} & 3]"),
        _ => format!("fold({x}, {y} & 3)"),
    }
}

fn statement(random: &mut Rng, depth: u32) -> String {
    let (v, x) = (random.usize(..VARIABLES), expression(random, 2));
    let inner = |random: &mut Rng| statement(random, depth - 1);
    match random.u8(..if depth == 0 { 6 } else { 11 }) {
        0..3 => format!("v{v} = {x};\n"),
        3 => format!("cells[v{v} & 15] = {x};\n"),
        4 => format!(
            "r.{} = {x};\nv{v} ^= weigh(r);\n",
            ["tag", "low", "high", "rest[1]"][random.usize(..4)]
        ),
        5 => format!(
            "{{ short unused = {x};\nfor (int k = 0; k < 16; k++)\ncells[k] += k * (unsigned)v{v};\n}}\n"
        ),
        6 | 7 => format!("if ({x} & 1) {{\n{}}} else {{\n{}}}\n", inner(random), inner(random)),
        8 => format!(
            "switch ((int)({x} & 3)) {{\ncase 0: {}case 2: {}break;\ndefault: {}}}\n",
            inner(random),
            inner(random),
            inner(random)
        ),
        _ => format!(
            "for (int i = 0; i < (a & 7); i++) {{\nv{v} ^= cells[i * 2] + i;\n{}}}\n",
            inner(random)
        ),
    }
}

pub fn program(seed: u64, functions: usize) -> String {
    let (random, mut text) = (&mut Rng::with_seed(seed), PRELUDE.to_owned());
    for index in 0..functions {
        text += &format!("word f{index}(word a, word b) {{\n");
        text += "int spare; unsigned cells[16] = { 1, 2 }; struct record r = { 0 };\n";
        for v in 0..VARIABLES {
            text += &format!(
                "{} v{v} = a * {} + b;\n",
                TYPES[random.usize(..TYPES.len())],
                random.u8(..)
            );
        }
        (0..4).for_each(|_| text += &statement(random, 2));
        text += "word sum = 0;\nfor (int k = 0; k < 16; k++)\nsum += cells[k] ^ k;\n";
        text += "return sum + (word)v0 * 3 + (word)v1 * 5 + (word)v2 * 7 + (word)v3 * 11 + (word)v4;\n}\n";
    }
    text
}
