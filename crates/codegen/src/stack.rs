//! Moves a Fortran procedure's local array to the heap whenever it would not fit on the stack.
//!
//! nvfortran keeps such arrays off the stack, so its users have not raised their limit. The choice is made as each array
//! comes to be, and one that fits costs a comparison.

use gangway_ir::{Builder, Function, Module, Opcode::LLVMAlloca, Type, Value};

/// In bytes. An array of a smaller constant size stays in its frame.
const LARGE: u64 = 256 << 10;
const PLACE: &str = "__gangway_place_array";
const RELEASE: &str = "__gangway_release_array";

/// `names` are those of the user's own procedures.
pub fn spare(host: Module, names: &[String]) {
    for function in names.iter().filter_map(|name| host.function(name)) {
        let may_be_large = |each: &Value| each.is(LLVMAlloca) && each.allocated_size().is_none_or(|size| size >= LARGE);
        function.instructions().into_iter().filter(may_be_large).for_each(|array| place(array, function));
    }
    if host.function(PLACE).is_some() {
        host.link_library(crate::device::support(include_bytes!(concat!(env!("OUT_DIR"), "/stack.bc"))));
    }
}

/// A block of the heap is freed when the procedure returns, or comes to the same array again.
fn place(array: Value, function: Function) {
    let held = function.local(Type::pointer(), "");
    Builder::after(held).store(Value::null(), held);
    let release = |at: &Builder| at.call_named(RELEASE, Type::void(), &[at.load(Type::pointer(), held)]);
    function.returns().into_iter().for_each(|end| _ = release(&Builder::before(end)));

    let at = Builder::before(array);
    let count = at.resize(array.operand(0), Type::i64(), false);
    let (bytes, alignment) = (at.mul(count, Value::word(array.allocated_type().size())), array.alignment().max(16));
    release(&at);
    let block = at.call_named(PLACE, Type::pointer(), &[bytes, Value::word(alignment.into())]);
    at.store(block, held);
    let fits = at.is_zero(block);
    let local = at.alloca(Type::int(8), at.select(fits, bytes, Value::word(0))).aligned(alignment);
    array.users().into_iter().filter(|user| user.is_lifetime_marker()).for_each(Value::erase);
    array.replace_and_erase(at.select(fits, local, block));
}
