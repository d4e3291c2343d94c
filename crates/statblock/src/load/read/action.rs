//! Actions.

use super::Reader;
use super::number::Wanted;
use crate::base::ids::ParamIx;
use crate::formula::{EventScope, Formula, Query, Scope, Who, Whose};
use crate::load::keys::Verb;
use crate::load::schema::{self, Form};
use crate::load::tree::Node;
use crate::rules::{Action, ActionKind, Change, Entry};

const ANY: Wanted = Wanted::ANY.or_failing();
const NOT_NEGATIVE: Wanted = Wanted::NOT_NEGATIVE.or_failing();

/// Where a list of actions stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub scope: Scope<'a>,
    /// Whether the actions inherit `capture = "live"`.
    pub live: bool,
}

impl<'a> Site<'a> {
    pub(super) fn new(scope: Scope<'a>) -> Self {
        Self { scope, live: false }
    }
}

/// A table's own `capture`, or else the one that it inherits.
pub(super) fn is_live(node: &Node, inherited: bool) -> bool {
    if node.has("capture") { node.at("capture").is("live") } else { inherited }
}

impl Reader<'_> {
    pub(super) fn actions(&mut self, list: &Node, site: Site<'_>) -> Vec<Action> {
        self.list(list, |reader, node| reader.action(node, site))
    }

    fn action(&mut self, node: &Node, site: Site<'_>) -> Option<Action> {
        let scope = Scope { roll: true, ..site.scope };
        let live = is_live(node, site.live);
        let to = self.recipient(node.at("to"), scope);
        let condition = self.formula(node.at("if"), scope, ANY);
        let chance = self.formula(node.at("chance"), scope, Wanted::FRACTION.or_failing());
        let calculation = self.use_calculation(node, scope);
        let kind = self.action_kind(node, Site { scope, live })?;
        if let ActionKind::Remove { stacks: None, .. } | ActionKind::Cleanse { count: None, .. } = kind
            && calculation.is_some()
            && !node.incomplete
        {
            let help = "give it `stacks` or `count`, or remove `calculation`";
            self.report.error(node.at("calculation").key, "this action has no number to calculate", help);
        }
        Some(Action { kind, to, condition, chance, calculation, live })
    }

    fn recipient(&mut self, to: &Node, scope: Scope<'_>) -> Who {
        let parties = [("source", Who::Source), ("other", Who::Other), ("applier", Who::Applier)];
        let Some((word, who)) = parties.into_iter().find(|(word, _)| to.is(word)) else { return Who::Target };
        if who != Who::Source && !matches!(scope.whose, Whose::Trigger) {
            self.report.error(
                to.place,
                format!("only a trigger has an `{word}`"),
                "write `target` or `source`",
            );
        }
        who
    }

    /// Each arm reads all its parts before it gives up on one, so that each part's mistakes are found.
    fn action_kind(&mut self, node: &Node, site: Site<'_>) -> Option<ActionKind> {
        let names = self.names;
        let scope = site.scope;
        let verb = schema::verb(node)?;
        let object = node.at(verb.name());
        Some(match verb {
            Verb::Damage => ActionKind::Damage {
                kind: self.find(node.at("type"), &names.damage_types, "damage type"),
                tags: self.tags(node.at("tags")),
                params: self.hit_arguments(node, scope),
                amount: self.formula(object, scope, NOT_NEGATIVE)?,
            },
            Verb::Cancel | Verb::Activate => return None,
            Verb::Heal => ActionKind::Heal {
                tags: self.tags(node.at("tags")),
                params: self.hit_arguments(node, scope),
                amount: self.formula(object, scope, NOT_NEGATIVE)?,
            },
            Verb::Vital => {
                let vital = self.find(object, &names.vitals, "vital");
                let (change, amount) = self.change(node, scope)?;
                ActionKind::Vital { vital: vital?, change, amount }
            }
            Verb::Base => {
                let change = self.change(node, scope);
                let attribute = self.find(object, &names.attributes, "attribute")?;
                let reads = &self.attributes[attribute].base.reads;
                if reads.iter().any(|(_, query)| matches!(query, Query::Attribute(_) | Query::Base(_))) {
                    let message =
                        format!("`{}` is derived, so its base cannot change", names.attributes[attribute]);
                    self.report.error(object.place, message, "change an attribute that it is derived from");
                }
                let (change, amount) = change?;
                ActionKind::Base { attribute, change, amount }
            }
            Verb::Apply => ActionKind::Apply(Box::new(self.entry(node, verb.name(), scope)?)),
            Verb::Remove => ActionKind::Remove {
                stacks: self.formula(node.at("stacks"), scope, NOT_NEGATIVE),
                effect: self.find(object, &names.effects, "effect")?,
            },
            Verb::Cooldown => {
                self.need_any(node, "action", &["add"]);
                let ability = self.find(object, &names.abilities, "ability");
                ActionKind::Cooldown { add: self.formula(node.at("add"), scope, ANY)?, ability: ability? }
            }
            Verb::Then => {
                let scope = Scope { event: EventScope::Result(self.hit_params), ..scope };
                ActionKind::Then(self.actions(object, Site { scope, ..site }).into())
            }
            Verb::Cleanse => ActionKind::Cleanse {
                count: self.formula(node.at("count"), scope, NOT_NEGATIVE),
                tag: self.tag(object)?,
            },
            Verb::Tag => {
                self.check_dead_tag(object);
                ActionKind::Tag(self.tag(object)?)
            }
            Verb::Untag => {
                self.check_dead_untag(object);
                ActionKind::Untag(self.tag(object)?)
            }
            Verb::Emit => ActionKind::Emit {
                magnitude: self.formula(node.at("magnitude"), scope, ANY),
                tag: self.tag(object)?,
            },
            Verb::Stacks => {
                if !scope.stacks && !node.incomplete {
                    let help =
                        "to change an effect's count, write `{ apply = \"Effect\", stacks = 1 }` or `remove`";
                    self.report.error(object.key, "only an effect has stacks of its own to change", help);
                }
                ActionKind::Stacks(self.formula(object, scope, ANY)?)
            }
        })
    }

    fn change(&mut self, node: &Node, scope: Scope<'_>) -> Option<(Change, Formula)> {
        let keys = ["add", "set", "multiply"];
        let chosen = self.choice(node, "action", &keys)?;
        let amount = self.formula(node.at(keys[chosen]), scope, ANY)?;
        Some(([Change::Add, Change::Set, Change::Multiply][chosen], amount))
    }

    fn hit_arguments(&mut self, node: &Node, scope: Scope<'_>) -> Vec<(ParamIx, Formula)> {
        self.arguments(node, self.tree.at("damage"), &[], |reader, value| reader.formula(value, scope, ANY))
    }

    /// The effect that `node` names under `key`, with the values that `node` gives the effect.
    pub(super) fn entry(&mut self, node: &Node, key: &str, scope: Scope<'_>) -> Option<Entry> {
        let magnitude = self.formula(node.at("magnitude"), Scope { roll: true, ..scope }, ANY);
        let duration = self.formula(node.at("duration"), scope, Wanted::DURATION.or_failing());
        let stacks = self.formula(node.at("stacks"), scope, NOT_NEGATIVE);
        let effect = self.find(node.at(key), &self.names.effects, "effect")?;
        let name = &self.names.effects[effect];
        let definition = self.tree.at("effects").at(name);
        let form = if key == "apply" { Form::Action } else { Form::HeldEffect };
        self.check_shadowed_params(node, form, name, definition);
        let keys: &[&str] = match key {
            "apply" => &["magnitude", "duration", "stacks", "to", "if", "chance", "calculation", "capture"],
            _ => &["magnitude", "stacks"],
        };
        let params =
            self.arguments(node, definition, keys, |reader, value| reader.formula(value, scope, ANY));
        Some(Entry { effect, magnitude, duration, stacks, params })
    }
}
