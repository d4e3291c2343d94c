use std::sync::Arc;

use godot::classes::notify::NodeNotification;
use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;
use statblock::{AbilityId, Aim, Entity, KitId, Reading, SurfaceId, VitalId};

use crate::arguments::{Optional, Options, read};
use crate::fault::Fault;
use crate::generated::{aim_options, with_signals};
use crate::links::Link;
use crate::results::{ToScript, typed};
use crate::state::{State, ask, command, existing_state, peek};

/// The editor's half of the add-on knows which names the rules have at present.
const WARNINGS_SCRIPT: &str = "res://addons/statblock/rules/names.gd";

/// The stats, status effects, vitals and abilities of one character.
///
/// Add it as a child of any node, 2D or 3D. It spawns when it first enters the tree or is first used, and its entity
/// lives until the node is freed. It does nothing in a frame: the numbers are in `StatWorld`.
///
/// A call that is refused gives false, 0, null or an empty value, and `StatWorld.last_refusal` says why.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct StatBlock {
    /// The kit that it spawns with, or none. Setting it on a spawned block swaps the kit.
    #[var(get = _get_kit, set = _set_kit, hint = NONE, hint_string = "statblock:kit", usage_flags = [DEFAULT])]
    kit: PhantomVar<StringName>,
    /// With a key, the entity is saved and outlives its node, and the next block with that key takes it over.
    #[export]
    #[var(get = _get_save_key, set = _set_save_key)]
    save_key: PhantomVar<GString>,
    /// On a server, the id of the peer that may use its abilities and sees what only an owner may; 0 for none.
    #[var(get = _get_owner_peer, set = _set_owner_peer)]
    owner_peer: PhantomVar<i64>,
    pub link: Arc<Link>,
    base: Base<Node>,
}

#[godot_api]
impl INode for StatBlock {
    fn init(base: Base<Node>) -> Self {
        Self {
            kit: PhantomVar::default(),
            save_key: PhantomVar::default(),
            owner_peer: PhantomVar::default(),
            link: Link::new(base.to_init_gd()),
            base,
        }
    }

    // A script that extends the class would replace `enter_tree`, but not this.
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE && !godot::init::is_editor_hint() {
            let link = self.link.clone();
            let _lets_scripts_in = self.base_mut();
            peek("StatBlock", |state| state.enter_tree(&link));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let script =
            ResourceLoader::singleton().exists(WARNINGS_SCRIPT).then(|| try_load::<Script>(WARNINGS_SCRIPT));
        let Some(Ok(mut script)) = script else { return PackedStringArray::new() };
        typed(script.try_call("warnings", &[self.link.node.to_variant()]).unwrap_or_default())
    }
}

impl Drop for StatBlock {
    fn drop(&mut self) {
        match existing_state() {
            Some(state) => state.remove(&self.link),
            None => self.link.mark_as_freed(),
        }
    }
}

impl StatBlock {
    /// Spawns it if this is its first use.
    #[inline]
    pub fn entity(this: &Gd<Self>, state: &State) -> Result<Entity, Fault> {
        let known = state.links.entity_of(this.instance_id_unchecked());
        known.map_or_else(|| state.first_use(&Self::link(this)), Ok)
    }

    fn link(this: &Gd<Self>) -> Arc<Link> {
        this.bind().link.clone()
    }

    fn reading(this: &Gd<Self>, place: &str, vital: &StringName, part: fn(Reading) -> f64) -> f64 {
        ask(place, |state, names| {
            let (entity, vital) = (Self::entity(this, state)?, names.id::<VitalId>(vital)?);
            match state.with_calculation(|context| context.world().vital(entity, vital)) {
                Some(reading) => Ok(part(reading?)),
                None => state.with_world(|world| Ok(part(world.vital(entity, vital)?))),
            }
        })
    }
}

