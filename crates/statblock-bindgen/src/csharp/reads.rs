//! A method for each generated function of the C interface.

use super::{identifier, parameter, spell, spell_native, summary, to_native};
use crate::api::Type;
use crate::ffi::{Answer, Class, Function, Plan, item};
use crate::released::{self, CSHARP_BY_HAND};
use crate::text::{call, each, indent, pascal};

const VERBS: [&str; 10] =
    ["call", "can", "contains", "estimate", "explain", "find", "has", "is", "keep", "set"];

pub fn generate(plan: &Plan) -> [(&'static str, String); 3] {
    let methods = |classes: &[Class]| {
        let own = plan
            .functions
            .iter()
            .filter(|it| classes.contains(&it.class) && !CSHARP_BY_HAND.contains(&&*it.row));
        each(own, |function| method(plan, function))
    };
    [
        ("public unsafe partial class WorldView", methods(&[Class::View])),
        ("public abstract unsafe partial class OwnedWorld", methods(&[Class::Settings, Class::Events])),
        ("public sealed unsafe partial class Rules", methods(&[Class::Rules])),
    ]
}

pub fn method_name(function: &Function) -> String {
    let name = released::csharp_read(&function.name);
    let has_verb =
        function.class == Class::Settings || VERBS.contains(&name.split('_').next().unwrap_or(name));
    format!("{}{}", if has_verb { "" } else { "Get" }, pascal(name))
}

/// How the arguments reach the import.
#[derive(Default)]
struct Passage {
    declared: Vec<String>,
    /// Statements before the call.
    steps: String,
    /// `fixed` statements around the call.
    fixed: String,
    /// Each value, and its type if it is a pointer, which a tuple cannot hold.
    passed: Vec<(String, Option<String>)>,
}

fn passage(function: &Function) -> Passage {
    let (all, mut passage) = (&function.arguments, Passage::default());
    passage.passed.push(("Bits".into(), None));
    for (index, (name, ty)) in all.iter().enumerate() {
        let may_default = all[index..].iter().all(|(_, later)| later.is_optional() || later.is_list());
        let (own, pointer) = (identifier(name), format!("first{}", pascal(name)));
        let mut declared = parameter(name, ty, ty.is_list().then_some("default"), may_default);
        if ty.is_record("Command") {
            declared = format!("in {declared}");
            passage.steps += &format!("using var pins = Pins.Open();\nvar native = {own}.ToNative(pins);\n");
            passage.passed.push(("(&native)".into(), Some("NativeCommand".into())));
        } else if *ty == Type::Text {
            passage.fixed += &format!("fixed (byte* {pointer} = Native.Terminated({own}, nameof({own})))\n");
            passage.passed.push((pointer, Some("byte".into())));
        } else if ty.is_list() {
            declared = declared.replace("Memory<", "Span<");
            let item = spell(&item(ty));
            passage.fixed += &format!("fixed ({item}* {pointer} = {own})\n");
            passage.passed.extend([(pointer, Some(item)), (format!("(nuint){own}.Length"), None)]);
        } else if ty.is_optional() && *ty.required() == Type::Number {
            passage.passed.push((format!("{own} ?? double.NaN"), None));
        } else {
            passage.passed.push((to_native(&own, ty), None));
        }
        passage.declared.push(declared);
    }
    passage
}

fn method(plan: &Plan, function: &Function) -> String {
    let (mut passage, import) = (passage(function), format!("Native.{}", function.symbol()));
    let direct = |outs: &[&str]| {
        let passed: Vec<_> =
            passage.passed.iter().map(|(value, _)| &**value).chain(outs.iter().copied()).collect();
        format!("Native.Check({import}({}), this);\n", passed.join(", "))
    };
    let out = |ty| if plan.is_growable(ty) { "Native.Sized(&result)" } else { "&result" };
    let (result, body) = match &function.answer {
        Answer::Nothing => ("void".into(), direct(&[])),
        Answer::One(ty) => (
            spell(ty),
            format!("{} result;\n{}return {};\n", spell_native(ty), direct(&[out(ty)]), from_native(ty)),
        ),
        Answer::Maybe(ty) => (
            format!("{}?", spell(ty)),
            format!(
                "uint exists;\n{} result;\n{}return exists != 0 ? {} : null;\n",
                spell_native(ty),
                direct(&["&exists", out(ty)]),
                from_native(ty)
            ),
        ),
        Answer::Text | Answer::Json => ("string".into(), repeated("Native.Text(", &import, &passage)),
        Answer::Many(ty) => {
            passage.declared.push(format!("Span<{}> buffer = default", spell_native(ty)));
            (format!("Span<{}>", spell_native(ty)), repeated("Native.Fill(buffer, ", &import, &passage))
        }
    };
    let body = if passage.fixed.is_empty() {
        body
    } else {
        format!("{}{{\n{}}}\n", passage.fixed, indent(4, &body))
    };
    let head = call(&format!("public {result} {}", method_name(function)), &passage.declared, "");
    format!("{}{head}{{\n{}}}\n\n", summary("", &function.doc), indent(4, &(passage.steps + &body)))
}

fn from_native(ty: &Type) -> &'static str {
    match ty {
        Type::Flag => "result != 0",
        Type::Time => "Native.ToTimeSpan(result)",
        Type::Whole(name) if name == "i32" => "result",
        Type::Whole(_) => "(int)Math.Min(result, (ulong)int.MaxValue)",
        _ => "result",
    }
}

/// A call that is made again with a larger buffer. Its lambda captures nothing, so it makes no garbage.
fn repeated(helper: &str, import: &str, passage: &Passage) -> String {
    let (mut kept, mut passed) = (Vec::new(), Vec::new());
    for ((value, pointer), position) in passage.passed.iter().zip(1..) {
        let part = if passage.passed.len() == 1 { "of".into() } else { format!("of.Item{position}") };
        kept.push(if pointer.is_some() { format!("(IntPtr){value}") } else { value.clone() });
        passed.push(pointer.as_ref().map_or(part.clone(), |ty| format!("({ty}*){part}")));
    }
    format!(
        "return {helper}this, ({}), static (of, items, capacity, count) =>\n    {import}({}, items, capacity, count));\n",
        kept.join(", "),
        passed.join(", "),
    )
}
