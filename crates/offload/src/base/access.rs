//! What a piece of code does to memory, and which of its accesses could meet whatever their subscripts.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use gangway_idioms::library;
use gangway_idioms::names::{demangle, source_name};
use gangway_ir::Opcode::*;
use gangway_ir::{AliasClass, Function, Value};

use super::mark::{self, Reduction};
use super::region::{Region, Sharing, Variable};
use super::uses::{Touch, globals_used};

#[derive(Clone)]
pub struct Access {
    pub instruction: Value,
    /// `None` for whatever a callee can reach by itself.
    pub address: Option<Value>,
    /// `None` if it may lie anywhere in the object.
    pub size: Option<Value>,
    pub writes: bool,
    /// Empty if there is no address.
    pub origins: Vec<Value>,
    pub class: AliasClass,
}

impl Access {
    /// A write of any type, anywhere in what `address` leads to.
    pub fn of_object(instruction: Value, address: Value) -> Access {
        let (origins, class) = (address.objects(), AliasClass::default());
        Access { instruction, address: Some(address), size: None, writes: true, origins, class }
    }

    pub fn all(instruction: Value) -> Vec<Access> {
        let new = |address: Option<Value>, size, writes| {
            let origins = address.map(Value::objects).unwrap_or_default().into_iter().filter(|each| !each.is_null());
            let class = if instruction.is_call() { AliasClass::default() } else { AliasClass::of(instruction) };
            Access { instruction, address, size, writes, origins: origins.collect(), class }
        };
        if let Some((address, ty)) = instruction.access() {
            return vec![new(Some(address), Some(Value::word(ty.size())), !instruction.is(LLVMLoad))];
        } else if let Some(reduction) = Reduction::of(instruction) {
            let beyond = reduction.open_loads().first().map(|_| new(Some(reduction.target()), None, false));
            return [new(Some(reduction.target()), Some(reduction.bytes()), true)].into_iter().chain(beyond).collect();
        } else if instruction.is_block_write() {
            let side = |index| new(Some(instruction.operand(index)), Some(instruction.operand(2)), index == 0);
            return (0..=usize::from(instruction.is_block_copy())).map(side).collect();
        } else if !instruction.is_call()
            || !instruction.reads_memory()
            || mark::is_mark(instruction)
            || is_heap_call(instruction)
            || instruction.call_has("noreturn")
        {
            return Vec::new();
        }
        let writes = instruction.has_side_effect();
        let pointers = instruction.arguments().into_iter().filter(|each| each.ty().is_pointer());
        let mut all: Vec<Access> =
            pointers.map(|each| new(Some(each), None, writes && Touch::of(instruction, each).changes())).collect();
        let is_maths = instruction.callee().is_some_and(|callee| library::maths(&callee.name()).is_some());
        if !instruction.keeps_to_arguments() && !is_maths {
            all.push(new(None, None, writes));
        }
        all
    }
}

pub fn is_heap_call(instruction: Value) -> bool {
    instruction.calls("malloc") || instruction.calls("free")
}

/// What else can lead to the memory behind a pointer.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Nothing writes it.
    Constant,
    /// Only pointers that the region makes from it.
    Exclusive,
    /// A whole variable that the region captures.
    Whole,
    /// A whole global that only a callee names. It may be a common block, whose members the region captures.
    Global,
    /// A pointer from before the region.
    Captured,
    /// A pointer that the region loads or computes.
    Unknown,
}

/// The variables of a region's function, which still takes the address of each.
#[derive(Default)]
pub struct Variables<'a>(pub HashMap<Value, &'a Variable>);

