//! Curves, named functions and calculations: the definitions that other formulas and numbers pass through.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::number::{Wanted, faulty};
use super::{Reader, sorted};
use crate::base::ids::{CalculationIx, FunctionIx, Ix};
use crate::formula::{self, Curve, EventScope, Formula, Function, Params, Query, Scope, Var, Whose};
use crate::load::code::Code;
use crate::load::declare::check_word;
use crate::load::graph::{Graph, spell};
use crate::load::tree::{Node, Value};
use crate::rules::{Calculation, Method};

impl Reader<'_> {
    pub(super) fn curve(&mut self, curve: &Node) -> Option<Arc<Curve>> {
        let written = curve.at("points");
        if written.is_empty() {
            self.report.error(written.place, "a curve needs at least one point", "write `[[x, y], ...]`");
        }
        let mut last = f64::NEG_INFINITY;
        let points = self.list(written, |reader, point| {
            let Value::List(_) = point.value else { return None };
            let [x, y] = reader.constants(point, Wanted::ANY)[..] else {
                reader.report.error(point.place, "a point is two numbers", "write `[x, y]`");
                return None;
            };
            if x <= std::mem::replace(&mut last, x) {
                let help = "list the points from left to right, each x once";
                reader.report.error(point.place, "this point is not to the right of the one before", help);
                return None;
            }
            (x.is_finite() && y.is_finite()).then_some((x, y))
        });
        let is_whole = !points.is_empty() && points.len() == written.items().len();
        is_whole.then(|| Arc::new(Curve { points, stepped: curve.at("interpolation").is("step") }))
    }

    /// Compiles each function after those that it calls.
    pub(super) fn read_functions(&mut self) {
        let section = self.tree.at("functions");
        let names = &self.names.functions;
        let name = |function: usize| &*names[FunctionIx::new(function)];
        let mut calls = Graph::new(names.len());
        for function in 0..names.len() {
            if let Some(Ok(syntax)) =
                section.at(name(function)).at("formula").text().map(|text| formula::parse(text))
            {
                let mut callees = Vec::new();
                syntax.calls(&mut |word| callees.push(word.text));
                let callees = callees.into_iter().filter(|callee| !formula::is_reserved(callee));
                calls.add(function, callees.filter_map(|callee| names.find(callee)).map(Ix::get));
            }
        }
        let components = calls.components();
        for cycle in calls.cycles(&components) {
            let message =
                format!("functions call themselves: {}", spell(cycle.iter().map(|&step| name(step))));
            let place = section.at(name(cycle[0])).at("formula").place;
            self.report.error(place, message, "formulas cannot recurse; use a closed form or a curve");
        }
        for &function in components.members.iter().flatten() {
            self.functions[FunctionIx::new(function)] = self.function(section.at(name(function)));
        }
    }

    fn function(&mut self, function: &Node) -> Option<Arc<Function>> {
        let mut arguments = Vec::new();
        let mut seen = HashSet::new();
        for node in function.at("args").items() {
            let name = &**node.text()?;
            check_word(name, node.place, self.report);
            if !seen.insert(name) {
                self.report.error(node.place, format!("two arguments are called `{name}`"), "rename one");
            }
            arguments.push(name);
        }
        let body = self.formula(
            function.at("formula"),
            Scope { roll: true, ..Scope::of(Whose::Function(&arguments)) },
            Wanted::ANY,
        )?;
        let has_arity = function.lacks("args") || matches!(function.at("args").value, Value::List(_));
        (has_arity && !body.as_constant().is_some_and(f64::is_nan))
            .then(|| Arc::new(Function::new(arguments.len(), body)))
    }

    pub(super) fn calculation(&mut self, node: &Node) -> Calculation {
        let scope = Scope {
            input: Some("input"),
            magnitude: true,
            stacks: true,
            params: Params::Any,
            event: EventScope::Result(self.hit_params),
            ..Scope::of(Whose::Parties)
        };
        let is_native = node.at("native").flag_or(false);
        let linear = ["scale", "bias"].into_iter().find(|key| node.has(key));
        let methods = [is_native.then_some("native"), node.has("formula").then_some("formula"), linear];
        if let [first, second, ..] = methods.into_iter().flatten().collect::<Vec<_>>()[..] {
            let help = "it is `scale` and `bias`, or `formula`, or `native = true`";
            self.report.error(
                node.at(second).key,
                format!("this calculation has both `{first}` and `{second}`"),
                help,
            );
        }
        if node.has("captures") && node.lacks("native") {
            let help = "a formula captures what it names by itself; remove the key";
            self.report.error(node.at("captures").key, "`captures` is for native calculations", help);
        }
        let method = if is_native {
            Method::Native { captures: sorted(self.list(node.at("captures"), Self::capture)) }
        } else if node.has("formula") {
            Method::Formula(
                self.formula(node.at("formula"), scope, Wanted::ANY.or_failing()).unwrap_or_else(faulty),
            )
        } else {
            Method::Linear {
                scale: self.constant(node.at("scale"), Wanted::ANY.or_failing()).unwrap_or(1.0),
                bias: self.constant(node.at("bias"), Wanted::ANY.or_failing()).unwrap_or(0.0),
            }
        };
        Calculation {
            method,
            reject_if: self.formula(node.at("reject_if"), scope, Wanted::ANY.or_failing()),
            reason: node.at("reason").text().cloned(),
        }
    }

    fn capture(&mut self, node: &Node) -> Option<Query> {
        let vital = self.names.vitals.find(node.text()?).map(Query::Vital);
        vital.or_else(|| self.find(node, &self.names.attributes, "attribute").map(Query::Attribute))
    }

    /// The `calculation` of an action or a modifier, whose scope must have the params that it names.
    pub(super) fn use_calculation(&mut self, user: &Node, scope: Scope<'_>) -> Option<CalculationIx> {
        let node = user.at("calculation");
        let index = self.find(node, &self.names.calculations, "calculation")?;
        self.used_calculations.insert(index);
        let offered = if let Params::Only(params) = scope.params { params } else { &[] };
        let named = self.calculations[index].formulas().flat_map(|formula: &Formula| &formula.vars);
        let params = named.filter_map(|var| if let Var::Param(param) = var { Some(*param) } else { None });
        for param in sorted(params.filter(|param| !offered.contains(param))) {
            let calculation = &self.names.calculations[index];
            let param = &self.names.params[param];
            let message = format!("`{calculation}` reads `params.{param}`, which is not declared here");
            let help = format!("use it in an effect or ability with `params = {{ {param} = 0 }}`");
            self.report.error(node.place, message, help);
        }
        Some(index)
    }

    /// Points out the calculations that are native, unused or copies.
    pub(super) fn review_calculations(&mut self) {
        let mut first_with = HashMap::new();
        for (index, name) in self.names.calculations.iter() {
            let node = self.tree.at("calculations").at(name);
            if let Method::Native { .. } = self.calculations[index].method {
                let message = format!("`{name}` is native: the host must register it");
                self.report.note(node.key, &message, "until then, whatever uses it fails");
            } else if let Some(first) = first_with.get(&node.digest()).filter(|_| !self.report.has_errors()) {
                self.report.warning(
                    Code::Duplicate,
                    node.key,
                    format!("`{name}` is the same as `{first}`"),
                    "keep one of them",
                );
            } else {
                first_with.insert(node.digest(), name);
            }
            // After an error, the action or modifier that uses the calculation may be among the parts that could not
            // be read.
            if !self.used_calculations.contains(&index) && !self.report.has_errors() {
                let help = format!("add `calculation = \"{name}\"` to an action or a modifier, or remove it");
                self.report.warning(
                    Code::Unused,
                    node.key,
                    format!("nothing uses the calculation `{name}`"),
                    help,
                );
            }
        }
    }
}
