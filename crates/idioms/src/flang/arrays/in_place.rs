//! Has an assignment compute straight into its left side.
//!
//! flang computes the right side of `a = b + c` into a temporary if `a` is allocatable, since that may get a new shape. A region's
//! variables keep theirs. The temporary can then be `a` itself, if the right side reads of `a` only the element that it is computing.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Arithmetic, Builder, Dominators, Function, Loops, Value};

use super::copy::{DEFERRED, Transfer};

pub fn skip_temporaries(function: Function, may_touch: &impl Fn(Value, Value) -> bool) {
    for call in function.instructions().into_iter().filter(|each| each.calls(DEFERRED)) {
        Detour::find(call, may_touch).into_iter().for_each(Detour::skip);
    }
}

/// A transfer that empties a temporary.
struct Detour {
    call: Value,
    temporary: Value,
    test: Option<Value>,
    target: Value,
    /// What must move up, to have the test and the target before the temporary is filled.
    needed: Vec<Value>,
    /// A load of the left side's element, and the store of its new value.
    update: Option<[Value; 2]>,
}

/// The branch that leads to a transfer if the shapes agree, and else stops the program.
fn shape_test(call: Value) -> Option<Value> {
    let [before] = call.block().predecessors()[..] else { return None };
    let [then, otherwise] = before.successors()[..] else { return None };
    let stops = otherwise.terminator().is(LLVMUnreachable)
        && otherwise.instructions().into_iter().flat_map(Value::operands).all(Value::is_constant);
    (then == call.block() && stops && before.terminator().is(LLVMBr)).then(|| before.terminator())
}

impl Detour {
    fn find(call: Value, may_touch: &impl Fn(Value, Value) -> bool) -> Option<Detour> {
        let (Transfer { extents, given, to, from, .. }, mut arithmetic) = (Transfer::read(call), Arithmetic::default());
        let temporary = Some(from.base).filter(|it| it.calls("malloc"))?;
        let between = temporary.run_until(|each| each == call);
        let test = shape_test(call).filter(|test| between.contains(test));
        // With no test, an earlier statement has made the same one, and every way leads on to the transfer.
        (test.is_some() || between.iter().all(|each| !each.followers().is_empty())).then_some(())?;

        given.into_iter().zip(extents).for_each(|(given, own)| arithmetic.equate(given, own));
        let mut strides = to.strides.into_iter().zip(from.strides);
        strides.all(|(own, given)| arithmetic.integer(own) == arithmetic.integer(given)).then_some(())?;

        let dominators = Dominators::new(call.function());
        let is_late = |each: Value| !dominators.precedes(each, temporary);
        let wanted = test.and_then(Value::condition).into_iter().chain([to.base]);
        let needed = Vec::from_iter(wanted.flat_map(|each| each.slice(is_late)));
        needed.iter().all(|each| each.is_pure() && !each.is(LLVMPHI) && !each.is_division()).then_some(())?;

        // Until the transfer, the temporary is only loaded and stored. After it, it is only freed.
        let (own, rest): (Vec<_>, Vec<_>) = (temporary.pointer_uses().into_iter())
            .partition(|&(user, pointer)| user.access().is_some_and(|(address, _)| address == pointer));
        let is_end = |&(user, _): &(Value, Value)| user == call || user.calls("free") && !between.contains(&user);
        (own.iter().all(|(user, _)| between.contains(user)) && rest.iter().all(is_end)).then_some(())?;

        let loops = Loops::new(&dominators);
        let (array, start) = arithmetic.address(to.base);
        let reads_own_element = |&load: &Value| {
            let [(store, place)] = own[..] else { return false };
            load.is(LLVMLoad)
                && store.is(LLVMStore)
                && load.ty().size() <= store.operand(0).ty().size()
                && dominators.precedes(load, store)
                && loops.index_of(load.block()) == loops.index_of(store.block())
                && arithmetic.address(load.operand(0)) == (array, arithmetic.address(place).1 + &start)
        };
        let touching = Vec::from_iter(between.iter().copied().filter(|&it| it != call && may_touch(it, to.base)));
        touching.iter().all(reads_own_element).then_some(())?;
        let update = touching.first().map(|&load| [load, own[0].0]);
        Some(Detour { call, temporary, test, target: to.base, needed, update })
    }

    fn skip(self) {
        let (Detour { call, temporary, test, target, needed, update }, mut copies) = (self, HashMap::new());
        Builder::before(temporary).replay(&needed, &mut copies);
        let moved = |value| copies.get(&value).copied().unwrap_or(value);
        if let Some(test) = test {
            let (stop, head) = (test.block().successors()[1], temporary.split_off_head());
            head.reopen().branch(moved(test.operand(0)), temporary.block(), stop);
            test.block().reopen().jump(call.block());
        }
        call.erase();
        // Dependence analysis doesn't know that the two sides' extents are equal.
        update.inspect(|[load, store]| store.set_operand(1, load.operand(0)));
        temporary.users().into_iter().filter(|user| user.calls("free")).for_each(Value::erase);
        temporary.replace_and_erase(moved(target));
    }
}