impl Variables<'_> {
    /// The captured pointer whose value this is.
    pub fn pointer(&self, origin: Value) -> Option<&Variable> {
        let variable = self.0.get(&origin.is(LLVMLoad).then(|| origin.operand(0))?)?;
        matches!(variable.sharing, Sharing::Pointer(_)).then_some(variable)
    }

    pub fn sharing(&self, address: Value) -> Option<Sharing> {
        self.0.get(&address).map(|variable| variable.sharing)
    }

    /// Whether a load reads a fixed part of a variable, or of data that a clause names, which is there unless it is null.
    pub fn is_always_there(&self, load: Value) -> bool {
        let record = load.operand(0).base_and_offset().0;
        let is_named = |variable: &Variable| matches!(variable.sharing, Sharing::Pointer(pointer) if pointer.named);
        self.0.contains_key(&record) || self.pointer(record).is_some_and(is_named)
    }

    fn kind(&self, origin: Value) -> Kind {
        if let Some(global) = origin.as_global() {
            return if global.is_constant() { Kind::Constant } else { Kind::Global };
        }
        let Some(variable) = self.0.get(&origin).copied().or(self.pointer(origin)) else {
            return if origin.is(LLVMAlloca) || origin.calls("malloc") { Kind::Exclusive } else { Kind::Unknown };
        };
        match variable.sharing {
            Sharing::Source => Kind::Constant,
            Sharing::Returned => Kind::Exclusive,
            Sharing::Pointer(_) if origin.is_parameter() => Kind::Constant,
            Sharing::Pointer(pointer) if pointer.exclusive => Kind::Exclusive,
            Sharing::Scalar(_) if variable.global.is_some() => Kind::Whole,
            Sharing::Scalar(scalar) if !scalar.aliased => Kind::Exclusive,
            Sharing::Mapped(mapped) if mapped.is_unaliased => Kind::Exclusive,
            Sharing::Mapped(mapped) if mapped.distinct => Kind::Whole,
            _ => Kind::Captured,
        }
    }

    pub fn may_meet(&self, one: &Access, other: &Access) -> bool {
        let kinds = |access: &Access| -> Vec<(Option<Value>, Kind)> {
            let known = access.origins.iter().map(|&origin| (Some(origin), self.kind(origin)));
            known.chain(access.address.is_none().then_some((None, Kind::Unknown))).collect()
        };
        let escapes = |origin: Value| {
            origin
                .pointer_uses()
                .into_iter()
                .any(|(user, at)| Touch::of(user, at) == Touch::Unknown && !user.calls("free"))
        };
        let meet = |left: (Option<Value>, Kind), right: (Option<Value>, Kind)| match (left, right) {
            _ if left.0 == right.0 => true,
            ((_, Kind::Constant), _) | (_, (_, Kind::Constant)) => false,
            ((Some(own), Kind::Exclusive), (_, Kind::Unknown)) | ((_, Kind::Unknown), (Some(own), Kind::Exclusive)) => {
                escapes(own)
            }
            ((_, Kind::Exclusive), _) | (_, (_, Kind::Exclusive)) => false,
            ((_, Kind::Whole), (_, Kind::Whole)) | ((_, Kind::Global), (_, Kind::Global)) => false,
            _ => true,
        };
        let others = kinds(other);
        one.class.may_overlap(&other.class)
            && kinds(one).into_iter().any(|left| others.iter().any(|&right| meet(left, right)))
    }

    /// What the user calls the data at `address`, or the scalar that is loaded from there.
    pub fn name(&self, address: Value) -> String {
        let origin = address.objects().into_iter().find(|each| !each.is_null()).unwrap_or(address);
        let name = match self.0.get(&origin) {
            Some(variable) => variable.name.clone(),
            None if origin.is_symbol() => demangle(&origin.name()),
            None if origin.is(LLVMLoad) => self.name(origin.operand(0)),
            None if origin.is(LLVMAlloca) => source_name(origin),
            None => String::new(),
        };
        // clang names the address of a member after it.
        let steps = std::iter::successors(Some(address), |each| each.is(LLVMGetElementPtr).then(|| each.operand(0)));
        let mut members = steps.filter(|each| each.is(LLVMGetElementPtr) && each.indexed_type().is_record());
        let member = members.find(|each| each.operands().len() > 2).map(source_name).unwrap_or_default();
        let member = member.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match name.as_str() {
            _ if member.is_empty() || member.starts_with('_') => name,
            "" | "this" => member.into(),
            _ => format!("{name}.{member}"),
        }
    }
}

