//! What each command takes and gives.

/// One form of command. Its usage is both the help text and the rule that the parser follows.
#[derive(Debug)]
pub(crate) struct Form {
    pub verb: Verb,
    pub name: &'static str,
    /// In order; those in brackets may be left out.
    pub arguments: &'static [&'static str],
    /// Each as `key=VALUE`. [`PARAMS`] admits any param of the rules.
    pub keys: &'static [&'static str],
    pub gives: ResultKind,
}

/// What `as` and `=>` can do with a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResultKind {
    /// It cannot even be refused.
    Setup,
    Nothing,
    Handle,
    Number,
    Text,
    /// 1 if there was something to act on, and otherwise 0.
    Found,
}

pub(crate) const PARAMS: &str = "PARAM=N";
const HOLD: &[&str] = &["from=ENTITY", "magnitude=N", "rank=N", PARAMS];
const EFFECT: &[&str] = &["from=ENTITY", "magnitude=N", "duration=SECONDS", "stacks=N", "rank=N", PARAMS];
const HIT: &[&str] = &["from=ENTITY", "tags=TAG,TAG", PARAMS];

macro_rules! forms {
    ($($verb:ident $name:literal [$($argument:literal)*] $keys:expr => $gives:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Verb { $($verb,)* }

        pub(crate) const FORMS: &[Form] = &[$(
            Form { verb: Verb::$verb, name: $name, arguments: &[$($argument),*], keys: $keys, gives: ResultKind::$gives },
        )*];
    };
}

forms! {
    Use "use" ["PACK|\"PATH\""] &[] => Setup;
    Seed "seed" ["N"] &[] => Setup;
    Force "force" ["chance|roll|random" "yes|no|low|high|off|N"] &[] => Setup;
    Spawn "spawn" ["NAME" "[KIT]"] HOLD => Nothing;
    Kit "kit" ["ENTITY" "KIT"] HOLD => Handle;
    Despawn "despawn" ["ENTITY"] &[] => Nothing;
    Apply "apply" ["ENTITY" "EFFECT"] EFFECT => Handle;
    Hold "hold" ["ENTITY" "EFFECT"] EFFECT => Handle;
    Remove "remove" ["HANDLE"] &[] => Nothing;
    Cleanse "cleanse" ["ENTITY" "TAG"] &["count=N", "from=ENTITY"] => Number;
    Equip "equip" ["ENTITY" "ITEM"] HOLD => Handle;
    Unequip "unequip" ["ENTITY" "ITEM"] &[] => Found;
    Enter "enter" ["ENTITY" "AREA"] HOLD => Handle;
    Leave "leave" ["ENTITY" "AREA"] &["from=ENTITY"] => Found;
    Stand "stand" ["ENTITY" "SURFACE|none"] HOLD => Handle;
    Tag "tag" ["ENTITY" "TAG"] &[] => Nothing;
    Untag "untag" ["ENTITY" "TAG"] &[] => Found;
    Emit "emit" ["ENTITY" "TAG"] &["from=ENTITY", "magnitude=N"] => Nothing;
    Modify "modify" ["ENTITY" "VITAL" "N"] &[] => Nothing;
    Drain "drain" ["ENTITY" "VITAL" "N"] &[] => Number;
    Set "set" ["ENTITY" "VITAL" "N"] &[] => Nothing;
    Fill "fill" ["ENTITY" "VITAL"] &[] => Nothing;
    Damage "damage" ["ENTITY" "N" "[TYPE]"] HIT => Number;
    Heal "heal" ["ENTITY" "N"] HIT => Number;
    Kill "kill" ["ENTITY"] &["from=ENTITY"] => Nothing;
    Revive "revive" ["ENTITY"] &["fraction=N"] => Nothing;
    Activate "activate" ["ENTITY" "ABILITY"] &["target=ENTITY,ENTITY", "rank=N"] => Handle;
    Cancel "cancel" ["ENTITY" "ABILITY"] &[] => Found;
    Priority "priority" ["ENTITY" "ABILITY" "[if FORMULA]"] &[] => Setup;
    Hit "hit" ["ACTIVATION" "ENTITY"] &[PARAMS] => Nothing;
    Tick "tick" ["ENTITY" "CLOCK"] &[] => Nothing;
    Timescale "timescale" ["ENTITY" "N"] &[] => Nothing;
    CrossAffects "cross_affects" ["on|off"] &[] => Nothing;
    Save "save" ["NAME"] &[] => Setup;
    Load "load" ["NAME"] &[] => Nothing;
    Reload "reload" ["BLOCK|\"PATH\""] &[] => Nothing;
    Expect "expect" ["FORMULA"] &[] => Nothing;
    Print "print" ["FORMULA"] &[] => Number;
    Explain "explain" ["ENTITY.NAME"] &[] => Nothing;
    Tooltip "tooltip" ["ENTITY" "ABILITY|EFFECT|ITEM"] &["target=ENTITY", "rank=N", "language=NAME"] => Text;
}

/// How each command is written, for a console's help: `cleanse ENTITY TAG [count=N]`.
pub fn usages() -> impl Iterator<Item = String> {
    FORMS.iter().map(Form::synopsis).chain([crate::repeat::USAGE.to_owned()])
}

impl Verb {
    /// Whether it only reads, and takes the rest of its line as one argument.
    pub(crate) fn is_query(self) -> bool {
        matches!(self, Self::Expect | Self::Print | Self::Explain)
    }
}

impl Form {
    /// The help for a line that does not fit it.
    pub(crate) fn usage(&self) -> String {
        format!("write `{}`", self.synopsis())
    }

    fn synopsis(&self) -> String {
        let arguments = self.arguments.iter().map(|argument| format!(" {argument}"));
        let keys = self.keys.iter().map(|key| format!(" [{key}]"));
        let handle = if self.gives == ResultKind::Handle { " [as NAME]" } else { "" };
        format!("{}{}{handle}", self.name, arguments.chain(keys).collect::<String>())
    }

    pub(crate) fn required_arguments(&self) -> usize {
        self.arguments.iter().filter(|argument| !argument.starts_with('[')).count()
    }

    /// The keys that are not params.
    pub(crate) fn key_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.iter().filter(|&&key| key != PARAMS).filter_map(|key| key.split('=').next())
    }

    pub(crate) fn takes_list(&self, name: &str) -> bool {
        self.keys
            .iter()
            .filter_map(|key| key.split_once('='))
            .any(|(key, value)| key == name && value.contains(','))
    }
}
