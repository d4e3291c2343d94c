//! Numbers as people and spreadsheets in different countries write them.

/// The sign between a number's whole part and its fraction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Number(f64),
    /// Such as `1,250`.
    Ambiguous {
        fraction: f64,
        whole: f64,
    },
    NoNumber,
}

impl Decimal {
    /// The one sign that these texts show to be in use. If they show none, `usual`.
    pub(super) fn shown_by<'a>(texts: impl Iterator<Item = &'a str>, usual: Option<Self>) -> Option<Self> {
        let (mut point, mut comma, mut has_commas) = (false, false, false);
        for text in texts {
            match (parse(text, Self::Point), parse(text, Self::Comma)) {
                (Some(_), None) => point = true,
                (None, Some(_)) => comma = true,
                (Some(_), Some(_)) => has_commas |= text.contains(','),
                (None, None) => {}
            }
        }
        match (point, comma) {
            (true, false) => Some(Self::Point),
            (false, true) => Some(Self::Comma),
            (false, false) => usual.filter(|_| !has_commas),
            (true, true) => None,
        }
    }
}

pub(super) fn read(text: &str, decimal: Option<Decimal>) -> Reading {
    match (parse(text, Decimal::Point), parse(text, Decimal::Comma)) {
        (Some(point), Some(comma)) if point != comma => match decimal {
            Some(Decimal::Point) => Reading::Number(point),
            Some(Decimal::Comma) => Reading::Number(comma),
            None if text.contains('.') => Reading::Ambiguous { fraction: point, whole: comma },
            None => Reading::Ambiguous { fraction: comma, whole: point },
        },
        (point, comma) => point.or(comma).map_or(Reading::NoNumber, Reading::Number),
    }
}

/// What else a text may have meant, if as a formula it would give a number that nobody intended.
pub(super) fn false_friend(text: &str) -> Option<&'static str> {
    let is_number = |text: &str| read(text.trim(), None) != Reading::NoNumber;
    let is_date = |mark: char| {
        let date = text.split([' ', 'T']).next().unwrap_or_default();
        date.split(mark).count() == 3 && date.split(mark).all(|part| part.len() <= 4 && is_digits(part))
    };
    if ['-', '/', '.'].into_iter().any(is_date) {
        Some("a date")
    } else if text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).is_some_and(is_number) {
        Some("an accountant's negative number")
    } else if text.split_once('-').is_some_and(|(low, high)| is_number(low) && is_number(high)) {
        Some("a range")
    } else {
        None
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (text, shift) = text.strip_suffix('%').map_or((text, 0), |number| (number.trim_end(), -2));
    let (sign, text) = match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, Some(exponent.parse::<i16>().ok()?)),
        None => (text, None),
    };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let is_grouped = |gap: char| {
        let mut groups = whole.split(gap);
        groups.next().is_some_and(|first| is_digits(first) && first.len() <= 3 && !first.starts_with('0'))
            && groups.all(|group| is_digits(group) && group.len() == 3)
    };
    let has_whole =
        is_digits(whole) || exponent.is_none() && [other, ' ', '\'', '’'].into_iter().any(is_grouped);
    if !(has_whole && fraction.is_empty() || (has_whole || whole.is_empty()) && is_digits(fraction)) {
        return None;
    }
    // Moving the exponent, where dividing would round twice, makes `7%` the very number that `0.07` is.
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    let exponent = i32::from(exponent.unwrap_or(0)) + shift;
    let size: f64 = format!("0{whole}.{fraction}0e{exponent}").parse().ok()?;
    size.is_finite().then_some(sign * size)
}
