//! Every key of the rules format. Checking, layering and the Rust builder are all made from this table.

/// Hands the table to the macro `$then`. A form is a kind of table:
///
/// `Name("noun") needs [keys] short "key" { method "key": shape role [Kinds] = "description"; }`
///
/// `short` is the key that a bare number or text stands for. A key that is spelt like its builder method is
/// written once. A key that takes two shapes has two rows. For the shapes, see [`Shape`](super::schema::Shape).
///
/// `role [Kinds]` tells editors what a key does with the names in it, and what those may name, the winning kind
/// first. See [`Naming`](super::naming::Naming). Tags, cues and sections need none.
macro_rules! with_forms {
    ($then:ident) => { $then! {
        Layer("rule file") {
            tags: [new_tag] defines [Event] = "Tags that exist although no definition carries, grants or emits them.";
            clocks: [text] defines [Clock] = "Clocks that the host ticks for each entity, such as turns.";
            innate: [HeldEffect] = "Effects that every entity holds.";
            attribute "attributes": (each Attribute) = "Numbers that effects modify.";
            vital "vitals": (each Vital) = "Pools that are spent and refilled.";
            roles: Roles = "Which vitals count as health and stamina.";
            effect "effects": (each Effect) = "Influences on an entity, instant or lasting.";
            ability "abilities": (each Ability) = "What entities can do.";
            kit "kits": (each Kit) = "Classes and kinds of creature.";
            item "items": (each Item) = "Holds taken by equipping.";
            area "areas": (each Area) = "Holds taken by entering.";
            surface "surfaces": (each Surface) = "Holds taken by standing on them, one at a time.";
            cross_affect "cross_affects": (each CrossAffect) = "Holds taken by having a tag.";
            damage: Damage = "The funnel that damage passes through.";
            healing: Healing = "The funnel that healing passes through.";
            curve "curves": (each Curve) = "Tables of points that formulas call.";
            function "functions": (each Function) = "Named formulas.";
            calculation "calculations": (each Calculation) = "Last steps for the number of an action or modifier.";
            group "groups": (each Group) = "Sets of modifiers that do not add up in full.";
            diminishing: (each Diminishing) = "Shorter durations for repeated effects.";
            visibility: Visibility = "What a server keeps from its clients.";
            renames: Renames = "Former names, for old saves and running worlds.";
            translation "translations": (each Translation) = "Display text in other languages, by language.";
        }

        /// A number that effects modify.
        Attribute("attribute") short "base" {
            base: formula = "Its value before modifiers; default 0. Naming other attributes makes it derived.";
            min: formula = "The least it can be.";
            max: formula = "The most it can be.";
            finish "final": formula = "A formula of `value`, applied after the modifiers and before the clamp.";
            data: {data} = "Values for the game's own use.";
        }

        /// A pool that is spent and refilled.
        Vital("vital") needs ["max"] short "max" {
            max: formula = "The size of the pool. It follows the attributes that it names.";
            regen: formula = "Change per second; negative decays. Default 0.";
            toward: formula = "A level that it moves to from either side, at the size of `regen`, and rests at.";
            regen_delay: formula = "Seconds after a change before regeneration resumes. Default 0.";
            delay_on: (one_of "change" "loss") = "Which changes restart the delay. Default `change`.";
            regen_from_empty: flag = "Whether an empty pool regenerates. Default true.";
            start: formula = "Its value at spawn: `full` (default), `empty` or a number.";
            on_max_change: (one_of "keep_fraction" "keep_value" "keep_missing")
                = "What stays the same when the maximum moves. Default `keep_fraction`.";
            depleted_tag: new_tag = "Held while the pool is empty and not rising.";
            depleted_event: new_tag gives [Event] = "Emitted when the pool falls to zero.";
            bands: [Band] = "Tags that are held within ranges of the pool.";
            on_depleted: [Action] = "Run when the pool falls to zero.";
            on_full: [Action] = "Run when the pool rises to its maximum.";
            cross_affects: flag = "Whether its own tags set off cross-affects. Default true.";
            data: {data} = "Values for the game's own use.";
        }

        /// A tag that is held while a vital is within a range.
        Band("band") needs ["tag"] {
            tag: new_tag = "The tag to hold.";
            at_least: formula = "The lower end. It follows the attributes that it names.";
            at_most: formula = "The upper end. It follows the attributes that it names.";
            fraction: flag = "Whether the ends are fractions of the maximum, rather than levels. Default true.";
        }

        /// Which vitals count as health and stamina.
        Roles("`[roles]` table") {
            health: name names [Vital] = "The vital that takes damage and healing. Default `Health`.";
            stamina: name names [Vital] = "The vital that pays for effort. Default `Stamina`.";
            time_scale: name tests [Attribute] = "An attribute that sets how fast each entity's own time runs.";
            auto_death: flag = "Whether emptied health kills. Default true.";
        }

        /// An influence on an entity, instant or lasting.
        Effect("effect") {
            status: new_tag = "The tag that identifies it, granted while it is active.";
            extends: name extends [Effect] = "The effect that it starts from.";
            extends_all "extends": [name] extends [Effect] = "Several that it starts from, each in turn.";
            is_abstract "abstract": flag = "Whether it is only there for others to extend. Default false.";
            tags: [new_tag] = "Further tags that cleanses and immunities know it by.";
            grants: [new_tag] = "Tags that its holder has while it is active.";
            blocks: [tag] = "Abilities with these tags are refused and cancelled while it is active.";
            duration: formula = "Seconds, or ticks of its clock; `inf` lasts until removed.";
            magnitude: formula = "Its strength. Default `neutral`.";
            neutral: constant = "The magnitude that does nothing. Default 0.";
            rank: formula = "Picks from its lists, unless it is given a rank. Default that of what applies or holds it, or 1.";
            param "params": {constant} defines [Param] = "Named numbers that a caller may set, with their defaults.";
            resisted_by: name tests [Attribute] = "An attribute of the target, from 0 to 1, that pulls the magnitude to neutral.";
            duration_resisted_by: name tests [Attribute] = "An attribute of the target, from 0 to 1, that shortens the duration.";
            modifiers: [Modifier] = "Changes to attributes while it is active.";
            abilities: [Grant] = "Abilities that its holder has while it is active.";
            triggers: [Trigger] = "Reactions to what happens to its holder.";
            hooks: [Hook] = "Changes to a hit, a heal, an effect or an ability on its way.";
            named_value "let": {formula} defines [NamedValue]
                = "Values that are worked out once for an application, and read by their names.";
            var "vars": {Var} defines [Var] = "Numbers that each instance remembers, read as `vars.name`.";
            shares_kills: flag = "Whether its holder's kills also run its source's `dealt_kill` triggers. Default false.";
            max_holders: formula = "On how many entities one source can have it. The oldest application ends.";
            absorb: Absorb = "Makes it a shield.";
            period: formula = "Seconds, or ticks of its clock, between pulses.";
            period_with "period": Period = "A period that follows its formula, or ends with a partial pulse.";
            pulse_on_apply: flag = "Whether a new instance also pulses at once. Default false.";
            on_apply: [Action] = "Run at every accepted application.";
            on_pulse: [Action] = "Run at every pulse.";
            on_expire: [Action] = "Run when its time is up.";
            on_remove: [Action] = "Run after an instance has ended in any way, unless its holder despawned.";
            requires: [tag] = "The target must have all of these.";
            blocked_by: [tag] = "The target must have none of these.";
            only_if "if": formula = "A condition that is checked on application.";
            suspended_by: [tag] = "It is suspended while its holder has any of these.";
            active_if: formula = "It is suspended unless this holds. It follows the attributes, tags and stacks of `target`.";
            active_while: [tag] = "It is suspended unless its holder has all of these.";
            on_resume: (one_of "keep" "restart" "pulse") = "What its pulses do after a suspension. Default `keep`.";
            removed_by: [tag] = "It ends when its holder gains any of these.";
            ends_with_source: flag = "Whether it ends when its source despawns. Default false.";
            capture: (one_of "snapshot" "live") = "Whether it reads entities once or follows them. Default `snapshot`.";
            stacking: Stacking = "What a second application does. Default `independent`.";
            clock: name names [Clock] = "What its times are counted in: a name from `clocks`, or `world`.";
            clock_of: (one_of "holder" "source") = "Whose ticks count. Default `holder`.";
            cue: cue = "A name for presentation. Default `Cue.<status>`.";
            name: text = "Its name on a HUD.";
            description: text = "Its description on a HUD.";
            tooltip: text tests [Formula] = "Text with formulas in braces, such as `Deals {hit} damage`.";
            icon: text = "Its icon on a HUD.";
            data: {data} = "Values for the game's own use.";
        }

        /// The time between an effect's pulses.
        Period("period") needs ["every"] {
            every: formula = "Seconds, or ticks of the effect's clock, between pulses.";
            capture: (one_of "snapshot" "live") = "With `live`, each pulse times the next anew. Default `snapshot`.";
            partial: flag = "Whether a last pulse runs at expiry for a part of a period. Default false.";
        }

        /// A number that each instance of an effect remembers.
        Var("var") short "start" {
            start: formula = "Its value when the instance starts. Default 0.";
            rate: formula = "Its change per second of the holder's time, fixed at the start.";
            ends_at: formula = "The instance is spent when the var reaches or passes this.";
        }

        /// A change to an attribute, or to the numbers of hits, abilities or effects, by exactly one operation.
        Modifier("modifier") {
            attribute: name changes [Attribute] = "The attribute to change.";
            of: name changes [Subject]
                = "In place of `attribute`: what to change, such as `damage`, `cost`, `duration` or `let.name`.";
            for_tags "for": [tag] = "With `of`: only what has all of these tags is changed.";
            vital: name names [Vital] = "With `of = \"cost\"`: the one pool whose cost is changed.";
            add: formula = "Added to the base.";
            increase: formula = "A percentage that sums with others: 0.25 is +25%.";
            multiply: formula = "A factor that compounds with others: 1.25 is +25%.";
            add_final: formula = "Added after the multiplications.";
            override_with "override": formula = "Replaces everything inside the clamp.";
            priority: constant = "Among overrides, the highest wins. Default 0.";
            calculation: name names [Calculation] = "A calculation that the number passes through.";
            group: name names [Group] = "A group that weighs it against its like.";
            capture: (one_of "snapshot" "live") = "Replaces the effect's `capture`.";
        }

        /// What a second application of an effect does.
        Stacking("stacking table") short "mode" {
            mode: (one_of "independent" "strongest" "merge" "refresh" "replace" "extend" "count" "ignore")
                = "The rule to follow. Default `independent`.";
            per: (one_of "target" "source") = "With `source`, each source stacks apart. Default `target`.";
            limit: formula = "The most instances (`independent`, `strongest`) or stacks (`count`).";
            restart_period: flag = "Whether reapplying restarts the pulses. Default false.";
            carry_over: formula = "For `refresh`: time left is kept, up to this share of the new duration.";
            max_duration: formula = "For `extend`: the most time that can remain.";
            restart: flag = "For `count`: whether a new stack restarts the clock. Default true.";
            deny: flag = "For `count`: whether an application past the limit is refused. Default false.";
            expire: (one_of "all" "one") = "For `count`: how many stacks go when time is up. Default `all`.";
            on_overflow: [Action] = "For `count`: run by an application past the limit.";
        }

        /// What makes an effect a shield.
        Absorb("shield") needs ["amount"] short "amount" {
            amount: formula = "The damage that it can take.";
            rate: formula = "Its change per second, never above `amount`. It is spent at 0.";
            types: [name] tests [DamageType] = "The damage types that it takes. Default all.";
            priority: constant = "The highest is spent first. Default 0.";
        }

        /// An effect's reaction to what happens to its holder.
        Trigger("trigger") needs ["on"] {
            on: name tests [Occasion Event] = "An occasion such as `damaged`, or an event tag.";
            only_if "if": formula = "A condition.";
            chance: formula = "How likely it is to run, from 0 to 1.";
            cooldown: formula = "The time before it can run again.";
            clock: name names [Clock] = "What the cooldown is counted in: a name from `clocks`, or `world`.";
            chain: flag = "Whether what other triggers cause can set it off. Default false.";
            chain_mode "chain": (one_of "once") = "With `once`, triggers can set it off unless it has led to them itself.";
            for_tags "for": [tag] = "It answers only what has all of these tags.";
            named_value "let": {formula} defines [NamedValue] = "Values that are worked out once for each run.";
            actions "do": [Action] = "What it does.";
        }

        /// An effect's change to a hit, a heal, an effect or an ability on its way.
        Hook("hook") needs ["on"] {
            on: (one_of "dealing" "incoming" "mitigated" "unshielded" "healing" "effect" "ability")
                = "The step at which it runs.";
            for_tags "for": [tag] = "It meets only what has all of these tags.";
            named_value "let": {formula} defines [NamedValue] = "Values that are worked out once for each run.";
            only_if "if": formula = "A condition.";
            chance: formula = "How likely it is to run, from 0 to 1.";
            cooldown: formula = "The time before it can run again.";
            clock: name names [Clock] = "What the cooldown is counted in: a name from `clocks`, or `world`.";
            priority: constant = "The highest runs first. Default 0.";
            add: formula = "Added to `amount`.";
            multiply: formula = "A factor for `amount`.";
            set: formula = "Replaces `amount`.";
            block: flag = "Whether it stops the thing altogether. Default false.";
            actions "do": [Action] = "Run at once, before the thing goes on.";
        }

        /// The entities that an effect links to the actor.
        Link("link") {
            holders: name tests [Effect Tag]
                = "Each living entity that holds this effect, or one under this tag, from the actor.";
            source_of: name tests [Effect Tag]
                = "The source of the actor's newest instance of this effect, or of one under this tag.";
        }

        /// One step of what an effect, ability, trigger or vital does: one verb, with its arguments.
        Action("action") {
            damage: formula = "Verb: deals this much through the funnel.";
            damage_part "damage": {formula} gives [DamageType] = "Verb: deals one hit with a part of each of these types.";
            heal: formula = "Verb: heals this much through the funnel.";
            vital: name changes [Vital] = "Verb: changes this vital, by `add`, `set` or `multiply`.";
            base: name changes [Attribute] = "Verb: changes this attribute's base for good, by `add`, `set` or `multiply`.";
            apply: name gives [Effect] = "Verb: applies this effect.";
            remove: name changes [Effect] = "Verb: removes this effect, or some of its `stacks`.";
            cooldown: name changes [Ability Tag]
                = "Verb: changes the running cooldown of this ability, or of each under this tag, by `add`, `set` or `multiply`.";
            cancel: name changes [Ability Tag] = "Verb: cancels this running ability, or each under this tag.";
            activate: name names [Ability] = "Verb: the actor uses this ability on the recipient, after this transaction.";
            free: flag = "For `activate`: it needs no grant, cost or cooldown. Default false.";
            then: [Action] = "Verb: runs these as a new transaction, after this one.";
            cleanse: tag changes [Tag] = "Verb: removes effects under this tag.";
            tag: new_tag = "Verb: adds one count of this loose tag.";
            untag: tag changes [Tag] = "Verb: takes one count of this loose tag.";
            emit: new_tag gives [Event] = "Verb: raises this gameplay event.";
            retime: name changes [Effect Tag]
                = "Verb: changes the time left of this effect, or of those under this tag, by `add`, `set` or `multiply`.";
            var: name changes [Var] = "Verb: changes this var of its own instance, by `add`, `set` or `multiply`.";
            kill: flag = "Verb: kills, as the game's command does.";
            revive: formula = "Verb: revives at this fraction of health.";
            raw: flag = "For `damage` and `heal`: whether it skips the source's side of the funnel. Default false.";
            from_party "from": (one_of "source" "target" "applier" "other" "none")
                = "For `damage`, `heal`, `apply`, `emit` and `kill`: who does it. Default `source`.";
            from_link "from": Link = "Who does it: `{ source_of = ... }`.";
            by: (one_of "source" "target" "applier" "other" "none")
                = "For `remove`, `cleanse` and `retime`: only the instances that this party applied.";
            by_link "by": Link = "Only the instances that `{ source_of = ... }` applied.";
            stacks: formula = "For `apply` and `remove`: how many. Alone, a verb: changes this instance's count.";
            damage_type "type": name gives [DamageType] = "For `damage`: its type.";
            tags: [new_tag] = "For `damage` and `heal`: tags that the hit carries.";
            param "params": {formula} gives [Param] = "For `damage` and `heal`: the hit's params. For `apply`: the effect's.";
            add: formula = "The amount to add.";
            set: formula = "The value to set.";
            multiply: formula = "The factor to multiply by.";
            magnitude: formula = "For `apply` and `emit`: the strength.";
            duration: formula = "For `apply`: replaces the effect's duration.";
            rank: formula = "For `apply` and `activate`: the rank that the effect or the ability gets.";
            count: formula = "For `cleanse`: the most effects to remove.";
            to: (one_of "target" "source" "other" "applier") = "Whom it acts on. Default `target`.";
            to_link "to": Link = "Whom it acts on: `{ holders = ... }` or `{ source_of = ... }`.";
            only_if "if": formula = "A condition.";
            chance: formula = "How likely it is to run, from 0 to 1.";
            calculation: name names [Calculation] = "A calculation that its number passes through.";
            capture: (one_of "snapshot" "live") = "Replaces the effect's `capture`.";
        }

        /// An effect in a hold, with the values that the hold gives it.
        HeldEffect("held effect") needs ["effect"] short "effect" {
            effect: name gives [Effect] = "The effect to hold.";
            magnitude: formula = "Replaces the effect's magnitude.";
            stacks: formula = "How many stacks it has.";
            rank: formula = "The rank that the effect gets.";
            param "params": {formula} gives [Param] = "The effect's params, which may also be written inline.";
        }

        /// An ability that a hold or an effect gives.
        Grant("ability grant") needs ["ability"] short "ability" {
            ability: name gives [Ability] = "The ability to give.";
            rank: constant = "The rank that the ability has.";
            param "params": {constant} gives [Param] = "The ability's params, which may also be written inline.";
        }

        /// A class or a kind of creature.
        Kit("kit") {
            base: {formula} changes [Attribute] = "Bases that replace those of the attributes.";
            extends: name extends [Kit] = "The kit that it starts from.";
            extends_all "extends": [name] extends [Kit] = "Several that it starts from, each in turn.";
            is_abstract "abstract": flag = "Whether it is only there for others to extend. Default false.";
            vitals: [name] gives [Vital] = "The vitals that it has. Default all.";
            auto_death: flag = "Replaces `auto_death` of `[roles]`.";
            effects: [HeldEffect] = "Effects that it holds.";
            grants: [new_tag] = "Tags that it gives.";
            abilities: [Grant] = "Abilities that it gives.";
            data: {data} = "Values for the game's own use.";
        }

        /// A hold that is taken by equipping.
        Item("item") {
            tooltip: text tests [Formula] = "Text with formulas in braces, such as `Heals {source.Power / 2}`.";
            effects: [HeldEffect] = "Effects that it holds.";
            modifiers: [Modifier] = "Changes to attributes while it is equipped.";
            extends: name extends [Item] = "The item that it starts from.";
            extends_all "extends": [name] extends [Item] = "Several that it starts from, each in turn.";
            is_abstract "abstract": flag = "Whether it is only there for others to extend. Default false.";
            grants: [new_tag] = "Tags that it gives.";
            abilities: [Grant] = "Abilities that it gives.";
            data: {data} = "Values for the game's own use.";
        }

        /// A hold that is taken by entering.
        Area("area") {
            affects: [tag] = "It takes hold of entities with any of these. Default everyone.";
            extends: name extends [Area] = "The area that it starts from.";
            extends_all "extends": [name] extends [Area] = "Several that it starts from, each in turn.";
            is_abstract "abstract": flag = "Whether it is only there for others to extend. Default false.";
            effects: [HeldEffect] = "Effects that it holds.";
            grants: [new_tag] = "Tags that it gives.";
            abilities: [Grant] = "Abilities that it gives.";
            data: {data} = "Values for the game's own use.";
        }

        /// A hold that is taken by standing on it.
        Surface("surface") {
            effects: [HeldEffect] = "Effects that it holds.";
            extends: name extends [Surface] = "The surface that it starts from.";
            extends_all "extends": [name] extends [Surface] = "Several that it starts from, each in turn.";
            is_abstract "abstract": flag = "Whether it is only there for others to extend. Default false.";
            grants: [new_tag] = "Tags that it gives.";
            abilities: [Grant] = "Abilities that it gives.";
            data: {data} = "Values for the game's own use.";
        }

        /// A hold that is taken by having a tag.
        CrossAffect("cross-affect") needs ["when"] {
            when: tag = "It is held while the entity has exactly this tag.";
            descendants: flag = "Whether tags below `when` count too. Default false.";
            effects: [HeldEffect] = "Effects that it holds.";
            grants: [new_tag] = "Tags that it gives.";
            abilities: [Grant] = "Abilities that it gives.";
            data: {data} = "Values for the game's own use.";
        }

        /// Something that an entity can do.
        Ability("ability") {
            tags: [new_tag] = "Tags that describe it, besides `Ability`.";
            extends: name extends [Ability] = "The ability that it starts from.";
            extends_all "extends": [name] extends [Ability] = "Several that it starts from, each in turn.";
            is_abstract "abstract": flag = "Whether it is only there for others to extend. Default false.";
            param "params": {constant} defines [Param] = "Named numbers that a grant may set, with their defaults.";
            named_value "let": {formula} defines [NamedValue]
                = "Values that are worked out once for an activation, and read by their names.";
            rank: formula = "Picks from its lists, unless its grant or its use gives a rank. Default 1.";
            cost "costs": {formula} changes [Vital] = "What it takes from each vital.";
            cooldown: formula = "The time for one charge to return.";
            cooldown_group: text = "Abilities of one group share a cooldown.";
            charges: formula = "How many uses it stores. Default 1.";
            clock: name names [Clock] = "What the cooldown is counted in: a name from `clocks`, or `world`.";
            requires: [tag] = "The user must have all of these.";
            blocked_by: [tag] = "The user must have none of these.";
            target: (one_of "self" "required" "optional")
                = "Whom it can be aimed at. Unset, the user is the target if there is no other.";
            pay_at: (one_of "start" "finish") = "When its costs are paid. Default `start`.";
            cooldown_from: (one_of "start" "end" "finish") = "When its cooldown begins. Default `start`.";
            recast: (one_of "refuse" "restart") = "What using it does while it runs. Default `refuse`.";
            active_clock: name names [Clock] = "What `active` and `timeline` are counted in: a name from `clocks`, or `world`.";
            timeline: [TimelineEntry] = "Actions at times after its start, while it runs.";
            ends_with_target: flag = "Whether it is cancelled when its last target dies or despawns. Default false.";
            target_requires: [tag] = "Each target must have all of these.";
            only_if "if": formula = "A condition that is checked for each target.";
            actions "do": [Action] = "Run on activation.";
            active: formula = "Seconds for which it keeps running; may be `inf`.";
            grants: [new_tag] = "Tags that its user has while it runs.";
            effects: [HeldEffect] = "Effects held on its user while it runs.";
            target_effects: [HeldEffect] = "Effects held on each target while it runs.";
            blocks: [tag] = "Abilities with these tags are busy while it runs.";
            cancels: [tag] = "Running abilities with these tags end when it is activated.";
            cancelled_by: [tag] = "It ends when its user gains any of these.";
            on_end: [Action] = "Run when its `active` time is up.";
            on_cancel: [Action] = "Run when it ends early.";
            on_hit: [Action] = "Run when the host reports a hit.";
            on_event: tag tests [Event] = "This event activates it.";
            gates: [Gate] = "Levels of vitals that it needs.";
            scorers: [Scorer] = "How desirable it is, by the levels of vitals.";
            weight: formula = "Scales its score. Default 1.";
            cue: cue = "A name for presentation.";
            name: text = "Its name on a HUD.";
            description: text = "Its description on a HUD.";
            tooltip: text tests [Formula] = "Text with formulas in braces, such as `Deals {hit} damage`.";
            icon: text = "Its icon on a HUD.";
            data: {data} = "Values for the game's own use.";
        }

        /// Actions at a time after an ability's start.
        TimelineEntry("timeline entry") needs ["at"] {
            at: formula = "Seconds, or ticks of `active_clock`, after the start.";
            actions "do": [Action] = "What happens then.";
        }

        /// A level of a vital that an ability needs.
        Gate("gate") {
            vital: name tests [Vital] = "The vital to look at.";
            role: (one_of "health" "stamina") = "The role to look at, in place of `vital`.";
            min: formula = "The least it may be.";
            max: formula = "The most it may be.";
            fraction: flag = "Whether the bounds are fractions of the maximum. Default false.";
        }

        /// How desirable an ability is, by the level of a vital.
        Scorer("scorer") {
            vital: name tests [Vital] = "The vital to look at.";
            role: (one_of "health" "stamina") = "The role to look at, in place of `vital`.";
            range: [constant] = "Four levels: score 0, 1 from here, 1 up to here, 0 again.";
            exponent: constant = "Bends the two ramps. Default 1.";
            fraction: flag = "Whether the levels are fractions of the maximum. Default true.";
        }

        /// The funnel that damage passes through.
        Damage("`[damage]` table") {
            outgoing: formula = "The attacker's step, a formula of `amount`.";
            param "params": {constant} defines [Param] = "Named numbers that a hit carries, with their defaults.";
            damage_type "types": (each DamageType) = "The types of damage.";
            conversions: [Conversion] = "What turns one type into another, in this order.";
        }

        /// Damage of one type that becomes, or adds, another.
        Conversion("conversion") needs ["from", "to"] {
            from_type "from": name tests [DamageType] = "The type that is converted.";
            to_type "to": name gives [DamageType] = "The type that it becomes.";
            share: formula = "The fraction that changes its type. Default 0.";
            extra: formula = "The fraction that is added as the other type. Default 0.";
        }

        /// One of the pools that a type of damage drains in turn.
        DrainedVital("drained vital") needs ["vital"] short "vital" {
            vital: name changes [Vital] = "The pool.";
            factor: constant = "What the pool loses for each point of damage. Default 1.";
        }

        /// A type of damage.
        DamageType("damage type") {
            outgoing: formula = "Replaces `outgoing` of `[damage]`.";
            mitigation: formula = "The defender's step, a formula of `amount`.";
            shields: flag = "Whether shields absorb it. Default true.";
            vital: name changes [Vital] = "The vital that it drains. Default the health role's.";
            vitals: [DrainedVital] = "In place of `vital`: the pools that it drains, each in turn.";
            data: {data} = "Values for the game's own use.";
        }

        /// The funnel that healing passes through.
        Healing("`[healing]` table") {
            formula: formula = "A formula of `amount`.";
        }

        /// A table of points that formulas call like a function.
        Curve("curve") needs ["points"] {
            points: [[constant]] = "Pairs of x and y, with rising x.";
            interpolation: (one_of "linear" "step") = "How it runs between points. Default `linear`.";
            data: {data} = "Values for the game's own use.";
        }

        /// A named formula.
        Function("function") needs ["formula"] short "formula" {
            args: [text] defines [Argument] = "The names of its arguments.";
            formula: formula = "Its result. Other bare names belong to the entity that it is called on.";
            data: {data} = "Values for the game's own use.";
        }

        /// A last step for the number of an action or a modifier.
        Calculation("calculation") {
            scale: constant = "Multiplies `input`. Default 1.";
            bias: constant = "Added after `scale`. Default 0.";
            formula: formula = "A formula of `input`, in place of `scale` and `bias`.";
            native: flag = "Whether the host's code gives the result.";
            captures: [name] tests [Attribute Vital]
                = "For a native one: the source's attributes and vitals that a snapshot keeps.";
            reject_if: formula = "A condition that fails the whole transaction.";
            reason: text = "What the error says when `reject_if` holds.";
            data: {data} = "Values for the game's own use.";
        }

        /// A set of modifiers that do not add up in full.
        Group("group") needs ["weights"] {
            weights: [constant] = "The share that counts of the strongest modifier, the next, and so on.";
            data: {data} = "Values for the game's own use.";
        }

        /// Shorter durations for repeated effects.
        Diminishing("diminishing table") needs ["tags", "factors"] {
            tags: [tag] = "It covers effects under any of these.";
            factors: [constant] = "Scales the first duration, the second, and so on. The last repeats.";
            reset: constant = "Seconds after the last such effect ends until the count starts over. Default 0.";
            data: {data} = "Values for the game's own use.";
        }

        /// Who may learn of each thing in a networked game: everyone, the entity's owner, or only the server.
        Visibility("`[visibility]` table") {
            attribute "attributes": {(one_of "public" "owner" "server")} names [Attribute]
                = "Who sees each attribute. Default `public`.";
            vital "vitals": {(one_of "public" "owner" "server")} names [Vital]
                = "Who sees each vital, with its band and depleted tags. Default `public`.";
            effect "effects": {(one_of "public" "owner" "server")} names [Effect]
                = "Who sees each effect, with its status and cue. Default `public` with a status, else `owner`.";
            ability "abilities": {(one_of "public" "owner" "server")} names [Ability]
                = "Who sees each ability's grant, use and cooldown. Default `owner`. A mark also covers its cue.";
            tag "tags": {(one_of "public" "owner" "server")} names [Tag]
                = "Who sees each tag and those below it. Default `public`.";
            cue "cues": {(one_of "public" "owner" "server")} names [Cue] = "Who sees each cue. Default `public`.";
        }

        /// The display text of definitions in one language.
        Translation("translation") {
            ability "abilities": {Texts} names [Ability] = "The text of each ability.";
            effect "effects": {Texts} names [Effect] = "The text of each effect.";
            item "items": {Texts} names [Item] = "The text of each item.";
        }

        /// The display text of one definition in one language.
        Texts("translated text") {
            name: text = "Its name on a HUD.";
            description: text = "Its description on a HUD.";
            tooltip: text tests [Formula] = "Its tooltip, with the same formulas in braces as the original.";
        }

        /// Former names, each with the name that replaced it.
        Renames("`[renames]` table") {
            attribute "attributes": {name} names [Attribute] = "Former names of attributes.";
            vital "vitals": {name} names [Vital] = "Former names of vitals.";
            tag "tags": {name} names [Tag] = "Former names of tags.";
            effect "effects": {name} names [Effect] = "Former names of effects.";
            ability "abilities": {name} names [Ability] = "Former names of abilities.";
            kit "kits": {name} names [Kit] = "Former names of kits.";
            item "items": {name} names [Item] = "Former names of items.";
            area "areas": {name} names [Area] = "Former names of areas.";
            surface "surfaces": {name} names [Surface] = "Former names of surfaces.";
            cross_affect "cross_affects": {name} names [CrossAffect] = "Former names of cross-affects.";
            damage_type "damage_types": {name} names [DamageType] = "Former names of damage types.";
            param "params": {name} names [Param] = "Former names of params.";
            clock "clocks": {name} names [Clock] = "Former names of clocks.";
            cue "cues": {name} names [Cue] = "Former names of cues.";
            curve "curves": {name} names [Curve] = "Former names of curves.";
            function "functions": {name} names [Function] = "Former names of functions.";
            calculation "calculations": {name} names [Calculation] = "Former names of calculations.";
            group "groups": {name} names [Group] = "Former names of groups.";
            diminishing: {name} names [Diminishing] = "Former names of diminishing tables.";
        }
    }};
}

