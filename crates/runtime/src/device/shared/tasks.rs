//! libomp's tasks. Work that is one of them takes part in the program's dependences, `taskwait`s and barriers.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use libloading::os::unix::Library;

pub type Work = Box<dyn FnOnce() + Send>;

/// `kmp_depend_info`
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Dependence {
    address: usize,
    length: usize,
    kind: u8,
}

/// `kmp_task_t`, and what is ours after it.
#[repr(C)]
struct Record {
    libomp: [usize; 5],
    work: Work,
}

/// `ident_t`, which may be null.
type Place = *const c_void;
type Entry = unsafe extern "C" fn(c_int, *mut Record) -> c_int;
/// The last argument is a device, which only the function for target tasks reads.
type Allocate = unsafe extern "C" fn(Place, c_int, c_int, usize, usize, Entry, i64) -> *mut Record;

const NOWHERE: Place = std::ptr::null();
const TIED: c_int = 1;

pub struct Tasks {
    thread: unsafe extern "C" fn(Place) -> c_int,
    allocate: Allocate,
    allocate_for_helper: Allocate,
    start: unsafe extern "C" fn(Place, c_int, *mut Record, c_int, *mut Dependence, c_int, *mut Dependence) -> c_int,
    wait_for: unsafe extern "C" fn(Place, c_int, c_int, *mut Dependence, c_int, *mut Dependence),
    wait: unsafe extern "C" fn(Place, c_int) -> c_int,
    level: unsafe extern "C" fn() -> c_int,
}

impl Dependence {
    pub fn on(address: usize, writes: bool) -> Dependence {
        Dependence { address, length: 1, kind: if writes { 3 } else { 1 } }
    }

    /// `list` is compiled code's array of so many.
    pub fn listed(list: usize, count: usize) -> Vec<Dependence> {
        // SAFETY: the caller vouches for that many.
        (0..count).map(|index| unsafe { *(list as *const Dependence).add(index) }).collect()
    }

    /// Those of an `omp_depend_t`, which has their number in a record before them.
    pub fn of_object(object: usize) -> Vec<Dependence> {
        Dependence::listed(object, crate::host::load_pointer(object - size_of::<Dependence>()))
    }
}

/// `None` if the process had not loaded libomp when first asked. Nothing can wait for a task then.
pub fn loaded() -> Option<&'static Tasks> {
    static FOUND: OnceLock<Option<Tasks>> = OnceLock::new();
    // SAFETY: each type is that of the function in libomp.
    let find = || unsafe {
        let process = Library::this();
        Some(Tasks {
            thread: *process.get(b"__kmpc_global_thread_num").ok()?,
            allocate: *process.get(b"__kmpc_omp_task_alloc").ok()?,
            allocate_for_helper: *process.get(b"__kmpc_omp_target_task_alloc").ok()?,
            start: *process.get(b"__kmpc_omp_task_with_deps").ok()?,
            wait_for: *process.get(b"__kmpc_omp_wait_deps").ok()?,
            wait: *process.get(b"__kmpc_omp_taskwait").ok()?,
            level: *process.get(b"omp_get_level").ok()?,
        })
    };
    FOUND.get_or_init(find).as_ref()
}

impl Tasks {
    /// Makes a child of the current task. One of libomp's helper threads runs it if `is_for_helper`, and else one of the team.
    pub fn start(&self, mut dependences: Vec<Dependence>, is_for_helper: bool, work: Work) {
        unsafe extern "C" fn run(_thread: c_int, record: *mut Record) -> c_int {
            // SAFETY: `start` wrote it, and a task runs once.
            unsafe { (&raw const (*record).work).read()() };
            0
        }
        let allocate = if is_for_helper { self.allocate_for_helper } else { self.allocate };
        // SAFETY: the record has the size asked for, and libomp is done with the list when the call returns.
        unsafe {
            let thread = (self.thread)(NOWHERE);
            let record = allocate(NOWHERE, thread, TIED, size_of::<Record>(), 0, run, -1);
            (&raw mut (*record).work).write(work);
            let count = dependences.len() as c_int;
            (self.start)(NOWHERE, thread, record, count, dependences.as_mut_ptr(), 0, std::ptr::null_mut());
        }
    }

    /// Waits for the tasks that one with these dependences would follow.
    pub fn wait_for(&self, mut dependences: Vec<Dependence>) {
        let (count, list) = (dependences.len() as c_int, dependences.as_mut_ptr());
        // SAFETY: the list has that many.
        unsafe { (self.wait_for)(NOWHERE, (self.thread)(NOWHERE), count, list, 0, std::ptr::null_mut()) }
    }

    /// Waits for all children of the current task, unless that is in a `parallel` region.
    pub fn wait_if_serial(&self) {
        // SAFETY: they take nothing but this thread's number.
        unsafe {
            if (self.level)() == 0 {
                (self.wait)(NOWHERE, (self.thread)(NOWHERE));
            }
        }
    }
}
