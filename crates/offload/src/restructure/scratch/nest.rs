//! Tells which arrays the iterations of a `do concurrent` may use as scratch space.

use std::collections::HashSet;
use std::iter::successors;

use gangway_ir::Opcode::*;
use gangway_ir::{Dominators, Loops, Value, reachable};

use super::callees::touches;
use super::{Array, MIDDLING};
use crate::base::counted::Counted;
use crate::base::uses::Touch;

/// The loops of one `do concurrent`.
pub struct Nest {
    /// Outermost first.
    loops: Vec<Counted>,
    /// For each, the values that follow from its index.
    varying: Vec<HashSet<Value>>,
    /// Those among them that are the index with an offset and a scale, and so differ between its iterations.
    apart: Vec<HashSet<Value>>,
    dominators: Dominators,
    cycles: Loops,
}

impl Nest {
    pub fn new(loops: Vec<Counted>) -> Nest {
        // An index that is stored on its way to a subscript gets there through the loads of the same local.
        let onward = |value: Value| {
            let stored = if value.is(LLVMStore) { value.operand(1).objects() } else { Vec::new() };
            let locals = stored.into_iter().filter(|each| each.is(LLVMAlloca)).flat_map(Value::pointer_uses);
            let loads = locals.map(|(user, _)| user).filter(|user| user.is(LLVMLoad));
            value.users().into_iter().chain(loads).collect()
        };
        let phis = |counted: &Counted| counted.natural.header.instructions().into_iter().filter(|it| it.is(LLVMPHI));
        let varying = loops.iter().map(|each| phis(each).flat_map(|phi| reachable(phi, onward)).collect()).collect();
        let keeps_apart = |user: &Value| {
            matches!(
                user.opcode(),
                Some(LLVMGetElementPtr | LLVMAdd | LLVMSub | LLVMMul | LLVMSExt | LLVMZExt | LLVMTrunc)
            )
        };
        let scaled = |value: Value| value.users().into_iter().filter(keeps_apart).collect();
        let apart = loops.iter().map(|each| phis(each).flat_map(|phi| reachable(phi, scaled)).collect()).collect();
        let dominators = Dominators::new(loops[0].body.function());
        Nest { varying, apart, cycles: Loops::new(&dominators), dominators, loops }
    }

    pub fn innermost(&self) -> &Counted {
        self.loops.last().expect("a nest has a loop")
    }

    /// Each use of the array in an iteration, with its address.
    pub fn uses(&self, array: &Array) -> Vec<(Value, Value, Touch)> {
        let inside = array.root.pointer_uses().into_iter().filter(|(user, _)| self.innermost().contains(user.block()));
        inside.map(|(user, at)| (user, at, Touch::of(user, at))).filter(|each| each.2 != Touch::None).collect()
    }

    /// The arrays that an iteration writes through a pointer in memory, as it does a component. Their sizes are unknown.
    pub fn behind_pointers(&self, variables: &[Array]) -> Vec<Array> {
        let stores = self.innermost().natural.blocks.iter().flat_map(|block| block.instructions());
        let addresses = stores.filter(|each| each.is(LLVMStore)).map(|store| store.operand(1));
        let array = |root: Value| {
            let back = |pointer: &Value| pointer.is(LLVMLoad).then(|| pointer.operand(0).objects().pop()).flatten();
            let owner = successors(Some(root), back).find_map(|each| variables.iter().find(|it| it.root == each));
            let owner = owner.map_or("a pointer's target".into(), |it| it.name.clone());
            Array::new(root, owner, None)
        };
        addresses.flat_map(Value::objects).filter(|each| each.is(LLVMLoad)).map(array).collect()
    }

    /// Whether no branch, other than an inner loop's own, keeps an iteration from `user`.
    pub fn is_usual(&self, user: Value) -> bool {
        let mut block = user.block();
        for cycle in self.cycles.around(block) {
            if !cycle.latches.iter().all(|&latch| self.dominators.dominates(block, latch)) {
                return false;
            } else if cycle.header == self.innermost().natural.header {
                break;
            }
            block = cycle.header;
        }
        true
    }

    /// Whether the region may read what the nest has left in an array: elsewhere, or in another run of the nest.
    pub fn may_be_read_again(&self, array: &Array, region_repeats: bool) -> bool {
        let mut others = array.root.pointer_uses().into_iter().filter(|it| !self.innermost().contains(it.0.block()));
        let (uses, repeats) = (self.uses(array), self.cycles.index_of(self.loops[0].preheader).is_some());
        let writes = Vec::from_iter(uses.iter().filter(|each| each.2 == Touch::Write).map(|each| [each.0, each.1]));
        let is_defined = |&(read, at, _): &(Value, Value, Touch)| self.is_defined([read, at], &writes, array.size);
        others.any(|(user, at)| !matches!(Touch::of(user, at), Touch::None | Touch::Write))
            || (repeats || region_repeats) && !uses.iter().filter(|it| it.2 != Touch::Write).all(is_defined)
    }

