//! The part of the calls that is not generated.

/// The reads that C has in a shape of its own.
#[macro_export]
macro_rules! reads_by_hand {
    () => {
        fn ask_anchor(host: &mut Host, stage: &mut Stage) -> Played {
            let hero = host.entity(stage.hero);
            let anchor = host.api().anchor(hero, stage.rules.vital("SomeVital")?)?.ok_or("no anchor")?;
            [anchor.value, anchor.since.as_secs_f64(), anchor.rate, anchor.max]
                .into_iter()
                .for_each(|number| stage.number(number));
            Ok(())
        }

        fn ask_explain(host: &mut Host, stage: &mut Stage) -> Played {
            let hero = host.entity(stage.hero);
            let why = host.api().explain(hero, stage.rules.attribute("SomeAttribute")?)?;
            [why.base, why.value, why.contributions[0].value]
                .into_iter()
                .for_each(|number| stage.number(number));
            Ok(())
        }

        fn ask_can_activate(host: &mut Host, stage: &mut Stage) -> Played {
            let hero = host.entity(stage.hero);
            for ability in ["Channel", "Spare"] {
                let refusal =
                    host.api().can_activate(hero, stage.rules.ability(ability)?.at(stage.boss)).err();
                stage.text(refusal.map_or("-".into(), |refusal| refusal.to_string()));
            }
            Ok(())
        }

        fn ask_score(host: &mut Host, stage: &mut Stage) -> Played {
            let hero = host.entity(stage.hero);
            let score = host.api().score(hero, stage.rules.ability("Spare")?.at(stage.boss))?;
            stage.number(score);
            Ok(())
        }

        fn ask_best_ability(host: &mut Host, stage: &mut Stage) -> Played {
            let (hero, boss) = (host.entity(stage.hero), host.entity(stage.boss));
            let best = host.api().best_ability(hero, Some(boss))?;
            stage.id(best.map(|(ability, _)| ability));
            Ok(())
        }

        fn ask_drain_activations(host: &mut Host, stage: &mut Stage) -> Played {
            for made in host.api().drain_activations() {
                stage.time(Some(made.time));
                stage.id(Some(made.activation.ability()));
                stage.handle(made.target.map(statblock::Entity::to_bits));
            }
            Ok(())
        }
    };
}
