//! Actions.

use super::Reader;
use super::number::Wanted;
use crate::base::ids::{AbilityIx, DamageTypeIx, ParamIx, TagIx};
use crate::base::{limits, sort};
use crate::formula::{EventScope, Formula, Scope, Who, Whose};
use crate::load::keys::Verb;
use crate::load::schema::{self, Form};
use crate::load::tree::{Node, Value};
use crate::rules::{Action, ActionKind, Change, Entry, Link, Party};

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
        let link = self.link(node.at("to"));
        let to =
            if link.is_some() { Who::Source } else { self.who(node.at("to"), scope).unwrap_or(Who::Target) };
        let from =
            self.party(node.at("from"), scope).filter(|party| !matches!(party, Party::Named(Who::Source)));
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
        Some(Action { kind, to, link, from, condition, chance, calculation, live })
    }

    fn who(&mut self, node: &Node, scope: Scope<'_>) -> Option<Who> {
        let parties = [
            ("source", Who::Source),
            ("target", Who::Target),
            ("other", Who::Other),
            ("applier", Who::Applier),
        ];
        let (word, who) = parties.into_iter().find(|(word, _)| node.is(word))?;
        let is_offered = match who {
            Who::Other => matches!(scope.whose, Whose::Trigger | Whose::Ending),
            Who::Applier => matches!(scope.whose, Whose::Trigger),
            _ => true,
        };
        if !is_offered {
            self.report.error(
                node.place,
                format!("only a trigger has an `{word}`"),
                "write `target` or `source`",
            );
        }
        Some(who)
    }

    /// `None` unless the node is a table.
    fn link(&mut self, node: &Node) -> Option<Link> {
        let keys = ["holders", "source_of"];
        let is_holders = self.choice(node, "link", &keys)? == 0;
        let matcher = self.matcher(node.at(keys[usize::from(!is_holders)]))?;
        if is_holders {
            self.counted_holders.insert(matcher);
            Some(Link::Holders(matcher))
        } else {
            self.followed_to_source.insert(matcher);
            Some(Link::SourceOf(matcher))
        }
    }

    /// The value of `from` or `by`.
    fn party(&mut self, node: &Node, scope: Scope<'_>) -> Option<Party> {
        match self.link(node) {
            Some(Link::SourceOf(matcher)) => Some(Party::SourceOf(matcher)),
            Some(Link::Holders(_)) => {
                self.report.error(
                    node.place,
                    "`holders` may be many, and this key takes one party",
                    "`holders` goes with `to`",
                );
                None
            }
            None if node.is("none") => Some(Party::Nobody),
            None => self.who(node, scope).map(Party::Named),
        }
    }

    fn damage_parts(
        &mut self,
        node: &Node,
        scope: Scope<'_>,
    ) -> Option<Vec<(Option<DamageTypeIx>, Formula)>> {
        let types = &self.names.damage_types;
        let written = node.at("damage");
        let kind = self.find(node.at("type"), types, "damage type");
        if !matches!(written.value, Value::Table(_)) {
            return Some(vec![(kind, self.formula(written, scope, NOT_NEGATIVE)?)]);
        }
        if node.has("type") {
            self.report.error(
                node.at("type").key,
                "each part of this hit has its type already",
                "remove `type`",
            );
        }
        if written.is_empty() || written.keys().count() > limits::HIT_PARTS {
            let message = format!("a hit has from 1 to {} parts", limits::HIT_PARTS);
            self.report.error(written.place, message, "write `{ Physical = 100, Fire = 50 }`");
        }
        let parts = written.fields().filter_map(|(name, amount)| {
            let kind = self.resolve(name, amount.key, types, "damage type");
            Some((Some(kind?), self.formula(amount, scope, NOT_NEGATIVE)?))
        });
        let mut parts: Vec<_> = parts.collect();
        sort::by_key(&mut parts, |&(kind, _)| kind);
        Some(parts).filter(|parts| !parts.is_empty())
    }

    /// Each arm reads all its parts before it gives up on one, so that each part's mistakes are found.
    fn action_kind(&mut self, node: &Node, site: Site<'_>) -> Option<ActionKind> {
        let names = self.names;
        let scope = site.scope;
        let verb = schema::verb(node)?;
        let object = node.at(verb.name());
        Some(match verb {
            Verb::Damage => ActionKind::Damage {
                is_raw: node.at("raw").flag_or(false),
                tags: self.tags(node.at("tags")),
                params: self.hit_arguments(node, scope),
                parts: self.damage_parts(node, scope)?,
            },

            Verb::Heal => ActionKind::Heal {
                is_raw: node.at("raw").flag_or(false),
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
                if self.attributes[attribute].is_derived() {
                    let message =
                        format!("`{}` is derived, so its base cannot change", names.attributes[attribute]);
                    self.report.error(object.place, message, "change an attribute that it is derived from");
                }
                let (change, amount) = change?;
                ActionKind::Base { attribute, change, amount }
            }
            Verb::Apply => ActionKind::Apply(Box::new(self.entry(node, verb.name(), scope)?)),
            Verb::Remove => ActionKind::Remove {
                by: self.party(node.at("by"), scope),
                stacks: self.formula(node.at("stacks"), scope, NOT_NEGATIVE),
                effect: self.find(object, &names.effects, "effect")?,
            },
            Verb::Cooldown => {
                let abilities = self.ability_or_tag(object);
                let (change, amount) = self.change(node, scope)?;
                ActionKind::Cooldown { abilities: abilities?, change, amount }
            }
            Verb::Cancel => ActionKind::Cancel(self.ability_or_tag(object)?),
            Verb::Activate => {
                let ability = self.find(object, &names.abilities, "ability")?;
                let rank = self.given_rank(
                    node,
                    &names.abilities[ability],
                    &self.ranked.abilities,
                    |reader, value| reader.formula(value, scope, ANY),
                );
                ActionKind::Activate {
                    ability,
                    is_free: node.at("free").flag_or(false),
                    rank: rank.map(|(_, rank)| rank),
                }
            }
            Verb::Then => {
                let scope = Scope { event: EventScope::Result(self.hit_params), ..scope };
                ActionKind::Then(self.actions(object, Site { scope, ..site }).into())
            }
            Verb::Cleanse => ActionKind::Cleanse {
                by: self.party(node.at("by"), scope),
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
            Verb::Retime => {
                let by = self.party(node.at("by"), scope);
                let matcher = self.matcher(object);
                let (change, amount) = self.change(node, scope)?;
                ActionKind::Retime { matcher: matcher?, change, amount, by }
            }
            Verb::Var => {
                let change = self.change(node, scope);
                let name = object.text()?;
                let known = scope.words.vars.iter().map(|(name, _)| *name);
                let Some(var) = known.clone().position(|known| known == &**name) else {
                    self.report.unknown(
                        object.place,
                        "var",
                        name,
                        known,
                        "an effect's actions change the `vars` that it declares",
                    );
                    return None;
                };
                let (change, amount) = change?;
                ActionKind::Var { var, change, amount }
            }
            Verb::Kill => {
                if !object.flag_or(true) {
                    self.report.error(
                        object.place,
                        "`kill = false` does nothing",
                        "remove the action, or give it an `if`",
                    );
                }
                ActionKind::Kill
            }
            Verb::Revive => {
                ActionKind::Revive(self.formula(object, scope, Wanted::SOME_FRACTION.or_failing())?)
            }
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

    /// An ability wins over a tag of the same name.
    fn ability_or_tag<T: From<AbilityIx> + From<TagIx>>(&mut self, node: &Node) -> Option<T> {
        let names = self.names;
        let name = node.text()?;
        let found = names.abilities.find(name).map(T::from).or_else(|| names.tags.find(name).map(T::from));
        if found.is_none() {
            let known = names.abilities.texts().chain(names.tags.texts());
            self.report.unknown(
                node.place,
                "ability",
                name,
                known,
                "the rules define no ability or tag like it",
            );
        }
        found
    }

    fn change(&mut self, node: &Node, scope: Scope<'_>) -> Option<(Change, Formula)> {
        self.change_within(node, "action", scope, ANY)
    }

    pub(super) fn change_within(
        &mut self,
        node: &Node,
        noun: &str,
        scope: Scope<'_>,
        wanted: Wanted,
    ) -> Option<(Change, Formula)> {
        let keys = ["add", "set", "multiply"];
        let chosen = self.choice(node, noun, &keys)?;
        let amount = self.formula(node.at(keys[chosen]), scope, wanted)?;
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
            "apply" => {
                &["magnitude", "duration", "stacks", "to", "from", "if", "chance", "calculation", "capture"]
            }
            _ => &["magnitude", "stacks"],
        };
        let formula = |reader: &mut Self, value: &Node| reader.formula(value, scope, ANY);
        let mut params = self.arguments(node, definition, keys, formula);
        params.extend(self.given_rank(node, name, &self.ranked.effects, formula));
        Some(Entry { effect, magnitude, duration, stacks, params })
    }
}
