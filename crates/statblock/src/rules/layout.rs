//! The cells of an instance: the numbers that it keeps because its definition cannot hold them.
//!
//! [`Effect::cell_table`] describes each cell once. The offsets, saving, loading, filling in after a reload and what
//! clients receive all follow from that table.

use std::ops::Range;

use super::{
    Audience, Clock, CounterKey, CounterKind, Effect, EvaluatedKey, GaugeCell, GaugeCells, Gauged, Modifier,
    Moment, OnResume, Operation, RuleSet, Subject,
};
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::Formula;

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub role: CellRole,
    /// From the instance's first cell.
    pub offset: usize,
    /// The cell's bits when a save holds no value for the cell.
    pub default: u64,
    pub on_reapply: OnReapply,
    pub on_reload: OnReload,
    /// Clients outside this audience receive 0.
    #[cfg_attr(not(feature = "replica"), allow(dead_code, reason = "only replication asks"))]
    pub audience: Audience,
}

/// What a cell holds. A `usize` is a position in the effect's params, modifiers, captures or triggers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellRole {
    Param(usize),
    /// One bit for each param that the caller gave.
    GivenParams,
    Modifier(usize),
    /// For a modifier that is a constant or the magnitude: a value from before a reload that still stands, or NaN.
    /// Only an instance with the flag `Pinned` has these cells, after all its others.
    PinnedModifier(usize),
    /// In nanoseconds.
    Period,
    /// In nanoseconds: what `expire = "one"` restarts with.
    Duration,
    /// The damage that the shield can still absorb.
    Shield,
    /// The share of the magnitude that resistance let through.
    Resistance,
    /// The source's answer on application.
    Capture(usize),
    /// The source's answer when it despawned, for live formulas.
    LastSeen(usize),
    /// The host's origin and hit data, for native calculations. It takes [`Effect::CONTEXT_CELLS`] cells.
    HitContext,
    /// The serial of the latest application.
    Applied,
    /// When the trigger's cooldown ends, on the trigger's clock.
    TriggerReady(usize),
    /// A named value, by its position in the effect's `lets`.
    Let(usize),
    /// One of the numbers of a var, or of a shield with a rate.
    Gauge(Gauged, GaugeCell),
    /// A finite number that needs no code of its own to be filled, saved, reloaded and replicated. Saves store the
    /// name, so it must never change. The cell starts as the effect's formula under the key of this name, or else
    /// as its default.
    #[allow(dead_code, reason = "no key has a named cell yet")]
    Named(&'static str),
}

impl CellRole {
    /// Whether an application fills the cell after its magnitude and its duration, and before its instance is stored.
    fn is_lasting_number(self) -> bool {
        !matches!(
            self,
            Self::Param(_)
                | Self::GivenParams
                | Self::PinnedModifier(_)
                | Self::Resistance
                | Self::Applied
                | Self::TriggerReady(_)
                | Self::Let(_)
        )
    }
}

/// What becomes of a cell when its instance takes the values of a second application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnReapply {
    Replace,
    Keep,
}

/// What becomes of a cell under new rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnReload {
    /// The value stands. A cell that is new to the instance has its default.
    Keep,
    /// The value stands. A cell that is new to the instance is worked out.
    KeepOrResolve,
    /// The cell takes its default, unless the caller gave the value.
    Reset,
    /// The cell is worked out again, unless the value came from an entity, a roll or a calculation.
    Resolve,
}

impl Cell {
    /// A cell that only the server sees, that reapplying replaces, and that a reload keeps.
    pub(crate) fn new(role: CellRole) -> Self {
        Self {
            role,
            offset: 0,
            default: 0,
            on_reapply: OnReapply::Replace,
            on_reload: OnReload::Keep,
            audience: Audience::Server,
        }
    }

    pub(crate) fn range(&self) -> Range<usize> {
        let width = if self.role == CellRole::HitContext { Effect::CONTEXT_CELLS } else { 1 };
        self.offset..self.offset + width
    }
}

