//! Between the loader's tree and the values that a game reads or builds.

use super::report::Report;
use super::tree::{Node, Place, Value};
use crate::base::number;
use crate::rules::catalog::RuleValue;

/// Checks a value under `data`. NaN is refused because it equals nothing, and its bits differ between platforms.
pub(super) fn check(node: &Node, report: &mut Report) {
    if matches!(node.value, Value::Number(number) if number.is_nan()) {
        report.error(node.place, "`data` cannot hold `nan`", "write a number, or leave the key out");
    }
    node.items().iter().for_each(|item| check(item, report));
    node.fields().for_each(|(_, field)| check(field, report));
}

impl Node {
    pub(super) fn to_rule_value(&self) -> RuleValue {
        match &self.value {
            // Rules with either of these do not load.
            Value::Missing | Value::Broken => RuleValue::Flag(false),
            Value::Flag(flag) => RuleValue::Flag(*flag),
            Value::Number(value) => RuleValue::Number(number::tidy(*value)),
            Value::Text(text) => RuleValue::Text(text.to_string()),
            Value::List(items) => RuleValue::List(items.iter().map(Self::to_rule_value).collect()),
            Value::Table(fields) => {
                let mut table = Vec::with_capacity(fields.len());
                table.extend(fields.iter().map(|(key, field)| (key.to_string(), field.to_rule_value())));
                RuleValue::Table(table)
            }
        }
    }

    /// Cuts off whatever lies more than `depth` deep, which the loader then refuses as too deep.
    pub(super) fn of_data(data: &RuleValue, depth: usize) -> Self {
        let inner = |data| Self::of_data(data, depth - 1);
        let value = match data {
            _ if depth == 0 => Value::Missing,
            RuleValue::Flag(flag) => Value::Flag(*flag),
            RuleValue::Number(number) => Value::Number(*number),
            RuleValue::Text(text) => Value::Text(text.as_str().into()),
            RuleValue::List(items) => Value::List(items.iter().map(inner).collect()),
            RuleValue::Table(fields) => {
                Value::Table(fields.iter().map(|(key, field)| (key.as_str().into(), inner(field))).collect())
            }
        };
        Self::new(value, Place::NOWHERE)
    }
}
