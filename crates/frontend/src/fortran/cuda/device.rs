//! What device code has without declaring it.

use super::code::{Designator, map_designators};
use super::names::{ASSUMED_SIZE, DESCRIBED, DUMMY, Memory, Runs, Variable};
use super::scopes::Scopes;

const SHAPES: [&str; 4] = ["threadidx", "blockidx", "blockdim", "griddim"];

/// Puts calls in the place of `threadIdx%x` and its kin, in any statement.
pub fn indices(scopes: &Scopes, scope: usize, text: &str) -> String {
    if !SHAPES.iter().any(|each| text.contains(each)) {
        return text.into();
    }
    map_designators(text, &mut |found: &Designator| {
        let shape = SHAPES
            .iter()
            .position(|each| *each == found.root())
            .filter(|_| scopes.variable(scope, found.root()).is_none());
        let index = |axis: usize| format!("gangway_index({}_4)", 3 * shape.unwrap_or(0) + axis);
        match (shape, &found.parts[1..]) {
            (Some(_), []) => format!("gangway_dim3({},{},{})", index(0), index(1), index(2)),
            (Some(_), [(axis, _)]) if let Some(axis) = ["x", "y", "z"].iter().position(|each| each == axis) => {
                index(axis)
            }
            _ => found.text(|_, inside| indices(scopes, scope, inside)),
        }
    })
}

/// The statements that start the body of a kernel or a device procedure, or of a `block` in one.
pub fn markers(scopes: &Scopes, scope: usize) -> Vec<String> {
    let (own, mut lines) = (&scopes.all[scope], Vec::new());
    if own.runs == Runs::AsKernel {
        lines.push(format!("call gangway_cuda_mark_kernel({})", own.launch));
        lines.extend(
            own.dummies.iter().map(|name| describe(name, &scopes.variable(scope, name).cloned().unwrap_or_default())),
        );
    }
    for name in &own.own {
        let shared = scopes.variable(scope, name).filter(|it| it.memory == Memory::Shared && !it.is_indirect());
        lines.extend(
            shared.map(|it| format!("call gangway_cuda_mark_shared({name},{}_4)", u8::from(it.has(ASSUMED_SIZE)))),
        );
    }
    lines
}

/// The flags are those of `host/cuda/kernels.rs` in the middle end.
fn describe(name: &str, dummy: &Variable) -> String {
    let has = |attribute| dummy.has(attribute) && dummy.has(DUMMY);
    let has_descriptor = has(DESCRIBED) || has("allocatable") || has("pointer") || dummy.category == "class";
    let is_record = matches!(&*dummy.category, "type" | "class");
    let flags =
        [has_descriptor, has("intent(in)"), has("pointer") || has("target") || has("volatile"), has("optional")];
    let flags: u32 = flags.into_iter().zip([1, 2, 4, 8]).map(|(holds, flag)| u32::from(holds) * flag).sum();
    let bytes = match dummy.rank {
        Some(rank) if has_descriptor => format!("{}_8", 24 * (rank + 1) + 16 * usize::from(is_record)),
        _ if has("value")
            && (is_record || has("optional") || dummy.rank != Some(0) || dummy.category == "character") =>
        {
            format!("gangway_size({name})")
        }
        _ => "0_8".into(),
    };
    format!("call gangway_cuda_mark_dummy({flags}_4,{bytes},{})", super::code::quoted(name))
}
