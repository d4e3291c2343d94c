//! Why a command or a read was refused.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use crate::base::names::Name;

/// A refused command or read. The world is as it was, except that an immunity shows itself in an event.
///
/// Every other error of the library converts to this one, so `?` reaches it. [`Error::original`] gives that back.
///
/// ```
/// # use statblock::{ErrorKind, Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let hero = world.spawn();
/// let error = world.modify(hero, rules.vital("Stamina")?, -500.0).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Unpaid);
/// assert_eq!(error.subject(), Some("Stamina"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Error(Refusal);

#[derive(Clone, PartialEq)]
struct Refusal {
    kind: ErrorKind,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
enum Cause {
    Plain,
    /// The tag, vital, effect or ability that stood in the way.
    Named(Name),
    /// A tag that was required.
    Missing(Name),
    Text(Box<str>),
    /// This variant and those below are formatted only when printed, so that a refusal allocates nothing.
    Fixed(&'static str),
    /// The effect or ability whose `if` is false.
    FalseIf(Name),
    UnknownParam(ParamTaker, Name),
    /// The name of an argument from the host, and the argument's value.
    NotFinite(&'static str, Argument),
    NotAnAmount(&'static str, Argument),
    /// In nanoseconds.
    Wait(u64),
    Failure(Box<Failure>),
    Converted(Converted),
}

/// Another of the library's errors, which `?` has turned into an [`Error`].
#[derive(Clone, Debug)]
struct Converted(Arc<dyn std::error::Error + Send + Sync + UnwindSafe + RefUnwindSafe>);

impl PartialEq for Converted {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

/// A number that was refused. NaN equals NaN here, so that an error always equals itself.
#[derive(Clone, Copy, Debug)]
struct Argument(f64);

impl PartialEq for Argument {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0.is_nan() && other.0.is_nan())
    }
}

/// What the host gave a param to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ParamTaker {
    Effect,
    Ability,
    Hit,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The entity has despawned, or the instance or hold has ended.
    Stale,
    /// The handle is from another world, or the id from another ruleset.
    Foreign,
    /// An argument makes no sense: NaN, infinite, negative, an unknown name, unusable data, or not for this call.
    Invalid,
    /// The target is immune.
    Immune,
    /// A required tag is missing, a blocking one is present, or an `if` is false.
    Requirements,
    /// The effect's stacking refuses another application, or the change does not apply to the entity's state.
    Denied,
    /// A spend or a cost cannot be paid in full.
    Unpaid,
    /// The entity does not have that vital.
    NoVital,
    /// The entity is dead.
    Dead,
    /// The area does not affect this entity.
    Unaffected,
    /// Nothing grants the ability.
    NotGranted,
    /// The ability is running, or one that blocks it is.
    Busy,
    /// One of the ability's gates is shut.
    Gated,
    /// The ability has no charge left.
    Cooldown,
    /// A formula or a calculation failed; [`Error::failure`] says which.
    CalculationFailed,
    /// The command would pass one of the library's limits.
    LimitReached,
    /// The world is a client's copy, which only the server changes; or the client does not own the entity.
    NotAuthority,
}

impl ErrorKind {
    /// Every kind. Later releases may add more.
    pub const ALL: &[Self] = &[
        Self::Stale,
        Self::Foreign,
        Self::Invalid,
        Self::Immune,
        Self::Requirements,
        Self::Denied,
        Self::Unpaid,
        Self::NoVital,
        Self::Dead,
        Self::Unaffected,
        Self::NotGranted,
        Self::Busy,
        Self::Gated,
        Self::Cooldown,
        Self::CalculationFailed,
        Self::LimitReached,
        Self::NotAuthority,
    ];

    /// Its name in scenarios and logs, such as `no_vital`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Stale => ("stale", "the entity has despawned or the handle has ended"),
            Self::Foreign => ("foreign", "the handle or id is from another world or ruleset"),
            Self::Invalid => ("invalid", "an argument makes no sense"),
            Self::Immune => ("immune", "blocked by"),
            Self::Requirements => ("requirements", "blocked by"),
            Self::Denied => ("denied", "no room for another application of"),
            Self::Unpaid => ("unpaid", "not enough"),
            Self::NoVital => ("no_vital", "the entity has no"),
            Self::Dead => ("dead", "the entity is dead"),
            Self::Unaffected => ("unaffected", "the entity has none of the tags affected by"),
            Self::NotGranted => ("not_granted", "nothing grants"),
            Self::Busy => ("busy", "still running"),
            Self::Gated => ("gated", "a gate is shut on"),
            Self::Cooldown => ("cooldown", "the next charge returns in"),
            Self::CalculationFailed => ("calculation_failed", "a formula failed"),
            Self::LimitReached => ("limit_reached", "a limit was reached"),
            Self::NotAuthority => {
                ("not_authority", "this is a client's world, which only the server changes")
            }
        }
    }
}

