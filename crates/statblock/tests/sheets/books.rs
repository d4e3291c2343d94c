//! Tables of abilities, effects, items and translations.

use statblock::{Layer, Rules};

use super::*;

#[track_caller]
fn says(csv: &str, toml: &str) {
    assert_says([beside_stats("t.csv", csv)], &format!("{STATS}{toml}"));
}

#[test]
fn any_key_that_fits_a_cell_can_be_a_column() {
    says(
        "Ability,Name,Description,Target,Tags,COSTS.health,let.hit,Params . aim,data.fx.sound,data.loud,data.at,Cooldown Group,Notes
         Zap,1-2,\"Two\r\nlines\",Required,\"[A, 'B']\",5,source.Power * 2,0.5,zap.ogg,TRUE,\"[1, far]\",7,why",
        "[abilities.Zap]
         name = '1-2'
         description = \"Two\\nlines\"
         target = 'required'
         tags = ['A', 'B']
         costs.Health = 5
         let.hit = 'source.Power * 2'
         params.aim = 0.5
         data = { fx.sound = 'zap.ogg', loud = true, at = [1, 'far'] }
         cooldown_group = '7'",
    );
    says(
        "Effects;stacking.Limit;Stacking;period.partial;Period;Absorb;vars.left;vars.left.rate;Duration
         Rot;3;Count;yes;[1, 2];10/20/30;5;-1;inf",
        "[effects.Rot]
         stacking = { mode = 'count', limit = 3 }
         period = { every = [1, 2], partial = true }
         absorb = [10, 20, 30]
         vars.left = { start = 5, rate = -1 }
         duration = inf",
    );
}

#[test]
fn an_attribute_of_an_item_adds_whatever_the_order_of_the_columns() {
    let toml = "items.Rag = {}
        items.Kit.modifiers = [{ attribute = 'MoveSpeed', add = -0.1 }, { attribute = 'Power', add = 5 }]";
    says("Item,Power,Move Speed,Description\nKit,5,-10%,For repairs\nRag,,,", toml);
    says("move_speed,Item,POWER\n-0.1,Kit,5\n,Rag,", toml);
}

#[test]
fn a_row_extends_a_template_and_spells_its_names_as_the_template_does() {
    let template = "abilities.Spell = { abstract = true, let.ratio = 0, data.range = 1, cooldown = 'ratio' }";
    let layer =
        beside_stats("t.csv", "Ability,Extends,Let.Ratio,DATA.RANGE\nZap,Spell,2,3").file("t.toml", template);
    assert_says(
        [layer],
        &format!("{STATS}abilities.Zap = {{ let.ratio = 2, data.range = 3, cooldown = 'ratio' }}"),
    );
}

#[test]
fn a_list_by_rank_is_read_as_people_type_it() {
    for (cell, list) in [
        ("[9, 8, 7]", "[9, 8, 7]"),
        ("[9,8,7]", "[9, 8, 7]"),
        ("[ 9; 8; 7; ]", "[9, 8, 7]"),
        ("[9/8]", "[9, 8]"),
        ("[9]", "[9]"),
        ("9/8/7", "[9, 8, 7]"),
        ("12 / 11 / 10", "[12, 11, 10]"),
        ("0/5/10", "[0, 5, 10]"),
        ("1000/1500/2000", "[1000, 1500, 2000]"),
        ("9, 8", "[9, 8]"),
        ("80, 120, 160", "[80, 120, 160]"),
        ("9;8;7", "[9, 8, 7]"),
        ("9\n8", "[9, 8]"),
        ("1,5/2/2,5", "[1.5, 2, 2.5]"),
        ("[1,5; 2,5]", "[1.5, 2.5]"),
        ("1.125/1.25/2", "[1.125, 1.25, 2]"),
        ("[1.125, 2.250]", "[1.125, 2.25]"),
        ("0/10%/20 %", "[0, 0.1, 0.2]"),
        ("[1, max(1, 2), 'rank * 2']", "[1, 'max(1, 2)', 'rank * 2']"),
        ("(9/8)", "'(9/8)'"),
        ("source.Power / 2 / 3", "'source.Power / 2 / 3'"),
        ("max(1, 2)", "'max(1, 2)'"),
        ("9999999", "9999999"),
    ] {
        let toml = format!("abilities.A = {{ let.x = {list}, cooldown = 0.5 }}");
        says(&format!("Ability,let.x,Cooldown\nA,\"{cell}\",0.5"), &toml);
        says(&format!("Ability;let.x;Cooldown\nA;\"{cell}\";0,5"), &toml);
    }
    says("Ability;Cooldown\nA;9,8,7", "abilities.A.cooldown = [9, 8, 7]");
    says("Ability;Cooldown\nA;1,000,000", "abilities.A.cooldown = 1e6");
    says("Ability;Cooldown\nA;9,8", "abilities.A.cooldown = 9.8");
}

#[test]
fn what_may_be_a_mangled_list_is_never_read_in_silence() {
    for (cell, message) in [
        ("09/08/07", "a date"),
        ("9/8/2007", "a date"),
        ("2009/8/7", "a date"),
        ("2007-09-08", "a date"),
        ("09.08.2007", "a date"),
        ("9/8/2007 0:00", "a date"),
        ("9-8-7", "a date"),
        ("8-Sep", "unknown name"),
        ("9/8", "a division"),
        ("80,120,160", "one large number"),
        ("80120160", "took for one number"),
        ("80.120.160", "took for one number"),
        ("100 200 300", "took for one number"),
        ("1,5, 2,5", "numbers with commas"),
        ("[1,5, 2,5]", "numbers with commas"),
        ("[1,000,2,000]", "numbers with commas"),
        ("10/20/30%", "percentages"),
        ("1.250/2.500/3.750", "could be 1.25 or 1250"),
        ("80/120/160 + source.Power", "two divisions"),
        ("[9,, 7]", "a gap"),
        ("[]", "from 1 to 1000 entries"),
    ] {
        let (_, found) = Rules::check([beside_stats("t.csv", format!("Ability;let.x\nA;{cell}"))]);
        assert!(found.len() == 1 && found[0].message().contains(message), "{cell}: {found:?}");
        assert_eq!(found[0].cell(), Some("B2"));
    }
    for other in ["9,8,7", "1.5"] {
        let error = only_diagnostic(beside_stats("t.csv", format!("Ability;let.x\nA;9,8\nB;{other}")));
        assert_eq!(error.message(), "`9,8` could be a list or one number");
    }
}

