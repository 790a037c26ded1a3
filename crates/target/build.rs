//! Compiles the support code for kernels to bitcode.

include!("../offload/support/compile.rs");

fn main() {
    ["library", "fortran", "nvptx", "check"].into_iter().for_each(compile_support);
}
