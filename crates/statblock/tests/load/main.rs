//! The loader, through its public interface.

mod builder;
#[path = "../cap/mod.rs"]
mod cap;
mod files;
mod interruptions;
mod layers;
mod limits;
mod mistakes;
mod targets;
mod templates;
mod tooltips;

use statblock::{Diagnostic, Layer, Rules, Severity};

fn layer(text: &str) -> Layer {
    Layer::new().file("rules.toml", text)
}

fn diagnostics(text: &str) -> Vec<Diagnostic> {
    Rules::check([layer(text)]).1
}

/// The one diagnostic of rules that do not load.
#[track_caller]
fn only_error(layers: impl IntoIterator<Item = Layer>) -> Diagnostic {
    let error = Rules::from_layers(layers).unwrap_err();
    let [only] = error.diagnostics() else { panic!("expected one error:\n{error}") };
    assert_eq!(only.severity(), Severity::Error);
    only.clone()
}

#[track_caller]
fn fingerprint(texts: &[&str]) -> u64 {
    Rules::from_layers(texts.iter().copied().map(layer)).unwrap().fingerprint()
}

#[test]
fn the_packs_load_without_a_remark() {
    assert_eq!(Rules::packs().collect::<Vec<_>>(), ["adventure", "squad", "survival"]);
    for pack in Rules::packs() {
        assert_eq!(Rules::check([Layer::pack(pack).unwrap()]).1, []);
    }
    let error = Rules::pack("adventur").unwrap_err();
    assert_eq!(error.diagnostics()[0].help(), Some("did you mean `adventure`?"));
}

#[test]
fn tags_exist_with_their_parents_and_twins() {
    let rules = Rules::from_toml(
        "tags = ['A.B']
         damage.types.Fire = {}
         effects.E = { status = 'S.T', on_apply = [{ emit = 'Ev' }, { damage = 1, tags = ['Hit'] }] }",
    )
    .unwrap();
    for tag in ["A", "A.B", "S.T", "Ev", "Hit", "Damage", "Damage.Fire", "Ability", "State.Dead"] {
        assert!(rules.tag(tag).is_ok() && rules.tag(&format!("Immune.{tag}")).is_ok(), "{tag}");
    }
    assert!(rules.tag("Immune.Immune.A").is_err());
    assert!(rules.cue("Cue.S.T").is_ok() && rules.cue("Cue.Status.Blocked").is_ok());
}

#[test]
fn unusual_rules_that_make_sense_load_without_a_remark() {
    for text in [
        "",
        "format = 1",
        "effects.A = {}\nabilities.A = {}\nkits.A = {}\ndamage.types.A = {}\ntags = ['A']",
        "effects.A = { period = 1 }",
        "attributes.A = 1\neffects.E.period = 'source.A'",
        "effects.E = { capture = 'live', params.pace = 1, period = 'params.pace * magnitude' }",
        "effects.A.params.chance = 1\neffects.B.on_apply = [{ apply = 'A', chance = 0.5, params.chance = 0.1 }]",
        "effects.A = { period = 1, params.chance = 1 }\nitems.I.effects = [{ effect = 'A', chance = 0.5 }]",
        "effects.A.params.to = 1\neffects.B.on_apply = [{ apply = 'A', to = 'source' }]",
        "tags = ['State.Dead']\neffects.A = { status = 'State.Dead.Ghost', removed_by = ['State.Dead'] }",
        "vitals.Health = { max = 9, depleted_tag = 'State.Dead' }",
        "effects.A = { duration = inf, on_expire = [{ damage = 1 }] }",
        "attributes.A = { min = -inf, max = inf }\nattributes.B = 'A + 1'\nvitals.V = 10",
        "attributes.A = { base = 1, max = \"2 * base('A')\" }",
        "[attributes]\n'Stärke' = 1\n'力' = 'Stärke * 2'",
        "attributes.A = 1\n[[effects.E.modifiers]]\nattribute = 'A'\nadd = 1",
        "attributes.A = 1\neffects.E = { capture = 'live', modifiers = [{ attribute = 'A', add = 'source.base(\"A\")' }] }",
        "attributes.A = 1\neffects.E.modifiers = [{ attribute = 'A', add = \"target.base('A')\", capture = 'live' }]",
        "effects.A.on_apply = [{ apply = 'A', chance = 0.5 }]",
        "effects.A = { params = { count = 1 } }\neffects.B.on_apply = [{ apply = 'A', count = 2, stacks = 2 }]",
        "effects.A = { grants = ['X'], suspended_by = ['Y'] }\neffects.B = { grants = ['Y'], suspended_by = ['X'] }",
        "effects.A = { status = 'X', grants = ['Immune.X'], blocked_by = ['X'] }",
        "cross_affects.A = { when = 'X', grants = ['X.Y'] }",
    ] {
        assert_eq!(diagnostics(text), [], "{text}");
    }
}
