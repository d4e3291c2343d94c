//! A compiled formula: a flat list of instructions, how to build one, and the one evaluator.
//!
//! The evaluator keeps a running value. Most instructions fetch one operand and combine it with that value, so
//! `amount * source.Power + 2` takes three. A right operand that is an expression itself needs the stack.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Curve, Env, Function, Query, Var, Who};
use crate::base::ids::{AttributeIx, DamageTypeIx};
use crate::base::number;

#[derive(Clone, Debug)]
pub(super) struct Code {
    /// Never empty. The first is a [`Combine::Load`].
    instructions: Vec<Instruction>,
    /// Whether the result depends on no entity, variable, argument or roll.
    is_constant: bool,
    /// The most values that are on the stack at once.
    stack_size: usize,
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
    SourceAttribute(AttributeIx),
    TargetAttribute(AttributeIx),
    Input,
    /// The running value becomes the right side, and the top of the stack the left.
    Pop,
    /// Skips so many instructions if the running value is false, or if it is NaN, which then is the result.
    Branch {
        if_false: u32,
        if_nan: u32,
    },
    Skip(u32),
    Rare(RareOperand),
}

/// The operands that take a call, and so are kept out of the evaluator's loop.
#[derive(Clone, Debug)]
enum RareOperand {
    Read(Who, Query),
    /// The last party is the one whose instances are asked about.
    ReadBy(Who, Query, Who),
    IsSame(Who, Who),
    Random,
    Var(Var),
    /// An argument of the enclosing named function.
    Argument(usize),
    Unary(fn(f64) -> f64),
    Curve(Arc<Curve>),
    /// In a tooltip: the running value as damage that has passed the source's side of the funnel.
    Outgoing(Option<DamageTypeIx>),
    /// A roll whose low bound is the top of the stack, and whose high bound is the running value.
    Roll,
    /// The last argument is the running value, and the others are on the stack.
    Call(Arc<Function>, Who),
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
        Self::leaf(match (who, query) {
            (Who::Source, Query::Attribute(attribute)) => Operand::SourceAttribute(attribute),
            (Who::Target, Query::Attribute(attribute)) => Operand::TargetAttribute(attribute),
            _ => Operand::Rare(RareOperand::Read(who, query)),
        })
    }

    pub(super) fn read_by(who: Who, query: Query, by: Who) -> Self {
        Self::leaf(Operand::Rare(RareOperand::ReadBy(who, query, by)))
    }

    pub(super) fn is_same(one: Who, other: Who) -> Self {
        Self::leaf(Operand::Rare(RareOperand::IsSame(one, other)))
    }

    pub(super) fn random() -> Self {
        Self::leaf(Operand::Rare(RareOperand::Random))
    }

    pub(super) fn var(var: Var) -> Self {
        Self::leaf(if var == Var::Input { Operand::Input } else { Operand::Rare(RareOperand::Var(var)) })
    }

    pub(super) fn argument(position: usize) -> Self {
        Self::leaf(Operand::Rare(RareOperand::Argument(position)))
    }

    pub(super) fn unary(self, function: fn(f64) -> f64) -> Self {
        self.wrap(Operand::Rare(RareOperand::Unary(function)))
    }

    pub(super) fn curve(self, curve: Arc<Curve>) -> Self {
        self.wrap(Operand::Rare(RareOperand::Curve(curve)))
    }

    pub(super) fn binary(mut self, combine: Combine, right: Self) -> Self {
        let can_swap = matches!(combine, Combine::Add | Combine::Multiply)
            && matches!(self.only_operand(), Some(Operand::Number(_) | Operand::Input));
        if right.instructions.len() == 1 {
            self.append(right, combine);
        } else if can_swap {
            // `2 * (a + b)` needs the stack, and `(a + b) * 2` gives the same bits without the stack.
            self.append(right, Combine::Load);
            let left = self.instructions.remove(0);
            self.instructions.push(Instruction { combine, ..left });
        } else {
            self.append(right, Combine::Push);
            self.instructions.push(Instruction { operand: Operand::Pop, combine });
        }
        self.size.steps = self.size.steps.saturating_add(1);
        self
    }

    pub(super) fn roll(mut low: Self, high: Self) -> Self {
        low.append(high, Combine::Push);
        Self { is_constant: false, ..low.wrap(Operand::Rare(RareOperand::Roll)) }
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

    /// Finds the entry for a rank by halving. `first` is the rank of the first entry.
    pub(super) fn pick(rank: Var, first: usize, mut entries: Vec<Self>) -> Self {
        if entries.len() <= 1 {
            return entries.pop().unwrap_or(Self::number(f64::NAN));
        }
        let higher = entries.split_off(entries.len() / 2);
        let middle = first + entries.len();
        let reaches = Combine::Function(|rank, wanted| number::at_least(rank, wanted).into());
        let is_higher = Self::var(rank).binary(reaches, Self::number(middle as f64));
        Self::branch(is_higher, Self::pick(rank, middle, higher), Self::pick(rank, first, entries))
    }

    pub(super) fn outgoing(self, kind: Option<DamageTypeIx>) -> Self {
        Self { is_constant: false, ..self.wrap(Operand::Rare(RareOperand::Outgoing(kind))) }
    }

    pub(super) fn call(function: &Arc<Function>, who: Who, arguments: Vec<Self>) -> Self {
        let call = Operand::Rare(RareOperand::Call(function.clone(), who));
        let arguments = arguments.into_iter().reduce(|mut earlier, argument| {
            earlier.append(argument, Combine::Push);
            earlier
        });
        let mut code = match arguments {
            Some(arguments) => arguments.wrap(call),
            None => Self { is_constant: true, ..Self::leaf(call) },
        };
        code.stack_size = code.stack_size.max(function.arity);
        code.is_constant &= !function.body.is_circumstantial();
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
        if self.is_constant { Self::number(number::tidy(self.run(&mut Nothing, &Call::NONE))) } else { self }
    }

    fn leaf(operand: Operand) -> Self {
        let instructions = vec![Instruction { operand, combine: Combine::Load }];
        Self { instructions, is_constant: false, stack_size: 0, size: Size { depth: 1, steps: 1 } }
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
        self.stack_size = self.stack_size.max(later.stack_size + usize::from(matches!(first, Combine::Push)));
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
        matches!(self.only_operand(), Some(&Operand::Rare(RareOperand::Var(only))) if only == var)
    }

    pub(super) fn is_read(&self) -> bool {
        matches!(
            self.only_operand(),
            Some(
                Operand::SourceAttribute(_)
                    | Operand::TargetAttribute(_)
                    | Operand::Rare(RareOperand::Read(..))
            )
        )
    }

    pub(super) fn visit_reads(&self, visit: &mut impl FnMut(Query)) {
        for instruction in &self.instructions {
            match &instruction.operand {
                Operand::SourceAttribute(attribute) | Operand::TargetAttribute(attribute) => {
                    visit(Query::Attribute(*attribute))
                }
                Operand::Rare(RareOperand::Read(_, query) | RareOperand::ReadBy(_, query, _)) => {
                    visit(*query)
                }
                Operand::Rare(RareOperand::Call(function, _)) => function.body.code.visit_reads(visit),
                _ => {}
            }
        }
    }

    fn only_operand(&self) -> Option<&Operand> {
        if let [only] = &self.instructions[..] { Some(&only.operand) } else { None }
    }
}

