//! The optional values of commands and reads: the builder methods of the types in `api/command/arguments.rs`.
//!
//! Only `statblock-bindgen` reads these rows. `#[base]` marks what a value of the type starts from, `#[many]` a
//! method that adds to a list, and `#[name]` what other languages call the option, if not as the method.
//! `With<T>` stands for every `With`. A method without arguments is a switch.

#[expect(unused_macros, reason = "the generator reads the rows as text")]
macro_rules! option_table {
    ($expand:ident) => {
        $expand! {
            impl With<T> {
                /// Who it comes from: `source` in formulas, and the one who gets the credit.
                fn source(source: Entity);
                /// Its strength, before resistance. On a hold, that of every effect in it.
                fn magnitude(magnitude: f64);
                /// Its rank, in place of the one that the rules give. On a hold, that of every effect in it.
                fn rank(rank: f64);
                /// Values for params that the rules declare.
                #[many] #[name(params)] fn param(param: ParamId, value: f64);
                /// Where it came from, for native calculations.
                fn origin(origin: [f64; 3]);
                /// What it hit, for native calculations.
                fn hit_data(hit_data: HitData);
            }

            impl With<EffectId> {
                /// How long it lasts, before resistance; on a named clock a second is a tick.
                fn duration(duration: Duration);
                /// How many stacks it brings; at least 1.
                fn stacks(stacks: u32);
                /// What its events say that it came from, if not the world.
                fn source_kind(kind: SourceKind);
            }

            impl Hit {
                #[base] fn from(amount: f64);
                /// Damage without a type skips mitigation. Healing has none.
                #[name(r#type)] fn damage_type(damage_type: DamageTypeId);
                /// Further parts of one hit, each of a type.
                #[many] #[name(parts)] fn part(damage_type: DamageTypeId, amount: f64);
                /// Skips the source's side, for an amount that is passed on.
                fn raw();
                /// Who deals it.
                fn source(source: Entity);
                /// Tags for `event.has(..)`.
                #[many] #[name(tags)] fn tag(tag: TagId);
                /// Values for params that `[damage]` declares.
                #[many] #[name(params)] fn param(param: ParamId, value: f64);
                /// Where it came from, for native calculations.
                fn origin(origin: [f64; 3]);
                /// What it hit, for native calculations.
                fn hit_data(hit_data: HitData);
            }

            impl Aim {
                #[base] fn from(ability: AbilityId);
                /// Its first target. Without one, the ability aims at its user.
                #[name(target)] fn at(target: Entity);
                /// Further targets. The cost is paid once, and each action aimed at the target runs for each.
                #[many] #[name(targets)] fn at(target: Entity);
                /// The rank of this use, in place of the one that the grant or the rules give.
                fn rank(rank: f64);
                /// Where it came from, for native calculations.
                fn origin(origin: [f64; 3]);
                /// What it hit, for native calculations.
                fn hit_data(hit_data: HitData);
            }

            impl Activation {
                #[base] fn from(activation: Activation);
                /// Where it came from, for native calculations.
                fn origin(origin: [f64; 3]);
                /// What it hit, for native calculations.
                fn hit_data(hit_data: HitData);
            }
        }
    };
}
