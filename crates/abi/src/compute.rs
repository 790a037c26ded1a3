//! The static tables that describe a compute construct.
//!
//! Host code passes a [`Region`] and the addresses of what it captures. Everything that planning decides is in the
//! region's [`Variant`]s, so it can be planned again without touching the host code.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use crate::{Action, Layout, Origins, Site, Subject, Target, Usage};

#[repr(C)]
#[derive(Debug)]
pub struct Region {
    pub variants: *const *const Variant,
    pub variant_count: u64,
}

/// A variable of the host that a region uses.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Capture {
    pub address: *mut u8,
    pub size: u64,
    /// Bytes from the variable (for a pointer, from its target) to the section that a visible data clause names.
    /// Look there first for the mapping that translates it.
    pub section_offset: i64,
}

/// What a variant that was built with `-gpu=autocompare` is checked against.
#[repr(C)]
#[derive(Debug)]
pub struct Comparison {
    /// The region as one thread of the host runs it. Like the device's variant, it takes device addresses and reaches
    /// no other memory. Its kernels have entries. Null if the region can't be compared.
    pub reference: *const Variant,
    /// Why not, to follow "because".
    pub obstacle: *const c_char,
    /// One for each parameter of `reference`.
    pub subjects: *const Subject,
    pub subject_count: u64,
    pub layouts: *const Layout,
    pub layout_count: u64,
    /// Not zero if names are to be spelt as in Fortran.
    pub is_fortran: u64,
}

/// A region as compiled for one target. Its kernels run in order, each with the same argument words: first
/// the scratch address (see [`Demand`]), then each parameter's words.
#[repr(C)]
#[derive(Debug)]
pub struct Variant {
    pub target: Target,
    pub parameters: *const Parameter,
    pub parameter_count: u64,
    pub kernels: *const Kernel,
    pub kernel_count: u64,
    /// Null unless the target is `Gpu`.
    pub image: *const Image,
    /// The image, compiled for some GPUs, from the oldest on.
    pub binaries: *const Binary,
    pub binary_count: u64,
    /// On `Check`: the constants in host memory that stand for the device's own, and which kernels may read.
    pub constants: *const Extent,
    pub constant_count: u64,
    pub launcher: Option<Launcher>,
    /// Null without `-gpu=autocompare`.
    pub comparison: *const Comparison,
    /// Null unless the kernels have copies of functions that the loader chooses.
    pub origins: *const Origins,
}

/// How a variable reaches the kernels.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// The host's bytes as they are now, zero-padded to `size.div_ceil(8)` words. Here and below, a variable at a
    /// null address is an absent optional argument, and reads as zeros.
    Value = 0,
    /// As `Value`, but the device's bytes if the variable is present.
    CurrentValue = 1,
    /// One word: the pointer stored in the variable, translated if it points into present data, just past its
    /// end, or at the origin of a present section. Otherwise it passes unchanged.
    Pointer = 2,
    /// One word: the variable's device address, after the implicit `action`. A variable that is present in
    /// whole or in part is used as it is. `NoCreate`, and a null address, pass an absent variable's address unchanged.
    Mapped = 3,
    /// One word: the address of a copy of the host's bytes as they are now, which lasts until the last kernel
    /// ends. Kernels only read it.
    Snapshot = 4,
    /// One word: `size` bytes of unset device memory, 64-byte aligned, which last until the last kernel ends.
    Temporary = 5,
    /// No word: the pointer at the address is attached for the region if both it and its target are present,
    /// unless it is attached already. A size above eight is that of a Fortran descriptor that starts with the pointer.
    /// Interface 6 has this in place of `Usage`.
    Attach = 6,
    /// One word, which starts as zero and is the launcher's to set.
    Computed = 7,
    /// No word: its `range` is for the next parameter. If that is a `Pointer` and no part of
    /// the range is present, it gets the implicit `action`. A `Mapped` variable is taken to be as long as the range.
    Range = 9,
    /// No word: the capture's `section_offset` leads to one more section of the last `Pointer` or `Mapped` parameter.
    Section = 11,
    /// No word: its `usage` is that of the last `Pointer` or `Mapped` parameter.
    Usage = 12,
    /// One word: the distance to a virtual base. The last `Pointer` or `Mapped` parameter's object has the address of its
    /// class's table at `offset`, and the distance is at `in_table`.
    VirtualBase = 13,
    /// One word: the address at which kernels leave a new value for this pointer or Fortran descriptor. The host gets it
    /// when they end, with its own address for the target.
    Returned = 14,
    /// One word: not zero if the last `Pointer` or `Mapped` parameter's device copy was made for this region, and is not copied back.
    /// Kernels then need not write it.
    Transient = 15,
}

