//! Reads the values that have no row of their own in the table.

use gangway_abi::Target;
use gangway_carried::fat_binary::OLDEST_ARCHITECTURE;

use super::parse::{Parser, has_row_under, unknown_flag, unknown_value};
use crate::failure::Result;
use crate::options::Role;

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
    ("nvtx", &["nvtx3interop"]),
    ("nvtx3", &["nvtx3interop"]),
];

/// Each value of `-Ktrap=`, and the settings of [`crate::startup`] that it stands for.
const TRAPS: &[(&str, &[&str])] = &[
    ("fp", &["inv", "divz", "ovf"]),
    ("inv", &["inv"]),
    ("divz", &["divz"]),
    ("ovf", &["ovf"]),
    ("unf", &["unf"]),
    ("inexact", &["inexact"]),
    ("none", &[]),
];

/// nvc's names for CPUs, where clang has another.
const PROCESSORS: &[(&str, &str)] = &[
    ("host", "native"),
    ("px", "x86-64"),
    ("x64", "x86-64"),
    ("p7", "nocona"),
    ("shanghai", "amdfam10"),
    ("istanbul", "amdfam10"),
    ("bulldozer", "bdver1"),
    ("piledriver", "bdver2"),
    ("zen", "znver1"),
    ("zen2", "znver2"),
    ("zen3", "znver3"),
    ("zen4", "znver4"),
    ("zen5", "znver5"),
    ("icelake", "icelake-server"),
];

const C_YEARS: [&str; 6] = ["89", "99", "11", "17", "18", "23"];

fn row<T: Copy>(table: &[(&'static str, T)], flag: &str, value: &str) -> Result<T> {
    let found = table.iter().find(|(name, _)| *name == value).map(|(_, meaning)| *meaning);
    found.ok_or_else(|| unknown_value(flag, value, &Vec::from_iter(table.iter().map(|(name, _)| *name))))
}

/// What follows `cc`. `3x` and `3+` name a generation.
pub fn architecture(parser: &mut Parser, digits: &str) -> Result<()> {
    let Ok(arch @ 10..1000) = digits.trim_end_matches('a').replace(['x', '+'], "0").parse::<u32>() else {
        return Err(unknown_value("-gpu", &format!("cc{digits}"), &["ccXY", "ccnative", "ccall", "ccall-major"]));
    };
    parser.options.arch = Some(arch.min(parser.options.arch.unwrap_or(arch)));
    parser.options.cubins.extend((arch >= OLDEST_ARCHITECTURE).then_some(arch));
    Ok(())
}

/// The PTX is for any GPU, and those with these compute capabilities get a cubin.
pub fn any_architecture(parser: &mut Parser, cubins: &[u32]) {
    parser.wants_any_gpu = true;
    parser.options.cubins.extend(cubins);
}

/// The list after `-ta=`, where a GPU's options follow it after a colon or a comma.
pub fn accelerators(parser: &mut Parser, list: &str) -> Result<()> {
    let mut words = list.split([',', ':']).peekable();
    while let Some(word) = words.next() {
        match word {
            "tesla" | "nvidia" => parser.target(Target::Gpu),
            "multicore" => parser.target(Target::Multicore),
            "host" => parser.target(Target::Host),
            _ if parser.options.targets.contains(&Target::Gpu) => {
                // Some options have colons of their own.
                let mut option = word.to_owned();
                while let Some(more) = words.next_if(|more| has_row_under(&format!("-gpu={option}:{more}"), &option)) {
                    option = format!("{option}:{more}");
                }
                older_option(parser, &option)?;
            }
            _ => return Err(unknown_value("-ta", word, &["tesla", "nvidia", "multicore", "host"])),
        }
    }
    Ok(())
}

pub fn cuda_options(parser: &mut Parser, list: &str) -> Result<()> {
    (parser.options.cuda, parser.wants_cuda) = (true, true);
    list.split(',').try_for_each(|option| older_option(parser, option))
}

/// A bare number was CUDA's version.
fn older_option(parser: &mut Parser, option: &str) -> Result<()> {
    if option.parse::<f32>().is_ok() { Ok(()) } else { parser.value("-gpu=", option) }
}

pub fn cuda_libraries(parser: &mut Parser, list: &str) -> Result<()> {
    parser.options.cuda = true;
    for name in list.split(',') {
        parser.options.cuda_libraries.extend(row(LIBRARIES, "-cudalib", name)?);
    }
    Ok(())
}

pub fn traps(parser: &mut Parser, list: &str) -> Result<()> {
    for name in list.split(',') {
        let (kinds, startup) = (row(TRAPS, "-Ktrap", name)?, &mut parser.options.startup);
        startup.retain(|setting| !kinds.is_empty() || TRAPS.iter().all(|(trap, _)| trap != setting));
        startup.extend(kinds);
    }
    Ok(())
}

/// A list asks for code that runs on each CPU in it, as code for the baseline does.
pub fn processor(parser: &mut Parser, name: &str) -> Result<()> {
    let name =
        if name.contains(',') { "px" } else { name.strip_suffix("-64").filter(|it| *it != "x86").unwrap_or(name) };
    let cpu = PROCESSORS.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, ours)| ours);
    parser.push(Role::Code, &format!("-march={cpu}"));
    Ok(())
}

/// `flag` is `-c` or `--c++`.
pub fn standard(parser: &mut Parser, flag: &str, year: &str) -> Result<()> {
    match flag.strip_prefix("--c") {
        None if !C_YEARS.contains(&year) => return Err(unknown_flag(&format!("{flag}{year}"))),
        plus => parser.push(Role::Language, &format!("-std=gnu{}{year}", plus.unwrap_or_default())),
    }
    Ok(())
}
