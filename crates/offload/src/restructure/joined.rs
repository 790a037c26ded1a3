//! What fusion needs of a region that stands for several: see [`crate::host::joins`].

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Dominators, Function, Value};

use crate::base::access::{Access, variables};
use crate::base::mark::Marked;
use crate::base::region::{Region, Sharing};
use crate::canonical::counting::Loops;
use crate::tree::Tree;

/// Each part has made its own copy of a Fortran descriptor or an extent. This has them read each field once, which shows that their arrays are alike.
pub fn share_descriptors(function: Function, region: &Region) {
    let sources =
        function.parameters().into_iter().zip(&region.variables).filter(|(_, it)| it.sharing == Sharing::Source);
    let (sources, mut first) = (Vec::from_iter(sources.map(|(parameter, _)| parameter)), HashMap::new());
    let dominators = Dominators::new(function);
    for load in function.instructions().into_iter().filter(|each| each.is(LLVMLoad)) {
        let (base, offset) = load.operand(0).base_and_offset();
        let earlier = *first.entry((base, offset, load.ty())).or_insert(load);
        if sources.contains(&base) && earlier != load && dominators.precedes(earlier, load) {
            load.replace_and_erase(earlier);
        }
    }
}

/// Whether a joined region reaches memory only through its own variables, and has nothing but parallel loops at its top.
pub fn is_self_evident(function: Function, region: &Region, loops: &Loops) -> bool {
    let tree = Tree::new(function, variables(function, region));
    let is_own = |origin: &Value| {
        origin.is_parameter()
            || origin.is(LLVMAlloca)
            || origin.as_global().is_some_and(|it| it.is_constant())
            || tree.variables.pointer(*origin).is_some()
    };
    let mut accesses = function.instructions().into_iter().flat_map(Access::all);
    let roots = Vec::from_iter(loops.all.iter().filter(|each| tree.parent(tree.position(each)).is_none()));
    // Under `parallel` each gang has its own, but kernels would pass one copy between them.
    let is_confined = |local: Value| {
        let holds_all = |root: &&Marked| {
            local
                .pointer_uses()
                .iter()
                .all(|&(user, _)| user.is_lifetime_marker() || tree.holds(tree.position(root), user))
        };
        roots.iter().any(holds_all)
    };
    let mut locals = function.instructions().into_iter().filter(|each| each.is(LLVMAlloca));
    accesses.all(|each| each.address.is_some() && each.origins.iter().all(is_own))
        && (region.is_kernels() || roots.iter().all(|each| loops.is_parallel(each)) && locals.all(is_confined))
}
