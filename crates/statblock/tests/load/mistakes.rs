//! Each mistake that a file can hold gives one diagnostic, at the right place, with help.

use statblock::{Layer, Rules, Severity};

use super::{diagnostics, layer, only_error};

/// What the cases can build on.
const COMMON: &str = "
    tags = ['State.Wet']
    clocks = ['turn']
    attributes = { Power = 10, Derived = 'Power * 2' }
    vitals.Health = 100
    damage.types.Fire = {}
    effects.Aura = { duration = 1, params = { rank = 1 } }
    effects.Instant = {}
    abilities.Dash = { params = { reach = 1 } }
    groups.Best.weights = [1]
    functions.twice = { args = ['x'], formula = '2 * x' }";

/// Rules with `§` at the expected place, then parts of the message and of the help.
type Case = (&'static str, &'static str, &'static str);

/// `frame` has `…` where each case goes.
#[track_caller]
fn expect(severity: Severity, frame: &str, cases: &[Case]) {
    let mut failures = Vec::new();
    for (case, message, help) in cases {
        let text = frame.replace('…', case);
        let before = text.split_once('§').expect("a case marks its place").0;
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let files = Layer::new().file("common.toml", COMMON).file("case.toml", text.replace('§', ""));
        let (rules, found) = Rules::check([files]);
        let is_right = matches!(&found[..], [only] if only.severity() == severity
            && (only.file(), only.line(), only.column()) == ("case.toml", line, column)
            && only.message().contains(message)
            && only.help().is_some_and(|text| text.contains(help)));
        if !is_right || rules.is_some() == (severity == Severity::Error) {
            let found: Vec<String> = found.iter().map(ToString::to_string).collect();
            failures
                .push(format!("{text}\nexpected {line}:{column} {message} / {help}\n{}", found.join("\n")));
        } else if severity == Severity::Warning {
            assert_only_its_code_silences(&text.replace('§', ""), line, found[0].code().unwrap());
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[track_caller]
fn assert_only_its_code_silences(text: &str, line: usize, code: &str) {
    for (allowed, remaining) in [(code, 0), ("another", 1)] {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        lines[line - 1] += &format!(" # allow: {allowed}");
        let files = Layer::new().file("common.toml", COMMON).file("case.toml", lines.join("\n"));
        assert_eq!(Rules::check([files]).1.len(), remaining, "{lines:?}");
    }
}

#[test]
fn a_comment_row_allows_a_code_in_its_whole_table() {
    let check =
        |csv: String| Rules::check([Layer::new().file("common.toml", COMMON).file("kits.csv", csv)]).1;
    let table = "Kit,Power\nWolf,3\nTotal,3\n";
    let advice = "note: if it is meant, add a row that begins with `# allow: stray-row`";
    assert!(check(table.to_owned())[0].to_string().ends_with(advice));
    assert_eq!(check(format!("{table}# allow: unused\n")).len(), 1);
    assert_eq!(check(format!("{table}# allow: stray-row\n")), []);
    assert_eq!(check(format!("# allow: unused, stray-row\n{table}")), []);
}

#[track_caller]
fn errors(frame: &str, cases: &[Case]) {
    expect(Severity::Error, frame, cases);
}

#[test]
#[rustfmt::skip]
fn syntax() {
    errors("…\n[items.Ring]\neffects = ['Aura']", &[
        ("[attributes§\nA = 1\n[kits.K]\nbase = { A = 2 }", "header is malformed", "[section.Name]"),
        ("[effects.My§ Effect]\nduration = 1", "header is malformed", "in quotes"),
        ("[effects.E]\nmodifiers = §[{ attribute = 'Power', add = 1 }\nduration = 3", "`[` is never closed", "`]`"),
        ("[attributes]\nA = §{ base = 1\nB = 'A'", "`{` is never closed", "`}`"),
        ("[effects.E]\ngrants = ['A]§\nduration = 3", "text is never closed", "closing quote"),
        ("[effects.E]\ndescription = §'''abc", "never closed", "'''"),
        ("[effects.E]\ngrants = [\n  'A'\n  §'B',\n]", "missing comma", "`,`"),
        ("[attributes]\nA = §Power * 2\nB = 'A'", "neither a number nor text", "in quotes"),
        ("[attributes]\nA = §\nB = 'A'", "value is missing", "after the `=`"),
        ("[attributes]\nA = 1\n§A = 2", "`A` is defined twice", "rename"),
        ("[effects.E]\nduration = 1\n[effects.§E]\nduration = 2", "`E` is defined twice", "rename"),
        ("[attributes]\nGr§öße = 1", "needs quotes", "A-Z"),
        ("§// comment", "not `key = value`", "`#`"),
        ("attributes.A = 0§,5", "goes on after its value", "decimals take a point"),
        ("effects.E.modifiers = [{ attribute = 'Power', multiply = 0§,8 }]", "comma in it", "decimals take a point"),
        ("effects.E.modifiers = [\n  { add = -1§,000,000, attribute = \"Power\" },\n]", "comma in it", "thousands"),
        ("effects.E.modifiers = [{ attribute = 'Power', add = §}]", "value is missing", "`key = value`"),
        ("effects.E.modifiers = [{ attribute = 'Power', add §}]", "value is missing", "`key = value`"),
        ("effects.E.modifiers = [{ attribute = Power§\", add = 1 }]", "no partner", "each end"),
        ("attributes.A = §1979-05-27", "date", "seconds"),
        ("attributes.A = §1e999", "too large", "1e308"),
    ]);
}

#[test]
#[rustfmt::skip]
fn keys_names_and_shapes() {
    errors("…", &[
        ("format = §2\nnovelty = 1", "format 2", "update"),
        ("format = §'one'", "no such format", "format = 1"),
        ("[§efects.E]\nstatus = 'S'\n[items.I]\neffects = ['E']\n[areas.A]\naffects = ['S']", "unknown key `efects`", "`effects`"),
        ("effects.E.§grant = ['A.B']\nareas.A = { affects = ['A'], effects = ['E'] }", "unknown key `grant`", "`grants`"),
        ("effects.E.§zzz = 1", "unknown key `zzz` in this effect", "`duration`"),
        ("effects.E.grants = §'A'", "expected a list for `grants`, found text", "square brackets"),
        ("effects.E.duration = §true", "expected a number or a formula", "1.5"),
        ("effects.E.ends_with_source = §'yes'", "expected true or false", "without quotes"),
        ("effects.E = §3", "expected a table", "{ status"),
        ("effects.E.capture = §'lve'", "`capture` cannot be `lve`", "`live`"),
        ("effects.§Aura = {}", "`Aura` is defined twice", "common.toml:7"),
        ("effects.§'' = {}", "not a valid name", "words"),
        ("tags = [§'A..B']", "not a valid name", "single dots"),
        ("vitals.§Power = 1", "both an attribute and a vital", "common.toml:4"),
        ("effects.§Aur.delete = true", "unknown effect `Aur`", "delete"),
        ("effects.E.delete = §1", "true or false", "delete = true"),
        ("clocks = [§'world']", "built in", "take it out"),
        ("roles.health = §'Helth'", "unknown vital", "`Health`"),
        ("renames.effects.Old = §'Aurra'", "unknown name `Aurra`", "`Aura`"),
        ("renames.§efects.Old = 'Aura'", "unknown key", "`effects`"),
        ("damage.types.Ice.vital = §'Power'", "unknown vital", "an attribute"),
    ]);
}

#[test]
#[rustfmt::skip]
fn formulas() {
    errors("attributes.A = \"…\"", &[
        ("1 + §Powr", "unknown name `Powr`", "`Power`"),
        ("1 +§", "expected a number or a name", "missing"),
        ("(1 + 2§", "expected `)`", "still open"),
        ("1 §2", "expected an operator", "`*`"),
        ("0§,5", "expected an operator", "0.5"),
        ("50%§", "expected a number", "0.5"),
        ("1 < 2 §< 3", "do not chain", "and"),
        ("1 §&& 2", "no meaning", "`and`"),
        ("§2Power", "not a number", "`*`"),
        ("§clamp(1, 2)", "wrong arguments", "clamp(value, low, high)"),
        ("§twice(1, 2)", "wrong arguments", "twice(_)"),
        ("§flor(1)", "unknown function", "`floor`"),
        ("§roll(1, 6)", "not allowed here", "in an action"),
        ("§target.Power", "no entity `target`", "write `Power`"),
        ("§Health", "cannot follow a vital", "band"),
        ("has('§State.Wt')", "unknown tag", "`State.Wet`"),
        ("§value", "unknown name", "no value in this place"),
    ]);
    errors("effects.E = { params = { rank = 1 }, … }", &[
        ("duration = '§Power'", "say whose", "target.Power"),
        ("duration = 'params.§rnak'", "unknown param", "`rank`"),
        ("duration = '§other.Power'", "no entity `other`", "triggers"),
        ("duration = '§event.dealt'", "no `event`", "triggers"),
        ("magnitude = '§magnitude'", "unknown name", "no value in this place"),
        ("period = '§roll(1, 2)'", "not allowed here", "action"),
        ("neutral = '§Power'", "only a constant", "number"),
    ]);
}

#[test]
#[rustfmt::skip]
fn places_inside_strings() {
    errors("attributes.A = …", &[
        (r#""has(\"State.Wet\") + §Powr""#, "`Powr`", "`Power`"),
        (r#""\u0031\t+ \U00000031 + §Powr""#, "`Powr`", "`Power`"),
        ("\"\"\"\n  1 +\n  §Powr\"\"\"", "`Powr`", "`Power`"),
        ("\"\"\"\r\n  1 +\r\n  2 * §Powr\"\"\"", "`Powr`", "`Power`"),
        ("\"\"\"1 + \\\n\n    §Powr\"\"\"", "`Powr`", "`Power`"),
        ("'''\n1 + §Powr'''", "`Powr`", "`Power`"),
        ("1\nattributes.'Größe' = 'Größe2 + §Powr'\nattributes.'Größe2' = 1", "`Powr`", "`Power`"),
    ]);
}

#[test]
#[rustfmt::skip]
fn attributes_and_vitals() {
    errors("…", &[
        ("attributes.A = §nan", "not finite", "nan"),
        ("attributes.A = §inf\nattributes.B = '1 / A'", "not finite", "only durations"),
        ("attributes.A = §'1 / 0'", "not finite", "division by zero"),
        ("attributes.A = { min = §2, max = 1 }", "`min` (2) is above `max` (1)", "swap"),
        ("attributes.§A = '1 / (Power - 10)'\nattributes.B = 'A'", "`A` is not finite", "guard"),
        ("attributes.A = '1 / Power'\nkits.K.§base = { Power = 0 }", "not finite with the kit `K`", "guard"),
        ("attributes.§A = 'B'\nattributes.B = { max = 'C' }\nattributes.C = 'A'", "A -> B -> C -> A", "without"),
        ("attributes.§A = \"base('A')\"", "A -> A", "without"),
        ("kits.K.base = { Power = §'Derived' }", "Derived -> Power -> Derived", "without"),
        ("effects.E.modifiers = [§{ attribute = 'Power', add = 'target.Derived', capture = 'live' }]", "Derived -> Power -> Derived", "base("),
        ("effects.E = { capture = 'live', magnitude = 'target.Power', modifiers = [§{ attribute = 'Power', add = 'magnitude' }] }", "Power -> the magnitude of E -> Power", "snapshot"),
        ("vitals.§V = { regen = 1 }", "has no `max`", "size of the pool"),
        ("vitals.V = { max = 1, regen_delay = §-1 }", "expected 0 or more, found -1", "0 or more"),
        ("vitals.V = { max = 1, bands = [§{ tag = 'T' }] }", "band is incomplete", "`at_most`"),
        ("vitals.V = { max = 1, bands = [{ tag = 'T', at_most = §25 }] }", "from 0 to 1", "25% is 0.25"),
        ("vitals.V = { max = 1, bands = [{ tag = 'T', at_least = §0.5, at_most = 0.2 }] }", "is above", "swap"),
        ("vitals.V = { max = 1, on_full = [{ §stacks = 1 }] }", "only an effect", "apply"),
    ]);
}

#[test]
#[rustfmt::skip]
fn curves_functions_and_calculations() {
    errors("…", &[
        ("curves.C.points = §[]\nattributes.A = 'C(1)'", "at least one point", "[[x, y]"),
        ("curves.C.points = [§[1, 2, 3]]", "two numbers", "[x, y]"),
        ("curves.C.points = [[1, 2], §[1, 3]]", "not to the right", "left to right"),
        ("functions.§min = '1'", "already use the word", "another name"),
        ("functions.§'a b' = '1'", "cannot spell", "letters"),
        ("curves.C.points = [[0, 0]]\nfunctions.§C = '1'", "both a curve and a function", "rename"),
        ("functions.f = { args = ['a', §'a'], formula = 'a' }", "two arguments", "rename"),
        ("functions.f = §'g()'\nfunctions.g = 'f()'\nattributes.A = 'f()'", "f -> g -> f", "recurse"),
        ("calculations.C = { formula = 'input', §scale = 2 }", "both `formula` and `scale`", "or `native"),
        ("calculations.C = { §captures = ['Power'] }", "for native", "remove"),
        ("calculations.C.formula = 'params.rank'\neffects.E.on_apply = [{ damage = 1, calculation = §'C' }]", "`params.rank`", "params = { rank"),
        ("groups.G.weights = [§-1]", "0 or more", "0 or more"),
        ("diminishing.D = { tags = ['State.Wet'], factors = §[] }", "empty", "at least one"),
    ]);
}

#[test]
#[rustfmt::skip]
fn effects() {
    errors("effects.E = { … }", &[
        ("duration = §-1", "0 or more", "0 or more"),
        ("period = §0", "a nanosecond or more", "nanosecond"),
        ("period = §1e-10", "found 1e-10", "nanosecond"),
        ("period = §inf", "not finite", "only durations"),
        ("§on_pulse = [{ damage = 1 }]", "needs a `period`", "add `period`"),
        ("§pulse_on_apply = true", "needs a `period`", "add `period`"),
        ("requires = [§'Flying']", "unknown tag `Flying`", "tags = [...]"),
        ("resisted_by = §'Health'", "unknown attribute", "a vital"),
        ("clock = §'trun'", "unknown clock", "`turn`"),
        ("§clock_of = 'source'", "needs a clock", "`clocks`"),
        ("params = { §'a b' = 1 }", "cannot spell", "letters"),
        ("stacking = §'stronges'", "cannot be", "`strongest`"),
        ("stacking = { mode = 'refresh', §limit = 3 }", "`refresh` has no `limit`", "`count`"),
        ("stacking = { §carry_over = 0.3 }", "`independent` has no `carry_over`", "`refresh`"),
        ("stacking = { mode = 'count', limit = §2.5 }", "whole number", "whole number"),
        ("absorb = { amount = 1, types = [§'Fier'] }", "unknown damage type", "`Fire`"),
        ("triggers = [{ on = §'damagd' }]", "unknown occasion", "`damaged`"),
        ("triggers = [{ on = 'died', chance = §30 }]", "from 0 to 1", "0.25"),
        ("modifiers = [§{ add = 1 }]", "this modifier is incomplete", "add `attribute` or `of`"),
        ("modifiers = [§{ attribute = 'Power' }]", "incomplete", "`multiply`"),
        ("modifiers = [{ attribute = 'Power', §mutliply = 2 }]", "unknown key", "`multiply`"),
        ("modifiers = [{ attribute = 'Power', add = 1, §multiply = 2 }]", "both `add` and `multiply`", "second modifier"),
        ("modifiers = [{ attribute = 'Power', multiply = §'magnitude' }]", "stated `neutral`", "neutral = 1"),
        ("modifiers = [{ attribute = 'Power', override = 1, §group = 'Best' }]", "in a group", "`priority`"),
        ("modifiers = [{ attribute = 'Power', override = 1, priority = §0.5 }]", "whole number", "whole number"),
        ("capture = 'live', modifiers = [{ attribute = 'Power', add = 'target.§Health' }]", "cannot follow a vital", "band"),
    ]);
    errors("…", &[
        ("effects.A.status = 'S'\neffects.B.status = §'S'", "already the status of `A`", "`tags`"),
        ("calculations.C = {}\neffects.E.modifiers = [{ attribute = 'Power', add = 1, capture = 'live', §calculation = 'C' }]", "live modifier", "snapshot"),
    ]);
}

#[test]
#[rustfmt::skip]
fn actions() {
    errors("effects.E.on_apply = […]", &[
        ("§{ to = 'source' }", "does not say what to do", "`damage`"),
        ("{ §damag = 1 }", "unknown key", "`damage`"),
        ("{ damage = 1, §heal = 1 }", "both `damage` and `heal`", "table of its own"),
        ("{ heal = 1, §type = 'Fire' }", "does not go with `heal`", "`tags`"),
        ("{ damage = §-1 }", "0 or more", "0 or more"),
        ("{ damage = §inf }", "not finite", "only durations"),
        ("{ damage = 1, params = { §pierce = 1 } }", "unknown param", "declare"),
        ("{ damage = 1, to = §'other' }", "only a trigger", "`source`"),
        ("{ damage = 1, chance = §-0.1 }", "from 0 to 1", "from 0 to 1"),
        ("{ damage = 1, calculation = §'Boost' }", "unknown calculation", "no calculation"),
        ("§{ vital = 'Health' }", "incomplete", "`set`"),
        ("{ base = §'Derived', add = 1 }", "is derived", "derived from"),
        ("{ apply = §'Auro' }", "unknown effect", "`Aura`"),
        ("{ apply = 'Aura', §rnak = 2 }", "unknown param", "`rank`"),
        ("{ apply = 'Aura', §magnitud = 2 }", "unknown param", "`magnitude`"),
        ("{ apply = 'Aura', §rank = 2, params = { rank = 3 } }", "given twice", "`params`"),
        ("§{ cooldown = 'Dash' }", "incomplete", "`add`"),
        ("{ then = [{ untag = §'State.Dry' }] }", "unknown tag", "did you mean"),
    ]);
}

#[test]
#[rustfmt::skip]
fn holds_and_abilities() {
    errors("…", &[
        ("items.I.effects = [§'Instant']", "cannot be held", "duration = inf"),
        ("innate = [§'Instant']", "cannot be held", "duration = inf"),
        ("items.I.abilities = [{ ability = 'Dash', §raech = 3 }]", "unknown param", "`reach`"),
        ("kits.K.base = { §Powr = 1 }", "unknown attribute", "`Power`"),
        ("kits.K.vitals = [§'Mana']", "unknown vital", "no vital"),
        ("cross_affects.§C.grants = ['A']", "has no `when`", "add `when`"),
        ("abilities.A.costs = { Health = §-5 }", "0 or more", "0 or more"),
        ("abilities.A.costs = { §Power = 5 }", "unknown vital", "an attribute"),
        ("abilities.A.cooldown = §-1", "0 or more", "0 or more"),
        ("abilities.A.charges = §0", "whole number from 1", "whole number"),
        ("abilities.A.on_event = §'Event.Roar'", "unknown tag", "tags = [...]"),
        ("abilities.A.gates = [§{ min = 1 }]", "incomplete", "`role`"),
        ("abilities.A.gates = [{ vital = 'Health', min = §2, max = 1 }]", "is above", "swap"),
        ("abilities.A.scorers = [{ role = 'health', range = §[0, 1] }]", "four numbers", "best_from"),
        ("abilities.A.scorers = [{ role = 'health', range = §[0, 1, 0.5, 2] }]", "never fall", "best_from"),
        ("abilities.A.cooldown_group = 'G'\nabilities.B = { cooldown_group = §'G', clock = 'turn' }", "not a clock", "same"),
    ]);
}

#[test]
#[rustfmt::skip]
fn loops() {
    errors("…", &[
        ("effects.A.§on_apply = [{ apply = 'B' }]\neffects.B.on_apply = [{ apply = 'A' }]", "A -> B -> A", "`if`"),
        ("cross_affects.A = { when = §'X', grants = ['Y'] }\ncross_affects.B = { when = 'Y', effects = ['E'] }\neffects.E.status = 'X'", "A -> Y -> B -> E -> X -> A", "never end"),
        ("cross_affects.A = { when = §'X', descendants = true, grants = ['X.Y'] }", "keep each other on", "never end"),
        ("effects.§E = { grants = ['X.Y'], suspended_by = ['X'] }", "never settles: E -> X.Y", "suspends"),
        ("effects.§E = { grants = ['X'], suspended_by = ['Y'] }\ncross_affects.C = { when = 'X', grants = ['Y'] }", "E -> X -> C -> Y", "suspends"),
        ("effects.§E = { status = 'X', grants = ['Immune.X'] }\nitems.I.effects = ['E']", "never settles", "immunity"),
        ("effects.§E = { status = 'X', blocked_by = ['X'] }\ninnate = ['E']", "never settles", "blocks"),
    ]);
}

#[test]
#[rustfmt::skip]
fn warnings_and_notes() {
    expect(Severity::Warning, "…", &[
        ("items.I.effects = [{ effect = 'Aura', §duration = 3 }]", "ignores `duration`", "as long as the hold"),
        ("effects.E = { capture = 'live', modifiers = [{ attribute = 'Power', add = §'source.Power' }] }", "feeds on itself", "source.base"),
        ("effects.E = { capture = 'live', modifiers = [{ attribute = 'Power', override = §'source.Power * 1.5' }] }", "feeds on itself", "source.base"),
        ("effects.E = { capture = 'live', period = §'10 / source.Power' }", "fixed on application", "write `period = { every = ..., capture = \"live\" }`"),
        ("effects.E = { capture = 'live', period = §'10 / target.Power' }", "fixed on application", "write `period = { every = ..., capture = \"live\" }`"),
        ("effects.E = { capture = 'live', magnitude = 'source.Power', period = §'1 / magnitude' }", "fixed on application", "`period = { every"),
        ("effects.P.params.chance = 0.1\neffects.E.on_apply = [{ apply = 'P', §chance = 0.5 }]", "default of its param `chance`", "params = { chance"),
        ("effects.P = { duration = 1, params.duration = 2 }\neffects.E.on_apply = [{ apply = 'P', §duration = 5 }]", "param `duration`", "params = {"),
        ("effects.P = { duration = 1, params.stacks = 2 }\nitems.I.effects = [{ effect = 'P', §stacks = 5 }]", "param `stacks`", "params = {"),
        ("abilities.A.do = [{ then = [{ tag = §'State.Dead' }] }]", "does not kill", "`{ kill = true }`"),
        ("abilities.A.do = [{ untag = §'State.Dead' }]", "does not revive", "`{ revive = 1 }`"),
        ("abilities.A = { active = 1, grants = [§'State.Dead'] }", "does not kill", "`{ kill = true }`"),
        ("effects.E.status = §'State.Dead'", "does not kill", "`{ kill = true }`"),
        ("effects.E.grants = ['X', §'State.Dead']", "does not kill", "`{ kill = true }`"),
        ("surfaces.Lava.grants = [§'State.Dead']", "does not kill", "`{ kill = true }`"),
        ("vitals.Air = { max = 9, depleted_tag = §'State.Dead' }", "does not kill", "`{ kill = true }`"),
        ("vitals.Air = { max = 9, bands = [{ at_most = 0, tag = §'State.Dead' }] }", "does not kill", "`{ kill = true }`"),
        ("vitals.V.max = §0\nkits.K.vitals = ['V']", "left out", "raise `max`"),
        ("kits.K.vitals = ['Health', §'Health']", "listed twice", "remove"),
        ("effects.E.on_apply = [{ damage = §'1 / 0' }]", "always fail", "division by zero"),
        ("items.I.grants = [§'Immune.State.Wt']", "protects from nothing", "`Immune.State.Wet`"),
        ("abilities.A.§grants = ['X']", "without `active`", "add `active`"),
        ("effects.E.stacking = { mode = 'count', §deny = true }", "without `limit`", "add `limit`"),
        ("calculations.§C.scale = 2", "nothing uses", "remove"),
        ("calculations = { A.scale = 2, §B.scale = 2.0 }\neffects.E.on_apply = [{ heal = 1, calculation = 'A' }, { heal = 1, calculation = 'B' }]", "same as `A`", "keep one"),
    ]);
    expect(Severity::Note, "…\neffects.E.on_apply = [{ heal = 1, calculation = 'C' }]", &[
        ("calculations.§C = { native = true, captures = ['Power', 'Health'] }", "the host must register it", "fails"),
    ]);
}

#[test]
fn one_pass_finds_mistakes_of_every_stage() {
    let found = diagnostics(
        "[attributes]
         A = 1.2.3
         B = { bsae = 1 }
         C = 'Nothing + Nobody'
         D = 'D'
         E = 50%
         [effects.F]
         period = 0",
    );
    assert_eq!(found.iter().map(|each| each.line()).collect::<Vec<_>>(), [2, 3, 4, 4, 5, 6, 8]);
}

#[test]
fn a_diagnostic_prints_like_a_compilers() {
    let error = Rules::from_toml("[attributes]\nPower = 1\n\tSpeed = \"2 * Powr\"\n").unwrap_err();
    let expected = "\
rules.toml:3:15: error: unknown name `Powr`
  3 |     Speed = \"2 * Powr\"
    |                  ^^^^
  help: did you mean `Power`?";
    assert_eq!(error.to_string(), expected);
    assert!(format!("{error:?}").ends_with(expected));
}

#[test]
fn carets_stand_under_their_word_as_a_terminal_shows_it() {
    // A name, and the columns that it takes.
    for (name, width) in [("力量", 4), ("🔥", 2), ("e\u{301}", 1)] {
        let error =
            Rules::from_toml(&format!("effects.'{name}'.requires = ['未知']")).unwrap_err().to_string();
        let indent = " ".repeat("effects.''.requires = [".len() + width);
        assert_eq!(error.lines().nth(2).unwrap(), format!("    | {indent}^^^^^^"));
    }
}

#[test]
fn a_tag_is_suggested_before_its_immunity() {
    let error =
        only_error([layer("effects.E = { status = 'Status.Debuff.Venom', if = 'target.has(\"Venom\")' }")]);
    assert_eq!(error.help(), Some("did you mean `Status.Debuff.Venom`?"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let files = Layer::new().file("a\u{7}.toml", "roles.health = \"\\u001b[2J\"\n# \u{1b}[2J");
    let printed = Rules::from_layers([files]).unwrap_err().to_string();
    assert!(printed.contains("`\\u{1b}[2J`"), "{printed}");
    assert!(!printed.contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn a_huge_line_is_cut_down_to_the_place() {
    let padding = " ".repeat(100_000);
    let error = only_error([layer(&format!("roles = {{{padding}health = 'Life'{padding}}}"))]);
    assert_eq!(error.column(), 100_019);
    assert!(error.source_line().unwrap().contains("'Life'") && error.to_string().len() < 600);
}
