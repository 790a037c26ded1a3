//! Which pointer parameters are the only way to the memory that they reach.

use gangway_facts::kernel::PointerFacts;
use gangway_idioms::library;
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Value};

use crate::base::access::Access;
use crate::base::mark;
use crate::base::parameter::{Aliasing, Parameter};
use crate::base::uses::Touch;

/// A kernel's words, after the first, and the parameter that each belongs to.
pub struct Words<'a>(Vec<(Value, &'a Parameter)>);

impl<'a> Words<'a> {
    pub fn new(function: Function, parameters: &'a [Parameter]) -> Words<'a> {
        let owners = parameters.iter().flat_map(|each| std::iter::repeat_n(each, each.words()));
        Words(function.parameters().into_iter().skip(1).zip(owners).collect())
    }

    pub fn parameter(&self, object: Value) -> Option<&'a Parameter> {
        self.0.iter().find(|(word, _)| *word == object).map(|&(_, parameter)| parameter)
    }

    fn kind(&self, object: Value) -> Aliasing {
        let is_own = object.is(LLVMAlloca) || object.as_global().is_some_and(|each| each.is_constant());
        self.parameter(object)
            .map_or(if is_own { Aliasing::Exclusive } else { Aliasing::Unknown }, |each| each.aliasing)
    }

    /// Whether two accesses can reach the same memory, whatever their subscripts. The first has an address.
    pub fn may_meet(&self, one: &Access, other: &Access) -> bool {
        let by_origin = one.origins.iter().any(|&own| other.origins.iter().any(|&origin| self.may_share(own, origin)));
        one.class.may_overlap(&other.class) && (by_origin || other.address.is_none())
    }

    fn may_share(&self, one: Value, other: Value) -> bool {
        let is_named = |object: Value| object.is_parameter() || object.is_symbol() || object.is(LLVMAlloca);
        let escapes =
            |object: Value| object.pointer_uses().into_iter().any(|(user, at)| Touch::of(user, at) == Touch::Unknown);
        one == other
            || match (self.kind(one), self.kind(other)) {
                (Aliasing::Exclusive, _) => !is_named(other) && escapes(one),
                (_, Aliasing::Exclusive) => !is_named(one) && escapes(other),
                kinds => kinds != (Aliasing::Distinct, Aliasing::Distinct),
            }
    }
}

/// The pointers for which LLVM's `noalias` holds within one thread.
pub fn examine(function: Function, parameters: &[Parameter]) -> Vec<PointerFacts> {
    let words = Words::new(function, parameters);
    let kind = |object: Value| words.kind(object);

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

    let facts = |(index, &(word, own)): (usize, &(Value, &Parameter))| {
        let touches = word.pointer_uses().into_iter().map(|(user, pointer)| Touch::of(user, pointer));
        let touches: Vec<Touch> = touches.collect();
        let read_only = !touches.iter().any(|touch| touch.changes());
        let alone = match own.aliasing {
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
    words.0.iter().enumerate().filter(|(_, (word, _))| word.ty().is_pointer()).filter_map(facts).collect()
}

/// The words whose memory the kernel reaches only by joining reductions to it.
pub fn results(function: Function, parameters: &[Parameter]) -> Vec<usize> {
    let is_result =
        |own: &Parameter| own.flags & gangway_abi::Parameter::RESULT != 0 && own.aliasing == Aliasing::Distinct;
    let words = Words::new(function, parameters).0.into_iter().zip(1..);
    words.filter(|((_, own), _)| is_result(own)).map(|(_, word)| word).collect()
}
