//! What a device does in place of code that only a host could run as it stands: error paths, `long double` constants and x86's vector instructions.

use gangway_facts::machine::Machine;
use gangway_idioms::library;
use gangway_idioms::names::demangle;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Module, Type, Value};

/// Whether any code goes on after an exception. This must be asked while functions still have their handlers.
pub fn catches(module: Module) -> bool {
    let rethrows = |function: Function| function.instructions().into_iter().any(|each| each.calls("__cxa_rethrow"));
    module.calls_to("__cxa_begin_catch").into_iter().any(|call| {
        let function = call.function();
        !rethrows(function) && function.name() != "__clang_call_terminate"
    })
}

/// Returns the functions that it has changed. A `throw` is left, to be refused, if something `may_catch` it.
pub fn apply(module: Module, machine: &Machine, may_catch: bool) -> Vec<Function> {
    let mut changed = Vec::new();
    for function in module.definitions() {
        let mut is_changed = false;
        for instruction in function.instructions() {
            is_changed |= print_instead(instruction)
                || narrow(instruction)
                || store_bits(instruction)
                || pass_through(instruction)
                || call_library(instruction, machine);
        }
        while let Some((call, text)) =
            function.instructions().into_iter().find_map(|it| Some((it, ending(it, may_catch)?)))
        {
            stop(call, &text);
            is_changed = true;
        }
        changed.extend(is_changed.then_some(function));
    }
    changed
}

/// What to say, if this is a call after which the program can't go on.
fn ending(call: Value, may_catch: bool) -> Option<String> {
    let name = call.callee()?.name();
    if name.starts_with("_ZSt") && name.contains("__throw_") {
        let name = demangle(&name);
        let what = name.split("__throw_").last()?.split('(').next()?.trim_end_matches("_fmt");
        return Some(format!("a kernel stopped where the C++ library throws {what}"));
    }
    match &*name {
        "__cxa_allocate_exception" if !may_catch => Some("a kernel has thrown an exception".into()),
        "exit" | "_Exit" | "_exit" | "quick_exit" => Some(format!("a kernel has called `{name}`")),
        _ => None,
    }
}

/// The back end adds the line to each `abort`.
fn stop(call: Value, text: &str) {
    let (function, location) = (call.function(), call.location());
    let at = call.split_off_head().reopen().located(location);
    at.call_named("puts", Type::i32(), &[at.module().string(text)]);
    at.call_named("abort", Type::void(), &[]).add_call_attribute("noreturn", 0);
    at.unreachable();
    function.run_passes("unreachableblockelim");
}

/// A device has one stream.
fn print_instead(call: Value) -> bool {
    let row =
        library::STREAM_OUTPUT.iter().find(|row| call.calls(row.0) && call.note(library::TO_STANDARD_STREAM).is_some());
    let Some(&(name, position, format)) = row.filter(|_| !call.is_used()) else { return false };
    let (at, arguments) = (Builder::before(call), call.arguments());
    let values = match format {
        Some(format) => [&[at.module().string(format)], &arguments[..position]].concat(),
        None => arguments[1 + usize::from(name.ends_with("_chk"))..].to_vec(),
    };
    let ty = Type::i32().variadic_function(&[Type::pointer()]);
    at.call_value(ty, at.module().declare("printf", ty).value(), &values);
    call.erase();
    true
}

/// `<random>` works out its constants in `long double`, and scales `double`s by them.
fn narrow(instruction: Value) -> bool {
    let (double, at) = (Type::real(8), || Builder::before(instruction));
    let is_logarithm = instruction.calls("logl") || instruction.calls("llvm.log.f80");
    if let Some(value) = is_logarithm.then(|| instruction.operand(0).as_real()).flatten() {
        // As on the host, so that the quotient of two such is exact for powers of two.
        let ty = instruction.ty();
        let ln_2 =
            at().binary(LLVMFAdd, ty.real_constant(std::f64::consts::LN_2), ty.real_constant(2.3190468138462996e-17));
        instruction.replace_and_erase(at().binary(LLVMFMul, ty.real_constant(value.log2()), ln_2));
        return true;
    }
    let is_narrowed = instruction.is(LLVMFPTrunc) && instruction.operand(0).ty().is_wide_real();
    let Some(product) = is_narrowed.then(|| instruction.operand(0)).filter(|it| it.is(LLVMFMul)) else { return false };
    // The product of two `double`s differs only where rounding it twice changes its last bit.
    let as_double = |factor: Value| match factor.as_real() {
        Some(constant) => Some(double.real_constant(constant)),
        None => (factor.is(LLVMFPExt) && !factor.operand(0).ty().is_wide_real())
            .then(|| at().cast(LLVMFPExt, factor.operand(0), double)),
    };
    let has_constant = product.operands().into_iter().any(Value::is_constant);
    let factors = has_constant.then(|| as_double(product.operand(0)).zip(as_double(product.operand(1)))).flatten();
    let Some((left, right)) = factors else { return false };
    instruction.replace_and_erase(at().cast(LLVMFPTrunc, at().binary(LLVMFMul, left, right), instruction.ty()));
    true
}

