//! Loading rules, and asking them what they define.

use statblock::*;
use statblock_values::{AnyId, Describe, Names, Value, object};

use crate::arguments::{Arguments, Options, each, one_of};
use crate::fault::Fault;
use crate::{from_js, generated};

/// Lists the names of one kind.
type Lister = fn(&Rules) -> Value;

/// By the names of their tables in a rule file.
const SECTIONS: [(&str, Lister); 15] = [
    ("abilities", names::<AbilityId>),
    ("areas", names::<AreaId>),
    ("attributes", names::<AttributeId>),
    ("calculations", names::<CalculationId>),
    ("clocks", names::<ClockId>),
    ("cues", names::<CueId>),
    ("damage_types", names::<DamageTypeId>),
    ("effects", names::<EffectId>),
    ("functions", names::<FunctionId>),
    ("items", names::<ItemId>),
    ("kits", names::<KitId>),
    ("params", names::<ParamId>),
    ("surfaces", names::<SurfaceId>),
    ("tags", names::<TagId>),
    ("vitals", names::<VitalId>),
];

/// The rules unless they have errors, and the diagnostics.
pub(crate) fn check(given: Vec<Value>) -> Result<(Option<Rules>, Value), Fault> {
    let layers = each::<Options>("layers", given)?.into_iter().map(|options| options.use_up(layer));
    let (rules, diagnostics) = match layers.collect::<Result<Result<Vec<_>, _>, _>>()? {
        Ok(layers) => Rules::check(layers),
        Err(error) => (None, error.diagnostics().to_vec()),
    };
    Ok((rules, Value::list(diagnostics.iter().map(diagnostic))))
}

pub(crate) fn call(rules: &Rules, method: &str, arguments: &mut Arguments) -> Result<Value, Fault> {
    let named = Names::of_rules(rules);
    Ok(match method {
        "names" => one_of("section", &arguments.text("section")?, &SECTIONS, |(name, _)| name)?.1(rules),
        "find" => {
            let (kind, name) = (arguments.next("kind")?, arguments.text("name")?);
            let bits = AnyId::find(kind, rules, &name)
                .ok_or_else(|| Fault::misuse("no such kind of id".into()))??;
            from_js::to_number(kind, bits).into()
        }
        "effectLabel" => rules.effect_label(arguments.take("effect", named)?).map(label).into(),
        "abilityLabel" => rules.ability_label(arguments.take("ability", named)?).map(label).into(),
        "role" => rules.role(arguments.take("role", named)?).describe(named),
        "fingerprint" => hash(rules.fingerprint()),
        "toToml" => rules.to_toml().into(),
        _ => generated::ask_rules(rules, method, arguments)?
            .ok_or_else(|| Fault::misuse(format!("rules have no method `{method}`")))?,
    })
}

pub(crate) fn hash(bits: u64) -> Value {
    format!("{bits:016x}").into()
}

fn layer(options: &mut Options) -> Result<Result<Layer, LoadError>, Fault> {
    let (pack, files) = (options.get::<Option<String>>("pack")?, options.table::<String>("files")?);
    let start = pack.map_or(Ok(Layer::new()), |name| Layer::pack(&name));
    Ok(start.map(|start| files.iter().fold(start, |layer, (name, text)| layer.file(name, text))))
}

fn names<I: Definition>(rules: &Rules) -> Value {
    Value::list(rules.all::<I>().map(|id| rules.name(id)))
}

fn label(label: Label<'_>) -> Value {
    object! { "name": label.name, "description": label.description, "icon": label.icon }
}

fn diagnostic(found: &Diagnostic) -> Value {
    object! {
        "severity": found.severity().to_string(),
        "code": found.code(),
        "file": found.file(),
        "line": found.line(),
        "column": found.column(),
        "message": found.message(),
        "help": found.help(),
        "text": found.to_string(),
    }
}