#[test]
fn errors_name_the_cell() {
    for (text, cell, message) in [
        ("Ability,Damage\nA,1", "B1", "unknown heading `Damage`"),
        ("Ability,Health\nA,1", "B1", "`Health` is a vital"),
        ("Item,Health\nA,1", "B1", "`Health` is a vital, and an item adds to attributes"),
        ("Ability,Costs\nA,1", "B1", "`costs` is a table"),
        ("Ability,costs.Helth\nA,1\nB,2", "B1", "unknown vital `Helth`"),
        ("Ability,Do\nA,x", "B1", "`do` does not fit in a cell"),
        ("Effect,stacking.on_overflow\nA,x", "B1", "`stacking.on_overflow` does not fit in a cell"),
        ("Effect,stacking.limt\nA,1", "B1", "unknown key `limt`"),
        ("Effect,let.a.b\nA,1", "B1", "unknown heading `let.a.b`"),
        ("Effect,let.x,LET.x\nA,1,2", "C1", "`LET.x` repeats the heading in B1"),
        ("Item,data.a,data.a.b\nA,1,2", "C2", "`data.a` has a value, so it cannot have keys too"),
        (
            "Item,data.price\nA,1\nB,2\nC,3 gold\nD,4\nE,'free'",
            "B4",
            "`3 gold` is read as text, and most of its column is numbers",
        ),
        ("Item,Extends\nA,Gone", "B2", "unknown item `Gone`"),
        ("Item,Power\nA,Gone", "B2", "unknown name `Gone`"),
        ("Effect,Neutral\nA,1/2/3", "B2", "expected a number for `neutral`, found a list"),
        ("Ability,Cooldown,Name\nA,9,8,7,\nB,1,", "B2", "this row has more cells than the header"),
        ("Ability,Name\nA,x\nEffect,Name", "A3", "`Effect` begins a second table"),
        ("Translation,de\nabilities.A,x", "A2", "`abilities.A` names no text"),
    ] {
        let (_, found) = Rules::check([beside_stats("t.csv", text)]);
        let found: Vec<_> = found.iter().map(|found| (found.cell(), found.message())).collect();
        assert_eq!(found[0], (Some(cell), message), "{text}");
        // The cells that have been pushed aside have no heading.
        assert_eq!(found.len(), if message.contains("more cells") { 2 } else { 1 }, "{found:?}");
    }
}

#[test]
fn tables_of_the_first_release_keep_their_meaning() {
    says("Kits,Effects,Power\nItem,,1\nAbility,,2", "kits = { Item.base.Power = 1, Ability.base.Power = 2 }");
    says("Item,balance\nKit,Power,MoveSpeed\nA,1,", "kits.A.base.Power = 1");
    let layer = Layer::new().file("a.toml", "attributes.Abstract = 0").file("b.csv", "Kit,abstract\nA,1");
    assert_says([layer], "attributes.Abstract = 0\nkits.A.base.Abstract = 1");
}

#[test]
fn a_language_gathers_its_texts_from_sheets_and_toml() {
    let rules = "abilities.'Big.Zap' = { name = 'Zap', tooltip = '{1} damage' }\neffects.Rot.name = 'Rot'\n";
    let layer = Layer::new()
        .file("a.toml", format!("{rules}translations.de.effects.Rot.name = 'Moder'"))
        .file("b.csv", "Translation,de,# en,fr,Notes\nabilities.Big.Zap.name,Blitz,Zap,,x\nAbilities.Big.Zap.Tooltip,{1} Schaden,,1/2");
    let (loaded, found) = Rules::check([layer.clone()]);
    let texts = "[translations]
        de = { effects.Rot.name = 'Moder', abilities.'Big.Zap' = { name = 'Blitz', tooltip = '{1} Schaden' } }
        fr.abilities.'Big.Zap'.tooltip = '1/2'";
    assert_eq!(loaded.unwrap().to_toml(), Rules::from_toml(&format!("{rules}{texts}")).unwrap().to_toml());
    assert_eq!(
        found.iter().map(|found| (found.code(), found.cell())).collect::<Vec<_>>(),
        [(Some("placeholders"), Some("D3"))]
    );

    let twice =
        Rules::from_layers([layer.file("c.csv", "Translation,de\neffects.Rot.name,Schimmel")]).unwrap_err();
    assert!(twice.to_string().contains("c.csv:B2: error: `name` is defined twice"), "{twice}");
}

#[test]
fn damaged_books_load_or_are_explained() {
    let book = "Ability,Extends,Cooldown,costs.Health,let.x,data.a.b,Tooltip\nA,,9/8/7,\"[1, 2]\",10%,\"1,5\",{x}\nB,A,1,,,[],";
    let loaded =
        mutations(book.as_bytes(), 3000).filter(|bytes| loads_or_explains(beside_stats("t.csv", bytes)));
    assert!((100..2900).contains(&loaded.count()));
}
