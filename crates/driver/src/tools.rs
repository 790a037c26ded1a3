//! Finds the programs and files that a build needs.

use std::env;
use std::path::{Path, PathBuf};

pub const LLVM_MAJOR: u32 = 22;

#[derive(Debug)]
pub struct Missing {
    pub problem: String,
    pub remedy: String,
}

/// An installation of LLVM and clang of our version.
pub struct Llvm {
    prefix: PathBuf,
}

impl Llvm {
    /// When `GANGWAY_LLVM` is set, no other place is tried.
    pub fn find() -> Result<Llvm, Missing> {
        if let Some(prefix) = variable("GANGWAY_LLVM") {
            let problem = format!("GANGWAY_LLVM is `{}`, which has no clang {LLVM_MAJOR}", prefix.display());
            return Llvm::at(prefix).ok_or_else(|| Llvm::missing(problem));
        }
        [
            prefix_on_path(&format!("clang-{LLVM_MAJOR}")),
            Some(format!("/usr/lib/llvm-{LLVM_MAJOR}").into()),
            Some(format!("/usr/lib64/llvm{LLVM_MAJOR}").into()),
            prefix_on_path("clang"),
            variable("CONDA_PREFIX"),
        ]
        .into_iter()
        .flatten()
        .find_map(Llvm::at)
        .ok_or_else(|| Llvm::missing(format!("cannot find clang {LLVM_MAJOR}")))
    }

    /// The folder of clang's own headers tells its version without the cost of starting it.
    fn at(prefix: PathBuf) -> Option<Llvm> {
        let llvm = Llvm { prefix };
        let ours = llvm.library_folders().any(|folder| folder.join(format!("clang/{LLVM_MAJOR}")).is_dir());
        (ours && llvm.clang().is_file()).then_some(llvm)
    }

    fn missing(problem: String) -> Missing {
        let remedy = format!(
            "install it (`scripts/setup`, or `apt install clang-{LLVM_MAJOR}`), \
             or set GANGWAY_LLVM to the folder that holds bin/clang"
        );
        Missing { problem, remedy }
    }

    fn library_folders(&self) -> impl Iterator<Item = PathBuf> {
        ["lib", "lib64"].map(|name| self.prefix.join(name)).into_iter()
    }

    pub fn clang(&self) -> PathBuf {
        self.prefix.join("bin/clang")
    }

    pub fn flang(&self) -> Result<PathBuf, Missing> {
        Some(self.prefix.join("bin/flang")).filter(|file| file.is_file()).ok_or_else(|| Missing {
            problem: format!("the LLVM in `{}` has no flang, which Fortran needs", self.prefix.display()),
            remedy: format!("install it (`scripts/setup`, or `apt install flang-{LLVM_MAJOR}`)"),
        })
    }

    /// The static one, so that a program needs nothing of LLVM's.
    pub fn flang_headers(&self) -> PathBuf {
        self.prefix.join("include/flang")
    }

    pub fn flang_runtime(&self) -> Result<PathBuf, Missing> {
        self.runtime_file("libflang_rt.runtime.a").ok_or_else(|| Missing {
            problem: format!("the LLVM in `{}` has no runtime library for Fortran", self.prefix.display()),
            remedy: format!("install it (`apt install flang-{LLVM_MAJOR}`, or conda-forge's flang-rt_linux-64)"),
        })
    }

    /// One of the libraries that come with the compilers.
    pub fn runtime_file(&self, name: &str) -> Option<PathBuf> {
        let own = self.library_folders().map(|folder| folder.join(format!("clang/{LLVM_MAJOR}/lib")));
        let by_triple = own.filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten();
        let folders = self.library_folders().chain(by_triple.map(|entry| entry.path()));
        folders.map(|folder| folder.join(name)).find(|file| file.is_file())
    }

    /// The shared library that the back end loads.
    pub fn library(&self) -> Result<PathBuf, Missing> {
        let name = format!("libLLVM.so.{LLVM_MAJOR}.1");
        let found = self.library_folders().map(|folder| folder.join(&name)).find(|file| file.is_file());
        found.ok_or_else(|| Llvm::missing(format!("the LLVM in `{}` has no {name}", self.prefix.display())))
    }
}

pub fn backend() -> Result<PathBuf, Missing> {
    let path = env::current_exe().unwrap_or_default().with_file_name("gangway-backend");
    if path.is_file() {
        return Ok(path);
    }
    Err(Missing {
        problem: format!("cannot find the back end at `{}`", path.display()),
        remedy: "it is built and installed with gwcc; keep the two in one folder".into(),
    })
}

/// NVIDIA's maths library, which GPU code is linked with.
pub fn libdevice() -> Result<PathBuf, Missing> {
    cuda_file("nvvm/libdevice/libdevice.10.bc", "libdevice, which GPU code needs")
}

/// NVIDIA's assembler. Built programs don't need it: the GPU's driver compiles their PTX.
pub fn ptxas() -> Result<PathBuf, Missing> {
    cuda_file("bin/ptxas", "ptxas, which compiles kernels ahead of time")
}

pub fn nvcc() -> Result<PathBuf, Missing> {
    cuda_file("bin/nvcc", "nvcc, which CUDA sources and objects need")
}

pub fn cuda_headers() -> Result<PathBuf, Missing> {
    Ok(cuda_file("include/cuda_runtime.h", "CUDA's headers")?.with_file_name(""))
}

pub fn cuda_libraries() -> Result<PathBuf, Missing> {
    let find = |folder: &str| cuda_file(&format!("{folder}/libcudart_static.a"), "CUDA's runtime library");
    Ok(find("lib64").or_else(|_| find("lib"))?.with_file_name(""))
}

/// `scripts/setup` searches the usual ones among these places.
fn cuda_file(relative: &str, what: &str) -> Result<PathBuf, Missing> {
    let homes = [
        variable("CUDA_HOME"),
        variable("CUDA_PATH"),
        variable("CUDA_ROOT"),
        variable("CUDATOOLKIT_HOME"),
        user_folder("XDG_DATA_HOME", ".local/share").map(|data| data.join("cuda")),
        prefix_on_path("ptxas"),
        prefix_on_path("nvcc"),
        variable("NVHPC_ROOT").map(|root| root.join("cuda")),
        variable("GANGWAY_LLVM"),
        variable("CONDA_PREFIX"),
        Some("/usr/local/cuda".into()),
        Some("/opt/cuda".into()),
        Some("/usr/lib/cuda".into()),
    ];
    homes.into_iter().flatten().map(|home| home.join(relative)).find(|file| file.is_file()).ok_or_else(|| Missing {
        problem: format!("cannot find {what}"),
        remedy: "run `scripts/setup`, or set CUDA_HOME to a CUDA toolkit".into(),
    })
}

/// Our folder under one of the XDG base folders.
pub fn user_folder(xdg_variable: &str, under_home: &str) -> Option<PathBuf> {
    Some(variable(xdg_variable).or_else(|| Some(variable("HOME")?.join(under_home)))?.join("gangway"))
}

pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The PREFIX of the PREFIX/bin/NAME that a command on `PATH` leads to.
fn prefix_on_path(name: &str) -> Option<PathBuf> {
    let program = env::split_paths(&env::var_os("PATH")?).find_map(|folder| folder.join(name).canonicalize().ok())?;
    program.ancestors().nth(2).map(Path::to_owned)
}
