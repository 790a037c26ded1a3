//! Tells LLVM which accesses can't meet, where lowering is about to hide that.
//!
//! Locals that move to a gang's storage or to scratch memory all become offsets from one address. A pointer that is the only way to its
//! data can't be `noalias` either if threads wait for each other, since its accesses could then move across barriers. Scopes on the accesses
//! say the same, and leave the barriers in force. So in this loop the sum can stay in a register:
//!
//! ```text
//! for (j = 0; j < n; j++) force[me] += teams_copy[j];
//! ```

use gangway_ir::Opcode::*;
use gangway_ir::{Value, set_all_apart};
use gangway_plan::{Home, KernelPlan};

use crate::tree::facts::Examined;

/// Each access lists all the objects that it is not in, so a kernel with more gets scopes for just so many.
const MOST_OBJECTS: usize = 64;

pub fn mark(examined: &Examined, plan: &KernelPlan) {
    let moved = examined.locals.iter().zip(&plan.locals).filter(|(_, plan)| plan.home != Home::Stack);
    let has_attribute = |word| plan.unaliased.iter().any(|each| each.word == word);
    let words = examined.facts.pointers.iter().map(|each| each.word).filter(|&word| !has_attribute(word));
    let pointers = words.map(|word| examined.function.parameters()[word]);
    let objects = Vec::from_iter(moved.map(|(&local, _)| local).chain(pointers).take(MOST_OBJECTS));

    let is_other =
        |each: &Value| (each.is_parameter() || each.is_symbol() || each.is(LLVMAlloca)) && !objects.contains(each);
    let (mut groups, mut others) = (vec![Vec::new(); objects.len()], Vec::new());
    for access in examined.function.instructions().into_iter().filter(|each| !objects.is_empty() && !each.is_ordered())
    {
        let Some(origins) = access.access().map(|(address, _)| address.objects()) else { continue };
        match objects.iter().position(|&object| origins == [object]) {
            Some(index) => groups[index].push(access),
            None if origins.iter().all(is_other) => others.push(access),
            None => {}
        }
    }
    set_all_apart(&groups, &others);
}
