//! Hand-made records, standing for those that the compiler writes.

use std::ffi::CStr;

use gangway_abi::check::{Access, NO_SUBSCRIPT};
use gangway_abi::{ASYNC_NOVAL, Action, Construct, Demand, Dimension, Directive, Entry, Item, Kernel, Site, Target};

use crate::context::Context;
use crate::device::check::{Emulator, hooks};
use crate::settings::check::CheckSettings;
use crate::task::Task;

pub const MEMORY: usize = 1 << 20;

pub fn emulator(reverse: bool) -> Emulator {
    Emulator::new(CheckSettings { reverse, memory: Some(MEMORY), ..CheckSettings::default() }).unwrap()
}

/// A check device of the test's own.
pub fn context() -> Context {
    Context::new(Target::Check, 0, Box::new(emulator(false)))
}

/// The same record for the same line.
pub fn site(line: u64) -> &'static Site {
    thread_local! {
        static SITES: &'static [Site] =
            (0..100).map(|line| Site { file: c"test.c".as_ptr(), function: c"main".as_ptr(), line }).collect::<Vec<_>>().leak();
    }
    SITES.with(|sites| &sites[line as usize])
}

/// Tells the check device that the running kernel reads or writes a word, at this line.
pub fn touch(line: u64, address: usize, is_write: bool) {
    let site = Site { ..*site(line) };
    let access = Box::leak(Box::new(Access { site, name: std::ptr::null(), flags: 0, cache: 0.into() }));
    if is_write {
        hooks::write(access, address, 8, NO_SUBSCRIPT, 0, 0);
    } else {
        hooks::read(access, address, 8, NO_SUBSCRIPT);
    }
}

pub fn directive(items: &[Item]) -> Directive {
    Directive {
        site: site(1),
        enabled: 1,
        flags: 0,
        construct: Construct::Data as u8 + 1,
        default_queue: ASYNC_NOVAL,
        orders: std::ptr::null(),
        order_count: 0,
        items: items.as_ptr(),
        item_count: items.len() as u64,
    }
}

pub fn task<'a>(context: &'a Context, directive: &Directive) -> Task<'a> {
    Task::of(context, directive).unwrap()
}

/// An item over eight-byte elements. Each dimension is a lower bound, a length, a stride in elements, and whether
/// it is indirect.
pub fn item(name: &'static CStr, action: Action, address: usize, dimensions: &[(i64, i64, i64, bool)]) -> Item {
    let dimension = |&(lower, length, stride, indirect): &(i64, i64, i64, bool)| Dimension {
        lower,
        length,
        stride: stride * 8,
        indirect: indirect.into(),
    };
    let dimensions = dimensions.iter().map(dimension).collect::<Vec<_>>().leak();
    let (address, rank) = (address as *mut u8, dimensions.len() as u64);
    Item {
        name: name.as_ptr(),
        action,
        flags: 0,
        descriptor_size: 0,
        address,
        size: 8,
        dimensions: dimensions.as_ptr(),
        rank,
    }
}

/// A kernel at line 2 that asks for two gangs of two threads, and for scratch.
pub fn kernel(entry: Entry, flags: u64) -> &'static Kernel {
    unsafe extern "C" fn measure(_words: *const u64, demand: *mut Demand) {
        // SAFETY: the runtime passes a demand to fill in.
        unsafe { *demand = Demand { gangs: 2, workers: 1, lanes: 2, scratch: [16, 0, 0], ..Demand::default() } };
    }
    let (name, entry, cache) = (std::ptr::null(), Some(entry), Default::default());
    Box::leak(Box::new(Kernel { site: site(2), name, entry, measure, flags, shared_bytes: 1024, cache }))
}

/// The address of new host memory that holds these words.
pub fn words(values: impl IntoIterator<Item = usize>) -> usize {
    values.into_iter().collect::<Vec<_>>().leak().as_mut_ptr() as usize
}

/// Check devices keep their memory in the host's address space, so these three work on either.
pub fn get(address: usize, index: usize) -> usize {
    crate::host::load_pointer(address.wrapping_add(index * 8))
}

pub fn set(address: usize, index: usize, value: usize) {
    crate::host::write(address.wrapping_add(index * 8), &value.to_ne_bytes());
}

pub fn read(address: usize, count: usize) -> Vec<usize> {
    (0..count).map(|index| get(address, index)).collect()
}

pub fn assert_fails<T>(result: crate::error::Result<T>, phrases: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}
