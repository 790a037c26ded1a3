//! The modules of CUDA Fortran and of NVIDIA's libraries.
//!
//! They have only interfaces, so they need no object file. A host procedure is one row of a [table](table), from which come both its
//! interface and a function in C that calls the library; the back end links those into each object that uses them.
//!
//! Users know a module by nvfortran's name. That one only uses ours, which starts with `gangway_`, so that a program may have its own
//! module of such a name.

mod blas;
mod device;
mod properties;
mod table;

pub use device::implicit_names;

/// Each name that programs use, and our modules that it stands for.
const PUBLIC: &[(&str, &str)] = &[
    ("cudafor", "cudafor"),
    ("cudadevice", "cudadevice"),
    ("cooperative_groups", "groups"),
    ("cublas", "cublas"),
    ("cublas_v2", "cublas_v2"),
    ("cufft", "cufft"),
    ("curand", "curand"),
    ("curand_device", "curand_device"),
    ("openacc_curand", "curand_device"),
    ("cusparse", "cusparse"),
    ("cusolverdn", "cusolver"),
    ("nvtx", "nvtx"),
];

pub fn is_public(module: &str) -> bool {
    PUBLIC.iter().any(|row| row.0 == module)
}

/// Each module comes after those that it uses.
fn tables() -> String {
    let own = [
        include_str!("../tables/cudafor.txt"),
        &properties::table(),
        include_str!("../tables/cublas.txt"),
        &blas::table(),
        include_str!("../tables/cufft.txt"),
        include_str!("../tables/curand.txt"),
        include_str!("../tables/cusparse.txt"),
        include_str!("../tables/cusolver.txt"),
        include_str!("../tables/nvtx.txt"),
    ];
    table::expand(&own.join("\n"))
}

/// The source of all modules. It is CUDA Fortran.
pub fn fortran() -> String {
    let public = PUBLIC.iter().map(|(name, own)| format!("module {name}\nuse gangway_{own}\nend module\n"));
    [include_str!("private.f90"), &table::fortran(&tables()), &device::fortran(), &String::from_iter(public)].concat()
}

/// The source of their host procedures. It starts by including `descriptor.h`.
pub fn c() -> String {
    [include_str!("shims.c"), &table::c(&tables())].concat()
}
