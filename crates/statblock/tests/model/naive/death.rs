//! Health that has run out.

use std::rc::Rc;

use super::Model;
use super::reactions::{Occasion, Reaction, Responder};
use super::scope::Happening;
use super::state::Serial;
use crate::fact::values;

#[derive(Clone)]
pub struct Emptied {
    pub id: Serial,
    pub old: f64,
    pub by: Option<Serial>,
    pub event: Rc<Happening>,
    pub lineage: Vec<Responder>,
}

impl Model<'_> {
    /// Without a `lethal` trigger, death is part of the same transaction. Says if any health was emptied.
    pub fn face_emptied(&mut self) -> bool {
        let mut all = std::mem::take(&mut self.pending.emptied);
        all.sort_by_key(|emptied| emptied.id);
        let has_any = !all.is_empty();
        for emptied in all {
            let outer = std::mem::replace(&mut self.lineage, emptied.lineage.clone());
            let triggers = self.state.body(emptied.id).counting().flat_map(|it| &it.effect.triggers);
            if triggers.filter(|trigger| trigger.response.on == "lethal").count() > 0 {
                self.occur(Occasion {
                    on: "lethal",
                    holder: emptied.id,
                    other: emptied.by,
                    event: emptied.event.clone(),
                });
                self.follow_up(Reaction::Succumb(emptied));
            } else {
                self.succumb(emptied);
            }
            self.lineage = outer;
        }
        has_any
    }

    pub fn succumb(&mut self, Emptied { id, old, by, event, .. }: Emptied) {
        let (rules, body) = (self.rules, self.state.body_mut(id));
        if !std::mem::take(&mut body.dying) || body.pool(rules.health).is_none() {
            return self.saw("saved from death");
        }
        let dies = body.kit.and_then(|kit| rules.kits[kit].auto_death).unwrap_or(rules.auto_death);
        self.show_pool(id, rules.health);
        self.deplete(id, &rules.vitals[rules.health], old, by);
        self.saw_if(!dies, "downed");
        if dies {
            self.die(id, by, event);
        }
    }

    /// Its health is at zero already, and no trigger gets to answer that.
    pub fn kill(&mut self, id: Serial, killer: Option<Serial>) {
        if let Some(index) = self.pending.emptied.iter().position(|emptied| emptied.id == id) {
            let emptied = self.pending.emptied.remove(index);
            self.succumb(emptied);
        }
        self.die(id, killer, Rc::default());
    }

    fn die(&mut self, id: Serial, killer: Option<Serial>, event: Rc<Happening>) {
        if !self.state.body(id).dead {
            self.set_dead(id, true);
            self.state.fatal_hits.extend((event.serial != 0).then_some(event.serial));
            self.raise("died", id, values![killer]);
            self.occur(Occasion { on: "died", holder: id, other: killer, event: event.clone() });
            for (holder, distance) in killer.map(|killer| self.credited(killer)).unwrap_or_default() {
                self.pending.distances.push_back(distance);
                self.occur(Occasion { on: "dealt_kill", holder, other: Some(id), event: event.clone() });
            }
        }
    }

    /// The pools of the dead stand still.
    pub fn set_dead(&mut self, id: Serial, dead: bool) {
        if std::mem::replace(&mut self.state.body_mut(id).dead, dead) == dead {
            return;
        }
        self.touch(id);
        let time = self.state.body(id).own_time(self.state.now);
        for vital in Vec::from_iter(self.state.body(id).pools.iter().map(|pool| pool.vital.name)) {
            self.look_at_pool(id, vital);
            let pool = self.state.body_mut(id).pool_mut(vital);
            pool.anchor(pool.value_at(time), time);
            pool.is_frozen = dead;
            self.show_pool(id, vital);
        }
    }
}
