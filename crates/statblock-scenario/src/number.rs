//! Reading and writing numbers and times.

use std::time::Duration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// Any float, `nan` and `inf` included: refusing those is the library's job.
pub(crate) fn parse(text: &str) -> Option<f64> {
    plain(text).parse().ok()
}

/// Decimal seconds to the nearest nanosecond, without passing through a float.
/// Too long is [`Duration::MAX`]; negative and NaN are `None`.
pub(crate) fn parse_seconds(text: &str) -> Option<Duration> {
    let rough = parse(text).filter(|&seconds| seconds >= 0.0)?;
    if rough < 1e-10 {
        return Some(Duration::ZERO);
    }
    if rough > 1e19 {
        return Some(Duration::MAX);
    }
    let text = plain(text.trim_start_matches('+'));
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    // One digit beyond the nanoseconds decides the rounding.
    let kept = usize::try_from(exponent.parse::<i64>().ok()? + whole.len() as i64 + 10).ok()?;
    let digits = whole.bytes().chain(fraction.bytes()).chain(std::iter::repeat(b'0')).take(kept);
    let nanos = (digits.fold(0, |sum: u128, digit| sum * 10 + u128::from(digit - b'0')) + 5) / 10;
    Some(Duration::new((nanos / NANOS_PER_SECOND) as u64, (nanos % NANOS_PER_SECOND) as u32))
}

fn plain(text: &str) -> String {
    text.replace('_', "").replace('−', "-")
}

/// Equal within a relative or absolute error of 1e-9.
pub(crate) fn equal(a: f64, b: f64) -> bool {
    a == b || b.is_finite() && [1.0, a.abs(), b.abs()].iter().any(|size| (a - b).abs() <= 1e-9 * size)
}

/// A number for people: three decimals, or three significant digits where that shows more.
pub fn brief(value: f64) -> String {
    if value.abs() < 0.1 { significant(value, 3) } else { shortest(&format!("{value:.3}")) }
}

/// Enough digits to tell apart any two numbers that are not [`equal`], and too few to show float noise.
pub(crate) fn precise(value: f64) -> String {
    significant(value, 12)
}

fn significant(value: f64, digits: usize) -> String {
    shortest(&format!("{value:.*e}", digits - 1))
}

fn shortest(rounded: &str) -> String {
    match rounded.parse::<f64>() {
        Ok(value) if value == 0.0 || (1e-6..1e15).contains(&value.abs()) => (value + 0.0).to_string(),
        Ok(value) => format!("{value:e}"),
        Err(_) => rounded.to_owned(),
    }
}

/// Seconds with every digit, as `at` reads them.
pub(crate) fn exact_seconds(time: Duration) -> String {
    let digits = format!("{}.{:09}", time.as_secs(), time.subsec_nanos());
    digits.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A time for people, to the millisecond: `2.5s`, `4m10s`, `8h`.
pub fn format_time(time: Duration) -> String {
    let millis = (time.as_nanos() + 500_000) / 1_000_000;
    if millis < 120_000 {
        return format!("{}s", brief(time.as_secs_f64()));
    }
    let mut text = String::new();
    for (count, unit) in
        [(millis / 86_400_000, 'd'), (millis / 3_600_000 % 24, 'h'), (millis / 60_000 % 60, 'm')]
    {
        if count > 0 {
            text += &format!("{count}{unit}");
        }
    }
    match millis % 60_000 {
        0 => text,
        rest => format!("{text}{}s", rest as f64 / 1000.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_are_exact() {
        let nanos = |text| parse_seconds(text).map(|time| time.as_nanos());
        assert_eq!(nanos("31536000.000000001"), Some(31_536_000_000_000_001));
        assert_eq!(nanos("1.6e-2"), Some(16_000_000));
        assert_eq!(nanos("+.5"), Some(500_000_000));
        assert_eq!(nanos("28_800"), Some(28_800_000_000_000));
        assert_eq!(nanos("0.6666666666"), Some(666_666_667));
        assert_eq!(nanos("0e999999999999999999999"), Some(0));
        assert_eq!(parse_seconds("inf"), Some(Duration::MAX));
        assert_eq!(["-1", "nan", "1s", ""].map(parse_seconds), [None; 4]);
    }

    #[test]
    fn numbers_lose_their_noise() {
        assert_eq!(
            [0.1 + 0.2, 100.0 / 3.0, 0.000_123_45, -0.0].map(brief),
            ["0.3", "33.333", "0.000123", "0"]
        );
        assert_eq!([0.1 + 0.2, 1.000_000_002, 1e300].map(precise), ["0.3", "1.000000002", "1e300"]);
        let times =
            [2.5, 90.0, 250.25, 28_800.0].map(|seconds| format_time(Duration::from_secs_f64(seconds)));
        assert_eq!(times, ["2.5s", "90s", "4m10.25s", "8h"]);
    }
}
