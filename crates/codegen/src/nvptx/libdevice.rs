//! Maths on the GPU, from NVIDIA's libdevice. It has a `float` and a `double` form of each function, under C's name.

use gangway_idioms::library;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Module, Type, Value};

use super::trigonometry;
use crate::fast_maths;
use crate::job::Job;

const PREFIX: &str = "__nv_";

pub fn link(module: Module, job: &Job) -> Result<(), String> {
    module.definitions().into_iter().for_each(replace_operations);
    for function in module.functions() {
        if !function.is_defined() && library::maths(&function.name()).is_some() {
            function.value().replace_uses(module.declare(&symbol(&function.name()), function.ty()).value());
            function.erase();
        }
    }
    if job.fast_maths {
        fast_maths::relax(module);
    }
    if job.no_fma {
        fast_maths::unfuse(module);
    }
    trigonometry::keep_apart(module);
    if !module.functions().iter().any(|function| function.name().starts_with(PREFIX)) {
        return Ok(());
    }
    let path = job.libdevice.as_ref().ok_or("the maths library needs libdevice; see `gangway info`")?;
    let bitcode = std::fs::read(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
    module.link_library(Module::parse_lazily(&bitcode).ok_or(format!("{} is not LLVM bitcode", path.display()))?);
    // LLVM would answer no, and `sqrtf` and `hypotf` would then be approximate.
    for question in module.calls_to("__nvvm_reflect") {
        if question.operand(0).as_string().is_some_and(|name| name == "__CUDA_PREC_SQRT") {
            question.replace_and_erase(Value::i32((!job.fast_maths).into()));
        }
    }
    check_calls(module)
}

fn symbol(name: &str) -> String {
    // It has only the `long long` forms of these, which are the same on our hosts.
    let length = if name.starts_with("lrint") || name.starts_with("lround") { "l" } else { "" };
    format!("{PREFIX}{length}{name}")
}

/// LLVM would compile a call of the wrong type, which passes garbage.
fn check_calls(module: Module) -> Result<(), String> {
    for function in module.functions().into_iter().filter(|function| function.name().starts_with(PREFIX)) {
        let mut calls = function.value().users().into_iter().filter(|user| user.is_call());
        if calls.any(|call| call.called_value() == function.value() && call.called_type() != function.ty()) {
            let name = &function.name()[PREFIX.len()..];
            return Err(format!("a kernel calls `{name}` with types that the GPU's maths library doesn't have it for"));
        }
    }
    Ok(())
}

/// C's name for an operation that LLVM can't compile for a GPU.
fn operation(instruction: Value) -> Option<String> {
    if instruction.is(LLVMFRem) {
        return Some("fmod".into());
    }
    let callee = instruction.callee()?.name();
    let name = callee.strip_prefix("llvm.")?.split('.').next()?;
    (name == "powi" || library::maths(name).is_some() && !library::INSTRUCTIONS.contains(&name)).then(|| name.into())
}

fn replace_operations(function: Function) {
    if function.instructions().into_iter().any(|each| operation(each).is_some() && !each.operand(0).ty().is_real()) {
        function.run_passes("scalarizer");
    }
    for instruction in function.instructions() {
        let at = Builder::before(instruction);
        if let Some(name) = operation(instruction) {
            instruction.replace_and_erase(call(&at, &name, instruction));
        } else if instruction.calls("sqrtf") && instruction.is_pure() {
            instruction.replace_and_erase(at.intrinsic("sqrt", &instruction.arguments()));
        }
    }
}

/// The type in which libdevice takes or gives a value of this one.
fn widened(ty: Type) -> Type {
    if ty.is_real() { Type::real(ty.size().max(4)) } else { Type::i32() }
}

fn convert(at: &Builder, value: Value, ty: Type) -> Value {
    match ty.is_real() {
        true => at.cast(if ty.size() > value.ty().size() { LLVMFPExt } else { LLVMFPTrunc }, value, ty),
        false => at.resize(value, ty, true),
    }
}

fn call(at: &Builder, name: &str, operation: Value) -> Value {
    let operands = if operation.is_call() { operation.arguments() } else { operation.operands() };
    let arguments = Vec::from_iter(operands.into_iter().map(|each| convert(at, each, widened(each.ty()))));
    let (real, ty) = (arguments[0].ty(), operation.ty());
    let symbol = symbol(&format!("{name}{}", if real.size() == 4 { "f" } else { "" }));
    if !ty.is_record() {
        return convert(at, at.call_named(&symbol, if ty.is_real() { real } else { Type::i64() }, &arguments), ty);
    }
    // LLVM returns as a pair what libdevice stores through pointers.
    let locals = [0, 1].map(|index| operation.function().local(widened(ty.field(index).0), ""));
    match name {
        "sincos" => at.call_named(&symbol, Type::void(), &[arguments[0], locals[0], locals[1]]),
        _ => at.store(at.call_named(&symbol, real, &[arguments[0], locals[1]]), locals[0]),
    };
    let part = |(local, ty): (Value, Type)| convert(at, at.load(widened(ty), local), ty);
    at.aggregate(ty, &Vec::from_iter(locals.into_iter().zip(ty.fields()).map(part)))
}
