//! Keeps an object's undefined symbols in the order that they would have without `-acc`.
//!
//! lld takes members from archives in that order, which is that of their first mention, and two members may define one symbol.
//! A region's calls move to the end of the object, so its callees are mentioned where it stood, with those of the functions that
//! may be inlined there.

use std::collections::HashSet;

use gangway_idioms::host_libraries::is_hosts;
use gangway_ir::{Builder, Function, Linkage, Module, Value};

use super::construct::Construct;
use crate::base::uses::callees;

/// The label of a mention, which has the number of the region and the function's name.
const MENTION: &str = "gangway.mention";

pub fn mention_callees(construct: &Construct, region: usize, is_optimised: bool) {
    let mut pending = Vec::from_iter(construct.extent.iter().flat_map(|block| block.instructions()).rev());
    let mut seen = HashSet::new();
    while let Some(instruction) = pending.pop() {
        let Some(callee) = instruction.callee().filter(|&callee| seen.insert(callee)) else { continue };
        let name = callee.name();
        if callee.is_defined() && is_optimised && !callee.has_attribute("noinline") {
            pending.extend(callee.instructions().into_iter().rev());
        } else if is_of_another_object(callee) && !name.contains(['$', '"']) && !is_hosts(&name) {
            Builder::before(construct.begin)
                .assembly(&format!(".globl \"{name}\""), "", &[])
                .set_label(MENTION, &format!("{region} {name}"));
        }
    }
}

/// Such an instruction does nothing when the program runs.
pub fn is_mention(instruction: Value) -> bool {
    instruction.is_call() && instruction.label(MENTION).is_some()
}

fn is_of_another_object(function: Function) -> bool {
    !function.is_defined() && function.linkage() == Linkage::LLVMExternalLinkage
}

/// A mention has the linker take a member, so it must go if simplifying its region has removed the calls.
pub fn drop_idle_mentions(host: Module, regions: &[Function]) {
    let called_by = |(number, &region): (usize, &Function)| {
        let code = [region].into_iter().chain(callees(region)).flat_map(Function::instructions);
        let others = code.filter_map(Value::callee).filter(|&callee| is_of_another_object(callee));
        others.map(move |callee| format!("{number} {}", callee.name()))
    };
    let called = HashSet::<String>::from_iter(regions.iter().enumerate().flat_map(called_by));
    let is_idle = |each: &Value| each.is_call() && each.label(MENTION).is_some_and(|label| !called.contains(&label));
    host.definitions().into_iter().flat_map(Function::instructions).filter(is_idle).for_each(Value::erase);
}