/// The spelling of a key in the table.
macro_rules! key_name {
    ($method:ident) => {
        stringify!($method)
    };
    ($method:ident $key:literal) => {
        $key
    };
}

pub(crate) use key_name;
pub(crate) use with_forms;

macro_rules! verbs {
    ($($verb:ident $name:literal $arguments:tt;)*) => {
        /// What an action does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Verb {
            $($verb),*
        }

        impl Verb {
            pub const ALL: &[Self] = &[$(Self::$verb),*];

            /// Its key in an action.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$verb => $name),*
                }
            }

            /// The other keys that it takes, apart from [`ANY_VERB`].
            pub fn arguments(self) -> &'static [&'static str] {
                match self {
                    $(Self::$verb => &$arguments),*
                }
            }
        }
    };
}

// If an action has the keys of several verbs, the first in this list is its verb.
verbs! {
    Apply "apply" ["from", "magnitude", "duration", "stacks", "rank", "params", "calculation"];
    Damage "damage" ["from", "raw", "type", "tags", "params", "calculation"];
    Heal "heal" ["from", "raw", "tags", "params", "calculation"];
    Vital "vital" ["add", "set", "multiply", "calculation"];
    Base "base" ["add", "set", "multiply", "calculation"];
    Remove "remove" ["by", "stacks", "calculation"];
    Cooldown "cooldown" ["add", "set", "multiply", "calculation"];
    Cancel "cancel" [];
    Activate "activate" ["free", "rank"];
    Then "then" [];
    Cleanse "cleanse" ["by", "count", "calculation"];
    Tag "tag" [];
    Untag "untag" [];
    Emit "emit" ["from", "magnitude", "calculation"];
    Retime "retime" ["add", "set", "multiply", "by", "calculation"];
    Var "var" ["add", "set", "multiply", "calculation"];
    Kill "kill" ["from"];
    Revive "revive" ["calculation"];
    Stacks "stacks" ["calculation"];
}

/// The keys that go with any verb.
pub(crate) const ANY_VERB: [&str; 4] = ["to", "if", "chance", "capture"];
