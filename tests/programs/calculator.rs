//! Evaluates assignments such as `b = (a + 1) * 3`: enums, iterators, maps and unwinding.

use std::collections::{BTreeMap, HashMap};
use std::iter::Peekable;
use std::vec::IntoIter;

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Number(i64),
    Name(String),
    Symbol(char),
}

#[derive(Debug)]
enum Expression {
    Number(i64),
    Name(String),
    Binary(char, Box<Expression>, Box<Expression>),
}

type Tokens = Peekable<IntoIter<Token>>;

fn tokenize(text: &str) -> Tokens {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let word = &rest[..length];
        tokens.push(match word.parse() {
            Ok(number) => Token::Number(number),
            Err(_) if word.is_empty() => Token::Symbol(first),
            Err(_) => Token::Name(word.to_owned()),
        });
        rest = rest[length.max(first.len_utf8())..].trim_start();
    }
    tokens.into_iter().peekable()
}

fn parse(tokens: &mut Tokens, weakest: u8) -> Result<Expression, String> {
    let mut left = match tokens.next() {
        Some(Token::Number(number)) => Expression::Number(number),
        Some(Token::Name(name)) => Expression::Name(name),
        Some(Token::Symbol('(')) => {
            let inner = parse(tokens, 0)?;
            tokens.next_if_eq(&Token::Symbol(')')).ok_or("unclosed parenthesis")?;
            inner
        }
        other => return Err(format!("unexpected {other:?}")),
    };
    loop {
        let (operator, strength) = match tokens.peek() {
            Some(&Token::Symbol(symbol @ ('+' | '-'))) => (symbol, 1),
            Some(&Token::Symbol(symbol @ ('*' | '/' | '%'))) => (symbol, 2),
            _ => return Ok(left),
        };
        if strength <= weakest {
            return Ok(left);
        }
        tokens.next();
        left = Expression::Binary(operator, Box::new(left), Box::new(parse(tokens, strength)?));
    }
}

fn evaluate(expression: &Expression, values: &HashMap<String, i64>) -> Result<i64, String> {
    match expression {
        Expression::Number(number) => Ok(*number),
        Expression::Name(name) => values.get(name).copied().ok_or(format!("{name} is not set")),
        Expression::Binary(operator, left, right) => {
            let (left, right) = (evaluate(left, values)?, evaluate(right, values)?);
            let result = match operator {
                '+' => left.checked_add(right),
                '-' => left.checked_sub(right),
                '*' => left.checked_mul(right),
                '/' => left.checked_div(right),
                _ => left.checked_rem(right),
            };
            result.ok_or_else(|| format!("{left} {operator} {right} has no value"))
        }
    }
}

fn primes_below(limit: usize) -> Vec<usize> {
    let mut composite = vec![false; limit];
    for factor in (2..limit).take_while(|factor| factor * factor < limit) {
        for multiple in (factor * factor..limit).step_by(factor) {
            composite[multiple] = true;
        }
    }
    (2..limit).filter(|&number| !composite[number]).collect()
}

fn main() {
    let program = "a = 6\nb = (a + 1) * 3 - 4\nc = b % 5 + a * a\nd = c / (a - 6)\ne = f + 1";
    let mut values = HashMap::new();
    for (name, formula) in program.lines().filter_map(|line| line.split_once('=')) {
        match parse(&mut tokenize(formula), 0).and_then(|tree| evaluate(&tree, &values)) {
            Ok(value) => drop(values.insert(name.trim().to_owned(), value)),
            Err(reason) => println!("{name}: {reason}"),
        }
    }
    let mut ranked: Vec<_> = values.iter().collect();
    ranked.sort_by_key(|&(name, value)| (-value, name.clone()));
    println!("{ranked:?}");

    let mut gaps = BTreeMap::<usize, u32>::new();
    for pair in primes_below(500).windows(2) {
        *gaps.entry(pair[1] - pair[0]).or_default() += 1;
    }
    let mean = gaps.iter().map(|(&gap, &count)| gap as f64 * f64::from(count)).sum::<f64>()
        / f64::from(gaps.values().sum::<u32>());
    println!("{gaps:?} {mean:.3}");
}
