//! Recognises a variable by how its address is computed.
//!
//! Unoptimised IR computes a variable's address in the same way at each use: a member from `this`, a reference by a
//! load, a lambda's capture from its closure. So a clause's variable can be found in the construct with no knowledge of
//! the source language.

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Value,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A member at offset zero has a step too, which tells it from its parent. In a global it has none.
    Field(i64),
    Load,
}

pub fn is_thread_local_address(value: Value) -> bool {
    value.calls_family("llvm.threadlocal.address")
}

/// clang puts the address of the global that a `const` pointer points into in place of each use of the pointer. This has those
/// uses in `blocks` lead to `target`.
pub fn replace_folded(pointer: Value, at: &Builder, blocks: &[Block], target: Value) {
    let stores =
        Vec::from_iter(pointer.users().into_iter().filter(|user| user.is(LLVMStore) && user.operand(1) == pointer));
    let value = match (pointer.as_global(), &stores[..]) {
        (Some(global), _) => global.initializer().filter(|_| global.is_constant()),
        (None, [store]) => Some(store.operand(0)),
        _ => None,
    };
    if let Some((array, offset)) = value.map(Value::base_and_offset).filter(|(base, _)| base.as_global().is_some()) {
        Place::of(array).replace(None, blocks, at.offset(target, Value::word(offset.wrapping_neg() as u64)));
    }
}

/// Whether a constant address has come through the elements of an array to an edge of the member that has `size` bytes from
/// `start`. It is then the end of that array, as `g.w + 4` is, and not the start of the next member.
fn is_stepped_to(address: Value, start: i64, size: Option<u64>) -> bool {
    if !address.is(LLVMGetElementPtr) {
        return false;
    }
    let (from, to) = (address.operand(0).base_and_offset().1, address.base_and_offset().1);
    let element = match address.operands().len() {
        2 => address.indexed_type(),
        3 if address.indexed_type().is_array() => address.indexed_type().element(),
        _ => return false,
    };
    // clang also counts in bytes to reach a member.
    let is_element = element.size() > 1 || !address.operand(0).is_symbol();
    let ends_here = size.is_some_and(|size| from >= start && to == start + size as i64 && element.size() < size);
    is_element && from < to && (ends_here || to == start && element.is_scalar())
}

impl Place {
    pub fn of(address: Value) -> Place {
        if address.is_constant() {
            let (root, offset) = address.base_and_offset();
            return Place { root, steps: Vec::from_iter((offset != 0).then_some(Step::Field(offset))) };
        }
        match address.constant_displacement() {
            Some(offset) => Place::of(address.operand(0)).then(Step::Field(offset)),
            None if address.is(LLVMLoad) => Place::of(address.operand(0)).then(Step::Load),
            None if is_thread_local_address(address) => Place::of(address.operand(0)),
            None => Place { root: address, steps: Vec::new() },
        }
    }

    /// The same place from its first origin, for a Fortran variable whose address is computed once and then stands
    /// for it: a member of a common block, or one that is host-associated.
    pub fn spelt_out(&self) -> Place {
        let origin = Place::of(if self.root.is(LLVMFreeze) { self.root.operand(0) } else { self.root });
        Place { root: origin.root, steps: [origin.steps, self.steps.clone()].concat() }
    }

    pub fn then(&self, step: Step) -> Place {
        Place { root: self.root, steps: [&self.steps[..], &[step]].concat() }
    }

    /// Whether `other` is a member of this variable, at any depth.
    pub fn holds(&self, other: &Place) -> bool {
        let rest = other.steps.strip_prefix(&self.steps[..]).filter(|rest| !rest.is_empty());
        self.root == other.root && rest.is_some_and(|rest| !rest.contains(&Step::Load))
    }

    /// Computes the address anew.
    pub fn address(&self, at: &Builder) -> Value {
        let per_thread = self.root.as_global().is_some_and(|global| global.is_thread_local());
        let root = if per_thread { at.intrinsic("threadlocal.address", &[self.root]) } else { self.root };
        self.steps.iter().fold(root, |address, step| match *step {
            Step::Field(offset) => at.offset(address, Value::word(offset as u64)),
            Step::Load => at.load(address.ty(), address),
        })
    }

    /// Each instruction of `blocks` that has an address in this variable, with that address.
    pub fn uses(&self, size: Option<u64>, blocks: &[Block]) -> Vec<(Value, Value)> {
        let instructions = blocks.iter().flat_map(|block| block.instructions());
        let pairs = instructions.flat_map(|user| user.operands().into_iter().map(move |operand| (user, operand)));
        pairs.filter(|&(_, operand)| self.offset_of(operand, size, false).is_some()).collect()
    }

    /// Makes the code in `blocks` use `new` for this variable, which has `size` bytes if that is known. Returns
    /// whether the code has any use of it.
    pub fn replace(&self, size: Option<u64>, blocks: &[Block], new: Value) -> bool {
        let mut is_used = false;
        for instruction in blocks.iter().flat_map(|block| block.instructions()) {
            if instruction.is_lifetime_marker() || is_thread_local_address(instruction) {
                continue;
            }
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                // The end of a range-based `for` is also where the next member starts.
                let is_end =
                    index == 0 && instruction.is(LLVMStore) && instruction.operand(1).name().starts_with("__end");
                if let Some(offset) = self.offset_of(operand, size, is_end) {
                    is_used = true;
                    let before = if instruction.is(LLVMPHI) {
                        instruction.incoming()[index].1.terminator()
                    } else {
                        instruction
                    };
                    instruction.set_operand(index, Builder::before(before).offset(new, Value::word(offset as u64)));
                }
            }
        }
        is_used
    }

    /// How far into this variable `value` points, if it does. Only constants fold a step past the variable's start.
    fn offset_of(&self, value: Value, size: Option<u64>, is_end: bool) -> Option<i64> {
        if !value.ty().is_pointer() {
            return None;
        }
        let start = match self.steps[..] {
            [] if value.is_constant() => 0,
            [Step::Field(start)] if value.is_constant() => start,
            _ => return (Place::of(value) == *self).then_some(0),
        };
        let (root, offset) = value.base_and_offset();
        let whole =
            root.as_global().is_some_and(|global| start == 0 && size.is_none_or(|size| size == global.ty().size()));
        let byte = offset - i64::from(is_end || is_stepped_to(value, start, size));
        let inside = byte >= start && size.is_none_or(|size| byte - start < size as i64);
        (root == self.root && (whole || inside)).then_some(offset - start)
    }
}
