//! Reads a number to the same bits as the standard library, by long division in place of its 10 KB table.

/// Digits past these cannot change the result, except by not all being 0.
const MOST_DIGITS: usize = 800;
/// Any number of so many digits is 0 or infinite beyond this power of ten.
const MOST_POWER: i64 = 1200;
/// The power of two of the smallest `f64`.
const LEAST_EXPONENT: i64 = -1074;
const FRACTION_BITS: u32 = 52;

pub(super) fn parse(text: &str) -> Option<f64> {
    let (is_negative, text) = split_sign(text);
    let size = match text {
        _ if text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") => f64::INFINITY,
        _ if text.eq_ignore_ascii_case("nan") => f64::NAN,
        _ => unsigned(text)?,
    };
    Some(if is_negative { -size } else { size })
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn unsigned(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (is_tiny, power) = split_sign(power);
    let is_digits =
        [whole, fraction, power].iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    if !is_digits || power.is_empty() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let power = power.bytes().fold(0, |power, digit| (power * 10 + i64::from(digit - b'0')).min(1 << 40));
    let mut power = if is_tiny { -power } else { power } - fraction.len() as i64;
    let (mut top, mut kept, mut has_more) = (Vec::new(), 0, false);
    for digit in digits.bytes().filter(u8::is_ascii_digit) {
        if kept < MOST_DIGITS {
            multiply_add(&mut top, 10, digit - b'0');
            kept += usize::from(!top.is_empty());
        } else {
            (power, has_more) = (power + 1, has_more || digit != b'0');
        }
    }
    multiply_add(&mut top, 10, has_more.into());
    let (mut bottom, power) = (vec![1], (power - 1).clamp(-MOST_POWER, MOST_POWER));
    for _ in 0..power.abs() {
        multiply_add(if power > 0 { &mut top } else { &mut bottom }, 10, 0);
    }
    Some(if top.is_empty() { 0.0 } else { divide(top, bottom) })
}

/// Whole numbers are digits to the base 2^32, lowest first, and without zeros in front.
fn multiply_add(number: &mut Vec<u32>, factor: u8, addend: u8) {
    let mut carry = u64::from(addend);
    for digit in number.iter_mut() {
        carry += u64::from(*digit) * u64::from(factor);
        (*digit, carry) = (carry as u32, carry >> 32);
    }
    if carry > 0 {
        number.push(carry as u32);
    }
}

/// Leaves the number as it is, and gives `false`, if it is the smaller.
fn subtract(number: &mut Vec<u32>, other: &[u32]) -> bool {
    if is_less(number, other) {
        return false;
    }
    let mut borrow = 0;
    for (at, digit) in number.iter_mut().enumerate() {
        borrow += i64::from(*digit) - other.get(at).map_or(0, |&digit| i64::from(digit));
        (*digit, borrow) = (borrow as u32, borrow >> 32);
    }
    while number.pop_if(|digit| *digit == 0).is_some() {}
    true
}

fn is_less(a: &[u32], b: &[u32]) -> bool {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev())).is_lt()
}

/// To the nearest `f64`, and from half way to the even one.
fn divide(mut top: Vec<u32>, mut bottom: Vec<u32>) -> f64 {
    // The quotient is `(bits + top / bottom) * 2^exponent` throughout.
    let (mut bits, mut exponent) = (0_u64, 0);
    while !is_less(&top, &bottom) {
        multiply_add(&mut bottom, 2, 0);
        exponent += 1;
    }
    let mut next_bit = || {
        multiply_add(&mut top, 2, 0);
        subtract(&mut top, &bottom)
    };
    while bits >> FRACTION_BITS == 0 && exponent > LEAST_EXPONENT {
        (bits, exponent) = (bits << 1 | u64::from(next_bit()), exponent - 1);
    }
    bits += u64::from(next_bit() && (!top.is_empty() || bits & 1 == 1));
    // The leading bit, and any carry from rounding, add themselves to the exponent.
    let biased = (exponent - LEAST_EXPONENT).min(2047) as u64;
    f64::from_bits(((biased << FRACTION_BITS) + bits).min(f64::INFINITY.to_bits()))
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn assert_agrees(text: &str) {
        assert_eq!(super::parse(text).map(f64::to_bits), text.parse().ok().map(f64::to_bits), "{text}");
    }

    #[test]
    fn edges_and_mistakes_read_as_in_the_standard_library() {
        let texts = "0 -0 +1 1. .5 . e5 1e 1e+ 1e-+1 1.2.3 --1 1_0 0x10 inf -Infinity nan infinit ٣ 0e999 00012 \
            1e308 1.7976931348623158e308 1.7976931348623159e308 1e99999999999999999999 1e-99999999999999999999 \
            2.4703282292062327e-324 2.4703282292062328e-324 2.2250738585072011e-308 9007199254740993 9007199254740995";
        texts.split(' ').chain([""]).for_each(assert_agrees);
        let zeros = "0".repeat(3000);
        for text in
            [format!("9007199254740993.{zeros}1"), format!("1{zeros}e-3000"), format!(".{zeros}7e3001")]
        {
            assert_agrees(&text);
        }
    }

    #[test]
    fn numbers_of_every_size_read_as_in_the_standard_library() {
        for step in 1..1500_u64 {
            let number = f64::from_bits(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            assert_agrees(&format!("{number:e}"));
            assert_agrees(&format!("{number:.*e}", step as usize % 25));
            assert_agrees(&format!("{}.{step:03}", step % 13));
        }
    }
}
