//! Which pointer parameters are the only way to the memory that they reach.

use gangway_ir::{Function, Opcode::*, Value};

use super::Touch;
use crate::library;
use crate::mark;
use crate::plan::PointerFacts;
use crate::prepare::{Aliasing, Parameter};

/// The pointers for which LLVM's `noalias` holds within one thread.
pub fn examine(function: Function, parameters: &[Parameter]) -> Vec<PointerFacts> {
    let kinds = parameters.iter().flat_map(|each| std::iter::repeat_n(each.aliasing, each.words()));
    let words: Vec<(Value, Aliasing)> = function.parameters().into_iter().skip(1).zip(kinds).collect();
    let kind = |object: Value| match words.iter().find(|(word, _)| *word == object) {
        Some(&(_, kind)) => kind,
        None if object.is(LLVMAlloca) || object.as_global().is_some_and(|each| each.is_constant()) => {
            Aliasing::Exclusive
        }
        None => Aliasing::Unknown,
    };

    // A reduction joins its target only once every iteration is over, so marks count for nothing.
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for instruction in function.instructions().into_iter().filter(|&each| !mark::is_mark(each)) {
        let prints = instruction.callee().is_some_and(|callee| library::OUTPUT.contains(&callee.name().as_str()));
        let list = if instruction.has_side_effect() && !prints { &mut writes } else { &mut reads };
        if let Some((address, _)) = instruction.access() {
            list.extend(address.objects().into_iter().map(kind));
        } else if instruction.is_block_write() {
            writes.extend(instruction.operand(0).objects().into_iter().map(kind));
            reads.push(Aliasing::Unknown);
        } else if instruction.reads_memory() {
            list.push(Aliasing::Unknown);
        }
    }

    let facts = |(index, &(word, own)): (usize, &(Value, Aliasing))| {
        let touches = word.pointer_uses().into_iter().map(|(user, pointer)| Touch::of(user, pointer));
        let touches: Vec<Touch> = touches.collect();
        let read_only = !touches.iter().any(|touch| touch.changes());
        let alone = match own {
            Aliasing::Exclusive => true,
            Aliasing::Distinct => {
                !writes.contains(&Aliasing::Unknown) && (read_only || !reads.contains(&Aliasing::Unknown))
            }
            Aliasing::Unknown => read_only && writes.iter().all(|&each| each == Aliasing::Exclusive),
        };
        // Atomic and volatile accesses expect company, and LLVM can't put them through the read-only cache.
        let ordered = word.pointer_uses().iter().any(|(user, _)| user.is_ordered());
        (alone && !ordered && !touches.contains(&Touch::Reduce)).then_some(PointerFacts { word: index + 1, read_only })
    };
    words.iter().enumerate().filter(|(_, (word, _))| word.ty().is_pointer()).filter_map(facts).collect()
}
