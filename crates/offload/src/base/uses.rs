//! What code does with a pointer, a function or a global.

use std::collections::HashSet;

use gangway_idioms::globals::is_variable;
use gangway_idioms::{libomp, library};
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Global, Value, reachable};

use super::mark::{self, Reduction};

/// The name of an address, as an integer, that only a test of independence looks at.
pub const TESTED_ADDRESS: &str = "acc.tested";

/// What one instruction does with one pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    None,
    Read,
    Write,
    /// It is a reduction's copy or target.
    Reduce,
    /// It goes where it can't be followed.
    Unknown,
}

impl Touch {
    pub fn of(user: Value, pointer: Value) -> Touch {
        match user.opcode() {
            Some(LLVMLoad) => Touch::Read,
            Some(LLVMStore) if user.operand(0) == pointer => Touch::Unknown,
            Some(LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg) => Touch::Write,
            Some(LLVMICmp) => Touch::None,
            Some(LLVMPtrToInt) if user.name().starts_with(TESTED_ADDRESS) => Touch::None,
            _ if !user.is_call() => Touch::Unknown,
            _ if Reduction::of(user).is_some() => Touch::Reduce,
            _ if user.is_hint() || mark::is_mark(user) => Touch::None,
            _ if user.is_block_write() => {
                if user.operand(0) == pointer {
                    Touch::Write
                } else {
                    Touch::Read
                }
            }
            _ => {
                let prints = user.callee().is_some_and(|callee| library::OUTPUT.contains(&callee.name().as_str()));
                let mut positions = user.arguments().into_iter().enumerate().filter(|&(_, each)| each == pointer);
                if prints || positions.all(|(index, _)| user.only_reads_argument(index)) {
                    Touch::Read
                } else {
                    Touch::Unknown
                }
            }
        }
    }

    pub fn changes(self) -> bool {
        !matches!(self, Touch::None | Touch::Read)
    }
}

/// The defined functions that an instruction calls, or has libomp or a reduction call.
pub fn called_by(instruction: Value) -> Vec<Function> {
    let Some(callee) = instruction.callee() else { return Vec::new() };
    if callee.is_defined() {
        return vec![callee];
    }
    let combiner = Reduction::of(instruction).and_then(Reduction::combiner);
    let operands = if gangway_idioms::library::is_reduce(instruction) { instruction.arguments() } else { Vec::new() };
    let operation = operands.into_iter().filter_map(Value::as_function);
    libomp::handed_over(instruction)
        .into_iter()
        .chain(combiner)
        .chain(operation)
        .filter(|each| each.is_defined())
        .collect()
}

/// Those of all of a function's instructions, once for each call.
pub fn direct_callees(function: Function) -> Vec<Function> {
    function.instructions().into_iter().flat_map(called_by).collect()
}

/// The defined functions that `function` can come to call: itself too, if it is recursive.
pub fn callees(function: Function) -> Vec<Function> {
    let mut all = reachable(function, direct_callees);
    if !all.iter().any(|&caller| direct_callees(caller).contains(&function)) {
        all.remove(0);
    }
    all
}

/// The host's variables that `function` itself refers to.
pub fn globals_used(function: Function) -> Vec<Global> {
    let mut seen = HashSet::new();
    let symbols = function.instructions().into_iter().flat_map(Value::operands).flat_map(Value::symbols);
    symbols.filter(|&symbol| seen.insert(symbol) && is_variable(symbol)).filter_map(Value::as_global).collect()
}

pub fn has_marks(function: Function) -> bool {
    function.module().function(mark::ENTER).is_some()
        && function.instructions().iter().any(|each| each.calls(mark::ENTER))
}

pub fn is_run_time_sized(local: Value) -> bool {
    local.is(LLVMAlloca) && local.allocated_size().is_none()
}

/// The instructions that compute `value` from parameters, constants and `leaf`s alone, if that is possible.
pub fn launch_slice(value: Value, leaf: impl Fn(Value) -> bool) -> Option<Vec<Value>> {
    let slice = value.slice(|each| !leaf(each));
    slice.iter().copied().all(is_portable).then_some(slice)
}

/// Whether it gives the same result from the same operands anywhere, on the host too.
pub fn is_portable(instruction: Value) -> bool {
    instruction.is_pure() && instruction.callee().is_none_or(Function::is_intrinsic) || instruction.is(LLVMFreeze)
}

pub fn frees(block: Value) -> Vec<Value> {
    block.users().into_iter().filter(|user| user.calls("free")).collect()
}

/// A block that is freed on every path, under its own name, lasts no longer than one pass through its code.
pub fn is_short_lived(block: Value) -> bool {
    let survives = || {
        let frees = frees(block);
        let mut onward = block.run_until(|each| frees.contains(&each)).into_iter();
        onward.any(|each| each.is(LLVMRet) || !frees.contains(&each) && each.followers().contains(&block))
    };
    block.calls("malloc") && !survives()
}

/// Whether a scalar's value at `from` may be read. A call among `assigning` that takes its address is taken to set it.
pub fn is_live_after(local: Value, from: Value, assigning: &HashSet<Value>) -> bool {
    let uses = local.pointer_uses();
    let touch = |instruction: Value| {
        uses.iter().find(|each| each.0 == instruction).map(|&(user, pointer)| Touch::of(user, pointer))
    };
    let sets = |each: Value| match touch(each) {
        Some(Touch::Write) => each.access() == Some((local, local.allocated_type())) && !each.is_atomic(),
        Some(Touch::Unknown) => each.is_call() && assigning.contains(&each),
        Some(Touch::None) => each.is_lifetime_marker(),
        _ => false,
    };
    let onward = if sets(from) { Vec::new() } else { from.run_until(sets) };
    onward.into_iter().chain([from]).any(|each| !sets(each) && touch(each).is_some_and(|touch| touch != Touch::None))
}
