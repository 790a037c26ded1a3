//! CUDA sources, which go to nvcc, and CUDA's libraries.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use gangway_carried::fat_binary::OLDEST_ARCHITECTURE;
use gangway_diagnostic::Diagnostic;

use crate::build::Build;
use crate::failure::Result;
use crate::input::Input;
use crate::options::{Argument, Compiler, Mode, Options, Role};
use crate::scratch::producing;
use crate::tools;

pub fn compile(build: &Build, source: &Input, output: &Path) -> Result<()> {
    let (options, mut command) = (build.options, Command::new(tools::nvcc()?));
    command.env("TMPDIR", build.scratch.path()).args([
        "-x",
        "cu",
        if options.rdc { "-rdc=true" } else { "-rdc=false" },
    ]);
    command.args(options.arch.map(|arch| format!("-arch=sm_{}", arch.max(OLDEST_ARCHITECTURE))));
    command.args(options.gpu_fast_maths.then_some("--use_fast_math")).args(options.debug().then_some("-g"));
    command
        .args(options.gpu_flush.map(|flush| format!("-ftz={flush}")))
        .args(options.gpu_no_fma.then_some("-fmad=false"));
    command.arg(match options.optimisation() {
        level @ ("-O0" | "-O1" | "-O3") => level,
        _ => "-O2",
    });
    for argument in &options.arguments {
        let Argument::Flag(role, words) = argument else { continue };
        let starts = |prefixes: &[&str]| prefixes.iter().any(|it| words[0].as_bytes().starts_with(it.as_bytes()));
        match role {
            Role::Preprocessor if starts(&["-D", "-U", "-I", "-isystem", "-include"]) => command.args(words),
            Role::Dependencies if starts(&["-MD", "-MMD", "-MP", "-MF", "-MT"]) => command.args(words),
            Role::Language if starts(&["-std=c++"]) => command.args(words),
            Role::Warnings if words[0] == "-w" => command.args(words),
            Role::Code if starts(&["-fPIC", "-fpic", "-fopenmp", "-pthread", "-march="]) => {
                command.arg("-Xcompiler").args(words)
            }
            _ => continue,
        };
    }
    command.arg("-I").arg(build.runtime.headers()).arg("-c").arg(&source.path).arg("-o").arg(output);
    if matches!(options.mode, Mode::Assembly | Mode::Preprocess) {
        let name = source.path.display();
        return Err(Diagnostic::error(format!("`{name}` is CUDA: use nvcc for `-S` and `-E`")).into());
    }
    producing(&[output.to_owned()], || build.runner.run(&mut command))
}

/// The linker's flags for `-cudalib`, and for CUDA's runtime. The program finds shared ones where they are now.
pub fn libraries(options: &Options) -> Result<Vec<OsString>> {
    // Gangway's own runtime has the ranges of NVTX and the core of `cudafor`.
    let needed = Vec::from_iter(options.cuda_libraries.iter().filter(|&&name| name != NVTX));
    let folder = match tools::cuda_libraries() {
        Err(_) if needed.is_empty() && options.compiler == Compiler::Fortran => return Ok(Vec::new()),
        found => found?,
    };
    let mut flags: Vec<OsString> = vec!["-L".into(), folder.clone().into(), "-Wl,--push-state,--as-needed".into()];
    let others = options.values(Role::Linker, &["-L"]).map(|(_, folder)| PathBuf::from(folder));
    let listed = std::env::var_os("LIBRARY_PATH").unwrap_or_default();
    let folders = [folder.clone()]
        .into_iter()
        .chain(others)
        .chain(std::env::split_paths(&listed))
        .chain(SYSTEM_FOLDERS.map(PathBuf::from));
    let folders = Vec::from_iter(folders);
    for name in &options.cuda_libraries {
        match folders.iter().find_map(|folder| library(folder, name)) {
            Some(file) => flags.push(file.into()),
            None if *name == NVTX => {}
            None => return Err(missing(name, &folder).into()),
        }
    }
    if !options.cuda_libraries.is_empty() {
        flags.extend(["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()]);
    }
    let runtime = ["-lcudadevrt", "-lcudart_static", "-lstdc++", "-lrt", "-lpthread", "-ldl", "-Wl,--pop-state"];
    flags.extend(runtime.map(OsString::from));
    Ok(flags)
}

const NVTX: &str = "nvtx3interop";
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"];

/// NVIDIA's Python packages have `libNAME.so.13`, and not the `libNAME.so` that `-l` looks for.
fn library(folder: &Path, name: &str) -> Option<PathBuf> {
    let (plain, files) = (format!("lib{name}.so"), std::fs::read_dir(folder).ok()?.flatten());
    files.filter(|file| file.file_name().as_bytes().starts_with(plain.as_bytes())).map(|file| file.path()).min()
}

fn missing(name: &str, toolkit: &Path) -> Diagnostic {
    let package =
        name.to_lowercase().replace("cublaslt", "cublas").replace("nvblas", "cublas").replace("cufftw", "cufft");
    Diagnostic::error(format!("`-cudalib` needs lib{name}.so, which is not in {}", toolkit.display())).help(format!(
        "set CUDA_HOME to a full CUDA toolkit, or run `pip install nvidia-{package}` and give its `lib` folder with -L"
    ))
}