impl Error {
    /// What went wrong, for code to branch on.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the tag, vital, effect, area or ability that stood in the way.
    pub fn subject(&self) -> Option<&str> {
        if let Cause::Named(name) | Cause::Missing(name) = &self.0.cause { Some(name) } else { None }
    }

    /// For [`ErrorKind::Cooldown`], the time until the next charge returns.
    pub fn wait(&self) -> Option<Duration> {
        if let Cause::Wait(wait) = self.0.cause { Some(Duration::from_nanos(wait)) } else { None }
    }

    /// For [`ErrorKind::CalculationFailed`], what failed and why.
    pub fn failure(&self) -> Option<&Failure> {
        if let Cause::Failure(failure) = &self.0.cause { Some(failure) } else { None }
    }

    /// The error that this one was converted from, such as an `UnknownName`, a `LoadError` or a `SaveError`.
    pub fn original<E: std::error::Error + 'static>(&self) -> Option<&E> {
        let Cause::Converted(Converted(original)) = &self.0.cause else { return None };
        (&**original as &dyn std::error::Error).downcast_ref()
    }

    #[cold]
    pub(crate) fn converted(
        kind: ErrorKind,
        original: impl std::error::Error + Send + Sync + UnwindSafe + RefUnwindSafe + 'static,
    ) -> Self {
        Self::new(kind, Cause::Converted(Converted(Arc::new(original))))
    }

    #[inline]
    fn new(kind: ErrorKind, cause: Cause) -> Self {
        Self(Refusal { kind, cause })
    }

    #[inline]
    pub(crate) fn plain(kind: ErrorKind) -> Self {
        Self::new(kind, Cause::Plain)
    }

    #[cold]
    pub(crate) fn named(kind: ErrorKind, name: &Name) -> Self {
        Self::new(kind, Cause::Named(name.clone()))
    }

    #[cold]
    pub(crate) fn missing(tag: &Name) -> Self {
        Self::new(ErrorKind::Requirements, Cause::Missing(tag.clone()))
    }

    #[cold]
    pub(crate) fn text(kind: ErrorKind, text: impl fmt::Display) -> Self {
        Self::new(kind, Cause::Text(text.to_string().into()))
    }

    #[cold]
    pub(crate) fn fixed(kind: ErrorKind, text: &'static str) -> Self {
        Self::new(kind, Cause::Fixed(text))
    }

    #[cold]
    pub(crate) fn false_if(definition: &Name) -> Self {
        Self::new(ErrorKind::Requirements, Cause::FalseIf(definition.clone()))
    }

    #[cold]
    pub(crate) fn unknown_param(taker: ParamTaker, param: &Name) -> Self {
        Self::new(ErrorKind::Invalid, Cause::UnknownParam(taker, param.clone()))
    }

    #[cold]
    pub(crate) fn invalid(text: impl fmt::Display) -> Self {
        Self::text(ErrorKind::Invalid, text)
    }

    #[inline]
    pub(crate) fn cooldown(wait: u64) -> Self {
        Self::new(ErrorKind::Cooldown, Cause::Wait(wait))
    }

    /// Whether this error only skips the action that met it, while the rest of the transaction goes on.
    #[inline]
    pub(crate) fn is_refusal(&self) -> bool {
        !matches!(self.0.kind, ErrorKind::CalculationFailed | ErrorKind::LimitReached)
    }
}