    /// Whether a read can't be after a value from an earlier run. Each access comes with its address.
    fn is_defined(&self, [read, at]: [Value; 2], writes: &[[Value; 2]], size: Option<u64>) -> bool {
        let start = self.innermost().body.first_after_phis();
        let is_behind = |end: Value, points: &[Value]| {
            !start
                .run_until(|each| points.contains(&each) || each.block() == self.innermost().natural.header)
                .contains(&end)
        };
        let offset = |address: Value| Some(address.base_and_offset()).filter(|it| !it.0.is(LLVMGetElementPtr));
        let writing =
            |is_it: &dyn Fn(Value) -> bool| Vec::from_iter(writes.iter().filter(|it| is_it(it[1])).map(|it| it[0]));
        if is_behind(read, &writing(&|to| to == at || offset(to).is_some_and(|it| offset(at) == Some(it)))) {
            return true;
        }
        // Stores at constant subscripts may have set every element.
        let stores = writes.iter().filter_map(|&[write, to]| Some((offset(to)?, write.access()?.1.size())));
        let set = HashSet::<_>::from_iter(stores).into_iter();
        let set = set.filter(|&(place, _)| is_behind(read, &writing(&|to| offset(to) == Some(place))));
        // What all iterations fill alike, by a loop or in one block, has no one value afterwards.
        let fills = writes.iter().filter(|&&[_, to]| self.indices(to) == 0).filter_map(|&[write, _]| {
            let inner = self.cycles.around(write.block()).take_while(|it| it.header != self.innermost().natural.header);
            inner.last().map(|cycle| cycle.header.terminator()).or(write.is_block_write().then_some(write))
        });
        let fills = Vec::from_iter(fills);
        Some(set.map(|(_, bytes)| bytes).sum()) == size
            || is_behind(read, &fills) && is_behind(self.innermost().latch.terminator(), &fills)
    }

    /// How many of the indices an address follows from.
    pub fn indices(&self, address: Value) -> usize {
        self.varying.iter().filter(|values| values.contains(&address)).count()
    }

    /// Whether each iteration plainly has an address of its own. A window that slides, as in `w(i:i + 3)` or `w(i + j)`, has not.
    fn is_apart(&self, address: Value) -> bool {
        let is_index = |phi: Value| self.loops.iter().any(|each| each.natural.header == phi.block());
        let counters = counters(address, 1).into_iter().filter(|&(phi, _)| self.loops[0].natural.defines(phi));
        let (own, inner): (Vec<_>, Vec<_>) = counters.partition(|&(phi, _)| is_index(phi));
        self.apart.iter().all(|values| values.contains(&address))
            && !own.iter().any(|(phi, scale)| {
                inner.iter().chain(&own).any(|(other, same)| scale == same && phi.block() != other.block())
            })
    }

    /// Whether an iteration may read what it has defined with `write`, in a place that is not plainly its own. An
    /// element that it has read before, as in `a(p(i)) = a(p(i)) + 1`, is its own: no other iteration may define that.
    fn is_read_back(&self, write: Value, address: Value, uses: &[(Value, Value, Touch)]) -> bool {
        let reads = || uses.iter().filter(|each| each.2 == Touch::Read);
        if reads().any(|&(read, at, _)| at == address && self.dominators.precedes(read, write)) {
            return false;
        }
        let later = write.run_until(|each| each.block() == self.innermost().natural.header);
        reads().any(|&(read, at, _)| !self.is_apart(at) && later.contains(&read))
    }

    pub fn is_scratch(&self, array: &Array, is_raced: bool) -> bool {
        let uses = self.uses(array);
        let mut others =
            array.root.pointer_uses().into_iter().filter(|(user, _)| !self.innermost().contains(user.block()));
        let is_own = array.root.is(LLVMAlloca) && others.all(|(user, at)| Touch::of(user, at) == Touch::None);
        if is_own || uses.iter().any(|&(user, _, touch)| user.is_ordered() || touch == Touch::Reduce) {
            return false;
        }
        let is_read = uses.iter().any(|each| each.2 == Touch::Read);
        let is_fixed = uses.iter().all(|&(_, address, _)| self.indices(address) == 0);
        let is_short_lived = array.is_unread_after || array.is_small();
        uses.iter().any(|&(user, address, touch)| match touch {
            Touch::Write if self.indices(address) < self.loops.len() => {
                self.is_usual(user)
                    || is_read && (is_short_lived || is_fixed || self.is_read_back(user, address, &uses))
            }
            Touch::Write if !is_read => array.is_unread_after && array.is_small() && !self.is_apart(address),
            Touch::Write => {
                is_raced || !self.is_apart(address) && (is_short_lived || self.is_read_back(user, address, &uses))
            }
            // A callee may be given a whole array to write its own part of. That makes no sense if none is read later.
            Touch::Unknown if array.is_unread_after && array.is_at_most(MIDDLING) && is_fixed && user.is_call() => true,
            Touch::Unknown if !self.is_apart(address) => {
                let touches = touches(user, address);
                touches.contains(&Touch::Write) && (is_read || touches.contains(&Touch::Read))
            }
            _ => false,
        })
    }
}

/// The phis that are added into a value, each with its constant factor.
fn counters(value: Value, scale: u64) -> Vec<(Value, u64)> {
    let terms = match value.opcode() {
        Some(LLVMPHI) => return vec![(value, scale)],
        Some(LLVMAdd | LLVMSub | LLVMSExt | LLVMZExt | LLVMTrunc) => {
            value.operands().into_iter().map(|it| (it, 1)).collect()
        }
        Some(LLVMGetElementPtr) => [vec![(value.operand(0), 1)], value.displacement().unwrap_or_default().1].concat(),
        _ => Vec::new(),
    };
    terms.into_iter().flat_map(|(term, factor)| counters(term, scale.wrapping_mul(factor.unsigned_abs()))).collect()
}
