//! Calls to hooks that are seldom wanted, behind a test that costs little.

use gangway_abi::check::{WATCHED, WATCHED_PAGE_SHIFT, WATCHED_PAGES};
use gangway_ir::{Builder, Function, Linkage, Module, Type, Value};

const PREFIX: &str = "gangway_check_";

#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// Of the only argument.
    NotZero,
    /// Of the page that this argument points into.
    IsWatched(usize),
    AnyIsWatched,
}

pub fn is_hook(instruction: Value) -> bool {
    instruction.calls_family(PREFIX)
}

/// The result is zero if the test fails.
pub fn call(at: &Builder, hook: &str, result: Type, arguments: &[Value], test: Test) -> Value {
    let (module, name) = (at.module(), format!("{hook}.{test:?}"));
    let ty = result.function(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>());
    at.call(module.function(&name).unwrap_or_else(|| wrap(module, &name, hook, ty, result, test)), arguments)
}

fn wrap(module: Module, name: &str, hook: &str, ty: Type, result: Type, test: Test) -> Function {
    let function = module.add_function(name, ty);
    function.make_internal();
    ["alwaysinline", "nounwind"].into_iter().for_each(|attribute| function.add_attribute(attribute));
    let ([start, linked, idle, wanted], arguments) = (
        ["start", "linked", "idle", "wanted"].map(|name| Builder::at_end(function.add_block(name))),
        function.parameters(),
    );
    let byte = |index: Value| start.load(Type::int(8), start.offset(watched(module), index));
    let tested = match test {
        Test::NotZero => arguments[0],
        Test::IsWatched(address) => {
            let page = start.div(start.bits(arguments[address]), Value::word(1 << WATCHED_PAGE_SHIFT));
            byte(start.rem(page, Value::word(WATCHED_PAGES as u64)))
        }
        Test::AnyIsWatched => byte(Value::word(WATCHED_PAGES as u64)),
    };
    start.branch(start.is_zero(tested), idle.block(), linked.block());
    let hook = module.declare(hook, ty);
    hook.add_attribute("cold");
    // A file with no directive needn't be linked with the runtime.
    hook.value().set_linkage(Linkage::LLVMExternalWeakLinkage);
    linked.branch(linked.is_zero(hook.value()), idle.block(), wanted.block());
    let value = wanted.call(hook, &arguments);
    match result.is_void() {
        true => [idle.ret(), wanted.ret()],
        false => [idle.give(result.zero()), wanted.give(value)],
    };
    function
}

fn watched(module: Module) -> Value {
    let define = || {
        // A private variable would stay bound to this module's own definition.
        let contents = Type::bytes(WATCHED_PAGES as u64 + 1).zero();
        let global = module.declare_global(WATCHED, contents.ty());
        global.set_initializer(contents);
        global.set_linkage(Linkage::LLVMWeakAnyLinkage);
        global
    };
    module.global(WATCHED).unwrap_or_else(define).value()
}
