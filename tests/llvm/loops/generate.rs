//! Seeded C programs made of counting loops of every shape.
//!
//! Each iteration calls `see`, which hashes a value and says when to stop. So every loop ends, and
//! with small arguments nothing overflows. With `-DEXTREME` the arguments make counters wrap.

const TYPES: &[&str] = &[
    "int",
    "int",
    "int",
    "unsigned",
    "unsigned",
    "long",
    "unsigned long",
    "short",
    "unsigned char",
];

const PRELUDE: &str = "
int printf(const char *, ...);
struct cell { int a; short b[3]; long c; };
static unsigned long hash;
static int fuel;
int limit;
int see(unsigned long value) { hash = (hash ^ value) * 1099511628211UL + 1; return --fuel < 0; }
";

const MAIN: &str = r#"
static const long samples[] = {
#ifdef EXTREME
  0, 3, -2, 2147483647, 2147483644, -2147483648L, -2147483645, 4294967293L, 9223372036854775805L, 253
#else
  0, 1, 2, 7, 12, -1, -5
#endif
};
int main(void) {
  enum { SAMPLES = sizeof samples / sizeof *samples };
  for (unsigned f = 0; f < sizeof functions / sizeof *functions; f++) {
    for (int a = 0; a < SAMPLES * SAMPLES; a++) {
      fuel = 60, limit = samples[a % 5];
      functions[f](samples[a / SAMPLES], samples[a % SAMPLES], (struct cell *)(1L << 40));
      see(fuel);
    }
    printf("f%u %lx\n", f, hash), hash = 0;
  }
}
"#;

struct Generator {
    state: u64,
    /// The variables in scope, innermost last.
    variables: Vec<String>,
    names: usize,
}

pub fn program(seed: u64, functions: usize) -> String {
    let mut generator = Generator { state: seed, variables: Vec::new(), names: 0 };
    let mut text = PRELUDE.to_owned();
    for index in 0..functions {
        generator.variables = vec!["n".into(), "m".into()];
        let (n, m) = (generator.pick(TYPES), generator.pick(TYPES));
        let body = generator.counting_loop(0) + &generator.statement(0);
        text += &format!(
            "void f{index}(long x, long y, struct cell *p) {{\n{n} n = x; {m} m = y;\n{body}}}\n"
        );
    }
    let names: Vec<String> = (0..functions).map(|index| format!("f{index}")).collect();
    text + &format!(
        "void (*functions[])(long, long, struct cell *) = {{ {} }};{MAIN}",
        names.join(", ")
    )
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % count
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn variable(&mut self) -> String {
        let count = self.variables.len();
        let index = self.below(count).max(self.below(count)).max(self.below(count));
        self.variables[index].clone()
    }

    fn term(&mut self) -> String {
        match self.below(3) {
            0 => self.pick(&["0", "0", "1", "3", "10", "-4"]).into(),
            1 => self.pick(&["n", "m"]).into(),
            _ => self.variable(),
        }
    }

    fn index(&mut self) -> String {
        let (variable, term, other) = (self.variable(), self.term(), self.variable());
        match self.below(9) {
            0 => format!("{variable} * {}", self.pick(&["3", "4", "12", "-6"])),
            1 => format!("{variable} + {term}"),
            2 => format!("{other} * {term} + {variable}"),
            3 => format!("{term} - 2 * {variable} + 1"),
            4 => format!("({}){variable}", self.pick(TYPES)),
            _ => variable,
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let (index, term) = (self.index(), self.term());
        match self.below(12) {
            0..3 if depth < 3 => self.counting_loop(depth),
            3 if depth > 0 => format!("if ({index} == {term}) break;\n"),
            4 if depth > 0 => {
                format!("if (fuel % 3 == 0) {};\n", self.pick(&["continue", "see(5)"]))
            }
            5 => format!("see((unsigned long)&p[{index}].b[{term}]);\n"),
            6 | 7 => format!("see((unsigned long)&p[{index}]);\n"),
            8 => format!("see((unsigned long)&(({} *)p)[{index}]);\n", self.pick(&["char", "int"])),
            9 => format!("{{ long unused = {index}; see(9); }}\n"),
            _ => format!("see({index});\n"),
        }
    }

    fn counting_loop(&mut self, depth: usize) -> String {
        self.names += 1;
        let (name, second, ty) =
            (format!("i{}", self.names), format!("k{}", self.names), self.pick(TYPES));
        let (start, second_start, second_ty) = (self.term(), self.term(), self.pick(TYPES));
        let bound = if self.below(6) == 0 { "limit".into() } else { self.term() };
        let (relation, step) = match self.below(8) {
            0..3 => ("<", "+= 1"),
            3 => (self.pick(&["<", "<=", "!="]), self.pick(&["+= 1", "+= 2", "+= 3"])),
            4 | 5 => (self.pick(&[">", ">=", "!="]), self.pick(&["-= 1", "-= 1", "-= 4"])),
            _ => (self.pick(&["<", "<=", ">", "==", "!="]), self.pick(&["+= m", "+= 1", "-= 1"])),
        };
        let test = match self.below(8) {
            0 => format!("{bound} {relation} {name}"),
            1 => format!("{name} + 1 {relation} {bound}"),
            2 => format!("{name} {relation} {second}"),
            _ => format!("{name} {relation} {bound}"),
        };
        let scope = self.variables.len();
        if self.below(3) == 0 {
            self.variables.push(second.clone());
        }
        self.variables.push(name.clone());
        let statements: String =
            (0..1 + self.below(3)).map(|_| self.statement(depth + 1)).collect();
        let body = format!("if (see(1)) return;\n{statements}");
        let steps =
            format!("{name} {step}, {second} {}", self.pick(&["+= 1", "-= 1", "+= 8", "+= n"]));
        let repeated = match self.below(6) {
            0 => format!("do {{\n{body}}} while ({steps}, {test});"),
            1 => format!("while ({steps}, {test}) {{\n{body}}}"),
            2 => format!("while ({test}) {{\n{body}{steps};\n}}"),
            _ => format!("for (; {test}; {steps}) {{\n{body}}}"),
        };
        let after = match self.below(6) {
            0 => format!("see({});", self.index()),
            1 => format!("long last = {}; see(2);", self.index()),
            _ => String::new(),
        };
        self.variables.truncate(scope);
        format!(
            "{{ {ty} {name} = {start}; {second_ty} {second} = {second_start};\n{repeated}\n{after} }}\n"
        )
    }
}
