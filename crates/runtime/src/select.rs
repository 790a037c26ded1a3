//! Which device a host thread uses (sections 2.3 and 2.14).

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use gangway_abi::{Target, VERSION};

use crate::device::shared::openmp::loaded;
use crate::device::{self, cuda, shared};
use crate::error::{Code, Error, Result, warn};
use crate::settings::settings;

const PREFERENCE: [Target; 4] = [Target::Gpu, Target::Check, Target::Multicore, Target::Host];
const UNSET: u64 = u64::MAX;

/// The targets that every object so far was built for.
static REGISTERED: AtomicU64 = AtomicU64::new(UNSET);
static LINKED: AtomicU64 = AtomicU64::new(Target::Host.bit());
static DEFAULT: OnceLock<Result<Target>> = OnceLock::new();

thread_local! {
    /// acc-current-device-type-var, once the thread has set it.
    static TARGET: Cell<Option<Target>> = const { Cell::new(None) };
    /// acc-current-device-num-var of each target, likewise.
    static NUMBERS: [Cell<Option<usize>>; Target::ALL.len()] = const { [const { Cell::new(None) }; Target::ALL.len()] };
}

pub fn register(version: u64, targets: u64) -> Result {
    if version > VERSION {
        return Err(Error::new(format!(
            "part of this program needs version {version} of Gangway's runtime interface, but this runtime has {VERSION}"
        ))
        .fix("link with the Gangway that compiled it, or a newer one"));
    }
    REGISTERED.fetch_and(targets, Relaxed);
    Ok(())
}

pub fn linked_for(targets: u64) {
    if targets != 0 {
        LINKED.store(targets, Relaxed);
    }
}

fn built() -> u64 {
    match REGISTERED.load(Relaxed) {
        UNSET => LINKED.load(Relaxed),
        targets => targets,
    }
}

fn among(targets: u64) -> impl Iterator<Item = Target> {
    PREFERENCE.into_iter().filter(move |target| targets & target.bit() != 0)
}

fn not_built(target: Target, built: u64) -> Error {
    let names: Vec<_> = among(built).map(Target::name).collect();
    Error::new(format!("this program was not built for the {} target", target.name()))
        .code(Code::DeviceTypeUnavailable)
        .note(format!("the targets that all of its files have: [{}]", names.join(",")))
        .fix(format!("compile every file with {} among the values of -acc=", target.name()))
}

fn no_gpu(reason: &str) -> Error {
    Error::new(format!("this program needs an NVIDIA GPU, but {reason}")).code(Code::DeviceTypeUnavailable).fix(
        "run it where `nvidia-smi` shows a GPU, or set ACC_DEVICE_TYPE=host to run it serially; built with \
         -acc=gpu,multicore, it uses the cores when there is no GPU and ACC_DEVICE_TYPE is unset",
    )
}

/// The target that threads start with, and the notice due when it stands in for a GPU.
fn choose(
    built: u64,
    requested: Option<Target>,
    why_no_gpu: impl Fn() -> Option<&'static str>,
) -> Result<(Target, Option<String>)> {
    let candidates = match requested {
        Some(target) if target != Target::Host && built & target.bit() == 0 => {
            return Err(not_built(target, built).note("ACC_DEVICE_TYPE asks for it"));
        }
        Some(target) => target.bit(),
        None => built,
    };
    let mut candidates = among(candidates);
    let first = candidates.next().ok_or_else(|| {
        Error::new("the files of this program were compiled for OpenACC targets that have none in common")
            .code(Code::WrongDeviceType)
            .fix("compile them all with the same -acc= option")
    })?;
    let Some(reason) = (first == Target::Gpu).then(why_no_gpu).flatten() else { return Ok((first, None)) };
    let other = candidates.next().ok_or_else(|| no_gpu(reason))?;
    Ok((other, Some(format!("gangway: no GPU ({reason}); running on the {} target", other.name()))))
}

pub fn default_target() -> Result<Target> {
    if let Some(&Ok(target)) = DEFAULT.get() {
        return Ok(target);
    }
    let requested = settings().target;
    let decide = || {
        let (target, notice) = choose(built(), requested, || cuda::driver().err())?;
        notice.inspect(|notice| warn(notice));
        Ok(target)
    };
    DEFAULT.get_or_init(decide).clone()
}

/// What [`default_target`] would choose now. This settles nothing, since more objects may yet register.
pub fn expected_target() -> Option<Target> {
    match DEFAULT.get() {
        Some(chosen) => chosen.clone().ok(),
        None => choose(built(), settings().target, || cuda::driver().err()).ok().map(|(target, _)| target),
    }
}

/// What a gang on the cores calls stays on the cores.
pub fn target() -> Result<Target> {
    shared::running().map(|gang| gang.target).or(TARGET.get()).map_or_else(default_target, Ok)
}

