//! The routines that choose and describe devices (sections 3.2.1 to 3.2.8).

use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_int};
use std::sync::Mutex;

use gangway_abi::{Construct, Target};

use crate::context::Context;
use crate::data::lifetime;
use crate::device::{self, cuda, shared};
use crate::device_type::DeviceType;
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::records::Place;
use crate::task::Task;
use crate::{host, lock, select};

/// An `acc_device_property_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Property(pub c_int);

impl Property {
    pub const MEMORY: Property = Property(1);
    pub const FREE_MEMORY: Property = Property(2);
    pub const SHARED_MEMORY_SUPPORT: Property = Property(3);
    pub const NAME: Property = Property(0x10001);
    pub const VENDOR: Property = Property(0x10002);
    pub const DRIVER: Property = Property(0x10003);
}

pub fn count(kind: DeviceType) -> c_int {
    if kind == DeviceType::NONE { 0 } else { kind.target().map_or(0, device::count) as c_int }
}

pub fn number(kind: DeviceType) -> c_int {
    kind.target().map_or(-1, |target| select::number(target) as c_int)
}

/// Section 2.14.3. With no type, a number is for every type.
pub fn set(number: Option<i64>, kind: DeviceType) -> Result {
    if kind == DeviceType::NONE {
        return number.map_or(Ok(()), |number| select::set_every_number(number).and_then(|()| make_current()));
    }
    let target = kind.target()?;
    number.map_or(Ok(()), |number| select::set_number(target, number))?;
    select::set_target(target);
    if number.is_some() { make_current() } else { Ok(()) }
}

/// Has the thread's own CUDA calls go to the GPU that it has chosen.
fn make_current() -> Result {
    match select::target()? {
        Target::Gpu => cuda::make_current(select::number(Target::Gpu)),
        _ => Ok(()),
    }
}

pub fn clear_free_lists() -> Result {
    let context = select::if_chosen().and_then(|(target, number)| Context::if_open(target, number));
    context.map_or(Ok(()), |context| context.device.trim())
}

/// Section 2.14.1. Of several devices only the current one starts now, since the others may be other processes' to use.
pub fn init(number: Option<i64>, kind: DeviceType, by: (Place, Construct)) -> Result {
    if kind.target_if_any()?.is_some() {
        set(number, kind)?;
    }
    let target = select::target()?;
    Context::start(target, select::number(target), Some(by))?;
    lifetime::current().map(drop)
}

/// Section 2.14.2. With no type and no number, it is for every device.
pub fn shut_down(number: Option<i64>, kind: DeviceType, (place, construct): (Place, Construct)) -> Result {
    let stop = |context| crate::data::lifetime::shut_down(Task::new(context, Queue::Sync, place, construct));
    if kind == DeviceType::NONE && number.is_none() {
        return Context::all_open().try_for_each(stop);
    }
    let Some(target) = kind.target_if_any()? else { return Ok(()) };
    let number = number.map(|number| select::checked_number(target, number)).transpose()?;
    Context::all_open()
        .filter(|context| context.target == target && number.is_none_or(|number| number == context.number))
        .try_for_each(stop)
}

/// The address of the current device's `CUdevice`, or null.
pub fn cuda_device() -> Result<usize> {
    Ok(lifetime::current()?.device.handles(Queue::Sync).device)
}

/// Its `CUcontext`, or null.
pub fn cuda_context() -> Result<usize> {
    let device = &lifetime::current()?.device;
    device.share_with_others()?;
    Ok(match device.handles(Queue::Sync).context {
        0 => 0,
        address => host::load_pointer(address),
    })
}

/// The answer on the host. In kernels for other devices, the compiler has put its own.
pub fn is_running_on(kind: DeviceType) -> bool {
    kind == DeviceType::HOST
}

pub fn gang_index() -> c_int {
    shared::running().map_or(0, |gang| gang.index as c_int)
}

fn find(number: c_int, kind: DeviceType) -> Option<(Target, usize)> {
    let target = kind.target().ok()?;
    let number = if kind == DeviceType::CURRENT { select::number(target) } else { number.try_into().ok()? };
    (number < device::count(target)).then_some((target, number))
}

/// Zero if there is no such device or property.
pub fn property(number: c_int, kind: DeviceType, property: Property) -> Result<usize> {
    let Some((target, number)) = find(number, kind) else { return Ok(0) };
    let memory = || Context::open(target, number)?.device.memory().inspect(|_| cuda::restore_context());
    Ok(match property {
        Property::MEMORY if target == Target::Gpu => cuda::driver().map_err(Error::new)?.describe(number)?.memory,
        Property::MEMORY => memory()?.0,
        Property::FREE_MEMORY => memory()?.1,
        Property::SHARED_MEMORY_SUPPORT => target.shares_memory().into(),
        _ => 0,
    })
}

/// Null if there is no such device or property. The text lasts for ever.
pub fn property_string(number: c_int, kind: DeviceType, property: Property) -> Result<*const c_char> {
    static TEXTS: Mutex<BTreeSet<CString>> = Mutex::new(BTreeSet::new());
    let Some((target, number)) = find(number, kind) else { return Ok(std::ptr::null()) };
    let driver = (target == Target::Gpu).then(cuda::driver).transpose().map_err(Error::new)?;
    let text = match (property, driver) {
        (Property::NAME, Some(driver)) => driver.describe(number)?.name,
        (Property::NAME, None) => format!("Gangway {} device", target.name()),
        (Property::VENDOR, Some(_)) => "NVIDIA".to_owned(),
        (Property::VENDOR, None) => "Gangway".to_owned(),
        (Property::DRIVER, Some(driver)) => driver.version.clone(),
        (Property::DRIVER, None) => format!("Gangway {}", env!("CARGO_PKG_VERSION")),
        _ => return Ok(std::ptr::null()),
    };
    let text = CString::new(text).unwrap_or_default();
    let mut texts = lock(&TEXTS);
    texts.insert(text.clone());
    Ok(texts.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr()))
}

/// Prints through C's buffer, to stay in order with what the program prints.
pub fn print(text: String) {
    let text = CString::new(text).unwrap_or_default();
    // SAFETY: the format asks for one C string.
    unsafe { libc::printf(c"%s".as_ptr(), text.as_ptr()) };
}
