//! Gives the host's code the procedures of CUDA Fortran's modules that it calls.

use gangway_ir::Module;

pub fn supply(host: Module) {
    if host.function("gangway_cuf_start").is_some() {
        host.link_library(crate::device::support(include_bytes!(concat!(env!("OUT_DIR"), "/modules.bc"))));
        host.run_passes("globaldce");
    }
}