/// The named function whose body is being evaluated.
pub(super) struct Call<'a> {
    /// Whom it was called on.
    pub this: Who,
    pub arguments: &'a [f64],
}

impl Call<'_> {
    pub(super) const NONE: Self = Self { this: Who::Target, arguments: &[] };

    fn party(&self, who: Who) -> Who {
        if who == Who::This { self.this } else { who }
    }
}

impl Code {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn run(&self, env: &mut impl Env, call: &Call<'_>) -> f64 {
        const SHALLOW: usize = 4;
        if self.stack_size <= SHALLOW {
            self.run_on(&mut [0.0; SHALLOW], env, call)
        } else {
            self.run_deep(env, call)
        }
    }

    #[cold]
    fn run_deep(&self, env: &mut impl Env, call: &Call<'_>) -> f64 {
        self.run_on(&mut SmallVec::<[f64; 64]>::from_elem(0.0, self.stack_size), env, call)
    }

    #[inline(never)]
    fn run_on(&self, stack: &mut [f64], env: &mut impl Env, call: &Call<'_>) -> f64 {
        let mut value = 0.0;
        let mut height = 0;
        let mut rest = self.instructions.iter();
        while let Some(Instruction { operand, combine }) = rest.next() {
            let right = match *operand {
                Operand::Number(number) => number,
                Operand::SourceAttribute(attribute) => env.read(Who::Source, Query::Attribute(attribute)),
                Operand::TargetAttribute(attribute) => env.read(Who::Target, Query::Attribute(attribute)),
                Operand::Input => env.var(Var::Input),
                Operand::Pop => {
                    height -= 1;
                    std::mem::replace(&mut value, stack[height])
                }
                Operand::Branch { if_false, if_nan } => {
                    if value.is_nan() {
                        rest = rest.as_slice()[if_nan as usize..].iter();
                    } else if number::equal(value, 0.0) {
                        rest = rest.as_slice()[if_false as usize..].iter();
                    }
                    value
                }
                Operand::Skip(count) => {
                    rest = rest.as_slice()[count as usize..].iter();
                    value
                }
                Operand::Rare(ref operand) => {
                    height -= operand.stacked_inputs();
                    operand.fetch(value, &mut stack[height..], env, call)
                }
            };
            value = match *combine {
                Combine::Load => right,
                Combine::Push => {
                    stack[height] = value;
                    height += 1;
                    right
                }
                Combine::Add => value + right,
                Combine::Subtract => value - right,
                Combine::Multiply => value * right,
                // A zero has no sign, whether it was a constant or was worked out.
                Combine::Divide => value / number::tidy(right),
                Combine::Function(function) => function(value, right),
            };
        }
        value
    }
}

