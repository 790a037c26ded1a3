//! Supplies the maths functions that the plan wants in vectors on a CPU: see `support/cpu.c`.

use gangway_ir::{Linkage, Module};
use gangway_offload::base::primitive::VECTOR_MATHS;

const SCALAR: &str = "__gangway_scalar";
const VECTOR: &str = "__gangway_vector";

fn library() -> Module {
    Module::parse_lazily(include_bytes!(concat!(env!("OUT_DIR"), "/cpu.bc"))).expect("the support code is valid")
}

pub fn names(vector_bytes: u64) -> Vec<String> {
    let prefix = format!("{SCALAR}{vector_bytes}_");
    library().functions().into_iter().filter_map(|each| each.name().strip_prefix(&prefix).map(String::from)).collect()
}

pub fn supply(module: Module, vector_bytes: u64) {
    let mut is_wanted = false;
    for function in module.functions() {
        let Some(name) = function.name().strip_prefix(VECTOR_MATHS).map(String::from) else { continue };
        let [scalar, vector] = [SCALAR, VECTOR].map(|form| format!("{form}{vector_bytes}_{name}"));
        for call in function.calls() {
            let lanes = vector_bytes / call.ty().size();
            call.set_note("vector-function-abi-variant", &format!("_ZGV_LLVM_N{lanes}v_{scalar}({vector})"));
        }
        function.value().named(&scalar);
        is_wanted = true;
    }
    if is_wanted {
        // Were they internal, LLVM could change a vector function to suit the one call that it has until vectorising.
        let library = library();
        for function in library.definitions().into_iter().filter(|each| each.linkage() == Linkage::LLVMExternalLinkage)
        {
            function.value().set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            function.value().hide();
        }
        module.link(library);
    }
}
