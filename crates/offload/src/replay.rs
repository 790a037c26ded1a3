//! Computes again, somewhere else, those of a kernel's values that follow from its parameters.

use std::collections::HashMap;

use gangway_ir::{Builder, Function, Module, Type, Value};

use crate::analysis::launch_slice;

/// Whether host code can compute `value` from the kernel's parameters and `leaf`s.
pub fn is_launch_known(value: Value, leaf: impl Fn(Value) -> bool) -> bool {
    let is_foreign = |symbol: Value| !symbol.as_function().is_some_and(Function::is_intrinsic);
    launch_slice(value, leaf).is_some_and(|slice| {
        !slice.iter().flat_map(|each| each.operands()).chain([value]).flat_map(Value::symbols).any(is_foreign)
    })
}

/// The original of a copied division may have had a condition around it.
pub fn guard_division(copy: Value) {
    if copy.is_division() {
        let (at, divisor) = (Builder::before(copy), copy.operand(1));
        copy.set_operand(1, at.select(at.is_zero(divisor), divisor.ty().constant(1), divisor));
    }
}

pub struct Replayer {
    pub at: Builder,
    pub known: HashMap<Value, Value>,
}

impl Replayer {
    /// `known` pairs the kernel's values with what stands for them.
    pub fn new(at: Builder, known: impl IntoIterator<Item = (Value, Value)>) -> Replayer {
        Replayer { at, known: known.into_iter().collect() }
    }

    /// Starts a function of the host, `void (ptr words, ptr)`, whose words are the kernel's arguments.
    pub fn on_host(host: Module, kernel: Function, suffix: &str) -> (Function, Replayer) {
        let ty = Type::void().function(&[Type::pointer(); 2]);
        let function = host.add_function(&format!("{}.{suffix}", kernel.name()), ty);
        function.make_internal();
        function.add_attribute("nounwind");
        let (at, words) = (Builder::at_end(function.add_block("entry")), function.parameters()[0]);
        let load = |(word, index): (Value, u64)| (word, at.load(word.ty(), at.offset(words, Value::word(8 * index))));
        let parameters: Vec<(Value, Value)> = kernel.parameters().into_iter().zip(0..).skip(1).map(load).collect();
        (function, Replayer::new(at, parameters))
    }

    pub fn value(&mut self, value: Value) -> Option<Value> {
        let is_known = |each: Value| self.known.contains_key(&each);
        for instruction in is_launch_known(value, is_known).then(|| value.slice(|each| !is_known(each)))? {
            self.at.replay(&[instruction], &mut self.known);
            let copy = self.known[&instruction];
            copy.set_location(None);
            if let Some(intrinsic) = copy.callee() {
                let declared = self.at.module().declare(&intrinsic.name(), intrinsic.ty());
                copy.replace_operand(intrinsic.value(), declared.value());
            }
            guard_division(copy);
        }
        Some(self.known.get(&value).copied().unwrap_or(value))
    }
}
