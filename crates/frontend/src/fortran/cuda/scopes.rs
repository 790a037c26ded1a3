//! The scopes of a file, and what each name means in them.

use std::collections::{BTreeMap, HashMap};

use super::code::{Designator, list};
use super::names::{Components, Exports, Memory, Name, Runs, Variable};
use crate::fortran::statement::split;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Or a submodule.
    Module,
    #[default]
    Program,
    Procedure,
    /// The body of an interface, or block data.
    Inert,
    Block,
    /// Any other construct.
    Construct,
}

/// An `interface` block that has a name.
#[derive(Default)]
pub struct Generic {
    pub name: String,
    pub specifics: Vec<String>,
    /// The items that start and end it, and those between that only list procedures.
    pub items: Vec<usize>,
}

#[derive(Default)]
pub struct Scope {
    pub kind: Kind,
    pub parent: Option<usize>,
    pub name: String,
    pub names: BTreeMap<String, Name>,
    /// The variables that it declares itself, in order.
    pub own: Vec<String>,
    pub dummies: Vec<String>,
    pub runs: Runs,
    /// It has a `routine` directive, or OpenMP's `declare target`.
    pub is_routine: bool,
    pub is_bound: bool,
    /// The arguments of its marker, if it is a kernel.
    pub launch: String,
    pub generics: Vec<Generic>,
    /// The item after which it may have `use` statements, if it has a first statement.
    pub header: Option<usize>,
    /// The item before which its declarations have ended.
    pub body: Option<usize>,
    pub has_procedures: bool,
    pub end: usize,
    /// Whether each name that an access statement lists is public. The empty name is for all others.
    pub access: HashMap<String, bool>,
    /// It uses a module that has CUDA Fortran.
    pub imports: bool,
}

#[derive(Default)]
pub struct Scopes {
    pub all: Vec<Scope>,
    pub types: BTreeMap<String, Components>,
    /// The file's own and those that it uses, by the stems of their files.
    pub modules: HashMap<String, Exports>,
}

/// What a designator stands for.
pub struct Data {
    /// That of its last part, but with the designator's own rank and memory.
    pub variable: Variable,
    /// The part whose attribute gives the memory.
    pub holder: usize,
}

