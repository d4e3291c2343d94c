//! One thing about one entity, over time.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::Anchor;
use statblock_scenario::format_number;

use crate::markup::escape;
use crate::pool;

/// In the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Vital,
    Attribute,
    Status,
    Tag,
    Ability,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Level {
    Absent,
    Number(f64),
    Pool(Anchor),
    /// An effect or a tag, with the stacks that count. It has none while it lies dormant.
    Stacks(u32),
    Ability {
        uses: u32,
        is_running: bool,
    },
}

/// It holds until the next.
#[derive(Clone, Debug)]
pub(crate) struct Keyframe {
    pub time: Duration,
    pub level: Level,
    /// Its explanation, among the [`Notes`].
    pub note: usize,
}

#[derive(Debug)]
pub(crate) struct Row {
    /// The class that gives it its colour.
    pub tone: &'static str,
    /// A row that is not drawn is still kept, so that its past is there if it comes to be drawn.
    pub is_drawn: bool,
    /// Never empty.
    pub keyframes: Vec<Keyframe>,
}

/// Explanations, each kept once.
#[derive(Debug, Default)]
pub(crate) struct Notes(BTreeMap<String, usize>);

impl Level {
    /// For a chart. A pool gives the value that its anchor leads to.
    pub(crate) fn value_at(&self, time: Duration) -> Option<f64> {
        match *self {
            Self::Number(value) => Some(value),
            Self::Pool(ref anchor) => Some(pool::value_at(anchor, time)),
            _ => None,
        }
    }

    pub(crate) fn label(&self, time: Duration) -> String {
        match *self {
            Self::Number(_) | Self::Pool(_) => self.value_at(time).map(format_number).unwrap_or_default(),
            Self::Absent => "–".to_owned(),
            Self::Stacks(0) => "dormant".to_owned(),
            Self::Stacks(1) => "on".to_owned(),
            Self::Stacks(stacks) => format!("×{stacks}"),
            Self::Ability { is_running: true, .. } => "running".to_owned(),
            Self::Ability { uses: 1, .. } => "1 use".to_owned(),
            Self::Ability { uses, .. } => format!("{uses} uses"),
        }
    }
}

impl Row {
    /// Says whether the step differs from the last, and so was added.
    pub(crate) fn add(&mut self, step: Keyframe) -> bool {
        let is_new =
            self.keyframes.last().is_none_or(|last| last.level != step.level || last.note != step.note);
        if is_new {
            self.keyframes.push(step);
        }
        is_new
    }

    pub(crate) fn last(&self) -> &Keyframe {
        &self.keyframes[self.keyframes.len() - 1]
    }

    /// Each step with the time at which it ends.
    pub(crate) fn spans(&self, end: Duration) -> impl Iterator<Item = (&Keyframe, Duration)> {
        self.keyframes.iter().zip(self.keyframes.iter().skip(1).map(|next| next.time).chain([end]))
    }

    /// For the script: `[time, note, label]`, or for a pool `[time, note, value, max, rate, since]`.
    pub(crate) fn to_json(&self) -> String {
        let keyframes = self.keyframes.iter().map(|Keyframe { time, level, note }| {
            let rest = match level {
                Level::Pool(Anchor { value, since, rate, max, .. }) => {
                    format!("{value:?},{max:?},{rate:?},{}", since.as_secs_f64())
                }
                _ => format!("\"{}\"", level.label(*time)),
            };
            format!("[{},{note},{rest}]", time.as_secs_f64())
        });
        format!("[{}]", keyframes.collect::<Vec<_>>().join(","))
    }
}

impl Notes {
    pub(crate) fn add(&mut self, text: String) -> usize {
        let next = self.0.len();
        *self.0.entry(text).or_insert(next)
    }

    pub(crate) fn into_html(self) -> String {
        let mut notes = vec![String::new(); self.0.len()];
        for (text, position) in self.0 {
            notes[position] = format!("<p>{}</p>", escape(&text));
        }
        format!("<template class=\"sb-notes\">{}</template>\n", notes.concat())
    }
}
