//! Commands and spellings that the cases do not reach.

use std::path::Path;

use statblock::Layer;
use statblock_scenario::{Case, Disk, Files, Line, Options, RowKind, Session, Timeline, decode};

use crate::{assert_none, assert_passes, failures, page, rows};

#[test]
fn numbers_that_make_no_sense_are_invalid() {
    assert_passes(
        "use adventure
         spawn a
         apply a Slow magnitude=nan => invalid
         apply a Slow duration=-1 => invalid
         apply a Slow duration=NaN => invalid
         apply a Slow stacks=0 => invalid
         apply a Slow stacks=1.5 => invalid
         cleanse a Status count=-1 => invalid
         damage a inf => invalid
         drain a Health -1 => invalid
         timescale a -1 => invalid
         expect a.count('status_applied', 'Slow') == 0 and a.Health == 100",
    );
}

#[test]
fn an_infinite_duration_lasts_until_removed() {
    assert_passes(
        "use adventure
         spawn a
         apply a Slow duration=inf as slow
         at 1e9 expect a.MoveSpeed == 0.6
         remove slow
         expect a.MoveSpeed == 1",
    );
}

#[test]
fn every_hold_takes_a_source_a_magnitude_and_params() {
    let rules = "attributes.Power = 1
        effects.Boost = { params = { k = 0 }, modifiers = [{ attribute = 'Power', add = 'magnitude * params.k * source.Power' }] }
        kits.Strong.base.Power = 10
        kits.X.effects = ['Boost']
        items.X.effects = ['Boost']
        areas.X.effects = ['Boost']
        surfaces.X.effects = ['Boost']";
    for hold in ["hold a Boost", "kit a X", "equip a X", "enter a X", "stand a X"] {
        let scenario = format!(
            "spawn giant Strong\nspawn a\n{hold} from=giant magnitude=2 k=3 as held
             expect a.Power == 61\nremove held\nexpect a.Power == 1
             spawn b X from=giant magnitude=2 k=3\nexpect b.Power == 61"
        );
        assert_none(&failures("test.md", &page(rules, &scenario)));
    }
}

#[test]
fn the_despawned_are_stale_but_keep_their_counts() {
    assert_passes(
        "use adventure
         spawn a
         apply a Shrine as shrine
         remove shrine => stale
         apply a Haste
         despawn a
         expect a.MoveSpeed => stale
         explain a.Health => stale
         expect a.count('status_removed', 'Haste') == 1
         spawn a
         expect a.count('status_removed') == 0",
    );
}

#[test]
fn emit_kill_and_cancel_reach_the_world() {
    assert_passes(
        "use adventure
         spawn a Cleric
         spawn b
         emit a Event.GuardBreak from=b magnitude=2
         activate a Dodge
         cancel a Dodge => 1
         cancel a Dodge => 0
         kill a from=b
         revive a
         print a.count('emitted') + a.count('died') + a.Health => 102",
    );
}

#[test]
fn a_later_seed_starts_the_rolls_again() {
    let rules = "attributes.N = 0\neffects.Roll.on_apply = [{ base = 'N', set = 'roll(1, 1000000)' }]";
    let scenario = "seed 5\nspawn a\nspawn b\nspawn c\napply a Roll\napply b Roll\nseed 5\napply c Roll
        expect a.N == c.N and a.N != b.N";
    let options = Options::default().step("1".parse().unwrap());
    assert_none(&crate::failures_with("test.md", &page(rules, scenario), options));
}

#[test]
fn quotes_spaces_and_scripts_are_ordinary() {
    let rules = "attributes.'Stärke' = 1
        effects.'Sword #1'.modifiers = [{ attribute = 'Stärke', add = 'magnitude' }]";
    let scenario = "spawn 勇者# a comment
        \tapply\t勇者 \"Sword #1\" magnitude = 2 # it's a comment => immune
        expect 勇者.stacks('Sword #1') == 1 and 勇者.Stärke == 3 # and \"this";
    assert_none(&failures("test.md", &page(rules, scenario)));
}

#[test]
fn files_decode_as_windows_saves_them() {
    let text = "\u{FEFF}use adventure\r\nspawn é\r\nexpect é.Health == 100\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big] {
        assert_passes(&decode(bytes).unwrap());
    }
    assert!(decode(b"spawn a\nspawn \xE9").unwrap_err().to_string().contains("line 2"));
    assert!(decode(&little[..little.len() - 1]).is_err() && decode(&little[2..]).is_err());
}

#[test]
fn paths_go_through_the_host_and_start_at_the_scenario() {
    struct Tabs;
    impl Files for Tabs {
        fn layer(&self, path: &Path) -> Result<Layer, String> {
            assert_eq!(path, Path::new("game/rules/my rules.toml"));
            Ok(Layer::new().file("tab", "attributes.Power = 7"))
        }
    }
    let cases =
        Case::parse("game/test.scenario", "use \"rules\\my rules.toml\"\nspawn a\nexpect a.Power == 7");
    assert_none(cases[0].run(&Tabs, Options::default(), &mut |_| {}).failures());
}

#[test]
fn a_session_goes_on_after_a_mistake() {
    let mut session = Session::new(&Disk, Options::default());
    let lines = [
        "use adventure",
        "spawn a",
        "apply a Slow as s",
        "apply a Slwo as s",
        "remove s",
        "expect a.MoveSpeed == 1",
    ];
    let results = lines.map(|text| session.run(&Line::new("console", 1, text), &mut |_| {}).is_ok());
    assert_eq!(results, [true, true, true, false, true, true]);
}

#[test]
fn the_timeline_leaves_noise_out_unless_asked() {
    let text = "use adventure\nspawn a\nspawn b\napply a Haste from=b";
    let events = |timeline| -> Vec<String> {
        let rows = rows("test.scenario", text, timeline).into_iter();
        rows.filter(|row| row.kind == RowKind::Event).map(|row| row.text).collect()
    };
    assert_eq!(events(Timeline::default()), ["gains Haste 1.3 for 5s from b", "MoveSpeed 1 → 1.3"]);
    assert!(events(Timeline::complete()).contains(&"Cue.Status.Buff.Haste starts".to_owned()));
}

#[test]
fn a_vital_is_explained_by_its_anchor() {
    let text = "use adventure\nspawn a\nat 2 drain a Stamina 50\nat 4 explain a.Stamina";
    let explanation = rows("test.scenario", text, Timeline::default()).pop().unwrap().text;
    assert_eq!(explanation, "a.Stamina = 60 of 100\n  anchored at 50, moving +10 a second from 3s");
}
