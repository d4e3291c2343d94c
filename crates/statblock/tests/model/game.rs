//! One game on both sides, compared after every step.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::fact::{Fact, Reply, Value, all_allow, is_close};
use crate::generate::Rng;
use crate::invariants::pools_follow_their_formulas;
use crate::naive::state::Serial;
use crate::naive::tree::Name;
use crate::naive::{Model, RUNAWAY, rules};
use crate::player::{Player, Step};
use crate::real::Real;

const STEPS: usize = 150;

#[derive(Default)]
pub struct Tally {
    pub games: usize,
    /// Those on which both sides agreed. Each of a batch is one, and so is an advance.
    pub commands: usize,
    pub events: usize,
    /// Mechanics, kinds of event and refusals, in steps on which both sides agreed.
    pub seen: BTreeMap<Name, usize>,
    /// Games that ended early on a difference that the rules allow, by its reason.
    pub left_open: BTreeMap<Name, usize>,
}

/// Gives an account of the first difference.
pub fn play(
    naive: &rules::Rules,
    rules: &statblock::Rules,
    seed: u64,
    tally: &mut Tally,
) -> Result<(), String> {
    let (mut model, mut real, mut rng) =
        (Model::new(naive, seed), Real::new(rules, seed), Rng::new(seed, "steps"));
    let mut earlier = Vec::new();
    tally.games += 1;
    for number in 0..STEPS {
        let entities = real.entities.iter().map(|entity| entity.0).collect();
        let step = Player { rng: &mut rng, model: &model, entities }.step();

        let (newborn, start, dice) = (model.state.serial + 1, model.state.clone(), model.dice.get());
        let replies = match &step {
            Step::Run(orders) => (model.run(orders), real.run(orders, newborn)),
            Step::Advance(span) => {
                model.advance(*span);
                real.world.advance(Duration::from_nanos(*span as u64));
                (Ok(vec![]), Ok(vec![]))
            }
        };
        pools_follow_their_formulas(naive, &real.world)
            .map_err(|fault| format!("step {number}: {step:?}\n{fault}\n"))?;
        let (events, state) = ((std::mem::take(&mut model.events), real.drain_events()), model.readout());
        let mut handles = std::mem::take(&mut real.handles);
        let compared = compare_replies(&replies.0, &replies.1, &mut handles)
            .and_then(|()| compare_events(&events.0, &events.1))
            .and_then(|()| compare_state(&state, &real.readout(), &mut handles))
            .and_then(|()| compare_handles(&events.0, &events.1, &handles))
            .and_then(|()| compare_dice(&model, &real, dice));
        real.handles = handles;
        let is_circular =
            compared.is_err() && [&start, &model.state].iter().any(|it| it.has_circle_of_switches());
        let open = (model.open.take().or(is_circular.then_some("effects that switch each other")))
            .or(model.has_read_a_guess.then_some("a cross-affect read a pool that had yet to settle"));
        match (compared, open) {
            (_, Some(reason @ RUNAWAY)) | (Err(_), Some(reason)) => {
                *tally.left_open.entry(reason).or_default() += 1;
                break;
            }
            (Err(difference), None) => {
                let [earlier, naive, real] = [&earlier, &events.0, &events.1].map(|facts| lines(facts));
                return Err(format!(
                    "step {number}: {step:?}\n{difference}\n-- before:\n{earlier}-- model:\n{naive}-- library:\n{real}"
                ));
            }
            (Ok(()), _) => {}
        }
        tally.commands += if let Step::Run(orders) = &step { orders.len() } else { 1 };
        tally.events += events.1.len();
        let mut seen = model.seen.take();
        seen.extend(events.1.iter().map(|event| event.kind));
        seen.extend(
            replies.1.err().map(|(_, refusal)| crate::naive::tree::name(&format!("refused: {refusal}"))),
        );
        seen.into_iter().for_each(|name| *tally.seen.entry(name).or_default() += 1);
        earlier = state;
    }
    Ok(())
}

/// A step may draw other random numbers, with nothing to show for it until much later. Asking the library costs a save,
/// so that waits for a step in which the model has drawn, or which is left open.
fn compare_dice(model: &Model, real: &Real, earlier: u64) -> Result<(), String> {
    let is_due = model.dice.get() != earlier || model.open.get().is_some();
    let agree = !is_due || real.world.save_json().contains(&model.dice.get().to_string());
    if agree { Ok(()) } else { Err("the dice differ".into()) }
}

