//! The contract between compiled code and the runtime.
//!
//! Objects that users have built hold these layouts and call these symbols, so a released field, value or
//! signature never changes meaning. Additions raise [`VERSION`], except for flags that an older runtime may ignore.
//!
//! The compiler writes each record as a plain array of words. Each field has one meaning, and most are a word wide.

pub mod check;
mod compare;
mod compute;
pub mod cuda;
mod data;
pub mod device_type;
pub mod flang;
pub mod interface_6;
mod origin;
mod shape;
mod usage;

use std::ffi::c_char;

pub use compare::*;
pub use compute::*;
pub use data::*;
pub use origin::*;
pub use shape::*;
pub use usage::*;

/// The version that this compiler writes, and the newest that this runtime reads.
pub const VERSION: u64 = 7;

/// The runtime's entry points for compiled code.
pub mod symbol {
    /// `fn(version: u64, targets: u64)`. A constructor of each object that has directives calls it before any
    /// other entry point. `targets` has the [`Target::bit`](crate::Target::bit) of each target named on the command
    /// line. Every region has a `Host` variant, whether that bit is set or not.
    pub const REGISTER: &str = "gangway_register";
    /// `fn()`. Does nothing, and is called after [`REGISTER`]. Its name ends in [`VERSION`](crate::VERSION), so a
    /// shared library with an older runtime lacks it, and the linker takes the runtime of this version instead.
    pub const INTERFACE: &str = "gangway_interface_7";
    /// `fn(targets: u64)`. The targets of the link command, which count only when no object has registered.
    pub const LINKED_FOR: &str = "gangway_linked_for";
    /// `fn(&Directive)`. A `declare` on globals, called by a constructor, or by a procedure for its static variables.
    /// The items live on every device for the rest of the program, from that device's first use. Only the first call
    /// from a site counts.
    pub const DECLARE: &str = "gangway_declare";
    /// `fn(&Directive) -> *mut c_void`. Enters a structured data region; the handle may be null.
    pub const DATA_BEGIN: &str = "gangway_data_begin";
    /// `fn(handle: *mut *mut c_void)`. Leaves it, on the device, queue and addresses that it was entered with.
    pub const DATA_END: &str = "gangway_data_end";
    /// `fn(&Directive)`
    pub const ENTER_DATA: &str = "gangway_enter_data";
    /// `fn(&Directive)`
    pub const EXIT_DATA: &str = "gangway_exit_data";
    /// `fn(&Directive)`
    pub const UPDATE: &str = "gangway_update";
    /// `fn(&Directive)`. The `wait` directive.
    pub const WAIT: &str = "gangway_wait";
    /// `fn(&Directive, device_type: i64, number: i64)`. `init`, `shutdown` or `set`, as the record's
    /// [`Construct`](crate::Construct) says. The type is an `acc_device_t`, which is zero if no clause names one, and the
    /// number is [`UNNAMED`](crate::UNNAMED) then.
    pub const DEVICES: &str = "gangway_devices";
    /// `fn(&Directive, item: u64, host: *mut u8) -> *mut u8`. The device address for `host`, which is the address or
    /// the pointer's value of a `use_device` item. Null stays null, and a false `if` returns `host`.
    pub const USE_DEVICE: &str = "gangway_use_device";
    /// `fn(&Directive, &Region, captures: *const Capture)`. Runs a compute construct with its data clauses.
    pub const COMPUTE: &str = "gangway_compute_region";
    /// As [`COMPUTE`], but it may return while the kernels run, if the host's memory can't show that. The thread's next call that
    /// could show it is one of these two, [`CATCH_UP`], or one for a data construct.
    pub const COMPUTE_AHEAD: &str = "gangway_compute_ahead";
    /// `fn(&Directive, &Region) -> u32`. Says whether it is worth asking [`CAN_JOIN`] of a joined region, whose first part has that directive.
    pub const MAY_JOIN: &str = "gangway_may_join";
    /// `fn(parts: *const &Directive, count: u64, &Region, captures: *const Capture) -> u32`. Says whether a region that stands for several
    /// neighbours can run in their place, with the directive of the last. It can if nothing has to be copied for them, and no two arrays overlap.
    pub const CAN_JOIN: &str = "gangway_can_join";
    /// `fn()`. Waits for the kernels that this thread has left running.
    pub const CATCH_UP: &str = "gangway_catch_up";
    /// `fn(callee: *const u8, answer: &Answer) -> u32`. Comes just before a call, and catches up unless its callee has answered before. Says
    /// whether kernels may be running afterwards.
    pub const ASK_CALLEE: &str = "gangway_ask_callee";
    /// `fn(own: *const u8) -> u32`. Starts a function that catches up before it could tell. Says whether its caller has asked, in which case kernels
    /// may be running now, and may be left so.
    pub const ANSWER_CALLER: &str = "gangway_answer_caller";
    /// `fn(&Directive, is_cut: u64, gangs: u64)`. Says whether a `num_gangs` of several dimensions was cut down to `gangs`.
    pub const GANGS_CUT: &str = "gangway_gangs_cut";

