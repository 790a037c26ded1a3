//! Compiles PTX ahead of time, so that a program's first launch need not wait for the driver to.

use std::path::Path;
use std::process::Command;

use super::architectures::specialise;

/// What `ptxas` has made for one compute capability.
pub struct Assembled {
    pub architecture: u32,
    pub cubin: Vec<u8>,
    /// What it says that each kernel uses.
    pub log: String,
}

/// Leaves out those for which `ptxas` fails, as it does if it is too old or too new for them: the GPU's driver may still take the PTX.
/// Code that `calls_cuda` is left for linking.
pub fn assemble(ptxas: &Path, ptx: &str, architectures: &[u32], calls_cuda: bool) -> Result<Vec<Assembled>, String> {
    let cannot = |error| format!("can't write a scratch file for `ptxas`: {error}");
    let folder = tempfile::tempdir().map_err(cannot)?;
    let one = |architecture: u32| {
        // A cubin holds the command's words, so they have no folder in them.
        let mut command = Command::new(std::path::absolute(ptxas).ok()?);
        command.args(["-v", &format!("-arch=sm_{architecture}"), "kernels.ptx", "-o", "kernels.cubin"]);
        let output = command.args(calls_cuda.then_some("-c")).current_dir(&folder).output().ok()?;
        let cubin = std::fs::read(folder.path().join("kernels.cubin")).ok().filter(|_| output.status.success())?;
        Some(Assembled { architecture, cubin, log: String::from_utf8_lossy(&output.stderr).into_owned() })
    };
    let write = |&architecture: &u32| {
        std::fs::write(folder.path().join("kernels.ptx"), specialise(ptx, architecture)).map_err(cannot)?;
        Ok(one(architecture))
    };
    architectures.iter().map(write).filter_map(Result::transpose).collect()
}
