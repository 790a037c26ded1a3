//! CUDA sources, objects and libraries. With no GPU, NVIDIA's own linker shows that the two sides' code fits.

use std::fs;

use gangway_driver::tools;

use crate::{Project, has};

fn example() -> Project {
    Project::with(&[
        ("main.c", include_str!("../../../../examples/cuda/geometry.c")),
        ("geometry.cu", include_str!("../../../../examples/cuda/geometry.cu")),
        ("geometry.h", include_str!("../../../../examples/cuda/geometry.h")),
    ])
}

#[test]
fn kernels_call_device_functions_as_nvcc_declares_them() {
    let (project, nvcc) = (example(), tools::nvcc().unwrap());
    let nvcc = format!("'{}' -arch=sm_90", nvcc.display());
    project.ok("gwcc -ta=nvidia:cc90,keep,multicore -Mcuda=rdc -c main.c geometry.cu");
    project.ok(&format!("{nvcc} -rdc=true --compress-mode=speed -c geometry.cu -o quick.o"));
    project.ok("ar rcs libquick.a quick.o");
    for inputs in ["geometry.o", "-L. -lquick"] {
        project.ok(&format!("gwcc main.o {inputs}"));
        project.ok(&format!("{nvcc} -dc main.ptx -o kernels.o"));
        assert_eq!(project.ok(&format!("{nvcc} -dlink kernels.o geometry.o")).stderr, "");
        has(&project.read("main.ptx"), ".param .align 8 .b8 grown_param_0[48]");
        fs::remove_file(project.path("main.ptx")).unwrap();
        has(&project.fails("./a.out"), "called `midpoint`, which is CUDA device code");
    }
}

#[test]
fn autocompare_passes_over_a_region_that_calls_cuda_code() {
    let project = example();
    project.ok("gwcc -acc=gpu -gpu=autocompare main.c geometry.cu");
    has(&String::from_utf8_lossy(&fs::read(project.path("a.out")).unwrap()), "it calls CUDA code");
}

#[test]
fn calls_that_cannot_work_are_refused() {
    let project = example();
    project.ok("gwcc -c geometry.cu");
    has(&project.fails("gwcc -acc=check main.c geometry.o"), "body of `midpoint`");
    let source = project.read("main.c");
    fs::write(project.path("main.c"), source.replace("short steps", "double steps")).unwrap();
    has(&project.fails("gwcc -acc=gpu main.c geometry.o"), "calls `grown` with other types");
    fs::write(
        project.path("main.c"),
        source.replace("announce(", "negate(0, 0, 0), announce(").replace("void negate(0, 0, 0), ", "void "),
    )
    .unwrap();
    has(&project.fails("gwcc -acc=gpu main.c geometry.o"), "body of `negate`");
}

#[test]
fn the_cuda_flag_finds_the_headers_and_the_runtime() {
    let main = "#include <cuda_runtime.h>\n#include <stdio.h>\nint main(void) { puts(cudaGetErrorName(_CUDA)); }\n";
    let project = Project::with(&[("main.c", main)]);
    project.ok("gwcc -cuda main.c");
    assert_eq!(project.ok("./a.out").stdout, "cudaErrorInvalidValue\n");
    has(&project.fails("gwcc -cudalib=cublass main.c"), "did you mean `cublas`");
}

/// The runtime declares the driver's interface itself, as it is built without the toolkit.
#[test]
fn our_declarations_of_the_driver_match_its_header() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src/device/cuda");
    let files = ["code", "current", "driver", "heap", "mod", "rows", "streams"];
    let ours: String = files.map(|name| std::fs::read_to_string(folder.join(format!("{name}.rs"))).unwrap()).concat();
    let project = Project::with(&[("header.c", "#include <cuda.h>\n")]);
    let header = project.ok("gwcc -cuda -E -P header.c").stdout;
    let words = || header.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');

    let mut checks = String::from(
        "#include <cuda.h>\n#include <stddef.h>\n\
         template <class... T> constexpr long widths(CUresult (*)(T...)) { long all = 0; ((all = 10 * all + sizeof(T)), ...); return all; }\n\
         static_assert(sizeof(CUDA_MEMCPY2D) == 128 && offsetof(CUDA_MEMCPY2D, srcPitch) == 48);\n\
         static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS_v2) == 72 && offsetof(CUDA_KERNEL_NODE_PARAMS_v2, extra) == 48);\n",
    );
    for line in ours.lines().map(|line| line.trim().trim_start_matches("pub ")) {
        if let Some((name, parameters)) =
            line.strip_suffix(");").filter(|_| line.starts_with("cu")).and_then(|it| it.split_once('('))
        {
            let width = |ty| {
                if ["c_int", "c_uint", "Status"].contains(&ty) {
                    '4'
                } else if ty == "u8" {
                    '1'
                } else {
                    '8'
                }
            };
            let widths = String::from_iter(parameters.split_terminator(", ").map(width));
            checks += &format!("static_assert(widths({name}) == {widths:0>1});\n");
        } else if let ["const", name, "c_int" | "c_uint" | "Status", "=", value] = Vec::from_iter(line.split(' '))[..] {
            let (suffix, value) =
                (format!("_{}", name.trim_end_matches(':')), value.trim_start_matches("Status").trim_end_matches(';'));
            let known = words().filter(|word| word.starts_with("CU") && word.ends_with(&suffix));
            checks += &format!(
                "static_assert({}false);\n",
                String::from_iter(known.map(|word| format!("{word} == {value} || ")))
            );
        }
    }
    assert!(checks.matches("static_assert").count() > 70, "{checks}");
    std::fs::write(project.path("checks.cpp"), checks).unwrap();
    project.ok("gwcxx -cuda -std=c++17 -fsyntax-only checks.cpp");
}