/// A [`CellRole::Named`], with the formula that fills it.
#[derive(Debug)]
pub(crate) struct NamedCell {
    pub name: &'static str,
    pub offset: usize,
    pub start: Formula,
}

/// The table of an effect's cells, and what else the engine needs of the effect without a search.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub cells: Vec<Cell>,

    // The offsets of `cells` by role. Params come first, so a param's offset is its position; named values follow.
    pub given_params: Option<usize>,
    /// The offset for each modifier, unless the modifier's value is a constant or the magnitude.
    pub modifiers: Vec<Option<usize>>,
    /// The offset of the first capture; the other captures follow.
    pub captures: usize,
    /// Equal to `captures` if nothing reads the source live.
    pub last_seen: usize,
    pub period: Option<usize>,
    pub duration: Option<usize>,
    pub shield: Option<usize>,
    pub resistance: Option<usize>,
    /// The offset of [`CellRole::HitContext`].
    pub context: Option<usize>,
    pub applied: Option<usize>,
    /// The offset for each trigger that has a cooldown.
    pub triggers: Vec<Option<usize>>,
    pub named: Vec<NamedCell>,
    /// Each var in turn, and then a shield with a rate.
    pub gauges: Vec<(Gauged, GaugeCells)>,
    /// The cells before this offset are those that reapplying replaces.
    pub values: usize,
    /// The number of cells, without the pinned modifiers.
    pub len: usize,

    /// The counters that an instance adds to its holder while the instance counts.
    pub counters: Vec<CounterKey>,
    /// Whether the magnitude or a modifier follows what it reads.
    pub follows: bool,
    /// The period, unless that is in a cell.
    pub fixed_period: Nanos,
    /// Whether the source must be able to find the instance.
    pub tied_to_source: bool,
    /// Whether a command can make a started instance read its source or act on it, with no time passing.
    pub commands_reach_source: bool,
    /// Whether an action of the effect changes its stacks, other than during an overflow.
    pub counts_itself: bool,
    /// Whether an application has numbers to work out or to check after its magnitude and its duration.
    pub has_lasting_numbers: bool,
}

impl Layout {
    pub(crate) fn cell(&self, role: CellRole) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.role == role)
    }

    fn gauge_cells(&self, gauged: Gauged) -> Option<(Gauged, GaugeCells)> {
        let offset = |part| self.cell(CellRole::Gauge(gauged, part)).map(|cell| cell.offset);
        let motion = offset(GaugeCell::Rate).zip(offset(GaugeCell::Since));
        let value = match gauged {
            Gauged::Var(_) => offset(GaugeCell::Value)?,
            Gauged::Shield => motion.and(self.shield)?,
        };
        Some((
            gauged,
            GaugeCells { value, motion, bound: offset(GaugeCell::Bound), side: offset(GaugeCell::Side) },
        ))
    }

    /// Gives each cell its offset, with those that reapplying replaces first.
    fn place_cells(&mut self) {
        self.place_group(OnReapply::Replace);
        self.values = self.len;
        self.place_group(OnReapply::Keep);
        for cell in &mut self.cells {
            if let CellRole::PinnedModifier(index) = cell.role {
                cell.offset = self.len + index;
            }
        }
    }

    fn place_group(&mut self, group: OnReapply) {
        for cell in &mut self.cells {
            if cell.on_reapply == group && !matches!(cell.role, CellRole::PinnedModifier(_)) {
                cell.offset = self.len;
                self.len = cell.range().end;
            }
        }
    }

    fn index_cells(&mut self, keys: &[EvaluatedKey<'_>]) {
        for &Cell { role, offset, default, .. } in &self.cells {
            match role {
                CellRole::GivenParams => self.given_params = Some(offset),
                CellRole::Modifier(index) => self.modifiers[index] = Some(offset),
                CellRole::Period => self.period = Some(offset),
                CellRole::Duration => self.duration = Some(offset),
                CellRole::Shield => self.shield = Some(offset),
                CellRole::Resistance => self.resistance = Some(offset),
                CellRole::Capture(position) => {
                    self.captures = offset - position;
                    self.last_seen = self.captures;
                }
                CellRole::LastSeen(position) => self.last_seen = offset - position,
                CellRole::HitContext => self.context = Some(offset),
                CellRole::Applied => self.applied = Some(offset),
                CellRole::TriggerReady(index) => self.triggers[index] = Some(offset),
                CellRole::Named(name) => {
                    let formula =
                        keys.iter().find(|key| key.name == name).and_then(|key| key.formulas().next());
                    let start =
                        formula.cloned().unwrap_or_else(|| Formula::constant(f64::from_bits(default)));
                    self.named.push(NamedCell { name, offset, start });
                }
                CellRole::Param(_) | CellRole::PinnedModifier(_) | CellRole::Let(_) | CellRole::Gauge(..) => {
                }
            }
        }
    }
}

