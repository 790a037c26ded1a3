//! The environment variables (chapter 4).

pub mod check;
pub mod tolerance;

use std::path::PathBuf;
use std::sync::OnceLock;

use gangway_abi::Target;

use self::check::CheckSettings;
use self::tolerance::Tolerance;
use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Settings {
    pub target: Option<Target>,
    pub device_number: Option<usize>,
    pub openmp: OpenMpSettings,
    pub cores: Option<usize>,
    pub cuda_stack_bytes: Option<usize>,
    pub cuda_heap_bytes: Option<usize>,
    /// Whether the host waits at the end of every directive, even one with `async`.
    pub is_synchronous: bool,
    pub profile: ProfileSettings,
    pub gpu: GpuSettings,
    pub compare: Tolerance,
    pub check: CheckSettings,
}

#[derive(Debug, Default)]
pub struct OpenMpSettings {
    pub stays_on_host: bool,
    pub must_offload: bool,
    /// Zero leaves these two to the runtime.
    pub teams: i32,
    pub team_threads: i32,
}

#[derive(Debug, Default)]
pub struct ProfileSettings {
    /// The bits of `NV_ACC_NOTIFY`.
    pub notices: usize,
    pub prints_times: bool,
    /// Where to write a journal.
    pub folder: Option<PathBuf>,
}

impl ProfileSettings {
    pub fn is_timed(&self) -> bool {
        self.prints_times || self.folder.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GpuSettings {
    /// Whether copies may pass through pinned buffers. `None` leaves it to the runtime.
    pub staging: Option<bool>,
    /// Whether small kernels may be batched, likewise.
    pub batching: Option<bool>,
    /// How many MPI ranks share this machine, if the launcher has said.
    pub local_ranks: Option<usize>,
    /// Whether mapped pinned memory stands in for managed memory.
    pub pins_managed: bool,
}

/// Where Open MPI, MPICH and its relatives, MVAPICH, Cray's launcher and Slurm give the number of ranks on a node.
const LOCAL_RANKS: [&str; 5] = [
    "OMPI_COMM_WORLD_LOCAL_SIZE",
    "MPI_LOCALNRANKS",
    "MV2_COMM_WORLD_LOCAL_SIZE",
    "PALS_LOCAL_SIZE",
    "SLURM_STEP_TASKS_PER_NODE",
];

/// The environment as it was when first needed. A bad value stops the program.
pub fn settings() -> &'static Settings {
    static SETTINGS: OnceLock<Result<Settings>> = OnceLock::new();
    let variable = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned());
    SETTINGS.get_or_init(|| parse(&variable)).as_ref().unwrap_or_else(|error| error.clone().stop())
}

fn parse(variable: &dyn Fn(&str) -> Option<String>) -> Result<Settings> {
    fn read<T>(
        variable: &dyn Fn(&str) -> Option<String>,
        name: &str,
        expected: &str,
        parse: fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(value) = variable(name).filter(|value| !value.trim().is_empty()) else { return Ok(None) };
        let invalid = || Error::new(format!("{name}={value} is not valid")).fix(format!("set it to {expected}"));
        parse(&value.trim().to_ascii_lowercase()).map(Some).ok_or_else(invalid)
    }
    let nvidia = |name: &str, expected: &str, parse: fn(&str) -> Option<usize>| {
        let values = ["NV_ACC_", "NVCOMPILER_ACC_", "PGI_ACC_"]
            .map(|prefix| read(variable, &format!("{prefix}{name}"), expected, parse));
        values.into_iter().find_map(Result::transpose).transpose()
    };
    let nvidia_size = |name: &str| nvidia(name, "a size such as 65536 or 64MB", size);
    let nvidia_number = |name: &str, expected| nvidia(name, expected, |text| text.parse().ok());
    let nvidia_switch = |name: &str| nvidia_number(name, "1 or 0").map(|number| number.is_some_and(|it| it != 0));
    let standard = |name: &str| {
        let names = ["", "NV_", "NVCOMPILER_", "PGI_"].map(|prefix| format!("{prefix}{name}"));
        names.into_iter().find(|name| variable(name).is_some_and(|it| !it.trim().is_empty())).unwrap_or(name.into())
    };
    let cores = |text: &str| text.parse().ok().filter(|cores| (1..=4096).contains(cores));
    let offload = variable("OMP_TARGET_OFFLOAD").unwrap_or_default().trim().to_ascii_lowercase();
    let for_devices = |name: &str| {
        let count = |text: &str| text.parse().ok().filter(|&count: &i32| count >= 0);
        let values =
            ["_DEV", "_ALL", ""].map(|ending| read(variable, &format!("{name}{ending}"), "a number from 1", count));
        values.into_iter().find_map(Result::transpose).unwrap_or(Ok(0))
    };
    Ok(Settings {
        target: read(variable, &standard("ACC_DEVICE_TYPE"), "nvidia, multicore, host or check", target)?,
        device_number: (read(variable, &standard("ACC_DEVICE_NUM"), "a number from 0", |text| text.parse().ok())?)
            .or_else(|| variable("OMP_DEFAULT_DEVICE")?.trim().parse().ok()),
        openmp: OpenMpSettings {
            stays_on_host: offload == "disabled",
            must_offload: offload == "mandatory",
            teams: for_devices("OMP_NUM_TEAMS")?,
            team_threads: for_devices("OMP_TEAMS_THREAD_LIMIT")?,
        },
        cores: read(variable, &standard("ACC_NUM_CORES"), "a number from 1 to 4096", cores)?,
        cuda_stack_bytes: nvidia_size("CUDA_STACKSIZE")?,
        cuda_heap_bytes: nvidia_size("CUDA_HEAPSIZE")?,
        compare: read(variable, "GANGWAY_COMPARE", Tolerance::SYNTAX, Tolerance::parse)?.unwrap_or_default(),
        is_synchronous: nvidia_switch("SYNCHRONOUS")?,
        profile: ProfileSettings {
            notices: nvidia_number("NOTIFY", "a sum of 1, 2, 4, 8 and 16")?.unwrap_or(0),
            prints_times: nvidia_switch("TIME")?,
            // A path need not be text.
            folder: std::env::var_os(FOLDER_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from),
        },
        gpu: GpuSettings {
            staging: read(variable, "GANGWAY_STAGING", "on or off", switch)?,
            batching: read(variable, "GANGWAY_BATCHING", "on or off", switch)?,
            local_ranks: LOCAL_RANKS.into_iter().find_map(|name| leading_count(&variable(name)?)),
            pins_managed: read(variable, "GANGWAY_MANAGED", "managed or pinned", is_pinned)?.unwrap_or(false),
        },
        check: read(variable, "GANGWAY_CHECK", CheckSettings::FORM, CheckSettings::parse)?.unwrap_or_default(),
    })
}

