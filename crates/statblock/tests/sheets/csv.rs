//! Tables as people save them give the rules that clean ones do.

use std::fs;
use std::path::Path;

use statblock::{Layer, Rules};

use super::*;

#[test]
fn the_example_folder_says_what_toml_would() {
    let folder = Layer::from_path(repository("examples/sheets")).unwrap();
    assert_says([folder], &format!("vitals.Health = 'MaxHealth'\n{EXAMPLE}"));
}

#[test]
fn every_way_of_saving_gives_the_same_kits() {
    let expected = format!(
        "{STATS}kits = {{ 'Bär'.base = {{ Power = 1250.5, MoveSpeed = 0.07 }}, Imp.base.Power = -3 }}"
    );
    let clean = "Kit,Power,MoveSpeed\nBär,1250.5,0.07\nImp,-3,\n";
    let texts = [
        clean,
        "Kit;Power;MoveSpeed\r\nBär;1250,5;0,07\r\nImp;-3;\r\n",
        "Kit\tPower\tMoveSpeed\rBär\t1.250,5\t7 %\rImp\t−3",
        "Kit|Power|MoveSpeed\nBär|1'250.5|7%\nImp|-3.",
        "\u{feff}Kit,Power,MoveSpeed\nBär,\"1\u{a0}250,5\",\"0,07\"\nImp,-3,\n",
        "sep=;\nKit;Power;MoveSpeed\nBär;1,2505E+03;7e-2\nImp;-300%\n",
        " KIT , power ,move speed \n Bär\u{a0}, \"1,250.50\" , .07\nImp\u{200b},-3, \n",
        "\"kits\",\"POWER\",\"move_speed\"\n\"Bär\",\"+1250.5\",\"0.07\"\n\"Imp\",\"-3\",\"\"\n",
        "Kits,,\nBalance; third pass, for review\n,,\nKit,Power,MoveSpeed\n\nBär,1250.5,0.07\n,,\nImp,-3,\n,,\n\n",
        "\n,MoveSpeed,Power,Kit,\n,0.07,1250.5,Bär,\n,,-3,Imp,\n",
        "Kit,Notes,Power,# DPS,MoveSpeed\nBär,\"big,\n\"\"slow\"\"\",1250.5,#REF!,0.07\n,ask,,\n# Old,,9\nImp,#1,-3,,,# weak",
        "Kit,Power,MoveSpeed\nBär,1250.5,0.07\nKit,Power,MoveSpeed\nImp,-3,\n",
    ];
    let encoded = [utf16(clean, u16::to_le_bytes), utf16(clean, u16::to_be_bytes)];
    for bytes in texts.map(Vec::from).into_iter().chain(encoded) {
        println!("{}", String::from_utf8_lossy(&bytes));
        assert_says([beside_stats("Kits.CSV", bytes)], &expected);
    }
    let legacy = b"Kit;Power;MoveSpeed;Notes\nB\xe4r;1\xa0250,5;7%;\x80\nImp;\x963;";
    assert_eq!(assert_says_with_remark(beside_stats("kits.csv", legacy), &expected).code(), Some("encoding"));
}

#[test]
fn a_table_that_is_not_unicode_opens_with_a_warning() {
    let warning =
        assert_says_with_remark(Layer::from_path(input("gbk.csv")).unwrap(), "attributes.'ÉúÃü' = 100");
    assert_eq!((warning.code(), warning.cell()), (Some("encoding"), Some("A2")));
    assert!(warning.message().contains("Windows-1252") && warning.help().unwrap().contains("CSV UTF-8"));
    let allowed = Layer::new().bytes("a.csv", b"# allow: encoding\nAttribute,Base\nB\xe4r,1");
    assert_says([allowed], "attributes.'Bär' = 1");
}

#[test]
fn windows_1252_has_its_own_letters() {
    let layer = Layer::new().bytes("a.csv", b"Attribute,Base\n\x80\x8a\x9c\x9f\xff,1");
    assert_says_with_remark(layer, "attributes.'€ŠœŸÿ' = 1");
}

