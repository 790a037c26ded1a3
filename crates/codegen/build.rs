//! Compiles the support code for kernels to bitcode.

include!("../offload/support/compile.rs");

fn main() {
    let out = std::env::var("OUT_DIR").expect("cargo sets it");
    std::fs::write(format!("{out}/descriptor.h"), gangway_abi::flang::descriptor::in_c()).expect("it is writable");
    // flang has reals of 16 bytes only if it was built with this library. clang prints a file's whole path if it finds it.
    let found = std::process::Command::new(clang()).arg("-print-file-name=libflang_rt.quadmath.a").output();
    let quad = format!("-DHAS_QUAD={}", u8::from(found.is_ok_and(|found| found.stdout.starts_with(b"/"))));
    std::fs::write(format!("{out}/tables.c"), gangway_modules::c()).expect("it is writable");
    compile_support("modules", &["-I", &out, "-fno-convergent-functions", "-Wno-unused-variable"]);
    ["fortran", "kinds"].into_iter().for_each(|name| compile_support(name, &["-I", &out, &quad]));
    ["library", "nvptx", "check", "reference"].into_iter().for_each(|name| compile_support(name, &[]));
    compile_support("stack", &["-fno-convergent-functions"]);
    // clang passes a wide vector in a register only if the whole file may use such registers.
    let wide = if cfg!(target_arch = "x86_64") { "-mavx2" } else { "-w" };
    compile_support("cpu", &["-fno-convergent-functions", wide]);
    compile_support("x86", &[wide]);
}
