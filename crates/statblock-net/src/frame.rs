//! The head of a server's message: the world's time, and the answers to requests. Entities' changes follow it.

use statblock::replica::{Input, Malformed, Output, Unrecorded};

use crate::Nanos;
use crate::reasons::{Refusal, printable};
use crate::request::RequestId;

const RESTARTS: u8 = 1;
const HAS_RULES: u8 = 1 << 1;
const IS_PAUSED: u8 = 1 << 2;
/// The round's length and the unrecorded kinds follow. Both seldom change.
const HAS_SETTINGS: u8 = 1 << 3;
const HAS_ANSWERS: u8 = 1 << 4;
/// The top bits hold how many rounds have passed, or one of the two codes below. At a fixed time step, the time
/// therefore takes no byte, or one.
const ROUNDS_SHIFT: u8 = 5;
const MANY_ROUNDS: u8 = 6;
const ANY_TIME: u8 = 7;

/// In an answer's code: the host's message follows.
const HAS_MESSAGE: u8 = 1 << 7;

#[derive(Debug)]
pub(crate) struct Answer {
    pub request: RequestId,
    pub outcome: Result<(), Refusal>,
    /// Why the host's check refused the request, if the check said so.
    pub message: Option<String>,
}

impl Answer {
    pub(crate) fn refusal(request: RequestId, refusal: Refusal) -> Self {
        Self { request, outcome: Err(refusal), message: None }
    }

    fn write(&self, out: &mut Vec<u8>) {
        let refusal = Refusal::all().position(|refusal| Err(refusal) == self.outcome);
        let code = refusal.map_or(0, |position| position as u8 + 1);
        out.number(self.request.0);
        out.push(if self.message.is_some() { code | HAS_MESSAGE } else { code });
        self.message.iter().for_each(|message| out.text(message));
    }

    fn read(input: &mut Input<'_>) -> Result<Self, Malformed> {
        let request = RequestId(input.number()?);
        let code = input.byte()?;
        let outcome = match (code & !HAS_MESSAGE).checked_sub(1) {
            Some(position) => {
                Err(Refusal::all().nth(position.into()).ok_or(Malformed("an answer is unknown"))?)
            }
            None => Ok(()),
        };
        let message = (code & HAS_MESSAGE != 0).then(|| input.text().map(printable)).transpose()?;
        Ok(Self { request, outcome, message })
    }
}

/// What both sides remember of the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FrameClock {
    pub time: Nanos,
    /// Of the server's round.
    pub length: Nanos,
    pub is_paused: bool,
    pub unrecorded: Unrecorded,
}

#[derive(Debug)]
pub(crate) struct FrameHeader<'a> {
    pub frame_clock: FrameClock,
    /// Whether every entity is dropped before the changes.
    pub restarts: bool,
    /// New rules, as one file.
    pub rules: Option<&'a str>,
    pub answers: Vec<Answer>,
}

impl<'a> FrameHeader<'a> {
    pub(crate) fn write(&self, last: FrameClock, out: &mut Vec<u8>) {
        let FrameClock { time, length, is_paused, unrecorded } = self.frame_clock;
        let has_settings = length != last.length || unrecorded != last.unrecorded;
        let passed = time.checked_sub(last.time);
        let rounds =
            passed.filter(|passed| passed.is_multiple_of(length)).map(|passed| passed / length.max(1));
        let code = rounds.map_or(ANY_TIME, |rounds| rounds.min(MANY_ROUNDS.into()) as u8);
        let flags = [
            (self.restarts, RESTARTS),
            (self.rules.is_some(), HAS_RULES),
            (is_paused, IS_PAUSED),
            (has_settings, HAS_SETTINGS),
            (!self.answers.is_empty(), HAS_ANSWERS),
        ];
        out.push(
            flags
                .iter()
                .filter(|(is_set, _)| *is_set)
                .fold(code << ROUNDS_SHIFT, |byte, (_, flag)| byte | flag),
        );
        if has_settings {
            out.word(length, 0);
            out.number(unrecorded.0);
        }
        match rounds {
            None => out.word(time, last.time),
            Some(rounds) if code == MANY_ROUNDS => out.number(rounds),
            Some(_) => {}
        }
        self.rules.into_iter().for_each(|rules| out.text(rules));
        if !self.answers.is_empty() {
            out.number(self.answers.len() as u64);
        }
        self.answers.iter().for_each(|answer| answer.write(out));
    }

    pub(crate) fn read(last: FrameClock, input: &mut Input<'a>) -> Result<Self, Malformed> {
        let flags = input.byte()?;
        let has_settings = flags & HAS_SETTINGS != 0;
        let length = if has_settings { input.word(0)? } else { last.length };
        let unrecorded = if has_settings { Unrecorded(input.number()?) } else { last.unrecorded };
        let after = |rounds: u64| last.time.saturating_add(rounds.saturating_mul(length));
        let time = match flags >> ROUNDS_SHIFT {
            ANY_TIME => input.word(last.time)?,
            MANY_ROUNDS => after(input.number()?),
            rounds => after(rounds.into()),
        };
        let rules = (flags & HAS_RULES != 0).then(|| input.text()).transpose()?;
        let mut answers = Vec::new();
        for _ in 0..if flags & HAS_ANSWERS != 0 { input.number()? } else { 0 } {
            answers.push(Answer::read(input)?);
        }
        let frame_clock = FrameClock { time, length, is_paused: flags & IS_PAUSED != 0, unrecorded };
        Ok(Self { frame_clock, restarts: flags & (RESTARTS | HAS_RULES) != 0, rules, answers })
    }
}
