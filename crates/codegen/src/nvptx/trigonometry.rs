//! Sines and cosines, which libdevice computes with branches and a table of coefficients.
//!
//! Once they are inlined, LLVM can neither share nor hoist them, and it moves each polynomial down to where its result is used. All
//! the coefficients then stay in registers, for every call in between. So they remain calls until LLVM has optimised the rest. A sine
//! and a cosine of one angle become one call, which reduces the angle once.

use gangway_ir::{Builder, Function, Module, Type, Value};

/// Begins the names of the functions that stand for libdevice's.
const STAND_IN: &str = "gangway.trigonometry.";

/// For calls by libdevice's names, before that is linked in.
pub fn keep_apart(module: Module) {
    for (suffix, ty) in [("", Type::real(8)), ("f", Type::real(4))] {
        let calls = |name: &str| {
            let all = module.calls_to(&format!("__nv_{name}{suffix}")).into_iter();
            Vec::from_iter(all.filter(|call| call.called_type() == ty.function(&[ty])))
        };
        let (sines, mut cosines) = (calls("sin"), calls("cos"));
        let mut single = Vec::new();
        for sine in sines {
            let is_partner = |it: &Value| it.operand(0) == sine.operand(0) && it.block() == sine.block();
            match cosines.iter().position(is_partner) {
                Some(position) => join([sine, cosines.remove(position)], both(module, suffix, ty)),
                None => single.push(sine),
            }
        }
        for call in single.into_iter().chain(cosines) {
            let callee = call.callee().expect("it was found by its callee");
            let function = stand_in(module, &callee.name(), ty, ty, |at, angle| at.call(callee, &[angle]));
            call.replace_and_erase(Builder::before(call).call(function, &call.arguments()));
        }
    }
}

/// `pair` is a sine and a cosine in one block.
fn join(pair: [Value; 2], both: Function) {
    let first = pair[0].block().instructions().into_iter().find(|each| pair.contains(each)).expect("they are there");
    let at = Builder::before(first);
    let results = at.call(both, &first.arguments());
    let parts = [0, 1].map(|index| at.extract(results, index));
    pair.into_iter().zip(parts).for_each(|(call, part)| call.replace_and_erase(part));
}

fn both(module: Module, suffix: &str, ty: Type) -> Function {
    let (name, pair) = (format!("__nv_sincos{suffix}"), Type::record(&[ty, ty]));
    stand_in(module, &name, ty, pair, |at, angle| {
        let locals = [(); 2].map(|()| at.alloca(ty, Value::i32(1)));
        at.call_named(&name, Type::void(), &[angle, locals[0], locals[1]]);
        at.aggregate(pair, &locals.map(|local| at.load(ty, local)))
    })
}

/// A function with no effects, which LLVM leaves a call.
fn stand_in(module: Module, name: &str, ty: Type, result: Type, body: impl Fn(&Builder, Value) -> Value) -> Function {
    let name = format!("{STAND_IN}{name}");
    module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, result.function(&[ty]));
        function.make_internal();
        ["noinline", "nounwind", "willreturn", "speculatable", "memory"]
            .into_iter()
            .for_each(|it| function.add_attribute(it));
        let at = Builder::at_end(function.add_block("entry"));
        at.give(body(&at, function.parameters()[0]));
        function
    })
}

pub fn inline(module: Module) {
    let stand_ins = Vec::from_iter(module.definitions().into_iter().filter(|it| it.name().starts_with(STAND_IN)));
    if !stand_ins.is_empty() {
        module.inline_only(&stand_ins);
    }
}
