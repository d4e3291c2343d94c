//! Every event. A row has the kind's number in C, its variant of `Detail`, its name and its fields.
//!
//! A new kind goes at the end and takes the next number. The first field is the event's subject, if it is an id.
//! A list is an `EventList`.

macro_rules! event_table {
    ($expand:ident) => {
        $expand! {
            /// A lasting effect was applied, anew or again. A held one says so when it is first not dormant.
            1 StatusApplied "status_applied" {
                /// The effect.
                effect: EffectId,
                /// Its status tag.
                status: Option<TagId>,
                /// The instance that was made or reapplied.
                instance: InstanceId,
                /// The magnitude that the instance has now, after resistance and stacking.
                magnitude: f64,
                /// The time that the instance has left now; `None` lasts until removed.
                duration: Option<Duration>,
                /// The instance's source: who applied the values that it has now.
                source: Option<Entity>,
                /// What it came from.
                source_kind: SourceKind,
                /// The kit of the entity that it was applied to.
                target_kind: Option<KitId>,
            }
            /// An effect met an immunity, or a hook blocked it.
            2 StatusBlocked "status_blocked" {
                /// The effect.
                effect: EffectId,
                /// Its status tag.
                status: Option<TagId>,
                /// The `Immune.` tag that blocked it; `None` for a hook or diminishing returns.
                immunity: Option<TagId>,
                /// Who tried to apply it.
                source: Option<Entity>,
                /// What it came from.
                source_kind: SourceKind,
            }
            /// An instance ended.
            3 StatusRemoved "status_removed" {
                /// The effect.
                effect: EffectId,
                /// Its status tag.
                status: Option<TagId>,
                /// The instance, which is now stale.
                instance: InstanceId,
                /// Why it ended.
                cause: RemovalCause,
                /// The world's time since the instance began.
                time_active: Duration,
            }
            /// The sum of magnitude × stacks over an effect's instances that count has changed.
            4 TotalChanged "total_changed" {
                /// The effect.
                effect: EffectId,
                /// The new sum.
                total: f64,
            }
            /// A periodic effect pulsed.
            5 Pulse "pulse" {
                /// The effect.
                effect: EffectId,
            }
            /// A pulse was skipped because a formula or calculation failed. The effect goes on.
            6 PulseFailed "pulse_failed" {
                /// The effect.
                effect: EffectId,
                /// What failed.
                failure: Box<Failure>,
            }
            /// A transaction left an attribute with another value.
            7 AttributeChanged "attribute_changed" {
                /// The attribute.
                attribute: AttributeId,
                /// Its value before.
                old: f64,
                /// Its value now.
                new: f64,
            }
            /// A tag's count rose from 0. Its parents raise no event.
            8 TagGained "tag_gained" {
                /// The tag.
                tag: TagId,
            }
            /// A tag's count fell to 0.
            9 TagLost "tag_lost" {
                /// The tag.
                tag: TagId,
            }
            /// A pool was changed, or arrived at a bound by regenerating or decaying.
            10 VitalChanged "vital_changed" {
                /// The vital.
                vital: VitalId,
                /// Its value before; for an arrival, the value that it set out from.
                old: f64,
                /// Its value now.
                new: f64,
                /// Its maximum.
                max: f64,
            }
            /// A pool fell to zero.
            11 VitalDepleted "vital_depleted" {
                /// The vital.
                vital: VitalId,
                /// Its value before.
                old: f64,
                /// Zero.
                new: f64,
                /// Its maximum.
                max: f64,
            }
            /// A pool rose to its maximum.
            12 VitalFull "vital_full" {
                /// The vital.
                vital: VitalId,
                /// Its value before.
                old: f64,
                /// Its value now.
                new: f64,
                /// Its maximum.
                max: f64,
            }
            /// A hit went through the funnel, even if shields took all of it.
            13 Damaged "damaged" {
                /// The type of damage; `None` also for a hit of several types, whose `tags` name them.
                damage_type: Option<DamageTypeId>,
                /// What became of the amount.
                result: HitResult,
                /// Who dealt it.
                source: Option<Entity>,
                /// The effect behind it.
                effect: Option<EffectId>,
                /// The ability behind it, also in a later pulse of an effect that the ability applied.
                ability: Option<AbilityId>,
                /// What `event.has` tests: the tags of its types, its own, and those of its effect and ability.
                tags: EventList<TagId>,
                /// Every param that `[damage]` declares, with its value for this hit.
                params: EventList<(ParamId, f64)>,
            }
            /// A hit met an immunity, or a hook blocked it.
            14 DamageBlocked "damage_blocked" {
                /// The type of damage.
                damage_type: Option<DamageTypeId>,
                /// All zero but for `requested`.
                result: HitResult,
                /// Who dealt it.
                source: Option<Entity>,
                /// The `Immune.` tag that blocked it; for a hook, `Immune` itself.
                immunity: TagId,
            }
            /// Healing went through the funnel.
            15 Healed "healed" {
                /// What became of the amount.
                result: HitResult,
                /// Who healed.
                source: Option<Entity>,
                /// The effect behind it.
                effect: Option<EffectId>,
                /// The ability behind it, also in a later pulse of an effect that the ability applied.
                ability: Option<AbilityId>,
                /// What `event.has` tests: the tags of its types, its own, and those of its effect and ability.
                tags: EventList<TagId>,
                /// Every param that `[damage]` declares, with its value for this hit.
                params: EventList<(ParamId, f64)>,
            }
            /// The entity died.
            16 Died "died" {
                /// The source of what emptied its health.
                killer: Option<Entity>,
            }
            /// The entity was revived.
            17 Revived "revived" {}
            /// The entity used an ability.
            18 Activated "activated" {
                /// The ability.
                ability: AbilityId,
                /// Its first target.
                target: Option<Entity>,
            }
            /// A running ability stopped.
            19 AbilityEnded "ability_ended" {
                /// The ability.
                ability: AbilityId,
                /// Whether it stopped before its time was up.
                cancelled: bool,
            }
            /// A lasting cue began. Overlapping instances share one start and one stop.
            20 CueStarted "cue_started" {
                /// The cue.
                cue: CueId,
                /// The source of the instance that started it.
                source: Option<Entity>,
                /// That instance's magnitude.
                magnitude: f64,
            }
            /// A lasting cue ended.
            21 CueStopped "cue_stopped" {
                /// The cue.
                cue: CueId,
                /// The source of the last instance that kept it on.
                source: Option<Entity>,
                /// That instance's magnitude.
                magnitude: f64,
            }
            /// A one-off cue, from an instant effect, an ability or an immunity.
            22 CuePlayed "cue_played" {
                /// The cue.
                cue: CueId,
                /// Who caused it.
                source: Option<Entity>,
                /// The effect's magnitude, or 0.
                magnitude: f64,
            }
            /// A gameplay event was raised on the entity.
            23 Emitted "emitted" {
                /// The event's tag.
                tag: TagId,
                /// The other party.
                other: Option<Entity>,
                /// The magnitude that it was given, or 0.
                magnitude: f64,
            }
            /// Something that would not end was cut off.
            24 LimitReached "limit_reached" {
                /// What was cut off.
                limit: Limit,
            }
            /// A formula failed where nothing could be refused. It keeps its last value, or its actions are skipped.
            25 FormulaFailed "formula_failed" {
                /// What failed.
                failure: Box<Failure>,
            }
            /// A hook blocked healing.
            26 HealingBlocked "healing_blocked" {
                /// All zero but for `requested`.
                result: HitResult,
                /// Who healed.
                source: Option<Entity>,
            }
            /// A hook kept another's ability off the entity.
            27 AbilityBlocked "ability_blocked" {
                /// The ability.
                ability: AbilityId,
                /// Its user.
                source: Option<Entity>,
            }
        }
    };
}

pub(crate) use event_table;