impl RareOperand {
    /// How many values it takes off the stack.
    #[inline]
    fn stacked_inputs(&self) -> usize {
        match self {
            Self::Roll => 1,
            Self::Call(function, _) => function.arity.saturating_sub(1),
            Self::Read(..)
            | Self::ReadBy(..)
            | Self::IsSame(..)
            | Self::Random
            | Self::Var(_)
            | Self::Argument(_)
            | Self::Unary(_)
            | Self::Outgoing(_)
            | Self::Curve(_) => 0,
        }
    }

    /// `inputs` starts with the values that the operand has taken off the stack.
    #[inline(never)]
    fn fetch(&self, value: f64, inputs: &mut [f64], env: &mut impl Env, call: &Call<'_>) -> f64 {
        match *self {
            Self::Read(who, query) => env.read(call.party(who), query),
            Self::ReadBy(who, query, by) => env.read_by(who, query, by),
            Self::IsSame(one, other) => env.is_same(one, other).into(),
            Self::Random => env.random(),
            Self::Var(var) => env.var(var),
            Self::Argument(position) => call.arguments.get(position).copied().unwrap_or(f64::NAN),
            Self::Unary(function) => function(value),
            Self::Curve(ref curve) => curve.at(value),
            Self::Outgoing(kind) => env.outgoing(value, kind),
            Self::Roll => env.roll(inputs[0], value),
            Self::Call(ref function, who) => {
                let arguments = &mut inputs[..function.arity];
                if let Some(last) = arguments.last_mut() {
                    *last = value;
                }
                function.body.code.run(env, &Call { this: call.party(who), arguments })
            }
        }
    }
}