impl Effect {
    /// The cells that the host's origin and hit data take.
    pub(crate) const CONTEXT_CELLS: usize = 11;

    /// The cells of each instance. Clients receive cells by offset, so the order is part of the protocol.
    pub(crate) fn cell_table(&self, rules: &RuleSet) -> Vec<Cell> {
        use CellRole::*;
        use OnReload::{KeepOrResolve, Reset, Resolve};
        let public = |role| Cell { audience: Audience::Public, ..Cell::new(role) };
        let owners = |role| Cell { audience: Audience::Owner, ..Cell::new(role) };
        let mut table = Vec::new();

        for (position, &(_, default)) in self.params.0.iter().enumerate() {
            table.push(Cell { default: default.to_bits(), on_reload: Reset, ..public(Param(position)) });
        }
        for (position, named) in self.lets.iter().enumerate() {
            let is_modified = named
                .param
                .is_some_and(|name| rules.scoped.can_change(rules, Subject::Let(name), &self.tags));
            let is_fixed = is_modified || named.formula.is_fixed_once_resolved();
            table.push(Cell {
                on_reload: if is_fixed { KeepOrResolve } else { Resolve },
                ..owners(Let(position))
            });
        }
        if self.params.len() > 0 {
            table.push(owners(GivenParams));
        }
        for (position, var) in self.vars.iter().enumerate() {
            let motion = [GaugeCell::Rate, GaugeCell::Since].into_iter().filter(|_| var.rate.is_some());
            let end = [GaugeCell::Bound, GaugeCell::Side].into_iter().filter(|_| var.ends_at.is_some());
            for part in [GaugeCell::Value].into_iter().chain(motion).chain(end) {
                let cell = public(Gauge(Gauged::Var(position), part));
                table.push(Cell { on_reapply: OnReapply::Keep, on_reload: KeepOrResolve, ..cell });
            }
        }
        for (index, modifier) in self.modifiers.iter().enumerate() {
            table.push(if self.needs_cell(modifier) {
                Cell { default: modifier.neutral().to_bits(), on_reload: Resolve, ..public(Modifier(index)) }
            } else {
                Cell { default: f64::NAN.to_bits(), ..public(PinnedModifier(index)) }
            });
        }
        if self
            .period
            .as_ref()
            .is_some_and(|period| period.as_constant().is_none() || self.has_modified_period)
        {
            table.push(Cell { default: NEVER, on_reload: KeepOrResolve, ..owners(Period) });
        }
        if self.stacking.expire_one {
            table.push(Cell { on_reload: KeepOrResolve, ..owners(Duration) });
        }
        if self.absorb.is_some() {
            table.push(Cell { on_reload: KeepOrResolve, ..public(Shield) });
        }
        if self.absorb.as_ref().is_some_and(|absorb| absorb.rate.is_some()) {
            for part in [GaugeCell::Rate, GaugeCell::Since, GaugeCell::Bound] {
                table.push(Cell { on_reload: KeepOrResolve, ..public(Gauge(Gauged::Shield, part)) });
            }
        }
        if self.resisted_by.is_some() {
            table.push(Cell { default: 1f64.to_bits(), ..owners(Resistance) });
        }
        for position in 0..self.captures.len() {
            table.push(Cell { on_reload: KeepOrResolve, ..owners(Capture(position)) });
        }
        if self.reads_source_again() {
            for position in 0..self.captures.len() {
                table.push(Cell { on_reload: KeepOrResolve, ..owners(LastSeen(position)) });
            }
        }
        if self.uses_native {
            table.push(Cell::new(HitContext));
        }
        if self.stacking.mode.reapplies() {
            table.push(Cell { on_reapply: OnReapply::Keep, ..public(Applied) });
        }
        for (index, trigger) in self.triggers.iter().enumerate() {
            if trigger.cooldown.is_some() {
                table.push(Cell { on_reapply: OnReapply::Keep, ..owners(TriggerReady(index)) });
            }
        }
        table
    }

