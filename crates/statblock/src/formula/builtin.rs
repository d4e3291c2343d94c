//! The built-in functions and operators.

use super::expr::{Arithmetic, Expr};
use super::syntax::Binary;
use crate::number::{self, at_least, at_most, equal};

/// Each function with how it is called.
pub(super) const FUNCTIONS: [(&str, &str); 12] = [
    ("if", "if(condition, then, otherwise)"),
    ("min", "min(a, b, ...)"),
    ("max", "max(a, b, ...)"),
    ("clamp", "clamp(value, low, high)"),
    ("abs", "abs(value)"),
    ("floor", "floor(value)"),
    ("ceil", "ceil(value)"),
    ("round", "round(value)"),
    ("sqrt", "sqrt(value)"),
    ("exp", "exp(value)"),
    ("ln", "ln(value)"),
    ("roll", "roll(low, high)"),
];

/// `None` if the function does not take that many arguments.
pub(super) fn call(name: &str, arguments: Vec<Expr>) -> Option<Expr> {
    let unary: fn(f64) -> f64 = match name {
        "if" => return Some(Expr::If(arguments.try_into().ok()?)),
        "roll" => return Some(Expr::Roll(arguments.try_into().ok()?)),
        "min" | "max" if arguments.len() < 2 => return None,
        "min" => return balanced(number::min, arguments),
        "max" => return balanced(number::max, arguments),
        "clamp" => {
            let [value, low, high] = arguments.try_into().ok()?;
            return Some(binary(number::max, binary(number::min, value, high), low));
        }
        "abs" => f64::abs,
        "floor" => number::floor,
        "ceil" => number::ceil,
        "round" => number::round,
        "sqrt" => libm::sqrt,
        "exp" => libm::exp,
        "ln" => libm::log,
        _ => return None,
    };
    let [value] = arguments.try_into().ok()?;
    Some(Expr::Unary(unary, Box::new(value)))
}

/// `~=` is built by [`about`], as it depends on how its number was written.
pub(super) fn operator(operator: Binary, left: Expr, right: Expr, in_console: bool) -> Expr {
    let arithmetic = |operator, left, right| Expr::Arithmetic(operator, Box::new([left, right]));
    let function: fn(f64, f64) -> f64 = match operator {
        Binary::Add => return arithmetic(Arithmetic::Add, left, right),
        Binary::Subtract => return arithmetic(Arithmetic::Subtract, left, right),
        Binary::Multiply => return arithmetic(Arithmetic::Multiply, left, right),
        Binary::Divide => return arithmetic(Arithmetic::Divide, left, right),
        Binary::And => return Expr::If(Box::new([left, truth(right), Expr::Number(0.0)])),
        Binary::Or => return Expr::If(Box::new([left, Expr::Number(1.0), truth(right)])),
        Binary::Modulo => number::modulo,
        Binary::Power => |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { libm::pow(a, b) },
        Binary::Equal if in_console => |a, b| verdict(a, b, loosely_equal(a, b)),
        Binary::NotEqual if in_console => |a, b| verdict(a, b, !loosely_equal(a, b)),
        Binary::Equal | Binary::About => |a, b| verdict(a, b, equal(a, b)),
        Binary::NotEqual => |a, b| verdict(a, b, !equal(a, b)),
        Binary::Less => |a, b| verdict(a, b, !at_least(a, b)),
        Binary::AtMost => |a, b| verdict(a, b, at_most(a, b)),
        Binary::Greater => |a, b| verdict(a, b, !at_most(a, b)),
        Binary::AtLeast => |a, b| verdict(a, b, at_least(a, b)),
    };
    binary(function, left, right)
}

/// Whether `left` rounds to `right` at the digits of the number `written`.
pub(super) fn about(left: Expr, right: Expr, written: &str) -> Expr {
    let (digits, exponent) = written.split_once(['e', 'E']).unwrap_or((written, "0"));
    let decimals =
        digits.split_once('.').map_or(0, |(_, tail)| tail.bytes().filter(u8::is_ascii_digit).count());
    let last_digit = libm::pow(10.0, crate::small::parse_number(exponent).unwrap_or(0.0) - decimals as f64);
    let distance = Expr::Unary(f64::abs, Box::new(operator(Binary::Subtract, left, right, false)));
    binary(|a, b| verdict(a, b, a <= b * (1.0 + number::DUST)), distance, Expr::Number(last_digit / 2.0))
}

pub(super) fn negate(inner: Expr) -> Expr {
    Expr::Arithmetic(Arithmetic::Subtract, Box::new([Expr::Number(0.0), inner]))
}

pub(super) fn not(inner: Expr) -> Expr {
    Expr::Unary(|value| verdict(value, 0.0, equal(value, 0.0)), Box::new(inner))
}

fn truth(inner: Expr) -> Expr {
    Expr::Unary(|value| verdict(value, 0.0, !equal(value, 0.0)), Box::new(inner))
}

/// 1 or 0, unless a side is NaN: a comparison must not turn a fault into an answer.
fn verdict(a: f64, b: f64, holds: bool) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { f64::from(holds) }
}

fn loosely_equal(a: f64, b: f64) -> bool {
    let error = (a - b).abs();
    equal(a, b) || (error.is_finite() && error <= number::DUST * number::max(a.abs(), b.abs()))
}

fn binary(function: fn(f64, f64) -> f64, left: Expr, right: Expr) -> Expr {
    Expr::Binary(function, Box::new([left, right]))
}

/// Halves the list at each level, so that many arguments make no deep tree.
fn balanced(function: fn(f64, f64) -> f64, mut arguments: Vec<Expr>) -> Option<Expr> {
    if arguments.len() < 2 {
        return arguments.pop();
    }
    let right = arguments.split_off(arguments.len() / 2);
    Some(binary(function, balanced(function, arguments)?, balanced(function, right)?))
}
