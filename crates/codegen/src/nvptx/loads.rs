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

use std::collections::{BTreeMap, HashSet};

use gangway_ir::Opcode::*;
use gangway_ir::{Arithmetic, Block, Builder, Copies, Footprint, Function, Polynomial, Type, Value, reachable};
use gangway_offload::base::replay::{Replayer, is_launch_known};

/// What the loads that have moved to one place may hold, in bytes. It is an eighth of the registers that a thread can have.
const MOST_BYTES: u64 = 128;
/// Each load is compared with up to so many before it.
const MOST_ACCESSES: usize = 128;
/// A second body must let so many loads pass, in one run of code.
const WORTH_A_BODY: usize = 6;
const MOST_STRIDES: usize = 24;

pub fn hoist(kernel: Function) {
    let (general, mut addresses) = (kernel.blocks(), Addresses::default());
    if general.iter().any(|&block| addresses.held_back_by_strides(block) >= WORTH_A_BODY) {
        add_body_for_long_strides(kernel);
    }
    general.into_iter().for_each(|block| in_block(block, &mut Addresses::default()));
}

fn add_body_for_long_strides(kernel: Function) {
    let general = reachable(kernel.gather_locals().split_off_head().successors()[0], Block::successors);
    let (at, usual) = (kernel.entry().reopen(), kernel.add_block("acc.long_strides"));
    let branch = at.branch(Type::int(1).constant(1), usual, general[0]);
    Copies::single().write(Builder::at_end(usual), &general, |_| true).ret();
    let mut addresses = Addresses { least_strides: Some(BTreeMap::new()), ..Addresses::default() };
    reachable(usual, Block::successors).into_iter().for_each(|block| in_block(block, &mut addresses));
    branch.set_operand(0, addresses.test(Builder::before(branch)));
}

#[derive(Default)]
struct Addresses {
    arithmetic: Arithmetic,
    /// In the second body: the strides that it counts on, each with the least magnitude that it must have.
    least_strides: Option<BTreeMap<Polynomial, u64>>,
}

impl Addresses {
    fn of(&mut self, access: Value) -> Footprint {
        Footprint::of(access, &mut self.arithmetic)
    }

    /// If two accesses lie a constant and a stride of the launch's apart: that stride, and the magnitude that separates them.
    fn stride_between(&self, store: &Footprint, load: &Footprint) -> Option<(Polynomial, u64)> {
        let distance = store.distance_to(load)?;
        let constant = distance.coefficient(&[]);
        let stride = distance + -constant;
        let (_, factor) = stride.leading()?;
        let least =
            u32::try_from(constant.unsigned_abs()).ok().map(|it| u64::from(it) + store.bytes.max(load.bytes))?;
        let is_known = stride.atoms().all(|atom| is_launch_known(self.arithmetic.atom(atom), |_| false));
        is_known.then(|| (stride * factor.signum(), least))
    }

    fn held_back_by_strides(&mut self, block: Block) -> usize {
        let (mut stores, mut count) = (Vec::new(), 0);
        for access in block.instructions().into_iter().filter(|each| each.access().is_some() && !each.is_ordered()) {
            let own = self.of(access);
            let mut recent = stores.iter().rev().take(MOST_ACCESSES);
            if !access.is(LLVMLoad) {
                stores.push(own);
            } else if is_worth_moving(access) && recent.any(|store| self.stride_between(store, &own).is_some()) {
                count += 1;
            }
        }
        count
    }

    fn are_apart(&mut self, store: &Footprint, load: &Footprint) -> bool {
        if store.is_apart_from(load) {
            return true;
        }
        let (Some((stride, least)), Some(all)) = (self.stride_between(store, load), &mut self.least_strides) else {
            return false;
        };
        let has_room = all.len() < MOST_STRIDES || all.contains_key(&stride);
        has_room.then(|| all.entry(stride).and_modify(|known| *known = least.max(*known)).or_insert(least)).is_some()
    }

    /// Whether a launch has the strides that have been counted on.
    fn test(self, at: Builder) -> Value {
        let mut replayer = Replayer::new(Builder::before(at.block().terminator()), []);
        let is_long = |(stride, least): (Polynomial, u64)| {
            let mut word = |atom| replayer.value(self.arithmetic.atom(atom)).expect("the launch knows it");
            let stride = stride.write(&at, |atom| at.resize(word(atom), Type::i64(), true));
            // A stride that only code which doesn't run uses may have overflowed.
            at.less(Value::word(2 * (least - 1)), at.add(at.freeze(stride), Value::word(least - 1)))
        };
        let tests = self.least_strides.into_iter().flatten().map(is_long);
        tests.fold(Type::int(1).constant(1), |all, each| at.and(all, each))
    }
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
        } else if each.is(LLVMLoad) && !each.is_ordered() && is_worth_moving(each) {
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
        let is_same = |other: &Footprint| {
            other.distance_to(&own).is_some_and(|it| it.is_zero())
                && other.access.access().map(|it| it.1) == Some(load.ty())
        };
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