    /// The name under which saves keep a cell that version 1 has no place for. It must never change.
    pub(crate) fn stored_name(&self, rules: &RuleSet, role: CellRole) -> Option<String> {
        match role {
            CellRole::Named(name) => Some(name.to_owned()),
            CellRole::Let(position) => Some(rules.names.params[self.lets[position].param?].to_string()),
            CellRole::Gauge(gauged, part) => {
                let suffix = match part {
                    GaugeCell::Value => "",
                    GaugeCell::Rate => ".rate",
                    GaugeCell::Since => ".since",
                    GaugeCell::Bound => ".bound",
                    GaugeCell::Side => ".side",
                };
                Some(match gauged {
                    Gauged::Var(position) => format!("vars.{}{suffix}", self.vars[position].name),
                    Gauged::Shield => format!("absorb{suffix}"),
                })
            }
            _ => None,
        }
    }

    /// Fills in `layout` from the effect's table of cells, once everything else is linked.
    pub(crate) fn lay_out(&mut self, cells: Vec<Cell>) {
        let keys = self.evaluated_keys();
        let counters = (self.grants.iter().copied().map(CounterKey::tag))
            .chain(self.blocks.iter().map(|&tag| CounterKey::of_tag(CounterKind::Block, tag)))
            .chain(self.abilities.iter().map(|grant| CounterKey::ability(grant.ability)))
            .chain(self.cue.map(CounterKey::cue))
            .collect();
        let constant_period = self.period.as_ref().and_then(Formula::as_constant);
        let tied_to_source =
            self.is_bound_to_source() || self.reads_source_again() || self.has_counted_holders;
        let is_infinite =
            |modifier: &Modifier| modifier.value.as_constant().is_some_and(|value| !value.is_finite());
        let has_lasting_numbers = self.period.is_some()
            || self.modifiers.iter().any(is_infinite)
            || cells.iter().any(|cell| cell.role.is_lasting_number());
        let mut layout = Layout {
            cells,
            has_lasting_numbers,
            modifiers: vec![None; self.modifiers.len()],
            triggers: vec![None; self.triggers.len()],
            counters,
            follows: self.magnitude_follows() || self.modifiers.iter().any(Modifier::follows),
            fixed_period: constant_period
                .map_or(NEVER, time::period_from_seconds)
                .max(self.shortest_period()),
            tied_to_source,
            commands_reach_source: tied_to_source
                || self.uses_native
                || self.leads_to_source
                || keys.iter().any(|key| self.command_can_run(key)),
            counts_itself: keys.iter().any(|key| key.moment.can_be_later() && key.changes_stacks()),
            ..Layout::default()
        };
        layout.place_cells();
        layout.index_cells(&keys);
        let gauged = (0..self.vars.len()).map(Gauged::Var).chain([Gauged::Shield]);
        layout.gauges = gauged.filter_map(|gauged| layout.gauge_cells(gauged)).collect();
        self.layout = layout;
    }

    /// A modifier needs no cell if its value is a constant, or is always the instance's magnitude.
    fn needs_cell(&self, modifier: &Modifier) -> bool {
        let is_magnitude = modifier.value.is_magnitude() && (modifier.live || !self.magnitude_follows());
        modifier.calculation.is_some() || !(modifier.value.as_constant().is_some() || is_magnitude)
    }