/// The device in use, if one has been chosen. This chooses none, and can't fail.
pub fn if_chosen() -> Option<(Target, usize)> {
    let target = TARGET.try_with(Cell::get).ok().flatten().or_else(|| DEFAULT.get()?.as_ref().ok().copied())?;
    Some((target, number(target)))
}

/// The target that stands for the host, or for an accelerator: the one in use if it is of that kind, else the best.
pub fn target_of_kind(host: bool) -> Result<Target> {
    let usable = built() | Target::Host.bit();
    let asked = [TARGET.get(), settings().target].into_iter().flatten().filter(|target| usable & target.bit() != 0);
    let mut candidates = asked.chain(among(usable)).filter(|&target| target.shares_memory() == host);
    candidates.find(|&target| device::count(target) > 0).ok_or_else(|| {
        match (usable & Target::Gpu.bit() != 0).then(cuda::driver) {
            Some(Err(reason)) => Error::new(format!("the program asked for an NVIDIA GPU, but {reason}"))
                .code(Code::DeviceTypeUnavailable),
            _ => not_built(Target::Gpu, built()),
        }
    })
}

pub fn set_target(target: Target) {
    TARGET.set(Some(target));
}

pub fn number(target: Target) -> usize {
    if target.shares_memory() {
        return 0;
    }
    let chosen = NUMBERS.with(|numbers| numbers[target as usize].get()).or(settings().device_number);
    // A thread that has chosen its GPU only through CUDA stays with that choice.
    chosen.or_else(|| (target == Target::Gpu).then(cuda::current_device).flatten()).unwrap_or(0)
}

/// The device that a routine's argument names. A negative number stands for the default, and the host has one
/// device whatever the number, so that code written for several GPUs still runs there.
pub fn checked_number(target: Target, number: i64) -> Result<usize> {
    if target.shares_memory() {
        return Ok(0);
    }
    let number = usize::try_from(number).unwrap_or_else(|_| settings().device_number.unwrap_or(0));
    if number < device::count(target) { Ok(number) } else { Err(no_such_device(target, number)) }
}

pub fn set_number(target: Target, number: i64) -> Result {
    let number = checked_number(target, number)?;
    NUMBERS.with(|numbers| numbers[target as usize].set(Some(number)));
    if !target.shares_memory() {
        follow(number);
    }
    Ok(())
}

/// Sets the number for every type of device (section 2.14.3). It need only be valid for those that come to be used.
pub fn set_every_number(number: i64) -> Result {
    set_number(target()?, number)?;
    NUMBERS.with(|numbers| numbers.iter().for_each(|each| each.set(number.try_into().ok())));
    Ok(())
}

pub fn no_such_device(target: Target, number: usize) -> Error {
    let count = device::count(target);
    Error::new(format!("there is no {} device number {number}", target.name()))
        .code(Code::DeviceUnavailable)
        .note(format!("{count} found, numbered from 0"))
        .fix("check ACC_DEVICE_NUM and the device numbers that the program asks for")
}

/// The program has set a default device. From then on libomp keeps it, as each of its threads inherits one.
pub static IS_CHOSEN: AtomicBool = AtomicBool::new(false);

/// OpenACC has made this device the current one.
pub fn follow(number: usize) {
    if IS_CHOSEN.load(Relaxed) {
        loaded().inspect(|libomp| libomp.set_default_device(number as c_int));
    }
}

#[cfg(test)]
mod tests {
    use Target::*;

    use super::*;

    fn chosen(built: &[Target], requested: Option<Target>, gpu: bool) -> std::result::Result<(Target, bool), String> {
        let built = built.iter().map(|target| target.bit()).sum();
        let choice = choose(built, requested, || (!gpu).then_some("there is no driver"));
        choice.map(|(target, notice)| (target, notice.is_some())).map_err(|error| error.to_string())
    }

    #[test]
    fn the_best_target_is_the_default_and_standing_in_is_announced() {
        assert_eq!(chosen(&[Multicore, Gpu], None, true), Ok((Gpu, false)));
        assert_eq!(chosen(&[Multicore, Gpu], None, false), Ok((Multicore, true)));
        assert_eq!(chosen(&[Host, Multicore, Check], None, false), Ok((Check, false)));
        assert_eq!(chosen(&[Multicore, Gpu], Some(Multicore), false), Ok((Multicore, false)));
        assert_eq!(chosen(&[Gpu], Some(Host), false), Ok((Host, false)));
    }

    #[test]
    fn what_cannot_be_had_is_refused_with_the_reason() {
        assert!(chosen(&[Gpu], None, false).unwrap_err().contains("there is no driver"));
        assert!(chosen(&[Gpu, Multicore], Some(Gpu), false).unwrap_err().contains("there is no driver"));
        assert!(chosen(&[Gpu], Some(Check), true).unwrap_err().contains("not built for the check target"));
        assert!(chosen(&[], None, true).unwrap_err().contains("none in common"));
        assert!(register(VERSION + 1, 0).unwrap_err().to_string().contains("newer"));
    }
}
