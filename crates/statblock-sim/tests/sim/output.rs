//! Users' names stay text.

use crate::*;

const ODD: &str = r#"
vitals.Health = 4
attributes.Spare = 0
abilities."=1+1" = { cooldown = 9, do = [{ damage = 1 }] }
abilities."<x-b>,ü;@A1" = { cooldown = 9, do = [{ damage = 1 }] }
abilities."-x-heal" = { cooldown = 9, do = [{ heal = 1 }] }
kits.K.abilities = ["=1+1", "<x-b>,ü;@A1", "-x-heal"]
"#;

#[test]
fn names_are_not_formulas_in_csv() {
    let settings = Settings::default().sweep("attributes.Spare=-1,1".parse().unwrap());
    let csv = fight(ODD, "spawn a K\nspawn b", settings, "2").to_csv();
    assert!(csv.starts_with("\u{feff}attributes.Spare,measure,"), "{csv}");
    for row in ["\n1,damage,a,'=1+1,", "\n-1,damage,a,\"<x-b>,ü;'@A1\",", "\n1,uses,a,'-x-heal,"] {
        assert!(csv.contains(row), "no {row} in {csv}");
    }
}

#[test]
fn names_are_not_markup_in_html() {
    let swept = Settings::default().sweep("abilities.<x-b>,ü;@A1.cooldown=1,2".parse().unwrap());
    let grid = swept.clone().sweep("vitals.Health=1,2,3".parse().unwrap());
    for settings in [Settings::default(), swept, grid] {
        let html = fight(ODD, "spawn a K\nspawn b", settings, "2").to_html();
        assert!(!html.contains("<x-") && html.contains("&lt;x-b&gt;"));
    }
}

#[test]
fn enormous_damage_is_summed_and_drawn() {
    let rules = COINS.replace("10", "1e30");
    let results = fight(&rules, "spawn a Flipper\nspawn b", Settings::default(), "30");
    assert_eq!(figures(&results, "damage,a,Flip"), [1e30; 3]);
    assert_eq!(Results::from_part(&results.to_part()).unwrap(), results);
    assert!(results.to_text().contains("1.000e30 to 1.000e30") && !results.to_html().contains("NaN"));
}