with_signals!(
    impl StatBlock {
        /// It has an entity now: a new one, a saved one or the server's. Read again all that you show of it.
        #[signal]
        fn spawned();

        /// It has lost its entity, and the ids of its instances and holds mean nothing now. A node that is being freed
        /// does not emit this.
        #[signal]
        fn despawned();

        /// A command that gives no result has gone through on it or on one of its instances. Some of those raise no event,
        /// as `set_cooldown` and `set_remaining`. A client does not hear of the server's.
        #[signal]
        fn changed();

        #[func]
        fn _get_kit(&self) -> StringName {
            let current = || {
                let (entity, state) = (self.link.entity.get()?, existing_state()?);
                let kit = state.with_world(|world| Ok(world.kit(entity)?)).ok()?;
                Some(typed(kit.to_script(&state.names())))
            };
            current().unwrap_or_else(|| self.link.kit.borrow().clone())
        }

        #[func]
        fn _set_kit(&self, kit: StringName) {
            if godot::init::is_editor_hint() {
                self.link.node.clone().call_deferred("update_configuration_warnings", &[]);
            }
            // Godot keeps the node borrowed in a setter, so the signals wait for the next command or frame.
            let is_accepted = !self.link.is_spawned.get()
                || ask("StatBlock.kit", |state, names| {
                    let (entity, kit) = (self.link.entity.get().ok_or(Fault::NOT_SPAWNED)?, names.id::<KitId>(&kit)?);
                    state.game()?.world_mut().set_kit(entity, kit)?;
                    Ok(true)
                });
            if is_accepted {
                self.link.kit.replace(kit);
            }
        }

        #[func]
        fn _get_save_key(&self) -> GString {
            self.link.save_key.borrow().as_str().into()
        }

        #[func]
        fn _set_save_key(&self, key: GString) {
            if self.link.has_started.get() {
                ask("StatBlock.save_key", |state, _| state.change_key(&self.link, key.to_string()));
            } else {
                self.link.save_key.replace(key.to_string());
            }
        }

        #[func]
        fn _get_owner_peer(&self) -> i64 {
            self.link.owner_peer.get()
        }

        #[func]
        fn _set_owner_peer(&self, peer: i64) {
            self.link.owner_peer.set(peer);
            if let Some(state) = existing_state() {
                state.links.note_change(&self.link);
            }
        }
    }
);

#[godot_api(secondary)]
impl StatBlock {
    /// The node itself if it is a StatBlock, or else its first child that is one, or else null.
    #[func]
    pub fn of(node: Variant) -> Option<Gd<StatBlock>> {
        let node = Gd::<Node>::try_from_instance_id(node.object_id_unchecked()?).ok()?;
        node.try_cast()
            .map_or_else(|node| node.get_children().iter_shared().find_map(|it| it.try_cast().ok()), Some)
    }

    /// Whether it has an entity right now. On a client, that is while the server shows it.
    #[func(gd_self)]
    fn is_spawned(this: Gd<Self>) -> bool {
        let link = existing_state().and_then(|state| state.links.find(this.instance_id_unchecked()));
        link.is_some_and(|link| link.is_spawned.get())
    }

    /// Its entity's number, which is the same on a server and its clients; 0 for none.
    #[func]
    fn handle(&self) -> i64 {
        self.link.entity.get().map_or(0, |entity| entity.to_bits().cast_signed())
    }

    /// Starts afresh from its kit, as when a node is taken from a pool.
    #[func(gd_self)]
    fn respawn(this: Gd<Self>) -> bool {
        command("StatBlock.respawn", |state, _| state.respawn(&Self::link(&this)).map(|()| true))
    }

    /// The `value` of `vital`, without making a dictionary.
    #[func(gd_self)]
    fn vital_value(this: Gd<Self>, vital: StringName) -> f64 {
        Self::reading(&this, "StatBlock.vital_value", &vital, |reading| reading.value)
    }

    /// The `max` of `vital`, without making a dictionary.
    #[func(gd_self)]
    fn vital_max(this: Gd<Self>, vital: StringName) -> f64 {
        Self::reading(&this, "StatBlock.vital_max", &vital, |reading| reading.max)
    }

