//! Ids, enums, records, options and events, between the library and GDScript.

use super::{result_type, signal_fields, to_script, to_typed};
use crate::api::{Api, Builder, Event, Member, Type};
use crate::ffi::Plan;
use crate::text::{commas, each, snake};

pub fn generate(api: &Api, plan: &Plan) -> String {
    let ids = each(plan.id_kinds(), |(kind, _)| format!("    {kind}({kind}Id) \"{}\";\n", snake(kind)));
    let records = each(&api.records, |(name, record)| {
        format!(
            "impl ToScript for statblock::{name}{} {{\nfn to_script(&self, names: &Names) -> Variant {{\nrecord(&[{}])\n}}\n}}\n\n",
            if record.borrows { "<'_>" } else { "" },
            commas(&record.members, |member| entry(member, "self.")),
        )
    });
    let function = |name: &str, about: &str, out: &str, arm: &dyn Fn(&Event) -> String| {
        let arms = each(api.events.iter().filter(|event| !arm(event).is_empty()), |event| {
            let fields = each(&event.fields, |field| format!("{}, ", field.name));
            format!("Detail::{} {{ {fields}.. }} => {},\n", event.variant, arm(event))
        });
        format!(
            "/// {about}\npub fn {name}(detail: &Detail, names: &Names, {out}) {{\nmatch detail {{\n{arms}_ => {{}}\n}}\n}}\n\n"
        )
    };
    format!(
        "use statblock::Detail;\n\nuse crate::arguments::{{Fields, Pairs}};\nuse crate::results::{{add_members, list, record, table, typed}};\n\n\
         ids! {{\n{ids}}}\n\nenums!({});\n\n{records}{}{}{}{}",
        commas(api.enums.keys(), Clone::clone),
        each(api.builders(), options),
        function(
            "add_event_fields",
            "A record's members stand among the event's own.",
            "fields: &mut VarDictionary",
            &|event| { event_fields(api, event) }
        ),
        function(
            "signal_arguments",
            "Adds what the event's signal passes.",
            "arguments: &mut Vec<Variant>",
            &signal_arguments
        ),
        signals_macro(api),
    )
}

fn entry(member: &Member, owner: &str) -> String {
    let place = format!("{owner}{}{}", member.name, if member.is_method { "()" } else { "" });
    format!("(\"{}\", {})", member.name, to_script(&member.ty, &place, !member.is_method))
}

fn event_fields(api: &Api, event: &Event) -> String {
    let entries = commas(&event.fields, |field| match spread(api, field) {
        Some(members) => commas(members, |member| entry(member, &format!("{}.", field.name))),
        None => entry(field, ""),
    });
    if entries.is_empty() { entries } else { format!("add_members(fields, &[{entries}])") }
}

/// The members that stand for an event's field, if that is a plain record.
pub fn spread<'a>(api: &'a Api, field: &Member) -> Option<&'a [Member]> {
    let Type::Record(name) = &field.ty else { return None };
    Some(&api.records.get(name)?.members)
}

fn signal_arguments(event: &Event) -> String {
    let arguments = commas(signal_fields(event), |field| match result_type(&field.ty) {
        // A typed handler could not take null for a name, an id or a dictionary.
        ty if field.ty.is_list() || (field.ty.is_optional() && !ty.starts_with("Option<")) => {
            let typed = to_typed(&field.ty, &field.path, true);
            format!("{{ let value: {ty} = {typed}; value.to_variant() }}")
                .replace("typed_list", "crate::results::typed_list")
        }
        _ => to_script(&field.ty, &field.path, true),
    });
    if arguments.is_empty() { arguments } else { format!("arguments.extend([{arguments}])") }
}

/// A class's signals, as the items of its `impl`.
pub fn signals(api: &Api, class: &str) -> String {
    each(&api.events, |event| {
        let block = if class == "StatWorld" { vec!["block: Gd<StatBlock>".into()] } else { Vec::new() };
        let own = signal_fields(event)
            .into_iter()
            .map(|field| format!("{}: {}", field.name, result_type(&field.ty)));
        format!("#[signal]\nfn {}({});\n", event.name, commas(block.into_iter().chain(own), |text| text))
    })
}

fn signals_macro(api: &Api) -> String {
    let arms = each(["StatBlock", "StatWorld"], |class| {
        format!(
            "    (impl {class} {{ $($own:tt)* }}) => {{\n        #[godot_api(no_typed_signals)]\n        impl {class} {{\n            $($own)*\n{}        }}\n    }};\n",
            crate::text::indent(12, &signals(api, class))
        )
    });
    format!(
        "/// Adds the events' signals to a class's first `impl`. gdext takes signals and accessors in no other.\n\
         macro_rules! with_signals {{\n{arms}}}\n\npub(crate) use with_signals;\n"
    )
}

fn options(builder: &Builder) -> String {
    let steps = each(&builder.options, |option| {
        let take = |ty: String| format!("options.take::<{ty}>(\"{}\")?", option.name);
        option.apply(&match &option.ty {
            Type::Pairs(id) => take(format!("Pairs<{}>", id.rust())) + ".unwrap_or_default().0",
            list if list.is_list() => take(list.rust()) + ".unwrap_or_default()",
            one => take(one.rust()),
        })
    });
    let ((generics, ty), name) = (builder.rust(), builder.function());
    format!(
        "pub fn {name}{generics}(mut builder: {ty}, options: &mut Fields<'_>) -> Result<{ty}, Fault> {{\n{steps}Ok(builder)\n}}\n\n"
    )
}
