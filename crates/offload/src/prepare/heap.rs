//! Turns a kernel's short-lived heap blocks into locals, when their size is known at launch.
//!
//! flang takes array temporaries from the heap, and a device's heap is small and slow.

use gangway_ir::{Builder, Function, Opcode::*, Type, Value};

use crate::analysis::launch_slice;

const ALIGNMENT: u32 = 16;

pub fn replace(kernel: Function) {
    for block in kernel.instructions().into_iter().filter(|each| each.calls("malloc")) {
        let (size, frees) =
            (block.operand(0), block.users().into_iter().filter(|user| user.calls("free")).collect::<Vec<_>>());
        // A block that is freed on every path, under its own name, lasts no longer than one pass through this code.
        let survives = block
            .run_until(|each| frees.contains(&each))
            .into_iter()
            .any(|each| each.is(LLVMRet) || !frees.contains(&each) && each.followers().contains(&block));
        if survives || launch_slice(size, |_| false).is_none() {
            continue;
        }
        let at = Builder::before(block);
        let local = match size.as_int() {
            Some(bytes) => kernel.local(Type::bytes(bytes as u64), ""),
            None => at.alloca(Type::int(8), size),
        };
        frees.into_iter().for_each(Value::erase);
        block.replace_and_erase(local.aligned(ALIGNMENT));
    }
}
