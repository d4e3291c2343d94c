//! Rules
//!
//! Look names up once and keep the ids. An id follows from its kind and its name, so it is valid with all rules that
//! define the name, and stays equal to the one in events after a reload.

use statblock::Layer;

use crate::error::{Fault, Result, Status, guard};
use crate::handles::{Bool, Id, IdKind, Role, Rules, VitalId};
use crate::memory::{List, Out, OutList, OutText, Raw, Text};
use crate::table::{HandleKind, HandleTable};

enums! {
    /// Where rules are read from.
    pub enum InputKind {
        /// The bundled pack of this name.
        Pack = 0,
        /// The file or folder at this path.
        Path = 1,
        /// A file in memory. The ending of its name tells its format.
        File = 2,
    }

    /// What can be asked about a definition.
    pub enum TextKind {
        /// The name that it is defined under.
        Name = 0,
        /// An effect's or ability's `name`, or else the name that it is defined under.
        Label = 1,
        /// An effect's or ability's `description`, or else nothing.
        Description = 2,
        /// An effect's or ability's `icon`, or else nothing.
        Icon = 3,
    }
}

/// A pack, a path or a file of rules. Each starts a layer that overrides those before it, unless it joins.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Input {
    size: u32,
    /// What `name` names.
    kind: Raw<InputKind>,
    /// The name of the pack or file, or the path.
    name: Text,
    /// A file's contents.
    bytes: List<u8>,
    /// How many bytes those are.
    length: u64,
    /// Whether a file joins the layer before it, as the files of one folder do.
    joins: Bool,
    reserved: u32,
}

growable!(Input);

/// Loads a bundled pack: `adventure`, `survival` or `squad`. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_pack(name: Text, rules: Out<Rules>) -> Status {
    guard(|| compile(vec![Layer::pack(name.read("name")?)?], rules))
}

/// Loads rules from inputs, lowest layer first. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_load(inputs: List<Input>, count: usize, rules: Out<Rules>) -> Status {
    guard(|| {
        let mut layers = Vec::new();
        for (index, input) in inputs.each(count, "inputs")?.enumerate() {
            input.and_then(|input| input.add_to(&mut layers)).map_err(|fault| match fault {
                Fault::Other { status: Status::BadRules, .. } => fault,
                _ => fault.within("inputs", index),
            })?;
        }
        compile(layers, rules)
    })
}

/// The warnings and notes from loading, as a compiler would print them; empty if there were none.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_warnings(
    rules: Rules,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| RULES.read(rules.0, |loaded| buffer.write(capacity, length, &loaded.warnings)))
}

/// A hash of what the rules say. Comments, spacing and the split into files do not change it.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_fingerprint(rules: Rules, fingerprint: Out<u64>) -> Status {
    guard(|| fingerprint.write("fingerprint", rules.get()?.fingerprint()))
}

/// Finds a definition. If there is none, the message suggests the nearest name.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_find(rules: Rules, kind: Raw<IdKind>, name: Text, id: Out<Id>) -> Status {
    guard(|| id.write("id", kind.get()?.find(&rules.get()?, name.read("name")?)?))
}

/// Every definition of one kind, in the order of their names.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_all(
    rules: Rules,
    kind: Raw<IdKind>,
    ids: OutList<Id>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| ids.write("ids", capacity, count, kind.get()?.all(&rules.get()?)?))
}

/// A definition's name, or what a HUD shows of it.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_text(
    rules: Rules,
    id: Id,
    kind: Raw<TextKind>,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let rules = rules.get()?;
        let name =
            id.name(&rules).ok_or_else(|| Fault::new(Status::Foreign, "the id is not of these rules"))?;
        let label = match id.kind() {
            IdKind::Effect => rules.effect_label(id.try_into()?),
            IdKind::Ability => rules.ability_label(id.try_into()?),
            _ => None,
        };
        let text = match kind.get()? {
            TextKind::Name => name,
            TextKind::Label => label.map_or(name, |label| label.name),
            TextKind::Description => label.and_then(|label| label.description).unwrap_or(""),
            TextKind::Icon => label.and_then(|label| label.icon).unwrap_or(""),
        };
        buffer.write(capacity, length, text)
    })
}

/// The vital that plays a role, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_role(rules: Rules, role: Raw<Role>, vital: Out<VitalId>) -> Status {
    guard(|| {
        let rules = rules.get()?;
        vital.write("vital", Option::from(role.get()?).and_then(|role| rules.role(role)))
    })
}

pub(crate) static RULES: HandleTable<LoadedRules> = HandleTable::new(HandleKind::Rules);

pub(crate) struct LoadedRules {
    rules: statblock::Rules,
    warnings: String,
}

impl Rules {
    pub(crate) fn new(rules: statblock::Rules, warnings: String) -> Result<Self> {
        RULES.insert(LoadedRules { rules, warnings }).map(Self)
    }

    pub(crate) fn get(self) -> Result<statblock::Rules> {
        RULES.read(self.0, |loaded| Ok(loaded.rules.clone()))
    }
}

impl Input {
    fn add_to(self, layers: &mut Vec<Layer>) -> Result {
        let (kind, name) = (self.kind.get()?, self.name.read("name")?);
        if self.reserved != 0 {
            return Err(Fault::new(Status::Newer, "`reserved` is not 0"));
        }
        if kind != InputKind::File && (self.joins.get() || self.length != 0) {
            return Err(Fault::invalid("only a file has `bytes` and `joins`"));
        }
        let layer = match kind {
            InputKind::Pack => Layer::pack(name)?,
            InputKind::Path => Layer::from_path(name)?,
            InputKind::File => {
                let bytes = self.bytes.bytes(self.length.try_into().unwrap_or(usize::MAX), "bytes")?;
                layers.pop_if(|_| self.joins.get()).unwrap_or_default().bytes(name, bytes)
            }
        };
        layers.push(layer);
        Ok(())
    }
}

fn compile(layers: Vec<Layer>, out: Out<Rules>) -> Result {
    let out = out.open("rules")?;
    let (rules, diagnostics) = statblock::Rules::check(layers);
    let warnings = diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    let rules = rules.ok_or_else(|| Fault::new(Status::BadRules, &warnings))?;
    out.set(Rules::new(rules, warnings)?);
    Ok(())
}
