//! What formulas can say, for editors.
//!
//! A phrase is a formula in which the name of a kind stands for any name of that kind: `event.part('DamageType')`.

use super::builtin::FUNCTIONS;
use super::compile::{EVENT_FIELDS, PARTIES, QUERIES, QueryOf};
use super::{Scope, Vocabulary, Whose, compile, parse};

/// How a phrase about an entity begins. A party takes its place, or nothing where the entity is the formula's own.
pub const ENTITY: &str = "entity.";

/// Those that no table of the compiler lists.
const OTHERS: [&str; 21] = [
    "entity.Attribute",
    "entity.Vital",
    "entity.Function()",
    "entity.effects('Effect')",
    "entity.effects('Tag')",
    "entity.holders('Effect')",
    "entity.holders('Tag')",
    "entity.is(target)",
    "entity.cooldown('Ability')",
    "entity.charges('Ability')",
    "Curve(x)",
    "random()",
    "params.Param",
    "vars.Var",
    "pulse.share",
    "event.has('Tag')",
    "event.part('DamageType')",
    "event.dealt_to('Vital')",
    "event.params.Param",
    "costs.Vital",
    "damage(amount, 'DamageType')",
];

/// Every phrase but the bare words that a scope brings.
pub fn phrases() -> impl Iterator<Item = String> {
    let queries = QUERIES.into_iter().map(|(word, query)| {
        let kind = match query {
            QueryOf::Tag(_) => "Tag",
            QueryOf::Attribute(_) => "Attribute",
            QueryOf::Vital(_) => "Vital",
            QueryOf::Effect(_) => "Effect",
        };
        format!("{ENTITY}{word}('{kind}')")
    });
    let fields = EVENT_FIELDS.into_iter().map(|(field, _)| format!("event.{field}"));
    let written = OTHERS.into_iter().chain(FUNCTIONS.map(|(_, usage)| usage));
    written.map(str::to_owned).chain(queries).chain(fields)
}

/// The phrases that compile in a scope. The vocabulary must have a definition that is named after each kind.
pub(crate) fn allowed(vocabulary: Vocabulary<'_>, scope: Scope<'_>) -> Vec<String> {
    let arguments = if let Whose::Function(arguments) = scope.whose { arguments } else { &[] };
    let named = scope.words.named.iter().map(|&(name, _)| name);
    let words = named.chain(arguments.iter().copied()).chain(scope.input).chain(["magnitude", "stacks"]);
    let mut candidates: Vec<String> = words.map(str::to_owned).collect();
    candidates.extend(scope.words.endings.iter().map(|cause| format!("ended('{cause}')")));
    for phrase in phrases() {
        let about_entity = phrase.strip_prefix(ENTITY);
        candidates
            .extend(about_entity.iter().flat_map(|rest| PARTIES.map(|(party, _)| format!("{party}.{rest}"))));
        candidates.push(about_entity.unwrap_or(&phrase).to_owned());
    }
    candidates.retain(|phrase| {
        let formula = with_numbers(phrase);
        let Ok(syntax) = parse(&formula) else { return false };
        // A call to a function that has not been read yet fails without a problem.
        compile(&syntax, vocabulary, scope).err().is_none_or(|problems| problems.is_empty())
    });
    candidates
}

/// The phrase with a number in place of each argument that is only described, as `value` is in `abs(value)`.
fn with_numbers(phrase: &str) -> String {
    let Some((callee, arguments)) = phrase.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return phrase.to_owned();
    };
    let is_real = |argument: &str| {
        argument.is_empty()
            || argument.starts_with('\'')
            || PARTIES.iter().any(|(party, _)| *party == argument)
    };
    let arguments: Vec<&str> =
        arguments.split(", ").map(|argument| if is_real(argument) { argument } else { "1" }).collect();
    format!("{callee}({})", arguments.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_later_function_has_a_phrase() {
        for word in crate::formula::LATER_FUNCTIONS.into_iter().filter(|&word| word != "ended") {
            let call = format!("{word}(");
            assert!(phrases().any(|phrase| phrase.trim_start_matches(ENTITY).starts_with(&call)), "{word}");
        }
    }
}
