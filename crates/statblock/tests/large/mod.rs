//! Rules of any size that load without a warning, for tests and benchmarks.

use statblock::Layer;

const ATTRIBUTES: usize = 50;
const GROUPS_PER_FILE: usize = 100;

const STATS: &str = r#"
vitals = { Health = "100 + Stat0", Mana = 100 }
damage.types = { Fire.mitigation = "amount * 100 / (100 + target.Stat1)", Cold = {} }
"#;

/// Of every seven definitions, five are effects and two are abilities. Each such group also has a kit.
pub fn layer(definitions: usize) -> Layer {
    let attributes: String = (0..ATTRIBUTES).map(|n| format!("attributes.Stat{n} = 10\n")).collect();
    let groups: Vec<String> = (0..definitions / 7).map(group).collect();
    let files = groups.chunks(GROUPS_PER_FILE).enumerate();
    files.fold(Layer::new().file("stats.toml", attributes + STATS), |layer, (n, groups)| {
        layer.file(format!("{n}.toml"), groups.concat())
    })
}

fn group(n: usize) -> String {
    let (stat, next_stat) = (n % ATTRIBUTES, (n + 1) % ATTRIBUTES);
    let (school, seconds) = (n % 8, 1 + n % 9);
    let effect = |kind: &str, keys: String| {
        format!(
            r#"[effects.{kind}{n}]
            name = "{kind} {n}"
            status = "Status.{kind}.S{n}"
            tags = ["School.S{school}"]
            duration = {seconds}
            {keys}
            "#
        )
    };
    let ability = |kind: &str, effects: [&str; 2]| {
        let [first, second] = effects;
        format!(
            r#"[abilities.{kind}{n}]
            tags = ["Ability.{kind}.A{n}"]
            target = "required"
            cooldown = {seconds}
            costs = {{ Mana = {stat} }}
            active = 1
            blocked_by = ["Status.Curse"]
            let = {{ hit = "20 + source.Stat{stat}" }}
            do = [{{ damage = "hit", type = "Cold" }}, {{ apply = "{first}{n}" }}, {{ apply = "Buff{n}", to = "source" }}]
            on_hit = [{{ damage = "hit" }}, {{ apply = "{second}{n}" }}]
            "#
        )
    };
    [
        effect("Buff", format!(r#"modifiers = [{{ attribute = "Stat{stat}", add = "2 + source.Stat{next_stat} / 10" }}]"#)),
        effect("Burn", format!("period = 1\non_pulse = [{{ damage = '5 + source.Stat{stat}', type = 'Fire' }}]")),
        effect("Ward", format!("triggers = [{{ on = 'damaged', chance = 0.2, do = [{{ apply = 'Burn{n}', to = 'other' }}] }}]")),
        effect("Boon", format!("modifiers = [{{ of = 'damage', for = ['Ability.Bolt.A{n}'], increase = 0.1 }}]")),
        effect(
            "Curse",
            format!(
                r#"grants = ["State.T{n}"]
                suspended_by = ["Status.Ward"]
                modifiers = [{{ attribute = "Stat{stat}", add = "target.effects('School.S{school}')", capture = "live" }}]"#
            ),
        ),
        ability("Bolt", ["Burn", "Curse"]),
        ability("Chant", ["Ward", "Boon"]),
        format!("[kits.Kit{n}]\nbase = {{ Stat{stat} = 20 }}\nabilities = ['Bolt{n}', 'Chant{n}']\n"),
    ]
    .concat()
}