impl Scopes {
    /// A scope, and then those around it.
    pub fn around(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&inner| self.all[inner].parent)
    }

    /// The program unit that a scope is, or is in.
    pub fn unit(&self, scope: usize) -> usize {
        self.around(scope).find(|&each| !matches!(self.all[each].kind, Kind::Block | Kind::Construct)).unwrap_or(scope)
    }

    pub fn find(&self, scope: usize, name: &str) -> Option<&Name> {
        self.around(scope).find_map(|each| self.all[each].names.get(name))
    }

    pub fn variable(&self, scope: usize, name: &str) -> Option<&Variable> {
        if let Name::Variable(variable) = self.find(scope, name)? { Some(variable) } else { None }
    }

    /// Whether its code is for a device, where all variables are at hand.
    pub fn is_device_code(&self, scope: usize) -> bool {
        self.around(scope).any(|each| self.all[each].runs != Runs::OnHost || self.all[each].is_routine)
    }

    /// `None` if its first name is no variable that is known.
    pub fn data(&self, scope: usize, designator: &Designator) -> Option<Data> {
        let mut part = self.variable(scope, designator.root())?.clone();
        let (mut memory, mut holder, mut rank) = (part.memory, 0, Some(0));
        for (index, (name, groups)) in designator.parts.iter().enumerate() {
            if index > 0 {
                let components = part.derived.as_ref().and_then(|key| self.types.get(key));
                part = components.and_then(|all| all.get(*name)).cloned().unwrap_or_default();
                if part.memory != Memory::Host || part.is_indirect() {
                    (memory, holder) = (part.memory, index);
                }
            }
            let is_range = |subscript: &&str| {
                let vector = Designator::whole(subscript).and_then(|each| self.data(scope, &each));
                split(subscript, ':').len() > 1 || vector.is_some_and(|each| each.variable.rank > Some(0))
            };
            let own = match groups.first() {
                Some(subscripts) if part.rank != Some(0) => Some(list(subscripts).into_iter().filter(is_range).count()),
                _ => part.rank,
            };
            // Only one part can have a rank.
            rank = if rank > Some(0) || own == Some(0) { rank } else { own };
        }
        Some(Data { variable: Variable { memory, rank, ..part }, holder })
    }

    /// Whether the type has a component that is not in the host's memory, at any depth.
    fn holds_cuda_data(&self, key: &str, seen: &mut Vec<String>) -> bool {
        let is_new = !seen.iter().any(|each| each == key);
        seen.push(key.into());
        let mut components = self.types.get(key).filter(|_| is_new).into_iter().flat_map(Components::values);
        components.any(|it| {
            it.memory != Memory::Host || it.derived.as_ref().is_some_and(|key| self.holds_cuda_data(key, seen))
        })
    }

    /// What the users of a module need. That leaves out whatever plain Fortran could have declared.
    pub fn exports(&self, module: usize) -> Exports {
        let (scope, mut exports) = (&self.all[module], Exports::default());
        let matters = |key: &String| self.holds_cuda_data(key, &mut Vec::new());
        let mut keys = Vec::new();
        for (name, meaning) in &scope.names {
            let is_needed = match meaning {
                Name::Variable(it) => it.memory != Memory::Host || it.derived.as_ref().is_some_and(matters),
                Name::Type(key) => matters(key),
                Name::Procedure(it) => {
                    it.runs != Runs::OnHost || it.dummies.iter().any(|each| each.1.memory != Memory::Host)
                }
                Name::Generic(specifics) => !specifics.is_empty(),
                Name::Unknown => false,
            };
            if is_needed {
                let is_public = scope.access.get(name).or(scope.access.get("")).copied().unwrap_or(true);
                if is_public { &mut exports.names } else { &mut exports.private }.insert(name.clone(), meaning.clone());
                keys.extend(match meaning {
                    Name::Variable(it) => it.derived.clone(),
                    Name::Type(key) => Some(key.clone()),
                    _ => None,
                });
            }
        }
        while let Some(key) = keys.pop() {
            if let Some(components) = self.types.get(&key).filter(|_| !exports.types.contains_key(&key)) {
                keys.extend(components.values().filter_map(|each| each.derived.clone()));
                exports.types.insert(key, components.clone());
            }
        }
        exports
    }

    /// Gives a name a meaning. That of a generic name adds to the one that it has.
    pub fn define(&mut self, scope: usize, name: &str, meaning: Name) {
        match (self.all[scope].names.get_mut(name), meaning) {
            (Some(Name::Generic(known)), Name::Generic(more)) => {
                let new = Vec::from_iter(more.into_iter().filter(|each| !known.contains(each)));
                known.extend(new);
            }
            (Some(_), Name::Unknown) | (Some(Name::Generic(_)), Name::Procedure(_)) => {}
            (_, meaning) => _ = self.all[scope].names.insert(name.into(), meaning),
        }
    }

    /// `rest` is what follows the module's name in a `use` statement.
    pub fn import(&mut self, scope: usize, module: &str, rest: &str) {
        let exports = self.modules.get(module).cloned();
        self.all[scope].imports |= exports.is_some();
        let Exports { names, mut types, .. } = exports.unwrap_or_default();
        self.types.append(&mut types);
        let (is_only, items) =
            rest.strip_prefix(",only:").map_or((false, rest.trim_start_matches(',')), |items| (true, items));
        let listed = Vec::from_iter(list(items).into_iter().map(|item| item.split_once("=>").unwrap_or((item, item))));
        for (local, original) in &listed {
            self.define(scope, local, names.get(*original).cloned().unwrap_or(Name::Unknown));
        }
        for (name, meaning) in names.into_iter().filter(|(name, _)| !is_only && listed.iter().all(|it| it.1 != name)) {
            self.define(scope, &name, meaning);
        }
    }
}