impl From<Failure> for Error {
    #[cold]
    fn from(failure: Failure) -> Self {
        Self::new(ErrorKind::CalculationFailed, Cause::Failure(Box::new(failure)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, words) = self.0.kind.words();
        match &self.0.cause {
            Cause::Plain => write!(f, "{name}: {words}"),
            Cause::Converted(Converted(original)) => write!(f, "{original}"),
            Cause::Named(subject) => write!(f, "{name}: {words} `{subject}`"),
            Cause::Missing(tag) => write!(f, "{name}: needs `{tag}`"),
            Cause::Text(text) => write!(f, "{name}: {text}"),
            Cause::Fixed(text) => write!(f, "{name}: {text}"),
            Cause::FalseIf(definition) => write!(f, "{name}: the `if` of `{definition}` is false"),
            Cause::UnknownParam(taker, param) => {
                let taker = match taker {
                    ParamTaker::Effect => "the effect",
                    ParamTaker::Ability => "the ability",
                    ParamTaker::Hit => "`[damage]`",
                };
                write!(f, "{name}: {taker} has no param `{param}`")
            }
            Cause::NotFinite(what, Argument(value)) => {
                write!(f, "{name}: {what} must be a finite number, not {value}")
            }
            Cause::NotAnAmount(what, Argument(value)) => {
                write!(f, "{name}: {what} must be a finite number of at least 0, not {value}")
            }
            Cause::Wait(wait) => {
                write!(f, "{name}: {words} {} s (or ticks)", Duration::from_nanos(*wait).as_secs_f64())
            }
            Cause::Failure(failure) => write!(f, "{name}: {failure}"),
        }
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` read well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A place in the rules, such as `effects.Finish.on_apply[1]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub(crate) section: &'static str,
    pub(crate) name: Option<Name>,
    pub(crate) key: &'static str,
    pub(crate) index: Option<usize>,
}

impl Place {
    /// The table that the definition is in: `effects`, `abilities`, `attributes` and so on.
    pub fn section(&self) -> &str {
        self.section
    }

    /// The definition's name, unless the section is a single definition.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The key in the definition: `modifiers`, `on_apply`, `duration` and so on.
    pub fn key(&self) -> &str {
        self.key
    }

    /// Which modifier or action, counted from 0.
    pub fn index(&self) -> Option<usize> {
        self.index
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.section)?;
        self.name.iter().try_for_each(|name| write!(f, ".{name}"))?;
        write!(f, ".{}", self.key)?;
        self.index.iter().try_for_each(|index| write!(f, "[{index}]"))
    }
}

/// A formula or calculation that gave no usable number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(crate) place: Place,
    pub(crate) calculation: Option<Name>,
    pub(crate) reason: Reason,
}

impl Failure {
    /// The effect or other definition, and the modifier or action in it.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The calculation that failed, if it was not the formula before it.
    pub fn calculation(&self) -> Option<&str> {
        self.calculation.as_deref()
    }

    /// Why it failed.
    pub fn reason(&self) -> &Reason {
        &self.reason
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.place)?;
        self.calculation.iter().try_for_each(|name| write!(f, ", calculation `{name}`"))?;
        write!(f, ": {}", self.reason)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Failure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("Failure", 3)?;
        fields.serialize_field("place", &self.place.to_string())?;
        fields.serialize_field("calculation", &self.calculation())?;
        fields.serialize_field("reason", &self.reason.to_string())?;
        fields.end()
    }
}

/// Why a formula or calculation failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The calculation is native, and the host has not registered it.
    NotRegistered,
    /// The calculation refused, for this reason of its own.
    Rejected(String),
    /// A calculation started another.
    Recursive,
    /// The result is infinite or NaN.
    NotFinite,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRegistered => f.write_str("not registered"),
            Self::Rejected(reason) => write!(f, "rejected: {reason}"),
            Self::Recursive => f.write_str("recursive"),
            Self::NotFinite => f.write_str("not finite"),
        }
    }
}

/// Checks a number from the host.
#[inline]
pub(crate) fn finite(name: &'static str, value: f64) -> Result<f64, Error> {
    if value.is_finite() {
        Ok(crate::base::number::tidy(value))
    } else {
        Err(Error::new(ErrorKind::Invalid, Cause::NotFinite(name, Argument(value))))
    }
}

/// Checks an amount from the host.
#[inline]
pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64, Error> {
    if (0.0..f64::INFINITY).contains(&value) {
        Ok(crate::base::number::tidy(value))
    } else {
        Err(Error::new(ErrorKind::Invalid, Cause::NotAnAmount(name, Argument(value))))
    }
}
