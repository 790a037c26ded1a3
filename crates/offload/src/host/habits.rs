//! Clauses that NVIDIA's compilers read more freely than the standard does, and that programs have come to rely on.
//!
//! By the standard each would name the wrong bytes, with no error. Here it does what was meant, and a remark says so.

use gangway_directive::{ClauseKind, Kind, Language, Model, Subscript, marker};
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::*;
use gangway_ir::Value;

use super::construct::{Construct, Named};
use super::record::action;
use crate::base::remark::Remark;

pub fn interpret(constructs: &mut [Construct]) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for index in 0..constructs.len() {
        let construct = &constructs[index];
        let is_ours = construct.directive.language == Language::C && construct.directive.model == Model::OpenAcc;
        let (mut text, mut for_targets) = (Vec::new(), Vec::new());
        for named in construct.variables().iter().filter(|named| is_ours && action(named.clause.kind).is_some()) {
            let (variable, name) = (named.variable, &named.variable.base);
            if widen_extents(named) {
                text.push(format!(
                    "Taking each subscript of {variable} that is the declared extent for that whole dimension"
                ));
            } else if means_target(named, construct, constructs) {
                text.push(format!("Taking {name}, which has no bounds, for the data that it points to"));
                for_targets.push(named.operand);
            }
        }
        let line = construct.location.line;
        remarks.extend((!text.is_empty()).then(|| Remark { function: construct.function_name(), line, text }));
        constructs[index].for_targets.extend(for_targets);
    }
    remarks
}

/// `copy(a[N][M])` of a `double a[N][M]` names an element that isn't there. Says whether a subscript is known to be so.
fn widen_extents(named: &Named) -> bool {
    let (mut is_known, zero, one) = (false, Value::word(0), Value::word(1));
    let wholes =
        [declared_size(named).map(Value::word)].into_iter().chain(named.subscripts.iter().map(|it| Some(it.stride)));
    for ((&subscript, written), whole) in named.subscripts.iter().zip(&named.variable.subscripts).zip(wholes) {
        // A record may end in an array of one element that stands for more.
        let whole = whole.filter(|&whole| !subscript.indirect && whole != subscript.stride);
        if let (Subscript::Index(_), Some(whole)) = (written, whole) {
            let [_, length] = subscript.change(|at| {
                let is_extent = at.compare(LLVMIntEQ, at.mul(subscript.lower, subscript.stride), whole);
                [at.choose(is_extent, zero, subscript.lower), at.choose(is_extent, subscript.lower, one)]
            });
            is_known |= length.is_constant() && length != one;
        }
    }
    is_known
}

/// That of an array which is a variable, or a member that is reached through a pointer or a local.
fn declared_size(named: &Named) -> Option<u64> {
    let address = named.address();
    let ty = match address.as_global() {
        Some(global) => global.ty(),
        None if address.is(LLVMAlloca) => address.allocated_type(),
        None if address.is(LLVMGetElementPtr) && address.indexed_type().is_record() => {
            address.indexed_type().field(address.operands().get(2)?.as_int()? as u32).0
        }
        None => return None,
    };
    Some(ty.size()).filter(|&size| ty.is_array() && size > 0)
}

/// `exit data` and `update` are settled as the program runs, by what is present. In a clause that makes data present the
/// pointer is treated as one in no clause, if nothing could tell that it has no copy of its own.
fn means_target(named: &Named, construct: &Construct, all: &[Construct]) -> bool {
    let is_data =
        matches!(named.clause.kind, ClauseKind::Copy | ClauseKind::CopyIn | ClauseKind::CopyOut | ClauseKind::Create);
    match construct.directive.kind {
        _ if !named.is_bare_pointer() => false,
        Kind::ExitData => named.clause.kind != ClauseKind::Detach,
        Kind::Update => true,
        Kind::EnterData | Kind::Declare => false,
        _ => is_data && is_only_read_by_regions(named.address(), all),
    }
}

fn is_only_read_by_regions(pointer: Value, all: &[Construct]) -> bool {
    let in_region = |user: Value| all.iter().any(|each| each.is_compute() && each.extent.contains(&user.block()));
    let is_plain = |user: Value| match user.access() {
        Some((address, _)) => address == pointer && (user.is(LLVMLoad) || !in_region(user)),
        None => user.is_lifetime_marker() || user.calls(marker::VARIABLE),
    };
    let mut updated = all.iter().filter(|each| each.directive.kind == Kind::Update).flat_map(Construct::variables);
    pointer.is(LLVMAlloca)
        && pointer.users().into_iter().all(is_plain)
        && !updated.any(|named| named.address() == pointer && named.is_bare_pointer())
}
