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
//! That matters most where a kernel has too few threads to hide the waits. The last load here passes the first store only if `n`
//! is large enough. A kernel with many such loads gets a second body, for the launches whose strides all are.

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Footprint, Function, Value};

use super::recurrences;
use super::strides::{Addresses, add_body_for_long_strides};

/// What the loads that have moved to one place may hold, in bytes. It is an eighth of the registers that a thread can have.
const MOST_BYTES: u64 = 128;
/// Each load is compared with up to so many before it.
const MOST_ACCESSES: usize = 128;
/// A second body must let so many loads pass, in one run of code.
const WORTH_A_BODY: usize = 6;

/// Returns whether a recurrence now loads an iteration ahead. `room` is the bytes of registers that each may take for that.
pub fn hoist(kernel: Function, room: u64) -> bool {
    let (general, mut addresses, mut is_ahead) = (kernel.blocks(), Addresses::default(), false);
    let mut edit = |blocks: &[Block], addresses: &mut Addresses| {
        is_ahead |= recurrences::load_ahead(blocks, addresses, room);
        blocks.iter().for_each(|&block| in_block(block, addresses));
    };
    if general.iter().any(|&block| held_back_by_strides(block, &mut addresses) >= WORTH_A_BODY)
        || recurrences::needs_long_strides(&general, room)
    {
        add_body_for_long_strides(kernel, &mut edit);
    }
    edit(&general, &mut Addresses::default());
    is_ahead
}

fn held_back_by_strides(block: Block, addresses: &mut Addresses) -> usize {
    let (mut stores, mut count) = (Vec::new(), 0);
    for access in block.instructions().into_iter().filter(|each| each.access().is_some() && !each.is_ordered()) {
        let own = addresses.of(access);
        let mut recent = stores.iter().rev().take(MOST_ACCESSES);
        if !access.is(LLVMLoad) {
            stores.push(own);
        } else if is_worth_moving(access) && recent.any(|store| addresses.stride_between(store, &own).is_some()) {
            count += 1;
        }
    }
    count
}

/// The code since the place that loads move to, which is before its first store.
#[derive(Default)]
struct Window {
    /// With the loads that lead up to that place.
    accesses: Vec<Footprint>,
    first_store: Option<Value>,
    /// The instructions from that store on that have stayed.
    passed: HashSet<Value>,
    moved_bytes: u64,
}

fn in_block(block: Block, addresses: &mut Addresses) {
    let mut window = Window::default();
    for each in block.instructions() {
        if window.accesses.len() >= MOST_ACCESSES {
            window = Window::default();
        }
        if each.is(LLVMStore) && !each.is_ordered() {
            window.first_store.get_or_insert(each);
            window.accesses.push(addresses.of(each));
        } else if each.is(LLVMLoad) && !each.is_ordered() && each.is_used() && is_worth_moving(each) {
            window.take_load(addresses.of(each), addresses);
            continue;
        } else if !each.is_pure() && !each.is(LLVMFreeze) && (!each.is(LLVMLoad) || each.is_ordered()) {
            window = Window::default();
        }
        window.passed.extend(window.first_store.map(|_| each));
    }
}

/// `ptxas` moves those of data that the kernel only reads, and a gang's storage and the stack are near.
fn is_worth_moving(load: Value) -> bool {
    let is_far = |each: &Value| each.is_parameter() && !(each.is_unaliased() && each.is_only_read());
    load.operand(0).objects().iter().all(is_far)
}

impl Window {
    /// Gives a load the value that an earlier access has had, or moves it and its address, or else starts afresh with it.
    fn take_load(&mut self, own: Footprint, addresses: &mut Addresses) {
        let load = own.access;
        let is_same = |other: &Footprint| other.is_same_as(&own);
        let stops =
            |other: &&Footprint| is_same(other) || other.access.is(LLVMStore) && !addresses.are_apart(other, &own);
        let nearest = self.accesses.iter().rev().find(stops);
        let address = load.operand(0).slice(|each| self.passed.contains(&each));
        let is_free = self.moved_bytes + own.bytes <= MOST_BYTES && !address.iter().any(|each| each.is(LLVMLoad));
        match (nearest, self.first_store) {
            (Some(same @ &Footprint { access, .. }), _) if is_same(same) => {
                return load.replace_uses(if access.is(LLVMStore) { access.operand(0) } else { access });
            }
            (_, None) => {}
            (None, Some(place)) if is_free => {
                for each in address.into_iter().chain([load]) {
                    each.move_before(place);
                    self.passed.remove(&each);
                }
                self.moved_bytes += own.bytes;
            }
            _ => *self = Window::default(),
        }
        self.accesses.push(own);
    }
}