/// flang's `out_of_range` stores the difference of two `double`s as a real of 16 bytes, and then compares its bits.
fn store_bits(store: Value) -> bool {
    let is_wide_difference = |value: &Value| value.is(LLVMFSub) && value.ty().is_quad();
    let Some(value) = store.is(LLVMStore).then(|| store.operand(0)).filter(is_wide_difference) else { return false };
    let as_double = |term: Value| match term.as_real() {
        Some(constant) => Some(Type::real(8).real_constant(constant)),
        None => term.is(LLVMFPExt).then(|| term.operand(0)).filter(|it| it.ty() == Type::real(8)),
    };
    let Some((x, y)) = as_double(value.operand(0)).zip(as_double(value.operand(1))) else { return false };
    Builder::before(store).call_named("__gangway_store_wide_difference", Type::void(), &[store.operand(1), x, y]);
    store.erase();
    true
}

/// Assembly with no instruction, whose one result is its operand, only hides a value from the optimiser.
fn pass_through(call: Value) -> bool {
    let assembly =
        call.is_call().then(|| call.called_value()).filter(|it| it.assembly_text().is_some_and(|text| text.is_empty()));
    let Some(constraints) = assembly.and_then(Value::assembly_constraints) else { return false };
    match (Vec::from_iter(constraints.split(',').filter(|it| !it.starts_with('~'))).as_slice(), &call.arguments()[..]) {
        ([_, "0"], &[value]) if value.ty() == call.ty() => call.replace_and_erase(value),
        ([_, "0"], &[address, value]) => call.replace_and_erase(Builder::before(call).store(value, address)),
        _ => return false,
    }
    true
}

/// The device's library has the common instructions, under names that follow from LLVM's.
fn call_library(call: Value, machine: &Machine) -> bool {
    let intrinsic =
        call.callee().and_then(|it| Some((it.name().strip_prefix("llvm.x86.")?.replace('.', "_"), call.arguments())));
    let named = intrinsic
        .or_else(|| extreme_in_assembly(call))
        .map(|(name, arguments)| (format!("__gangway_x86_{name}"), arguments));
    let Some((name, arguments)) = named.filter(|(name, _)| machine.functions.contains(name)) else { return false };
    let new = Builder::before(call).call_named(&name, call.ty(), &arguments);
    new.add_call_attribute("memory", 0);
    call.replace_and_erase(new);
    true
}

/// Libraries write these two in assembly, to fix which operand a NaN gives. Returns the intrinsic's name and arguments.
fn extreme_in_assembly(call: Value) -> Option<(String, Vec<Value>)> {
    let text = call.is_call().then(|| call.called_value().assembly_text())??;
    let mnemonic = text.strip_suffix(" $1, $0").or_else(|| text.strip_suffix(" $1, $2, $0")?.strip_prefix('v'))?;
    let (operation, lanes) =
        mnemonic.split_at_checked(3).filter(|(operation, _)| ["min", "max"].contains(operation))?;
    let [second, first] = call.arguments()[..] else { return None };
    let name = match (lanes, first.ty().size()) {
        ("ps", 16) => format!("sse_{operation}_ps"),
        ("pd", 16) => format!("sse2_{operation}_pd"),
        (_, bytes) => format!("avx_{operation}_{lanes}_{}", 8 * bytes),
    };
    Some((name, vec![first, second]))
}
