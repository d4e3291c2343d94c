//! The game loop: walking, auras, choosing abilities and flying projectiles. The world is one line, in metres.

use std::collections::HashMap;
use std::time::Duration;

use statblock::{
    AbilityId, Activation, Detail, Entity, Error, Event, EventKind, HoldSource, NameExt, RuleValue, Rules,
    World,
};
use statblock_inspector::Inspector;

use crate::{data_number, hud, live};

const FRAME: Duration = Duration::from_millis(250);
/// The bars are drawn at every so many frames.
const FRAMES_PER_DRAWING: u32 = 5;
const MELEE_RANGE: f64 = 1.0;

struct Projectile {
    activation: Activation,
    target: Entity,
    position: f64,
}

struct Fight<'a> {
    world: &'a mut World,
    positions: HashMap<Entity, f64>,
    projectiles: Vec<Projectile>,
    /// Every `damaged` event so far.
    combat_log: Vec<Event>,
}

/// Plays until the ogre or both heroes are dead.
pub fn play(
    world: &mut World,
    heroes @ [knight, mage]: [Entity; 2],
    ogre: Entity,
    mut inspector: Option<&mut Inspector>,
) -> Result<(), Error> {
    let banners @ [standard, pennant] = [world.spawn_kit("Standard")?, world.spawn_kit("Pennant")?];
    let positions = [(mage, -1.0), (knight, 0.0), (standard, 4.0), (pennant, 8.0), (ogre, 11.0)];
    let mut fight =
        Fight { world, positions: positions.into(), projectiles: Vec::new(), combat_log: Vec::new() };
    let mut events = Vec::new();
    for frame in 1.. {
        fight.walk(knight, ogre)?;
        for hero in heroes {
            banners.iter().try_for_each(|&banner| fight.follow_aura(hero, banner))?;
        }
        fight.act(knight, mage, ogre)?;
        fight.act(mage, knight, ogre)?;
        fight.act(ogre, ogre, knight)?;
        fight.world.advance(FRAME);
        fight.fly_projectiles()?;

        if let Some(inspector) = &mut inspector {
            live::wait(inspector, fight.world, FRAME);
        }
        fight.world.drain_events_into(&mut events);
        events.drain(..).try_for_each(|event| fight.show(event))?;
        if frame % FRAMES_PER_DRAWING == 0 {
            for fighter in [knight, mage, ogre] {
                hud::say(fight.world, fight.world.now(), fighter, &hud::unit_frame(fight.world, fighter)?)?;
            }
        }
        if fight.world.is_dead(ogre)? || (fight.world.is_dead(knight)? && fight.world.is_dead(mage)?) {
            break;
        }
    }
    Ok(())
}

pub fn is_for_ally(rules: &Rules, ability: AbilityId) -> bool {
    rules.data(ability, "on_ally").and_then(RuleValue::as_flag) == Some(true)
}

impl Fight<'_> {
    fn distance(&self, one: Entity, other: Entity) -> f64 {
        (self.positions[&one] - self.positions[&other]).abs()
    }

    fn walk(&mut self, walker: Entity, goal: Entity) -> Result<(), Error> {
        let stride = self.world.by_name().value(walker, "Speed")? * FRAME.as_secs_f64();
        if self.distance(walker, goal) > MELEE_RANGE {
            self.positions.insert(walker, self.positions[&walker] + stride);
        }
        Ok(())
    }

    /// The hero's holds tell which auras the hero is in, so the game needs no list of its own.
    fn follow_aura(&mut self, hero: Entity, banner: Entity) -> Result<(), Error> {
        let area = self.world.rules().area("Banner")?;
        let is_inside = self.distance(hero, banner) <= data_number(self.world.rules(), area, "radius");
        let was_inside = self
            .world
            .holds(hero)?
            .any(|hold| hold.what() == HoldSource::Area(area) && hold.source() == Some(banner));
        let verb = match (was_inside, is_inside) {
            (false, true) => self.world.enter(hero, "Banner".with().source(banner)).map(|_| "nears")?,
            (true, false) => self.world.leave_from(hero, "Banner", banner).map(|_| "leaves")?,
            _ => return Ok(()),
        };
        let banner = hud::name(self.world, banner)?;
        let armour = self.world.by_name().value(hero, "Armour")?;
        let statuses = hud::statuses(self.world, hero)?.join(", ");
        hud::say(
            self.world,
            self.world.now(),
            hero,
            &format!("{verb} the {banner}: {armour} Armour; {statuses}"),
        )
    }

    /// Uses the ability with the best score among those in range.
    fn act(&mut self, user: Entity, ally: Entity, foe: Entity) -> Result<(), Error> {
        let rules = self.world.rules();
        let mut best = None;
        let mut best_score = 0.0;
        for ability in self.world.abilities(user)? {
            let target = if is_for_ally(rules, ability) { ally } else { foe };
            let is_in_range = self.distance(user, target) <= data_number(rules, ability, "range");
            let score = self.world.score(user, ability.at(target))?;
            if is_in_range && score > best_score {
                best = Some(ability.at(target));
                best_score = score;
            }
        }
        if let Some(aim) = best {
            self.world.activate(user, aim)?;
        }
        Ok(())
    }

    fn fly_projectiles(&mut self) -> Result<(), Error> {
        for projectile in &mut self.projectiles {
            let speed = data_number(self.world.rules(), projectile.activation.ability(), "speed");
            projectile.position += speed * FRAME.as_secs_f64();
        }
        let has_arrived =
            |projectile: &mut Projectile| projectile.position >= self.positions[&projectile.target];
        for projectile in self.projectiles.extract_if(.., has_arrived) {
            self.world.report_hit(&projectile.activation, projectile.target)?;
        }
        for launch in self.world.drain_activations() {
            let Some(target) = launch.target else { continue };
            let position = self.positions[&launch.activation.user()];
            self.projectiles.push(Projectile { activation: launch.activation, target, position });
        }
        Ok(())
    }

    fn show(&mut self, event: Event) -> Result<(), Error> {
        let say = |text: &str| hud::say(self.world, event.time(), event.entity(), text);
        if let Some(text) = hud::floating_text(self.world.rules(), &event)? {
            say(&text)?;
        }
        match event.detail() {
            Detail::Died { .. } => say(&hud::death_recap(self.world, event.entity(), &self.combat_log)?)?,
            Detail::Revived { .. } => say("rises again")?,
            _ => {}
        }
        if event.kind() == EventKind::Damaged {
            self.combat_log.push(event);
        }
        Ok(())
    }
}