    /// The `fraction` of `vital`, without making a dictionary.
    #[func(gd_self)]
    fn vital_fraction(this: Gd<Self>, vital: StringName) -> f64 {
        Self::reading(&this, "StatBlock.vital_fraction", &vital, |reading| reading.fraction())
    }

    /// The steps of `last_hit`, a line each.
    #[func(gd_self)]
    fn last_hit_text(this: Gd<Self>) -> String {
        ask("StatBlock.last_hit_text", |state, names| {
            let entity = Self::entity(&this, state)?;
            state.with_world(|world| {
                Ok(world.last_hit(entity)?.map(|hit| hit.to_text(&names.rules)).unwrap_or_default())
            })
        })
    }

    /// This one entity with all that it has, for a character's own file. Time does not pass for it in there.
    #[func(gd_self)]
    fn export_entity(this: Gd<Self>) -> PackedByteArray {
        ask("StatBlock.export_entity", |state, _| {
            let entity = Self::entity(&this, state)?;
            state.with_world(|world| Ok(world.export(entity)?.into()))
        })
    }

    /// Replaces its entity with one from `export_entity`.
    #[func(gd_self)]
    fn import_entity(this: Gd<Self>, bytes: PackedByteArray) -> bool {
        command("StatBlock.import_entity", |state, _| {
            let (entity, _changes) = state.game()?.world_mut().import(bytes.as_slice())?;
            state.replace_entity(&Self::link(&this), entity).map(|()| true)
        })
    }

    /// Whether this game is a client, and the server has made it the owner.
    #[func(gd_self)]
    fn is_owned(this: Gd<Self>) -> bool {
        ask("StatBlock.is_owned", |state, _| {
            let entity = Self::entity(&this, state)?;
            Ok(state.game()?.guest().is_some_and(|guest| guest.client.owns(entity)))
        })
    }

    /// As `activate` with at most a `target`, and gives whether it went through. It makes no dictionary and no
    /// `StatActivation`, so it is the quicker one for a crowd.
    #[func(gd_self)]
    fn try_activate(
        this: Gd<Self>,
        ability: StringName,
        #[opt(default = Optional::default())] target: Optional,
    ) -> bool {
        command("StatBlock.try_activate", |state, names| {
            let (entity, ability) = (Self::entity(&this, state)?, names.id::<AbilityId>(&ability)?);
            let target: Option<Entity> = read("target", &target, names)?;
            let aim = target.map_or(Aim::from(ability), |target| ability.at(target));
            state.activate(entity, ability, aim).map(|_| true)
        })
    }

    /// As `activate`, but a client checks and shows nothing until the server has answered. It is for an ability that
    /// depends on what only the server knows.
    #[func(gd_self)]
    fn request(
        this: Gd<Self>,
        ability: StringName,
        #[opt(default = Options::default())] options: Options,
    ) -> Option<Gd<super::StatActivation>> {
        command("StatBlock.request", |state, names| {
            let (entity, ability) = (Self::entity(&this, state)?, names.id::<AbilityId>(&ability)?);
            let aim = options.read(names, &[], |options| aim_options(Aim::from(ability), options))?;
            Ok(Some(Gd::from_object(state.request(entity, ability, aim)?)))
        })
    }

    /// On a client, shows the surface under an owned block at once; an empty name for none. The server must call `stand`
    /// too, and wins if it differs for 0.5 s.
    #[func(gd_self)]
    fn predict_surface(this: Gd<Self>, surface: StringName) -> bool {
        command("StatBlock.predict_surface", |state, names| {
            let entity = Self::entity(&this, state)?;
            let surface = (!surface.is_empty()).then(|| names.id::<SurfaceId>(&surface)).transpose()?;
            let predicted = state.game()?.guest().map(|guest| guest.client.predict_surface(entity, surface));
            Ok(predicted.transpose()?.is_some())
        })
    }
}
