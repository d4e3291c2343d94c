//! `statblock_event`, and a function for each list or text that an event carries.

use super::reads::{declare, write};
use super::{Answer, Class, Function, Plan, c_type, doc};
use crate::api::{Api, Event, Member, Type};
use crate::text::{commas, each, indent};

pub fn functions(api: &Api) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    for member in api.events.iter().flat_map(|event| &event.fields).filter(|member| needs_function(member)) {
        let name = format!("event_{}", member.name);
        let answer = Answer::of(&member.ty);
        assert!(
            matches!(answer, Answer::Many(_) | Answer::Text),
            "C cannot read `{}` of an event",
            member.name
        );
        match functions.iter().find(|known| known.name == name) {
            Some(known) => assert!(known.answer == answer, "`{}` has two types in events", member.name),
            None => functions.push(Function {
                doc: format!(
                    "The `{}` of an event of the last drain, counted from 0; empty for a kind that has none.",
                    member.name
                ),
                row: member.name.clone(),
                name,
                class: Class::Events,
                arguments: vec![("index".into(), Type::Whole("usize".into()))],
                answer,
            }),
        }
    }
    functions
}

/// A failure is in the event's text.
fn needs_function(member: &Member) -> bool {
    c_type(&member.ty).is_none() && !member.ty.is_record("Failure")
}

pub fn generate(api: &Api, plan: &Plan) -> String {
    let kinds = each(&api.events, |event| {
        format!(
            "{}{} = {},\n",
            doc(&format!("{}{}", event.doc, usage(plan, event))),
            event.variant,
            event.number
        )
    });
    let lists = plan.functions.iter().filter(|function| function.class == Class::Events);
    format!(
        "mirrored_enums! {{\n    /// What happened. Each kind names the fields that it sets; the others are 0. \
         Later releases may add kinds.\n    pub enum EventKind {{\n{kinds}    }}\n}}\n\n\
         /// Something that happened to one entity. Its kind says which fields count.\n\
         #[derive(Clone, Copy, Default)]\n#[repr(C)]\npub struct Event {{\nsize: u32,\n/// What happened.\nkind: EventKind,\n\
         /// The world's time at which it did, which may lie inside the frame.\ntime: Time,\n/// To whom.\nentity: Entity,\n\
         {fields}}}\n\nimpl Event {{\n\
         #[allow(clippy::useless_conversion, reason = \"every row has the same form\")]\n\
         fn set_detail(&mut self, detail: &Detail) {{\nmatch *detail {{\n{arms}_ => {{}}\n}}\n}}\n}}\n\n{lists}",
        kinds = indent(8, &kinds),
        fields = each(&plan.event_fields, |field| field.declare(false)),
        arms = each(&api.events, |event| arm(plan, event)),
        lists = each(lists, |function| list(api, function)),
    )
}

fn usage(plan: &Plan, event: &Event) -> String {
    let fields = commas(&event.fields, |member| match plan.event_place(member) {
        Some(field) if field.name == member.name => format!("`{}`", field.name),
        Some(field) => format!("`{}` ({})", field.name, member.name.replace('_', " ")),
        None if needs_function(member) => format!("`statblock_world_event_{}`", member.name),
        None => "`statblock_world_event_text`".into(),
    });
    if fields.is_empty() { fields } else { format!(" See {fields}.") }
}

fn arm(plan: &Plan, event: &Event) -> String {
    let flat: Vec<_> = event.fields.iter().filter_map(|it| Some((it, plan.event_place(it)?))).collect();
    if flat.is_empty() {
        return String::new();
    }
    let copies = each(&flat, |(member, field)| {
        let absent = match &field.ty {
            ty if !member.ty.is_optional() || ty.has_none() || *ty == Type::Time => "",
            Type::Number => ".unwrap_or(f64::NAN)",
            _ => ".unwrap_or_default()",
        };
        format!("self.{} = {}{absent}.into();\n", field.name, member.name)
    });
    format!(
        "Detail::{} {{ {}, .. }} => {{\n{copies}}}\n",
        event.variant,
        commas(&flat, |(it, _)| it.name.clone())
    )
}

fn list(api: &Api, function: &Function) -> String {
    let name = &function.row;
    let kinds = api.events.iter().filter(|event| event.fields.iter().any(|member| member.name == *name));
    let patterns: Vec<_> = kinds.map(|event| format!("Detail::{} {{ {name}, .. }}", event.variant)).collect();
    let (empty, answer) =
        if function.answer == Answer::Text { ("\"\"", "answer") } else { ("&[]", "answer.iter().copied()") };
    let body = format!(
        "world.with_world_mut(|parts| {{\nlet answer = match parts.inbox.get(index)?.detail() {{\n\
         {} => &{name}[..],\n_ => {empty},\n}};\n{}\n}})",
        patterns.join(" | "),
        write(function, answer),
    );
    declare(function, &body)
}
