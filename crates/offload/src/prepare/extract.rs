//! Makes the module that all targets start from: the region functions, with their callees inlined.

use std::collections::{HashMap, HashSet};

use gangway_directive::ClauseKind;
use gangway_ir::{Function, Linkage, Module, reachable};

use super::SIMPLIFY;
use crate::analysis::{direct_callees, has_marks};
use crate::indirect::{Indirect, Reach};
use crate::library::{self, Effect};
use crate::mark::{Claim, Marked};
use crate::problem::{Problem, Problems};

/// A callee of up to this many instructions, its own callees included, is always inlined, so that analysis sees
/// what it does. Larger ones are left to LLVM's judgement.
const ALWAYS_INLINED: usize = 5000;

pub fn extract(host: Module, regions: &[&str], indirect: &Indirect, problems: &mut Problems) -> Module {
    let module = host.duplicate();
    let used = Reach::of(module, regions).functions;
    module.definitions().into_iter().filter(|each| used.contains(each)).for_each(crate::host::expose_globals);
    let roots: Vec<Function> = regions.iter().filter_map(|name| module.function(name)).collect();
    isolate(module, &roots);
    // Each machine lets go of these once it has dealt with the calls.
    let pointed: Vec<Function> = indirect.functions(module).into_iter().filter(|each| each.is_defined()).collect();
    pointed.iter().for_each(|each| each.value().set_linkage(Linkage::LLVMExternalLinkage));
    crate::host::drop_declarations(module);
    module.run_passes("globaldce,strip-nonlinetable-debuginfo");
    super::openmp::replace_flushes(module);
    for function in module.functions() {
        if !function.is_defined() && library::maths(&function.name()) == Some(Effect::None) {
            function.calls().into_iter().for_each(|call| call.add_call_attribute("memory", 0));
        }
    }
    module.definitions().into_iter().filter(|each| !roots.contains(each)).for_each(crate::host::forget_dummies);
    crate::indirect::mark_lookups(module);
    choose_inlining(&[&roots[..], &pointed].concat());
    module.run_passes("always-inline,globaldce");
    let roots: HashSet<Function> = roots.into_iter().collect();
    for function in module.definitions() {
        if roots.contains(&function) {
            function.run_passes("lower-invoke,unreachableblockelim");
            function.clear_personality();
        } else if pointed.contains(&function) && has_marks(function) {
            // Each caller would run the whole of a gang loop.
            let has_gangs = Marked::all(function).iter().any(|marked| marked.directive.has(ClauseKind::Gang));
            if has_gangs { function.make_declaration() } else { crate::lower::serialise(function) }
        } else if has_marks(function) {
            for marked in Marked::all(function).into_iter().filter(|marked| marked.claim == Claim::Independent) {
                problems.report(&marked.location, Problem::NotInlined { function: function.source_name() });
            }
            crate::lower::serialise(function);
        }
    }
    crate::host::expose_loops(module, SIMPLIFY);
    module.run_passes(&format!("function({SIMPLIFY}),cgscc(function-attrs)"));
    // What was inferred of a region's own function won't hold once it is rewritten.
    roots.iter().for_each(|root| root.remove_attribute("memory"));
    module
}

/// Leaves the regions as the only definitions that the module exports. Variables become the host's.
fn isolate(module: Module, roots: &[Function]) {
    module.clear_assembly();
    module.resolve_aliases();
    for global in module.globals() {
        if global.name().starts_with("llvm.") {
            global.erase();
        } else if global.is_constant() && global.initializer().is_some() && !global.value().is_replaceable() {
            global.value().make_available_externally();
        } else {
            global.make_declaration();
        }
    }
    let roots: HashSet<&Function> = roots.iter().collect();
    for function in module.definitions().into_iter().filter(|function| !roots.contains(function)) {
        let name = function.name();
        // The C library's headers give some of its functions inline bodies, which reach into the host's own state.
        let from_header = function.linkage() == Linkage::LLVMAvailableExternallyLinkage;
        if from_header && (library::OUTPUT.contains(&name.as_str()) || library::maths(&name).is_some()) {
            function.make_declaration();
        } else {
            function.make_internal();
        }
    }
}

fn choose_inlining(roots: &[Function]) {
    // The inlined size of each function seen so far, and whether it must be inlined for its loops to be seen.
    let mut known: HashMap<Function, (usize, bool)> = HashMap::new();
    let mut recursive = HashSet::new();
    for &root in roots {
        let unseen = |function: Function| {
            direct_callees(function).into_iter().filter(|each| !known.contains_key(each)).collect()
        };
        for function in reachable(root, unseen).into_iter().rev().filter(|&function| function != root) {
            let instructions = function.instructions();
            let asks = instructions.iter().any(|&each| super::openmp::is_question(each));
            let (mut size, mut essential) = (instructions.len(), asks || has_marks(function));
            for callee in direct_callees(function) {
                match known.get(&callee) {
                    Some(&(more, marked)) => (size, essential) = (size + more, essential || marked),
                    None => _ = recursive.insert(callee),
                }
            }
            // A region has no handlers, so a function that catches exceptions keeps its own frame.
            let catches = instructions.iter().any(|call| call.calls("__cxa_begin_catch"));
            let wanted = !function.has_attribute("noinline") && (size <= ALWAYS_INLINED || function.calls().len() == 1);
            if (essential || wanted) && !recursive.contains(&function) && !catches {
                for attribute in ["noinline", "optnone"] {
                    function.remove_attribute(attribute);
                }
                function.calls().into_iter().for_each(|call| call.remove_call_attribute("noinline"));
                function.add_attribute("alwaysinline");
                known.insert(function, (size, essential));
            } else {
                known.insert(function, (0, false));
            }
        }
    }
}