impl Pass {
    /// How many argument words a variable of `size` bytes takes.
    pub const fn words(self, size: u64) -> u64 {
        match self {
            Pass::Value | Pass::CurrentValue => size.div_ceil(8),
            Pass::Attach | Pass::Range | Pass::Section | Pass::Usage => 0,
            _ => 1,
        }
    }
}

/// Host code that runs a region's control flow, and launches its kernels through the `gangway_run_` entry points. A
/// region that has none runs each kernel once, in order.
pub type Launcher = unsafe extern "C" fn(words: *const u64, run: *mut c_void);

/// Host code that gives the bytes that a region may reach through a pointer: the first one's distance from the pointer,
/// and their number, which is not positive if there are none. It reads only the words of values and of that pointer.
pub type Range = unsafe extern "C" fn(words: *const u64, range: *mut [i64; 2]);

#[repr(C)]
#[derive(Debug)]
pub struct Parameter {
    pub name: *const c_char,
    pub pass: Pass,
    /// For `Mapped`: `Copy`, `CopyIn`, `Present` or `NoCreate`. For `Range`: `Copy`, `CopyIn` or `CopyOut`.
    pub action: Action,
    pub flags: u64,
    /// The index of the [`Capture`], or [`Parameter::NO_CAPTURE`].
    pub capture: u64,
    /// The variable's address, if it is a global that has no capture.
    pub global: *mut u8,
    /// Added to the variable's address.
    pub offset: usize,
    /// Zero stands for the capture's size.
    pub size: u64,
    /// Each of these is for the pass of its name, and is null or zero for the others.
    pub range: Option<Range>,
    pub usage: *const Usage,
    /// For `VirtualBase`: the bytes from the distance's place to the address of the class's table.
    pub in_table: u64,
}

impl Parameter {
    pub const NO_CAPTURE: u64 = u64::MAX;
    /// A kernel may read or write through this `Pointer`. If it was left untranslated, name it when a kernel faults.
    pub const DEREFERENCED: u64 = 1;
    /// Under `default(present)`: a `Pointer` that is neither null, present nor a device address is an error.
    pub const MUST_BE_PRESENT: u64 = 2;
    /// Kernels need all of this `Mapped` variable. If it is present only in part, the rest gets the implicit `action`
    /// under `ANY_SECTION`, and otherwise that is an error.
    pub const WHOLE: u64 = 4;
    /// Kernels touch this `Mapped` variable only to join reductions to it, once each, and its address goes nowhere
    /// else. So its device copy may be in memory that is slow to reach.
    pub const RESULT: u64 = 8;
    /// The elements that this `Attach` parameter's descriptor has get the implicit `action`, if none is present.
    pub const WITH_ELEMENTS: u64 = 16;
    /// No visible clause says which sections of it the region uses, so it may use all that are present.
    pub const ANY_SECTION: u64 = 32;
    /// Kernels reach only what lies at or after this pointer, so it is not the end of the data before it.
    pub const FORWARD: u64 = 64;
    /// Kernels compare it with another pointer, or subtract the two.
    pub const COMPARED: u64 = 128;
    /// Kernels may keep its device address in memory.
    pub const ESCAPES: u64 = 256;
    /// This `Mapped` parameter is one member of a record, and the others have their own.
    pub const MEMBER: u64 = 512;
    /// On a `Usage`, under `default(present)`: absent components get no implicit action.
    pub const NO_COPIES: u64 = 1024;
    /// A `present` clause names this `Pointer` itself, so the device may have its own value for it.
    pub const ITSELF_PRESENT: u64 = 2048;
    /// This `Value` is a pointer in `deviceptr`, so other CUDA code may have made it.
    pub const DEVICE_POINTER: u64 = 4096;
    /// This `Mapped` variable is a dummy `a(1)` that kernels reach further into, by an amount that nothing shows. It is
    /// an error if only that element is present.
    pub const UNBOUNDED: u64 = 8192;
    /// The `action` is the one that OpenMP's `defaultmap` gives, whatever the region does with the variable.
    pub const STATED: u64 = 16384;
    /// A kernel writes through this `Pointer`.
    pub const WRITTEN_THROUGH: u64 = 32768;
}

/// The GPU's code of one object file.
#[repr(C)]
#[derive(Debug)]
pub struct Image {
    pub ptx: *const c_char,
    /// The fat binaries of the CUDA objects that the PTX is to be linked with.
    pub cuda_objects: *const Extent,
    pub cuda_object_count: u64,
    /// Starts null; the runtime's to use.
    pub cache: AtomicPtr<c_void>,
}

/// A cubin.
#[repr(C)]
#[derive(Debug)]
pub struct Binary {
    /// A compute capability, such as 86. It runs on the later ones with the same tens too.
    pub architecture: u64,
    pub code: *const u8,
}