    /// Whether an instance may ask its source anew, in place of the answers that it captured.
    fn reads_source_again(&self) -> bool {
        let is_live = |key: &EvaluatedKey<'_>| {
            let follows =
                key.moment == Moment::Followed && key.formulas().any(|formula| !formula.reads.is_empty());
            let acts_live = key.moment.can_be_later() && key.actions().any(|action| action.live);
            key.source.is_some() && (follows || acts_live)
        };
        !self.captures.is_empty() && (self.live || self.evaluated_keys().iter().any(is_live))
    }

    /// Whether a command can make a started instance run the actions of this key, with no time passing.
    fn command_can_run(&self, key: &EvaluatedKey<'_>) -> bool {
        let is_ticked = matches!(self.clock, Clock::Named(_));
        match key.moment {
            Moment::Trigger => true,
            Moment::Pulse => is_ticked || self.has_partial_pulse || self.on_resume == OnResume::Pulse,
            Moment::Expiry => is_ticked || !key.elements.is_empty(),
            Moment::Ending => !key.elements.is_empty(),
            Moment::Application | Moment::Start => false,
            // These keys are formulas. They read the captures, unless the instance is tied to its source anyway.
            Moment::StacksChange | Moment::Followed => false,
        }
    }
}

impl Modifier {
    /// The value that leaves a sum or a product as it is.
    pub(crate) fn neutral(&self) -> f64 {
        if self.operation == Operation::Multiply { 1.0 } else { 0.0 }
    }
}

/// Named cells, which stand in for keys that a later release may add.
#[cfg(all(test, feature = "save"))]
mod tests {
    use super::*;
    use crate::persist::save::file;
    use crate::state::InstanceRef;
    use crate::{Entity, Rules, SaveErrorKind, World};

    /// Has no key of its name, so it starts as its default.
    fn hits() -> Cell {
        Cell { default: 1f64.to_bits(), on_reapply: OnReapply::Keep, ..Cell::new(CellRole::Named("hits")) }
    }

    /// Starts as the formula of the key `duration`.
    fn duration(on_reload: OnReload) -> Cell {
        Cell { on_reload, ..Cell::new(CellRole::Named("duration")) }
    }

    fn rules(duration: u32, extra_cells: &[Cell]) -> Rules {
        let text = format!(
            "effects.Ward = {{ status = 'W', duration = '{duration} + magnitude', absorb = 5, stacking = 'refresh' }}"
        );
        let mut rules = Rules::from_toml(&text).unwrap();
        let compiled = rules.compiled_mut();
        for index in compiled.effects.indices() {
            let cells = [&compiled.effects[index].cell_table(compiled), extra_cells].concat();
            compiled.effects[index].lay_out(cells);
        }
        rules
    }

    fn apply(world: &mut World, entity: Entity, magnitude: f64) {
        let ward = world.rules().effect("Ward").unwrap();
        world.apply(entity, ward.with().magnitude(magnitude)).unwrap();
    }

    fn warded(rules: Rules) -> (World, Entity) {
        let mut world = World::new(rules);
        let entity = world.spawn();
        apply(&mut world, entity, 0.0);
        (world, entity)
    }

    /// The named cells of the world's one instance.
    fn named(world: &World) -> Vec<f64> {
        let reader = world.reader();
        let slot = reader.state.slots().next().unwrap();
        let instance = reader.state.instance(reader.state.list::<InstanceRef>(slot)[0].at);
        let cells = reader.rules.effects[instance.effect].layout.named.iter();
        cells.map(|cell| f64::from_bits(reader.state.cell(instance, cell.offset))).collect()
    }

