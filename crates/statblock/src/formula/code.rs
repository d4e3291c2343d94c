//! A compiled formula: a flat list of instructions, how to build one, and the one evaluator.
//!
//! The evaluator keeps a running value. Most instructions fetch one operand and combine it with that value, so
//! `amount * source.Power + 2` takes three. A right operand that is an expression itself needs the stack.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Curve, Env, Function, Query, Var, Who};
use crate::base::ids::AttributeIx;
use crate::base::number;

#[derive(Clone, Debug)]
pub(super) struct Code {
    /// Never empty. The first is a [`Combine::Load`].
    instructions: Vec<Instruction>,
    /// Whether the result depends on no entity, variable, argument or roll.
    is_constant: bool,
    pub size: Size,
}

/// What evaluating may cost, with every named function expanded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    /// Levels of nesting. A row of operators such as `a + b + c` is one level.
    pub depth: usize,
    pub steps: usize,
}

#[derive(Clone, Debug)]
struct Instruction {
    operand: Operand,
    combine: Combine,
}

#[derive(Clone, Debug)]
#[repr(u8)] // A tag of its own is quicker to dispatch on than one folded into the fields.
enum Operand {
    Number(f64),
    /// The commonest [`Self::Read`].
    Attribute(Who, AttributeIx),
    /// The commonest [`Self::Var`].
    Input,
    Read(Who, Query),
    Var(Var),
    /// An argument of the enclosing named function.
    Argument(usize),
    /// The running value becomes the right side, and the top of the stack the left.
    Pop,
    Unary(fn(f64) -> f64),
    Curve(Arc<Curve>),
    /// From the top of the stack to the running value.
    Roll,
    /// The last argument is the running value, and the others are on the stack.
    Call(Arc<Function>, Who),
    /// Skips so many instructions if the running value is false, or if it is NaN, which then is the result.
    Branch {
        if_false: u32,
        if_nan: u32,
    },
    Skip(u32),
}

/// What an instruction does with the running value (left) and its operand (right).
#[derive(Clone, Copy, Debug)]
pub(super) enum Combine {
    Load,
    /// As `Load`, but first puts the running value on the stack.
    Push,
    Add,
    Subtract,
    Multiply,
    Divide,
    Function(fn(f64, f64) -> f64),
}

/// Building.
impl Code {
    pub(super) fn number(value: f64) -> Self {
        Self { is_constant: true, ..Self::leaf(Operand::Number(value)) }
    }

    pub(super) fn read(who: Who, query: Query) -> Self {
        Self::leaf(match query {
            Query::Attribute(attribute) => Operand::Attribute(who, attribute),
            _ => Operand::Read(who, query),
        })
    }

    pub(super) fn var(var: Var) -> Self {
        Self::leaf(if var == Var::Input { Operand::Input } else { Operand::Var(var) })
    }

    pub(super) fn argument(position: usize) -> Self {
        Self::leaf(Operand::Argument(position))
    }

    pub(super) fn unary(self, function: fn(f64) -> f64) -> Self {
        self.wrap(Operand::Unary(function))
    }

    pub(super) fn curve(self, curve: Arc<Curve>) -> Self {
        self.wrap(Operand::Curve(curve))
    }

    pub(super) fn binary(mut self, combine: Combine, right: Self) -> Self {
        let is_leaf = right.instructions.len() == 1;
        self.append(right, if is_leaf { combine } else { Combine::Push });
        if !is_leaf {
            self.instructions.push(Instruction { operand: Operand::Pop, combine });
        }
        self.size.steps = self.size.steps.saturating_add(1);
        self
    }

    pub(super) fn roll(mut low: Self, high: Self) -> Self {
        low.append(high, Combine::Push);
        Self { is_constant: false, ..low.wrap(Operand::Roll) }
    }

    /// Only the chosen side is evaluated.
    pub(super) fn branch(mut condition: Self, then: Self, otherwise: Self) -> Self {
        let otherwise_len = otherwise.instructions.len() as u32;
        let if_false = then.instructions.len() as u32 + 1;
        condition.load(Operand::Branch { if_false, if_nan: if_false + otherwise_len });
        condition.append(then, Combine::Load);
        condition.load(Operand::Skip(otherwise_len));
        condition.append(otherwise, Combine::Load);
        condition.size.steps = condition.size.steps.saturating_add(1);
        condition
    }

    pub(super) fn call(function: &Arc<Function>, who: Who, arguments: Vec<Self>) -> Self {
        let call = Operand::Call(function.clone(), who);
        let arguments = arguments.into_iter().reduce(|mut earlier, argument| {
            earlier.append(argument, Combine::Push);
            earlier
        });
        let mut code = match arguments {
            Some(arguments) => arguments.wrap(call),
            None => Self { is_constant: true, ..Self::leaf(call) },
        };
        code.is_constant &= function.body.reads.is_empty();
        code.size.depth = code.size.depth.max(function.body.code.size.depth + 1);
        code.size.steps = code.size.steps.saturating_add(function.body.code.size.steps);
        code
    }

