//! Completing names.

use statblock::{Layer, Rules};
use statblock_scenario::complete;

const EARLIER: &str = "spawn hero Cleric\r\nspawn gone\nspawn héra\ndespawn gone\nsave start
    hold hero Slow as mud\nactivate hero Strike as blow\n";

fn rules() -> Rules {
    let game =
        Layer::new().file("game.toml", "items.'Old Boots' = {}\nsurfaces.none = {}\nclocks = ['turn']");
    Rules::from_layers([Layer::pack("adventure").unwrap(), game]).unwrap()
}

#[test]
fn each_place_offers_what_fits_there() {
    let rules = rules();
    // `|` marks where the replacement starts.
    for (line, expected) in [
        ("|a", "activate apply at"),
        ("at 2 |a", "activate apply"),
        ("at |", ""),
        ("at 2 |rep", "repeat"),
        ("repeat 3 |e", "emit enter equip every expect explain"),
        ("repeat 3 every 2 apply hero |Slo", "Slow"),
        ("force |r", "random roll"),
        ("use |s", "squad survival"),
        ("spawn |", ""),
        ("spawn x |c", "Cleric Crate"),
        ("apply |", "hero héra"),
        ("apply |HÉ", "héra"),
        ("apply hero |s", "Shrine Slow Steady Stunned"),
        ("apply hero Slow duration=2 |", "as from= magnitude= rank= stacks= weight="),
        ("apply hero Slow from=|he", "hero"),
        ("apply hero Slow duration=|", ""),
        ("apply hero Slow as |", ""),
        ("apply hero Slow =>|im", "immune"),
        ("activate hero Strike target=hero,|", "hero héra"),
        ("damage hero 5 |f", "Fall Fire from="),
        ("cleanse hero |Status.Buff.F", "Status.Buff.Focused Status.Buff.Fortified"),
        ("equip hero |o", "\"Old Boots\""),
        ("equip hero |\"Old B", "\"Old Boots\""),
        ("stand hero |n", "\"none\" none"),
        ("tick hero |", "turn"),
        ("cross_affects |o", "off on"),
        ("remove |", "mud"),
        ("hit |", "blow"),
        ("load |", "start"),
        ("expect 1 +|h", "hero. héra."),
        ("expect 2 >|he", "hero."),
        ("print hero.|sta", "Stamina StaminaRegen Stance StatusResist stacks("),
        ("explain hero.|sta", "Stamina StaminaRegen Stance StatusResist"),
        ("print 0.|", ""),
        ("expect hero.cooldown(|'fr", "'FrostBolt'"),
        ("expect hero.max(|", "\"Health\" \"Stamina\" \"Stance\""),
        ("expect hero.count(|\"di", "\"died\""),
        ("expect hero.effects(|'Status.Buff.Fo", "'Status.Buff.Focused' 'Status.Buff.Fortified'"),
        ("expect hero.stacks('Slow', |hé", "héra"),
        ("expect hero.is(|", "hero héra"),
        ("|pri", "print priority"),
        ("priority |", "hero héra"),
        ("priority hero |St", "Strike"),
        ("priority hero Strike |", "if"),
        ("priority hero Strike if |", "hero. héra. target. time"),
        (
            "priority hero Strike if time > 2 and target.|s",
            "Stamina StaminaRegen Stance StatusResist shield( stacks( swing_time(",
        ),
        ("priority hero Strike if target.remaining(|'Slo", "'Slow'"),
        ("priority hero Strike if hero.is(|t", "target"),
        ("expect |t", ""),
        ("apply hero # a|", ""),
        ("nonsense h|", ""),
    ] {
        let found = complete(&format!("{EARLIER}{}", line.replace('|', "")), Some(&rules));
        assert_eq!(found.candidates.join(" "), expected, "{line}");
        assert!(expected.is_empty() || found.start == EARLIER.len() + line.find('|').unwrap(), "{line}");
    }
}

#[test]
fn every_query_that_is_offered_can_be_asked() {
    let (rules, head) = (rules(), "use adventure\nspawn hero Cleric\nprint hero.");
    let calls = complete(head, None).candidates;
    assert_eq!(calls.len(), 15);
    for call in calls {
        let names = complete(&format!("{head}{call}"), Some(&rules)).candidates;
        crate::assert_passes(&format!("{head}{call}{})", names[0]));
    }
}

#[test]
fn any_text_can_be_completed_at_any_point() {
    let rules = rules();
    let text =
        "at 1\u{a0}apply 'é,\" =>,=as\nexpect é.max('é', \"x\") #é\r,=\nstand hero \"\" from=,'\n\"at\" ' (.";
    for text in text.char_indices().map(|(at, _)| format!("{EARLIER}{}", &text[..at])) {
        assert!(text.is_char_boundary(complete(&text, Some(&rules)).start));
    }
}