/// The access summary of some of a function's code, such as a loop: what it reads and writes, and so what it leaves alone.
pub struct Summary<'a> {
    variables: &'a Variables<'a>,
    members: HashSet<Value>,
    pub accesses: Vec<Access>,
    steady: RefCell<HashMap<Value, bool>>,
    /// If it is hopeful: the loads that have been taken to be steady, on condition that no write here meets them.
    hopes: Option<RefCell<Vec<Value>>>,
}

impl<'a> Summary<'a> {
    pub fn new(variables: &'a Variables, instructions: Vec<Value>) -> Summary<'a> {
        Summary {
            variables,
            accesses: instructions.iter().copied().flat_map(Access::all).collect(),
            members: instructions.into_iter().collect(),
            steady: RefCell::default(),
            hopes: None,
        }
    }

    /// Takes a load to be steady if only writes through other pointers stand against that. The caller must test those.
    pub fn hopeful(self) -> Summary<'a> {
        Summary { hopes: Some(RefCell::default()), ..self }
    }

    pub fn next_hope(&self) -> Option<Value> {
        self.hopes.as_ref()?.borrow_mut().pop()
    }

    pub fn contains(&self, value: Value) -> bool {
        self.members.contains(&value)
    }

    /// The writes here that may change what `load` reads.
    pub fn clobberers(&self, load: Value) -> Vec<&Access> {
        let read = Access::all(load).pop().expect("a load is an access");
        // Two members of one record.
        let is_beside = |write: &Access| {
            let place = |access: &Access| Some((access.address?.base_and_offset(), access.size?.as_int()?));
            place(&read).zip(place(write)).is_some_and(|(((base, start), size), ((other, first), length))| {
                base == other && !self.contains(base) && (start + size <= first || first + length <= start)
            })
        };
        self.accesses
            .iter()
            .filter(|write| write.writes && self.variables.may_meet(write, &read) && !is_beside(write))
            .collect()
    }

    /// Whether `value` is the same wherever and whenever this code computes it.
    pub fn is_steady(&self, value: Value) -> bool {
        if !self.contains(value) {
            return true;
        } else if let Some(&known) = self.steady.borrow().get(&value) {
            return known;
        }
        let is_load = value.is(LLVMLoad) && !value.is_ordered();
        let steady = (value.is_pure() || value.is(LLVMFreeze) || is_load)
            && value.operands().into_iter().all(|operand| self.is_steady(operand))
            && (!is_load || self.is_left_alone(value));
        self.steady.borrow_mut().insert(value, steady);
        steady
    }

    fn is_left_alone(&self, load: Value) -> bool {
        let (writes, origins) = (self.clobberers(load), load.operand(0).objects());
        let can_be_tested = |write: &&Access| {
            write.size.is_some()
                && !write.origins.iter().any(|origin| origin.is(LLVMAlloca) || origins.contains(origin))
        };
        let hopes = self.hopes.as_ref().filter(|_| !writes.is_empty() && writes.iter().all(can_be_tested));
        hopes.map(|hopes| hopes.borrow_mut().push(load)).is_some() || writes.is_empty()
    }
}

/// See [`gangway_abi::Kernel::SELF_CONTAINED`].
pub fn is_self_contained(kernel: Function) -> bool {
    let is_own = |origin: &Value| origin.is_parameter() || origin.is(LLVMAlloca) || origin.is_constant();
    let is_seen = |access: Access| access.address.is_some() && access.origins.iter().all(is_own);
    globals_used(kernel).is_empty() && kernel.instructions().into_iter().flat_map(Access::all).all(is_seen)
}

/// The variables of a region whose function still takes the address of each, as it does until the `signature` pass.
pub fn variables(function: Function, region: &Region) -> Variables<'_> {
    Variables(function.parameters().into_iter().zip(&region.variables).collect())
}