fn target(word: &str) -> Option<Target> {
    match word.trim_start_matches("acc_device_") {
        "nvidia" => Some(Target::Gpu),
        word => Target::ALL.into_iter().find(|target| target.name() == word),
    }
}

fn switch(word: &str) -> Option<bool> {
    match word {
        "on" | "1" => Some(true),
        "off" | "0" => Some(false),
        _ => None,
    }
}

fn is_pinned(word: &str) -> Option<bool> {
    matches!(word, "managed" | "pinned").then_some(word == "pinned")
}

/// Slurm writes a list, such as `4(x2),3`.
fn leading_count(text: &str) -> Option<usize> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok().filter(|&count| count > 0)
}

pub fn size(text: &str) -> Option<usize> {
    let text = text.strip_suffix('b').unwrap_or(text);
    let units = [("k", 10), ("m", 20), ("g", 30), ("", 0)];
    let (digits, shift) = units.into_iter().find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift)))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << shift)
}

/// The variable that names the folder for journals.
pub const FOLDER_VARIABLE: &str = "GANGWAY_PROFILE";

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings> {
        parse(&|asked| (asked == name).then(|| value.to_owned()))
    }

    #[test]
    fn values_are_read_in_any_case() {
        assert_eq!(with("ACC_DEVICE_TYPE", " NVidia ").unwrap().target, Some(Target::Gpu));
        assert_eq!(with("ACC_DEVICE_TYPE", "").unwrap().target, None);
        assert_eq!(with("PGI_ACC_CUDA_HEAPSIZE", "64MB").unwrap().cuda_heap_bytes, Some(64 << 20));
        assert_eq!(with("GANGWAY_BATCHING", "Off").unwrap().gpu.batching, Some(false));
        assert_eq!(with("SLURM_STEP_TASKS_PER_NODE", "4(x2),3").unwrap().gpu.local_ranks, Some(4));
        assert_eq!(with("MPI_LOCALNRANKS", "many").unwrap().gpu.local_ranks, None);
        assert!(with("GANGWAY_MANAGED", "Pinned").unwrap().gpu.pins_managed);
        assert!(with("GANGWAY_MANAGED", "pined").is_err());
        let check = with("GANGWAY_CHECK", "memory=2k, reverse").unwrap().check;
        assert_eq!((check.reverse, check.memory), (true, Some(2048)));
    }

    #[test]
    fn bad_values_are_named() {
        for (name, value) in [("ACC_DEVICE_TYPE", "amd"), ("ACC_NUM_CORES", "0"), ("GANGWAY_CHECK", "reverse,x")] {
            let message = with(name, value).unwrap_err().to_string();
            assert!(message.starts_with(&format!("FATAL ERROR: {name}={value} is not valid")), "{message}");
        }
    }
}
