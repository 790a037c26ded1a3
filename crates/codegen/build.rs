//! Compiles the support code for kernels to bitcode.

include!("../offload/support/compile.rs");

fn main() {
    let out = std::env::var("OUT_DIR").expect("cargo sets it");
    std::fs::write(format!("{out}/descriptor.h"), gangway_abi::flang::descriptor::in_c()).expect("it is writable");
    compile_support("fortran", &["-I", &out]);
    ["library", "nvptx", "check", "reference"].into_iter().for_each(|name| compile_support(name, &[]));
    compile_support("stack", &["-fno-convergent-functions"]);
    // clang passes a wide vector in a register only if the whole file may use such registers.
    let wide = if cfg!(target_arch = "x86_64") { "-mavx2" } else { "-w" };
    compile_support("cpu", &["-fno-convergent-functions", wide]);
}
