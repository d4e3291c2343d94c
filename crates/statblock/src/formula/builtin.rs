//! The built-in functions and operators.

use super::code::{Code, Combine};
use super::syntax::Binary;
use crate::base::number::{self, at_least, at_most, equal};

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
pub(super) fn call(name: &str, arguments: Vec<Code>) -> Option<Code> {
    let unary: fn(f64) -> f64 = match name {
        "if" => {
            let [condition, then, otherwise] = arguments.try_into().ok()?;
            return Some(Code::branch(condition, then, otherwise));
        }
        "roll" => {
            let [low, high] = arguments.try_into().ok()?;
            return Some(Code::roll(low, high));
        }
        "min" | "max" if arguments.len() < 2 => return None,
        "min" => return arguments.into_iter().reduce(|left, right| binary(number::min, left, right)),
        "max" => return arguments.into_iter().reduce(|left, right| binary(number::max, left, right)),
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
    Some(value.unary(unary))
}

/// `~=` is built by [`about`], as it depends on how its number was written.
pub(super) fn operator(operator: Binary, left: Code, right: Code, in_console: bool) -> Code {
    let function: fn(f64, f64) -> f64 = match operator {
        Binary::Add => return left.binary(Combine::Add, right),
        Binary::Subtract => return left.binary(Combine::Subtract, right),
        Binary::Multiply => return left.binary(Combine::Multiply, right),
        Binary::Divide => return left.binary(Combine::Divide, right),
        Binary::And => return Code::branch(left, truth(right), Code::number(0.0)),
        Binary::Or => return Code::branch(left, Code::number(1.0), truth(right)),
        Binary::Modulo => number::modulo,
        Binary::Power => {
            |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { libm::pow(number::tidy(a), b) }
        }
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
pub(super) fn about(left: Code, right: Code, written: &str) -> Code {
    let (digits, exponent) = written.split_once(['e', 'E']).unwrap_or((written, "0"));
    let decimals =
        digits.split_once('.').map_or(0, |(_, tail)| tail.bytes().filter(u8::is_ascii_digit).count());
    let last_digit = libm::pow(10.0, exponent.parse().unwrap_or(0.0) - decimals as f64);
    let distance = left.binary(Combine::Subtract, right).unary(f64::abs);
    binary(|a, b| verdict(a, b, a <= b * (1.0 + number::DUST)), distance, Code::number(last_digit / 2.0))
}

pub(super) fn negate(inner: Code) -> Code {
    Code::number(0.0).binary(Combine::Subtract, inner)
}

pub(super) fn not(inner: Code) -> Code {
    inner.unary(|value| verdict(value, 0.0, equal(value, 0.0)))
}

fn truth(inner: Code) -> Code {
    inner.unary(|value| verdict(value, 0.0, !equal(value, 0.0)))
}

/// 1 or 0, unless a side is NaN: a comparison must not turn a fault into an answer.
fn verdict(a: f64, b: f64, holds: bool) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { f64::from(holds) }
}

fn loosely_equal(a: f64, b: f64) -> bool {
    let error = (a - b).abs();
    equal(a, b) || (error.is_finite() && error <= number::DUST * number::max(a.abs(), b.abs()))
}

fn binary(function: fn(f64, f64) -> f64, left: Code, right: Code) -> Code {
    left.binary(Combine::Function(function), right)
}
