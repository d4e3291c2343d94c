//! Arithmetic that gives the same bits everywhere, and the tolerance that makes it behave as on paper.

/// Numbers this close are equal.
pub(crate) const DUST: f64 = 1e-9;
/// The share of their size within which large numbers are equal.
pub(crate) const RELATIVE_DUST: f64 = 1e-12;

/// How far from `size` a number may be and still equal it.
#[inline]
pub(crate) fn dust(size: f64) -> f64 {
    let relative = size.abs() * RELATIVE_DUST;
    if relative > DUST && relative.is_finite() { relative } else { DUST }
}

/// As [`dust`], in fewer steps, for a size that is finite and not negative.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn dust_of_amount(size: f64) -> f64 {
    let relative = size * RELATIVE_DUST;
    if relative > DUST { relative } else { DUST }
}

#[inline]
pub(crate) fn equal(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= dust(b)
}

#[inline]
pub(crate) fn at_most(a: f64, b: f64) -> bool {
    a <= b + dust(b)
}

#[inline]
pub(crate) fn at_least(a: f64, b: f64) -> bool {
    a >= b - dust(b)
}

/// The smaller number, or NaN if either is, so that a fault is never hidden.
#[inline]
pub(crate) fn min(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

/// The larger number, or NaN if either is.
#[inline]
pub(crate) fn max(a: f64, b: f64) -> f64 {
    if b > a || b.is_nan() { b } else { a }
}

/// Never panics: where the bounds cross, `low` wins.
#[inline]
pub(crate) fn clamp(value: f64, low: f64, high: f64) -> f64 {
    max(min(value, high), low)
}

/// Turns -0 into 0, which keeps equal states equal in their bytes.
#[inline]
pub(crate) fn tidy(value: f64) -> f64 {
    value + 0.0
}

/// The number without a negative zero if it is finite, or else one fixed NaN, so that equal states have equal bits.
pub(crate) fn keepable(value: f64) -> f64 {
    if value.is_finite() { tidy(value) } else { f64::NAN }
}

/// Whether the value is a whole number that fits an `i32`. Most values are, and need no rounding.
#[inline]
fn is_small_whole(value: f64) -> bool {
    value == f64::from(value as i32)
}

#[inline]
pub(crate) fn floor(value: f64) -> f64 {
    if is_small_whole(value) { value } else { floor_of_fraction(value) }
}

fn floor_of_fraction(value: f64) -> f64 {
    let nearest = libm::round(value);
    if equal(value, nearest) { nearest } else { libm::floor(value) }
}

#[inline]
pub(crate) fn ceil(value: f64) -> f64 {
    -floor(-value)
}

/// Halves go away from zero.
pub(crate) fn round(value: f64) -> f64 {
    if value == libm::trunc(value) { value } else { floor(value.abs() + 0.5).copysign(value) }
}

/// The remainder with the sign of the divisor, as in a spreadsheet.
pub(crate) fn modulo(value: f64, divisor: f64) -> f64 {
    let remainder = value - divisor * floor(value / divisor);
    if remainder.abs() <= dust(value) { 0.0 } else { remainder }
}

/// A count from a game number: rounded, and never below zero.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn count(value: f64) -> u32 {
    let truncated = value as u32;
    if f64::from(truncated) == value { truncated } else { round(value) as u32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_as_on_paper() {
        assert_eq!(floor(100.0 * 1.15), 115.0);
        assert_eq!(ceil(0.1 * 3.0 * 10.0), 3.0);
        assert_eq!(round(1.005 * 100.0), 101.0);
        assert_eq!(round(-2.5), -3.0);
        assert_eq!(round(1e15), 1e15);
        assert_eq!(floor(-0.5), -1.0);
    }

    #[test]
    fn modulo_ignores_dust_and_follows_the_divisor() {
        assert_eq!(modulo(0.3, 0.1), 0.0);
        assert_eq!(modulo(-1.0, 3.0), 2.0);
        assert!(modulo(1.0, 0.0).is_nan());
    }

    #[test]
    fn nan_is_never_hidden() {
        assert!(min(1.0, f64::NAN).is_nan() && min(f64::NAN, 1.0).is_nan());
        assert!(clamp(f64::NAN, 0.0, 1.0).is_nan());
    }

    #[test]
    fn infinity_equals_only_itself() {
        assert!(equal(f64::INFINITY, f64::INFINITY));
        assert!(!equal(1.0, f64::INFINITY) && !at_least(1.0, f64::INFINITY));
    }
}
