//! Tells whether two accesses are apart. Those that lie a run-time stride from each other, as `a[i]` and `a[i + n]` do, are
//! apart only in a second body of the kernel, for the launches whose strides are all long enough.

use std::collections::BTreeMap;

use gangway_ir::{Arithmetic, Block, Builder, Copies, Footprint, Function, Polynomial, Type, Value, reachable};
use gangway_offload::base::replay::{Replayer, is_launch_known};

const MOST_STRIDES: usize = 64;

/// Copies the kernel's body, and has `edit` work on the copy's blocks. A launch takes the copy if it has the strides that
/// the edit has counted on.
pub fn add_body_for_long_strides(kernel: Function, edit: impl FnOnce(&[Block], &mut Addresses)) {
    let general = reachable(kernel.gather_locals().split_off_head().successors()[0], Block::successors);
    let (at, usual) = (kernel.entry().reopen(), kernel.add_block("acc.long_strides"));
    let branch = at.branch(Type::int(1).constant(1), usual, general[0]);
    Copies::single().write(Builder::at_end(usual), &general, |_| true).ret();
    let mut addresses = Addresses::with_long_strides();
    edit(&reachable(usual, Block::successors), &mut addresses);
    branch.set_operand(0, addresses.test(Builder::before(branch)));
}

#[derive(Clone, Default)]
pub struct Addresses {
    pub arithmetic: Arithmetic,
    /// In the second body: the strides that it counts on, each with the least magnitude that it must have.
    least_strides: Option<BTreeMap<Polynomial, u64>>,
}

impl Addresses {
    pub fn with_long_strides() -> Addresses {
        Addresses { least_strides: Some(BTreeMap::new()), ..Addresses::default() }
    }

    pub fn of(&mut self, access: Value) -> Footprint {
        Footprint::of(access, &mut self.arithmetic)
    }

    /// If two accesses lie a constant and a stride of the launch's apart: that stride, and the magnitude that separates them.
    pub fn stride_between(&self, store: &Footprint, load: &Footprint) -> Option<(Polynomial, u64)> {
        let distance = store.distance_to(load)?;
        let constant = distance.coefficient(&[]);
        let stride = distance + -constant;
        let (_, factor) = stride.leading()?;
        let least =
            u32::try_from(constant.unsigned_abs()).ok().map(|it| u64::from(it) + store.bytes.max(load.bytes))?;
        let is_known = stride.atoms().all(|atom| is_launch_known(self.arithmetic.atom(atom), |_| false));
        is_known.then(|| (stride * factor.signum(), least))
    }

    pub fn are_apart(&mut self, store: &Footprint, load: &Footprint) -> bool {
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
