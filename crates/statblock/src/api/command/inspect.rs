//! What each type of argument holds: the entities that it names, and its values in words.

use crate::api::event::fields::{Describe, Fields};
use crate::api::table::types::*;
use crate::base::time::Nanos;
use crate::rules::Definition;

/// The entities that an argument names, by their indices.
pub(super) trait Parties {
    fn parties(&self, _visit: &mut dyn FnMut(u32)) {}
}

impl Parties for bool {}
impl Parties for f64 {}
impl Parties for i32 {}
impl Parties for u32 {}
impl Parties for Duration {}
impl Parties for BulkEffect {}
impl Parties for BulkId {}
impl Parties for (ParamId, f64) {}
impl<I: Definition> Parties for I {}

macro_rules! parties {
    ($([$($generics:tt)*] $type:ty: |$value:ident, $visit:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Parties for $type {
            fn parties(&self, $visit: &mut dyn FnMut(u32)) {
                let $value = self;
                $body
            }
        }
    )*};
}

parties! {
    [] Entity: |entity, visit| visit(entity.index);
    [] InstanceId: |instance, visit| visit(instance.index);
    [] HoldId: |hold, visit| visit(hold.index);
    [] Hit: |hit, visit| hit.source.parties(visit);
    [] Aim: |aim, visit| aim.targets.parties(visit);
    [] Activation: |activation, visit| activation.user.parties(visit);
    [] CustomHold: |hold, visit| hold.effects.parties(visit);
    [T: Parties] Option<T>: |option, visit| option.as_slice().parties(visit);
    [T: Parties] [T]: |list, visit| list.iter().for_each(|item| item.parties(visit));
    [T: Parties] With<T>: |with, visit| {
        with.what.parties(visit);
        with.given.source.parties(visit);
    };
}

impl<'a> Fields<'a> {
    /// Leaves out an optional value that was not given.
    fn given(&mut self, key: &'static str, value: &'a Option<impl Describe>) {
        value.iter().for_each(|value| value.describe(key, self));
    }

    fn given_list(&mut self, key: &'static str, list: &'a [impl Describe]) {
        if !list.is_empty() {
            list.describe(key, self);
        }
    }

    fn given_time(&mut self, key: &'static str, time: Option<Nanos>) {
        if let Some(nanos) = time {
            self.push(key, Field::Number(Duration::from_nanos(nanos).as_secs_f64()));
        }
    }

    fn hit_context(&mut self, hit_context: &'a Option<Box<HitContext>>) {
        let Some(HitContext { origin, hit_data }) = hit_context.as_deref() else { return };
        origin.iter().for_each(|origin| origin.describe("origin", self));
        if let Some(HitData { position, normal, part }) = hit_data {
            position.describe("position", self);
            normal.describe("normal", self);
            self.push("part", Field::Number(*part as f64));
        }
    }
}

impl<T: Describe> Describe for With<T> {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        let ApplyArgs { source, magnitude, duration, stacks, source_kind, params, hit_context, rank } =
            &self.given;
        self.what.describe(key, fields);
        fields.given("source", source);
        fields.given("magnitude", magnitude);
        fields.given_time("duration", *duration);
        fields.given("stacks", stacks);
        fields.given("rank", rank);
        fields.given("source_kind", source_kind);
        fields.given_list("params", params);
        fields.hit_context(hit_context);
    }
}

impl Describe for Hit {
    fn describe<'a>(&'a self, _: &'static str, fields: &mut Fields<'a>) {
        let Self { amount, damage_type, source, tags, params, hit_context, parts, is_raw } = self;
        amount.describe("amount", fields);
        fields.given("damage_type", damage_type);
        fields.given_list("parts", parts.as_deref().unwrap_or_default());
        fields.given("raw", is_raw);
        fields.given("source", source);
        fields.given_list("tags", tags);
        fields.given_list("params", params);
        fields.hit_context(hit_context);
    }
}

impl Describe for Aim {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        let Self { ability, targets, rank, hit_context } = self;
        ability.describe(key, fields);
        fields.given_list("targets", targets);
        fields.given("rank", rank);
        fields.hit_context(hit_context);
    }
}

impl Describe for Activation {
    fn describe<'a>(&'a self, _: &'static str, fields: &mut Fields<'a>) {
        self.ability.describe("ability", fields);
        self.user.describe("user", fields);
        fields.hit_context(&self.hit_context);
    }
}

impl Describe for BulkEffect {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        self.request().describe(key, fields);
    }
}

/// Each part is a list: an effect and its values, a modifier's three values, or an ability and its params.
impl Describe for CustomHold {
    fn describe<'a>(&'a self, _: &'static str, fields: &mut Fields<'a>) {
        let Self { label, kind, effects, modifiers, tags, abilities } = self;
        fields.push("label", Field::Text(label.into()));
        kind.describe("kind", fields);
        for effect in effects {
            fields.nest("effect", |part| effect.describe("", part));
        }
        for (attribute, operation, value) in modifiers {
            fields.nest("modifier", |part| {
                attribute.describe("", part);
                operation.describe("", part);
                value.describe("", part);
            });
        }
        fields.given_list("tags", tags);
        for (ability, params) in abilities {
            fields.nest("ability", |part| {
                ability.describe("", part);
                part.given_list("", params);
            });
        }
    }
}