    /// Works the result out now if it is constant.
    pub(super) fn folded(self) -> Self {
        struct Nothing;
        impl Env for Nothing {
            fn read(&self, _: Who, _: Query) -> f64 {
                f64::NAN
            }
            fn var(&self, _: Var) -> f64 {
                f64::NAN
            }
        }
        if self.is_constant {
            Self::number(number::tidy(self.run(&mut Nothing, Who::Target, &[])))
        } else {
            self
        }
    }

    fn leaf(operand: Operand) -> Self {
        let instructions = vec![Instruction { operand, combine: Combine::Load }];
        Self { instructions, is_constant: false, size: Size { depth: 1, steps: 1 } }
    }

    fn load(&mut self, operand: Operand) {
        self.instructions.push(Instruction { operand, combine: Combine::Load });
    }

    /// Adds an instruction that takes the result so far.
    fn wrap(mut self, operand: Operand) -> Self {
        self.load(operand);
        self.size = Size { depth: self.size.depth + 1, steps: self.size.steps.saturating_add(1) };
        self
    }

    /// `first` says how the first value of `later` meets the running value.
    fn append(&mut self, mut later: Self, first: Combine) {
        later.instructions[0].combine = first;
        self.instructions.append(&mut later.instructions);
        self.is_constant &= later.is_constant;
        self.size.depth = self.size.depth.max(later.size.depth + 1);
        self.size.steps = self.size.steps.saturating_add(later.size.steps);
    }
}

/// Inspecting.
impl Code {
    pub(super) fn as_number(&self) -> Option<f64> {
        if let Some(&Operand::Number(value)) = self.only_operand() { Some(value) } else { None }
    }

    pub(super) fn is_var(&self, var: Var) -> bool {
        matches!(self.only_operand(), Some(&Operand::Var(only)) if only == var)
    }

    pub(super) fn is_read(&self) -> bool {
        matches!(self.only_operand(), Some(Operand::Attribute(..) | Operand::Read(..)))
    }

    pub(super) fn visit_reads(&self, visit: &mut impl FnMut(Query)) {
        for instruction in &self.instructions {
            match &instruction.operand {
                Operand::Attribute(_, attribute) => visit(Query::Attribute(*attribute)),
                Operand::Read(_, query) => visit(*query),
                Operand::Call(function, _) => function.body.code.visit_reads(visit),
                _ => {}
            }
        }
    }

    fn only_operand(&self) -> Option<&Operand> {
        if let [only] = &self.instructions[..] { Some(&only.operand) } else { None }
    }
}

impl Code {
    /// `this` and `arguments` belong to the named function whose body this is.
    pub(super) fn run(&self, env: &mut impl Env, this: Who, arguments: &[f64]) -> f64 {
        let party = |who: Who| if who == Who::This { this } else { who };
        let mut stack = SmallVec::<[f64; 16]>::new();
        let mut value = 0.0;
        let mut instructions = self.instructions.iter();
        while let Some(Instruction { operand, combine }) = instructions.next() {
            let mut skip = |count: u32| instructions = instructions.as_slice()[count as usize..].iter();
            let right = match *operand {
                Operand::Number(number) => number,
                Operand::Attribute(who, attribute) => env.read(party(who), Query::Attribute(attribute)),
                Operand::Input => env.var(Var::Input),
                Operand::Read(who, query) => env.read(party(who), query),
                Operand::Var(var) => env.var(var),
                Operand::Argument(position) => arguments.get(position).copied().unwrap_or(f64::NAN),
                Operand::Pop => std::mem::replace(&mut value, stack.pop().unwrap_or(f64::NAN)),
                Operand::Unary(function) => function(value),
                Operand::Curve(ref curve) => curve.at(value),
                Operand::Roll => env.roll(stack.pop().unwrap_or(f64::NAN), value),
                Operand::Call(ref function, who) => {
                    let depth = stack.len() - function.arity.saturating_sub(1);
                    stack.push(value);
                    let result = function.body.code.run(env, party(who), &stack[depth..]);
                    stack.truncate(depth);
                    result
                }
                Operand::Branch { if_false, if_nan } => {
                    if value.is_nan() {
                        skip(if_nan);
                    } else if number::equal(value, 0.0) {
                        skip(if_false);
                    }
                    continue;
                }
                Operand::Skip(count) => {
                    skip(count);
                    continue;
                }
            };
            value = match *combine {
                Combine::Load => right,
                Combine::Push => {
                    stack.push(value);
                    right
                }
                Combine::Add => value + right,
                Combine::Subtract => value - right,
                Combine::Multiply => value * right,
                Combine::Divide => value / right,
                Combine::Function(function) => function(value, right),
            };
        }
        value
    }
}
