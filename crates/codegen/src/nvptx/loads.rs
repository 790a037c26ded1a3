//! Moves loads ahead of the stores that they can't meet, so that a thread waits for several at once.
//!
//! A GPU issues in order, and `ptxas` doesn't know which arrays are apart. So each statement here would wait out its own load:
//!
//! ```text
//! a[i] *= f;           x = a[i]; y = b[i]; z = a[i + n];
//! b[i] *= f;      =>   a[i] = x * f; b[i] = y * f; a[i + n] = z * f;
//! a[i + n] *= f;
//! ```
//!
//! That matters most where a kernel has too few threads to hide the waits.

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Arithmetic, Block, Footprint, Function, Value};

/// What the loads that have moved to one place may hold, in bytes. It is an eighth of the registers that a thread can have.
const MOST_BYTES: u64 = 128;
/// Each load is compared with every store that it passes.
const MOST_STORES: usize = 64;

/// The stores since the place that loads move to, which is before the first of them.
#[derive(Default)]
struct Window {
    stores: Vec<Footprint>,
    /// The instructions from that store on that have stayed.
    passed: HashSet<Value>,
    moved_bytes: u64,
}

pub fn hoist(kernel: Function) {
    kernel.blocks().into_iter().for_each(in_block);
}

fn in_block(block: Block) {
    let (mut window, arithmetic) = (Window::default(), &mut Arithmetic::default());
    for each in block.instructions() {
        if each.is(LLVMStore) && !each.is_ordered() {
            if window.stores.len() == MOST_STORES {
                window = Window::default();
            }
            window.stores.push(Footprint::of(each, arithmetic));
        } else if each.is(LLVMLoad) && !each.is_ordered() {
            if window.stores.is_empty() || is_worth_moving(each) && window.hoist(Footprint::of(each, arithmetic)) {
                continue;
            }
        } else if !each.is_pure() && !each.is(LLVMFreeze) {
            window = Window::default();
        }
        if !window.stores.is_empty() {
            window.passed.insert(each);
        }
    }
}

/// `ptxas` moves those of data that the kernel only reads, and a gang's storage and the stack are near.
fn is_worth_moving(load: Value) -> bool {
    let is_far = |each: &Value| each.is_parameter() && !(each.is_unaliased() && each.is_only_read());
    load.operand(0).objects().iter().all(is_far)
}

impl Window {
    /// Moves a load and its address, or else starts afresh.
    fn hoist(&mut self, own: Footprint) -> bool {
        let (load, bytes) = (own.access, own.access.ty().size());
        let address = load.operand(0).slice(|each| self.passed.contains(&each));
        if self.moved_bytes + bytes > MOST_BYTES
            || address.iter().any(|each| each.is(LLVMLoad))
            || !self.stores.iter().all(|store| store.is_apart_from(&own))
        {
            *self = Window::default();
            return false;
        }
        for each in address.into_iter().chain([load]) {
            each.move_before(self.stores[0].access);
            self.passed.remove(&each);
        }
        self.moved_bytes += bytes;
        true
    }
}