fn lines(facts: &[Fact]) -> String {
    facts.iter().map(|fact| format!("  {fact}\n")).collect()
}

/// A serial of the model's stands for one handle of the library's, for good.
fn pair(naive: &[Value], real: &[Value], handles: &mut BTreeMap<Serial, u64>) -> bool {
    naive.iter().zip(real).all(|values| match values {
        (Value::Handle(serial), Value::Handle(bits)) => handles.entry(*serial).or_insert(*bits) == bits,
        _ => true,
    })
}

fn compare_replies(naive: &Reply, real: &Reply, handles: &mut BTreeMap<Serial, u64>) -> Result<(), String> {
    let agree = match (naive, real) {
        (Ok(naive), Ok(real)) => naive.iter().zip(real).all(|(a, b)| all_allow(a, b) && pair(a, b, handles)),
        _ => naive == real,
    };
    if agree { Ok(()) } else { Err(format!("the model replies {naive:?}, and the library {real:?}")) }
}

fn compare_state(naive: &[Fact], real: &[Fact], handles: &mut BTreeMap<Serial, u64>) -> Result<(), String> {
    first_difference("state", naive.iter(), real.iter(), |a, b| {
        a.allows(b) && pair(&a.values, &b.values, handles)
    })
}

fn first_difference<'a, 'b: 'a>(
    what: &str,
    mut naive: impl Iterator<Item = &'a Fact<'b>>,
    mut real: impl Iterator<Item = &'a Fact<'b>>,
    mut agree: impl FnMut(&Fact, &Fact) -> bool,
) -> Result<(), String> {
    loop {
        match (naive.next(), real.next()) {
            (None, None) => return Ok(()),
            (Some(naive), Some(real)) if agree(naive, real) => {}
            (naive, real) => {
                let [naive, real] = [naive, real].map(|fact| fact.map_or("nothing".into(), Fact::to_string));
                return Err(format!("{what} of the model: {naive}\n{what} of the library: {real}"));
            }
        }
    }
}

/// The order inside a transaction is free, so events are compared in strands, each of which keeps its order:
/// one for pulses and activations, one for hits, and one for each entity, kind, subject and cause of removal.
fn strands<'a, 'b>(events: &'a [Fact<'b>]) -> Vec<&'a Fact<'b>> {
    let is_dust = |event: &Fact| match (event.kind, &event.values[..]) {
        ("attribute_changed" | "vital_changed", [_, Value::Number(old), Value::Number(new), ..]) => {
            is_close(*old, *new)
        }
        _ => false,
    };
    let mut events: Vec<_> = events.iter().filter(|event| !is_dust(event)).collect();
    events.sort_by_key(|event| match (event.kind, event.values.get(3)) {
        ("status_removed", Some(Value::Name(cause))) => *cause,
        _ => "",
    });
    events.sort_by_key(|event| match (event.kind, event.values.first()) {
        ("pulse" | "pulse_failed" | "activated", _) => (event.time, 0, "pulse", ""),
        ("damaged" | "healed", _) => (event.time, 0, "hit", ""),
        (kind, Some(Value::Name(subject))) => (event.time, event.entity, kind, *subject),
        (kind, _) => (event.time, event.entity, kind, ""),
    });
    events
}

fn compare_events(naive: &[Fact], real: &[Fact]) -> Result<(), String> {
    first_difference("event", strands(naive).into_iter(), strands(real).into_iter(), |naive, real| {
        naive.allows(real)
    })
}

fn compare_handles(naive: &[Fact], real: &[Fact], handles: &BTreeMap<Serial, u64>) -> Result<(), String> {
    let [naive, real] = [naive, real]
        .map(|events| strands(events).into_iter().filter(|event| event.kind == "status_applied"));
    first_difference("handle", naive, real, |naive, real| match (&naive.values[2], &real.values[2]) {
        (Value::Handle(serial), Value::Handle(bits)) => handles.get(serial).is_none_or(|known| known == bits),
        _ => false,
    })
}
