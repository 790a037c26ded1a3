//! Compiles the support code for kernels to bitcode.

include!("support/compile.rs");

fn main() {
    compile_support("gang", &[]);
    compile_support("openmp", &[]);
}