    /// Followed by one of [`OPENMP_ROUTINES`]: what OpenMP calls `omp_` and that name.
    pub const OPENMP_PREFIX: &str = "gangway_omp_";
    pub const OPENMP_ROUTINES: [&str; 20] = [
        "get_num_devices",
        "get_initial_device",
        "get_device_num",
        "get_default_device",
        "set_default_device",
        "get_mapped_ptr",
        "target_alloc",
        "target_free",
        "target_is_present",
        "target_is_accessible",
        "target_memcpy",
        "target_memcpy_rect",
        "target_associate_ptr",
        "target_disassociate_ptr",
        "target_memcpy_async",
        "target_memcpy_rect_async",
        "set_num_teams",
        "get_max_teams",
        "set_teams_thread_limit",
        "get_teams_thread_limit",
    ];
    /// `fn(count: i32, list: *const u8)`. libomp's records of the dependences of this thread's next directive that has
    /// [`DEPENDS`](crate::Directive::DEPENDS).
    pub const OPENMP_DEPEND: &str = "gangway_depend";
    /// `fn()`. Follows [`REGISTER`] in a file that requires unified shared memory.
    pub const OPENMP_UNIFIED: &str = "gangway_require_unified";
    /// `fn(&Directive, kind: u32)`. Its items are added to those of this thread's next directive of OpenMP's, as
    /// [`kind`](crate::kind) says.
    pub const MORE_ITEMS: &str = "gangway_more_items";
    /// `fn(&Directive) -> i32`. OpenMP's number for the device that a compute construct will run on.
    pub const OPENMP_DEVICE_OF: &str = "gangway_device_of";

    /// `fn(run, first: u64, count: u64)`. For a [`Launcher`](crate::Launcher): queues these kernels of the variant.
    pub const RUN_LAUNCH: &str = "gangway_run_launch";
    /// `fn(run, word: u64, value: u64)`. Sets a `Computed` word for the launches that follow.
    pub const RUN_SET: &str = "gangway_run_set";
    /// `fn(run, word: u64, size: u64) -> *mut u8`. Points a `Computed` word at new device memory, and frees what an
    /// earlier call gave it. A size of zero only frees. What is left is freed when the region ends.
    pub const RUN_ALLOCATE: &str = "gangway_run_allocate";
    /// `fn(run, device: *const u8, size: u64) -> u64`. Waits for the kernels so far, and reads up to eight bytes.
    pub const RUN_FETCH: &str = "gangway_run_fetch";
}

/// A kind of code that a region is compiled to.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Host = 0,
    Multicore = 1,
    Gpu = 2,
    Check = 3,
}

impl Target {
    pub const ALL: [Target; 4] = [Target::Host, Target::Multicore, Target::Gpu, Target::Check];

    pub const fn bit(self) -> u64 {
        1 << self as u64
    }

    /// Whether its regions work on the host's own memory.
    pub const fn shares_memory(self) -> bool {
        matches!(self, Target::Host | Target::Multicore)
    }

    /// The word after `-acc=`.
    pub const fn name(self) -> &'static str {
        match self {
            Target::Host => "host",
            Target::Multicore => "multicore",
            Target::Gpu => "gpu",
            Target::Check => "check",
        }
    }
}

/// A place in the user's source. Like all strings here, these are static and end in a zero byte.
#[repr(C)]
#[derive(Debug)]
pub struct Site {
    pub file: *const c_char,
    pub function: *const c_char,
    pub line: u64,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interface_symbol_names_the_version() {
        assert_eq!(super::symbol::INTERFACE, format!("gangway_interface_{}", super::VERSION));
    }
}
