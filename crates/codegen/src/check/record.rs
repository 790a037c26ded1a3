//! What the runtime is told of an access: its static [`Access`] record, and its subscript.

use gangway_abi::check::{Access, NO_SUBSCRIPT};
use gangway_diagnostic::Location;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Frame, Type, Value};
use gangway_offload::base::{primitive, record};

/// The option of a kernel that has the name of the function around its region.
pub const PARENT: &str = "gangway-parent";
/// How far from a store the load that it updates is looked for.
const UPDATE_DEPTH: usize = 4;

/// The innermost place in the user's own source, and whether that is the instruction's very own.
pub fn place(instruction: Value) -> (String, Location, bool) {
    let frames = instruction.location().map(|location| location.frames()).unwrap_or_default();
    let frames: Vec<Frame> = frames.into_iter().filter(|frame| frame.line != 0).collect();
    let is_users = |frame: &Frame| !frame.file.contains("/include/c++/") && !frame.file.starts_with("/usr/include/");
    let depth = frames.iter().position(is_users).unwrap_or(0);
    let function = instruction.function();
    // What the compiler adds to a region has only the kernel's own frame.
    let parent = function.option(PARENT).filter(|_| depth + 1 >= frames.len());
    let Some(frame) = frames.into_iter().nth(depth) else {
        return (parent.unwrap_or(function.name()), Location::new(function.module().source_name(), 0), false);
    };
    let name = if function.module().is_fortran() { frame.function.to_lowercase() } else { frame.function };
    (parent.unwrap_or(name), Location::new(frame.file, frame.line), depth == 0)
}

/// `label` is the key of the variable's name.
pub fn record(instruction: Value, label: &str, flags: u64) -> Value {
    let name = instruction.label(label).filter(|_| place(instruction).2);
    let update =
        update(instruction).map_or(0, |operator| Access::UPDATE | u64::from(operator) << Access::OPERATOR_SHIFT);
    let is_atomic = instruction.is_atomic() || instruction.label(primitive::SPECULATIVE).is_some();
    named(instruction, name.as_deref(), flags | update | (u64::from(is_atomic) * Access::ATOMIC))
}

pub fn named(instruction: Value, name: Option<&str>, flags: u64) -> Value {
    let ((function, location, _), module) = (place(instruction), instruction.function().module());
    record::access(module, &function, &location, name, flags | (u64::from(module.is_fortran()) * Access::FORTRAN))
}

/// The last index that went into the address of an access of `size` bytes, if it counts elements.
pub fn subscript(at: &Builder, address: Value, size: Value) -> Value {
    let constant = || {
        let ty = address.is(LLVMGetElementPtr).then(|| address.indexed_type())?;
        let element = if ty.is_array() { ty.element() } else { ty };
        element.is_scalar().then(|| Some((address.operands().pop()?, element.size() as i64)))?
    };
    let last = address.base_and_offset().0.displacement().and_then(|(_, mut indices)| indices.pop()).or_else(constant);
    match last.filter(|&(index, scale)| index.ty().is_int() && size.as_int().is_some_and(|size| scale >= size)) {
        Some((index, _)) => at.resize(index, Type::i64(), true),
        None => Value::word(NO_SUBSCRIPT as u64),
    }
}

/// The operator, or zero, if this load or store is half of an update.
fn update(access: Value) -> Option<u8> {
    let (address, _) = access.access()?;
    // A global has users all over the module.
    let is_near = |user: &Value| user.is_instruction() && user.function() == access.function();
    let accesses = |opcode| {
        let users = address.users().into_iter().filter(is_near).take(64);
        users.filter(move |user| user.is(opcode) && user.access().is_some_and(|(other, _)| other == address))
    };
    match access.opcode()? {
        LLVMLoad => accesses(LLVMStore).find_map(|store| operator(access, store)),
        LLVMStore => accesses(LLVMLoad).find_map(|load| operator(load, access)),
        _ => None,
    }
}

fn operator(load: Value, store: Value) -> Option<u8> {
    let is_compared =
        |user: Value| matches!(user.opcode(), Some(LLVMFCmp | LLVMICmp)) && user.operands().contains(&store.operand(0));
    let own = |value: Value| match value.opcode()? {
        LLVMAdd | LLVMSub | LLVMFAdd | LLVMFSub => Some(b'+'),
        LLVMMul | LLVMFMul => Some(b'*'),
        LLVMAnd => Some(b'&'),
        LLVMOr => Some(b'|'),
        LLVMXor => Some(b'^'),
        _ => {
            let name = value.callee()?.name();
            [("fmuladd", b'+'), ("max", b'>'), ("min", b'<')].into_iter().find(|it| name.contains(it.0)).map(|it| it.1)
        }
    };
    let mut layer = vec![store.operand(0)];
    for _ in 0..UPDATE_DEPTH {
        layer.retain(|value| value.is_instruction() && !value.is(LLVMLoad) && !value.is(LLVMPHI));
        if let Some(&user) = layer.iter().find(|value| value.operands().contains(&load)) {
            return Some(own(user).or_else(|| own(store.operand(0))).unwrap_or(0));
        }
        layer = layer.into_iter().flat_map(Value::operands).collect();
    }
    load.users().into_iter().any(is_compared).then_some(b'?')
}