    /// A world in which `hits` has moved on to 7, as a mechanic would have moved it.
    fn after_seven_hits(cells: &[Cell]) -> (World, Entity) {
        let (mut world, entity) = warded(rules(10, cells));
        let mut save: serde_json::Value = serde_json::from_str(&world.save_json()).unwrap();
        let mut extension = save["extensions"][0].clone();
        extension["cell"]["role"] = "hits".into();
        extension["cell"]["value"] = 7.into();
        save["extensions"].as_array_mut().unwrap().push(extension);
        world.load(save.to_string().as_bytes()).unwrap();
        (world, entity)
    }

    #[test]
    fn a_named_cell_is_filled_and_reapplied_as_its_row_says() {
        let cells = [hits(), duration(OnReload::Keep)];
        assert_eq!(named(&warded(rules(10, &cells)).0), [1.0, 10.0]);
        let (mut world, entity) = after_seven_hits(&cells);
        apply(&mut world, entity, 2.0);
        assert_eq!(named(&world), [7.0, 12.0]);
    }

    #[test]
    fn a_named_cell_is_saved_and_exported() {
        let (world, entity) = after_seven_hits(&[hits(), duration(OnReload::Resolve)]);
        assert_eq!(file::stated_version(&world.save()), 2);
        for bytes in [world.save(), world.save_json().into_bytes()] {
            let mut other = World::new(world.rules().clone());
            other.load(&bytes).unwrap();
            assert_eq!(named(&other), [7.0, 10.0]);
            assert_eq!(other.save(), world.save());
        }
        let mut other = World::new(world.rules().clone());
        other.import(&world.export(entity).unwrap()).unwrap();
        assert_eq!(named(&other), [7.0, 10.0]);
    }

    #[test]
    fn a_named_cell_at_its_default_keeps_the_bytes_of_version_1() {
        assert_eq!(warded(rules(10, &[hits()])).0.save(), warded(rules(10, &[])).0.save());
    }

    #[test]
    fn a_named_cell_is_reloaded_as_its_row_says() {
        for (on_reload, if_saved, if_new) in [
            (OnReload::Keep, 10.0, 0.0),
            (OnReload::KeepOrResolve, 10.0, 20.0),
            (OnReload::Reset, 0.0, 0.0),
            (OnReload::Resolve, 20.0, 20.0),
        ] {
            let cells = [duration(on_reload)];
            for (old_cells, expected) in [(&cells[..], if_saved), (&[], if_new)] {
                let (mut world, _) = warded(rules(10, old_cells));
                world.reload(rules(20, &cells)).unwrap();
                assert_eq!(named(&world), [expected], "{on_reload:?}");
            }
        }
    }

    #[test]
    fn only_new_rules_may_drop_a_named_cell() {
        let save = warded(rules(10, &[duration(OnReload::Keep)])).0.save();
        World::new(rules(20, &[])).load(&save).unwrap();
        let error = World::new(rules(10, &[])).load(&save).unwrap_err();
        assert_eq!(error.kind(), SaveErrorKind::Contradictory);
        assert!(error.to_string().contains("has no cell `duration`"), "{error}");
    }

    #[cfg(feature = "replica")]
    #[test]
    fn a_new_cell_stays_on_the_server_unless_its_row_says_otherwise() {
        use crate::persist::replica::capture::Capturer;
        use crate::persist::replica::sheet::Sheet;
        let is_sent = |cell: Cell, audience| {
            let (world, _) = warded(rules(12345, &[cell]));
            let reader = world.reader();
            let mut sheet = Sheet::default();
            Capturer { reader, slot: reader.state.slots().next().unwrap(), audience }
                .fill(&mut sheet)
                .unwrap();
            sheet.rows().any(|row| row.words.contains(&12345f64.to_bits()))
        };
        let sent = |cell| [Audience::Public, Audience::Owner].map(|audience| is_sent(cell, audience));
        let cell = duration(OnReload::Keep);
        assert_eq!(sent(cell), [false, false]);
        assert_eq!(sent(Cell { audience: Audience::Owner, ..cell }), [false, true]);
        assert_eq!(sent(Cell { audience: Audience::Public, ..cell }), [true, true]);
    }
}
