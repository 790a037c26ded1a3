//! Compiles the support code for kernels to bitcode.

include!("support/compile.rs");

fn main() {
    ["gang", "openmp", "cuda", "warps"].into_iter().for_each(|name| compile_support(name, &[]));
}
