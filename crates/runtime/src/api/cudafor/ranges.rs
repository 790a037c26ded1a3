//! NVTX's ranges. They go into our profile, and to NVIDIA's tools if one of those is listening.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString, c_char, c_int};
use std::sync::{Mutex, OnceLock};

use libloading::Library;

use super::place;
use crate::clock::{Nanoseconds, now};
use crate::host::{self, Span};
use crate::records::{Place, Text};
use crate::{lock, profile, select};

struct Range {
    name: &'static CStr,
    place: Place,
    start: Nanoseconds,
}

thread_local! {
    static NESTED: RefCell<Vec<Range>> = const { RefCell::new(Vec::new()) };
}

/// Those that may overlap, by their ids, each with the id that a tool has given it.
static OPEN: Mutex<BTreeMap<u64, (Range, u64)>> = Mutex::new(BTreeMap::new());

/// A function of NVIDIA's library, which passes the call to the tool that has named itself in the environment.
fn tool<Function: Copy>(name: &str) -> Option<Function> {
    static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();
    // SAFETY: the libraries' initialisers have no preconditions.
    let open = |file| unsafe { Library::new(file) }.ok();
    let find = || ["libnvtx3interop.so.1", "libnvToolsExt.so.1"].into_iter().find_map(open);
    let library = LIBRARY.get_or_init(|| std::env::var_os("NVTX_INJECTION64_PATH").and_then(|_| find())).as_ref()?;
    // SAFETY: callers give the types of `nvToolsExt.h`, and the library is never unloaded.
    unsafe { library.get::<Function>(name) }.ok().map(|symbol| *symbol)
}

impl Range {
    /// The profile keeps the names, so each is kept once. Nothing is kept if nobody listens.
    fn start(name: Span) -> Range {
        static NAMES: Mutex<BTreeSet<&'static CStr>> = Mutex::new(BTreeSet::new());
        let keep = || {
            let text = host::bytes(name).split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii_end();
            let (text, mut names) = (CString::new(text).unwrap_or_default(), lock(&NAMES));
            let kept = names.get(&*text).copied().unwrap_or_else(|| Box::leak(text.into_boxed_c_str()));
            names.insert(kept);
            kept
        };
        let is_heard = profile::start() || tool::<usize>("nvtxRangePop").is_some();
        Range { name: if is_heard { keep() } else { c"" }, place: place(), start: now() }
    }

    fn end(self) {
        let Some(target) = select::expected_target() else { return };
        profile::note_range(Text::new(self.name), self.place, (target, select::number(target)), self.start..now());
    }
}

pub fn push(name: Span) {
    let range = Range::start(name);
    tool::<extern "C" fn(*const c_char) -> c_int>("nvtxRangePushA").map(|push| push(range.name.as_ptr()));
    NESTED.with_borrow_mut(|nested| nested.push(range));
}

pub fn pop() {
    tool::<extern "C" fn() -> c_int>("nvtxRangePop").map(|pop| pop());
    NESTED.with_borrow_mut(Vec::pop).into_iter().for_each(Range::end);
}

pub fn start(name: Span) -> u64 {
    let (range, mut open) = (Range::start(name), lock(&OPEN));
    let tools = tool::<extern "C" fn(*const c_char) -> u64>("nvtxRangeStartA").map(|start| start(range.name.as_ptr()));
    let id = open.last_key_value().map_or(1, |(last, _)| last + 1);
    open.insert(id, (range, tools.unwrap_or(0)));
    id
}

pub fn end(id: u64) {
    let Some((range, tools)) = lock(&OPEN).remove(&id) else { return };
    tool::<extern "C" fn(u64)>("nvtxRangeEnd").inspect(|end| end(tools));
    range.end();
}
