//! Cuts compute regions loose from the function's exception handlers. No exception may leave a region.

use gangway_diagnostic::Problems;
use gangway_directive::Kind;
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Function, Value, reachable};

use super::construct;

pub fn drop_handlers(function: Function, problems: &mut Problems) {
    function.run_passes("unreachableblockelim");
    for region in construct::read(function)
        .iter()
        .filter(|construct| construct.is_compute() || construct.directive.kind == Kind::Outlined)
    {
        let bounds = |instruction: Value| instruction == region.begin || region.ends.contains(&instruction);
        let inside = reachable(region.begin, |at| match at {
            _ if region.ends.contains(&at) => Vec::new(),
            _ if at.is(LLVMInvoke) => Vec::from_iter(at.block().successors()[0].first()),
            _ => at.followers(),
        });
        let invokes: Vec<Value> = inside.into_iter().filter(|instruction| instruction.is(LLVMInvoke)).collect();
        let mut handlers: Vec<Block> = invokes.iter().map(|invoke| invoke.block().successors()[1]).collect();
        handlers.dedup();
        let comes_back = |handler: &Block| {
            handler.first_after_phis().run_until(bounds).iter().any(|instruction| region.ends.contains(instruction))
        };
        if handlers.iter().any(comes_back) {
            problems.report(&region.location, Problem::TryInRegion);
        }
        invokes.into_iter().for_each(Value::drop_handler);
    }
    function.run_passes("unreachableblockelim");
}
