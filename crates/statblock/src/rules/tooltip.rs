//! Tooltips: text with formulas in braces.

use std::collections::HashMap;
use std::ops::Range;

use crate::base::ids::{AbilityIx, EffectIx, ItemIx};
use crate::base::names::Name;
use crate::formula::{Formula, Problem};

#[derive(Debug, Default)]
pub(crate) struct Tooltips {
    pub abilities: HashMap<AbilityIx, TooltipText>,
    pub effects: HashMap<EffectIx, TooltipText>,
    pub items: HashMap<ItemIx, TooltipText>,
}

#[derive(Debug)]
pub(crate) struct TooltipText {
    /// Each different formula once.
    pub formulas: Vec<Formula>,
    /// Each number is a position in `formulas`, here and in the translations.
    pub original: Vec<Piece<usize>>,
    pub translations: HashMap<Name, Vec<Piece<usize>>>,
    /// The length of the definition's longest list by rank; 0 without a list.
    pub highest_rank: usize,
}

/// The numbers that a tooltip reads as locals, by their positions. An ability's costs follow these, by vital.
impl TooltipText {
    pub(crate) const OF_ABILITY: [&'static str; 2] = ["cooldown", "active"];
    pub(crate) const OF_EFFECT: [&'static str; 2] = ["duration", "period"];
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece<N> {
    Text(String),
    Number(N, Format),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    /// Up to two decimals, without trailing zeros.
    Plain,
    Decimals(u8),
    Percent,
}

impl Format {
    pub(crate) fn show(self, value: f64) -> String {
        if value.is_infinite() {
            return if value > 0.0 { "∞" } else { "-∞" }.to_owned();
        }
        // Halves round away from zero, as they do on paper. Formatting alone would round them to even.
        let rounded = |value: f64, decimals: u8| {
            let scale = libm::pow(10.0, decimals.into());
            let whole = crate::base::number::round(value * scale);
            let shown = crate::base::number::tidy(if whole.is_finite() { whole / scale } else { value });
            format!("{shown:.*}", usize::from(decimals))
        };
        match self {
            Self::Plain => rounded(value, 2).trim_end_matches('0').trim_end_matches('.').to_owned(),
            Self::Decimals(decimals) => rounded(value, decimals),
            Self::Percent => rounded(value * 100.0, 0) + "%",
        }
    }
}

/// Cuts a tooltip at its braces. Each number is the bytes of its formula.
pub(crate) fn split(text: &str) -> Result<Vec<Piece<Range<usize>>>, Problem> {
    let mut pieces = Vec::new();
    let mut plain = String::new();
    let mut at = 0;
    while let Some(found) = text[at..].find(['{', '}']).map(|offset| at + offset) {
        plain.push_str(&text[at..found]);
        let rest = &text[found..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            plain.push_str(&rest[..1]);
            at = found + 2;
            continue;
        }
        let length = rest.find('}').filter(|&length| length > 0).ok_or_else(|| {
            Problem::new(found..found + 1, "this brace has no partner")
                .help("write `{formula}`, or `{{` and `}}` for the braces themselves")
        })?;
        pieces.extend((!plain.is_empty()).then(|| Piece::Text(std::mem::take(&mut plain))));
        pieces.push(number(text, found + 1..found + length)?);
        at = found + length + 1;
    }
    plain.push_str(&text[at..]);
    pieces.extend((!plain.is_empty()).then_some(Piece::Text(plain)));
    Ok(pieces)
}

fn number(text: &str, inside: Range<usize>) -> Result<Piece<Range<usize>>, Problem> {
    // A colon before a quote is part of a quoted name.
    let suffix = text[inside.clone()].rsplit_once(':').filter(|(_, format)| !format.contains(['\'', '"']));
    let Some((formula, format)) = suffix else { return Ok(Piece::Number(inside, Format::Plain)) };
    let end = inside.start + formula.len();
    let format = match format.trim().as_bytes() {
        b"%" => Format::Percent,
        &[digit @ b'0'..=b'9'] => Format::Decimals(digit - b'0'),
        _ => {
            let problem = Problem::new(end..inside.end, "this is no format of a number");
            return Err(problem.help("write `:%`, or the number of decimals, as in `:1`"));
        }
    };
    Ok(Piece::Number(inside.start..end, format))
}
