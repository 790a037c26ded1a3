//! What lowered kernels ask of a target.
//!
//! `support/gang.c` builds reductions and broadcasts from these. A machine without threads supplies only [`GANG`],
//! [`GANGS`] and [`TICKET`]. One with threads also supplies the two that `support/product.c` declares.

use gangway_ir::{Builder, Module, Type, Value};

/// `i32 ()`: the index and the count at each level.
pub const GANG: &str = "__gangway_gang";
pub const GANGS: &str = "__gangway_gangs";
pub const WORKER: &str = "__gangway_worker";
pub const WORKERS: &str = "__gangway_workers";
pub const LANE: &str = "__gangway_lane";
pub const LANES: &str = "__gangway_lanes";
/// `void (i32 group)`: waits for all threads of the [`Group`], and makes what they wrote visible to each other.
pub const BARRIER: &str = "__gangway_barrier";
/// `void (i32 threads)`: every thread of the gang comes here before the first so many use [`PART_BARRIER`].
pub const PART: &str = "__gangway_part";
/// `void (i32 threads)`: as [`BARRIER`] for the first so many threads of the gang, while the rest wait at [`REJOIN`].
pub const PART_BARRIER: &str = "__gangway_part_barrier";
/// `void ()`: every thread of the gang comes here when it has no more of those barriers to pass.
pub const REJOIN: &str = "__gangway_rejoin";
/// `i32 (i32 word, i32 source, i32 width)`: see [`gangway_abi::check::SHUFFLE`].
pub const SHUFFLE: &str = "__gangway_shuffle";
/// `i32 (ptr)`: adds one to a counter that all gangs share, and returns what it was. It acquires and releases.
pub const TICKET: &str = "__gangway_ticket";
/// `ptr ()`: the storage that this gang's threads share, 16-byte aligned.
pub const STORAGE: &str = "__gangway_storage";
/// `void (i64)`: see [`gangway_abi::check::STEP`]. Only `check` is asked for it.
pub const STEP: &str = "__gangway_step";
/// The label that `check` puts on an access: the variable that the source has there.
pub const NAME: &str = "gangway.name";
/// The label of a load that may meet other threads' updates, in which case its value isn't used.
pub const SPECULATIVE: &str = "gangway.speculative";
/// Followed by the name of a maths function: that function, in a form that the target can vectorise.
pub const VECTOR_MATHS: &str = "__gangway_maths_";

/// Followed by `gang` or `gangs`: the program itself asks for that. `support/gang.c` answers.
pub(crate) const ASK_PREFIX: &str = "__gangway_ask_";

/// See [`own`].
pub(crate) const OWN: &str = "__gangway_own";

/// Threads that can wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Gang = gangway_abi::check::GANG as isize,
    Worker = gangway_abi::check::WORKER as isize,
}

impl Group {
    pub fn value(self) -> Value {
        Value::i32(self as u32)
    }

    /// This thread's index in the group.
    pub(crate) fn index(self, at: &Builder) -> Value {
        match self {
            Group::Gang => at.add(at.mul(read(at, WORKER), read(at, LANES)), read(at, LANE)),
            Group::Worker => read(at, LANE),
        }
    }

    pub(crate) fn size(self, at: &Builder) -> Value {
        match self {
            Group::Gang => at.mul(read(at, WORKERS), read(at, LANES)),
            Group::Worker => read(at, LANES),
        }
    }
}

/// An index or a count, as a word.
pub(crate) fn read(at: &Builder, name: &str) -> Value {
    at.resize(pure(at, name, Type::i32(), &[]), Type::i64(), false)
}

pub(crate) fn storage(at: &Builder, offset: Value) -> Value {
    at.offset(pure(at, STORAGE, Type::pointer(), &[]), offset)
}

/// `address`, as an origin of its own that says that no other thread reaches what is there.
pub(crate) fn own(at: &Builder, address: Value) -> Value {
    pure(at, OWN, Type::pointer(), &[address])
}

fn pure(at: &Builder, name: &str, ty: Type, arguments: &[Value]) -> Value {
    let call = at.call_named(name, ty, arguments);
    call.add_call_attribute("memory", 0);
    call.add_call_attribute("willreturn", 0);
    call
}

/// Calls something that may wait for other threads. LLVM must not copy it into the arms of a branch.
pub fn collective(at: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let call = at.call_named(name, result, arguments);
    call.add_call_attribute("convergent", 0);
    call
}

/// The bitcode of `support/gang.c`.
pub(crate) fn support() -> Module {
    Module::parse(include_bytes!(concat!(env!("OUT_DIR"), "/gang.bc"))).expect("the support code is valid")
}
