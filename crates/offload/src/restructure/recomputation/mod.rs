//! Does without the work arrays of a `kernels` region. A loop that reads one computes those elements again, at whatever shifted subscripts.
//!
//! ```text
//! for i: t[i] = a[i] * a[i]                =>     for i: b[i] = a[i + 1] * a[i + 1] - a[i] * a[i]
//! for i: b[i] = t[i + 1] - t[i]
//! ```
//!
//! `statements` reads the region, `choice` finds the arrays that can vanish and what a launch must have for that, and `way` writes the
//! region a second time without them.

mod choice;
mod statements;
mod way;

use gangway_diagnostic::Location;
use gangway_directive::{ClauseKind, Operand};
use gangway_facts::edit::Edit;
use gangway_facts::machine::{Limits, Machine};
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Value};

use self::choice::Chooser;
use self::statements::Statement;
use crate::base::access::variables;
use crate::base::region::{Region, Sharing, Variable};
use crate::base::source::Options;
use crate::base::uses::is_short_lived;
use crate::canonical::counting::Loops;
use crate::tree::Tree;
use crate::tree::dependence::Scope;

/// An array whose contents nothing can read once the region has ended.
#[derive(Clone, Copy, PartialEq)]
struct Array {
    origin: Value,
    /// The position of its variable, if that is so only where the region's own `create` makes the device's copy.
    created: Option<usize>,
}

pub fn recompute(
    function: Function,
    region: &Region,
    loops: &mut Loops,
    machine: &Machine,
    options: &Options,
    limits: &Limits,
) -> Vec<(Location, Edit)> {
    let tree = Tree::new(function, variables(function, region));
    let scope = Scope::of_region(&tree);
    let mut arrays: Vec<Array> = Vec::new();
    for &origin in scope.code.accesses.iter().filter(|each| each.writes).flat_map(|each| &each.origins) {
        let array = work_array(origin, region, machine, options).filter(|it| !arrays.contains(it));
        arrays.extend(array);
    }
    if arrays.is_empty() || loops.all.iter().any(|marked| marked.is_every_thread()) {
        return Vec::new();
    }
    let statements = Statement::all(&scope, loops, &arrays);
    let mut edits = Vec::new();
    let Some(choice) = Chooser::best(&scope, &statements, arrays, limits, &mut edits) else { return edits };
    edits.extend(choice.edits());
    let neighbours = way::add_all(choice, region, loops);
    edits.extend(way::join_all(function, region, loops, neighbours, limits));
    edits
}

fn work_array(origin: Value, region: &Region, machine: &Machine, options: &Options) -> Option<Array> {
    if origin.is(LLVMAlloca) && (origin.allocated_size().is_none() || !origin.allocated_type().is_scalar())
        || is_short_lived(origin)
    {
        return Some(Array { origin, created: None });
    }
    let address = if origin.is(LLVMLoad) { origin.operand(0) } else { origin };
    let function = address.users().first().filter(|_| address.is_parameter() && !options.is_compared)?.function();
    let position = function.parameters().iter().position(|&each| each == address)?;
    let variable = &region.variables[position];
    let is_whole = match variable.sharing {
        Sharing::Mapped(mapped) if origin == address && mapped.is_unread_after && !mapped.may_repeat => {
            return Some(Array { origin, created: None });
        }
        Sharing::Mapped(mapped) => origin == address && !mapped.in_pieces,
        Sharing::Pointer(pointer) => origin != address && !pointer.device && variable.sections.are_named,
        _ => false,
    };
    let is_created =
        is_whole && machine.separate_memory && variable.sections.more.is_empty() && is_in_create(variable, region);
    is_created.then_some(Array { origin, created: Some(position) })
}

fn is_in_create(variable: &Variable, region: &Region) -> bool {
    let mut operands = region.directive.operands().filter(|(clause, _)| clause.kind == ClauseKind::Create);
    operands.any(|(_, each)| matches!(&each.operand, Operand::Variable(named) if named.base.eq_ignore_ascii_case(&variable.name)))
}
