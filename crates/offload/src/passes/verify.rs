//! Checks LLVM's rules for IR, and our own for the marks of constructs.

use gangway_ir::Opcode::LLVMRet;
use gangway_ir::{Function, Module, Value};

use crate::base::mark::{self, Marked};

pub fn module(module: Module) -> Result<(), String> {
    // A region keeps the debug records of some of its host's variables, until the host's module loses the region.
    let is_excused = |complaint: &String| {
        complaint.lines().step_by(2).all(|line| line == "function-local metadata used in wrong function")
    };
    module.verify().err().filter(|complaint| !is_excused(complaint)).map_or(Ok(()), Err)?;
    module.calls_to(mark::ENTER).into_iter().filter_map(Marked::of).try_for_each(|marked| construct(&marked))
}

pub fn function(function: Function, is_lowered: bool) -> Result<(), String> {
    function.verify()?;
    for each in function.instructions().into_iter().filter(|&each| mark::is_mark(each)) {
        if is_lowered {
            return Err(format!("lowering has left the mark {each:?}"));
        } else if mark::is_part(each) && !each.operand(0).calls(mark::ENTER) {
            return Err(format!("the mark {each:?} belongs to no construct"));
        }
        Marked::of(each).map_or(Ok(()), |marked| construct(&marked))?;
    }
    Ok(())
}

/// LLVM has checked that its `enter` mark comes before all its others.
fn construct(marked: &Marked) -> Result<(), String> {
    let fail = |what: &str| Err(format!("the construct at line {} {what}", marked.location.line));
    let (code, headers) = (marked.extent(), marked.headers());
    // A version whose tests only the device can make returns as soon as one fails.
    let is_early = |end: &Value| end.block().instructions() == [*end] && end.function().returns().len() > 1;
    if !marked.enter.users().into_iter().all(mark::is_part) {
        return fail("is used by what is no mark");
    } else if code.iter().any(|each: &Value| each.is(LLVMRet) && !is_early(each)) {
        return fail("can return without passing an exit mark");
    } else if headers.windows(2).any(|pair| pair[0].depth() == pair[1].depth()) {
        return fail("has two loops at one depth");
    } else if headers.iter().any(|header| header.is_counted() && !code.contains(&header.0)) {
        return fail("has a loop outside it");
    }
    Ok(())
}