#[test]
fn other_numbers_settle_what_three_digits_mean() {
    for (text, power, speed) in [
        ("Kit,Power,MoveSpeed\nA,1.250,2", 1.25, 2.0),
        ("Kit;Power;MoveSpeed\nA;1.250;0.5", 1.25, 0.5),
        ("Kit;Power;MoveSpeed\nA;1.250;0,5", 1250.0, 0.5),
        ("Kit;Power;MoveSpeed\nA;1,250;0,125", 1.25, 0.125),
        ("Kit,Power,MoveSpeed\nA,\"1,250\",0.5", 1250.0, 0.5),
        ("Kit;Power;MoveSpeed\nA;1.250;1.000.000", 1250.0, 1e6),
        ("Kit;Power;MoveSpeed\nA;1,2500;1.5", 1.25, 1.5),
    ] {
        let expected = format!("{STATS}kits.A.base = {{ Power = {power}, MoveSpeed = {speed} }}");
        assert_says([beside_stats("kits.csv", text)], &expected);
    }
}

#[test]
fn curves_run_across_or_down_in_any_order_with_gaps() {
    let expected = "curves.A.points = [[-1, 3], [0.5, 4], [2, 5]]
                    curves.B = { points = [[-1, 0.1], [2, 6]], interpolation = 'step' }";
    for text in [
        "Curve;2;-1;0,5;INTERPOLATION\nA;5;3;4;\nB;6;10%;;Step",
        "Curve;A;Notes;B\n-1;3;low;10%\n0,5;4;;\n2;5;;6\ninterpolation;;;step",
    ] {
        assert_says([Layer::new().file("curves.csv", text)], expected);
    }
}

#[test]
fn a_kit_takes_lists_and_flags() {
    let rules = "effects = { Calm.duration = inf, 'On Fire'.duration = inf }\nabilities.Jump = {}\n";
    let table = "Kit,Effects,Abilities,Vitals,Auto Death\nA,Calm; On Fire,Jump,Health,No\nB,,,[],TRUE\nC,,,,";
    let kits = "[kits]
                A = { effects = ['Calm', 'On Fire'], abilities = ['Jump'], vitals = ['Health'], auto_death = false }
                B = { vitals = [], auto_death = true }
                C = {}";
    assert_says([beside_stats("kits.csv", table).file("more.toml", rules)], &format!("{STATS}{rules}{kits}"));
}

#[test]
fn an_attribute_comes_before_a_remark_and_exact_spelling_before_both() {
    let rules = "attributes = { Notes = 0, Grants = 0, HP = 0, Hp = 0 }\n";
    let layer =
        Layer::new().file("a.toml", rules).file("kits.csv", "Kit,notes,Grants,grants,Hp\nBard,7,2,Lute,3");
    let kit = "kits.Bard = { base = { Notes = 7, Grants = 2, Hp = 3 }, grants = ['Lute'] }";
    assert_says([layer], &format!("{rules}{kit}"));
}

#[test]
fn tables_layer_like_toml() {
    let layers = [
        ("kits.csv", "Kit,power,speed\nA,1,2\nB,3,4"),
        ("stats.toml", "attributes = { Power = { base = 1, min = 0 }, Speed = 2 }\nkits.A.grants = ['T']"),
        ("mod.csv", "Kit,POWER,Delete\nA,5,\nB,,yes"),
        ("caps.csv", "Attribute,Max,Final,Min\nPower,inf,\nSpeed,9,floor(value),-inf"),
    ];
    let expected = "attributes.Power = { base = 1, min = 0, max = inf }
                    attributes.Speed = { base = 2, min = -inf, max = 9, final = 'floor(value)' }
                    kits.A = { base = { Power = 5, Speed = 2 }, grants = ['T'] }";
    assert_says(layers.map(|(name, text)| Layer::new().file(name, text)), expected);
}

#[test]
fn a_folder_passes_over_the_files_of_an_open_spreadsheet() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sheets/open");
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in [("a.TSV", "Attribute\tBase\nA\t1"), ("~$a.xlsx", "owner"), (".~lock.a.csv", "owner")]
    {
        fs::write(folder.join(name), text).unwrap();
        assert_eq!(Layer::is_rule_file(&folder.join(name)), name == "a.TSV");
    }
    assert!(Rules::from_path(folder).unwrap().attribute("A").is_ok());
}

#[test]
fn damaged_tables_load_or_are_explained() {
    let folder = Layer::from_path(repository("examples/sheets")).unwrap();
    let mut loaded = 0;
    for (damaged, text) in folder.files().filter(|(name, _)| name.ends_with(".csv")) {
        let others = folder.files().filter(|(name, _)| *name != damaged);
        let others = others.fold(Layer::new(), |layer, (name, text)| layer.file(name, text));
        let outcomes = mutations(text.as_bytes(), 300)
            .map(|bytes| loads_or_explains(others.clone().bytes(damaged, bytes)));
        loaded += outcomes.filter(|&loads| loads).count();
    }
    assert!((1..900).contains(&loaded), "{loaded}");
}
