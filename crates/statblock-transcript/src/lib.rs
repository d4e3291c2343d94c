//! One transcript that uses every row of the API table, and that must read the same in every language.
//!
//! `statblock-bindgen` writes its calls from the table and `script.txt`. Each case starts a new world and plays the
//! script's setup. It prints each result and each event, and then a checksum of its recording, which has every
//! argument as the library got it. A number is printed in millionths, an enum as its value in C, and `-` stands for
//! none and for a time without end.

mod by_hand;

use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::time::Duration;

use statblock::*;
pub use statblock_values::{Describe, Names, Value};

include!(concat!(env!("OUT_DIR"), "/calls.rs"));

/// What the calls print to, and the handles that they keep.
#[expect(missing_docs, reason = "the variables of the script")]
pub struct Stage {
    pub rules: Rules,
    pub hero: Entity,
    pub boss: Entity,
    pub instance: InstanceId,
    pub hold: HoldId,
    pub bulk_run: BulkId,
    pub activation: Option<Activation>,
    /// All that has been printed.
    pub text: String,
    /// The rows that have succeeded, and the kinds of event that have been printed.
    pub used: BTreeSet<&'static str>,
    /// Whether the setup is being played again.
    pub is_muted: bool,
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            rules: Rules::from_toml(include_str!("../rules.toml")).expect("the transcript's rules"),
            hero: Entity::from_bits(0),
            boss: Entity::from_bits(0),
            instance: InstanceId::from_bits(0),
            hold: HoldId::from_bits(0),
            bulk_run: BulkId::from_bits(0),
            activation: None,
            text: String::new(),
            used: BTreeSet::new(),
            is_muted: false,
        }
    }
}

impl Stage {
    /// Starts a line.
    pub fn line(&mut self, title: &str) {
        self.print(format_args!("\n{title}"));
    }

    /// Adds to the line.
    pub fn text(&mut self, text: impl Display) {
        self.print(format_args!(" {text}"));
    }

    /// Adds a number.
    pub fn number(&mut self, number: f64) {
        if number.is_finite() { self.text((number * 1e6 + 0.5).floor() as i64) } else { self.text("-") }
    }

    /// Adds a time.
    pub fn time(&mut self, time: Option<Duration>) {
        self.number(
            time.filter(|&time| time != Duration::MAX).map_or(f64::INFINITY, |time| time.as_secs_f64()),
        );
    }

    /// Adds a handle, by its bits.
    pub fn handle(&mut self, bits: Option<u64>) {
        self.text(bits.map_or("-".into(), |bits| bits.to_string()));
    }

    /// Adds an id's name.
    pub fn id(&mut self, id: Option<impl Definition>) {
        let rules = self.rules.clone();
        self.text(id.and_then(|id| rules.name(id)).unwrap_or("-"));
    }

    /// Ends a case.
    pub fn finish(&mut self, world: &mut World) {
        let bytes = world.stop_recording().expect("a recording").to_bytes();
        let checksum = bytes
            .iter()
            .fold(0x811c_9dc5_u32, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        self.line("recording");
        self.number(checksum.into());
    }

    /// A hold with a part of each kind.
    pub fn custom_hold(&self) -> Result<CustomHold, Error> {
        let (rules, param) = (&self.rules, self.rules.param("some_param")?);
        Ok(CustomHold::new("Yew \"bow\"", SourceKind::Item)
            .modifier(rules.attribute("SomeAttribute")?, Operation::Increase, 0.25)
            .effect(rules.effect("Aura")?.with().magnitude(1.5).stacks(2))
            .tag(rules.tag("Mood.Calm")?)
            .ability(rules.ability("Spare")?, &[(param, 3.0)]))
    }

    fn print(&mut self, text: impl Display) {
        if !self.is_muted {
            _ = write!(self.text, "{text}");
        }
    }
}

/// The transcript through the library itself.
pub fn in_rust() -> Stage {
    library::play().expect("the transcript")
}

mod library {
    struct Host(statblock::World);

    impl Host {
        fn new(rules: statblock::Rules) -> Self {
            Self(statblock::World::new(rules))
        }

        fn world(&mut self) -> &mut statblock::World {
            &mut self.0
        }

        fn api(&mut self) -> &mut statblock::World {
            &mut self.0
        }

        fn entity(&mut self, handle: statblock::Entity) -> statblock::Entity {
            handle
        }
    }

    calls!();
}
