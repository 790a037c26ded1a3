//! Rewrites calls from the host's convention to the GPU's.
//!
//! The host passes a record of up to 16 bytes as one or two words while registers last, and any other by a hidden
//! address. The GPU passes each whole. The host's IR doesn't say which arguments belong together, but the callee does.

use gangway_ir::{Builder, Function, Type, Value};

use super::ptx::{Parameter, Signature};

const WORD: u64 = 8;

pub fn adapt(old: Function, signature: &Signature) -> Result<(), String> {
    let (name, module) = (old.name(), old.module());
    old.value().named("");
    for call in old.calls() {
        let mismatch = || format!("a region calls `{name}` with other types than its CUDA definition has");
        let (arguments, hidden) = arguments(call, signature).ok_or_else(mismatch)?;
        let result = match signature.result {
            Some(Parameter::Record { bytes, alignment }) => record_type(bytes, alignment),
            Some(Parameter::Scalar { bytes }) if hidden.is_some() || !fits(call.ty(), bytes) => return Err(mismatch()),
            None if hidden.is_some() || call.is_used() => return Err(mismatch()),
            None => Type::void(),
            Some(_) => call.ty(),
        };
        let ty = result.function(&Vec::from_iter(arguments.iter().map(|each| each.ty())));
        let (at, new) = (Builder::before(call), module.declare(&name, ty));
        // It may wait at a barrier.
        new.add_attribute("convergent");
        let mut value = at.call_value(ty, new.value(), &arguments);
        if let Some(Parameter::Record { bytes, .. }) = signature.result {
            let slot = hidden.unwrap_or_else(|| words(call, bytes.max(call.ty().size())));
            at.store(value, slot);
            value = if hidden.is_some() { value } else { at.load(call.ty(), slot) };
        }
        if call.is_used() { call.replace_and_erase(value) } else { call.erase() }
    }
    old.value().replace_uses(Value::null());
    old.erase();
    Ok(())
}

/// The new arguments, and where the result is to go, if the host passes that.
fn arguments(call: Value, signature: &Signature) -> Option<(Vec<Value>, Option<Value>)> {
    let (at, mut given) = (Builder::before(call), call.arguments().into_iter().enumerate().peekable());
    let hidden = given.next_if(|_| call.argument_has(0, "sret")).map(|(_, address)| address);
    let mut arguments = Vec::new();
    for &parameter in &signature.parameters {
        let (index, first) = given.next()?;
        let Parameter::Record { bytes, alignment } = parameter else {
            let Parameter::Scalar { bytes } = parameter else { unreachable!("there are two kinds") };
            let is_narrow = first.ty().is_int() && first.ty().size() < bytes;
            let signed = call.argument_has(index, "signext");
            fits(first.ty(), bytes).then_some(())?;
            arguments.push(if is_narrow { at.resize(first, Type::int(8 * bytes as u32), signed) } else { first });
            continue;
        };
        let address = if call.argument_has(index, "byval") {
            first
        } else {
            (bytes <= 2 * WORD).then_some(())?;
            let slot = words(call, 2 * WORD);
            at.store(first, slot);
            if bytes > WORD && first.ty().size() <= WORD {
                at.store(given.next()?.1, at.offset(slot, Value::word(WORD)));
            }
            slot
        };
        arguments.push(at.load(record_type(bytes, alignment), address));
    }
    given.next().is_none().then_some((arguments, hidden))
}

/// The GPU widens a short integer to four bytes.
fn fits(ty: Type, bytes: u64) -> bool {
    ty.is_scalar() && (ty.size() == bytes || ty.is_int() && bytes == 4 && ty.size() < 4)
}

/// A type that the GPU's code generator lays out with this size and alignment.
fn record_type(bytes: u64, alignment: u32) -> Type {
    let unit = u64::from(alignment).min(16);
    Type::record(&[Type::int(8 * unit as u32).array(bytes / unit)])
}

fn words(call: Value, bytes: u64) -> Value {
    call.function().local(Type::i64().array(bytes.div_ceil(WORD)), "").aligned(16)
}