impl Binary {
    /// From this architecture on, if the image's PTX has [`Binary::WAIT`], each kernel starts by waiting for the one before it on its stream.
    pub const FIRST_THAT_WAITS: u64 = 90;
    /// A launch of more gangs doesn't wait. It has little to gain, and each of its gangs would pay.
    pub const MOST_GANGS_THAT_WAIT: u32 = 4096;
    pub const WAIT: &str = "griddepcontrol.wait";
}

#[repr(C)]
#[derive(Debug)]
pub struct Extent {
    pub address: *const u8,
    pub size: u64,
}

/// Runs one gang on `Host` and `Multicore`, and one thread on `Check`, where `gang` and `gangs` are ignored.
pub type Entry = unsafe extern "C" fn(words: *const u64, gang: u32, gangs: u32);

#[repr(C)]
#[derive(Debug)]
pub struct Kernel {
    pub site: *const Site,
    /// On `Gpu`, the PTX entry: it has one eight-byte parameter for each word.
    pub name: *const c_char,
    pub entry: Option<Entry>,
    /// Host code that fills in a zeroed [`Demand`] from the argument words. It does not read the scratch word.
    pub measure: unsafe extern "C" fn(words: *const u64, demand: *mut Demand),
    pub flags: u64,
    /// Gang-shared storage: on `Gpu` the launch's dynamic shared memory, at most 48 KiB.
    pub shared_bytes: u64,
    /// Starts null; the runtime's to use.
    pub cache: AtomicPtr<c_void>,
}

impl Kernel {
    /// Threads wait for each other, at a barrier or a shuffle.
    pub const SYNCHRONISES: u64 = 1;
    /// Workers have barriers of their own, which limits the shape: see [`fit`](crate::fit).
    pub const WORKER_BARRIERS: u64 = 2;
    /// Each gang has a fixed cost, such as its share of a reduction: start no more than can run at once.
    pub const FEW_GANGS: u64 = 4;
    /// Recursion or a run-time-sized local leaves the depth of the stack unknown.
    pub const DEEP_STACK: u64 = 8;
    /// It uses thread-local variables, so on a CPU the thread that launches it runs all its gangs.
    pub const ON_CALLING_THREAD: u64 = 16;
    /// It reaches the program's data only through its argument words, and not by a name or a pointer in memory.
    pub const SELF_CONTAINED: u64 = 32;
    /// It asks about OpenMP's teams. So their number follows OpenMP's settings, and `Host` runs them all.
    pub const COUNTS_TEAMS: u64 = 64;
}

/// What a kernel asks of one launch. A kernel gives the right result with any number of gangs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    /// The exact number of gangs, or zero to leave it to the runtime. `Host` runs one, but see [`Kernel::COUNTS_TEAMS`].
    pub gangs: i64,
    /// To be passed through [`fit`](crate::fit). Both are 1 on `Host` and `Multicore`.
    pub workers: i64,
    pub lanes: i64,
    /// The most iterations of any loop that gives one at a time to each gang, each worker, or each thread of the
    /// launch. [`Demand::UNKNOWN`] where only the device can tell.
    pub iterations: [u64; 3],
    /// Scratch bytes for each gang, each worker and each thread; multiples of 16.
    ///
    /// Unless all are zero, the first argument word is the 64-byte-aligned address of [`Demand::SCRATCH_HEADER`] zero
    /// bytes followed by that much unset memory. The kernel leaves the header zero, so one buffer serves a whole queue.
    pub scratch: [u64; 3],
    /// Not zero if the kernel is not to run, because another version of it suits these arguments.
    pub skip: u64,
    /// So many more words are to follow the kernel's arguments. Objects of interface 6 leave it zero.
    pub constant_count: u64,
    pub constants: Constants,
}

/// Only those that are counted are set, since clearing all would slow every launch.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct Constants(pub [MaybeUninit<u64>; Demand::MOST_CONSTANTS]);

impl Default for Constants {
    fn default() -> Constants {
        Constants([MaybeUninit::uninit(); Demand::MOST_CONSTANTS])
    }
}

impl Demand {
    pub const MOST_CONSTANTS: usize = 32;
    pub const UNKNOWN: u64 = u64::MAX;
    pub const SCRATCH_HEADER: u64 = 64;
}

/// What one call has learnt of its callee through [`ASK_CALLEE`](crate::symbol::ASK_CALLEE).
#[repr(transparent)]
pub struct Answer(pub AtomicU32);

impl Answer {
    pub const UNKNOWN: u32 = 0;
    pub const NONE: u32 = 1;
    pub const TAKES_KERNELS: u32 = 2;
}
