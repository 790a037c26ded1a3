//! A C++ global whose initialiser is not constant starts as zero, and has a function of its own that runs before `main`.

use gangway_ir::Opcode::*;
use gangway_ir::{Function, Global, Value};

const FUNCTION: &str = "__cxx_global_var_init";
/// A variable that several files may define has one of these, so that only one of their functions does the work.
const GUARD: &str = "_ZGV";

/// The instructions before which that function has just given `global` its value.
pub fn ends(global: Global) -> Vec<Value> {
    let Some(function) = function_of(global) else { return Vec::new() };
    let code = function.instructions();
    let is_guard = |each: Value| each.as_global().is_some_and(|it| it.name().starts_with(GUARD));
    if !code.iter().any(|each| each.is(LLVMLoad) && is_guard(each.operand(0))) {
        return code.into_iter().filter(|each| each.is(LLVMRet)).collect();
    }
    // The tests of the guard are the other ways to the end.
    let ends_work = |each: &Value| each.is(LLVMBr) && matches!(each.followers()[..], [next] if next.is(LLVMRet));
    code.into_iter().filter(ends_work).collect()
}

/// It writes the variable or passes it on, and its code has the line of the variable's definition.
fn function_of(global: Global) -> Option<Function> {
    global.initializer().filter(|it| it.is_null())?;
    let line = global.line()?;
    let sets = |each: &Value| {
        !each.is(LLVMLoad) && each.operands().into_iter().any(|it| it.base_and_offset().0 == global.value())
    };
    let is_its_own = |function: &Function| {
        let code = function.instructions();
        code.iter().any(sets) && code.iter().any(|each| each.location().is_some_and(|it| it.frame().line == line))
    };
    let functions = global.value().symbol_module().definitions().into_iter();
    functions.filter(|each| each.name().starts_with(FUNCTION)).find(is_its_own)
}
