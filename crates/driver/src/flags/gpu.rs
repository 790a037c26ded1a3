//! The values of `-gpu=`, and of the flags that share them.

use gangway_abi::Target;

use super::parse::unknown_value;
use crate::failure::Result;
use crate::options::{Heap, Options};

type Effect = fn(&mut Options);

const OPTIONS: &[(&str, Effect)] = &[
    ("fastmath", |options| options.gpu_fast_maths = true),
    ("keep", |options| options.keep_ptx = true),
    ("lineinfo", |options| options.gpu_line_info = true),
    ("nolineinfo", |options| options.gpu_line_info = false),
    ("autocompare", |options| options.autocompare = true),
    ("rdc", |options| options.rdc = true),
    ("nordc", |options| options.rdc = false),
    ("managed", |options| options.heap = Heap::Managed),
    ("mem:managed", |options| options.heap = Heap::Managed),
    ("pinned", |options| options.heap = Heap::Pinned),
    ("mem:separate:pinnedalloc", |options| options.heap = Heap::Pinned),
    ("nomanaged", |options| options.heap = Heap::Plain),
    ("mem:separate", |options| options.heap = Heap::Plain),
];

/// Each value of `-cudalib=`, and the libraries that it stands for.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("cublas", &["cublas", "cublasLt"]),
    ("cufft", &["cufft"]),
    ("cufftw", &["cufftw", "cufft"]),
    ("curand", &["curand"]),
    ("cusolver", &["cusolver", "cusparse", "cublas", "cublasLt"]),
    ("cusparse", &["cusparse"]),
    ("cutensor", &["cutensor"]),
    ("nccl", &["nccl"]),
    ("nvblas", &["nvblas"]),
];

pub fn apply(options: &mut Options, flag: &str, option: &str) -> Result<()> {
    if let Some(Ok(arch @ 10..1000)) = option.strip_prefix("cc").map(str::parse::<u32>) {
        options.arch = Some(arch.min(options.arch.unwrap_or(arch)));
        return Ok(());
    }
    let known = || Vec::from_iter(["ccXY"].into_iter().chain(OPTIONS.iter().map(|(name, _)| *name)));
    let found = OPTIONS.iter().find(|(name, _)| *name == option);
    found.map(|(_, effect)| effect(options)).ok_or_else(|| unknown_value(flag, option, &known()))
}

/// The list after `-ta=`, where a GPU's options follow it after a colon or a comma.
pub fn accelerators(options: &mut Options, list: &str) -> Result<()> {
    for word in list.split([',', ':']) {
        match word {
            "tesla" | "nvidia" => _ = options.targets.insert(Target::Gpu),
            "multicore" => _ = options.targets.insert(Target::Multicore),
            "host" => _ = options.targets.insert(Target::Host),
            _ if options.targets.contains(&Target::Gpu) => apply(options, "-ta", word)?,
            _ => return Err(unknown_value("-ta", word, &["tesla", "nvidia", "multicore", "host"])),
        }
    }
    Ok(())
}

pub fn library(options: &mut Options, name: &str) -> Result<()> {
    let found = LIBRARIES.iter().find(|(known, _)| *known == name);
    let known = || Vec::from_iter(LIBRARIES.iter().map(|(name, _)| *name));
    options.cuda_libraries.extend(found.ok_or_else(|| unknown_value("-cudalib", name, &known()))?.1);
    options.cuda = true;
    Ok(())
}
