//! The calls of maths functions that are all that keeps a loop from being vectorised.

use gangway_facts::kernel::MathsFacts;
use gangway_idioms::library::{self, Effect};
use gangway_idioms::lines::location_of;
use gangway_ir::Opcode::*;
use gangway_ir::{Value, influence};

use super::nest::Nest;
use crate::base::mark;

/// The C library's name for what an instruction calls, also if that is an intrinsic.
fn function_name(call: Value) -> Option<String> {
    let name = call.callee().filter(|callee| !callee.is_defined())?.name();
    let name = match name.strip_prefix("llvm.") {
        Some(rest) => format!("{}{}", rest.split('.').next()?, if call.ty().size() == 4 { "f" } else { "" }),
        None => name,
    };
    let is_usual = call.ty().is_real() && [4, 8].contains(&call.ty().size());
    (is_usual && library::maths(&name) == Some(Effect::None)).then_some(name)
}

fn is_exact(call: Value, name: &str) -> bool {
    let is = |other: &str| name == other || name.strip_suffix('f') == Some(other);
    library::INSTRUCTIONS.iter().chain(&["fmax", "fmin"]).any(|each| is(each))
        || is("pow") && call.operand(1).as_real().is_some_and(|power| [2.0, -1.0].contains(&power))
}

/// Whether the result goes on to be made a whole number, where its last bit may decide a great deal.
fn is_rounded(call: Value) -> bool {
    const ROUNDING: &[&str] = &["ceil", "floor", "trunc"];
    let rounds = |each: &Value| {
        let name = function_name(*each).unwrap_or_default();
        each.is(LLVMFPToSI) || each.is(LLVMFPToUI) || ROUNDING.contains(&name.trim_end_matches('f'))
    };
    influence([call]).iter().any(rounds)
}

pub fn examine(nest: &Nest) -> Vec<(Value, MathsFacts)> {
    let mut found = Vec::new();
    for counted in (0..nest.tree.constructs.len()).flat_map(|index| nest.loops_of(index)) {
        let code = counted.natural.instructions();
        let is_simple = |&each: &Value| match each.opcode() {
            Some(LLVMCall) => {
                mark::is_mark(each)
                    || each.is_hint()
                    || each.is_pure() && each.callee().is_some_and(|it| !it.is_defined())
            }
            _ => !each.is_ordered() && !each.is(LLVMInvoke),
        };
        // Vectors would make a call under a condition for every lane.
        if !counted.is_straight() || !code.iter().all(is_simple) {
            continue;
        }
        let widest = code.iter().filter_map(|each| each.access()).map(|(_, ty)| ty.size()).max().unwrap_or(0);
        for &call in code
            .iter()
            .filter(|each| each.ty().size() >= widest && function_name(**each).is_some() && !is_rounded(**each))
        {
            let line = location_of(counted.header.0).map_or(0, |place| place.line);
            found.extend(
                function_name(call).map(|name| (call, MathsFacts { is_exact: is_exact(call, &name), name, line })),
            );
        }
    }
    found
}
